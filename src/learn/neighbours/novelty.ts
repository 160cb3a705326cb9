import { Arena } from "../../base/heap.js";
import type { Job } from "../../base/job.js";
import { sum, upperCut } from "../../base/numbers.js";
import { range, shared } from "../../base/shared-arrays.js";
import { shareWork } from "../../base/threads.js";
import { type Dataset, matrixRows } from "../dataset.js";
import { isWhole, type Step, type StepKind } from "../step.js";
import { buildKdTree, type KdTree, neighbourSearch } from "./kd-tree.js";
import { isSoundSparse, type SparseRows, toDense, toSparse } from "./sparse-rows.js";

/** How unlike benign traffic a row is: d / (d + `usual`), where d is its mean distance to the `k` nearest `points`. */
export interface NoveltyStep extends Step {
  readonly kind: "novelty";
  readonly k: number;
  /** A sample of benign rows. */
  readonly points: SparseRows;
  readonly usual: number;
  /** A smaller d counts as this, which lets the search stop at the first near-enough points. */
  readonly floor: number;
}

export const MOST_POINTS = 100_000;
const MOST_CELLS = 2 ** 27;
const MOST_NEIGHBOURS = 100;
/** `usual` is the distance that this share of benign rows exceeds. */
const UNUSUAL_SHARE = 0.01;
const ROWS_PER_ITEM = 512;

function meanDistance(squaredDistance: (rank: number) => number, from: number, to: number): number {
  let total = 0;
  for (let rank = from; rank < to; rank++) total += Math.sqrt(squaredDistance(rank));
  return total / Math.max(1, to - from);
}

export const noveltyKind: StepKind<NoveltyStep> = {
  kind: "novelty",
  isSound: ({ k, points, usual, floor, inputs, outputs }) =>
    outputs === 2 &&
    isWhole(k, 1, MOST_NEIGHBOURS) &&
    isWhole(points.rows, 1, MOST_CELLS / (inputs + 4)) &&
    isSoundSparse(points, inputs) &&
    usual > 0 &&
    floor >= 0,
  heldRows: ({ points }) => points.rows,
  compiledBytes: ({ points, inputs }) => 8 * points.rows * (inputs + 4),
  compile({ k, points, usual, floor, inputs }, { arena }) {
    // A shade under the floor, so that rounding cannot make stopping early show in the result.
    const nearest = neighbourSearch(buildKdTree(toDense(points), arena), k, arena, 0.999 * floor ** 2);
    return (input, rows, output) => {
      for (let row = 0; row < rows; row++) {
        nearest.find(input, row * inputs);
        const distance = Math.max(floor, meanDistance(nearest.squaredDistance, 0, nearest.count));
        output[2 * row] = usual / (distance + usual);
        output[2 * row + 1] = 1 - usual / (distance + usual);
      }
    };
  },
};

/** The same step, made quick by no longer telling apart scores that are well under `threshold`. */
export function bluntBelow(step: NoveltyStep, threshold: number): NoveltyStep {
  return { ...step, floor: threshold < 1 ? (0.99 * step.usual * threshold) / (1 - threshold) : 0 };
}

interface Measuring {
  tree: KdTree;
  benign: Dataset;
  /** The rows in the order of drawing: the first ones are in the tree. */
  order: Int32Array;
  k: number;
  /** The rows' total weight if they were decorrelated, else infinity. */
  shaping: number;
  distances: Float32Array;
}

/** @worker */
export function measureDistances({ tree, benign, order, k, shaping, distances }: Measuring, arena: Arena) {
  const { values, width, weights } = benign;
  const nearest = neighbourSearch(tree, k + 1, arena);
  /** Decorrelating drew each row towards the others. This is the distance had it been left out (Sherman and Morrison, 1950). */
  function squaredIfNew(row: number, rank: number): number {
    const point = order[nearest.row(rank)];
    let [length, along] = [0, 0];
    for (let column = 0; column < width; column++) {
      const value = values[row * width + column];
      length += value * value;
      along += value * (value - values[point * width + column]);
    }
    return nearest.squaredDistance(rank) + along ** 2 / Math.max(1e-6, shaping / weights[row] - length);
  }
  return (item: number): void => {
    for (let place = item * ROWS_PER_ITEM; place < Math.min(order.length, (item + 1) * ROWS_PER_ITEM); place++) {
      const row = order[place];
      nearest.find(values, row * width);
      // A row that was kept is its own nearest point, which a new row would not be.
      const own = +(place < tree.rows);
      distances[row] = meanDistance((rank) => squaredIfNew(row, rank), own, Math.min(k + own, nearest.count));
    }
  };
}

/**
 * `benign` is scaled and has no categories. Every distinct row is as likely to be kept, so rare habits count too.
 * Also gives the score that each row would get if it were new.
 */
export async function fitNovelty(
  benign: Dataset,
  { points, k, isDecorrelated }: { points: number; k: number; isDecorrelated: boolean },
  job: Job,
) {
  using arena = new Arena();
  const count = Math.min(points, Math.floor(MOST_CELLS / (benign.width + 4)));
  const order = job.random.shuffle(range(benign.rows), count);
  const kept = matrixRows(benign, order.subarray(0, count));
  const distances = shared(Float32Array, benign.rows);
  const shaping = isDecorrelated ? sum(benign.weights) : Number.POSITIVE_INFINITY;
  await shareWork(job, {
    module: import.meta.url,
    worker: measureDistances,
    input: { tree: buildKdTree(kept, arena), benign, order, k, shaping, distances },
    items: Math.ceil(benign.rows / ROWS_PER_ITEM),
    stage: "measuring benign rows",
  });
  const usual = upperCut(distances, benign.weights, UNUSUAL_SHARE) || 1;
  const step: NoveltyStep = {
    kind: "novelty",
    inputs: benign.width,
    outputs: 2,
    k,
    points: toSparse(kept),
    usual,
    floor: 0,
  };
  return { step, scores: distances.map((distance) => 1 - usual / (distance + usual)) };
}
