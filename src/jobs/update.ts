import { InputError } from "../base/errors.js";
import { resolveSettings, type Setting } from "../base/parameters.js";
import { shared } from "../base/shared-arrays.js";
import { chain, chainedSteps } from "../learn/combine.js";
import { BENIGN, classTotals, type Dataset, datasetRows, rowsWhere } from "../learn/dataset.js";
import type { RadialStep } from "../learn/radial/radial-step.js";
import { backPropagationParameters, learnMore } from "../learn/radial/rbf.js";
import type { TanhStep } from "../learn/radial/tanh-step.js";
import { Model } from "../model/model.js";
import { runStep } from "../model/steps.js";
import { encodeTable, levelCount } from "../prepare/encode.js";
import { foldRepeats } from "../prepare/row-groups.js";
import { type LabelOptions, type Labels, labelRuleFor, readLabelsIn } from "../table/labels.js";
import { classKey } from "../table/names.js";
import { listNames, selectColumns } from "../table/select.js";
import type { Table } from "../table/table.js";
import { type Data, loadData, noRowsError } from "./data.js";
import { type RunOptions, Stopwatch, startJob } from "./run-options.js";
import type { TrainResult } from "./train.js";

export interface UpdateOptions extends RunOptions, Pick<LabelOptions, "label" | "benign"> {
  /** Values for `epochs`, `samples` and `rate`. */
  settings?: Readonly<Record<string, Setting>>;
}

/** The model's class for each of the new rows' classes. */
function placesOf({ classes, benign }: Labels, model: Model): number[] {
  const known = model.classes.map(classKey);
  const places = classes.map((name, code) => (code === benign ? BENIGN : known.indexOf(classKey(name))));
  if (!places.includes(-1)) return places;
  const unknown = classes.filter((_, code) => places[code] < 0);
  throw new InputError(
    `The model has no class ${listNames(unknown)}: it knows ${listNames(model.classes)}. An update cannot add one, so train a new model on the old and new rows together.`,
  );
}

/** The labelled rows, encoded as the model encodes them. */
function labelledRows(model: Model, table: Table, options: UpdateOptions): Dataset {
  const names = table.columns.map(({ name }) => name);
  const rule = labelRuleFor(names, options, model.data.label);
  const labels = readLabelsIn(table, rule);
  const places = placesOf(labels, model);
  const all = {
    ...encodeTable(model.features, selectColumns(table, model.features)),
    levels: model.features.map(levelCount),
    labels: Uint8Array.from(labels.codes, (code) => places[code]),
    weights: shared(Int32Array, table.rows).fill(1),
    classes: model.classes.length,
  };
  const labelled = rowsWhere(table.rows, (row) => labels.codes[row] >= 0);
  return datasetRows(all, labelled);
}

/**
 * A `fox-rbf` or `rbf` model that has also learnt from newly labelled rows. Only its output weights move:
 * the columns, scaling, centres and threshold stay.
 */
export async function update(old: Model, data: Data, options: UpdateOptions = {}): Promise<TrainResult> {
  const steps = chainedSteps(old.data.step);
  const [radial, outputs] = steps.slice(-2) as [RadialStep, TanhStep?];
  if (radial.kind !== "radial" || outputs?.kind !== "tanh") {
    throw new InputError(
      `Only fox-rbf and rbf models can be updated, and this one is ${old.method}. Train it again on the old and new rows together.`,
    );
  }
  const plan = resolveSettings({ name: "An update", parameters: backPropagationParameters }, options.settings);
  const [reading, fitting] = [new Stopwatch(), new Stopwatch()];
  const table = await reading.time(() => loadData(data, options));
  if (table.rows === 0) throw noRowsError(data);
  const labelled = labelledRows(old, table, options);
  if (labelled.rows === 0) throw noRowsError(data, "labelled rows");
  const distinct = foldRepeats(labelled);
  const job = startJob(options);
  const learnt = await fitting.time(async () => {
    const hidden = { ...distinct, ...(await runStep(chain(...steps.slice(0, -1)), distinct, job)) };
    return learnMore(radial, outputs, hidden, plan, job.random);
  });
  const { training } = old.data;
  const model = new Model({
    ...old.data,
    step: chain(...steps.slice(0, -1), learnt),
    training: {
      ...training,
      rows: training.rows + labelled.rows,
      distinctRows: training.distinctRows + distinct.rows,
      classRows: Array.from(classTotals(distinct), (added, label) => training.classRows[label] + added),
    },
  });
  return {
    model,
    method: model.method,
    rows: labelled.rows,
    distinctRows: distinct.rows,
    classes: model.classes,
    features: model.features.map(({ name }) => name),
    seconds: { read: reading.seconds, check: 0, fit: fitting.seconds },
  };
}
