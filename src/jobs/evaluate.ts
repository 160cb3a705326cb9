import { didYouMean, InputError } from "../base/errors.js";
import { counted } from "../base/text.js";
import type { Curves } from "../evaluate/curves.js";
import type { Metrics } from "../evaluate/metrics.js";
import { ModelTally, NO_BENIGN_ROWS, type Stages } from "../evaluate/model-tally.js";
import type { Model } from "../model/model.js";
import { flaggedColumn, type LabelOptions, labelRuleFor, readLabelsIn, ruleColumns } from "../table/labels.js";
import { findColumn } from "../table/names.js";
import { listNames } from "../table/select.js";
import { type Data, nameOf, noRowsError, streamData } from "./data.js";
import { type RunOptions, Stopwatch, threadsOf } from "./run-options.js";
import { UnusableFeatures } from "./unusable-features.js";

export type EvaluateOptions = RunOptions & LabelOptions;

export interface Evaluation extends Metrics {
  method: string;
  /** For a model with a gate. */
  stages?: Stages;
  curves: Curves;
  seconds: { read: number; predict: number };
}

/** The model has settled its features, so these flags can only be honoured where they agree with it. */
function checkColumnFlags(model: Model, names: readonly string[], { drop = [], keep = [] }: LabelOptions): void {
  for (const name of keep) flaggedColumn(names, name, "--keep");
  const features = model.features.map(({ name }) => name);
  const read = drop.find((name) => findColumn(features, name) >= 0);
  if (read) throw new InputError(`--drop names "${read}", which the model reads. Train it again with that flag.`);
}

function noteClasses(
  model: Model,
  tally: ModelTally,
  { rows, classes, perClass, binary }: Metrics,
  options: RunOptions,
): void {
  if (tally.foldsAttacks) {
    options.note?.("The labels only tell attacks from benign rows, so the model's attack classes count as one.");
    return;
  }
  if (tally.joinsAttacks) {
    options.note?.("The model only tells attacks from benign rows, so the labels' attack classes count as one.");
  }
  const unseen = classes.slice(model.verdicts.length).filter((name) => perClass[name].support > 0);
  if (unseen.length > 0) options.note?.(`The model was never shown ${listNames(unseen)}. They count as attacks.`);
  if (binary.support === rows) options.note?.(NO_BENIGN_ROWS);
}

/** Scores a model on labelled rows. Files of any size are streamed. */
export async function evaluate(model: Model, data: Data, options: EvaluateOptions = {}): Promise<Evaluation> {
  const started = performance.now();
  const [predicting, counting] = [new Stopwatch(), new Stopwatch()];
  const threads = threadsOf(options);
  const tally = new ModelTally(model);
  const source = await streamData(data, { ...options, label: options.label ?? model.data.label?.column });
  const unusable = new UnusableFeatures(model.features);
  let rows = 0;
  let hasNamedBenign = false;
  try {
    checkColumnFlags(model, source.columnNames, options);
    const rule = labelRuleFor(source.columnNames, { ...options, binary: false }, model.data.label);
    for await (const chunk of source.chunks([...model.features, ...ruleColumns(rule, source.columnNames)])) {
      const table = { rows: chunk.rows, columns: chunk.columns.slice(0, model.features.length) };
      const predictions = await predicting.time(() => model.predict(table, { threads }));
      const labels = readLabelsIn({ ...chunk, columns: chunk.columns.slice(model.features.length) }, rule);
      await counting.time(() => tally.add(labels, predictions));
      hasNamedBenign ||= labels.benign >= 0;
      unusable.add(table);
      rows += chunk.rows;
    }
  } finally {
    source.close();
  }
  const read = (performance.now() - started) / 1000 - predicting.seconds - counting.seconds;
  const metrics = tally.metrics(options.binary);
  if (metrics.rows === 0) throw noRowsError(data, rows > 0 ? "labelled rows" : "rows");
  if (options.benign !== undefined && !hasNamedBenign) {
    throw new InputError(
      `--benign names "${options.benign}", but no row has that class.${didYouMean(options.benign, metrics.classes)}`,
    );
  }
  if (metrics.rows < rows) options.note?.(`Left out ${counted(rows - metrics.rows, "row")} with no label.`);
  unusable.tell(nameOf(data), options);
  noteClasses(model, tally, metrics, options);
  const seconds = { read, predict: predicting.seconds };
  return { method: model.method, ...metrics, stages: tally.stages(), curves: tally.curves(), seconds };
}
