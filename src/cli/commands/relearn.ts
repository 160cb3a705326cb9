import { type Command, Option } from "commander";
import { InputError } from "../../base/errors.js";
import { presumedStateFolder } from "../../sensor/state-folder.js";
import { sendOrder } from "../../server/client.js";
import { print, printJson } from "../terminal.js";

interface Flags {
  state?: string;
  device?: string;
  rollBack?: boolean;
  json?: boolean;
}

async function run({ state = presumedStateFolder(), device, rollBack, json }: Flags): Promise<void> {
  const done = await sendOrder(state, rollBack ? { do: "roll-back" } : { do: "relearn", device });
  if (done === undefined) {
    throw new InputError(
      `No sensor is running on ${state}. Start it, name its folder with --state, or use "greywatch learn --state".`,
    );
  }
  if (json) printJson({ done });
  else print(done);
}

export function define(command: Command): void {
  command
    .option("--state <folder>", "the state folder of the running sensor")
    .option("--device <device>", "relearn only this one: its address, hardware address, name or id")
    .addOption(new Option("--roll-back", "go back to the model before the current one").conflicts("device"))
    .option("--json", "print the result as JSON")
    .addHelpText("after", "\nExample:\n  greywatch relearn --device 192.168.1.20")
    .action(run);
}
