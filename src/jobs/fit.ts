import { InputError } from "../base/errors.js";
import type { Job } from "../base/job.js";
import type { Settings } from "../base/parameters.js";
import { formatCount } from "../base/text.js";
import { chain, chainedSteps } from "../learn/combine.js";
import { asBinary, BENIGN, classTotals, type Dataset, rowsToCopy } from "../learn/dataset.js";
import { fitAtRate } from "../methods/false-positive-rate.js";
import type { Fitted, Method } from "../methods/method.js";
import { fitProfile } from "../model/explain/profile.js";
import { Model } from "../model/model.js";
import { UNKNOWN } from "../model/model-data.js";
import { isWithinLimits } from "../model/soundness.js";
import type { TrafficModel } from "../model/traffic.js";
import type { Feature } from "../prepare/encode.js";
import { foldRepeats } from "../prepare/row-groups.js";
import { sampleEvenly } from "../prepare/sample.js";
import type { SelectStep } from "../prepare/select.js";
import { listNames } from "../table/select.js";
import { type Encoded, type Examples, encodeExamples } from "./examples.js";
import { DEFAULT_SEED, type RunOptions, startJob } from "./run-options.js";

export interface Recipe {
  method: Method;
  settings: Settings;
  /** The share of benign rows to flag. */
  falsePositiveRate?: number;
  /** Fit on a sample of about this many distinct rows, if there are more. */
  mostRows?: number;
  traffic?: TrafficModel;
}

/** A model that starts by dropping columns need not ask for them. */
function withoutUnreadColumns(features: Feature[], { step, decision = {} }: Fitted) {
  const [first, ...rest] = chainedSteps(step);
  if (first.kind !== "select" || decision.novelty) return { features, step, decision };
  return {
    features: Array.from((first as SelectStep).columns, (column) => features[column]),
    step: chain(...rest),
    decision,
  };
}

function ignoredColumns(features: Feature[], { method, settings }: Recipe, { note }: RunOptions): number[] {
  const ignored = [...features.keys()].filter((column) => method.ignores?.(features[column].name, settings));
  if (ignored.length === 0 || ignored.length === features.length) return [];
  note?.(`${method.name} leaves out ${listNames(ignored.map((column) => features[column].name))}, as its paper does.`);
  return ignored;
}

/** The rows that the method gets: all, unless the recipe or the memory allows fewer. */
function rowsToFit(data: Dataset, { method, settings, mostRows }: Recipe, job: Job): Dataset {
  const room = method.mostRows?.(data, settings) ?? rowsToCopy(data);
  const sample = sampleEvenly(data, Math.min(room, mostRows ?? room), job.random);
  if (sample !== data && room < (mostRows ?? data.rows)) {
    job.note?.(
      `Fitting on a sample of ${formatCount(sample.rows)} of the ${formatCount(data.rows)} distinct rows, which keeps all of each rare class.`,
    );
  }
  return sample;
}

export async function fitModel(examples: Examples, recipe: Recipe, options: RunOptions): Promise<Model> {
  return fitEncoded(encodeExamples(examples), recipe, options);
}

/**
 * The one road from labelled rows to a model. Whatever is fitted, is fitted here and on these rows alone.
 * It spoils `data`.
 */
export async function fitEncoded(
  { features, data, rule, dataset }: Encoded,
  recipe: Recipe,
  options: RunOptions,
): Promise<Model> {
  const { method, settings, falsePositiveRate, traffic } = recipe;
  const classes = method.benignOnly ? [data.classNames[BENIGN], UNKNOWN] : data.classNames;
  if (classes.length < 2) {
    throw new InputError(
      `Every row is "${classes[0]}", so there is no attack to learn. Add labelled attacks, or use --method novelty.`,
    );
  }
  const job = startJob(options);
  const distinct = foldRepeats(data);
  const rows = rowsToFit(distinct, recipe, job);
  const ignored = ignoredColumns(features, recipe, options);
  const fitted = await fitAtRate(method, rows, settings, job, { falsePositiveRate, ignored });
  const kept = withoutUnreadColumns(features, fitted);
  if (!isWithinLimits(kept.step)) {
    throw new InputError(`This ${method.name} model would be too large to open. Train it on fewer columns or classes.`);
  }
  const columns = kept.features.map((feature) => features.indexOf(feature));
  return new Model({
    method: method.name,
    settings,
    seed: options.seed ?? DEFAULT_SEED,
    classes,
    label: rule && { ...rule, benign: rule.benign?.includes(",") ? rule.benign : classes[0] },
    ...kept,
    profile: fitProfile(distinct, columns),
    traffic,
    training: {
      dataset,
      rows: data.rows,
      distinctRows: distinct.rows,
      classRows: [...classTotals(method.benignOnly ? asBinary(distinct) : distinct)],
      search: fitted.search,
      choices: fitted.choices,
      falsePositiveRate,
    },
  });
}
