import type { Command } from "commander";
import { hub } from "../../fleet/hub/start.js";
import { openLog } from "../log.js";
import { addNatsOptions, addTrustOption, type FleetFlags, fleetSettingsOf } from "../nats-options.js";
import { standardOutput } from "../print-alerts.js";
import { announcePage, place, stopRequest } from "../service.js";

interface Flags extends FleetFlags {
  config?: string;
  state?: string;
  listen?: string;
  name?: string;
  json?: boolean;
}

async function run(flags: Flags): Promise<void> {
  const { config, name, state, listen, json = false } = flags;
  const log = openLog();
  const stopped = stopRequest();
  const settings = { name, state, page: { listen }, fleet: fleetSettingsOf(flags) };
  const starting = hub({ config, settings, log, outputs: (own) => [standardOutput(json, own)] });
  // A refusal is in the log and on the page.
  process.on("SIGHUP", () => void starting.then((started) => started.hub.follow({ do: "reload" })).catch(() => {}));
  const running = await starting;
  const { link, store } = running.hub;
  log.info(`The hub of ${link.server.label}. ${announcePage(running, store.folder)}`);
  await stopped;
  await running.close();
  log.info("Stopped.");
}

export function define(command: Command): void {
  addTrustOption(addNatsOptions(command))
    .option("--config <file.yaml>", "the settings, as for watch, which these options override; SIGHUP reloads them")
    .option("--state <folder>", "where the store is kept (default: ~/.local/state/greywatch/hub)")
    .option("--listen <[host:]port>", "where the page listens (default: 127.0.0.1:8470)", place)
    .option("--name <name>", "what its own notices call the hub (default: the host's name)")
    .option("--json", "print each alert as an EVE event")
    .addHelpText("after", "\nExample:\n  greywatch hub --nats tls://hub@nats.example.org:4222 --trust fleet.key.pub")
    .action(run);
}
