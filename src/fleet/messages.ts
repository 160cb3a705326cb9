// What a sensor tells its hub. The hub believes none of it unchecked: unknown fields are dropped, and long texts cut.
import { z } from "zod";
import { INCIDENT_CLASSES, type IncidentClass } from "../detect/classes.js";
import { type IncidentFlow, type News, NOTICE_TOPICS, type TrafficPoint } from "../sensor/records.js";
import type { MeshNode, Status } from "../sensor/status.js";
import { DIGEST } from "./nats/shapes.js";

export const MOST_FLOWS = 100;
export const MOST_NODES = 1000;
const MOST_DETAILS = 20_000;
/** The year 9999: no later time can be written as a date. */
const END_OF_TIME = 253_402_300_799;

const cut = (length: number) => z.string().transform((given) => given.slice(0, length).toWellFormed());
const [word, text] = [cut(300), cut(4000)];
const few = <Item extends z.ZodType>(item: Item, most = 64) => z.array(item).transform((items) => items.slice(0, most));
const id = z.string().regex(/^[!-~]{1,128}$/);
const time = z.number().min(0).max(END_OF_TIME);
/** JSON has null for a number that is missing. */
const amount = z
  .number()
  .min(0)
  .max(1e30)
  .nullable()
  .transform((given) => given ?? 0);
const perhaps = z
  .number()
  .nullable()
  .transform((given) => given ?? undefined)
  .optional();
const severity = z.literal([1, 2, 3]);
const incidentClass = z.enum(Object.keys(INCIDENT_CLASSES) as IncidentClass[]);
const outcome = z.enum(["notified", "dry-run", "blocked", "limited", "hooked", "off-path", "spared", "failed"]);
const action = z.enum(["notify", "rate-limit", "block", "quarantine", "hook"]);
const key = { sensor: word, id };

const party = z.object({ address: word, mac: word.optional(), name: word.optional(), port: perhaps, hosts: perhaps });

const incident = z.object({
  ...key,
  revision: z.int().min(1),
  class: incidentClass,
  detector: word,
  verdict: word.optional(),
  severity,
  suspect: party,
  victim: party.optional(),
  sourceProven: z.boolean(),
  inDoubt: z.boolean().optional(),
  protocol: perhaps,
  firstSeen: time,
  lastSeen: time,
  score: z.number().min(0).max(1.001),
  flows: amount,
  packets: amount,
  bytes: amount,
  flowId: perhaps,
  reasons: few(text),
  advice: few(text),
  isOpen: z.boolean(),
  review: z.enum(["new", "acknowledged", "false-alarm", "silenced"]),
  response: z.object({ action, outcome, why: text.optional(), block: id.optional() }).optional(),
  suspectDevice: id.optional(),
  victimDevice: id.optional(),
  input: word.optional(),
});

const device = z.object({
  ...key,
  mac: word.optional(),
  vendor: word.optional(),
  label: word.optional(),
  names: few(word),
  addresses: few(word),
  firstSeen: time,
  lastSeen: time,
  flows: amount,
  sentBytes: amount,
  receivedBytes: amount,
  digest: word,
  isQuiet: z.boolean().optional(),
  hasDrifted: z.boolean().optional(),
});

const block = z.object({
  ...key,
  action: action.exclude(["notify"]),
  target: word,
  outcome,
  why: text,
  incident: id.optional(),
  since: time,
  until: time,
  liftedAt: time.optional(),
});

const silence = z.object({
  ...key,
  class: incidentClass,
  device: word,
  peer: word.optional(),
  incident: id,
  since: time,
  until: time,
});

function isSmall(value: unknown): boolean {
  try {
    const json = JSON.stringify(value);
    // Few brackets cannot nest deeper than SQLite reads.
    return json.length <= MOST_DETAILS && json.split(/[[{]/).length <= 500;
  } catch {
    return false;
  }
}

const notice = z.object({
  ...key,
  // Only the hub sees all sensors.
  topic: z.enum(NOTICE_TOPICS).exclude(["campaign", "quiet-sensor"]),
  time,
  severity: severity.optional(),
  text,
  device: word.optional(),
  details: z
    .record(z.string(), z.unknown())
    .transform((given) => (isSmall(given) ? given : undefined))
    .optional(),
});

const news = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("incident"), change: z.enum(["open", "update", "close"]), incident }),
  z.object({ kind: z.literal("notice"), notice }),
  z.object({ kind: z.literal("device"), device }),
  z.object({ kind: z.literal("block"), block }),
  z.object({ kind: z.literal("silence"), silence }),
]);

const flow = z.object({
  firstSeen: time,
  lastSeen: time,
  srcIp: word,
  srcPort: perhaps,
  dstIp: word,
  dstPort: perhaps,
  protocol: amount,
  srcPackets: perhaps,
  dstPackets: perhaps,
  srcBytes: perhaps,
  dstBytes: perhaps,
  dstName: word.optional(),
  communityId: word.optional(),
});

/** An entry of a sensor's journal. A message in the stream is a list of them. */
export interface Dispatch {
  readonly writer: string;
  readonly number: number;
  readonly news: News;
  readonly flows?: readonly IncidentFlow[];
}

export const DISPATCH: z.ZodType<Dispatch> = z.object({
  writer: z.string().regex(/^[\da-f]{0,32}$/),
  number: z.int().min(1),
  news,
  flows: few(flow, MOST_FLOWS).optional(),
});

const totals = { packets: amount, bytes: amount, flows: amount };

const status = z.object({
  name: word,
  version: word,
  startedAt: time,
  now: time.catch(0),
  problems: few(z.object({ part: word, cause: text, since: time })),
  memoryBytes: amount,
  cpuShare: amount,
  storeBytes: amount,
  totals: z.object(totals),
  homeNetworks: few(word, 256),
  inputs: few(
    z.object({
      name: word,
      kind: z.enum(["interface", "netflow", "zeek", "zep", "recording"]),
      state: z.enum(["running", "retrying", "ended"]),
      received: amount,
      dropped: amount,
      lastHeard: time.optional(),
    }),
  ),
  outputs: few(z.object({ name: word, isUp: z.boolean(), sent: amount, waiting: amount })),
  shedding: few(word),
  blocking: z.enum(["off", "dry-run", "on"]).optional(),
  model: z
    .object({
      origin: z.enum(["built-in", "file", "learnt", "hub"]),
      method: word,
      digest: DIGEST.catch(""),
      since: time,
      devices: perhaps,
      canRollBack: z.boolean(),
      learning: z.object({ stage: z.enum(["collecting", "fitting"]), share: amount }).optional(),
    })
    .optional(),
});

/** A heartbeat. The hub answers with the roll-outs that came after `serial`. */
export interface Beat {
  readonly status: Status;
  /** Until the next one. */
  readonly seconds: number;
  /** Since the last one. */
  readonly traffic: readonly TrafficPoint[];
  readonly mesh: readonly MeshNode[];
  readonly serial: number;
}

export const BEAT: z.ZodType<Beat> = z.object({
  status,
  seconds: z.number().positive(),
  traffic: few(z.object({ start: time, seconds: z.number().positive().max(86400), ...totals }), 600),
  mesh: few(
    z.object({ address: word, parent: word.optional(), rank: perhaps, isRoot: z.boolean(), lastSeen: time }),
    MOST_NODES,
  ),
  serial: z.int().min(0),
});
