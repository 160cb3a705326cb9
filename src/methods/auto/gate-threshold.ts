import { sum, upperCut } from "../../base/numbers.js";
import { gather } from "../../base/shared-arrays.js";
import { BENIGN, classTotals, type Dataset, rowsByClass } from "../../learn/dataset.js";
import { SURE } from "./class-weights.js";

/** The share of the benign rows whose scores are below a gate's threshold. */
export function releasedShare(scores: Float32Array, threshold: number, truth: Dataset): number {
  const released = rowsByClass(truth)[BENIGN].map((row) => (scores[row] < threshold ? truth.weights[row] : 0));
  return sum(released) / classTotals(truth)[BENIGN];
}

/** The gate may release this share of the rows that the blend would flag in any one class, false alarms included. */
const MOST_LOST = 0.001;
/** It pays only if it releases at least this share of the benign rows. */
const LEAST_RELEASED = 0.5;

/** The gate's threshold and the share of benign rows that it releases, unless a gate does not pay. */
export function setGate(scores: Float32Array, verdicts: Int32Array, truth: Dataset) {
  const limits = rowsByClass(truth).map((rows) => {
    const flagged = rows.filter((row) => verdicts[row] !== BENIGN);
    const negated = gather(scores, flagged).map((score) => -score);
    return flagged.length > 0 ? -upperCut(negated, gather(truth.weights, flagged), MOST_LOST) : 1;
  });
  // A released row keeps the gate's score, which must not be high enough to flag it.
  const threshold = Math.min(...limits, 1 - SURE);
  const released = releasedShare(scores, threshold, truth);
  return released >= LEAST_RELEASED ? { threshold, released } : undefined;
}
