import { counted, formatCount } from "../base/text.js";
import type { FlowBatch } from "./batch.js";
import { PSH, TCP, UDP } from "./packet.js";
import { F } from "./schema.js";

/** A share of fewer flows than this says nothing. */
const FEWEST_FLOWS = 5;
/** IPFIX's own port, and those on which collectors listen by custom. */
const EXPORT_PORTS = [4739, 2055, 9995, 9996];

const isMost = (some: number, all: number) => some >= FEWEST_FLOWS && 2 * some > all;

/** Finds out from a recording's flows whether the way in which it was made distorts them. */
export class Vantage {
  #flows = 0;
  #uncounted = 0;
  #exports = 0;
  /** TCP flows that carry data, which a host sends only once it has been answered. */
  #conversations = 0;
  #oneSided = 0;
  #doubled = 0;

  add({ rows, features, dstPort }: FlowBatch): void {
    const [protocols, srcPackets, dstPackets] = [F.protocol, F.src_packets, F.dst_packets].map((at) => features[at]);
    const hasData = (row: number) =>
      features[F.src_payload_bytes][row] > 0 ||
      features[F.dst_payload_bytes][row] > 0 ||
      (features[F.tcp_flags][row] & PSH) !== 0;
    const isDoubled = (row: number, repeats: number, segments: number) =>
      features[repeats][row] > 0 && 2 * features[repeats][row] >= features[segments][row];
    this.#flows += rows;
    for (let row = 0; row < rows; row++) {
      if (Number.isNaN(srcPackets[row])) this.#uncounted++;
      else if (protocols[row] === UDP) this.#exports += +(dstPackets[row] === 0 && EXPORT_PORTS.includes(dstPort[row]));
      // A probe or a flood's lone segment is no conversation.
      else if (protocols[row] === TCP && srcPackets[row] + dstPackets[row] > 2 && hasData(row)) {
        this.#conversations++;
        if (srcPackets[row] === 0 || dstPackets[row] === 0) this.#oneSided++;
        else if (
          isDoubled(row, F.src_retransmissions, F.src_data_packets) ||
          isDoubled(row, F.dst_retransmissions, F.dst_data_packets)
        ) {
          this.#doubled++;
        }
      }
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
    if (isMost(this.#uncounted, this.#flows)) {
      notes.push(
        `${formatCount(this.#uncounted)} of ${counted(this.#flows, "flow")} have no count of packets, without which ` +
          "attacks are missed. Export packets and bytes too: in Zeek, orig_pkts, orig_ip_bytes and their resp_ twins.",
      );
    }
    return notes;
  }
}
