// What the API answers with, as schemas. The compiler holds each to the type of the record that it describes.
import { z } from "zod";
import { INCIDENT_CLASSES, type IncidentClass } from "../../detect/classes.js";
import type { Party } from "../../detect/detector.js";
import type * as Records from "../../sensor/records.js";
import { NOTICE_TOPICS } from "../../sensor/records.js";

type Fields<Item> = { [Name in keyof Required<Item>]: z.ZodType<Item[Name]> };

/** The schemas that the OpenAPI document lists by name. */
export const NAMED = new Map<z.ZodType, string>();

export function shape<Item>(id: string, fields: Fields<Item>): z.ZodType<Item> {
  const schema = z.object(fields as z.ZodRawShape);
  NAMED.set(schema, id);
  return schema as z.ZodType as z.ZodType<Item>;
}

/** An enum that fails to compile unless it lists every member of the type. */
const oneOf = <Name extends string>(meanings: Record<Name, string>) =>
  z.enum(Object.keys(meanings) as Name[]).describe(
    Object.entries(meanings)
      .map(([name, meaning]) => `\`${name}\`: ${meaning}.`)
      .join(" "),
  );

export const text = z.string();
export const number = z.number();
export const flag = z.boolean();
export const texts = z.array(text);
export const time = number.describe("Seconds since 1970.");
const severity = z.literal([1, 2, 3]).describe("1 is worst.");
export const incidentClass = z.enum(Object.keys(INCIDENT_CLASSES) as IncidentClass[]);

export const review = oneOf<Records.Review>({
  new: "nobody has looked at it",
  acknowledged: "an operator has seen it",
  "false-alarm": "an operator marked it as harmless",
  silenced: "it is like an earlier false alarm",
});

const key = { sensor: text.describe("On a hub, the sensor's name. On a sensor it is empty."), id: text };

const outcome = oneOf<Records.Response["outcome"]>({
  notified: "an alert was all",
  "dry-run": "it would have been done, but blocking is a dry run",
  blocked: "the kernel drops the traffic",
  limited: "the kernel limits the traffic's rate",
  hooked: "the hook was run",
  "off-path": "the traffic does not pass through this host",
  spared: "the target is one that is never blocked",
  failed: "it was tried, and failed",
});

const ACTIONS = ["rate-limit", "block", "quarantine", "hook"] as const;

const PARTY = shape<Party>("Party", {
  address: text,
  mac: text.optional(),
  name: text.optional().describe("From the wire, and not to be trusted."),
  port: number.optional(),
  via: text.optional().describe("The hardware address on its frames, where that may be a router's."),
  hosts: number.optional().describe("How many addresses the side has, if more than one."),
});

export interface ShownIncident extends Records.IncidentRecord {
  /** What the operator calls the devices. */
  readonly suspectLabel?: string;
  readonly victimLabel?: string;
}

export const INCIDENT = shape<ShownIncident>("Incident", {
  ...key,
  revision: number,
  class: incidentClass,
  detector: text,
  severity,
  suspect: PARTY,
  victim: PARTY.optional(),
  sourceProven: flag.describe("The suspect's address was shown to be its own, as by a finished handshake."),
  inDoubt: flag.optional().describe("A harmless program would look the same, so nobody is blocked unless by hand."),
  protocol: number.optional(),
  firstSeen: time,
  lastSeen: time,
  score: number,
  flows: number,
  packets: number,
  bytes: number,
  reasons: texts,
  advice: texts,
  verdict: text.optional(),
  flowId: number.optional(),
  isOpen: flag.describe("More traffic may yet join it."),
  review,
  response: shape<Records.Response>("Response", {
    action: z.enum(["notify", ...ACTIONS]),
    outcome,
    why: text.optional(),
    block: text.optional(),
  }).optional(),
  suspectDevice: text.optional(),
  victimDevice: text.optional(),
  suspectLabel: text.optional(),
  victimLabel: text.optional(),
  input: text.optional(),
});

export const FLOW = shape<Records.IncidentFlow>("Flow", {
  firstSeen: time,
  lastSeen: time,
  srcIp: text,
  srcPort: number.optional(),
  dstIp: text,
  dstPort: number.optional(),
  protocol: number,
  srcPackets: number.optional(),
  dstPackets: number.optional(),
  srcBytes: number.optional(),
  dstBytes: number.optional(),
  dstName: text.optional(),
  communityId: text.optional(),
});

export const DEVICE = shape<Records.DeviceRecord>("Device", {
  ...key,
  mac: text.optional(),
  vendor: text.optional(),
  label: text.optional().describe("What the operator calls it."),
  names: texts.describe("From DHCP and mDNS, the latest first, and not to be trusted."),
  addresses: texts,
  firstSeen: time,
  lastSeen: time,
  flows: number,
  sentBytes: number,
  receivedBytes: number,
  digest: text.describe("A SHA-256 chain over its traffic records."),
  isQuiet: flag.optional(),
  hasDrifted: flag.optional(),
});

export const BLOCK = shape<Records.BlockRecord>("Block", {
  ...key,
  action: z.enum(ACTIONS),
  target: text,
  outcome,
  why: text,
  incident: text.optional(),
  since: time,
  until: time,
  liftedAt: time.optional(),
});

export interface ShownSilence extends Records.SilenceRecord {
  /** Absent where `device` is an address outside the site. */
  readonly deviceName?: string;
}

export const SILENCE = shape<ShownSilence>("Silence", {
  ...key,
  class: incidentClass,
  device: text,
  deviceName: text.optional(),
  peer: text.optional(),
  incident: text,
  since: time,
  until: time,
});

export const NOTICE = shape<Records.NoticeRecord>("Notice", {
  ...key,
  topic: z.enum(NOTICE_TOPICS),
  time,
  severity: severity.optional(),
  text,
  device: text.optional(),
  details: z.record(text, z.unknown()).optional(),
});

export const TRAFFIC_POINT = shape<Records.TrafficPoint>("TrafficPoint", {
  start: time,
  seconds: number,
  packets: number,
  bytes: number,
  flows: number,
});

export const pageOf = <Item extends z.ZodType>(item: Item) =>
  z.object({ total: number.describe("How many match, on all pages."), items: z.array(item) });
