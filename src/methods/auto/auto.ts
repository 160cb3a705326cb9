// Our own method. Everything is chosen by cross-validation on the training rows: see docs/auto.md.
import { Arena } from "../../base/heap.js";
import type { Job } from "../../base/job.js";
import { sum } from "../../base/numbers.js";
import { real, toggle, whole, withDefault } from "../../base/parameters.js";
import { rowsToBoost } from "../../learn/boost/cells.js";
import { BENIGN, classTotals } from "../../learn/dataset.js";
import { fitForest, RANDOM_FOREST } from "../../learn/trees/forests.js";
import { MOST_COUNTED_COLUMNS } from "../../prepare/recurrences.js";
import { sampleEvenly } from "../../prepare/sample.js";
import { listNames } from "../../table/select.js";
import { checkEvidence } from "../false-positive-rate.js";
import { defineMethod } from "../method.js";
import { noveltyParameters } from "../novelty.js";
import { benignRowsNeeded } from "./alarms.js";
import { scoresOf } from "./class-weights.js";
import { type Folds, prepareFolds } from "./cross-validate.js";
import { designForMacroF1, designForRate } from "./designs.js";
import { rowsInTime } from "./time-budget.js";

/** Whether the folds held out benign rows and attacks. A class with one distinct row is never held out. */
function isScorable({ data, scored }: Folds, job: Job): boolean {
  const [known, tested] = [data, scored].map(classTotals);
  if (tested[BENIGN] === 0 || sum(tested) === tested[BENIGN]) {
    job.note?.("There are too few distinct benign rows or attacks to cross-validate, so this model is untested.");
    return false;
  }
  const untested = data.classNames?.filter((_, label) => known[label] > 0 && tested[label] === 0) ?? [];
  if (untested.length > 0)
    job.note?.(`The cross-validated scores leave out ${listNames(untested)}, for lack of distinct rows.`);
  return true;
}

export const auto = defineMethod({
  name: "auto",
  summary: "a calibrated blend of boosting and a forest, behind a cheap gate and beside a novelty score",
  searches: true,
  meetsRate: true,
  parameters: {
    folds: whole(4, 2, 20, "the folds of the cross-validation that makes every choice"),
    searchRows: whole(80_000, 100, 1e8, "the most distinct rows in it; rare classes keep all of theirs"),
    fitRows: whole(4_000_000, 100, 1e9, "the most distinct rows in the final fit"),
    recurrences: toggle(true, "whether the blend also sees how often each whole number occurred in training"),
    classWeights: toggle(true, "whether each class's weight in the verdict is tuned for macro-F1"),
    gate: toggle(true, "whether a cheap gate releases benign rows, where that loses next to nothing"),
    noveltyRate: real(0.002, 0, 0.5, 'the share of benign rows that novelty may call "unknown"; 0 switches it off'),
    ...noveltyParameters,
    // Beside a classifier, novelty has to spare new benign habits more than it has to find known attacks.
    k: withDefault(noveltyParameters.k, 5),
  },

  mostRows: ({ width, classes }, { fitRows }) =>
    Math.min(fitRows, rowsToBoost({ width: width + MOST_COUNTED_COLUMNS, classes })),

  async fit(all, settings, job, { falsePositiveRate: rate } = {}) {
    using arena = new Arena();
    const { searchRows, fitRows } = await rowsInTime(all, settings, benignRowsNeeded(settings, rate), job);
    const data = sampleEvenly(all, fitRows, job.random);
    const folds = await prepareFolds(sampleEvenly(data, searchRows, job.random), settings.folds, arena, job);
    const truth = folds.scored;
    if (truth.rows === 0) {
      if (rate !== undefined) checkEvidence(0, rate, job);
      return { step: await fitForest(data, RANDOM_FOREST, job) };
    }

    const designing = { data, folds, settings, arena, job };
    const { decision, verdicts, novel, candidates, released, fit } =
      rate === undefined ? await designForMacroF1(designing) : await designForRate(designing, rate);
    for (const row of novel) if (verdicts[row] === BENIGN) verdicts[row] = data.classes;
    const choices = isScorable(folds, job) ? { candidates, ...scoresOf(verdicts, truth), released } : undefined;
    return { step: await fit(), decision, choices };
  },
});
