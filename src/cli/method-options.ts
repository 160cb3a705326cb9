import { type Command, InvalidArgumentError } from "commander";
import type { Parameter } from "../base/parameters.js";
import { METHODS } from "../methods/methods.js";
import { preparationParameters } from "../methods/plain.js";
import { numberIn } from "./options.js";
import { alignCells } from "./terminal.js";

type Pairs = Record<string, string>;

export function addPair(text: string, earlier: Pairs = {}): Pairs {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined) throw new InvalidArgumentError("Write it as KEY=VALUE, such as trees=50.");
  return { ...earlier, [key.trim()]: value };
}

function settingLines(parameters: [string, Parameter][]): string[] {
  const cells = parameters.map(([key, { default: initial, help, expects }]) => [
    `    ${key}=${initial}`,
    expects.startsWith("one of") ? `${help} (${expects})` : help,
  ]);
  return alignCells(cells, 2);
}

function methodHelp(): string {
  const common = Object.entries<Parameter>(preparationParameters);
  const plain = METHODS.filter(({ parameters }) => common.every(([key, parameter]) => parameters[key] === parameter));
  const pages = METHODS.flatMap((method) => {
    const { name, summary, parameters, asPublished } = method;
    const own = Object.entries(parameters).filter(([key]) => !(plain.includes(method) && key in preparationParameters));
    const printed = Object.entries(asPublished ?? {}).map(([key, value]) => `${key}=${value}`);
    return [
      "",
      `  ${name}: ${summary}`,
      ...settingLines(own),
      ...(asPublished ? [`    as published: ${printed.join(" ")}`] : []),
    ];
  });
  const shared = ["", `  ${plain.map(({ name }) => name).join(", ")} also take:`, ...settingLines(common)];
  return ["", "Methods, with their settings and defaults:", ...pages, ...shared].join("\n");
}

/** The options of commands that fit methods. */
export function addMethodOptions(command: Command): Command {
  return command
    .option("--set <key=value>", "a setting of the method, as listed below; may be repeated", addPair)
    .option("--as-published", "use the settings that the paper prints, in place of our repairs")
    .option(
      "--false-positive-rate <share>",
      "set the thresholds so that this share of benign rows is flagged",
      numberIn(0, 0.5),
    )
    .option("--time-budget <seconds>", "end a search after this long, with its best so far", numberIn(0, 1e7))
    .addHelpText("after", methodHelp);
}
