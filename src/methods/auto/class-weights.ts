import { argmax, sum } from "../../base/numbers.js";
import { confusionOf, macroF1, marginsOf } from "../../evaluate/confusion.js";
import { BENIGN, classTotals, type Dataset, type Matrix, rowsWhere } from "../../learn/dataset.js";
import { type Decision, decide } from "../../model/decision.js";

/** The logarithms of the weights that are tried: from an eighth to eight. */
const GRID = Array.from({ length: 13 }, (_, place) => (place - 6) * 0.35);
const PASSES = 2;
/** Where the rows cannot tell, a class's weight goes with its size to this power. */
const LEANING = -0.3;
/** A weight has to earn this much F1 in one class for each squared unit that it strays from that. */
const PENALTY = 0.003;
/** A row counts this much as its calibrated probabilities say, and the rest as its label. A few labels are mostly luck. */
const TRUST = 0.5;
/** No weights on the grid overturn a row that is this sure. */
export const SURE = 0.99;

export function verdictsOf(decision: Decision, { rows, width, values }: Matrix): Int32Array {
  return Int32Array.from({ length: rows }, (_, row) => decide(decision, values, row * width, width));
}

/** The weight of each class in the verdict that gives the best macro-F1, found one class at a time. */
export function chooseClassWeights(probabilities: Matrix, truth: Dataset): number[] {
  const { rows, classes, labels, weights: counts } = truth;
  const { values } = probabilities;
  const leanings = Array.from(classTotals(truth), (total) => LEANING * Math.log(total + 1));
  const expected = leanings.map((leaning) => leaning - sum(leanings) / classes);
  const weights = expected.map(Math.exp);
  const verdicts = verdictsOf({}, probabilities);
  const open = rowsWhere(rows, (row) => values[row * classes + verdicts[row]] < SURE);
  for (const row of open) verdicts[row] = classes;
  const settled = confusionOf(
    Int32Array.from(labels, (label, row) => (verdicts[row] < classes ? label : -1)),
    verdicts,
    classes,
    counts,
  );

  for (let turn = 0; turn < PASSES * classes; turn++) {
    const label = turn % classes;
    weights[label] = 0;
    // What each step up the grid changes, as it wins more rows from their other best class.
    const changes = GRID.map(() => new Float64Array(classes * classes));
    const confusion = Float64Array.from(settled);
    for (const row of open) {
      const start = row * classes;
      const rival = decide({ weights }, values, start, classes);
      const needed = Math.log((weights[rival] * values[start + rival]) / values[start + label]);
      const change = changes[GRID.findIndex((logWeight) => logWeight > needed)];
      for (let actual = 0; actual < classes; actual++) {
        const count = counts[row] * (TRUST * values[start + actual] + (1 - TRUST) * +(actual === labels[row]));
        confusion[actual * classes + rival] += count;
        if (!change) continue;
        change[actual * classes + rival] -= count;
        change[actual * classes + label] += count;
      }
    }
    const scores = changes.map((change) => {
      for (let cell = 0; cell < change.length; cell++) confusion[cell] += change[cell];
      return classes * macroF1(confusion);
    });
    // A peak that its neighbours do not share is luck.
    const smoothed = scores.map(
      (score, place) => ((scores[place - 1] ?? score) + 2 * score + (scores[place + 1] ?? score)) / 4,
    );
    const worths = smoothed.map((score, place) => score - PENALTY * (GRID[place] - expected[label]) ** 2);
    weights[label] = Math.exp(GRID[argmax(worths)]);
  }
  return weights;
}

export function scoresOf(verdicts: Int32Array, { labels, weights, classes }: Dataset) {
  const confusion = confusionOf(labels, verdicts, classes + 1, weights);
  const { hits, actual } = marginsOf(confusion);
  return { macroF1: macroF1(confusion), falsePositiveRate: 1 - hits[BENIGN] / actual[BENIGN] || 0 };
}
