import { stat } from "node:fs/promises";
import { InputError } from "../../base/errors.js";
import { gather, range } from "../../base/shared-arrays.js";
import { counted } from "../../base/text.js";
import { isJustAttack, standsFor } from "../../evaluate/model-tally.js";
import { BENIGN, rowsWhere } from "../../learn/dataset.js";
import { type LabelRule, type Labels, labelRuleFor, readLabelsIn } from "../../table/labels.js";
import { columnFinder } from "../../table/names.js";
import { expandPaths } from "../../table/paths.js";
import type { TableFromFiles } from "../../table/read.js";
import { describeTable, type TableDescription } from "../../table/roles.js";
import { listNames, placeColumns, selectColumns, type WantedColumn } from "../../table/select.js";
import { type Table, takeRows } from "../../table/table.js";
import { type Data, loadData, nameOf, noRowsError, pathsOf } from "../data.js";
import { type Examples, examplesOf } from "../examples.js";
import { digestOf, digestOfFile } from "./digests.js";
import type { CompareOptions } from "./options.js";
import type { DataSummary } from "./results.js";

/** The labelled rows of one data set. */
export interface Source {
  readonly name: string;
  readonly examples: Examples;
  /** Each example's row in the table as it was read, from 0. */
  readonly places: Int32Array;
  readonly digest: string;
}

/** A source that is trained on, with the columns that are no features. */
export interface Origin extends Source {
  readonly whole: Table & Partial<Pick<TableFromFiles, "sources">>;
  readonly description: TableDescription;
  readonly rule: LabelRule;
}

export function sourceOf(name: string, examples: Examples, places = range(examples.table.rows)): Source {
  return { name, examples, places, digest: digestOf(examples) };
}

function labelledRows(data: Data, { codes }: Labels): Int32Array {
  const places = rowsWhere(codes.length, (row) => codes[row] >= 0);
  if (places.length === 0) throw noRowsError(data, "labelled rows");
  return places;
}

async function loadRows(data: Data, options: CompareOptions): Promise<Table> {
  const table = await loadData(data, options);
  if (table.rows === 0) throw noRowsError(data);
  return table;
}

export async function loadOrigin(data: Data, options: CompareOptions): Promise<Origin> {
  const whole = await loadRows(data, options);
  const description = describeTable(whole, options);
  const { labels, rule } = description as Required<TableDescription>;
  const source = sourceOf(nameOf(data), examplesOf(whole, description), labelledRows(data, labels));
  return { ...source, whole, description, rule };
}

function featuresAt(name: string, table: Table, wanted: readonly WantedColumn[], places: Int32Array): Table {
  const names = table.columns.map((column) => column.name);
  placeColumns(names, wanted, name);
  const features = selectColumns(table, wanted);
  return places.length === table.rows ? features : takeRows(features, places);
}

/** If the training labels only say "attack", no method can say more, and all are scored on those two classes. */
function asCoarseAs({ classes }: Labels, labels: Labels, { note }: CompareOptions): Labels {
  const trained = classes.slice(BENIGN + 1);
  const tested = labels.classes.filter((_, code) => code !== labels.benign);
  if (!isJustAttack(trained) || !tested.every((attack) => standsFor(trained, attack))) return labels;
  if (tested.length > 1)
    note?.("Training only tells attacks from benign rows, so the test's attack classes count as one.");
  return { classes, benign: BENIGN, codes: labels.codes.map((code) => (code < 0 ? code : +(code !== labels.benign))) };
}

/** The training data alone has settled which columns are features. */
export async function loadTest(data: Data, origin: Origin, options: CompareOptions): Promise<Source> {
  const whole = await loadRows(data, options);
  const names = whole.columns.map(({ name }) => name);
  const name = typeof data === "object" && "columns" in data ? "The test table" : nameOf(data);
  const rule = labelRuleFor(names, options, origin.rule);
  const read = readLabelsIn(whole, rule);
  const labels = asCoarseAs(origin.examples.labels, read, options);
  const places = labelledRows(data, labels);
  if (places.length < whole.rows)
    options.note?.(`Left out ${counted(whole.rows - places.length, "test row")} with no label.`);
  const table = featuresAt(name, whole, origin.examples.table.columns, places);
  return sourceOf(name, { table, labels: { ...labels, codes: gather(labels.codes, places) }, rule }, places);
}

/** Each path as a data set of its own, with the features that all of them can give. */
export async function loadApart(data: Data, options: CompareOptions): Promise<Origin[]> {
  const paths = [...new Set(pathsOf(data))];
  if (paths.length < 2) throw new InputError("--across needs two data sets or more. Name a file or a folder for each.");
  const origins: Origin[] = [];
  for (const path of paths) {
    origins.push(await loadOrigin(path, { ...options, note: (message) => options.note?.(`${path}: ${message}`) }));
  }
  const offered = origins.flatMap(({ examples }) => examples.table.columns);
  const firstOffer = columnFinder(offered.map(({ name }) => name));
  const candidates = offered.filter(({ name }, place) => firstOffer(name) === place);
  const usable = origins.map(({ description }) =>
    columnFinder(description.columns.flatMap(({ name, role }) => (["feature", "constant"].includes(role) ? name : []))),
  );
  const common = candidates.filter(({ name }) => usable.every((find) => find(name) >= 0));
  if (common.length === 0)
    throw new InputError(`${listNames(paths)} have no feature in common. --across needs the same columns.`);
  const others = candidates.filter((column) => !common.includes(column)).map(({ name }) => name);
  if (others.length > 0) options.note?.(`Left out, as not every data set has them as features: ${listNames(others)}.`);
  return origins.map((origin) => {
    const { name, whole, examples, places } = origin;
    return { ...origin, ...sourceOf(name, { ...examples, table: featuresAt(name, whole, common, places) }, places) };
  });
}

/** The files behind some data. A pipe cannot be read again, and is left out. */
export async function filesOf(data: Data | undefined): Promise<string[]> {
  const paths = data === undefined ? [] : pathsOf(data);
  const files = paths.length > 0 ? await expandPaths(paths) : [];
  const found = await Promise.all(files.map((path) => stat(path).catch(() => undefined)));
  return files.filter((_, place) => found[place]?.isFile());
}

export async function summariseSource({ name, examples, digest }: Source, data: Data): Promise<DataSummary> {
  const files = [];
  for (const path of await filesOf(data)) files.push({ path, sha256: await digestOfFile(path) });
  return { name, rows: examples.table.rows, sha256: digest, files };
}
