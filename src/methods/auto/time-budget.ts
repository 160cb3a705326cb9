// How many rows auto has time for. Its work grows with them, at a pace that a brief trial on this machine shows.
import { Arena } from "../../base/heap.js";
import { type Job, soloJob } from "../../base/job.js";
import { formatCount } from "../../base/text.js";
import { withCells } from "../../learn/boost/cells.js";
import type { Dataset } from "../../learn/dataset.js";
import { binDataset } from "../../learn/trees/binning.js";
import { sampleEvenly } from "../../prepare/sample.js";
import { BOOSTERS, FOREST, fitCandidate, MOST_BINS_IN_ALL, withRounds } from "./candidates.js";

export interface RowLimits {
  searchRows: number;
  fitRows: number;
}

const TRIAL_ROWS = 8000;
const TRIAL_ROUNDS = 5;
/** Fitting the forest and one booster in full, with all that goes with it, costs this many trials on the same rows. */
const TRIALS_PER_FIT = 10;
/** Threads speed a fit up by their number to this power. */
const THREAD_GAIN = 0.7;
/** Fewer rows save little, since most of the time then goes into bins. */
const FEWEST_ROWS = 4000;

/** Has its own random numbers, so that an ample budget gives the same model as none. */
async function millisecondsPerRow(data: Dataset): Promise<number> {
  using arena = new Arena();
  const job = soloJob(1);
  const sample = sampleEvenly(data, TRIAL_ROWS, job.random);
  const binned = withCells(await binDataset(sample, arena, job, MOST_BINS_IN_ALL), arena);
  async function timeOf(rounds: number) {
    const started = performance.now();
    for (const candidate of [FOREST, BOOSTERS[0]]) await fitCandidate(withRounds(candidate, rounds), binned, job);
    return performance.now() - started;
  }
  // Code that has never run is slow.
  await timeOf(1);
  return (TRIALS_PER_FIT * (await timeOf(TRIAL_ROUNDS))) / sample.rows;
}

/**
 * Shares `work`, in rows fitted, between the folds and the final fit: half each, unless one needs less.
 * The search keeps `least` rows whatever that costs.
 */
export function shareRows(work: number, wanted: RowLimits, folds: number, least: number): RowLimits {
  const forSearch = Math.max(work / 2, work - wanted.fitRows) / (folds - 1);
  const searchRows = Math.floor(Math.min(wanted.searchRows, Math.max(least, forSearch)));
  return {
    searchRows,
    fitRows: Math.floor(Math.min(wanted.fitRows, Math.max(searchRows, work - (folds - 1) * searchRows))),
  };
}

/** The rows to search and to fit on. Thresholds need `benignRows` of that class, which outranks the deadline. */
export async function rowsInTime(
  data: Dataset,
  { searchRows, folds }: { searchRows: number; folds: number },
  benignRows: number,
  job: Job,
): Promise<RowLimits> {
  const wanted = { searchRows: Math.min(searchRows, data.rows), fitRows: data.rows };
  const least = Math.max(FEWEST_ROWS, data.classes * benignRows);
  if (job.deadline === undefined || data.rows <= least) return wanted;
  const pace = (await millisecondsPerRow(data)) / Math.min(job.threads, folds) ** THREAD_GAIN;
  const limits = shareRows((job.deadline - performance.now()) / pace, wanted, folds, least);
  if (limits.searchRows < wanted.searchRows || limits.fitRows < wanted.fitRows) {
    job.note?.(
      `To keep to the time budget, auto chooses on ${formatCount(limits.searchRows)} of the ${formatCount(data.rows)} distinct rows, and fits on ${formatCount(limits.fitRows)}.`,
    );
  }
  return limits;
}
