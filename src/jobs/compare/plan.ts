import { InputError } from "../../base/errors.js";
import { Random } from "../../base/random.js";
import { counted, formatCount, formatPercent } from "../../base/text.js";
import { isJustAttack, NO_BENIGN_ROWS, standsFor } from "../../evaluate/model-tally.js";
import { fitFeatures } from "../../prepare/encode.js";
import { classKey } from "../../table/names.js";
import { listNames } from "../../table/select.js";
import type { Data } from "../data.js";
import { DEFAULT_SEED } from "../run-options.js";
import { UnusableFeatures } from "../unusable-features.js";
import { type Cut, chooseCut, cutByRows } from "./cuts.js";
import { type CompareOptions, DEFAULT_FOLDS } from "./options.js";
import type { DataSummary, Protocol, SplitSummary } from "./results.js";
import { loadApart, loadOrigin, loadTest, type Origin, summariseSource } from "./sources.js";
import { attacksAt, canTrain, classesAt, type Split, summariseSplit, testMasks, wholeSide } from "./split.js";

interface Layout extends Pick<Protocol, "splitBy" | "description"> {
  /** The first data set that is trained on. */
  readonly origin: Origin;
  readonly data: DataSummary[];
  /** One for each repeat. */
  readonly seeds: number[];
  readonly splits: Split[];
  /** Across data sets: each one against a part of itself. */
  readonly within?: Split[];
}

/** Who trains on what. It depends on the data, the protocol and the seed, and not on the methods. */
export interface Plan extends Layout {
  readonly summaries: SplitSummary[];
  readonly notes: string[];
}

const USUAL_RUNS = 10;
const MOST_RUNS = 1000;

function seedsFor(runsPerRepeat: number, { repeats, seed = DEFAULT_SEED }: CompareOptions): number[] {
  const length = repeats ?? Math.ceil(USUAL_RUNS / runsPerRepeat);
  if (length * runsPerRepeat > MOST_RUNS) {
    throw new InputError(
      `That makes ${counted(length * runsPerRepeat, "run")}, and the limit is ${formatCount(MOST_RUNS)}. Ask for fewer repeats.`,
    );
  }
  return Array.from({ length }, (_, repeat) => (seed + repeat) >>> 0);
}

function drawSplits(source: Origin, cut: Cut, seed: number): Split[] {
  return cut.draw(new Random(seed)).map(({ training, held }, fold) => ({
    name: `fold ${fold + 1}`,
    seed,
    training: { source, rows: training },
    test: { source, rows: held },
  }));
}

/** A cut along time or groups may part identical rows. Those on the test side are then not scored. */
function withoutTwins(split: Split): Split {
  const { fresh } = testMasks(split);
  return { ...split, test: { ...split.test, rows: split.test.rows.filter((_, place) => fresh[place]) } };
}

const isUsable = ({ training, test }: Split) => test.rows.length > 0 && canTrain(training);

/** A class may fall wholly on the training side: it has one distinct row, say, or comes first in time. */
function checkTested(origin: Origin, cut: Cut, splits: readonly Split[], { note }: CompareOptions): void {
  const tested = new Set(splits.flatMap(({ test }) => classesAt(test)));
  const untested = origin.examples.labels.classes.filter((name) => !tested.has(name));
  if (untested.length === 0) return;
  const byRows = cut.splitBy === "rows";
  const fact = `No run tests ${listNames(untested)}${byRows ? ", for lack of distinct rows" : ""}`;
  if (splits.every(({ test }) => attacksAt(test).length === 0)) {
    const advice = byRows ? "Add attacks" : "Choose another --split-by, such as rows";
    throw new InputError(`${fact}, so no attack would be scored. ${advice}, or give --test.`);
  }
  note?.(`${fact}. The figures cover only the other classes.`);
}

async function foldLayout(data: Data, options: CompareOptions): Promise<Layout> {
  const origin = await loadOrigin(data, options);
  const cut = chooseCut(origin, options.folds ?? DEFAULT_FOLDS, options);
  const seeds = seedsFor(cut.folds, options);
  const drawn = seeds.flatMap((seed) => drawSplits(origin, cut, seed));
  const parted = drawn.map(withoutTwins);
  const splits = parted.filter(isUsable);
  const lack = "test rows, or benign rows and attacks to train on";
  if (splits.length === 0) {
    const advice = cut.splitBy === "rows" ? "Add rows" : "Choose another --split-by, such as rows, or give --test";
    throw new InputError(
      `Cut into ${cut.description}, ${origin.name} has no fold with both ${lack.replace(", or", " and")}. ${advice}.`,
    );
  }
  checkTested(origin, cut, splits, options);
  if (splits.length < drawn.length)
    options.note?.(`Left out ${drawn.length - splits.length} of ${drawn.length} runs, which lack ${lack}.`);
  const twins = drawn.reduce((count, { test }, run) => count + test.rows.length - parted[run].test.rows.length, 0);
  if (twins > 0)
    options.note?.(`Not scored, as identical to a training row: ${counted(twins / seeds.length, "test row")}.`);
  return { ...cut, origin, data: [await summariseSource(origin, data)], seeds, splits };
}

