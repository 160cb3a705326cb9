import { TemporaryFolder } from "../base/temporary-folder.js";
import type { Offload } from "../detect/offload.js";
import { type Log, SILENT } from "../sensor/health.js";
import type { Output } from "../sensor/outputs/output.js";
import type { Scribe } from "../sensor/scribe.js";
import { Sensor } from "../sensor/sensor.js";
import { loadSettings, type SettingsSource } from "../sensor/settings/load.js";
import type { Settings } from "../sensor/settings/settings.js";
import { defaultStateFolder } from "../sensor/state-folder.js";
import { checkInputs } from "../sensor/tuning.js";
import { openState } from "./open-state.js";
import { portOf, rehearsePage, type Served, serve } from "./serve.js";
import { startOrUndo, type Undoing } from "./undoing.js";

export interface WatchOptions extends SettingsSource {
  /** By default nothing is logged. */
  readonly log?: Log;
  /** Gives outputs besides those that the settings name. It is told the sensor's name. */
  readonly outputs?: (name: string) => readonly Output[];
}

/** A sensor's link to a fleet, if its settings ask for one. */
export type OpenUplink = (
  settings: Settings,
  scribe: Scribe,
) => Promise<{ offload?: Offload; join(sensor: Sensor): void; close(): Promise<void> } | undefined>;

export interface Watch extends Served {
  readonly sensor: Sensor;
  /**
   * Resolves when a recording has been played and its alerts have gone out, or when the sensor has been closed.
   * The page stays up until `close`.
   */
  readonly ended: Promise<void>;
}

/** A recording that is given no folder leaves nothing among the history of the real network. */
export function stateFolderOf({ state, inputs }: Settings, undoing: Undoing): string {
  if (state !== undefined || inputs.read === undefined) return state ?? defaultStateFolder();
  return undoing.use(new TemporaryFolder()).path;
}

async function start(options: WatchOptions, openUplink: OpenUplink | undefined, undoing: Undoing): Promise<Watch> {
  const { log = SILENT, outputs } = options;
  const readSettings = () => loadSettings(options);
  const settings = await readSettings();
  checkInputs(settings);
  const scribe = await openState(stateFolderOf(settings, undoing), log, undoing);
  // A second sensor with the same settings must fail before it takes the first one's firewall table or broker session.
  await rehearsePage(settings.page, scribe.store.folder);
  const closed = new Promise<void>((resolve) => undoing.add(resolve));
  const uplink = await openUplink?.(settings, scribe);
  undoing.add(() => uplink?.close());
  const sensor = await Sensor.open(settings, { scribe, readSettings, offload: uplink?.offload });
  undoing.add(() => sensor.close());
  for (const output of outputs?.(settings.name) ?? []) sensor.outputs.add(output);
  uplink?.join(sensor);
  await sensor.start();
  const served = await serve(sensor, settings.page, log);
  undoing.add(served.close);
  sensor.ownTraffic.page = portOf(served.url);
  const close = () => undoing.run();
  const ended = sensor.isLive ? closed.then(close) : sensor.play();
  // A caller that never asks how it ended must not be ended by that.
  ended.catch(() => {});
  return { ...served, sensor, ended, close };
}

/** Starts a sensor and its page. The library's `watch`, in src/fleet, gives it the means to join a fleet. */
export function watch(options: WatchOptions, openUplink?: OpenUplink): Promise<Watch> {
  return startOrUndo((undoing) => start(options, openUplink, undoing));
}
