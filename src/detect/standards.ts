// How flagged flows of each class are grouped, how many make an incident, and how they are summed up.
import { counted, formatBytes, formatCount } from "../base/text.js";
import { isMostlyPolling, isPlainGuessing } from "./doubt.js";
import { type Evidence, MOST_DISTINCT, PERIOD } from "./evidence.js";
import { domainStart } from "./history.js";
import { spellSeconds } from "./words.js";

export type FlowClass = "scan" | "flood" | "brute-force" | "beacon" | "exfiltration" | "unknown";

/** What the flows of a case share: their source, their destination, or a source and its peer. */
export type Grouping = "source" | "target" | "peer";

interface Standard {
  /** Flows are gathered in each of these ways until one has enough. */
  readonly groupings: readonly Grouping[];
  /** Seconds of quiet after which evidence that was not enough is dropped. */
  readonly patience: number;
  /** 1 or more is enough. `isLearnt` says that the device's habits are known. */
  weigh(evidence: Evidence, isLearnt: boolean): number;
  /** Where a harmless program can look the same: whether the evidence rules that out, and what to say until it does. */
  readonly doubt?: { isSettled(evidence: Evidence): boolean; readonly reason: string };
  sumUp(evidence: Evidence): string;
}

export const FLOOD_PACKETS = 1500;

const distinct = ({ size }: Set<number>, noun: string) =>
  size === 1 ? `one ${noun}` : `${size >= MOST_DISTINCT ? "at least " : ""}${formatCount(size)} ${noun}s`;
const hosts = (side: Evidence["sources"]) => (side.isOneHost ? "one host" : distinct(side.hosts, "host"));
const during = ({ seconds }: Evidence) => `in ${spellSeconds(seconds)}`;
const failed = ({ failures, flows }: Evidence) =>
  failures > flows / 2 ? `, ${Math.round((100 * failures) / flows)}% of them unanswered or refused` : "";
/** Zeek counts no packet whose checksum is wrong, so a flow may have none. */
const amount = ({ packets, flows }: Evidence) =>
  `${packets < flows ? "" : `${counted(packets, "packet")} in `}${counted(flows, "flow")}`;
const peer = ({ query }: Evidence) => (query ? `${query.slice(domainStart(query))} through DNS` : "one peer");
const hours = ({ periods, seconds }: Evidence) => Math.min(periods.size * PERIOD * 1.5, seconds) / 3600;

export const STANDARDS: Readonly<Record<FlowClass, Standard>> = {
  scan: {
    groupings: ["source"],
    patience: 900,
    weigh: ({ flows, targets }) => Math.min(flows, targets.hosts.size * targets.ports.size) / 20,
    sumUp: (all) => `${distinct(all.targets.ports, "port")} on ${hosts(all.targets)} ${during(all)}${failed(all)}`,
  },
  flood: {
    groupings: ["target"],
    patience: 60,
    weigh: (all) =>
      isMostlyPolling(all) ? all.bulk / FLOOD_PACKETS : Math.max(all.flows / 100, all.packets / FLOOD_PACKETS),
    sumUp: (all) => `${amount(all)} from ${hosts(all.sources)} ${during(all)}`,
  },
  "brute-force": {
    groupings: ["source", "target"],
    patience: 600,
    weigh: ({ flows }) => flows / 10,
    doubt: {
      isSettled: isPlainGuessing,
      reason: "this may be password guessing, but a program that polls or retries on a timer looks the same",
    },
    sumUp: (all) =>
      `${counted(all.flows, "connection")} from ${hosts(all.sources)} to ${hosts(all.targets)} ${during(all)}`,
  },
  beacon: {
    groupings: ["peer"],
    patience: 3600,
    weigh: (all, isLearnt) => hours(all) / (isLearnt ? 1 : 2),
    sumUp: (all) =>
      `${counted(all.flows, "flow")} to ${peer(all)}, kept up for ${spellSeconds(all.seconds)}${failed(all)}`,
  },
  exfiltration: {
    groupings: ["peer"],
    patience: 1800,
    weigh: ({ bytes, flows }) => Math.max(bytes / 500_000, flows / 100),
    sumUp: (all) =>
      `${formatBytes(all.bytes)} sent to ${peer(all)} ${during(all)}, and ${formatBytes(all.receivedBytes)} received`,
  },
  unknown: {
    groupings: ["source"],
    patience: 1200,
    weigh: ({ flows, packets, seconds }) => Math.max(flows / 25, Math.min(packets / 60, seconds / 240)),
    sumUp: (all) => `${counted(all.flows, "unusual flow")} to ${hosts(all.targets)} ${during(all)}`,
  },
};

/** Which of our classes the attack names of the public data sets are. */
const SYNONYMS: readonly (readonly [RegExp, FlowClass])[] = [
  [/scan|probe|recon/i, "scan"],
  [/dos|flood/i, "flood"],
  [/brute|password|patator/i, "brute-force"],
  [/beacon|c&c|^bot/i, "beacon"],
  [/exfil|theft/i, "exfiltration"],
];

export const flowClassOf = (verdict: string) => SYNONYMS.find(([names]) => names.test(verdict))?.[1] ?? "unknown";
