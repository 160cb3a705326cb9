// Boosted trees as the kernel runs them. A tree is its number of splits and its class; then for each split, children
// first, its column, its first bin on the right and the slots of its two sides; then its leaves' values, left to right.
// Those are in groups of 16: the first byte of each, then the second of each, and so on.
import { type Arena, kernels } from "../../base/heap.js";
import { MOST_BINS } from "../trees/edges.js";
import { LEAF, type Nodes } from "../trees/nodes.js";

/** A leaf's number has to fit a byte. */
export const MOST_LEAVES = 256;
const SLOT_BYTES = 256;
const PARTING_BYTES = 12;
const GROUP_LEAVES = 16;

export interface ScoreKernels {
  runBoostedTrees(
    program: number,
    programEnd: number,
    bins: number,
    stride: number,
    rows: number,
    slots: number,
    scores: number,
    scoreStride: number,
    columns: number,
    ranges: number,
  ): void;
  countEdgesBelow(
    values: number,
    valueStep: number,
    rows: number,
    width: number,
    edges: number,
    binCounts: number,
    bins: number,
    stride: number,
  ): void;
  fillColumns(values: number, columns: number, rows: number, scores: number, stride: number): void;
  softmaxColumns(scores: number, probabilities: number, stride: number, classes: number, rows: number): void;
}

function binOfEdge(edges: Float32Array, column: number, threshold: number): number {
  let bin = 0;
  for (let step = MOST_BINS / 2; step >= 1; step /= 2)
    if (edges[column * MOST_BINS + bin + step - 1] < threshold) bin += step;
  return bin;
}

/** Trees compiled for rows binned by `edges`, among which is every threshold. */
export class Program {
  readonly #words: Int32Array;
  readonly #bytes: Uint8Array;
  readonly #slots: Uint8Array;
  readonly #edges: Float32Array;
  readonly #ranges: Uint8Array;
  #length = 0;

  constructor(trees: number, nodes: number, edges: Float32Array, arena: Arena) {
    this.#words = arena.reserve(Int32Array, 3 * nodes + GROUP_LEAVES * trees);
    this.#bytes = new Uint8Array(this.#words.buffer, this.#words.byteOffset, this.#words.byteLength);
    this.#edges = edges;
    // Finding each column's range would cost a lone tree more than it saves.
    this.#ranges = arena.reserve(Uint8Array, trees > 1 ? (2 * edges.length) / MOST_BINS : 0);
    // Slot n holds leaf n's number in every byte, and later slots the splits' results. A list of splits follows.
    this.#slots = arena.reserve(Uint8Array, MOST_LEAVES * (2 * SLOT_BYTES + PARTING_BYTES));
    for (let leaf = 0; leaf < MOST_LEAVES; leaf++) this.#slots.fill(leaf, leaf * SLOT_BYTES, (leaf + 1) * SLOT_BYTES);
  }

  clear(): void {
    this.#length = 0;
  }

  /** Adds the tree whose nodes run from `root` to `end`. */
  add({ columns, thresholds, links, leafValues }: Nodes, root: number, end: number, label: number): void {
    const words = this.#words;
    const valueBytes = new Uint8Array(leafValues.buffer, leafValues.byteOffset, leafValues.byteLength);
    const firstSplit = this.#length + 2;
    const firstValue = firstSplit + 2 * (end - root - 1);
    let splits = 0;
    let leaves = 0;
    const slotOf = (node: number): number => {
      if (columns[node] === LEAF) {
        const first = 4 * (firstValue + leaves) - 3 * (leaves % GROUP_LEAVES);
        for (let byte = 0; byte < 4; byte++)
          this.#bytes[first + byte * GROUP_LEAVES] = valueBytes[4 * links[node] + byte];
        return leaves++;
      }
      const left = slotOf(links[node]);
      const right = slotOf(links[node] + 1);
      const at = firstSplit + 4 * splits;
      words[at] = columns[node];
      words[at + 1] = binOfEdge(this.#edges, columns[node], thresholds[node]) + 1;
      words[at + 2] = left;
      words[at + 3] = right;
      return MOST_LEAVES + splits++;
    };
    slotOf(root);
    words[this.#length] = splits;
    words[this.#length + 1] = label;
    this.#length = firstValue + Math.ceil(leaves / GROUP_LEAVES) * GROUP_LEAVES;
  }

  /** Adds the trees to `scores`, which like `bins` is a pointer to columns `stride` rows apart. */
  run(bins: number, scores: number, stride: number, rows: number): void {
    const start = this.#words.byteOffset;
    const { runBoostedTrees } = kernels<ScoreKernels>();
    const [end, slots] = [start + 4 * this.#length, this.#slots.byteOffset];
    const { length, byteOffset: ranges } = this.#ranges;
    runBoostedTrees(start, end, bins, stride, rows, slots, scores, 4 * stride, length / 2, ranges);
  }
}
