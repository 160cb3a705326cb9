// The thresholds that flag a given share of benign rows: novelty's, and under a rate the classifier's too.
import type { Job } from "../../base/job.js";
import { argmax, sum, upperCut } from "../../base/numbers.js";
import type { Settings } from "../../base/parameters.js";
import { gather } from "../../base/shared-arrays.js";
import { chain } from "../../learn/combine.js";
import { BENIGN, type Dataset, datasetRows, matrixRows, rowsByClass } from "../../learn/dataset.js";
import { bluntBelow } from "../../learn/neighbours/novelty.js";
import type { Decision } from "../../model/decision.js";
import { runStep } from "../../model/steps.js";
import { attackScores, checkEvidence } from "../false-positive-rate.js";
import { learnBenign, type noveltyParameters } from "../novelty.js";

export type AlarmSettings = Settings<typeof noveltyParameters> & { noveltyRate: number };

export interface Alarms extends Pick<Decision, "threshold" | "novelty"> {
  /** The scored benign rows that novelty flags. */
  novel: Int32Array;
}

const NO_NOVELTY: Alarms = { novel: new Int32Array(0) };
/** The shares of a rate that novelty may get. */
const SHARES = [0.1, 0.25, 0.5, 0.75];
/** A rate that allows fewer false alarms than this among the training rows is not shared. */
const FEWEST_TO_SHARE = 4;
/** The share of attacks that are taken to be so new that only novelty can find them. */
const WHOLLY_NEW = 0.05;
const TRIED_OF_EACH_CLASS = 400;

/** The distinct benign rows that it takes to set novelty's threshold. */
export function benignRowsNeeded({ noveltyRate }: AlarmSettings, rate?: number): number {
  if (rate !== undefined) return FEWEST_TO_SHARE / rate;
  return noveltyRate > 0 ? 1 / noveltyRate : 0;
}

/** A function that gives novelty's alarms for a rate, unless it is switched off or lacks the `needed` benign rows. */
async function learnNovelty(truth: Dataset, settings: AlarmSettings, needed: number, job: Job) {
  if (settings.noveltyRate === 0 || needed === Number.POSITIVE_INFINITY) return undefined;
  const rows = rowsByClass(truth)[BENIGN];
  if (rows.length < needed) {
    job.note?.(`Novelty needs ${Math.ceil(needed)} distinct benign rows, so this model will never say "unknown".`);
    return undefined;
  }
  const benign = datasetRows(truth, rows);
  const { preparation, step, scores } = await learnBenign(benign, settings, job);
  return (rate: number) => {
    const threshold = upperCut(scores, benign.weights, rate);
    return {
      novelty: { step: chain(preparation, bluntBelow(step, threshold)), threshold },
      novel: rows.filter((_, place) => scores[place] > threshold),
    };
  };
}

/** Novelty at its own rate, beside a classifier that has no threshold. */
export async function noveltyAlarms(truth: Dataset, settings: AlarmSettings, job: Job): Promise<Alarms> {
  const alarmsAt = await learnNovelty(truth, settings, benignRowsNeeded(settings), job);
  return alarmsAt?.(settings.noveltyRate) ?? NO_NOVELTY;
}

/**
 * Shares a rate between novelty and the classifier that gave `scores`, so as to find most of each attack class.
 * Novelty learnt from no attack, so what it finds of the known classes is what it can be expected to find of a new one.
 */
export async function sharedAlarms(
  scores: Float32Array,
  truth: Dataset,
  settings: AlarmSettings,
  rate: number,
  job: Job,
) {
  const [benign, ...attacks] = rowsByClass(truth);
  checkEvidence(benign.length, rate, job);
  const weights = gather(truth.weights, benign);
  /** Adds the threshold at which the scores flag `rate` of the benign rows, counting the novel ones as flagged already. */
  function withThreshold<Given extends Alarms>(alarms: Given) {
    const raised = scores.slice();
    for (const row of alarms.novel) raised[row] = 1;
    return { ...alarms, threshold: upperCut(gather(raised, benign), weights, rate) };
  }
  const alarmsAt = await learnNovelty(truth, settings, benignRowsNeeded(settings, rate), job);
  if (!alarmsAt) return withThreshold(NO_NOVELTY);

  const options = SHARES.map((share) => withThreshold(alarmsAt(share * rate)));
  const worths = options.map(() => 0);
  for (const all of attacks.filter(({ length }) => length > 0)) {
    const rows = job.random.shuffle(all, TRIED_OF_EACH_CLASS).subarray(0, TRIED_OF_EACH_CLASS);
    // The last option has the lowest threshold, so its step tells apart all scores that matter to the others.
    const novelties = attackScores(
      await runStep(options[options.length - 1].novelty.step, matrixRows(truth, rows), job),
    );
    const total = sum(gather(truth.weights, rows));
    for (const [option, { novelty, threshold }] of options.entries()) {
      for (const [place, row] of rows.entries()) {
        const found = novelties[place] > novelty.threshold ? 1 : (1 - WHOLLY_NEW) * +(scores[row] > threshold);
        worths[option] += (found * truth.weights[row]) / total;
      }
    }
  }
  return options[argmax(worths)];
}
