import { Command, CommanderError } from "commander";
import { printable } from "../base/text.js";
import { DESCRIPTION, VERSION } from "../base/version.js";
import { COMMANDS } from "./commands/index.js";

const program = new Command("greywatch")
  .description(DESCRIPTION)
  .version(VERSION)
  .exitOverride()
  .showHelpAfterError('"greywatch --help" lists the commands.');
// A complaint quotes the arguments, among which the shell may have put any file's name.
program.configureOutput({ outputError: (text, write) => write(text.split("\n").map(printable).join("\n")) });

// Only the command that was asked for is loaded.
const words = process.argv.slice(2);
const asked = words[0] === "help" ? words[1] : words[0];
for (const { name, summary, load } of COMMANDS) {
  const command = program
    .command(name)
    .description(summary)
    .showHelpAfterError(`"greywatch ${name} --help" shows how to use it.`);
  if (name === asked) (await load()).define(command);
}

try {
  // Commander suggests a command for a mistyped one, but not after "help".
  const isKnown = asked === undefined || COMMANDS.some(({ name }) => name === asked);
  await program.parseAsync(isKnown ? words : [asked], { from: "user" });
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else process.exitCode = (await import("./terminal.js")).reportFailure(error);
}
