import type { Arena } from "../../base/heap.js";
import { BENIGN } from "../../learn/dataset.js";
import { releasedScale } from "../../learn/gate.js";
import { type Attribution, addTo, carryThrough, emptyAttribution, totalOf } from "./attribution.js";
import type { Part } from "./parts.js";
import type { Profile } from "./profile.js";
import { rowsFunction } from "./run-rows.js";
import { substitution } from "./substitute.js";
import { TreeReader, type Walk } from "./tree-reader.js";

/** What a model's first stage made of a row. */
export interface GateAnswer {
  /** Its probability of an attack. */
  suspicion: number;
  threshold: number;
  /** Whether the row was let go as benign, so that the second stage never saw it. */
  released: boolean;
}

/** What a row met on its way through a model. */
export interface Trail {
  gate?: GateAnswer;
  /** Whether a part that gave the answer was a box. */
  substituted: boolean;
  readonly trees: { reader: TreeReader; walks: Walk[]; inGate: boolean }[];
}

export type Attributor = (row: Float32Array, trail: Trail) => Attribution;

/** The first stage's attack probability times each class's share of it. A product's change is split evenly between its factors. */
function sharedOut(first: Attribution, shares: Attribution, scale: number): Attribution {
  const outputs = shares.base.length;
  const features = first.moves.length / 2;
  const meanAttack = (first.base[1] + totalOf(first)[1]) / 2;
  const { base, moves } = emptyAttribution(features, outputs);
  for (const [label, share] of totalOf(shares).entries()) {
    const isBenign = +(label === BENIGN);
    const meanSlope = (shares.base[label] + share) / 2 - isBenign;
    base[label] = isBenign + scale * first.base[1] * (shares.base[label] - isBenign);
    for (let feature = 0, at = label; feature < features; feature++, at += outputs) {
      moves[at] = scale * (meanSlope * first.moves[2 * feature + 1] + meanAttack * shares.moves[at]);
    }
  }
  return { base, moves };
}

function gateAttributor(part: Part & { kind: "gate" }, profile: Profile, arena: Arena): Attributor {
  const [first, second] = [part.first, part.second].map((stage) => attributor(stage, profile, arena));
  const suspect = rowsFunction(part.suspicion, arena);
  const { step } = part;
  const threshold = Math.fround(step.threshold);
  const releasedShares = emptyAttribution(part.suspicion.inputs, step.outputs);
  releasedShares.base.set(step.attackShares);
  return (row, trail) => {
    const suspicion = suspect(row)[1];
    const released = !(suspicion >= threshold);
    const inGate: Trail = { substituted: false, trees: [] };
    const firstStage = first(row, inGate);
    trail.gate ??= { suspicion, threshold, released };
    trail.trees.push(...inGate.trees.map((trees) => ({ ...trees, inGate: true })));
    if (!released && step.kind === "gate") return second(row, trail);
    trail.substituted ||= inGate.substituted;
    return sharedOut(firstStage, released ? releasedShares : second(row, trail), releasedScale(step));
  };
}

/** A function that shares out a part's outputs for an encoded row among the features. It lasts as long as the arena. */
export function attributor(part: Part, profile: Profile, arena: Arena): Attributor {
  switch (part.kind) {
    case "trees": {
      const reader = new TreeReader(part, arena);
      return (row, trail) => {
        const walks = reader.walks(row);
        trail.trees.push({ reader, walks, inGate: false });
        return reader.attribute(walks, row.length);
      };
    }
    case "vote": {
      const members = part.members.map((member) => attributor(member, profile, arena));
      return (row, trail) => {
        const answers = members.map((member) => member(row, trail));
        const blend = emptyAttribution(row.length, answers[0].base.length);
        for (const [member, answer] of answers.entries()) addTo(blend, answer, part.shares[member]);
        return blend;
      };
    }
    case "gate":
      return gateAttributor(part, profile, arena);
    case "reworked": {
      const [core, after] = [attributor(part.core, profile, arena), rowsFunction(part.after, arena)];
      return (row, trail) => carryThrough(core(row, trail), after, part.after.outputs);
    }
    case "box": {
      const substitute = substitution(part.step, rowsFunction(part.step, arena), profile);
      return (row, trail) => {
        trail.substituted = true;
        return substitute(row);
      };
    }
  }
}
