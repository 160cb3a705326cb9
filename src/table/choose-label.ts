import { didYouMean, InputError } from "../base/errors.js";
import { sum } from "../base/numbers.js";
import type { Dataset } from "./datasets.js";
import {
  flaggedColumn,
  isBenignName,
  type LabelOptions,
  type LabelRule,
  type Labels,
  labelColumnsByName,
  makeRule,
  readLabels,
  readLabelsIn,
} from "./labels.js";
import { MAX_CLASSES } from "./limits.js";
import { mayNameLabel } from "./name-hints.js";
import { classKey, columnFinder } from "./names.js";
import { listNames } from "./select.js";
import { type Column, MISSING_CODE, type Table } from "./table.js";

export interface ChosenLabel {
  rule: LabelRule;
  labels: Labels;
  /** The other columns that hold the answer. */
  others: Set<string>;
}

/** Below this, a column can match the label by chance. */
const MIN_ROWS = 30;

const cellsOf = (column: Column) => (column.type === "text" ? column.codes : column.values);
/** One-hot encoding names its columns "label_dos", "label_scan" and so on. */
const oneHotStem = (name: string) => name.slice(0, Math.max(0, name.indexOf("_")));
const namesBenign = (column: Column) =>
  column.type === "text" &&
  column.levels.length <= MAX_CLASSES &&
  column.levels.some((level) => /^(benign|normal)/i.test(level) && isBenignName(level));

/** How many values a column has, if each of them occurs with one group of rows only. */
function valuesIfDecisive(column: Column, { codes }: Labels, groupOf: (code: number) => number): number | undefined {
  const cells = cellsOf(column);
  const groups = new Map<number, number>();
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] === MISSING_CODE) continue;
    const group = groupOf(codes[row]);
    if ((groups.get(cells[row]) ?? group) !== group || groups.size > MAX_CLASSES) return undefined;
    groups.set(cells[row], group);
  }
  return groups.size;
}

/** Whether a column is one value in the rows of one class and another in all the rest, as one-hot encoding leaves it. */
function marksOneClass(column: Column, { classes, codes }: Labels): boolean {
  const cells = cellsOf(column);
  const values = new Map<number, number>();
  for (let row = 0; row < codes.length; row++) {
    if (codes[row] === MISSING_CODE) continue;
    if ((values.get(codes[row]) ?? cells[row]) !== cells[row]) return false;
    values.set(codes[row], cells[row]);
  }
  const ones = [...values.values()].filter((value) => value === cells[0]).length;
  return new Set(values.values()).size === 2 && (ones === 1 || ones === classes.length - 1);
}

/** Whether a column is the label over again: recoded, or named like a label and parting benign from attack. */
function restatesLabel(column: Column, labels: Labels): boolean {
  const { classes, benign, codes } = labels;
  if (classes.length < 2) return false;
  if (mayNameLabel(column.name) || namesBenign(column)) {
    if (valuesIfDecisive(column, labels, (code) => (benign < 0 ? code : Number(code === benign)))) return true;
  }
  if (classes.length < 3 || codes.length < MIN_ROWS) return false;
  if (mayNameLabel(oneHotStem(column.name)) && marksOneClass(column, labels)) return true;
  return valuesIfDecisive(column, labels, (code) => code) === classes.length;
}

/** Whether a column is one of several, such as "label_dos" and "label_scan", that each mark their own rows with 1. */
function isOneHotPart(column: Column, columns: readonly Column[]): boolean {
  const stem = oneHotStem(column.name);
  const parts = columns.filter(({ name, type }) => type === "number" && oneHotStem(name) === stem).map(cellsOf);
  if (!mayNameLabel(stem) || parts.length < 2 || column.type !== "number") return false;
  return column.values.every((_, row) => sum(parts.map((cells) => cells[row])) <= 1) && column.values.includes(1);
}

/** Where no name says "label": the one column that has a benign class, or a last column named like "type" or "y". */
function guessLabel(columns: readonly Column[]): Column | undefined {
  const withBenign = columns.filter(namesBenign);
  const named = withBenign.filter(({ name }) => mayNameLabel(name));
  if (named.length > 0) return named[0];
  const last = columns.at(-1);
  if (last && mayNameLabel(last.name) && !isOneHotPart(last, columns)) return last;
  return withBenign.length === 1 ? withBenign[0] : undefined;
}

/** A two-class label gives way to a column that names the attacks. */
function mainLabel(columns: readonly Column[], named: readonly Column[], dataset?: Dataset): Column | undefined {
  const first = named.at(0) ?? guessLabel(columns);
  if (!first || (dataset && columnFinder(dataset.labels)(first.name) >= 0)) return first;
  const labels = readLabels(first, { column: first.name });
  if (labels.classes.length > 2) return first;
  const rivals = columns.filter(
    (column) =>
      mayNameLabel(column.name) && (labels.classes.length < 2 ? named.includes(column) : restatesLabel(column, labels)),
  );
  const isFiner = (column: Column) => {
    const count = new Set(cellsOf(column)).size;
    return count > 2 && count <= MAX_CLASSES && (column.type === "text" || named.includes(column));
  };
  return rivals.find((column) => column !== first && isFiner(column)) ?? first;
}

