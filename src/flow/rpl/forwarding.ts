import { Count } from "./counters.js";
import type { EmitEvent } from "./events.js";
import type { Nodes, RadioNode } from "./node.js";
import type { MeshPacket, RadioFrame } from "./radio-frame.js";

/** How long a relay may hold a packet. A TSCH queue can hold one for many slot frames. */
const FORWARDING_SECONDS = 20;
const ACK_SECONDS = 0.1;
const MOST_WATCHED = 1 << 14;
const MOST_ALIKE = 16;

/** A packet given to a relay. */
interface Handover {
  readonly time: number;
  readonly giver: string;
  readonly relay: RadioNode;
  readonly packet: MeshPacket;
  isAcknowledged: boolean;
}

/** Matches the packets that each relay takes with those that it sends on. */
export class ForwardingWatch {
  /** In order of time. */
  private readonly watched = new Set<Handover>();
  private readonly byDigest = new Map<number, Handover[]>();
  /** By sequence number, which is all that an acknowledgement need carry. */
  private readonly awaitingAck = new Array<Handover | undefined>(256).fill(undefined);
  private readonly lastSentAt = new Float64Array(256);
  private hearsAcks = false;
  private nextVerdictAt = Number.POSITIVE_INFINITY;

  constructor(
    private readonly nodes: Nodes,
    private readonly emit: EmitEvent,
  ) {}

  hearAck({ sequence, receiver }: RadioFrame, time: number): void {
    this.hearsAcks = true;
    if (sequence === undefined || time - this.lastSentAt[sequence] > ACK_SECONDS) return;
    const handover = this.awaitingAck[sequence];
    if (handover && (receiver ?? handover.giver) === handover.giver) handover.isAcknowledged = true;
  }

  hearRepeat({ sequence, sender }: RadioFrame, time: number): void {
    if (sequence !== undefined && this.awaitingAck[sequence]?.giver === sender) this.lastSentAt[sequence] = time;
  }

  /** Starts to watch a packet, if `relay` has to pass it on. */
  handOver(giver: RadioNode, relay: RadioNode, packet: MeshPacket, frame: RadioFrame, time: number): void {
    if (frame.isCut || packet.hopLimit <= 1 || this.endsAt(relay, packet)) return;
    this.nodes.count(relay, Count.to_forward);
    const alike = this.byDigest.get(packet.digest) ?? [];
    if (alike.length === MOST_ALIKE || this.watched.size === MOST_WATCHED) return;
    const handover = { time, giver: giver.name, relay, packet, isAcknowledged: !frame.wantsAck };
    alike.push(handover);
    this.byDigest.set(packet.digest, alike);
    this.watched.add(handover);
    this.nextVerdictAt = Math.min(this.nextVerdictAt, time + FORWARDING_SECONDS);
    if (frame.sequence === undefined) return;
    this.awaitingAck[frame.sequence] = handover;
    this.lastSentAt[frame.sequence] = time;
  }

  /** Whether a packet that `sender` sends is one that was seen on its way there. */
  passOn(sender: RadioNode, packet: MeshPacket, time: number): boolean {
    const alike = this.byDigest.get(packet.digest);
    const handover =
      alike?.find(({ relay }) => relay === sender) ??
      alike?.findLast(({ giver, packet: handed }) => giver !== sender.name && handed.hopLimit >= packet.hopLimit);
    if (!handover) return false;
    this.forget(handover);
    const { relay } = handover;
    // The hop limit tells a frame that the sniffer missed from a hop that was never on the air.
    const hops = handover.packet.hopLimit - packet.hopLimit;
    if (relay === sender || hops > 2 || (hops === 2 && relay.neighbours.has(sender.name))) {
      this.nodes.count(relay, Count.forwarded);
      if (!packet.message) {
        this.nodes.count(relay, Count.data_forwarded);
        relay.dropRun = 0;
        relay.lastForwardedData = time;
      }
    } else {
      this.nodes.count(relay, Count.tunnel_entries);
      this.nodes.count(sender, Count.tunnel_exits);
      this.emit({ kind: "tunnelled", time, node: relay.name, exit: sender.name });
    }
    return true;
  }

  /** Passes verdict on the packets whose time is up. */
  expire(time: number): void {
    if (time < this.nextVerdictAt) return;
    for (const handover of this.watched) {
      if (time < handover.time + FORWARDING_SECONDS) {
        // Verdicts are passed in batches: each new walk of a Set steps over its deleted members.
        this.nextVerdictAt = time + 1;
        return;
      }
      this.forget(handover);
      this.judge(handover, time);
    }
    this.nextVerdictAt = Number.POSITIVE_INFINITY;
  }

  clear(): void {
    this.watched.clear();
    this.byDigest.clear();
    this.awaitingAck.fill(undefined);
    this.nextVerdictAt = Number.POSITIVE_INFINITY;
  }

  private endsAt(node: RadioNode, { destination }: MeshPacket): boolean {
    if (destination === node.name || node.isRoot) return true;
    const isAnothers = destination === node.dodag?.owner || this.nodes.find(destination) !== undefined;
    return !isAnothers && node.identities.has(destination);
  }

  private judge({ relay, packet, isAcknowledged, time: handedAt }: Handover, time: number): void {
    if (this.hearsAcks && !isAcknowledged) {
      this.nodes.count(relay, Count.unacknowledged);
      return;
    }
    // A node that has shown neither parent nor rank may be the root, or out of the sniffer's hearing.
    const isRouter = relay.parent !== undefined || (relay.dodag !== undefined && relay.dodag.root !== undefined);
    if (!isRouter || relay.isDetached || relay.lastCutAt >= handedAt || this.endsAt(relay, packet)) return;
    const isData = !packet.message;
    this.nodes.count(relay, Count.dropped);
    if (isData) this.nodes.count(relay, Count.data_dropped);
    if (isData && handedAt > relay.lastForwardedData) relay.dropRun++;
    relay.droppedSources.meet(packet.source, time);
    this.emit({ kind: "dropped", time, node: relay.name, source: packet.source, isData, handedAt });
  }

  private forget(handover: Handover): void {
    const { digest } = handover.packet;
    const alike = this.byDigest.get(digest) ?? [];
    if (alike.length > 1) alike.splice(alike.indexOf(handover), 1);
    else this.byDigest.delete(digest);
    this.watched.delete(handover);
  }
}
