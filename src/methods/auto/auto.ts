// Our own method. Everything is chosen by cross-validation on the training rows: see docs/auto.md.
import { Arena } from "../../base/heap.js";
import { real, toggle, whole, withDefault } from "../../base/parameters.js";
import { rowsToBoost } from "../../learn/boost/cells.js";
import { BENIGN } from "../../learn/dataset.js";
import { fitForest, RANDOM_FOREST } from "../../learn/trees/forests.js";
import { MOST_COUNTED_COLUMNS } from "../../prepare/recurrences.js";
import { sampleEvenly } from "../../prepare/sample.js";
import { checkEvidence } from "../false-positive-rate.js";
import { defineMethod } from "../method.js";
import { noveltyParameters } from "../novelty.js";
import { scoresOf } from "./class-weights.js";
import { prepareFolds } from "./cross-validate.js";
import { designForMacroF1, designForRate } from "./designs.js";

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

  async fit(data, settings, job, { falsePositiveRate: rate } = {}) {
    using arena = new Arena();
    const folds = await prepareFolds(sampleEvenly(data, settings.searchRows, job.random), settings.folds, arena, job);
    const truth = folds.scored;
    if (truth.rows === 0) {
      if (rate !== undefined) checkEvidence(0, rate, job);
      return { step: await fitForest(data, RANDOM_FOREST, job) };
    }

    const designing = { data, folds, settings, arena, job };
    const { decision, verdicts, novel, candidates, released, fit } =
      rate === undefined ? await designForMacroF1(designing) : await designForRate(designing, rate);
    for (const row of novel) if (verdicts[row] === BENIGN) verdicts[row] = data.classes;
    return {
      step: await fit(),
      decision,
      choices: { candidates, ...scoresOf(verdicts, truth), released },
    };
  },
});
