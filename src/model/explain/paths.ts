// A walk through a tree, in the table's own units and names.

import { counted } from "../../base/text.js";
import type { BoostStep } from "../../learn/boost/boost-step.js";
import { MISSING_VALUE } from "../../learn/trees/ordering.js";
import { type Feature, levelCount } from "../../prepare/encode.js";
import { type Cell, shortest, spell } from "./readings.js";
import type { TreeReader, Walk } from "./tree-reader.js";

/** The side of a split that a row took. An empty cell is given the side of a typical value, if training had none. */
export type Test =
  | { test: "<=" | ">"; threshold: number }
  | { test: "missing" | "present" }
  /** Whether more than this many training rows had the very same value. */
  | { test: "rare" | "common"; rows: number }
  /** A category that the model has no name for is in no list. */
  | { test: "in" | "not in"; categories: Cell[] };

export type PathStep = Test & {
  feature: string;
  value: Cell;
  /** After this step: the share of each of the path's classes or, in a boosted tree, the score of its one class. */
  values: number[];
};

export interface DecisionPath {
  learner: "forest" | "boost";
  /** Whether the tree belongs to the model's first stage. */
  inGate: boolean;
  /** Counted from 1. */
  tree: number;
  trees: number;
  classes: string[];
  /** The `values` before the first step. */
  start: number[];
  steps: PathStep[];
}

const CATEGORIES_SHOWN = 6;

/** Row r holds code r in every column of categories, or an unseen one where there is no such code. */
function everyCategory(features: readonly Feature[]): Float32Array {
  const counts = features.map(levelCount);
  const width = counts.length;
  return Float32Array.from({ length: (Math.max(...counts) + 1) * width }, (_, at) => {
    const code = Math.floor(at / width);
    return code < counts[at % width] ? code : Number.NaN;
  });
}

function numberTest(threshold: number, wentRight: boolean, value: Cell): Test {
  const contradicts = typeof value === "number" && value > threshold !== wentRight;
  // Undoing a logarithm can round a threshold to the wrong side of a value that lies next to it.
  const mended = contradicts ? value - (wentRight ? Math.abs(value) * 2 ** -22 || 2 ** -126 : 0) : threshold;
  return { test: wentRight ? ">" : "<=", threshold: mended };
}

export function describeWalk(
  reader: TreeReader,
  { tree, nodes, values }: Walk,
  { features, cells, classes }: { features: readonly Feature[]; cells: readonly Cell[]; classes: readonly string[] },
): Omit<DecisionPath, "inGate"> {
  const { step, origins, boosted } = reader.part;
  let places: Float32Array | undefined;

  const testAt = (node: number, wentRight: boolean): Test => {
    const [column, threshold] = [step.columns[node], step.thresholds[node]];
    const origin = origins[column];
    const feature = features[origin.feature];
    if (origin.isCount) return { test: wentRight ? "common" : "rare", rows: Math.floor(threshold) };
    if (feature.type === "number") {
      if (threshold < MISSING_VALUE / 3 && step.ordering.fills[column] === MISSING_VALUE) {
        return { test: wentRight ? "present" : "missing" };
      }
      return numberTest(shortest(origin.undo(threshold)), wentRight, cells[origin.feature]);
    }
    places ??= reader.order(everyCategory(features));
    const goesAlong = (code: number) => (places as Float32Array)[code * step.inputs + column] > threshold === wentRight;
    const withUnseen = goesAlong(feature.levels.length);
    const categories = feature.levels.filter((_, code) => goesAlong(code) !== withUnseen);
    return { test: withUnseen ? "not in" : "in", categories };
  };

  return {
    learner: boosted ? "boost" : "forest",
    tree: tree + 1,
    trees: step.roots.length,
    classes: boosted ? [classes[(step as BoostStep).treeClasses[tree]]] : [...classes],
    start: [...values[0]],
    steps: nodes.slice(0, -1).map((node, depth) => {
      const { feature } = origins[step.columns[node]];
      const test = testAt(node, nodes[depth + 1] !== step.links[node]);
      return { feature: features[feature].name, value: cells[feature], ...test, values: [...values[depth + 1]] };
    }),
  };
}

/** "is at most 28", "is one of ftp, ssh". */
export function spellTest(step: PathStep): string {
  if ("threshold" in step) {
    const rounded = Number(step.threshold.toPrecision(5));
    const isFair = typeof step.value !== "number" || step.value > rounded === (step.test === ">");
    const verb = step.value === null ? "counts as" : "is";
    return `${verb} ${step.test === ">" ? "above" : "at most"} ${isFair ? rounded : step.threshold}`;
  }
  if ("rows" in step) {
    return `is a value of ${step.test === "common" ? "more than" : "at most"} ${counted(step.rows, "training row")}`;
  }
  if (!("categories" in step)) return `is ${step.test}`;
  const { categories, test } = step;
  if (categories.length === 0) return "is any category";
  if (categories.length === 1) return `is ${test === "in" ? "" : "not "}${spell(categories[0])}`;
  const more = categories.length > CATEGORIES_SHOWN ? ` and ${categories.length - CATEGORIES_SHOWN} more` : "";
  return `is ${test === "in" ? "one" : "none"} of ${categories.slice(0, CATEGORIES_SHOWN).map(spell).join(", ")}${more}`;
}
