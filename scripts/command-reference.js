// Prints docs/commands.md from the commands themselves: node scripts/command-reference.js > docs/commands.md
import { Command } from "commander";
import { COMMANDS } from "../dist/cli/commands.mjs";

const SHARED = ["--json", "--seed", "--threads", "--help"];

const INTRODUCTION = `# Commands

\`greywatch COMMAND --help\` shows the same with examples, and for \`train\` the settings of every method. All commands share this:

- Results go to standard output, and notes and progress to standard error.
- \`--json\` prints one object; \`detect\`, \`watch\` and \`demo\` print one a line. Shares are fractions from 0 to 1.
- The exit code is 0 for success, 2 for bad usage or bad input, and 1 for any other failure.
- The same input, settings and \`--seed N\` (default 1) give the same result at any \`--threads N\` (default: all cores). Only
  \`--time-budget\` and Ctrl-C give that up.
- The kind of an input is told from its content, and any may be gzipped.
- A file appears whole or not at all, and never replaces one of the command's inputs. Nor does a model replace a file that is
  named like a table or a capture.
- Ctrl-C ends a command at once, which a shell reports as 130. During \`train\`'s search the first one keeps the best so far, and a
  sensor or a hub first closes its work; a second ends those too.`;

function sectionsOf(command) {
  const help = command.createHelp();
  const options = help.visibleOptions(command).filter(({ long }) => !SHARED.includes(long));
  const rows = [
    ...command.registeredArguments.map((argument) => [argument.name(), help.argumentDescription(argument)]),
    ...options.map((option) => [option.flags, help.optionDescription(option)]),
  ];
  const width = Math.max(0, ...rows.map(([term]) => term.length));
  const lines = [
    help.commandUsage(command),
    ...rows.map(([term, text]) => `  ${term.padEnd(width)}  ${text}`.trimEnd()),
  ];
  const title = command.parent.parent ? `### ${command.parent.name()} ${command.name()}` : `## ${command.name()}`;
  const about = `${command.description().replace(/^./, (letter) => letter.toUpperCase())}.`;
  return [title, about, ["```text", ...lines, "```"].join("\n"), ...command.commands.flatMap(sectionsOf)];
}

const program = new Command("greywatch");
for (const { name, summary, load } of COMMANDS) (await load()).define(program.command(name).description(summary));
console.log([INTRODUCTION, ...program.commands.flatMap(sectionsOf)].join("\n\n"));
