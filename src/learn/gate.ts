import { sum } from "../base/numbers.js";
import { BENIGN } from "./dataset.js";
import { BLOCK_ROWS, isFloats, type Step, type StepKind } from "./step.js";

/** A cheap benign-or-attack classifier that lets most rows go, before a dear one that names the class of the rest. */
export interface GateStep extends Step {
  /** A deciding gate keeps its own attack probability for every row, and `second` says only how that is shared. */
  readonly kind: "gate" | "deciding-gate";
  readonly first: Step;
  /** A row whose attack probability is below this is released as benign. */
  readonly threshold: number;
  readonly second: Step;
  /** How a released row's attack probability is shared among the classes. */
  readonly attackShares: Float32Array;
}

/** `totals` are the rows of each class in training. */
export function gate(first: Step, threshold: number, second: Step, totals: Float64Array): GateStep {
  const attacks = sum(totals) - totals[BENIGN] || 1;
  const attackShares = Float32Array.from(totals, (total, label) => (label === BENIGN ? 0 : total / attacks));
  return { kind: "gate", inputs: first.inputs, outputs: second.outputs, first, threshold, second, attackShares };
}

/** A gate whose `second` gives the probability of each class if the row is an attack, and so 0 for benign. */
export function decidingGate(first: Step, threshold: number, second: Step, totals: Float64Array): GateStep {
  return { ...gate(first, threshold, second, totals), kind: "deciding-gate" };
}

export const isGate = (step: Step): step is GateStep => step.kind === "gate" || step.kind === "deciding-gate";

/** A high gate's released rows have their attack probability scaled under a half, so that they stay benign. */
export const releasedScale = ({ threshold }: GateStep) => Math.min(1, 0.5 / threshold);

export const gateKind: StepKind<GateStep> = {
  kind: "gate",
  parts: ({ first, second }) => [first, second],
  isSound: ({ first, second, inputs, outputs, threshold, attackShares }) =>
    first.inputs === inputs &&
    first.outputs === 2 &&
    second.inputs === inputs &&
    second.outputs === outputs &&
    Number.isFinite(threshold) &&
    isFloats(attackShares, outputs),
  compile(step, { arena, compile, trace }) {
    const { inputs, outputs, attackShares } = step;
    const [first, second] = [compile(step.first), compile(step.second)];
    const [threshold, scale] = [Math.fround(step.threshold), releasedScale(step)];
    const decides = step.kind === "deciding-gate";
    const suspicion = arena.reserve(Float32Array, BLOCK_ROWS * 2);
    const held = arena.reserve(Float32Array, BLOCK_ROWS * inputs);
    const answers = arena.reserve(Float32Array, BLOCK_ROWS * outputs);
    const { escalated, seconds } = trace ?? { escalated: new Uint8Array(BLOCK_ROWS), seconds: [0, 0] };
    return (input, rows, output) => {
      const started = performance.now();
      first(input, rows, suspicion);
      const gated = performance.now();
      let count = 0;
      for (let row = 0; row < rows; row++) {
        escalated[row] = +(suspicion[2 * row + 1] >= threshold);
        if (!escalated[row]) continue;
        for (let column = 0; column < inputs; column++) held[count * inputs + column] = input[row * inputs + column];
        count++;
      }
      if (count > 0) second(held, count, answers);
      for (let row = 0, answer = 0; row < rows; row++) {
        const attack = suspicion[2 * row + 1] * scale;
        for (let label = 0; label < outputs; label++) {
          const share = escalated[row] ? answers[answer++] : attackShares[label];
          const shared = label === BENIGN ? 1 - attack : attack * share;
          output[row * outputs + label] = escalated[row] && !decides ? share : shared;
        }
      }
      seconds[0] += (gated - started) / 1000;
      seconds[1] += (performance.now() - gated) / 1000;
    };
  },
};

export const decidingGateKind: StepKind<GateStep> = { ...gateKind, kind: "deciding-gate" };
