import type { Command } from "commander";
import { InputError } from "../../base/errors.js";
import { loadSettings } from "../../sensor/settings/load.js";
import { presumedStateFolder } from "../../sensor/state-folder.js";
import { sendOrder } from "../../server/client.js";
import { print, printJson } from "../terminal.js";

interface Flags {
  config?: string;
  state?: string;
  json?: boolean;
}

async function send({ config, state }: Flags): Promise<string> {
  // A running sensor has its secrets, which this process may lack.
  const settings = config !== undefined && state === undefined ? await loadSettings({ config }) : undefined;
  const folder = state ?? settings?.state ?? presumedStateFolder();
  const said = await sendOrder(folder, { do: "test-alert" });
  if (said !== undefined) return said;
  if (config === undefined)
    throw new InputError(`No sensor is running on ${folder}. Name its folder with --state, or give --config.`);
  return (await import("../../sensor/try-outputs.js")).tryOutputs(settings ?? (await loadSettings({ config })));
}

async function run(flags: Flags): Promise<void> {
  const message = await send(flags);
  if (flags.json) printJson({ message });
  else print(message);
}

export function define(command: Command): void {
  command
    .option("--state <folder>", "the state folder of the running sensor or hub")
    .option("--config <file.yaml>", "its settings; if it is not running, their outputs are tried from here")
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExample:\n  greywatch test-alert --config greywatch.yaml")
    .action(run);
}
