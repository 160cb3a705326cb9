import { InputError } from "../base/errors.js";
import { gather, shared } from "../base/shared-arrays.js";
import { BENIGN, type Dataset, MOST_CLASSES, rowsWhere } from "../learn/dataset.js";
import { encodeTable, type Feature, fitFeatures, levelCount } from "../prepare/encode.js";
import type { LabelRule, Labels } from "../table/labels.js";
import type { TableDescription } from "../table/roles.js";
import { listNames } from "../table/select.js";
import { type Table, takeRows } from "../table/table.js";

/** Labelled rows, with only the columns that may be features. */
export interface Examples {
  readonly table: Table;
  /** Every row has one, and the benign class comes first. */
  readonly labels: Labels;
  readonly rule?: LabelRule;
  readonly dataset?: string;
}

export function takeExamples(examples: Examples, rows: Int32Array): Examples {
  const { table, labels } = examples;
  return { ...examples, table: takeRows(table, rows), labels: { ...labels, codes: gather(labels.codes, rows) } };
}

export function withoutUnlabelled(examples: Examples): Examples {
  const { codes } = examples.labels;
  if (!codes.includes(-1)) return examples;
  return takeExamples(
    examples,
    rowsWhere(codes.length, (row) => codes[row] >= 0),
  );
}

export function featureTable(table: Table, { columns }: TableDescription): Table {
  return { rows: table.rows, columns: table.columns.filter((_, place) => columns[place].role === "feature") };
}

function checkClasses({ classes, benign }: Labels, column: string): void {
  if (classes.length === 0) throw new InputError(`Column "${column}" is empty. Name the label with --label COLUMN.`);
  if (benign !== BENIGN) {
    throw new InputError(
      `No class in column "${column}" is known to be benign: it has ${listNames(classes)}. Name the benign one with --benign CLASS, choose another column with --label, or add benign rows.`,
    );
  }
  if (classes.length > MOST_CLASSES) {
    throw new InputError(
      `Column "${column}" has ${classes.length} classes, and a model can tell ${MOST_CLASSES} apart. Group them, or pass --binary.`,
    );
  }
}

/** The rows of a table that can be learnt from. */
export function examplesOf(table: Table, description: TableDescription): Examples {
  const { rule, dataset } = description;
  const labels = description.labels ?? { classes: ["benign"], benign: BENIGN, codes: shared(Int32Array, table.rows) };
  if (rule) checkClasses(labels, rule.column);
  const examples = { table: featureTable(table, description), labels, rule, dataset };
  if (examples.table.columns.length === 0) {
    throw new InputError(
      'No column can be a feature: each is a label, an identifier or the same in every row. "greywatch inspect" says why, and --keep restores one.',
    );
  }
  return withoutUnlabelled(examples);
}

/** Examples as numbers. It does not hold on to their table. */
export interface Encoded extends Pick<Examples, "rule" | "dataset"> {
  readonly features: Feature[];
  readonly data: Dataset & { readonly classNames: readonly string[] };
}

/** One row of the data set for each example, encoded with categories learnt from these rows. */
export function encodeExamples({ table, labels, rule, dataset }: Examples): Encoded {
  const features = fitFeatures(table);
  const data = {
    ...encodeTable(features, table),
    levels: features.map(levelCount),
    labels: shared(Uint8Array, table.rows),
    weights: shared(Int32Array, table.rows).fill(1),
    classes: labels.classes.length,
    classNames: labels.classes,
  };
  data.labels.set(labels.codes);
  return { features, data, rule, dataset };
}
