// From the fields of one conn.log entry to a flow.
import { DST, isIpv4, SRC } from "../../flow/address.js";
import { ICMP, ICMPV6, TCP, UDP } from "../../flow/packet.js";
import { parseAddress } from "../../flow/parse-address.js";
import type { EndReason, FlowRecord } from "../../flow/record.js";
import { F } from "../../flow/schema.js";
import { parseSimpleNumber } from "../../table/cells.js";

/** The fields that we read. No flow can be made without the first REQUIRED_FIELDS. */
export const FIELDS = [
  "ts",
  "id.orig_h",
  "id.orig_p",
  "id.resp_h",
  "id.resp_p",
  "proto",
  "conn_state",
  "duration",
  "orig_bytes",
  "resp_bytes",
  "missed_bytes",
  "history",
  "orig_pkts",
  "orig_ip_bytes",
  "resp_pkts",
  "resp_ip_bytes",
  "ip_proto",
  "orig_l2_addr",
  "resp_l2_addr",
  "vlan",
  "inner_vlan",
] as const;
export const REQUIRED_FIELDS = 7;

type Field = (typeof FIELDS)[number];
export const AT = Object.fromEntries(FIELDS.map((field, place) => [field, place])) as Readonly<Record<Field, number>>;

/** An entry's values in the order of FIELDS: text from TSV, anything from JSON, and undefined where unset. */
type Entry = readonly unknown[];

const PROTOCOLS = new Map([
  ["tcp", TCP],
  ["udp", UDP],
  ["icmp", ICMP],
  ["unknown_transport", Number.NaN],
]);
const NEVER_SHOOK_HANDS = new Set(["S0", "REJ", "RSTOS0", "RSTRH", "SH", "SHR"]);
const ENDINGS = new Map<unknown, EndReason>([
  ["SF", "fin"],
  ...["REJ", "RSTO", "RSTR", "RSTOS0", "RSTRH"].map((state) => [state, "reset"] as const),
]);
/** As seconds this would be the year 5138; as milliseconds it is 1973. */
const FIRST_MILLISECOND_STAMP = 1e11;
const LAST_SECOND = 2 ** 33;
const ISO_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[-+]\d\d:?\d\d)$/;
const TIME_FORMS = " (seconds or milliseconds since 1970, or like 2025-03-01T10:00:00Z)";
const MAC = /^([\da-f]{2}:){5}[\da-f]{2}$/i;

/** Why an entry is unreadable, in words that follow "line 7". */
export class BadField extends Error {}
// One error for each field serves all lines: a stack trace for each bad line would cost more than the rest.
const BAD = FIELDS.map((field) => new BadField(`has no valid ${field}${field === "ts" ? TIME_FORMS : ""}`));

function readNumber(value: unknown): number {
  if (typeof value !== "string") return typeof value === "number" ? value : Number.NaN;
  const quick = parseSimpleNumber(value, 46);
  return Number.isNaN(quick) && value !== "" ? Number(value) : quick;
}

/** NaN if it is unset. */
function amount(entry: Entry, at: number, most = 2 ** 64): number {
  if (entry[at] === undefined) return Number.NaN;
  const value = readNumber(entry[at]);
  if (value >= 0 && value <= most) return value;
  throw BAD[at];
}

function readPort(entry: Entry, at: number): number {
  const port = amount(entry, at, 0xffff);
  if (Number.isInteger(port)) return port;
  throw BAD[at];
}

/** Zeek writes seconds, milliseconds or ISO 8601, as it is set. */
function readTime(value: unknown): number {
  let time = readNumber(value);
  if (time >= FIRST_MILLISECOND_STAMP) time /= 1000;
  const iso = Number.isNaN(time) && typeof value === "string" ? ISO_TIME.exec(value) : null;
  if (iso) time = Date.parse(iso[0].replace(iso[1] ?? "", "")) / 1000 + Number(iso[1] ?? 0);
  if (time >= 0 && time < LAST_SECOND) return time;
  throw BAD[AT.ts];
}

