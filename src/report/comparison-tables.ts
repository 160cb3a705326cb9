// The tables of a comparison, for the page and for the terminal. Nothing here loads the plotting library.

import { counted, formatBytes, formatCount, formatScore, formatSeconds } from "../base/text.js";
import { TESTED_METRICS } from "../jobs/compare/options.js";
import type { Comparison, LeadingFigure, MethodResult } from "../jobs/compare/results.js";
import { type TableColumn, table } from "./report.js";

export const metricTitle = ({ tests }: Comparison) =>
  TESTED_METRICS.find(({ name }) => name === tests.metric)?.title ?? tests.metric;

const formatSigned = (value: number) => `${value < 0 ? "-" : "+"}${formatScore(Math.abs(value))}`;
const formatP = (p: number) => (p > 0 && p < 1e-4 ? p.toExponential(1) : p.toFixed(4));
const formatFigure = (value: number) => (value >= 100 ? formatCount(value) : String(Number(value.toPrecision(3))));

const methodColumn: TableColumn<{ name: string }> = { head: "method", cell: ({ name }) => name };

function score<Row>(head: string, cell: TableColumn<Row>["cell"], best?: TableColumn<Row>["best"]): TableColumn<Row> {
  return { head, cell, format: formatScore, best };
}

export function scoreTable({ methods, splits }: Comparison) {
  const varying = (
    head: string,
    figure: LeadingFigure,
    best: "highest" | "lowest" = "highest",
  ): TableColumn<MethodResult> => ({
    ...score(head, ({ spread }) => spread[figure].mean, best),
    spread: ({ spread }) => spread[figure].sd,
  });
  const majority = methods[0]?.majority;
  const scored = methods[0]?.spread.macroF1.n;
  const narrowed = scored < splits.length ? ` Macro-F1 is over the ${scored} with two classes or more.` : "";
  const runs =
    splits.length > 1 ? `Means over ${splits.length} runs, ± one standard deviation.${narrowed}` : "One run.";
  const caption =
    majority &&
    `${runs} Always naming the commonest class gives macro-F1 ${formatScore(majority.macroF1)} and accuracy ${formatScore(majority.accuracy)}.`;
  return table({ name: "scores", title: "Leading figures", caption }, methods, [
    methodColumn,
    varying("macro-F1", "macroF1"),
    varying("MCC", "mcc"),
    varying("false-positive rate", "falsePositiveRate", "lowest"),
    score("attacks caught", ({ binary }) => binary.recall, "highest"),
    score("accuracy", ({ accuracy }) => accuracy, "highest"),
    score("balanced accuracy", ({ balancedAccuracy }) => balancedAccuracy, "highest"),
    score("ROC-AUC", ({ binary }) => binary.rocAuc, "highest"),
  ]);
}

/** No table if no test row is a repeat. */
export function repeatTable(comparison: Comparison) {
  const { methods, tests } = comparison;
  const [first] = methods;
  if (!first || (first.distinct.rows === first.rows && !first.withoutOverlap)) return undefined;
  const fresh = first.withoutOverlap
    ? `, and ${formatCount(first.withoutOverlap.rows)} have features that no training row has`
    : "";
  const caption = `By ${metricTitle(comparison)}. Of a run's ${formatCount(first.rows)} test rows, ${formatCount(first.distinct.rows)} are distinct${fresh}.`;
  return table({ name: "repeats", title: "Without repeated rows", caption }, methods, [
    methodColumn,
    score("all rows", (method) => method[tests.metric], "highest"),
    score("distinct rows", ({ distinct }) => distinct[tests.metric], "highest"),
    score("not in training", ({ withoutOverlap }) => withoutOverlap?.[tests.metric], "highest"),
  ]);
}

export function costTable({ methods, protocol }: Comparison) {
  const cost = (
    head: string,
    cell: TableColumn<MethodResult>["cell"],
    format: (value: number) => string,
  ): TableColumn<MethodResult> => ({ head, cell, format, best: "lowest" });
  const caption = `Means for one run, with ${counted(protocol.threads, "thread")}. Energy is an estimate: CPU time at ${protocol.watts} W for a busy core.`;
  return table(
    { name: "costs", title: "Costs", caption },
    methods.filter(({ seconds }) => seconds),
    [
      methodColumn,
      { ...cost("fit", ({ seconds }) => seconds?.fit, formatSeconds), unit: "s" },
      { ...cost("predict", ({ seconds }) => seconds?.predict, formatSeconds), unit: "s" },
      cost("µs a row", ({ seconds, rows }) => seconds && (seconds.predict / rows) * 1e6, formatFigure),
      cost("features kept", ({ featuresKept }) => featuresKept, formatFigure),
      { ...cost("model size", ({ modelBytes }) => modelBytes, formatBytes), unit: "bytes" },
      cost("J to fit", ({ joules }) => joules?.fit, formatFigure),
      cost("µJ a row", ({ joules, rows }) => joules && (joules.predict / rows) * 1e6, formatFigure),
      { head: "evaluations", cell: ({ evaluations }) => evaluations, format: formatCount },
    ],
  );
}

