import { type Command, InvalidArgumentError } from "commander";
import { DURATION_HINT, parseDuration } from "../base/units.js";

/** A parser for an option that takes a number in the given range. */
export function numberIn(least: number, most: number, kind: "whole number" | "number" = "number") {
  return (text: string): number => {
    const value = text.trim() === "" ? Number.NaN : Number(text);
    if (value >= least && value <= most && (kind === "number" || Number.isInteger(value))) return value;
    throw new InvalidArgumentError(`Give a ${kind} from ${least} to ${most}.`);
  };
}

/** A parser for an option that takes a length of time, which it gives in seconds. */
export function duration(text: string): number {
  const seconds = parseDuration(text);
  if (seconds === undefined) throw new InvalidArgumentError(DURATION_HINT);
  return seconds;
}

/** A parser for an option that takes names with commas between, and may be repeated. */
export function nameList(text: string, earlier: string[] = []): string[] {
  const names = text.split(",").map((name) => name.trim());
  return [...earlier, ...names.filter((name) => name !== "")];
}

/** The options that every command takes. */
export function addCommonOptions(command: Command, ...examples: string[]): Command {
  return command
    .option("--json", "print the result as JSON")
    .option("--seed <n>", "fixes every random choice", numberIn(0, 2 ** 32 - 1, "whole number"), 1)
    .option("--threads <n>", "threads to use (default: all cores)", numberIn(1, 1024, "whole number"))
    .addHelpText("after", `\nExample:\n${examples.map((example) => `  greywatch ${example}`).join("\n")}`);
}

/** The options of commands that read labels. */
export function addLabelOptions(command: Command): Command {
  return command
    .option("--label <column>", "the column that holds the class, or file for the file's name (default: inferred)")
    .option("--benign <class>", "the class that is not an attack, or several with commas (default: inferred)")
    .option("--binary", "two classes only: benign and attack")
    .option("--fine-labels", "keep a known data set's attack names instead of its families")
    .option("--drop <columns>", "columns that must not be features", nameList)
    .option("--keep <columns>", "columns to use although they would be dropped", nameList);
}

/** The options of commands that can write a report. */
export function addReportOptions(command: Command): Command {
  return command
    .option("--report <file.html>", "write a page of tables and plots")
    .option("--figures <folder>", "write those tables as CSV, Markdown and LaTeX, and the plots as SVG");
}