function readAddress(entry: Entry, at: number, flow: FlowRecord, end: number): void {
  const text = entry[at];
  if (typeof text !== "string" || !parseAddress(text.trim(), flow.addresses, end)) throw BAD[at];
}

const readMac = (value: unknown) =>
  typeof value === "string" && MAC.test(value) ? Number.parseInt(value.replaceAll(":", ""), 16) : Number.NaN;

function readProtocol(entry: Entry, flow: FlowRecord): number {
  const name = entry[AT.proto];
  if (typeof name !== "string") throw BAD[AT.proto];
  const named = PROTOCOLS.get(name) ?? PROTOCOLS.get(name.trim().toLowerCase());
  if (named === undefined) throw BAD[AT.proto];
  const protocol = named || amount(entry, AT.ip_proto, 0xffff);
  if (protocol === ICMP && !isIpv4(flow.addresses, SRC)) return ICMPV6;
  return protocol <= 0xff ? protocol : Number.NaN;
}

/** Zeek takes TCP's payload from sequence numbers, which a stray segment can throw off by gigabytes. */
function readPayload(entry: Entry, at: number, ipBytes: number): number {
  const payload = amount(entry, at);
  return payload > ipBytes + (amount(entry, AT.missed_bytes) || 0) ? Number.NaN : payload;
}

/** In a history, capitals are the originator's packets: S is SYN, h SYN-ACK, A ACK, D data, F FIN and R reset. */
function readTcpOutcome(entry: Entry, stated: string, flow: FlowRecord): void {
  const { features } = flow;
  const state = stated.trim().toUpperCase();
  const history = entry[AT.history];
  flow.endReason = ENDINGS.get(state);
  if (typeof history === "string") {
    if (history.includes("r") && !/[hsadfq]/.test(history)) features[F.answered] = 0;
    if (/[ShHs]/.test(history)) features[F.handshake] = /h.*[ADF]/.test(history) ? 1 : 0;
  } else {
    if (state === "REJ") features[F.answered] = 0;
    if (state !== "OTH") features[F.handshake] = NEVER_SHOOK_HANDS.has(state) ? 0 : 1;
  }
}

/** Throws `BadField`. */
export function fillFlow(entry: Entry, flow: FlowRecord): void {
  const { features } = flow;
  flow.clear();
  flow.firstSeen = readTime(entry[AT.ts]);
  // Zeek leaves a duration of 0 unset.
  flow.lastSeen = flow.firstSeen + (amount(entry, AT.duration, LAST_SECOND) || 0);
  readAddress(entry, AT["id.orig_h"], flow, SRC);
  readAddress(entry, AT["id.resp_h"], flow, DST);
  const protocol = readProtocol(entry, flow);
  const srcPort = readPort(entry, AT["id.orig_p"]);
  const dstPort = readPort(entry, AT["id.resp_p"]);
  // For ICMP the first port is the type, and the second either the code or the type of the answer.
  if (protocol === ICMP || protocol === ICMPV6) features[F.icmp_type] = srcPort;
  else {
    flow.srcPort = srcPort;
    flow.dstPort = dstPort;
  }
  features[F.protocol] = protocol;
  features[F.src_packets] = amount(entry, AT.orig_pkts);
  features[F.dst_packets] = amount(entry, AT.resp_pkts);
  features[F.src_bytes] = amount(entry, AT.orig_ip_bytes);
  features[F.dst_bytes] = amount(entry, AT.resp_ip_bytes);
  features[F.src_payload_bytes] = readPayload(entry, AT.orig_bytes, features[F.src_bytes]);
  features[F.dst_payload_bytes] = readPayload(entry, AT.resp_bytes, features[F.dst_bytes]);
  flow.srcMac = readMac(entry[AT.orig_l2_addr]);
  flow.dstMac = readMac(entry[AT.resp_l2_addr]);
  flow.vlan = amount(entry, AT.inner_vlan, 0xfff) || amount(entry, AT.vlan, 0xfff) || Number.NaN;
  const state = entry[AT.conn_state];
  if (typeof state !== "string") throw BAD[AT.conn_state];
  if (protocol === TCP) readTcpOutcome(entry, state, flow);
}
