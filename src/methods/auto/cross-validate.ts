import type { Arena } from "../../base/heap.js";
import { type Job, soloJob } from "../../base/job.js";
import { sum } from "../../base/numbers.js";
import { shared } from "../../base/shared-arrays.js";
import { shareWork } from "../../base/threads.js";
import { foldRows, stratifiedFolds } from "../../evaluate/folds.js";
import { type Celled, withCells } from "../../learn/boost/cells.js";
import { chain } from "../../learn/combine.js";
import { asBinary, type Dataset, datasetRows, type Matrix, matrixRows } from "../../learn/dataset.js";
import type { Step } from "../../learn/step.js";
import { binarySides, binDataset } from "../../learn/trees/binning.js";
import { runStep } from "../../model/steps.js";
import { columnsWorthCounting, fitRecurrences } from "../../prepare/recurrences.js";
import { type Candidate, fitCandidate, MOST_BINS_IN_ALL, withRounds } from "./candidates.js";

interface Fold {
  /** From the rows' own columns to those that are binned. */
  widening?: Step;
  /** All rows, binned without the held ones' labels, which weigh nothing here. */
  binned: Celled;
  held: Int32Array;
}

export interface Folds {
  data: Dataset;
  /** The columns for which candidates also see how often each value recurs. */
  counted: readonly number[];
  folds: Fold[];
  /** The rows that get a score, fold after fold. */
  scored: Dataset;
}

/** A candidate, with its rounds settled, and its probabilities for rows that it had not seen. */
export interface Trial {
  candidate: Candidate;
  probabilities: Matrix;
}

/** Bins `rows`, with a column more for each that is `counted` in `data`. */
export async function binWidened(
  rows: Dataset,
  { data, counted }: Pick<Folds, "data" | "counted">,
  arena: Arena,
  job: Job,
) {
  const widening = counted.length > 0 ? fitRecurrences(data, counted) : undefined;
  const levels = [...rows.levels, ...counted.map(() => 0)];
  const widened = { ...rows, ...(widening && (await runStep(widening, rows, job))), levels };
  return { widening, binned: await binDataset(widened, arena, job, MOST_BINS_IN_ALL) };
}

async function prepareFold(data: Dataset, held: Int32Array, counted: readonly number[], arena: Arena, job: Job) {
  const training = { ...data, weights: data.weights.slice() };
  for (const row of held) training.weights[row] = 0;
  const { widening, binned } = await binWidened(training, { data: training, counted }, arena, {
    ...job,
    progress: undefined,
  });
  return { widening, binned: withCells(binned, arena), held };
}

export async function prepareFolds(data: Dataset, count: number, arena: Arena, job: Job): Promise<Folds> {
  const foldOf = stratifiedFolds(data, count, job.random);
  const folds: Fold[] = [];
  for (let fold = 0; fold < count; fold++) {
    const { training, held } = foldRows(foldOf, fold);
    if (held.length > 0 && training.length > 0) folds.push(await prepareFold(data, held, [], arena, job));
  }
  const scored = datasetRows(data, Int32Array.from(folds.flatMap(({ held }) => [...held])));
  return { data, counted: [], folds, scored };
}

/** The same folds, with how often values recur. */
export async function countedFolds(plain: Folds, arena: Arena, job: Job): Promise<Folds> {
  const counted = columnsWorthCounting(plain.data);
  if (counted.length === 0) return plain;
  const folds: Fold[] = [];
  for (const { held } of plain.folds) folds.push(await prepareFold(plain.data, held, counted, arena, job));
  return { ...plain, counted, folds };
}

/** The same folds, as benign against attack. */
export function binaryFolds(given: Folds, arena: Arena): Folds {
  return {
    ...given,
    scored: asBinary(given.scored),
    folds: given.folds.map((fold) => ({ ...fold, binned: binarySides(fold.binned, arena) })),
  };
}

/** @worker */
export function tryOnFold(
  { data, folds, candidate, seed }: Folds & { candidate: Candidate; seed: number },
  arena: Arena,
) {
  // Boosting needs the held rows' weights, to watch their loss.
  const weights = "boost" in candidate ? arena.copy(data.weights) : undefined;
  return async (fold: number) => {
    const { widening, binned, held } = folds[fold];
    const job = soloJob(seed + fold);
    const marks = new Uint8Array(data.rows);
    for (const row of held) marks[row] = 1;
    const { step, rounds } = await fitCandidate(
      candidate,
      { ...binned, weights: weights ?? binned.weights },
      job,
      marks,
    );
    return { rounds, values: (await runStep(chain(widening, step), matrixRows(data, held), job)).values };
  };
}

export async function crossValidate(folds: Folds, candidate: Candidate, job: Job): Promise<Trial> {
  const results = await shareWork(job, {
    module: import.meta.url,
    worker: tryOnFold,
    input: { ...folds, candidate, seed: job.random.seed() },
    items: folds.folds.length,
    stage: `trying ${candidate.name}`,
  });
  const { rows, classes } = folds.scored;
  const values = shared(Float32Array, rows * classes);
  let filled = 0;
  for (const result of results) {
    values.set(result.values, filled);
    filled += result.values.length;
  }
  const rounds = Math.ceil(sum(results.map((result) => result.rounds)) / results.length);
  return { candidate: withRounds(candidate, rounds), probabilities: { rows, width: classes, values } };
}
