import { didYouMean, InputError } from "../base/errors.js";
import { shared } from "../base/shared-arrays.js";
import { formatCount } from "../base/text.js";
import { spellNumber } from "./cells.js";
import { DATASETS, type Dataset, recogniseDataset } from "./datasets.js";
import { MAX_CLASSES } from "./limits.js";
import { labelNameRank, namesBenignFlag } from "./name-hints.js";
import { classKey, classOfFile, columnFinder, findColumn } from "./names.js";
import { listNames, selectColumns } from "./select.js";
import { type Column, MISSING_CODE, type Table, type TextColumn } from "./table.js";

export interface LabelOptions {
  label?: string;
  benign?: string;
  /** Two classes: the benign one and "attack". */
  binary?: boolean;
  /** Keeps attack names that a known data set groups into families. */
  fineLabels?: boolean;
  drop?: readonly string[];
  keep?: readonly string[];
}

/** How a column's cells become classes. Plain data, which a model file stores. */
export interface LabelRule {
  column: string;
  /**
   * The benign class. If it is absent or is a usual name for one, such as "normal" or 0, every usual name counts.
   * Several, with commas between them, become the one class "benign".
   */
  benign?: string;
  binary?: boolean;
  fineLabels?: boolean;
  dataset?: string;
  blankIsBenign?: boolean;
  /** A second label. Where a table has it, it says of each blank whether it is benign or an attack with no name. */
  witness?: string;
  /** Whether a class such as "Benign_train" is the name of the file that the row came from. */
  namesFiles?: boolean;
}

export interface Labels {
  /** The benign class first, then the others by name. */
  classes: string[];
  /** The index of the benign class, or -1 if no row has it. */
  benign: number;
  /** Each row's index into `classes`, or -1 if it has no label. */
  codes: Int32Array;
}

const BENIGN_NAME =
  /^((benign|normal|legit|legitimate)(traffic|flow)?|clean|none|no|(no|non|not)(attack|malicious)|0)$/;

export const isBenignName = (name: string) => BENIGN_NAME.test(classKey(name));

const isYes = (name: string) => /^(1|yes)$/.test(classKey(name));
const isNo = (name: string) => /^(0|no)$/.test(classKey(name));
export const isYesOrNo = (name: string) => isYes(name) || isNo(name);

/** The place of a column that a flag names, or an error that suggests one, or one of the flag's own `words`. */
export function flaggedColumn(names: readonly string[], name: string, flag: string, words: string[] = []): number {
  const place = findColumn(names, name);
  if (place >= 0) return place;
  const hint = didYouMean(name, [...names, ...words]) || ` Its columns are ${listNames(names)}.`;
  throw new InputError(`${flag} names "${name}", but the table has no such column.${hint}`);
}

/** The columns that are labels by their names, the likeliest main one first. */
export function labelColumnsByName(names: readonly string[], dataset: Dataset | undefined): string[] {
  const known = (dataset?.labels ?? []).map(columnFinder(names)).flatMap((place) => names[place] ?? []);
  const inferred = names.filter((name) => labelNameRank(name) >= 0);
  inferred.sort((a, b) => labelNameRank(a) - labelNameRank(b) || (a < b ? -1 : 1));
  return [...new Set([...known, ...inferred])];
}

export function noLabelError(names: readonly string[]): InputError {
  return new InputError(
    `No column looks like a label. Name it with --label COLUMN. The last columns are ${listNames(names.slice(-6))}. If each file is named after its class, pass --label file.`,
  );
}

/** The rule for a column, with nothing in it that JSON would lose. */
export function makeRule(column: string, options: LabelOptions, dataset: Dataset | undefined): LabelRule {
  return {
    column,
    ...(options.benign !== undefined && { benign: options.benign }),
    ...(options.binary && { binary: true }),
    ...(options.fineLabels && { fineLabels: true }),
    ...(dataset && { dataset: dataset.name }),
    ...(dataset?.blankIsBenign && column === dataset.labels[0] && { blankIsBenign: true }),
  };
}

/** The rule for a file to be scored, from its header: by the flags, then as in training, then by the names. */
export function labelRuleFor(columnNames: readonly string[], options: LabelOptions, trained?: LabelRule): LabelRule {
  const dataset = recogniseDataset(columnNames);
  const asTrained = trained && columnNames[findColumn(columnNames, trained.column)];
  const column =
    options.label === undefined
      ? (asTrained ?? labelColumnsByName(columnNames, dataset).at(0))
      : columnNames[flaggedColumn(columnNames, options.label, "--label")];
  if (column === undefined && trained) {
    throw new InputError(
      `No column looks like a label, such as the model's "${trained.column}". Name it with --label COLUMN. For rows without labels, use "greywatch detect".`,
    );
  }
  if (column === undefined) throw noLabelError(columnNames);
  const keepsBenign = column === asTrained || (isBenignName(trained?.benign ?? "") && !namesBenignFlag(column));
  const settings = {
    benign: options.benign ?? (keepsBenign ? trained?.benign : undefined),
    binary: options.binary || trained?.binary,
    fineLabels: options.fineLabels || trained?.fineLabels,
  };
  return { ...(column === asTrained && trained), ...makeRule(column, settings, dataset) };
}