/** The benign classes of `labels` as a second label column shows them: the codes that only its benign rows have. */
function benignBySecondLabel(labels: Labels, second: Column): number[] | undefined {
  const other = readLabels(second, { column: second.name });
  const codes = new Set(labels.codes.filter((_, row) => other.benign >= 0 && other.codes[row] === other.benign));
  if (codes.size === 0) return undefined;
  if (codes.has(MISSING_CODE)) return codes.size === 1 ? [MISSING_CODE] : undefined;
  const isClean = labels.codes.every((code, row) => !codes.has(code) || other.codes[row] <= other.benign);
  return isClean ? [...codes].sort((a, b) => a - b) : undefined;
}

/** 0 is benign in a 0/1 label. Among more numbers it may just be first in the alphabet, unless it is also the commonest. */
function isZeroInDoubt({ classes, benign, codes }: Labels): boolean {
  if (classes[benign] !== "0" || classes.length <= 2) return false;
  const counts = classes.map(() => 0);
  for (const code of codes) if (code !== MISSING_CODE) counts[code]++;
  return Math.max(...counts) > counts[benign];
}

/** The rule with its benign class spelt out, or undefined if the classes do not show which one that is. */
function settleBenign(
  column: Column,
  rule: LabelRule,
  seconds: readonly Column[],
  dataset?: Dataset,
): LabelRule | undefined {
  if (rule.benign?.includes(",") && !hasCell(column, rule.benign)) {
    for (const benign of rule.benign.split(",")) settleBenign(column, { ...rule, benign: benign.trim() }, seconds);
    return rule;
  }
  const labels = readLabels(column, { ...rule, binary: false });
  const { classes, benign } = labels;
  if (rule.benign !== undefined) {
    if (benign >= 0 && (classes[benign] !== rule.benign || hasCell(column, rule.benign))) {
      return { ...rule, benign: classes[benign] };
    }
    const own = readLabels(column, { ...rule, benign: undefined, binary: false });
    if (classes.length === 0 || (benign >= 0 && own.classes[own.benign] === classes[benign])) return rule;
    const hint = didYouMean(rule.benign, own.classes) || ` Its classes are ${listNames(own.classes)}.`;
    throw new InputError(`--benign names "${rule.benign}", but column "${column.name}" has no such class.${hint}`);
  }
  if (dataset?.alsoBenign?.some((name) => hasCell(column, name))) {
    return { ...rule, benign: [dataset.benign, ...dataset.alsoBenign].join(",") };
  }
  if (benign >= 0 && classes[benign] !== "0") return { ...rule, benign: classes[benign] };
  for (const second of seconds) {
    const shown = benignBySecondLabel(labels, second);
    if (shown?.[0] === MISSING_CODE) return { ...rule, benign: "normal", blankIsBenign: true, witness: second.name };
    if (shown) return { ...rule, benign: shown.map((code) => classes[code]).join(",") };
  }
  return benign < 0 || isZeroInDoubt(labels) ? undefined : { ...rule, benign: classes[benign] };
}

function hasCell(column: Column, name: string): boolean {
  if (column.type === "text") return column.levels.some((level) => classKey(level) === classKey(name));
  return column.values.includes(Math.fround(Number(classKey(name))));
}

/** Picks the label column and its benign class, by the flags or else by names and content. */
export function chooseLabel(table: Table, options: LabelOptions, dataset?: Dataset): ChosenLabel | undefined {
  const names = table.columns.map(({ name }) => name);
  const setAside = columnFinder([...(options.drop ?? []), ...(options.keep ?? [])]);
  const open = table.columns.filter(({ name }) => setAside(name) < 0);
  const named = labelColumnsByName(names, dataset).flatMap((name) => open.find((each) => each.name === name) ?? []);
  const column =
    options.label === undefined
      ? mainLabel(open, named, dataset)
      : table.columns[flaggedColumn(names, options.label, "--label")];
  if (!column) return undefined;
  const seconds = named.filter((other) => other !== column);
  const asked = { ...makeRule(column.name, options, dataset), ...(dataset?.classFiles && { namesFiles: true }) };
  const rule = settleBenign(column, asked, seconds, dataset);
  const labels = readLabelsIn(table, { ...(rule ?? asked), binary: false });
  if (!rule) labels.benign = -1;
  const restating = open.filter((other) => other !== column && restatesLabel(other, labels));
  const others = new Set([...seconds, ...restating].map(({ name }) => name));
  if (!options.binary) return { rule: rule ?? asked, labels, others };
  if (!rule && !dataset && labels.classes.length > 1) {
    throw new InputError(
      `--binary needs the benign class. Name it with --benign, one of ${listNames(labels.classes)}.`,
    );
  }
  return { rule: rule ?? asked, labels: readLabelsIn(table, rule ?? asked), others };
}
