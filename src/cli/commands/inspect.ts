import type { Command } from "commander";
import { counted, formatCount, formatPercent } from "../../base/text.js";
import { type Inspection, inspect } from "../../jobs/inspect.js";
import type { RunOptions } from "../../jobs/run-options.js";
import type { LabelOptions } from "../../table/roles.js";
import { listNames } from "../../table/select.js";
import { addCommonOptions, addLabelOptions } from "../options.js";
import { alignCells, print, printJson, terminal } from "../terminal.js";

function columnLines({ columns }: Inspection): string[] {
  const rows = columns.map(({ name, type, role, reason, missing, separation }) => [
    name,
    type,
    reason && role !== "constant" ? `${role} (${reason})` : role,
    missing > 0 ? formatCount(missing) : "",
    separation === undefined ? "" : formatPercent(separation),
  ]);
  return [
    ...alignCells([["column", "type", "role", "missing", "alone"], ...rows], 3),
    '"alone" is how well the column by itself tells attacks from benign rows: 50% is chance.',
  ];
}

function classLines({ label, benign, classes, rows, unlabelledRows }: Inspection): string[] {
  if (label === null) return ["No column looks like a label. Name it with --label COLUMN."];
  const counts = Object.entries(classes);
  if (unlabelledRows > 0) counts.push(["(no label)", unlabelledRows]);
  return [
    `The label is "${label}". ${benign === null ? "No class is known to be benign: name it with --benign CLASS." : `"${benign}" is benign.`}`,
    ...alignCells(counts.map(([name, count]) => [`  ${name}`, formatCount(count), formatPercent(count / rows)])),
  ];
}

function honestyLines({ rows, duplicateRows, conflictingRows, giveaways, columns }: Inspection): string[] {
  const none = columns.some(({ separation }) => separation !== undefined)
    ? "No feature gives the label away by itself."
    : "There are too few benign rows or attacks to tell whether a feature gives the label away.";
  const share = (count: number) => `${formatCount(count)} (${formatPercent(count / (rows || 1))})`;
  return [
    `Rows that repeat an earlier one in features and label: ${share(duplicateRows)}. Splits keep them on one side.`,
    `Rows whose features also occur with another label: ${share(conflictingRows)}. No model can get all of those right.`,
    giveaways.length > 0 ? `Features that nearly give the label away: ${listNames(giveaways)}. Consider --drop.` : none,
  ];
}

function suitabilityLines({ suitability }: Inspection): string[] {
  const answer = (met: boolean | null) => (met === null ? "cannot tell" : met ? "yes" : "no");
  const rows = suitability.map(({ criterion, met, evidence }) => [`  ${criterion}`, answer(met), evidence]);
  return ["Suitability for research on IoT attacks:", ...alignCells(rows, 3)];
}

async function run(paths: string[], flags: RunOptions & LabelOptions & { json?: boolean }): Promise<void> {
  const found = await inspect(paths, { ...flags, ...terminal });
  if (flags.json) return printJson(found);
  print(
    `${counted(found.rows, "row")} and ${counted(found.columns.length, "column")}${found.dataset ? ` of ${found.dataset}` : ""}.`,
    ...[columnLines, classLines, honestyLines, suitabilityLines].flatMap((lines) => ["", ...lines(found)]),
  );
}

export function define(command: Command): void {
  command.argument("<data...>", "tables, or folders of them").action(run);
  addCommonOptions(addLabelOptions(command), "inspect flows.csv");
}
