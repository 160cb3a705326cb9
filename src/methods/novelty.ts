import type { Job } from "../base/job.js";
import { type Settings, toggle, whole } from "../base/parameters.js";
import { chain } from "../learn/combine.js";
import { benignRows, type Dataset } from "../learn/dataset.js";
import { fitNovelty, MOST_POINTS } from "../learn/neighbours/novelty.js";
import { decorrelate } from "../prepare/decorrelate.js";
import { oneHot } from "../prepare/one-hot.js";
import { sampleEvenly } from "../prepare/sample.js";
import { scaleNumbers } from "../prepare/scale.js";
import { defineMethod } from "./method.js";

export const noveltyParameters = {
  points: whole(8000, 1, MOST_POINTS, "the benign rows that the novelty score keeps to compare with"),
  k: whole(1, 1, 100, "how many of the nearest of those it averages over"),
  decorrelate: toggle(true, "whether its distances allow for columns that vary together"),
};

/** A flag that benign rows never or hardly ever raise counts for a lot, but not for everything. */
const LEAST_SPREAD = 0.15;
/** This many rows, beyond those that are kept, show what distance is usual. */
const MEASURED_ROWS = 20_000;

/** Categories are scaled too, so that a rare one lies further out than a common one. */
export async function learnBenign(benign: Dataset, settings: Settings<typeof noveltyParameters>, job: Job) {
  const spread = oneHot(benign);
  const scaled = scaleNumbers(spread.data, { scale: "z-score", log: true, leastSpread: LEAST_SPREAD });
  const { step, data } = settings.decorrelate ? await decorrelate(scaled.data) : { ...scaled, step: undefined };
  const fitted = await fitNovelty(data, { ...settings, isDecorrelated: step !== undefined }, job);
  return { preparation: chain(spread.step, scaled.step, step), ...fitted };
}

export const novelty = defineMethod({
  name: "novelty",
  summary: "flags rows that are far from all benign ones; needs no attacks and no labels",
  benignOnly: true,
  parameters: noveltyParameters,
  async fit(data, settings, job) {
    const benign = sampleEvenly(benignRows(data), settings.points + MEASURED_ROWS, job.random);
    const { preparation, step } = await learnBenign(benign, settings, job);
    return { step: chain(preparation, step) };
  },
});
