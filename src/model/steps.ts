import type { Arena } from "../base/heap.js";
import type { Job } from "../base/job.js";
import { sum } from "../base/numbers.js";
import { shared } from "../base/shared-arrays.js";
import { shareWork } from "../base/threads.js";
import { rangeRunner, runtimeOf } from "../learn/apply.js";
import { boostKind } from "../learn/boost/boost-step.js";
import { chainKind, voteKind } from "../learn/combine.js";
import type { Matrix } from "../learn/dataset.js";
import { decidingGateKind, gateKind } from "../learn/gate.js";
import { bayesKind, quadraticKind } from "../learn/gaussian/gaussian-steps.js";
import { productsKind } from "../learn/linear/products.js";
import { knnKind } from "../learn/neighbours/knn.js";
import { noveltyKind } from "../learn/neighbours/novelty.js";
import { rebuildKind } from "../learn/network/autoencoder.js";
import { networkKind } from "../learn/network/network-step.js";
import { radialKind } from "../learn/radial/radial-step.js";
import { tanhKind } from "../learn/radial/tanh-step.js";
import { BLOCK_ROWS, type Step, type StepKind } from "../learn/step.js";
import { forestKind } from "../learn/trees/forest-step.js";
import { oneHotKind } from "../prepare/one-hot.js";
import { recurrencesKind } from "../prepare/recurrences.js";
import { scaleKind } from "../prepare/scale.js";
import { selectKind } from "../prepare/select.js";

/** Every kind of step that a model may hold. Stored models depend on these names and on each kind's fields. */
export const STEP_KINDS: readonly StepKind[] = [
  chainKind,
  voteKind,
  gateKind,
  decidingGateKind,
  selectKind,
  scaleKind,
  oneHotKind,
  recurrencesKind,
  forestKind,
  boostKind,
  noveltyKind,
  networkKind,
  knnKind,
  radialKind,
  tanhKind,
  bayesKind,
  quadraticKind,
  productsKind,
  rebuildKind,
];

export const kindOf = (step: Step) => STEP_KINDS.find(({ kind }) => kind === step.kind);

/** A step and all that are nested in it. */
export function allSteps(step: Step): Step[] {
  return [step, ...(kindOf(step)?.parts?.(step) ?? []).flatMap(allSteps)];
}

/** Half of the engine's memory. */
const MOST_COMPILED_BYTES = 2 ** 31;

/** How many threads can each hold their own compiled copy of a step. */
export function roomForThreads(step: Step): number {
  return Math.floor(MOST_COMPILED_BYTES / sum(allSteps(step).map((each) => kindOf(each)?.compiledBytes?.(each) ?? 0)));
}

/** @worker */
export function runBlocks(
  { step, source, target }: { step: Step; source: Matrix; target: Float32Array },
  arena: Arena,
) {
  const run = rangeRunner(runtimeOf(STEP_KINDS, arena), step);
  return (block: number) =>
    run(source.values, target, block * BLOCK_ROWS, Math.min(source.rows, (block + 1) * BLOCK_ROWS));
}

/** Runs any step on every row, on the job's threads. */
export async function runStep(step: Step, source: Matrix, job: Pick<Job, "threads">): Promise<Matrix> {
  const target = shared(Float32Array, source.rows * step.outputs);
  const items = Math.ceil(source.rows / BLOCK_ROWS);
  const threads = Math.min(job.threads, roomForThreads(step));
  await shareWork({ threads }, { module: import.meta.url, worker: runBlocks, input: { step, source, target }, items });
  return { rows: source.rows, width: step.outputs, values: target };
}
