import { formatPercent, formatScore } from "../base/text.js";
import { normalQuantiles } from "../evaluate/statistics.js";
import { mean, pairedScores } from "../jobs/compare/means.js";
import type { Comparison } from "../jobs/compare/results.js";
import { metricTitle } from "./comparison-tables.js";
import { cutCaption, plottedClasses } from "./model-blocks.js";
import { bars } from "./plots/bars.js";
import { colourOf } from "./plots/draw.js";
import { heatMap } from "./plots/heat-map.js";
import { dots } from "./plots/lines.js";
import { boxes, histogram } from "./plots/spread.js";
import { figure } from "./report.js";

const namesOf = (items: readonly { name: string }[]) => items.map(({ name }) => name);

function samplesOf({ methods, tests }: Comparison) {
  return pairedScores(methods, tests.metric).map((values, place) => ({
    name: methods[place].name,
    colour: colourOf(place),
    values,
  }));
}

export function boxFigure(comparison: Comparison) {
  const caption = "Each dot is a run. A box spans the quartiles, and its bar is the median.";
  return figure(
    { name: "box", title: "Range over runs", caption },
    boxes(samplesOf(comparison), metricTitle(comparison)),
  );
}

export function classHeatFigure({ methods }: Comparison) {
  const { classes, perClass } = methods[0];
  const shown = plottedClasses(classes.map((name) => perClass[name].support)).map((label) => classes[label]);
  const drawing = heatMap({
    rows: namesOf(methods),
    columns: shown,
    cell(row, column) {
      const f1 = methods[row].perClass[shown[column]]?.f1;
      return f1 === undefined ? undefined : { text: f1.toFixed(3), heat: f1 ** 2 };
    },
  });
  return figure(
    {
      name: "class-f1",
      title: "F1 by class",
      caption: `Means over the runs that test the class.${cutCaption(classes.length)}`,
    },
    drawing,
  );
}

/** Past this many runs, the heat map shows shades alone. */
const NUMBERED_RUNS = 20;

export function runHeatFigure(comparison: Comparison) {
  const { methods, tests } = comparison;
  const samples = methods.map(({ name, runs }) => ({ name, values: runs.map((run) => run[tests.metric]) }));
  const all = samples.flatMap(({ values }) => values);
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const drawing = heatMap({
    rows: namesOf(samples),
    columns: comparison.splits.map((_, run) => String(run + 1)),
    columnTitle: "run",
    cell(row, run) {
      const value = samples[row].values[run];
      return {
        text: comparison.splits.length > NUMBERED_RUNS ? "" : value.toFixed(3),
        heat: (value - least) / (most - least || 1),
      };
    },
  });
  const caption = `Each method's ${metricTitle(comparison)} in each run. Shades run from ${formatScore(least)} to ${formatScore(most)}.`;
  return figure({ name: "heat-map", title: "Heat map", caption }, drawing);
}

/** The plots by which to judge whether ANOVA's assumptions hold. */
export function residualFigures(comparison: Comparison) {
  const title = metricTitle(comparison);
  const samples = samplesOf(comparison).map((sample) => {
    const centre = mean(sample.values);
    return { ...sample, centre, residuals: sample.values.map((value) => value - centre) };
  });
  const againstMean = (show: (residual: number) => number) =>
    samples.map((sample) => ({
      ...sample,
      points: sample.residuals.map((residual) => [sample.centre, show(residual)] as const),
    }));
  const sorted = samples
    .flatMap(({ residuals }, method) => residuals.map((residual) => ({ residual, method })))
    .sort((one, other) => one.residual - other.residual);
  const quantiles = normalQuantiles(sorted.length);
  const ranked = samples.map((sample, place) => ({
    ...sample,
    points: sorted.flatMap(({ residual, method }, rank) =>
      method === place ? [[quantiles[rank], residual] as const] : [],
    ),
  }));
  const deviation = Math.sqrt(mean(sorted.map(({ residual }) => residual ** 2)));
  const normal = [quantiles[0], -quantiles[0]].map((x) => [x, x * deviation] as const);
  const centres = samples.map(({ centre }) => centre);
  const zero = [Math.min(...centres), Math.max(...centres)].map((x) => [x, 0] as const);
  const x = `mean ${title}`;
  return [
    figure(
      { name: "histogram", title: "Histogram", caption: "The runs of all methods, stacked." },
      histogram(samples, title),
    ),
    figure(
      {
        name: "qq",
        title: "QQ plot",
        caption: "Residuals that are normal, as ANOVA assumes, lie along the dashed line.",
      },
      dots(ranked, { x: "normal quantile", y: "residual", guide: normal }),
    ),
    figure(
      { name: "residuals", title: "Residuals", caption: "Each run's score less its method's mean." },
      dots(
        againstMean((residual) => residual),
        { x, y: "residual", guide: zero },
      ),
    ),
    figure(
      {
        name: "homoscedasticity",
        title: "Homoscedasticity",
        caption: "ANOVA assumes that the methods vary alike: columns of about one height.",
      },
      dots(againstMean(Math.abs), { x, y: "size of residual" }),
    ),
  ];
}

export function leakyFigure({ methods }: Comparison) {
  const rows = methods.flatMap(({ name, macroF1, leaky }) =>
    leaky ? { name, honest: macroF1, leaky: leaky.macroF1 } : [],
  );
  const series = (["honest", "leaky"] as const).map((name) => ({ name, values: rows.map((row) => row[name]) }));
  return figure({ name: "leaky", title: "Honest and leaky macro-F1" }, bars(namesOf(rows), series, formatScore));
}

export function unseenFigures({ methods }: Comparison) {
  const rows = methods.flatMap(({ name, unseen }) => (unseen ? { name, unseen } : []));
  const mapOf = (key: "recall" | "falsePositiveRate") =>
    heatMap({
      rows: rows[0]?.unseen.map((result) => result.class) ?? [],
      columns: namesOf(rows),
      cell(attack, method) {
        const share = rows[method].unseen[attack][key];
        return { text: formatPercent(share), heat: share, isFault: key === "falsePositiveRate" };
      },
    });
  return [
    figure(
      { name: "unseen", title: "Recall of the class left out", caption: "Its rows that were flagged as any attack." },
      mapOf("recall"),
    ),
    figure(
      {
        name: "unseen-false-positives",
        title: "False-positive rate",
        caption: "Benign rows that the same models flagged.",
      },
      mapOf("falsePositiveRate"),
    ),
  ];
}
