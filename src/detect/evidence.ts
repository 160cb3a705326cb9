import { DST, formatAddress, formatMac, SRC } from "../flow/address.js";
import { hashAddress } from "../flow/hash.js";
import { F } from "../flow/schema.js";
import type { Party } from "./detector.js";
import { type Annotated, H, SNAPSHOT } from "./history.js";
import { couldBePoll, isBulky, isRushed } from "./polling.js";

/** Distinct hosts and ports are counted up to this. */
export const MOST_DISTINCT = 65_536;
/** Activity is counted in periods of this many seconds. */
export const PERIOD = 600;
const MANY_PORTS = 4096;
const MOST_PERIODS = 1024;
/** The lead, as a share of the flows, of an address that has nine in ten of them. */
const NEARLY_ALL = 0.8;

/** The hosts on one side of some flows, and the one that most of them have (Boyer and Moore's vote). */
class Side {
  readonly hosts = new Set<number>();
  readonly ports = new Set<number>();
  readonly #words = new Int32Array(4);
  leader = 0;
  #lead = 0;
  #flows = 0;
  #mac = Number.NaN;
  #macLead = 0;
  #port = 0;
  /** Marks the same as `ports`, once that has outgrown the cache. */
  #hasPort: Uint8Array | undefined;
  #name: string | undefined;

  add(addresses: Int32Array, at: number, port: number, mac: number, name?: string): void {
    const host = hashAddress(0, addresses, at);
    if ((host !== this.leader || this.#flows === 0) && this.hosts.size < MOST_DISTINCT) this.hosts.add(host);
    if (port !== this.#port || this.#flows === 0) this.#addPort(port);
    if (this.#lead === 0) {
      this.leader = host;
      for (let word = 0; word < 4; word++) this.#words[word] = addresses[at + word];
      this.#name = name;
    }
    this.#lead += host === this.leader ? 1 : -1;
    if (this.#macLead === 0) this.#mac = mac;
    this.#macLead += Object.is(mac, this.#mac) ? 1 : -1;
    this.#port = port;
    this.#flows++;
  }

  #addPort(port: number): void {
    if (this.#hasPort?.[port]) return;
    this.ports.add(port);
    if (this.ports.size < MANY_PORTS) return;
    this.#hasPort ??= new Uint8Array(1 << 16);
    this.#hasPort[port] = 1;
  }

  /** Whether one host has nearly all the flows. The others are then bystanders that were caught up. */
  get isOneHost(): boolean {
    return this.#lead >= NEARLY_ALL * this.#flows;
  }

  get party(): Party {
    return {
      address: formatAddress(this.#words, 0),
      mac: this.#mac > 0 && this.#macLead >= NEARLY_ALL * this.#flows ? formatMac(this.#mac) : undefined,
      name: this.#name,
      port: this.ports.size === 1 && this.#port > 0 ? this.#port : undefined,
      hosts: this.isOneHost ? undefined : this.hosts.size,
    };
  }
}

/** Flagged flows that belong together. */
export class Evidence {
  readonly sources = new Side();
  readonly targets = new Side();
  flows = 0;
  /** Of the sources. */
  packets = 0;
  bytes = 0;
  /** The packets of flows that have more than any poll. */
  bulk = 0;
  receivedBytes = 0;
  handshakes = 0;
  /** The handshakes after which the source is not known to have sent anything. */
  knocks = 0;
  failures = 0;
  /** The flows that came from outside, and those that a program on a timer might have made. */
  inbound = 0;
  polls = 0;
  /** Whether a service was ever called faster than by a timer. */
  isRushed = false;
  /** The durations of the connections that were set up. */
  connectedSeconds = 0;
  /** The flows in which a login was seen to be refused, and whether their sizes differ. */
  refusals = 0;
  refusalsDiffer = false;
  firstSeen = Number.POSITIVE_INFINITY;
  lastSeen = Number.NEGATIVE_INFINITY;
  protocol = 0;
  flowId = 0;
  /** The name in the latest DNS question. */
  query: string | undefined;
  /** The periods in which a flow was active. */
  readonly periods = new Set<number>();
  #scores = 0;
  #refusedBytes = 0;
  /** What has been counted of flows that are still open. */
  #open: Map<number, readonly number[]> | undefined;

  add({ batch, history }: Annotated, row: number, score: number): void {
    const { features, addresses } = batch;
    const id = batch.id[row];
    const packets = features[F.src_packets][row] || 0;
    const bytes = features[F.src_bytes][row] || 0;
    const received = features[F.dst_bytes][row] || 0;
    const connected = features[F.handshake][row] === 1 ? features[F.duration][row] || 0 : 0;
    const poll = +couldBePoll(batch, row);
    const bulk = isBulky(batch, row) ? packets : 0;
    const counted = this.#open?.get(id);
    this.packets += packets - (counted?.[0] ?? 0);
    this.bytes += bytes - (counted?.[1] ?? 0);
    this.receivedBytes += received - (counted?.[2] ?? 0);
    this.connectedSeconds += connected - (counted?.[3] ?? 0);
    this.polls += poll - (counted?.[4] ?? 0);
    this.bulk += bulk - (counted?.[5] ?? 0);
    this.#cover(batch.firstSeen[row], batch.lastSeen[row]);
    if (batch.endReason[row] !== SNAPSHOT) this.#open?.delete(id);
    else if ((this.#open?.size ?? 0) < MOST_DISTINCT)
      this.#open = (this.#open ?? new Map()).set(id, [packets, bytes, received, connected, poll, bulk]);
    if (features[F.refused_logins][row] > 0 && batch.endReason[row] !== SNAPSHOT)
      this.#addRefusal(features[F.src_first_payload][row]);
    if (counted) return;
    if (this.flows++ === 0) this.flowId = id;
    this.#scores += score;
    this.query = batch.dnsQuery[row];
    this.protocol = features[F.protocol][row];
    this.handshakes += +(features[F.handshake][row] === 1);
    this.knocks += +(features[F.handshake][row] === 1 && !features[F.src_payload_bytes][row]);
    this.failures += +(features[F.handshake][row] === 0 || features[F.answered][row] === 0);
    this.inbound += history[H.inbound][row];
    this.isRushed ||= isRushed(batch, row);
    this.sources.add(addresses, 8 * row + SRC, batch.srcPort[row], batch.srcMac[row]);
    this.targets.add(addresses, 8 * row + DST, batch.dstPort[row], batch.dstMac[row], batch.dstName[row]);
  }

  get seconds(): number {
    return this.lastSeen - this.firstSeen;
  }

  get score(): number {
    return this.#scores / this.flows;
  }

  /** Seconds from this evidence to that time span; 0 if they overlap. */
  gapTo(firstSeen: number, lastSeen: number): number {
    return Math.max(0, firstSeen - this.lastSeen, this.firstSeen - lastSeen);
  }

  #addRefusal(bytes: number): void {
    if (this.refusals++ > 0 && bytes !== this.#refusedBytes) this.refusalsDiffer = true;
    this.#refusedBytes = bytes;
  }

  #cover(firstSeen: number, lastSeen: number): void {
    this.firstSeen = Math.min(this.firstSeen, firstSeen);
    this.lastSeen = Math.max(this.lastSeen, lastSeen);
    for (
      let period = Math.floor(firstSeen / PERIOD);
      period * PERIOD <= lastSeen && this.periods.size < MOST_PERIODS;
    ) {
      this.periods.add(period++);
    }
  }
}
