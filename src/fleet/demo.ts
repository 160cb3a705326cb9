import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { wallTime } from "../base/clock.js";
import { TemporaryFolder } from "../base/temporary-folder.js";
import { DEFAULT_SEED } from "../jobs/run-options.js";
import type { DemoOptions } from "../server/demo.js";
import { startOrUndo, type Undoing } from "../server/undoing.js";
import type { Watch } from "../server/watch.js";
import { commonAttack, recordSite, SITE_SECONDS, SITES } from "./demo-sites.js";
import type { RunningHub } from "./hub/start.js";
import { hub, watch, worker } from "./index.js";
import { LocalServer } from "./local-server.js";

export interface FleetDemo extends RunningHub {
  /** Resolves once the recordings have been played, and the hub has their incidents. */
  readonly ended: Promise<void>;
}

const POLL_MS = 100;
const MOST_POLLS = 600;

async function played(sensors: readonly Watch[], { hub }: RunningHub, signal: AbortSignal): Promise<void> {
  await Promise.all(sensors.map(({ ended }) => ended));
  const lags = ({ sensor }: Watch) =>
    hub.store.incidents.count({ sensor: sensor.settings.name, isOpen: false }) < sensor.store.incidents.count();
  for (let poll = 0; poll < MOST_POLLS && !signal.aborted && sensors.some(lags); poll++) await sleep(POLL_MS);
  if (!signal.aborted) await hub.catchUp();
}

async function start(options: DemoOptions, undoing: Undoing): Promise<FleetDemo> {
  const { seed = DEFAULT_SEED, listen = "127.0.0.1:0", seconds, outputs, note } = options;
  const folder = undoing.use(new TemporaryFolder()).path;
  const server = await new LocalServer({ folder, sensors: SITES.map(({ name }) => name) }).start();
  undoing.add(() => server.stop());
  const settingsOf = (name: string) => ({ name, state: join(folder, name), fleet: { nats: server.urlOf(name) } });
  const centre = await hub({ settings: { ...settingsOf("hub"), page: { listen } }, outputs });
  undoing.add(centre.close);
  undoing.add((await worker({ nats: server.urlOf("scorer"), threads: 1 })).close);
  note?.(`Started nats-server on 127.0.0.1:${server.port}, a hub and a worker.`);

  const since = Math.floor(wallTime()) - SITE_SECONDS;
  const { attacker, frames } = commonAttack(since, seed);
  const captureOf = (name: string) => join(folder, `${name}.pcap`);
  for (const [place, site] of SITES.entries())
    await recordSite(captureOf(site.name), site, seed + place, since, frames);
  note?.(`Simulated three sites. Each suffers an attack of its own, and ${attacker} guesses passwords at all.`);

  const sensors: Watch[] = [];
  for (const { name } of SITES) {
    const { fleet, ...settings } = settingsOf(name);
    const inputs = { read: captureOf(name), pace: seconds && SITE_SECONDS / seconds };
    const own = { page: { listen: 0 }, inputs, fleet: { ...fleet, offload: true, heartbeat: 2 } };
    const sensor = await watch({ settings: { ...settings, ...own } });
    undoing.add(sensor.close);
    sensors.push(sensor);
  }
  const closing = new AbortController();
  undoing.add(() => closing.abort());
  const ended = played(sensors, centre, closing.signal);
  // A caller that never asks how it ended must not be ended by that.
  ended.catch(() => {});
  return { ...centre, ended, close: () => undoing.run() };
}

/** Starts a NATS server, a hub, a worker and three sensors of simulated sites, all on loopback. It leaves no file behind. */
export const demoFleet = (options: DemoOptions = {}) => startOrUndo((undoing) => start(options, undoing));
