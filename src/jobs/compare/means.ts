import { sum } from "../../base/numbers.js";
import type { BinaryMetrics, ClassMetrics, Metrics } from "../../evaluate/metrics.js";
import type { Headline, LeadingFigure } from "./results.js";

/** 0 for no values, as with every other 0/0. */
export const mean = (values: readonly number[]) => sum(values) / (values.length || 1);

/** The mean of each number in values of one shape. Nulls are passed over, and text is the first value's. */
export function meanShape<Shape>(shapes: readonly Shape[]): Shape {
  const present = shapes.filter((shape) => shape !== null && shape !== undefined);
  const [first] = present;
  if (typeof first === "number") return mean(present as number[]) as Shape;
  if (typeof first !== "object") return shapes[0];
  const means = Object.keys(first).map((key) => [key, meanShape(present.map((shape) => shape[key as keyof Shape]))]);
  return Array.isArray(first) ? (means.map(([, value]) => value) as Shape) : Object.fromEntries(means);
}

export function headlineOf({ rows, macroF1, mcc, accuracy, balancedAccuracy, binary, perClass }: Metrics): Headline {
  const { falsePositiveRate, recall, support: attackRows } = binary;
  const testedClasses = Object.values(perClass).filter(({ support }) => support > 0).length;
  return { rows, attackRows, testedClasses, macroF1, mcc, accuracy, balancedAccuracy, falsePositiveRate, recall };
}

const always = () => true;
const hasAttacks = ({ attackRows }: Headline) => attackRows > 0;
const hasBenignRows = ({ rows, attackRows }: Headline) => rows > attackRows;
const isMixed = ({ testedClasses }: Headline) => testedClasses > 1;

/**
 * A run with no benign rows has no false-positive rate, and in a run of one class no verdict can lower precision.
 * Counting either would flatter every method.
 */
const IS_MEASURED: Record<LeadingFigure, (run: Headline) => boolean> = {
  macroF1: isMixed,
  accuracy: always,
  balancedAccuracy: isMixed,
  mcc: isMixed,
  falsePositiveRate: hasBenignRows,
  recall: hasAttacks,
};

/** The runs that pass a test, or all of them if none does. */
function runsWhere<Run>(runs: readonly Run[], passes: (run: Run) => boolean): readonly Run[] {
  return runs.some(passes) ? runs.filter(passes) : runs;
}

/** Each method's values of a figure, in the runs that can measure it for all of them, so that the values pair up. */
export function pairedScores(methods: readonly { runs: readonly Headline[] }[], figure: LeadingFigure): number[][] {
  const places = [...(methods[0]?.runs.keys() ?? [])];
  const measured = runsWhere(places, (place) => methods.every(({ runs }) => IS_MEASURED[figure](runs[place])));
  return methods.map(({ runs }) => measured.map((place) => runs[place][figure]));
}

/** Boils down each figure's values in the runs that can measure it. */
export function overRuns<Result>(runs: readonly Headline[], boil: (values: number[]) => Result) {
  const figures = Object.keys(IS_MEASURED) as LeadingFigure[];
  const results = figures.map((figure) => [
    figure,
    boil(runsWhere(runs, IS_MEASURED[figure]).map((run) => run[figure])),
  ]);
  return Object.fromEntries(results) as Record<LeadingFigure, Result>;
}

export function meanHeadline(runs: readonly Headline[]): Headline {
  const sizes = runs.map(({ rows, attackRows, testedClasses }) => ({ rows, attackRows, testedClasses }));
  return { ...meanShape(sizes), ...overRuns(runs, mean) };
}

/** A class's figures in a run, and the rows of that run. */
interface ClassInRun<Figures> {
  figures: Figures;
  rows: number;
}

/** Recall needs rows of the class, the false-positive rate rows of another, and the rest both. */
function meanClass<Figures extends ClassMetrics>(runs: readonly ClassInRun<Figures>[]): Figures {
  const meanOf = (some: readonly ClassInRun<Figures>[]) => meanShape(some.map(({ figures }) => figures));
  const hasOthers = ({ figures, rows }: ClassInRun<Figures>) => rows > figures.support;
  const testing = runsWhere(runs, ({ figures }) => figures.support > 0);
  const { recall, falseNegativeRate } = meanOf(testing);
  const { falsePositiveRate, specificity } = meanOf(runsWhere(runs, hasOthers));
  return { ...meanOf(runsWhere(testing, hasOthers)), recall, falseNegativeRate, falsePositiveRate, specificity };
}

function meanBinary(runs: readonly Metrics[]): BinaryMetrics {
  const { accuracy, confusion, calibrationError, support } = meanShape(runs.map(({ binary }) => binary));
  const means = meanClass(runs.map(({ binary, rows }) => ({ figures: binary, rows })));
  return { ...means, accuracy, confusion, calibrationError, support };
}

/** Runs may differ in their classes. Each figure is a mean over the runs that can measure it. */
export function meanMetrics(runs: readonly Metrics[]): Metrics {
  // The benign class comes first in every run, however each data set spells it.
  const classes = [...new Set([runs[0].classes[0], ...runs.flatMap((run) => run.classes.slice(1))])];
  const places = runs.map((run) => classes.map((name, label) => (label === 0 ? 0 : run.classes.indexOf(name))));
  const cellMean = (row: number, column: number) =>
    mean(runs.map(({ confusion }, run) => confusion[places[run][row]]?.[places[run][column]] ?? 0));
  const perClass = classes.map((name, label) => {
    const known = runs.flatMap((run, at) =>
      places[at][label] < 0 ? [] : { figures: run.perClass[run.classes[places[at][label]]], rows: run.rows },
    );
    const support = sum(known.map(({ figures }) => figures.support)) / runs.length;
    return [name, { ...meanClass(known), support }];
  });
  const meanOf = (some: readonly Metrics[]) =>
    meanShape(some.map((run) => ({ ...run, classes: [], confusion: [], perClass: {}, undefinedRatios: [] })));
  const mixed = meanOf(runsWhere(runs, (run) => isMixed(headlineOf(run))));
  const { rows, accuracy, majority } = meanOf(runs);
  return {
    ...mixed,
    rows,
    accuracy,
    majority: { ...mixed.majority, accuracy: majority.accuracy },
    binary: meanBinary(runs),
    classes,
    confusion: classes.map((_, row) => classes.map((_, column) => cellMean(row, column))),
    perClass: Object.fromEntries(perClass),
    undefinedRatios: [...new Set(runs.flatMap((run) => run.undefinedRatios))],
  };
}
