import { range } from "../base/shared-arrays.js";
import { formatPercent } from "../base/text.js";
import { GIVEAWAY, giveawayScores } from "../evaluate/audit.js";
import { foldRows, stratifiedFolds } from "../evaluate/folds.js";
import type { Metrics } from "../evaluate/metrics.js";
import { ModelTally } from "../evaluate/model-tally.js";
import { listNames } from "../table/select.js";
import { type Encoded, type Examples, encodeExamples, takeExamples } from "./examples.js";
import { fitModel, type Recipe } from "./fit.js";
import { type RunOptions, startJob } from "./run-options.js";

/** The score of a trial model on rows that it never saw, nor any row with the same features. */
export interface Check extends Metrics {
  /** The distinct rows that the trial model learnt from. */
  trainingRows: number;
}

const PARTS = 5;
/** The trial learns from no more than this, so that it stays cheap beside a large fit. */
const TRIAL_ROWS = 25_000;
/** Nor do the checks look at more of a huge table than this. */
const POOL_ROWS = 500_000;
const LEAST_HELD_ROWS = 10;

async function noteGiveaways({ features, data }: Encoded, options: RunOptions): Promise<void> {
  for (const [column, score] of (await giveawayScores(data, startJob(options).random)).entries()) {
    if (score < GIVEAWAY) continue;
    options.note?.(
      `Column "${features[column].name}" alone tells attacks from benign rows (balanced accuracy ${formatPercent(score)}). If it would not on another network, leave it out with --drop.`,
    );
  }
}

/** Warns of columns that give the label away and, given a recipe, scores it on a fifth of the rows. */
export async function checkTraining(
  all: Examples,
  allEncoded: Encoded,
  recipe: Recipe | undefined,
  options: RunOptions,
): Promise<Check | undefined> {
  if (!recipe && !options.note) return undefined;
  const { random } = startJob(options);
  const pool = () => random.shuffle(range(all.table.rows), POOL_ROWS).subarray(0, POOL_ROWS).sort();
  const examples = all.table.rows > POOL_ROWS ? takeExamples(all, pool()) : all;
  const encoded = examples === all ? allEncoded : encodeExamples(examples);
  if (options.note) await noteGiveaways(encoded, options);
  if (!recipe) return undefined;
  const { training, held } = foldRows(stratifiedFolds(encoded.data, PARTS, random), 0);
  if (held.length < LEAST_HELD_ROWS || training.length < held.length) return undefined;
  const { table, labels } = takeExamples(examples, held);
  const tested = new Set(labels.codes);
  if (tested.size < 2) {
    options.note?.("Too few distinct rows can be set aside to score a trial model on more than one class.");
    return undefined;
  }
  const untested = labels.classes.filter((_, code) => !tested.has(code));
  if (untested.length > 0)
    options.note?.(`The trial's score leaves out ${listNames(untested)}, for lack of distinct rows.`);
  const quiet = { ...options, note: undefined };
  using trial = await fitModel(takeExamples(examples, training), { ...recipe, mostRows: TRIAL_ROWS }, quiet);
  const tally = new ModelTally(trial);
  tally.add(labels, await trial.predict(table, options));
  return { trainingRows: Math.min(TRIAL_ROWS, trial.data.training.distinctRows), ...tally.metrics() };
}
