// A model as explanations see it: trees that can be read in terms of the features, and black boxes.

import { chain, chainedSteps, type VoteStep } from "../../learn/combine.js";
import type { GateStep } from "../../learn/gate.js";
import type { Step } from "../../learn/step.js";
import type { TreesStep } from "../../learn/trees/nodes.js";
import { type OneHotStep, spreadWidth } from "../../prepare/one-hot.js";
import type { RecurrencesStep } from "../../prepare/recurrences.js";
import { type ScaleStep, TREATMENT } from "../../prepare/scale.js";
import type { SelectStep } from "../../prepare/select.js";

/** Where a step's input column comes from. */
export interface Origin {
  readonly feature: number;
  /** Whether the column holds how often the feature's value occurred in training, and not that value. */
  readonly isCount?: boolean;
  /** A value of the column, in the feature's own units. */
  undo(value: number): number;
}

export interface TreesPart {
  readonly kind: "trees";
  readonly step: TreesStep;
  /** Whether its leaves hold one score for one class, and not the shares of all. */
  readonly boosted: boolean;
  /** The steps from the features to the trees' inputs. */
  readonly before: readonly Step[];
  readonly origins: readonly Origin[];
}

export type Part =
  | TreesPart
  | { readonly kind: "vote"; readonly members: readonly Part[]; readonly shares: readonly number[] }
  /** `suspicion` runs from the features to the first stage's probabilities. */
  | { readonly kind: "gate"; readonly step: GateStep; readonly suspicion: Step; first: Part; second: Part }
  /** `after` reworks the probabilities of `core`, as a calibration does. */
  | { readonly kind: "reworked"; readonly core: Part; readonly after: Step }
  /** `step` runs from the features to probabilities. */
  | { readonly kind: "box"; readonly step: Step };

function unscale({ treatments, offsets, factors }: ScaleStep, column: number, value: number): number {
  const shaped = value / factors[column] + offsets[column];
  return treatments[column] === TREATMENT.logarithm ? Math.sign(shaped) * Math.expm1(Math.abs(shaped)) : shaped;
}

/** The origins of a step's outputs, if each depends on one input alone. */
function originsAfter(step: Step, origins: readonly Origin[]): Origin[] | undefined {
  switch (step.kind) {
    case "select":
      return Array.from((step as SelectStep).columns, (column) => origins[column]);
    case "one-hot":
      return origins.flatMap((origin, column) => Array(spreadWidth((step as OneHotStep).levels[column])).fill(origin));
    case "recurrences":
      return [
        ...origins,
        ...Array.from((step as RecurrencesStep).columns, (column) => ({ ...origins[column], isCount: true })),
      ];
    case "scale":
      return origins.map(({ feature, undo }, column) => ({
        feature,
        undo: (value) => undo(unscale(step as ScaleStep, column, value)),
      }));
    default:
      return undefined;
  }
}

function readPart(step: Step, before: readonly Step[], origins: readonly Origin[]): Part | undefined {
  const nested = (inner: Step) => partOf(chainedSteps(inner), before, origins);
  switch (step.kind) {
    case "forest":
    case "boost":
      return { kind: "trees", step: step as TreesStep, boosted: step.kind === "boost", before, origins };
    case "vote":
      return { kind: "vote", members: (step as VoteStep).members.map(nested), shares: (step as VoteStep).shares };
    case "gate":
    case "deciding-gate": {
      const gate = step as GateStep;
      const [first, second] = [gate.first, gate.second].map(nested);
      return { kind: "gate", step: gate, suspicion: chain(...before, gate.first), first, second };
    }
    default:
      return undefined;
  }
}

function partOf(steps: readonly Step[], before: readonly Step[], origins: readonly Origin[]): Part {
  const [first, ...rest] = steps;
  const moved = rest.length > 0 && originsAfter(first, origins);
  if (moved) return partOf(rest, [...before, first], moved);
  const core = readPart(first, before, origins);
  if (!core) return { kind: "box", step: chain(...before, ...steps) };
  return rest.length === 0 ? core : { kind: "reworked", core, after: chain(...rest) };
}

/** Takes apart a step that reads the model's features. A kind of step that is not known here is a box. */
export function takeApart(step: Step): Part {
  const origins = Array.from({ length: step.inputs }, (_, feature) => ({ feature, undo: (value: number) => value }));
  return partOf(chainedSteps(step), [], origins);
}

/** The trees and the boxes in a part. */
export function endParts(part: Part): Part[] {
  if (part.kind === "vote") return part.members.flatMap(endParts);
  if (part.kind === "gate") return [part.first, part.second].flatMap(endParts);
  return part.kind === "reworked" ? endParts(part.core) : [part];
}
