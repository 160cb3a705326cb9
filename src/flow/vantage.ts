import { counted, formatCount } from "../base/text.js";
import { DST, SRC, sameAddress } from "./address.js";
import type { FlowBatch } from "./batch.js";
import { PSH, TCP, UDP } from "./packet.js";
import { F } from "./schema.js";

/** A share of fewer flows than this says nothing. */
const FEWEST_FLOWS = 5;
/** Longer than a router holds a packet. */
const FORWARDING_SECONDS = 0.05;
/** IPFIX's own port, and those on which collectors listen by custom. */
const EXPORT_PORTS = [4739, 2055, 9995, 9996];

const isMost = (some: number, all: number) => some >= FEWEST_FLOWS && 2 * some > all;
const isDoubled = (repeats: number, segments: number) => repeats > 0 && 2 * repeats >= segments;

/** Whether two flows are one, seen before and after a NAT that kept its ports. Such twins end side by side. */
function isTranslation({ srcPort, dstPort, firstSeen, addresses }: FlowBatch, one: number, other: number): boolean {
  if (srcPort[one] !== srcPort[other] || dstPort[one] !== dstPort[other]) return false;
  const isKept = (end: number) => sameAddress(addresses, 8 * one + end, addresses, 8 * other + end);
  return Math.abs(firstSeen[one] - firstSeen[other]) < FORWARDING_SECONDS && isKept(SRC) !== isKept(DST);
}

/** Finds out from a recording's flows whether the way in which it was made distorts them. */
export class Vantage {
  #flows = 0;
  #uncounted = 0;
  #exports = 0;
  /** TCP flows that carry data, which a host sends only once it has been answered. */
  #conversations = 0;
  #oneSided = 0;
  #doubled = 0;
  #translated = 0;

  add(batch: FlowBatch): void {
    const { rows, features, dstPort } = batch;
    const [protocol, flags] = [features[F.protocol], features[F.tcp_flags]];
    const [sent, returned] = [features[F.src_packets], features[F.dst_packets]];
    const [srcPayload, dstPayload] = [features[F.src_payload_bytes], features[F.dst_payload_bytes]];
    const [srcSegments, dstSegments] = [features[F.src_data_packets], features[F.dst_data_packets]];
    const [srcRepeats, dstRepeats] = [features[F.src_retransmissions], features[F.dst_retransmissions]];
    this.#flows += rows;
    for (let row = 0, previous = -1; row < rows; row++) {
      if (Number.isNaN(sent[row])) this.#uncounted++;
      if (protocol[row] === UDP && returned[row] === 0 && EXPORT_PORTS.includes(dstPort[row])) this.#exports++;
      // A probe or a flood's lone segment is no conversation.
      if (protocol[row] !== TCP || !(sent[row] + returned[row] > 2)) continue;
      if (!(srcPayload[row] > 0 || dstPayload[row] > 0 || flags[row] & PSH)) continue;
      this.#conversations++;
      if (sent[row] === 0 || returned[row] === 0) this.#oneSided++;
      if (isDoubled(srcRepeats[row], srcSegments[row]) || isDoubled(dstRepeats[row], dstSegments[row])) this.#doubled++;
      if (previous >= 0 && isTranslation(batch, previous, row)) this.#translated++;
      previous = row;
    }
  }

  /** Whether most flows go where NetFlow is sent. One is enough, since an exporter keeps its port. */
  get seemsExports(): boolean {
    return 2 * this.#exports > this.#flows;
  }

  notes(): string[] {
    const ofConversations = (some: number) =>
      `${formatCount(some)} of ${counted(this.#conversations, "TCP conversation")}`;
    const notes = [];
    if (isMost(this.#oneSided, this.#conversations)) {
      notes.push(
        `Only one direction shows in ${ofConversations(this.#oneSided)}. Such flows look unanswered, which hides ` +
          "some attacks and invents others. Record both directions, unsampled, and on one side of any NAT.",
      );
    }
    if (isMost(this.#doubled, this.#conversations)) {
      notes.push(
        `Every segment comes twice in ${ofConversations(this.#doubled)}, which doubles their counts. ` +
          'If this is from a mirror port or "tcpdump -i any", add --dedupe.',
      );
    }
    if (this.#translated >= FEWEST_FLOWS) {
      notes.push(
        `${counted(this.#translated, "TCP conversation")} show on both sides of a NAT, which hides some attacks and ` +
          'multiplies others. Record on the inner interface alone, not with "tcpdump -i any".',
      );
    }
    if (isMost(this.#uncounted, this.#flows)) {
      notes.push(
        `${formatCount(this.#uncounted)} of ${counted(this.#flows, "flow")} have no count of packets, without which ` +
          "attacks are missed. Export packets and bytes too: in Zeek, orig_pkts, orig_ip_bytes and their resp_ twins.",
      );
    }
    return notes;
  }
}
