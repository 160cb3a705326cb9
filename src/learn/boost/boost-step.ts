import { type Arena, inVectors, kernels } from "../../base/heap.js";
import { sum } from "../../base/numbers.js";
import type { LayoutKernels } from "../layout.js";
import { BLOCK_ROWS, isFloats, isIndices, type StepKind } from "../step.js";
import { type BinScheme, compileBinning, layOutEdges } from "../trees/binning.js";
import { MOST_BINS } from "../trees/edges.js";
import { isSoundTrees, LEAF, type TreesStep, treeEnd } from "../trees/nodes.js";
import { compileOrdering } from "../trees/ordering.js";
import { compileWalker, type WalkKernels } from "../trees/walker.js";
import { MOST_LEAVES, Program, type ScoreKernels } from "./program.js";

/** Trees with one value a leaf. Each class's trees add to its base score, and the softmax of the scores is the output. */
export interface BoostStep extends TreesStep {
  readonly kind: "boost";
  readonly base: Float32Array;
  /** The class of each tree. */
  readonly treeClasses: Int32Array;
}

/** The distinct thresholds of each column, rising. */
function usedEdges({ inputs, columns, thresholds }: BoostStep): Float32Array[] {
  const used = Array.from({ length: inputs }, () => new Set<number>());
  for (let node = 0; node < columns.length; node++)
    if (columns[node] !== LEAF) used[columns[node]].add(thresholds[node]);
  return used.map((edges) => new Float32Array([...edges]).sort());
}

/** Whether each node but the root is the child of exactly one split, and the leaves can be numbered in a byte. */
function isSmallTree(step: BoostStep, tree: number): boolean {
  const [root, end] = [step.roots[tree], treeEnd(step, tree)];
  const leftChildren = step.links.subarray(root, end).filter((_, node) => step.columns[root + node] !== LEAF);
  return (
    end - root === 2 * leftChildren.length + 1 &&
    leftChildren.length < MOST_LEAVES &&
    leftChildren.sort().every((child, place) => child === root + 1 + 2 * place)
  );
}

/** Adds the trees' values for some rows to a column of scores for each class. */
type AddTrees = (input: Float32Array, rows: number) => void;

const STRIDE = BLOCK_ROWS + 64;
/** Trying every split costs as much for one row as for 64, which is about as much as this many walks. */
const MOST_WALKED_ROWS = 12;

/** Up to this many bins in the mean column, trying every edge on 16 rows at once beats a search for each value. */
const MOST_COUNTED_BINS = 64;
/** So many rows of a wide table stay in the cache. */
const STRIP_ROWS = 32;

function compileCounting({ ordering, edges, binCounts }: BinScheme, arena: Arena): ReturnType<typeof compileBinning> {
  const { countEdgesBelow, transpose } = kernels<ScoreKernels & LayoutKernels>();
  const width = binCounts.length;
  const order = compileOrdering(ordering, arena);
  const [byRow, byColumn] = [0, 1].map(() => arena.reserve(Float32Array, STRIP_ROWS * inVectors(width)));
  const [columns, step] = [byColumn.byteOffset, 4 * STRIP_ROWS];
  return (input, rows, bins, stride) => {
    for (let first = 0; first < rows; first += STRIP_ROWS) {
      const count = Math.min(STRIP_ROWS, rows - first);
      order(input.subarray(first * width), count, byRow);
      transpose(byRow.byteOffset, 4 * width, count, width, columns, step);
      countEdgesBelow(columns, step, count, width, edges.byteOffset, binCounts.byteOffset, bins + first, stride);
    }
  };
}

function compileProgram(step: BoostStep, scores: number, arena: Arena): AddTrees {
  const scheme = { ordering: step.ordering, ...layOutEdges(usedEdges(step), arena) };
  const hasFewBins = sum(scheme.binCounts) <= MOST_COUNTED_BINS * step.inputs;
  const bin = (hasFewBins ? compileCounting : compileBinning)(scheme, arena);
  const program = new Program(step.roots.length, step.columns.length, scheme.edges, arena);
  for (const [tree, root] of step.roots.entries()) program.add(step, root, treeEnd(step, tree), step.treeClasses[tree]);
  const bins = arena.zeros(Uint8Array, STRIDE * step.inputs).byteOffset;
  return (input, rows) => {
    bin(input, rows, bins, STRIDE);
    program.run(bins, scores, STRIDE, rows);
  };
}

function compileWalks(step: BoostStep, scores: number, arena: Arena): AddTrees {
  const { addLeafScores } = kernels<WalkKernels>();
  const columns = arena.copy(step.treeClasses.map((label) => scores + 4 * STRIDE * label)).byteOffset;
  return compileWalker(step, 1, arena, (places, first, trees, rows) =>
    addLeafScores(places, trees, rows, columns + 4 * first),
  );
}

export const boostKind: StepKind<BoostStep> = {
  kind: "boost",
  isSound: (step) =>
    isSoundTrees(step, 1) &&
    isFloats(step.base, step.outputs) &&
    isIndices(step.treeClasses, step.roots.length, 0, step.outputs - 1) &&
    step.roots.every((_, tree) => isSmallTree(step, tree)) &&
    usedEdges(step).every((edges) => edges.length < MOST_BINS),
  compile(step, { arena }) {
    const { fillColumns, softmaxColumns } = kernels<ScoreKernels>();
    const { transpose } = kernels<LayoutKernels>();
    const { outputs, base } = step;
    const baseAt = arena.copy(base).byteOffset;
    const scoresAt = arena.zeros(Float32Array, STRIDE * inVectors(outputs)).byteOffset;
    let walk: AddTrees | undefined;
    let tryAllSplits: AddTrees | undefined;
    return (input, rows, output) => {
      fillColumns(baseAt, outputs, rows, scoresAt, 4 * STRIDE);
      if (rows <= MOST_WALKED_ROWS) {
        walk ??= compileWalks(step, scoresAt, arena);
        walk(input, rows);
      } else {
        tryAllSplits ??= compileProgram(step, scoresAt, arena);
        tryAllSplits(input, rows);
      }
      softmaxColumns(scoresAt, scoresAt, 4 * STRIDE, outputs, rows);
      transpose(scoresAt, 4 * STRIDE, outputs, rows, output.byteOffset, 4 * outputs);
    };
  },
};
