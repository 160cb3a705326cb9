import { sum } from "../../base/numbers.js";
import type { RowsFunction } from "./run-rows.js";

/** A step's outputs for one row, as a base and what each feature adds to it. */
export interface Attribution {
  readonly base: Float64Array;
  /** For each feature in turn, what it adds to each output. */
  readonly moves: Float64Array;
}

export const emptyAttribution = (features: number, outputs: number): Attribution => ({
  base: new Float64Array(outputs),
  moves: new Float64Array(features * outputs),
});

/** The outputs that an attribution accounts for. */
export function totalOf({ base, moves }: Attribution): Float64Array {
  const total = base.slice();
  for (let at = 0; at < moves.length; at++) total[at % base.length] += moves[at];
  return total;
}

export function addTo(target: Attribution, { base, moves }: Attribution, share: number): void {
  for (let at = 0; at < base.length; at++) target.base[at] += share * base[at];
  for (let at = 0; at < moves.length; at++) target.moves[at] += share * moves[at];
}

const SEGMENTS = 64;
/** Large enough to stand clear of 32-bit rounding. */
const NUDGE = 1e-3;

/** The two ends of a straight line, then for each segment its middle and that point nudged along each axis. */
function pointsAlong(from: Float64Array, to: Float64Array): Float32Array {
  const points = [...from, ...to];
  for (let segment = 0; segment < SEGMENTS; segment++) {
    const middle = from.map((start, axis) => start + ((segment + 0.5) / SEGMENTS) * (to[axis] - start));
    points.push(...middle);
    for (const nudged of from.keys()) points.push(...middle.with(nudged, middle[nudged] + NUDGE));
  }
  return Float32Array.from(points);
}

/**
 * Carries an attribution through a function of its outputs, by the function's mean slopes on the way from the base
 * to the total (integrated gradients). What those leave over is shared by size, so that the sum stays exact.
 */
export function carryThrough(given: Attribution, after: RowsFunction, outputs: number): Attribution {
  const inputs = given.base.length;
  const features = given.moves.length / inputs;
  const results = after(pointsAlong(given.base, totalOf(given)));
  const { base, moves } = emptyAttribution(features, outputs);
  for (let output = 0; output < outputs; output++) {
    const resultAt = (point: number) => results[point * outputs + output];
    const slopes = new Float64Array(inputs);
    for (let middle = 2; middle < results.length / outputs; middle += inputs + 1) {
      for (let axis = 0; axis < inputs; axis++) slopes[axis] += resultAt(middle + 1 + axis) - resultAt(middle);
    }
    const sizes = new Float64Array(features);
    let left = resultAt(1) - resultAt(0);
    for (let at = 0; at < given.moves.length; at++) {
      const feature = Math.floor(at / inputs);
      const move = (given.moves[at] * slopes[at % inputs]) / (SEGMENTS * NUDGE);
      moves[feature * outputs + output] += move;
      // A function that is flat but for jumps has no slope to go by.
      sizes[feature] += Math.abs(move) + 1e-9 * Math.abs(given.moves[at]);
      left -= move;
    }
    const allSizes = sum(sizes) || 1;
    for (const [feature, size] of sizes.entries()) moves[feature * outputs + output] += (left * size) / allSizes;
    base[output] = resultAt(0);
  }
  return { base, moves };
}
