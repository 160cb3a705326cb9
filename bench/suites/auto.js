// How well the default method does on the test files. Choose by the training files, and run this seldom.
import { evaluate, readTable, train } from "../../dist/index.js";
import { rowsWhere } from "../../dist/learn/dataset.js";
import { takeRows } from "../../dist/table/table.js";
import { printTable } from "../support/markdown.js";
import { runPeer } from "../support/python.js";
import { SPLITS, splitPath } from "../support/splits.js";

const UNSEEN_SPLITS = ["unsw-nb15", "nf-ton-iot-v2", "ton-iot"];

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const load = (split) => Promise.all(["train", "test"].map((side) => readTable([splitPath(split, side)])));

async function fitAndScore([training, test], options) {
  const { model, seconds } = await train(training, options);
  const scores = await evaluate(model, test);
  model[Symbol.dispose]();
  return { ...scores, fit: seconds.fit };
}

async function overSeeds(split, seeds, options) {
  const tables = await load(split);
  const runs = [];
  for (let seed = 1; seed <= seeds; seed++) runs.push(await fitAndScore(tables, { ...options, seed }));
  return runs;
}

const meanAndRange = (values) =>
  `${mean(values).toFixed(4)} (${Math.min(...values).toFixed(3)} to ${Math.max(...values).toFixed(3)})`;

/** Small classes make macro-F1 move with the seed, so it is given for the default seed and for all. */
async function defaults(splits, seeds) {
  const runs = [];
  for (const split of splits) runs.push(await overSeeds(split, seeds, {}));
  const results = runs.map(([first]) => first);
  const rows = results.map(({ macroF1, binary, classes, confusion, perClass, stages, fit }, place) => [
    splits[place],
    macroF1.toFixed(3),
    meanAndRange(runs[place].map((run) => run.macroF1)),
    binary.accuracy.toFixed(3),
    binary.falsePositiveRate.toFixed(4),
    ((confusion[0][classes.indexOf("unknown")] ?? 0) / perClass.benign.support).toFixed(4),
    binary.calibrationError.toFixed(4),
    stages?.escalated.toFixed(2) ?? "no gate",
    fit.toFixed(1),
  ]);
  printTable(
    [
      "defaults",
      "macro-F1",
      `over ${seeds} seeds`,
      "binary accuracy",
      "false positives",
      "of them unknown",
      "calibration error",
      "escalated",
      "fit s",
    ],
    rows,
  );
  const means = runs[0].map((_, seed) => mean(runs.map((own) => own[seed].macroF1)));
  console.log(`Mean macro-F1: ${means[0].toFixed(4)}; over ${seeds} seeds ${meanAndRange(means)}`);
}

/** nsl-kdd's test file comes from other traffic than its training file, so it is asked for a looser rate. */
async function askedRates(splits, seeds) {
  const rows = [];
  for (const split of splits) {
    const falsePositiveRate = split === "nsl-kdd" ? 0.02 : 0.01;
    const runs = (await overSeeds(split, seeds, { falsePositiveRate })).map(({ binary }) => binary);
    const figures = ["falsePositiveRate", "accuracy", "calibrationError"].map((figure) =>
      runs.map((run) => run[figure]),
    );
    rows.push([
      split,
      falsePositiveRate,
      ...figures.map((values) => `${mean(values).toFixed(4)} (seed 1: ${values[0].toFixed(4)})`),
    ]);
  }
  printTable([`mean of ${seeds} seeds`, "asked", "false positives", "binary accuracy", "calibration error"], rows);
}

function rowsOfClasses(table, isWanted) {
  const { codes, levels } = table.columns.at(-1);
  return takeRows(
    table,
    rowsWhere(table.rows, (row) => isWanted(levels[codes[row]])),
  );
}

async function unseenClasses(splits) {
  const rows = [];
  for (const split of splits) {
    const [training, test] = await load(split);
    const runs = [];
    for (const left of training.columns.at(-1).levels.filter((name) => name !== "benign")) {
      const tables = [
        rowsOfClasses(training, (name) => name !== left),
        rowsOfClasses(test, (name) => [left, "benign"].includes(name)),
      ];
      runs.push((await fitAndScore(tables, { falsePositiveRate: 0.02 })).binary);
    }
    const ours = ["recall", "falsePositiveRate"].map((figure) => mean(runs.map((run) => run[figure])));
    const peer = runPeer("unseen.py", splitPath(split, "train"), splitPath(split, "test"), "0.02");
    rows.push([split, ...ours, peer.recall, peer.falsePositiveRate]);
  }
  if (rows.length === 0) return;
  rows.push(["mean", ...[1, 2, 3, 4].map((column) => mean(rows.map((row) => row[column])))]);
  const shown = rows.map(([name, ...figures]) => [name, ...figures.map((figure) => figure.toFixed(3))]);
  printTable(
    ["class left out, 0.02 asked", "recall", "false positives", "LightGBM's recall", "its false positives"],
    shown,
  );
}

export async function run({ quick, splits = SPLITS }) {
  const seeds = quick ? 1 : 10;
  await defaults(splits, seeds);
  await askedRates(splits, seeds);
  if (!quick) await unseenClasses(UNSEEN_SPLITS.filter((split) => splits.includes(split)));
}