/** Each distinct cell and its count, with a code for each row. The last cell is the blank. */
function tally(column: Column): { cells: (string | undefined)[]; counts: number[]; codes: Int32Array } {
  const { length } = column.type === "text" ? column.codes : column.values;
  const codes = shared(Int32Array, length);
  const numbers = new Map<number, number>();
  if (column.type === "text") codes.set(column.codes);
  else {
    for (let row = 0; row < length && numbers.size <= MAX_CLASSES; row++) {
      const value = column.values[row];
      if (!Number.isNaN(value) && !numbers.has(value)) numbers.set(value, numbers.size);
      codes[row] = numbers.get(value) ?? MISSING_CODE;
    }
  }
  const cells = [...(column.type === "text" ? column.levels : [...numbers.keys()].map(spellNumber)), undefined];
  const counts = cells.map(() => 0);
  for (let row = 0; row < length; row++) {
    if (codes[row] === MISSING_CODE) codes[row] = cells.length - 1;
    counts[codes[row]]++;
  }
  if (numbers.size > MAX_CLASSES || counts.slice(0, -1).filter(Boolean).length > MAX_CLASSES) {
    throw new InputError(
      `Column "${column.name}" has more than ${formatCount(MAX_CLASSES)} different values, the limit for classes. Name the label with --label COLUMN.`,
    );
  }
  return { cells, counts, codes };
}

/** Gives a cell's class under a rule, and whether that is the benign one. */
function classifier(rule: LabelRule): (cell: string | undefined) => { name: string; isBenign: boolean } | undefined {
  const dataset = DATASETS.find(({ name }) => name === rule.dataset);
  const isOwnLabel = dataset && findColumn(dataset.labels, rule.column) >= 0;
  const groups = Object.entries({ ...(isOwnLabel && dataset.spellings), ...(!rule.fineLabels && dataset?.families) });
  const renamed = new Map(groups.flatMap(([name, members]) => members.map((member) => [classKey(member), name])));
  const isFileName = (cell: string) => rule.namesFiles && /_(train|test)(\.|$)/.test(cell);
  const rename = (cell: string) => renamed.get(classKey(cell)) ?? (isFileName(cell) ? classOfFile(cell) : cell).trim();
  const several = rule.benign?.includes(",") ? [...rule.benign.split(","), "benign"].map(rename).map(classKey) : [];
  const benign = rule.benign === undefined ? undefined : rename(rule.benign);
  const takesUsualNames = benign === undefined || isBenignName(benign);
  const yesIsBenign = namesBenignFlag(rule.column) && takesUsualNames && !isNo(benign ?? "");
  const isUsualName = (name: string) =>
    (yesIsBenign && isYes(name)) || (isBenignName(name) && !(yesIsBenign && isNo(name)));
  return (cell) => {
    const text = cell ?? (rule.blankIsBenign ? (benign ?? dataset?.benign ?? "normal") : undefined);
    if (text === undefined) return undefined;
    const name = rename(text);
    if (benign !== undefined && classKey(name) === classKey(benign)) return { name, isBenign: true };
    if (several.includes(classKey(name))) return { name: "benign", isBenign: true };
    if (takesUsualNames && isUsualName(name)) return { name: benign ?? name, isBenign: true };
    return { name: rule.binary ? "attack" : name, isBenign: false };
  };
}

/** Of a class's spellings, an ungarbled one, and then the most used. */
function bestSpelling(spellings: ReadonlyMap<string, number>): string {
  const garbled = (name: string) => Number(/[\ufffd\u0080-\u009f]|ï¿½|â€/.test(name));
  return [...spellings].sort(([a, m], [b, n]) => garbled(a) - garbled(b) || n - m || (a < b ? -1 : 1))[0][0];
}

/** Applies a rule to a whole column or to one chunk. Match classes between chunks by `classKey`. */
export function readLabels(column: Column, rule: LabelRule): Labels {
  const { cells, counts, codes } = tally(column);
  const classify = classifier(rule);
  const spellings = new Map<string, Map<string, number>>();
  const keys = cells.map((cell, code) => {
    const found = counts[code] > 0 ? classify(cell) : undefined;
    if (!found) return undefined;
    // The empty key sorts first.
    const key = found.isBenign ? "" : classKey(found.name).replace(/^\d+$/, (digits) => digits.padStart(16, "0"));
    const used = spellings.get(key) ?? new Map<string, number>();
    spellings.set(key, used.set(found.name, (used.get(found.name) ?? 0) + counts[code]));
    return key;
  });
  const ordered = [...spellings].sort(([a], [b]) => (a < b ? -1 : 1));
  const places = new Map<string | undefined, number>(ordered.map(([key], place) => [key, place]));
  const classOf = Int32Array.from(keys, (key) => places.get(key) ?? MISSING_CODE);
  for (let row = 0; row < codes.length; row++) codes[row] = classOf[codes[row]];
  return { classes: ordered.map(([, used]) => bestSpelling(used)), benign: places.get("") ?? -1, codes };
}

/** The columns that a rule reads, of those that a table has. */
export function ruleColumns(rule: LabelRule, names: readonly string[]) {
  const witnesses = rule.witness !== undefined && findColumn(names, rule.witness) >= 0 ? [rule.witness] : [];
  return [rule.column, ...witnesses].map((name) => ({ name, type: "text" as const }));
}

/** As `readLabels`, from a table that has the rule's column and may have its witness. */
export function readLabelsIn(table: Table, rule: LabelRule): Labels {
  const names = table.columns.map(({ name }) => name);
  const wanted = ruleColumns(rule, names);
  if (wanted.length === 1) return readLabels(table.columns[findColumn(names, rule.column)], rule);
  const [column, witness] = selectColumns(table, wanted).columns as TextColumn[];
  const said = readLabels(witness, { column: witness.name });
  const codes = column.codes.map((code, row) =>
    code === MISSING_CODE && said.codes[row] !== MISSING_CODE
      ? column.levels.length + +(said.codes[row] !== said.benign)
      : code,
  );
  return readLabels(
    { ...column, codes, levels: [...column.levels, rule.benign ?? "normal", "attack"] },
    { ...rule, blankIsBenign: false },
  );
}
