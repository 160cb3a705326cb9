import { InputError } from "../base/errors.js";
import type { Observer } from "../base/observer.js";
import { counted } from "../base/text.js";
import { type ChosenLabel, chooseLabel } from "./choose-label.js";
import { type Dataset, recogniseDataset } from "./datasets.js";
import { identifierByContent, isConstant } from "./identifiers.js";
import { flaggedColumn, type LabelOptions, type LabelRule, type Labels, noLabelError } from "./labels.js";
import { identifierByName, TIME_REASON } from "./name-hints.js";
import { columnFinder, columnKey } from "./names.js";
import { listNames } from "./select.js";
import { type Column, MISSING_CODE, type Table } from "./table.js";

export type { LabelOptions, Labels };

export interface ColumnDescription {
  name: string;
  type: Column["type"];
  role: "feature" | "label" | "identifier" | "constant";
  /** Why it is no feature. */
  reason?: string;
}

export interface TableDescription {
  /** The name of the known data set that the table belongs to. */
  dataset?: string;
  columns: ColumnDescription[];
  rule?: LabelRule;
  labels?: Labels;
  /** The column that says when each row began. */
  time?: string;
}

type Role = Pick<ColumnDescription, "role" | "reason">;

function roleFinder(names: string[], options: LabelOptions, dataset?: Dataset, chosen?: ChosenLabel) {
  const flagged = (flag: string, list: readonly string[] = []) =>
    new Set(list.map((name) => names[flaggedColumn(names, name, flag)]));
  const [dropped, kept] = [flagged("--drop", options.drop), flagged("--keep", options.keep)];
  const clash = names.find(
    (name) => [dropped.has(name), kept.has(name), name === chosen?.rule.column].filter(Boolean).length > 1,
  );
  if (clash)
    throw new InputError(`Column "${clash}" is named by more than one of --label, --drop and --keep. Choose one.`);
  const known = columnFinder(dataset?.identifiers ?? []);
  return (column: Column): Role => {
    const { name } = column;
    if (name === chosen?.rule.column) return { role: "label" };
    if (dropped.has(name)) return { role: "identifier", reason: "named by --drop" };
    if (kept.has(name)) return { role: "feature" };
    const byName = identifierByName(name) ?? (known(name) >= 0 ? `not a measurement in ${dataset?.name}` : undefined);
    if (byName) return { role: "identifier", reason: byName };
    if (chosen?.others.has(name)) return { role: "label", reason: "a second label" };
    if (isConstant(column)) return { role: "constant", reason: "the same in every row" };
    const byContent = identifierByContent(column);
    return byContent ? { role: "identifier", reason: byContent } : { role: "feature" };
  };
}

function timeColumn(columns: readonly ColumnDescription[]): string | undefined {
  const times = columns.filter(({ name, reason }) => (identifierByName(name) ?? reason) === TIME_REASON);
  return (times.find(({ name }) => !/last|end|stop|^ltime/.test(columnKey(name))) ?? times.at(0))?.name;
}

function noteFindings({ dataset, columns, rule, labels }: TableDescription, note: (message: string) => void): void {
  if (dataset) note(`Recognised the columns of ${dataset}.`);
  if (rule && labels) {
    const benign =
      labels.benign < 0
        ? "no class is known to be benign (name one with --benign)"
        : `"${labels.classes[labels.benign]}" is benign`;
    note(`The label is "${rule.column}"; ${benign}.`);
    if (labels.benign >= 0 && rule.benign?.includes(",") && rule.benign !== labels.classes[labels.benign]) {
      note(`The classes ${listNames(rule.benign.split(","))} count as that one.`);
    }
    const unlabelled = labels.codes.includes(MISSING_CODE) ? labels.codes.filter((code) => code < 0).length : 0;
    if (unlabelled > 0) note(`No label in ${counted(unlabelled, "row")}.`);
  }
  const leftOut = columns.filter(({ role, reason }) => reason && role !== "constant").map(({ name }) => name);
  if (leftOut.length > 0)
    note(`Not features, as identifiers or second labels: ${listNames(leftOut)}. --keep restores one.`);
}

/** Says what each column is for, and reads the labels. Without `labelOptional`, a table with no label is an error. */
export function describeTable(
  table: Table,
  options: LabelOptions & Observer & { labelOptional?: boolean } = {},
): TableDescription {
  const names = table.columns.map(({ name }) => name);
  const dataset = recogniseDataset(names);
  const chosen = chooseLabel(table, options, dataset);
  const roleOf = roleFinder(names, options, dataset, chosen);
  if (!chosen && !options.labelOptional) throw noLabelError(names);
  const columns = table.columns.map((column) => ({ name: column.name, type: column.type, ...roleOf(column) }));
  const description = {
    dataset: dataset?.name,
    columns,
    rule: chosen?.rule,
    labels: chosen?.labels,
    time: timeColumn(columns),
  };
  if (options.note) noteFindings(description, options.note);
  return description;
}
