import type { Command } from "commander";
import { InputError } from "../../base/errors.js";
import { presumedStateFolder } from "../../sensor/state-folder.js";
import { askForLink } from "../../server/client.js";
import { discardToken } from "../../server/token.js";
import { print, printJson, terminal } from "../terminal.js";

interface Flags {
  state?: string;
  renew?: boolean;
  json?: boolean;
}

async function run({ state = presumedStateFolder(), renew, json }: Flags): Promise<void> {
  const found = await askForLink(state, renew ? "renew" : "show");
  if (!found) {
    const discarded = renew && (await discardToken(state));
    if (discarded) return terminal.note("The old token is gone. The next start makes a new one, and shows its link.");
    throw new InputError(`No sensor or hub is running on ${state}. Start it, or name its folder with --state.`);
  }
  if (json) return printJson(found);
  print(found.link);
  if (renew) terminal.note("The old link no longer works.");
  if (found.fingerprint) terminal.note(`The certificate's SHA-256 fingerprint is ${found.fingerprint}`);
}

export function define(command: Command): void {
  command
    .option("--state <folder>", "the state folder of the running sensor or hub")
    .option("--renew", "make a new token, which shuts out all who have the old one")
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExample:\n  greywatch link --state /var/lib/greywatch")
    .action(run);
}
