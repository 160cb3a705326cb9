import { argmax, sum } from "../base/numbers.js";
import { counted, formatPercent } from "../base/text.js";
import type { ModelExplanation } from "../jobs/explain.js";
import type { Explanation } from "../model/explain/explainer.js";
import { type DecisionPath, spellTest } from "../model/explain/paths.js";
import { spell, spellUsual } from "../model/explain/readings.js";
import { UNKNOWN } from "../model/model-data.js";
import { heldRowsLines } from "./print-held-rows.js";
import { alignCells } from "./terminal.js";

const BAR_WIDTH = 20;
const LEAST_SHOWN = 0.0005;

const signed = (value: number) => `${value <= -LEAST_SHOWN ? "-" : "+"}${Math.abs(value).toFixed(3)}`;
const leftAligned = (rows: string[][]) => alignCells(rows, Number.POSITIVE_INFINITY).map((line) => `  ${line}`);

export function modelLines(explanation: ModelExplanation, top: number): string[] {
  const { method, classes, trainingRows, heldRows, exact, importance } = explanation;
  const rest = importance.slice(top).map((entry) => entry.importance);
  const largest = importance[0].importance || 1;
  const rows = importance.slice(0, top).map(({ feature, importance: share, usual }) => {
    const bar = "█".repeat(Math.round((BAR_WIDTH * share) / largest));
    return [feature, `${formatPercent(share).padStart(6)} ${bar}`, spellUsual(usual)];
  });
  if (rest.length > 0) rows.push([counted(rest.length, "other"), formatPercent(sum(rest)).padStart(6)]);
  return [
    `${method}, trained on ${counted(trainingRows, "row")}, reads ${counted(importance.length, "column")}.`,
    `Classes: ${classes.join(", ")}.`,
    ...heldRowsLines(heldRows),
    "",
    ...leftAligned([["feature", "importance", "usual in benign rows"], ...rows]),
    ...(exact ? [] : ["", "For what is not a tree, importance is estimated by shuffling each feature."]),
  ];
}

function overruledLines({ verdict, likeliest }: Explanation): string[] {
  if (verdict === likeliest) return [];
  const cause =
    verdict === UNKNOWN ? "the row is unlike benign traffic" : "the model's threshold or class weights overrule it";
  return [`The likeliest class is ${likeliest}, but ${cause}.`];
}

function gateLines({ gate }: Explanation): string[] {
  if (!gate) return [];
  const [suspicion, threshold] = [gate.suspicion, gate.threshold].map(spell);
  const outcome = gate.released ? "released it" : "passed it on";
  return [`The first stage ${outcome}: its attack probability is ${suspicion}, against a threshold of ${threshold}.`];
}

function unusualLines({ unusual }: Explanation): string[] {
  if (unusual.length === 0) return [];
  return [
    unusual[0].distance > 1
      ? "Furthest from normal:"
      : "No value is outside its usual range, so it is their combination that is new. Furthest from normal:",
    ...leftAligned([
      ["feature", "value", "usual in benign rows"],
      ...unusual.map(({ feature, value, usual }) => [feature, spell(value), spellUsual(usual)]),
    ]),
  ];
}

function contributionLines({ verdict, contributions, base, probability, exact }: Explanation, top: number): string[] {
  const bySize = contributions.toSorted((one, other) => Math.abs(other.contribution) - Math.abs(one.contribution));
  const largest = bySize.slice(0, top).filter(({ contribution }) => Math.abs(contribution) >= LEAST_SHOWN);
  const rest = bySize.slice(largest.length).map(({ contribution }) => contribution);
  return [
    `What speaks for ${verdict} (${exact ? "read from the trees" : "estimated by substitution where there is no tree"}):`,
    ...leftAligned([
      ["adds", "feature", "value", "usual in benign rows"],
      [` ${base.toFixed(3)}`, "(base)"],
      ...largest.map(({ contribution, feature, value, usual }) => [
        signed(contribution),
        feature,
        spell(value),
        spellUsual(usual),
      ]),
      ...(rest.length > 0 ? [[signed(sum(rest)), `(${counted(rest.length, "other")})`]] : []),
      [` ${probability.toFixed(3)}`, "(total)"],
    ]),
  ];
}

function pathLines({ learner, inGate, tree, trees, classes, start, steps }: DecisionPath): string[] {
  const isBoosted = learner === "boost";
  const shown = argmax(steps.at(-1)?.values ?? start);
  const standing = (values: number[]) => (isBoosted ? signed(values[0]) : formatPercent(values[shown]).padStart(6));
  const title = `Path through ${isBoosted ? "boosted " : ""}tree ${tree} of ${trees}${inGate ? " in the first stage" : ""}`;
  return [
    `${title}, with the ${isBoosted ? "score" : "share"} of ${classes[shown]}:`,
    ...leftAligned([
      [standing(start), "(start)"],
      ...steps.map((step) => [standing(step.values), step.feature, spell(step.value), spellTest(step)]),
    ]),
  ];
}

function adviceLines({ advice }: Explanation): string[] {
  const lines = advice.map(({ features, advice }) => `  ${advice} (${features.join(", ")})`);
  return lines.length > 0 ? ["Advice:", ...lines] : [];
}

export function rowLines(explanation: Explanation, row: number, top: number): string[] {
  const { verdict, score, paths } = explanation;
  const sections = [
    unusualLines(explanation),
    contributionLines(explanation, top),
    ...paths.map(pathLines),
    adviceLines(explanation),
  ];
  return [
    `Row ${row} is ${verdict}, with an attack score of ${score.toFixed(3)}.`,
    ...overruledLines(explanation),
    ...gateLines(explanation),
    ...sections.flatMap((lines) => (lines.length > 0 ? ["", ...lines] : [])),
  ];
}
