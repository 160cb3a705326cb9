import { type Command, InvalidArgumentError } from "commander";
import { parseSize } from "../../base/units.js";
import { type WorkerOptions, worker } from "../../fleet/worker.js";
import { openLog } from "../log.js";
import { addNatsOptions } from "../nats-options.js";
import { numberIn } from "../options.js";

function size(text: string): number {
  const bytes = parseSize(text);
  if (bytes === undefined) throw new InvalidArgumentError("Give a size such as 500MB or 2GB.");
  return bytes;
}

/** It has no state, so a signal may simply end it: its job goes to another worker. */
async function run(flags: WorkerOptions): Promise<void> {
  await worker({ ...flags, log: openLog() });
}

export function define(command: Command): void {
  addNatsOptions(command)
    .option("--threads <n>", "threads for a research job (default: all cores)", numberIn(1, 1024, "whole number"))
    .option("--cache <size>", "memory for tables between jobs, and as much for sensors' models (default: 1GB)", size)
    .addHelpText(
      "after",
      "\nExample:\n  greywatch worker --nats tls://worker@nats.example.org:4222\n  greywatch worker --nats tls://scorer@nats.example.org:4222",
    )
    .action(run);
}
