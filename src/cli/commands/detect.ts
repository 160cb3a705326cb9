import { stat } from "node:fs/promises";
import type { Command } from "commander";
import { InputError } from "../../base/errors.js";
import { handBack, type InputFile, openInput } from "../../base/input-file.js";
import { checkOutput } from "../../base/output-file.js";
import { toEve } from "../../detect/eve.js";
import type { ReportTargets } from "../../report/write.js";
import { refuseOtherKinds, trafficKind } from "../../wire/sources.js";
import type { RowFlags } from "../detect-rows.js";
import { loadWithinBudget, rowBudgetOption } from "../model-options.js";
import { addCommonOptions, addReportOptions } from "../options.js";
import { findingsLines, homeLine } from "../print-incidents.js";
import { print, terminal } from "../terminal.js";
import { addHomeOption, addTrafficOptions, type TrafficFlags, trafficOptions } from "../traffic-options.js";

interface Flags extends RowFlags, ReportTargets, Omit<TrafficFlags, "seed"> {
  advice?: string;
  writeAdvice?: string;
}

/** The inputs, if they are traffic. */
async function asTraffic(paths: string[], flags: Flags): Promise<(string | InputFile)[] | undefined> {
  const [path, ...others] = paths;
  if ((await stat(path).catch(() => undefined))?.isDirectory()) {
    if (flags.model) return undefined;
    throw new InputError(`${path} is a folder. For traffic, name its files. For tables, add --model FILE.`);
  }
  const input = await openInput(path);
  if (flags.netflow || trafficKind(input.head) || (input.head.length === 0 && !flags.model)) return [input, ...others];
  handBack(input);
  if (!flags.model) refuseOtherKinds(input);
  return undefined;
}

const wantsReport = ({ report, figures }: Flags) => report !== undefined || figures !== undefined;

async function detectInTraffic(inputs: (string | InputFile)[], flags: Flags): Promise<void> {
  if (flags.output) throw new InputError("-o writes a table's verdicts. To keep incidents, use --json > FILE.");
  const data = inputs.map((input) => (typeof input === "string" ? input : input.path));
  const read = [...data, flags.model ?? [], flags.advice ?? []].flat();
  if (wantsReport(flags)) await (await import("../../report/write.js")).checkTargets(flags, read);
  const { detectTraffic } = await import("../../jobs/detect-traffic.js");
  const findings = await detectTraffic(inputs, {
    ...trafficOptions(flags),
    overview: wantsReport(flags),
    model: flags.model ? await loadWithinBudget(flags.model, flags) : undefined,
    advice: flags.advice ? await (await adviceFiles()).readClassAdvice(flags.advice, terminal) : undefined,
  });
  if (wantsReport(flags))
    await (await import("../../report/index.js")).reportDetection(findings, { ...flags, data, inputs: read });
  if (!flags.json) return print(...findingsLines(findings));
  terminal.note(homeLine(findings.homeNetworks));
  for (const incident of findings.incidents) print(JSON.stringify(toEve(incident)));
}

const adviceFiles = () => import("../../detect/class-advice-file.js");

async function run(paths: string[], flags: Flags): Promise<void> {
  if (flags.writeAdvice) {
    const data = paths.length > 0 ? await (await import("../../table/paths.js")).expandPaths(paths) : [];
    await checkOutput(flags.writeAdvice, [...data, flags.model ?? [], flags.advice ?? []].flat());
    await (await adviceFiles()).writeClassAdvice(flags.writeAdvice);
    if (paths.length === 0)
      return terminal.note(`Wrote the advice to ${flags.writeAdvice}. Edit it, and pass it with --advice.`);
  }
  if (paths.length === 0) throw new InputError("Name a capture, a Zeek log or a table.");
  const traffic = await asTraffic(paths, flags);
  if (!traffic && wantsReport(flags)) {
    throw new InputError(
      'A report shows incidents in traffic. For a labelled table, use "greywatch evaluate --report".',
    );
  }
  await (traffic ? detectInTraffic(traffic, flags) : (await import("../detect-rows.js")).detectInRows(paths, flags));
}

export function define(command: Command): void {
  command
    .argument("[input...]", 'traffic ("-" is standard input); or tables, or folders of them')
    .option("--model <file>", "the model to use (default: the built-in one, which reads traffic)")
    .option("-o, --output <file>", "write each row's verdict on a table to a .csv, .csv.gz or .parquet file")
    .option("--advice <file>", "a table of class and advice, in place of ours")
    .option("--write-advice <file>", "write our advice as such a table")
    .addOption(rowBudgetOption())
    .action(run);
  addTrafficOptions(addHomeOption(addReportOptions(command)));
  addCommonOptions(command, "detect home.pcap", "detect today.csv --model flows.gwm -o verdicts.csv");
}
