import type { Job } from "../../base/job.js";
import type { Celled } from "../../learn/boost/cells.js";
import { type BoostPlan, growBoost } from "../../learn/boost/grow-boost.js";
import type { Step } from "../../learn/step.js";
import { RANDOM_FOREST } from "../../learn/trees/forests.js";
import { type ForestPlan, growForest } from "../../learn/trees/grow-forest.js";

export type Candidate = { name: string } & ({ boost: BoostPlan } | { forest: ForestPlan });

const BOOST = { rounds: 300, leaves: 31, rate: 0.1, l2: 1, minLeaf: 3, columnShare: 0.4, balance: 0 };
/** Leaves of this many rows do not chase the noise between classes that overlap. */
const BROAD_LEAF = 20;
const PATIENCE = 15;

/** Always in the blend: some tree or other objects to an attack of a new kind, where boosting is sure it is benign. */
export const FOREST: Candidate = {
  name: "forest",
  forest: { ...RANDOM_FOREST, trees: 60, balance: 0.5, columnShare: 0.3 },
};

/** In the order in which they are tried. */
export const BOOSTERS: readonly Candidate[] = [
  { name: "half-balanced boost", boost: { ...BOOST, balance: 0.5, minLeaf: BROAD_LEAF } },
  { name: "boost", boost: BOOST },
  { name: "boost of small trees", boost: { ...BOOST, balance: 0.5, leaves: 4, rate: 0.3, minLeaf: 10 } },
];

/** Fitted to benign against attack. */
export const GATE: Candidate = { name: "gate", boost: { ...BOOST, rounds: 40, rate: 0.3, leaves: 24, balance: 0.5 } };

/** Fitted to benign against attack, for a false-positive rate. `totals` are the rows of the two. */
export function detectorFor(totals: Float64Array): Candidate {
  const minLeaf = Math.min(BROAD_LEAF, Math.ceil(Math.min(...totals) / 10));
  return { name: "benign or attack", boost: { ...BOOST, minLeaf: Math.max(1, minLeaf) } };
}

/** Every leaf of every boosted tree goes over all bins, so a table of hundreds of columns gets coarser ones. */
export const MOST_BINS_IN_ALL = 1 << 16;

/** Rows marked in `held` are not learnt from, and tell boosting when to stop. */
export async function fitCandidate(
  candidate: Candidate,
  data: Celled,
  job: Job,
  held?: Uint8Array,
): Promise<{ step: Step; rounds: number }> {
  if ("forest" in candidate)
    return { step: await growForest(data, candidate.forest, job), rounds: candidate.forest.trees };
  return growBoost(data, { ...candidate.boost, watch: held && { held, patience: PATIENCE } }, job);
}

/** A forest's rounds are its trees. */
export function withRounds(candidate: Candidate, rounds: number): Candidate {
  if ("forest" in candidate) return { ...candidate, forest: { ...candidate.forest, trees: rounds } };
  return { ...candidate, boost: { ...candidate.boost, rounds } };
}
