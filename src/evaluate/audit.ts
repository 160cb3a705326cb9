import { Arena } from "../base/heap.js";
import { sum } from "../base/numbers.js";
import type { Random } from "../base/random.js";
import { asBinary, classTotals, type Dataset, type Matrix } from "../learn/dataset.js";
import { binDataset } from "../learn/trees/binning.js";
import { SINGLE_TREE } from "../learn/trees/forests.js";
import { growForest } from "../learn/trees/grow-forest.js";
import { nodeValues } from "../learn/trees/node-values.js";
import { LEAF } from "../learn/trees/nodes.js";
import { firstTwins } from "../prepare/row-groups.js";
import { sampleEvenly } from "../prepare/sample.js";

const SAMPLE_ROWS = 20_000;
/** A tree of depth 3 can fence off a handful of rows on any column. */
const LEAST_ROWS = 10;

/** Rows that repeat an earlier one in features and label, and rows whose features also occur with another label. */
export function countRepeats(matrix: Matrix, labels?: Int32Array): { duplicateRows: number; conflictingRows: number } {
  const sameFeatures = firstTwins(matrix);
  const sameRows = labels ? firstTwins(matrix, labels) : sameFeatures;
  const conflicts = new Uint8Array(matrix.rows);
  let duplicateRows = 0;
  for (let row = 0; row < matrix.rows; row++) {
    if (sameRows[row] !== row) duplicateRows++;
    if (sameRows[row] !== sameFeatures[row]) conflicts[sameFeatures[row]] = 1;
  }
  return { duplicateRows, conflictingRows: sameFeatures.reduce((count, first) => count + conflicts[first], 0) };
}

/** A column that scores this alone is more likely a leak than a finding. */
export const GIVEAWAY = 0.99;

/**
 * For each column, the balanced accuracy with which a tree of depth 3 on it alone tells attacks from benign rows.
 * Empty unless there are enough rows of both.
 */
export async function giveawayScores(data: Dataset, random: Random): Promise<number[]> {
  using arena = new Arena();
  const job = { random, threads: 1 };
  const sample = sampleEvenly(asBinary(data), SAMPLE_ROWS, random);
  if (classTotals(sample).some((rows) => rows < LEAST_ROWS)) return [];
  const binned = await binDataset(sample, arena, job);
  const scores: number[] = [];
  for (let column = 0; column < data.width; column++) {
    const tree = await growForest(binned, { ...SINGLE_TREE, maxDepth: 3, balance: 1, columns: [column] }, job);
    // Both sides weigh the same, so the share of the weight that the leaves get right is the balanced accuracy.
    const { weights, values } = nodeValues(tree, 0, 2);
    const right = weights.map((weight, node) =>
      tree.columns[node] === LEAF ? weight * Math.max(values[2 * node], values[2 * node + 1]) : 0,
    );
    scores.push(Math.min(1, sum(right) / weights[0]));
  }
  return scores;
}
