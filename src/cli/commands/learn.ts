import { readdir } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { InputError } from "../../base/errors.js";
import { counted, formatCount } from "../../base/text.js";
import { spellSeconds } from "../../detect/words.js";
import { type LearnOptions, type LearnResult, learn } from "../../jobs/learn.js";
import { DEFAULT_METHOD } from "../../methods/methods.js";
import { saveModel } from "../../model/model-file.js";
import { addPair } from "../method-options.js";
import { checkModelOutput } from "../model-output.js";
import { addCommonOptions, numberIn } from "../options.js";
import { homeLine, incidentLines } from "../print-incidents.js";
import { alignCells, print, printJson, terminal } from "../terminal.js";
import { addHomeOption, addTrafficOptions, type TrafficFlags, trafficOptions } from "../traffic-options.js";

type Flags = LearnOptions & TrafficFlags & { output: string; state?: string; json?: boolean };

const DEVICES_SHOWN = 30;

function deviceLines(devices: LearnResult["devices"]): string[] {
  const busiest = devices.toSorted((one, other) => other.flows - one.flows).slice(0, DEVICES_SHOWN);
  const cells = busiest.map(({ address, mac = "", flows, peers: [first] }) => [
    `  ${address}`,
    mac,
    counted(flows, "flow"),
    first ? `most to ${first.peer}${first.interval ? `, every ${spellSeconds(first.interval)}` : ""}` : "",
  ]);
  const rest = devices.length - busiest.length;
  return [...alignCells(cells, 4), ...(rest > 0 ? [`  and ${formatCount(rest)} more, which --json lists`] : [])];
}

function printSummary({ method, flows, seconds, devices, homeNetworks, leftOut, check }: LearnResult, output: string) {
  if (leftOut.incidents.length > 0) {
    print(
      ...leftOut.incidents.flatMap(incidentLines),
      `The above already looks like an attack: ${counted(leftOut.flows, "flow")} left out. If it is harmless, add --trust-all.`,
    );
  }
  print(
    `Learnt ${counted(devices.length, "device")} from ${counted(flows, "flow")} over ${spellSeconds(seconds)}, with ${method}:`,
    ...deviceLines(devices),
    homeLine(homeNetworks),
    `On the last ${spellSeconds(check.seconds)}, set aside, it raised ${counted(check.incidents, "incident")}; the budget allows ${check.allowed}.`,
    `The model is saved as ${output}, which only you can read. Use it with: greywatch detect INPUT --model ${output}`,
  );
}

/** Beside the store lie its journal, its token and its models. */
async function filesOf(state: string): Promise<string[]> {
  return (await readdir(state, { recursive: true }).catch(() => [])).map((name) => join(state, name));
}

async function fromState(state: string, options: LearnOptions): Promise<LearnResult> {
  return (await import("../../sensor/site/models/learn-sample.js")).learnFromState(state, options);
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  const { state } = flags;
  if ((state === undefined) === (inputs.length === 0)) {
    throw new InputError("Give either recordings of your traffic, or a sensor's folder with --state.");
  }
  await checkModelOutput(flags.output, state === undefined ? inputs : await filesOf(state));
  const options = { ...flags, ...trafficOptions(flags), ...terminal };
  const result = await (state === undefined ? learn(inputs, options) : fromState(state, options));
  await saveModel(result.model, flags.output);
  if (flags.json) printJson({ ...result, model: flags.output });
  else printSummary(result, flags.output);
}

export function define(command: Command): void {
  command
    .argument("[input...]", 'benign traffic of your network; "-" is standard input')
    .requiredOption("-o, --output <model>", "the model file to write")
    .option("--state <folder>", "learn from the flows that a sensor has sampled, in place of inputs")
    .option("--false-alarms-per-day <n>", "the incidents a day that benign traffic may raise", numberIn(0, 1000), 1)
    .option("--method <name>", 'one of the methods in "greywatch train --help"', DEFAULT_METHOD)
    .option("--set <key=value>", "a setting of the method; may be repeated", addPair)
    .option("--trust-all", "learn also from what looks like an attack")
    .option("--quick", "simulate far less, for a first look")
    .action(run);
  addTrafficOptions(addHomeOption(command));
  addCommonOptions(command, "learn week.pcap -o home.gwm", "learn --state /var/lib/greywatch -o home.gwm");
}
