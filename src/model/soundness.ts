import { sum } from "../base/numbers.js";
import { MOST_CLASSES } from "../learn/dataset.js";
import { isWhole, type Step } from "../learn/step.js";
import { type Feature, MOST_LEVELS } from "../prepare/encode.js";
import { isSoundProfile } from "./explain/profile.js";
import type { ModelData } from "./model-data.js";
import { allSteps, kindOf, roomForThreads } from "./steps.js";
import { isSoundTraffic } from "./traffic.js";

const MOST_STEPS = 1000;
/** Each step gets buffers as wide as its rows, so this bounds the memory that a small file can ask for. */
const MOST_TOTAL_WIDTH = 200_000;
/** A larger file may ask for more: one more of width for this many bytes. */
const BYTES_PER_WIDTH = 256;

const isText = (value: unknown) => typeof value === "string";
const isOptional = (value: unknown, type: string) => value === undefined || typeof value === type;

function isSoundFeature(feature: Feature): boolean {
  if (!isText(feature.name)) return false;
  if (feature.type === "number") return true;
  const { type, levels } = feature;
  return type === "text" && levels.length <= MOST_LEVELS && levels.every((level) => level === null || isText(level));
}

/** The size of the arrays in a step, without those of the steps nested in it. */
function storedBytes(step: Step): number {
  const fields: unknown[] = Object.values(step).flat();
  return sum(fields.map((field) => (ArrayBuffer.isView(field) ? field.byteLength : 0)));
}

/** Whether compiling a step takes no more memory than its size warrants. */
export function isWithinLimits(root: Step): boolean {
  const steps = allSteps(root);
  const mostWidth = MOST_TOTAL_WIDTH + sum(steps.map(storedBytes)) / BYTES_PER_WIDTH;
  return (
    steps.length <= MOST_STEPS &&
    steps.every((step) => isWhole(step.inputs, 1, 2 ** 15 - 1) && isWhole(step.outputs, 1, 2 ** 15 - 1)) &&
    sum(steps.map((step) => step.inputs + step.outputs)) <= mostWidth &&
    roomForThreads(root) > 0
  );
}

function isSoundGraph(root: Step, inputs: number, outputs: number): boolean {
  return (
    root.inputs === inputs &&
    root.outputs === outputs &&
    isWithinLimits(root) &&
    allSteps(root).every((step) => kindOf(step)?.isSound(step))
  );
}

/** The kinds of step in a model that this release does not know. */
export function unknownKinds({ step, decision }: ModelData): string[] {
  const steps = [step, ...(decision.novelty ? [decision.novelty.step] : [])].flatMap(allSteps);
  return steps.filter((each) => !kindOf(each)).map(({ kind }) => kind);
}

/** Whether data from a file is safe to run. It throws, rather than answers, where the shape is quite wrong. */
export function isSoundModel(model: ModelData): boolean {
  const { method, classes, features, step, decision, label, profile, training } = model;
  const { weights, threshold, novelty } = decision;
  return (
    isText(method) &&
    isWhole(classes.length, 2, MOST_CLASSES) &&
    classes.every(isText) &&
    features.every(isSoundFeature) &&
    (!label || (isText(label.column) && isOptional(label.benign, "string") && isOptional(label.witness, "string"))) &&
    isSoundProfile(profile, features.length) &&
    (model.traffic === undefined || isSoundTraffic(model.traffic)) &&
    training.classRows.every(Number.isFinite) &&
    (!weights || (weights.length === classes.length && weights.every(Number.isFinite))) &&
    isOptional(threshold, "number") &&
    (!novelty || (Number.isFinite(novelty.threshold) && isSoundGraph(novelty.step, features.length, 2))) &&
    isSoundGraph(step, features.length, classes.length)
  );
}
