import type { Command } from "commander";
import { counted, formatCount } from "../../base/text.js";
import { DEFAULT_METER_SETTINGS, type MeterSettings } from "../../flow/settings.js";
import { type FlowsOptions, type FlowsResult, flows } from "../../jobs/flows.js";
import { addCommonOptions, nameList, numberIn } from "../options.js";
import { print, printJson, terminal } from "../terminal.js";
import { addTrafficOptions } from "../traffic-options.js";

type Flags = FlowsOptions & Partial<MeterSettings> & { output: string; json?: boolean };

const WEEK = 7 * 86400;

function listCounts(title: string, counts: Record<string, number> = {}): string[] {
  const entries = Object.entries(counts).map(([name, count]) => `${name} ${formatCount(count)}`);
  return entries.length === 0 ? [] : [`${title}: ${entries.join(", ")}`];
}

function describe(result: FlowsResult, output: string): string[] {
  const packets = `, from ${counted(result.ipPackets, "IP packet")} in ${counted(result.packets, "frame")}`;
  const rows = result.nodeRows === undefined ? counted(result.flows, "flow") : counted(result.nodeRows, "node window");
  return [
    `Wrote ${rows} to ${output}${result.ipPackets > 0 ? packets : ""}.`,
    ...listCounts("Labelled", result.labelled),
    ...listCounts("In no flow", result.skipped),
    ...listCounts("Odd, but kept", result.oddities),
  ];
}

async function run(inputs: string[], flags: Flags): Promise<void> {
  const { output, json, idleTimeout, activeTimeout, maxFlows, tunnels, vlans, dedupe, seed, ...options } = flags;
  const settings = { idleTimeout, activeTimeout, maxFlows, tunnels, vlans, dedupe, seed };
  const result = await flows(inputs, output, { ...options, settings, observer: terminal });
  if (json) printJson(result);
  else print(...describe(result, output));
}

export function define(command: Command): void {
  const { idleTimeout, activeTimeout, maxFlows } = DEFAULT_METER_SETTINGS;
  command
    .argument("<input...>", 'traffic files, in any order; "-" is standard input')
    .requiredOption("-o, --output <file>", "where to write the flows: .csv, .csv.gz or .parquet")
    .option("--nodes", "write a row for each node of an RPL network and each 10 s, instead of flows")
    .option("--context <n=prefix>", "a 6LoWPAN compression context, such as 0=fd00::/64 (default: learnt)", nameList)
    .option("--labels <file>", "label the flows from a list of class, attacker, victim, start and end")
    .option("--anonymise", "replace addresses and names with pseudonyms, keeping shared prefixes")
    .option("--key-file <file>", "anonymise with this secret, so that several runs agree")
    .option("--idle-timeout <seconds>", "end a flow after this much silence", numberIn(1, WEEK), idleTimeout)
    .option("--active-timeout <seconds>", "report a longer flow in slices", numberIn(1, WEEK), activeTimeout)
    .option("--max-flows <n>", "the most flows held at once", numberIn(16, 1e7, "whole number"), maxFlows)
    .action(run);
  addTrafficOptions(command);
  addCommonOptions(command, "flows home.pcap -o flows.csv", "flows lab.pcapng --labels attacks.csv -o train.parquet");
}
