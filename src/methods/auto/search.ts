import { Arena } from "../../base/heap.js";
import type { Job } from "../../base/job.js";
import { sum } from "../../base/numbers.js";
import { withCells } from "../../learn/boost/cells.js";
import { chain, vote } from "../../learn/combine.js";
import type { Dataset, Matrix } from "../../learn/dataset.js";
import type { Step } from "../../learn/step.js";
import { binarySides } from "../../learn/trees/binning.js";
import { clusterRows } from "../../learn/trees/cluster-rows.js";
import type { Choices } from "../../model/model-data.js";
import { blendOf, chooseShares } from "./blend.js";
import { BOOSTERS, type Candidate, FOREST, fitCandidate } from "./candidates.js";
import { scoresOf, verdictsOf } from "./class-weights.js";
import { binWidened, crossValidate, type Folds, type Trial } from "./cross-validate.js";

/** A round of boosting costs about as much as all bins times all classes. Past this, one booster has to do. */
const MOST_SEARCHED_BINS = 400_000;
/** Fewer classes count as this many, since the rows of a very wide table cost much whatever its classes. */
const LEAST_CLASSES = 8;

/** The best mix of some candidates, not yet calibrated. */
export interface Blend {
  /** For the scored rows, from fits that had not seen them. */
  probabilities: Matrix;
  candidates: Choices["candidates"];
  /** Fits the chosen candidates on all rows. */
  fit(): Promise<Step>;
}

/** The candidates that a table of this shape can afford. */
export function affordable({ folds, data }: Folds): Candidate[] {
  const isDear = sum(folds[0].binned.binCounts) * Math.max(LEAST_CLASSES, data.classes) > MOST_SEARCHED_BINS;
  return [FOREST, ...BOOSTERS.slice(0, isDear ? 1 : undefined)];
}

/** Tries the candidates in turn. Under a deadline it stops while there is still time to fit those tried on all `rows`. */
async function tryCandidates(folds: Folds, candidates: readonly Candidate[], rows: number, job: Job): Promise<Trial[]> {
  const started = performance.now();
  const trials: Trial[] = [];
  for (const candidate of candidates) {
    const spent = performance.now() - started;
    const toFinish = (spent * rows) / folds.data.rows / Math.max(1, folds.folds.length - 1) + spent / 2;
    const isLate = started + spent + spent / trials.length + toFinish > (job.deadline ?? Number.POSITIVE_INFINITY);
    if (trials.length >= 2 && (isLate || job.signal?.aborted)) break;
    trials.push(await crossValidate(folds, candidate, job));
  }
  return trials;
}

/** The folds are of a sample of `all`, which the final fit gets. */
export async function searchBlend(
  folds: Folds,
  candidates: readonly Candidate[],
  all: Dataset,
  job: Job,
): Promise<Blend> {
  const trials = await tryCandidates(folds, candidates, all.rows, job);
  const tried = trials.map(({ probabilities }) => probabilities);
  const shares = chooseShares(tried, folds.scored);
  return {
    probabilities: blendOf(tried, shares),
    candidates: trials.map(({ candidate, probabilities }, place) => ({
      name: candidate.name,
      macroF1: scoresOf(verdictsOf({}, probabilities), folds.scored).macroF1,
      share: shares[place],
    })),
    async fit() {
      using arena = new Arena();
      const { widening, binned } = await binWidened(all, folds, arena, job);
      const celled = withCells(clusterRows(binned), arena);
      const rows = folds.scored.classes < all.classes ? binarySides(celled, arena) : celled;
      const members: Step[] = [];
      for (const { candidate } of trials.filter((_, place) => shares[place] > 0)) {
        members.push((await fitCandidate(candidate, rows, job)).step);
      }
      const taken = shares.filter((share) => share > 0);
      return chain(widening, vote(members, taken));
    },
  };
}
