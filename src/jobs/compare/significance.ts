import { counted } from "../../base/text.js";
import { anova, holm } from "../../evaluate/statistics.js";
import { wilcoxon } from "../../evaluate/wilcoxon.js";
import { pairedScores } from "./means.js";
import type { TestedMetric } from "./options.js";
import type { MethodResult, Protocol, Tests } from "./results.js";

const LEVEL = 0.05;
const DEPENDENCE: Partial<Record<Protocol["splitBy"], string>> = {
  test: "Runs differ only in their seed, so the p-values say nothing about other data.",
  time: "Runs share training rows, and repeats test the same stretches again, so the p-values are very optimistic.",
};

function caveatsFor(runs: number, pairs: number, splitBy: Protocol["splitBy"]): string[] {
  if (pairs === 0) return [];
  const dependence = DEPENDENCE[splitBy] ?? "Runs share training rows, so the p-values are optimistic.";
  // The least p of the signed-rank test is 2 / 2^runs, and Holm multiplies it by the pairs.
  const needed = Math.floor(Math.log2((2 * pairs) / LEVEL)) + 1;
  const power = `With ${counted(runs, "run")} and ${counted(pairs, "pair")}, no corrected p can fall below ${LEVEL}: that takes ${needed} runs.`;
  return [`${dependence} Read each with the size of the difference.`, ...(runs < needed ? [power] : [])];
}

/** Tests every pair, or only the pairs with the method named `against`. */
export function testMethods(
  methods: readonly MethodResult[],
  metric: TestedMetric,
  splitBy: Protocol["splitBy"],
  against?: string,
): Tests {
  const samples = pairedScores(methods, metric).map((scores, place) => ({ name: methods[place].name, scores }));
  const pairs = samples.flatMap((first, place) => {
    const rivals =
      against === undefined
        ? samples.slice(place + 1)
        : samples.filter((other) => first.name === against && other !== first);
    return rivals.map((second) => ({
      first: first.name,
      second: second.name,
      ...wilcoxon(first.scores, second.scores),
    }));
  });
  const corrected = holm(pairs.map(({ p }) => p));
  return {
    metric,
    wilcoxon: pairs.map((pair, place) => ({ ...pair, holmP: corrected[place] })),
    anova: anova(samples.map(({ scores }) => scores)),
    caveats: caveatsFor(samples[0]?.scores.length ?? 0, pairs.length, splitBy),
  };
}