export function summaryTable(comparison: Comparison) {
  const rows = comparison.methods.map(({ name, spread }) => ({ name, ...spread[comparison.tests.metric] }));
  return table(
    {
      name: "summary",
      title: `Spread of ${metricTitle(comparison)}`,
      caption: "The interval is the 95% t interval of the mean.",
    },
    rows,
    [
      methodColumn,
      { head: "runs", cell: ({ n }) => n, format: formatCount },
      ...(["mean", "sd", "min", "q1", "median", "q3", "max"] as const).map((figure) =>
        score<(typeof rows)[0]>(figure, (row) => row[figure]),
      ),
      score("interval from", ({ interval }) => interval?.[0]),
      score("to", ({ interval }) => interval?.[1]),
    ],
  );
}

export function wilcoxonTable(comparison: Comparison) {
  const caption = `The difference is the first's mean ${metricTitle(comparison)} less the second's. The test is paired and two-sided.`;
  return table({ name: "wilcoxon", title: "Wilcoxon signed-rank tests", caption }, comparison.tests.wilcoxon, [
    { head: "first", cell: ({ first }) => first },
    { head: "second", cell: ({ second }) => second },
    { head: "difference", cell: ({ meanDifference }) => meanDifference, format: formatSigned },
    { head: "runs that differ", cell: ({ n }) => n, format: formatCount },
    { head: "W", cell: ({ w }) => w, format: String },
    { head: "p", cell: ({ p }) => p, format: formatP },
    { head: "p after Holm", cell: ({ holmP }) => holmP, format: formatP },
  ]);
}

export function anovaTable({ tests: { anova } }: Comparison) {
  if (!anova) return undefined;
  const rows = [
    { source: "between methods", ...anova.between, f: anova.f, p: anova.p },
    { source: "within methods", ...anova.within, f: null, p: null },
  ];
  return table({ name: "anova", title: "One-way ANOVA" }, rows, [
    { head: "source", cell: ({ source }) => source },
    { head: "sum of squares", cell: ({ squares }) => squares, format: formatFigure },
    { head: "degrees of freedom", cell: ({ freedom }) => freedom, format: formatCount },
    { head: "mean square", cell: ({ squares, freedom }) => squares / freedom, format: formatFigure },
    { head: "F", cell: ({ f }) => f, format: formatFigure },
    { head: "p", cell: ({ p }) => p, format: formatP },
  ]);
}

export function leakyTable({ methods }: Comparison) {
  const rows = methods.flatMap((method) => (method.leaky ? { ...method, leaky: method.leaky } : []));
  const pair = (head: string, figure: "macroF1" | "accuracy"): TableColumn<(typeof rows)[0]>[] => [
    score(`honest ${head}`, (row) => row[figure]),
    score(`leaky ${head}`, ({ leaky }) => leaky[figure]),
    { head: `${head} added`, cell: (row) => row.leaky[figure] - row[figure], format: formatSigned },
  ];
  const caption =
    "The leaky protocol keeps identifiers and repeats, balances with SMOTE, and only then splits at random. Its scores say nothing about new traffic.";
  return table({ name: "leaky", title: "What a leaky protocol adds", caption }, rows, [
    methodColumn,
    ...pair("macro-F1", "macroF1"),
    ...pair("accuracy", "accuracy"),
  ]);
}

export function unseenTable({ methods }: Comparison) {
  const rows = methods.flatMap(({ name, unseen = [], unseenMean }) =>
    [...unseen, ...(unseenMean ? [{ ...unseenMean, class: "(mean)" }] : [])].map((result) => ({ name, ...result })),
  );
  const caption = "Each class is left out of training in turn. Recall is the share of its rows flagged as any attack.";
  return table({ name: "unseen", title: "Attacks never shown", caption }, rows, [
    methodColumn,
    { head: "class left out", cell: (row) => row.class },
    score("recall", ({ recall }) => recall),
    score("false-positive rate", ({ falsePositiveRate }) => falsePositiveRate),
    score("recall when shown", ({ recallWhenSeen }) => recallWhenSeen),
  ]);
}

export function acrossTable({ methods }: Comparison) {
  const rows = methods.flatMap(({ name, across = [] }) => across.map((result) => ({ name, ...result })));
  const figure = (head: string, key: LeadingFigure) => score<(typeof rows)[0]>(head, (row) => row[key]);
  const caption =
    "A data set is tested against itself on a fifth that was set aside. Those scores are no part of the means.";
  return table({ name: "across", title: "Across data sets", caption }, rows, [
    methodColumn,
    { head: "trained on", cell: ({ training }) => training },
    { head: "tested on", cell: ({ test }) => test },
    figure("macro-F1", "macroF1"),
    figure("MCC", "mcc"),
    figure("false-positive rate", "falsePositiveRate"),
    figure("attacks caught", "recall"),
  ]);
}

export function splitTable({ splits }: Comparison) {
  const rows = splits.map((split, place) => ({ ...split, run: place + 1 }));
  return table(
    { name: "runs", title: "Runs", caption: "Overlap counts the test rows whose features occur in training." },
    rows,
    [
      { head: "run", cell: ({ run }) => run },
      { head: "tested on", cell: ({ name }) => name },
      { head: "seed", cell: ({ seed }) => seed, format: String },
      { head: "training rows", cell: ({ trainingRows }) => trainingRows, format: formatCount },
      { head: "test rows", cell: ({ testRows }) => testRows, format: formatCount },
      { head: "overlap", cell: ({ overlapRows }) => overlapRows, format: formatCount },
    ],
  );
}
