import type { Command } from "commander";
import { counted } from "../../base/text.js";
import { checkFleet, watch } from "../../fleet/index.js";
import type { Log } from "../../sensor/health.js";
import { loadSettings, type SettingsSource } from "../../sensor/settings/load.js";
import type { Watch } from "../../server/watch.js";
import { openLog } from "../log.js";
import { addNatsOptions, addTrustOption, type FleetFlags, fleetSettingsOf } from "../nats-options.js";
import { addCommonOptions, duration, nameList, numberIn } from "../options.js";
import { standardOutput } from "../print-alerts.js";
import { announcePage, keepHeapSmall, place, stopRequest } from "../service.js";
import { print, printJson, terminal } from "../terminal.js";
import { addHomeOption, addMeterOptions, type TrafficFlags } from "../traffic-options.js";

interface Flags extends FleetFlags, Omit<TrafficFlags, "netflow"> {
  interface?: string[];
  netflow?: string[];
  zeek?: string[];
  zep?: string[];
  read?: string;
  pace?: number;
  stay?: boolean;
  model?: string;
  config?: string;
  state?: string;
  listen?: string;
  name?: string;
  learnFor?: number;
  check?: boolean;
  sample?: boolean;
  json?: boolean;
}

const another =
  (parse: (text: string) => string = String) =>
  (text: string, earlier: string[] = []) => [...earlier, parse(text)];

function sourceOf(flags: Flags): SettingsSource {
  const { config, name, state, model, home, netflow, zeek, zep, read, pace, learnFor } = flags;
  // A recording may well be played beside a live sensor, which has the usual port.
  const listen = flags.listen ?? (read === undefined || config ? undefined : "127.0.0.1:0");
  const { tunnels, dedupe, vlans, sampling } = flags;
  // The option always has a value, which a live sensor must not make known.
  const seed = read === undefined ? undefined : flags.seed;
  const inputs = {
    interfaces: flags.interface,
    netflow,
    zeek,
    zep,
    read,
    pace,
    tunnels,
    dedupe,
    vlans,
    sampling,
    seed,
  };
  return {
    config,
    settings: { name, state, model, home, inputs, page: { listen }, site: { learnFor }, fleet: fleetSettingsOf(flags) },
  };
}

async function check(flags: Flags): Promise<void> {
  const settings = await loadSettings(sourceOf(flags));
  await checkFleet(settings);
  await (await import("../../server/rehearse.js")).rehearseStart(settings, terminal.note);
  if (flags.json) printJson({ valid: true });
  else print("The settings are valid.");
}

function announce(running: Watch, flags: Flags, log: Log): void {
  const { sensor } = running;
  const names = sensor.status().inputs.map(({ name }) => name);
  const isBrief = !sensor.isLive && !flags.stay && sensor.settings.inputs.pace === undefined;
  log.info(`Watching ${names.join(", ")}.${isBrief ? "" : ` ${announcePage(running, sensor.store.folder)}`}`);
}

async function run(flags: Flags): Promise<void> {
  if (flags.sample) return print(...(await import("../../sensor/settings/sample.js")).sampleLines());
  if (flags.check) return check(flags);
  keepHeapSmall();
  const log = openLog();
  const stopped = stopRequest();
  const outputs = (name: string) => [standardOutput(flags.json === true, name)];
  const starting = watch({ ...sourceOf(flags), log, outputs });
  // A refusal is in the log and on the page.
  process.on("SIGHUP", () => void starting.then(({ sensor }) => sensor.follow({ do: "reload" })).catch(() => {}));
  const running = await starting;
  try {
    announce(running, flags, log);
    await Promise.race([stopped, running.ended]);
    const { packets, flows } = running.sensor.status().totals;
    if (!running.sensor.isLive) log.info(`Read ${counted(packets, "packet")} in ${counted(flows, "flow")}.`);
    if (flags.stay) await stopped;
  } finally {
    await running.close();
  }
  log.info("Stopped.");
}

export function define(command: Command): void {
  command
    .option("-i, --interface <name>", "capture on this interface; may be repeated", nameList)
    .option("--netflow <[host:]port>", "collect NetFlow and IPFIX on this UDP port", another(place))
    .option("--zeek <conn.log>", "follow a Zeek log as it grows and rotates", another())
    .option("--zep <[host:]port>", "take IEEE 802.15.4 frames from a sniffer on this UDP port", another(place))
    .option("--read <capture>", "play a recording, and stop at its end")
    .option("--pace <n>", "play it n times faster than life (default: as fast as can be)", numberIn(0.001, 1e6))
    .option("--stay", "keep the page up after the recording has ended")
    .option("--model <file>", "the model to use (default: the learnt one, or else the built-in one)")
    .option("--learn-for <time>", "learn the site from this much of its traffic, such as 7d", duration)
    .option("--config <file.yaml>", "the settings, which these options override; SIGHUP reloads them")
    .option("--check", "try the settings, the model, the inputs, the ports and the files, and start nothing")
    .option("--sample", "print a commented file of all settings")
    .option("--state <folder>", "where the store is kept (default: ~/.local/state/greywatch)")
    .option("--listen <[host:]port>", "where the page listens (default: 127.0.0.1:8470)", place)
    .option("--name <name>", "what alerts call this sensor (default: the host's name)")
    .action(run);
  addTrustOption(addNatsOptions(command, "report to the hub on this NATS server")).option(
    "--offload",
    "have workers score the flows that pass the model's gate",
  );
  addCommonOptions(addMeterOptions(addHomeOption(command)), "watch --interface eth0", "watch --config greywatch.yaml");
}