function checkTrainable(origin: Origin): void {
  if (canTrain(wholeSide(origin))) return;
  throw new InputError(
    `${origin.name} has no attacks to train on. Add labelled attacks, or use "greywatch train --method novelty".`,
  );
}

async function testLayout(data: Data, testData: Data, options: CompareOptions): Promise<Layout> {
  const origin = await loadOrigin(data, options);
  checkTrainable(origin);
  const tested = await loadTest(testData, origin, options);
  const [training, test] = [origin, tested].map(wholeSide);
  const seeds = seedsFor(1, options);
  return {
    splitBy: "test",
    description: "separate test data, kept whole",
    origin,
    data: [await summariseSource(origin, data), await summariseSource(tested, testData)],
    seeds,
    splits: seeds.map((seed) => ({ name: "test data", seed, training, test })),
  };
}

async function acrossLayout(data: Data, options: CompareOptions): Promise<Layout> {
  const origins = await loadApart(data, options);
  for (const origin of origins) checkTrainable(origin);
  const sides = origins.map(wholeSide);
  const pairs = sides.flatMap((training) => sides.flatMap((test) => (test === training ? [] : { training, test })));
  const seeds = seedsFor(pairs.length, options);
  const named = pairs.map((pair) => ({ name: `${pair.training.source.name} → ${pair.test.source.name}`, ...pair }));
  const within = origins.flatMap((origin) => {
    const cut = cutByRows(origin, DEFAULT_FOLDS);
    return seeds.map((seed) => drawSplits(origin, cut, seed)[0]);
  });
  return {
    splitBy: "across",
    description: `each of ${origins.length} data sets, tested after training on each other one`,
    origin: origins[0],
    data: await Promise.all(origins.map((origin) => summariseSource(origin, origin.name))),
    seeds,
    splits: seeds.flatMap((seed) => named.map((pair) => ({ ...pair, seed }))),
    within: within.filter(isUsable),
  };
}

/** Where either side only says "attack", all attacks count as one class. */
function untrainedClasses({ training, test }: Split): string[] {
  const [trained, tested] = [training, test].map(attacksAt);
  if (isJustAttack(tested)) return [];
  return tested.filter((name) => !standsFor(trained, name) && !trained.map(classKey).includes(classKey(name)));
}

/** Says where a figure covers less than a reader would take it to. */
function noteGaps(splits: readonly Split[], options: CompareOptions): void {
  const narrow = splits.filter(({ test }) => classesAt(test).length === 1).length;
  if (narrow > 0) {
    const effect =
      narrow < splits.length
        ? "Macro-F1, balanced accuracy and MCC are means over the others."
        : "Macro-F1 is then that class's F1 alone, which flatters: read recall and false positives instead.";
    options.note?.(`Only one class is tested in ${narrow} of ${counted(splits.length, "run")}. ${effect}`);
  }
  if (splits.every(({ test }) => attacksAt(test).length === classesAt(test).length)) options.note?.(NO_BENIGN_ROWS);
  for (const { training, test } of new Map(splits.map((split) => [split.name, split])).values()) {
    if (training.source === test.source) continue;
    const unusable = new UnusableFeatures(fitFeatures(training.source.examples.table));
    unusable.add(test.source.examples.table);
    unusable.tell(test.source.name, options);
  }
}

function noteSplits(splits: readonly Split[], summaries: readonly SplitSummary[], { note }: CompareOptions): void {
  for (const { name, overlapRows, testRows } of new Map(summaries.map((split) => [split.name, split])).values()) {
    if (overlapRows === 0) continue;
    note?.(
      `In ${name}, ${formatCount(overlapRows)} of ${counted(testRows, "row")} (${formatPercent(overlapRows / testRows)}) have the features of a training row.`,
    );
  }
  const untrained = splits.flatMap(untrainedClasses);
  if (untrained.length === 0) return;
  note?.(
    `Some runs test ${listNames([...new Set(untrained)])} without training on them, so no method can name them there. They still count as attacks.`,
  );
}

export async function planComparison(data: Data, given: CompareOptions): Promise<Plan> {
  const notes: string[] = [];
  const note = (message: string) => {
    notes.push(message);
    given.note?.(message);
  };
  const options = { ...given, note };
  const layout = await (options.test !== undefined
    ? testLayout(data, options.test, options)
    : (options.across ? acrossLayout : foldLayout)(data, options));
  const summaries = layout.splits.map(summariseSplit);
  noteSplits(layout.splits, summaries, options);
  noteGaps(layout.splits, options);
  return { ...layout, summaries, notes };
}
