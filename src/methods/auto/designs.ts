// The two shapes of an auto model: one for the best macro-F1, and one for a false-positive rate.
import { Arena } from "../../base/heap.js";
import type { Job } from "../../base/job.js";
import { chain } from "../../learn/combine.js";
import { BENIGN, classTotals, type Dataset, datasetRows, matrixRows, rowsWhere } from "../../learn/dataset.js";
import { decidingGate, gate } from "../../learn/gate.js";
import type { Step } from "../../learn/step.js";
import type { Decision } from "../../model/decision.js";
import type { Choices } from "../../model/model-data.js";
import { runStep } from "../../model/steps.js";
import { attackScores } from "../false-positive-rate.js";
import { type AlarmSettings, noveltyAlarms, sharedAlarms } from "./alarms.js";
import { fitCalibration } from "./calibrate.js";
import { detectorFor, GATE } from "./candidates.js";
import { chooseClassWeights, verdictsOf } from "./class-weights.js";
import { binaryFolds, countedFolds, type Folds } from "./cross-validate.js";
import { releasedShare, setGate } from "./gate-threshold.js";
import { affordable, searchBlend } from "./search.js";

export interface Designing {
  /** All rows, and the folds of a sample of them. */
  data: Dataset;
  folds: Folds;
  settings: AlarmSettings & { recurrences: boolean; classWeights: boolean; gate: boolean };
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
  fit(): Promise<Step>;
}

/** Only the blend sees how often values recur: a first stage has to be cheap, and ranks new attacks no better for it. */
async function searchClassifiers({ data, folds, settings, job }: Designing) {
  using arena = new Arena();
  const own = settings.recurrences ? await countedFolds(folds, arena, job) : folds;
  return await searchBlend(own, affordable(own), data, job);
}

/** The blend gives the verdict. A gate spares it the rows that are plainly benign. */
export async function designForMacroF1(designing: Designing): Promise<Design> {
  const { data, folds, settings, arena, job } = designing;
  const truth = folds.scored;
  const blend = await searchClassifiers(designing);
  const calibration = fitCalibration(blend.probabilities, truth);
  const probabilities = await runStep(calibration, blend.probabilities, job);
  const { novelty, novel } = await noveltyAlarms(truth, settings, job);
  const decision = { weights: settings.classWeights ? chooseClassWeights(probabilities, truth) : undefined, novelty };
  const verdicts = verdictsOf(decision, probabilities);
  const first = settings.gate ? await searchBlend(binaryFolds(folds, arena), [GATE], data, job) : undefined;
  const opening = first && setGate(attackScores(first.probabilities), verdicts, truth);
  return {
    decision,
    verdicts,
    novel,
    candidates: blend.candidates,
    released: opening?.released ?? 0,
    async fit() {
      const step = chain(await blend.fit(), calibration);
      return first && opening ? gate(await first.fit(), opening.threshold, step, classTotals(data)) : step;
    },
  };
}

/** The blend, calibrated for rows that are known to be attacks, and weighted for those that are `flagged` as such. */
async function designNaming(designing: Designing, flagged: Int32Array) {
  const { folds, settings, job } = designing;
  const truth = folds.scored;
  const blend = await searchClassifiers(designing);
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
  const detector = await searchBlend(sides, [detectorFor(classTotals(sides.scored))], data, job);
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
    async fit() {
      const first = chain(await detector.fit(), calibration);
      if (!naming) return first;
      return decidingGate(first, opening, chain(await naming.blend.fit(), naming.calibration), classTotals(data));
    },
  };
}
