import { COUNTER_NAMES, Count, RECENT_SECONDS } from "./counters.js";
import type { Dodag } from "./dodag.js";
import { addressOf } from "./node-names.js";

const MOST_NAMES = 64;

/** The last few names met, each with its time. */
class RecentNames {
  private times: Map<string, number> | undefined;

  has(name: string): boolean {
    return this.times?.has(name) ?? false;
  }

  /** Whether the name is new. */
  meet(name: string, time: number): boolean {
    this.times ??= new Map();
    const isNew = !this.times.has(name);
    if (isNew && this.times.size === MOST_NAMES) this.times.delete(oldest(this.times));
    this.times.set(name, time);
    return isNew;
  }

  countSince(since: number): number {
    let count = 0;
    if (this.times) for (const time of this.times.values()) if (time >= since) count++;
    return count;
  }
}

function oldest(times: Map<string, number>): string {
  let found = "";
  let foundTime = Number.POSITIVE_INFINITY;
  times.forEach((time, name) => {
    if (time >= foundTime) return;
    found = name;
    foundTime = time;
  });
  return found;
}

/** What is known of one link address. NaN is unknown. Other nodes are held by name, so that any can be forgotten. */
export class RadioNode {
  /** Counts of the open window. */
  readonly counts = new Float32Array(COUNTER_NAMES.length);
  /** Counts of all closed windows, faded by their age at `recentAt`. */
  readonly recent = new Float32Array(COUNTER_NAMES.length);
  private recentAt = Number.NEGATIVE_INFINITY;
  isInWindow = false;

  firstHeard = Number.NaN;
  lastHeard = Number.NaN;
  firstInWindow = Number.NaN;
  sequence = Number.NaN;
  sequenceAt = Number.NaN;

  dodag: Dodag | undefined;
  version = Number.NaN;
  dtsn = Number.NaN;
  /** The last finite rank that it advertised. */
  rank = Number.NaN;
  usualRank = Number.NaN;
  lowestRank = Number.NaN;
  highestRank = Number.NaN;
  /** At its last DIO: its rank less its parent's. */
  rankOverParent = Number.NaN;
  /** At its last packet with an RPL option: the rank there less the advertised one. */
  rankUnderstated = Number.NaN;
  isDetached = false;
  parent: string | undefined;
  children = 0;
  /** Data packets dropped since it last passed one on. */
  dropRun = 0;
  lastForwardedData = Number.NEGATIVE_INFINITY;
  /** When it last sent a neighbour a frame that a snap length cut, which may have been any packet. */
  lastCutAt = Number.NEGATIVE_INFINITY;

  readonly neighbours = new RecentNames();
  /** Source addresses, other than its own, of packets that began here. */
  readonly identities = new RecentNames();
  readonly droppedSources = new RecentNames();
  private made: { prefix: Uint8Array | undefined; address: Int32Array } | undefined;

  constructor(readonly name: string) {}

  get isRoot(): boolean {
    return this.dodag?.root === this.name;
  }

  get address(): Int32Array {
    const { dodag } = this;
    if (dodag?.root === this.name) return dodag.rootAddress;
    if (!this.made || this.made.prefix !== dodag?.prefix) {
      this.made = { prefix: dodag?.prefix, address: addressOf(this.name, dodag?.prefix) };
    }
    return this.made.address;
  }

  /** How much it has sent of late. */
  get activity(): number {
    return this.recent[Count.frames] + this.counts[Count.frames];
  }

  addWindowToRecent(windowEnd: number): void {
    const kept = Math.exp(-Math.abs(windowEnd - this.recentAt) / RECENT_SECONDS);
    const { counts, recent } = this;
    for (let index = 0; index < counts.length; index++) {
      const faded = recent[index] * kept;
      recent[index] = (faded < 0.01 ? 0 : faded) + counts[index];
    }
    this.recentAt = windowEnd;
  }

  clearWindow(): void {
    this.counts.fill(0);
    this.isInWindow = false;
    this.firstInWindow = this.lowestRank = this.highestRank = Number.NaN;
  }
}

/** What the watchers of forwarding, routing and identity ask of the table of nodes. */
export interface Nodes {
  find(name: string | undefined): RadioNode | undefined;
  /** Counts toward the open window, and so gives the node a row in it. */
  count(node: RadioNode, counter: number, amount?: number): void;
}
