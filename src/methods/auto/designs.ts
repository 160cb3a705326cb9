// The two shapes of an auto model: one for the best macro-F1, and one for a false-positive rate.
import type { Arena } from "../../base/heap.js";
import type { Job } from "../../base/job.js";
import type { Celled } from "../../learn/boost/cells.js";
import { chain } from "../../learn/combine.js";
import { BENIGN, classTotals, type Dataset, datasetRows, matrixRows, rowsWhere } from "../../learn/dataset.js";
import { decidingGate, gate } from "../../learn/gate.js";
import type { Step } from "../../learn/step.js";
import { binarySides } from "../../learn/trees/binning.js";
import type { Decision } from "../../model/decision.js";
import type { Choices } from "../../model/model-data.js";
import { runStep } from "../../model/steps.js";
import { attackScores } from "../false-positive-rate.js";
import { type AlarmSettings, noveltyAlarms, sharedAlarms } from "./alarms.js";
import { fitCalibration } from "./calibrate.js";
import { detectorFor, fitCandidate, GATE } from "./candidates.js";
import { chooseClassWeights, verdictsOf } from "./class-weights.js";
import { binaryFolds, crossValidate, type Folds } from "./cross-validate.js";
import { releasedShare, setGate } from "./gate-threshold.js";
import { affordable, searchBlend } from "./search.js";

export interface Designing {
  /** All rows, and the folds of a sample of them. */
  data: Dataset;
  folds: Folds;
  settings: AlarmSettings & { classWeights: boolean; gate: boolean };
  arena: Arena;
  job: Job;
}

/** What cross-validation chose. */
export interface Design extends Pick<Choices, "candidates" | "released"> {
  decision: Decision;
  /** For the scored rows, leaving novelty aside. */
  verdicts: Int32Array;
  /** The scored benign rows that novelty flags. */
  novel: Int32Array;
  fit(binned: Celled): Promise<Step>;
}

/** The blend gives the verdict. A gate spares it the rows that are plainly benign. */
export async function designForMacroF1({ data, folds, settings, arena, job }: Designing): Promise<Design> {
  const truth = folds.scored;
  const blend = await searchBlend(folds, affordable(folds), data.rows, job);
  const calibration = fitCalibration(blend.probabilities, truth);
  const probabilities = await runStep(calibration, blend.probabilities, job);
  const { novelty, novel } = await noveltyAlarms(truth, settings, job);
  const decision = { weights: settings.classWeights ? chooseClassWeights(probabilities, truth) : undefined, novelty };
  const verdicts = verdictsOf(decision, probabilities);
  const gateTrial = settings.gate ? await crossValidate(binaryFolds(folds, arena), GATE, job) : undefined;
  const opening = gateTrial && setGate(attackScores(gateTrial.probabilities), verdicts, truth);
  return {
    decision,
    verdicts,
    novel,
    candidates: blend.candidates,
    released: opening?.released ?? 0,
    async fit(binned) {
      const step = chain(await blend.fit(binned), calibration);
      if (!gateTrial || !opening) return step;
      const first = await fitCandidate(gateTrial.candidate, binarySides(binned, arena), job);
      return gate(first.step, opening.threshold, step, classTotals(data));
    },
  };
}

/** The blend, calibrated for rows that are known to be attacks, and weighted for those that are `flagged` as such. */
async function designNaming({ data, folds, settings, job }: Designing, flagged: Int32Array) {
  const truth = folds.scored;
  const blend = await searchBlend(folds, affordable(folds), data.rows, job);
  const attacks = rowsWhere(truth.rows, (row) => truth.labels[row] !== BENIGN);
  const calibration = fitCalibration(matrixRows(blend.probabilities, attacks), datasetRows(truth, attacks), BENIGN);
  const shares = await runStep(calibration, blend.probabilities, job);
  const weights = settings.classWeights
    ? chooseClassWeights(matrixRows(shares, flagged), datasetRows(truth, flagged))
    : undefined;
  return { blend, calibration, weights, names: verdictsOf({ weights }, shares) };
}

/**
 * A benign-or-attack booster gives the score, and the blend only names the class. Among the low scores where a rate
 * puts its threshold, that booster ranks attacks of new kinds higher than the blend does, and new benign habits lower.
 */
export async function designForRate(designing: Designing, rate: number): Promise<Design> {
  const { data, folds, settings, arena, job } = designing;
  const sides = binaryFolds(folds, arena);
  const detector = await searchBlend(sides, [detectorFor(classTotals(sides.scored))], data.rows, job);
  const calibration = fitCalibration(detector.probabilities, sides.scored);
  const scores = attackScores(await runStep(calibration, detector.probabilities, job));
  const { threshold, novelty, novel } = await sharedAlarms(scores, folds.scored, settings, rate, job);
  const flagged = rowsWhere(scores.length, (row) => scores[row] > threshold);
  const naming = data.classes > 2 ? await designNaming(designing, flagged) : undefined;
  // A released row's class probabilities are rough, so it has to be likelier benign than not.
  const opening = naming && settings.gate ? Math.min(threshold, 0.5) : 0;
  return {
    decision: { weights: naming?.weights, threshold, novelty },
    novel,
    verdicts: Int32Array.from(scores, (score, row) => (score > threshold ? (naming?.names[row] ?? 1) : BENIGN)),
    candidates: (naming?.blend ?? detector).candidates,
    released: releasedShare(scores, opening, folds.scored),
    async fit(binned) {
      const first = chain(await detector.fit(binarySides(binned, arena)), calibration);
      if (!naming) return first;
      return decidingGate(first, opening, chain(await naming.blend.fit(binned), naming.calibration), classTotals(data));
    },
  };
}
