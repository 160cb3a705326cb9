import { combine } from "../../flow/hash.js";
import { F } from "../../flow/schema.js";
import type { DeviceProfile, Site } from "../../model/traffic.js";
import { type Annotated, H } from "../history.js";
import { FLOOD_PACKETS, type FlowClass } from "../standards.js";

/** An upload to a usual peer is a habit up to this many times the most that the device was seen to send. */
const VOLUME_MARGIN = 4;
/** Intervals within this ratio of each other are one rhythm. */
const RHYTHM_STEP = 1.15;
/** Intervals that stray by more than this share make no rhythm. */
const MOST_JITTER = 0.3;

/** The seconds between a flow's heartbeats or else between such flows, if they are regular; otherwise NaN. */
export function rhythmOf({ batch: { features } }: Annotated, row: number): number {
  if (features[F.burst_jitter][row] < MOST_JITTER) return features[F.burst_interval][row];
  return features[F.service_jitter][row] < MOST_JITTER ? features[F.service_interval][row] : Number.NaN;
}

/** A peer with no name is known by its port and rhythm. */
export const rhythmTie = (port: number, interval: number) =>
  combine(port, Math.round(Math.log(interval) / Math.log(RHYTHM_STEP)));

/** The habits of a site's devices, for looking up. */
export class SiteProfile {
  readonly #devices: ReadonlyMap<number, DeviceProfile>;
  readonly #ties: ReadonlySet<number>;

  constructor({ devices }: Pick<Site, "devices">) {
    this.#devices = new Map(devices.map((device) => [device.key, device]));
    this.#ties = new Set(devices.flatMap(({ key, ties }) => [key, ...ties]));
  }

  /** Whether the key is that of a known device, or of one of its ties. */
  has(key: number): boolean {
    return this.#ties.has(key);
  }

  /** Whether the site model is to judge the flow: one that a known device opened, or one to it from outside. */
  covers(flows: Annotated, row: number): boolean {
    const { batch, keys, history } = flows;
    if (!this.#devices.has(history[H.inbound][row] === 1 ? keys.target[row] : keys.device[row])) return false;
    // A site model has met few floods that are a single flow, and the built-in model hundreds.
    const mayBeFlood = batch.features[F.src_packets][row] >= FLOOD_PACKETS && history[H.outbound][row] === 0;
    return !mayBeFlood || this.isHabit(flows, row);
  }

  /** A habit is no beacon, and neither a leak nor a novelty while it keeps to its size. */
  excuses(name: FlowClass, flows: Annotated, row: number): boolean {
    const device = this.#devices.get(flows.keys.device[row]);
    if (!device || !this.isHabit(flows, row)) return false;
    if (name === "beacon") return true;
    const isUsualSize = this.isUsualSize(device.key, flows.history[H.peer_sent_bytes][row]);
    return (name === "exfiltration" || (name === "unknown" && flows.history[H.outbound][row] === 1)) && isUsualSize;
  }

  /** Whether a known device may send this much to one peer outside. */
  isUsualSize(device: number, bytes: number): boolean {
    return bytes <= VOLUME_MARGIN * (this.#devices.get(device)?.mostSent ?? 0);
  }

  isHabit(flows: Annotated, row: number): boolean {
    const { keys, history } = flows;
    if (this.#ties.has(keys.peer[row])) return true;
    const interval = rhythmOf(flows, row);
    return history[H.peer_named][row] !== 1 && interval > 0 && this.#ties.has(rhythmTie(keys.port[row], interval));
  }
}
