import { ADDRESS_BYTES, readIpv4, readIpv6 } from "../address";
import { namePeer } from "../context/peer-names";
import { hasListener, read16, read32 } from "../dissect/dissection";
import { answer } from "../listener";
import { App, beginApp, Fragment, packet, srcPort } from "../packet";
import { odd } from "../tally";
import { cellOf, owner, query, readName, skipName } from "./dns-name";

const HEADER = 12;
const RESPONSE = 0x8000;
const RESPONSE_CODE = 0x000f;
/** Type, class, time to live and length. */
const RECORD_FIELDS = 10;
const A = 1;
const AAAA = 28;
const DNS_PORT = 53;

export const ANSWER = memory.data(ADDRESS_BYTES, 16);

export function readDns(at: usize, end: usize): void {
  const records = readQuestions(App.dns, at, end);
  if (records === 0 || srcPort() !== DNS_PORT || packet.dnsType < 0) return;
  readAddresses(read16(at + 6), at, records, end);
}

/** A device announces its own address in any section. */
export function readMdns(at: usize, end: usize): void {
  const records = readQuestions(App.mdns, at, end);
  if (records !== 0) readAddresses(read16(at + 6) + read16(at + 8) + read16(at + 10), at, records, end);
}

/** Gives the place of a successful response's first record, or 0. */
function readQuestions(app: App, message: usize, end: usize): usize {
  if (message + HEADER > end) return malformed();
  const flags = read16(message + 2);
  const questions = i32(read16(message + 4));
  let at = message + HEADER;
  let type = -1;
  for (let question = 0; question < questions; question++) {
    const fields = skipName(at, end);
    if (fields === 0 || fields + 4 > end) return malformed();
    if (question === 0) type = read16(fields);
    at = fields + 4;
  }
  if (questions > 0 && !readName(query, message, message + HEADER, end)) return malformed();
  beginApp(app);
  packet.messages = 1;
  packet.dnsType = type;
  if (flags & RESPONSE && flags & RESPONSE_CODE) packet.errors = 1;
  return flags & RESPONSE && packet.errors === 0 ? at : 0;
}

function readAddresses(count: i32, message: usize, from: usize, end: usize): void {
  let at = from;
  for (let record = 0; record < count; record++) {
    const fields = skipName(at, end);
    const data = fields + RECORD_FIELDS;
    if (fields === 0 || data > end || data + read16(fields + 8) > end) {
      malformed();
      return;
    }
    const type = read16(fields);
    const length = read16(fields + 8);
    if ((type === A && length === 4) || (type === AAAA && length === 16)) {
      v128.store(ANSWER, type === A ? readIpv4(data) : readIpv6(data));
      // Aliases lead to names of a provider's choosing, so the name that was asked for is the one that lasts.
      if (packet.app === App.dns) announce(cellOf(query), read32(fields + 4));
      else if (readName(owner, message, at, end)) announce(cellOf(owner), read32(fields + 4));
    }
    at = data + length;
  }
}

function announce(nameCell: i32, ttl: u32): void {
  namePeer(ANSWER, nameCell);
  if (hasListener) answer(packet.app === App.mdns, nameCell, ttl);
}

/** A message that a snap length or fragmentation cut is not to blame. */
function malformed(): usize {
  if (packet.uncaptured !== 0) odd("dns_cut_short");
  else if (packet.fragment === Fragment.none) odd("dns_malformed");
  return 0;
}
