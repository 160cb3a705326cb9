import type { Tally } from "../tally.js";
import { Count, RECENT_SECONDS } from "./counters.js";
import type { EmitEvent } from "./events.js";
import { ForwardingWatch } from "./forwarding.js";
import { IdentityWatch } from "./identity.js";
import { type Nodes, RadioNode } from "./node.js";
import { NODE_FEATURES, recentControl, writeFeatures } from "./node-features.js";
import type { MeshPacket, RadioFrame } from "./radio-frame.js";
import { RoutingWatch } from "./routing.js";

export const NODE_WINDOW_SECONDS = 10;
const MOST_NODES = 8192;
/** A packet with one of these hop limits has not been passed on yet. */
const FIRST_HOP_LIMITS = [64, 128, 255];

/** One node in one window. The next row overwrites its features. */
export interface NodeRow {
  /** Seconds since 1970. */
  readonly start: number;
  readonly end: number;
  /** The link address. */
  readonly node: string;
  /** Its IPv6 address as words (see ../address.ts): in the DODAG's prefix where that is known, else link-local. */
  readonly address: Int32Array;
  readonly parent: string | undefined;
  /** In the order of NODE_FEATURES. NaN is missing. */
  readonly features: Float32Array;
}

interface NodeWindowsOptions {
  readonly onRow: (row: NodeRow) => void;
  readonly onEvent?: EmitEvent;
  readonly oddities: Tally;
}

/** Turns the frames that a sniffer hears into a row for each node and window, and into events. */
export class NodeWindows implements Nodes {
  private readonly known = new Map<string, RadioNode>();
  private inWindow: RadioNode[] = [];
  private readonly features = new Float32Array(NODE_FEATURES.length);
  private readonly emit: EmitEvent;
  private readonly routing: RoutingWatch;
  private readonly forwarding: ForwardingWatch;
  private readonly identity: IdentityWatch;
  private now = Number.NEGATIVE_INFINITY;
  private end = Number.NEGATIVE_INFINITY;
  private began = Number.NaN;
  private newNodes = 0;
  private solicitations = 0;

  constructor(private readonly options: NodeWindowsOptions) {
    this.emit = options.onEvent ?? (() => {});
    this.routing = new RoutingWatch(this, this.emit);
    this.forwarding = new ForwardingWatch(this, this.emit);
    this.identity = new IdentityWatch(this, this.emit);
  }

  get nodes(): RadioNode[] {
    return [...this.known.values()];
  }

  add(frame: RadioFrame): void {
    if (frame.time < this.now - NODE_WINDOW_SECONDS) this.startOver();
    this.advance(frame.time);
    if (frame.kind === "ack") this.forwarding.hearAck(frame, this.now);
    else if (frame.sender !== undefined) {
      if (this.known.size >= MOST_NODES - 1) this.forgetQuietNodes();
      const sender = this.meet(frame.sender);
      if (frame.repeat) {
        this.count(sender, Count.repeats);
        this.forwarding.hearRepeat(frame, this.now);
      } else this.hearFrame(sender, frame);
    }
  }

  /** Moves the clock on. A live sensor calls it while the air is quiet. */
  advance(time: number): void {
    if (time <= this.now) return;
    if (time >= this.end) {
      this.flush();
      const end = (Math.floor(time / NODE_WINDOW_SECONDS) + 1) * NODE_WINDOW_SECONDS;
      const kept = Math.exp((this.end - end) / RECENT_SECONDS);
      this.newNodes *= kept;
      this.solicitations *= kept;
      this.end = end;
    }
    this.now = time;
    this.forwarding.expire(time);
  }

  /** Gives the rows of the open window. Packets whose relay still has time are judged neither way. */
  flush(): void {
    const closing = this.inWindow;
    this.inWindow = [];
    this.writeRows(closing);
  }

  find(name: string | undefined): RadioNode | undefined {
    return name === undefined ? undefined : this.known.get(name);
  }

  count(node: RadioNode, counter: number, amount = 1): void {
    node.counts[counter] += amount;
    if (node.isInWindow) return;
    node.isInWindow = true;
    this.inWindow.push(node);
  }

  private writeRows(nodes: readonly RadioNode[]): void {
    for (const node of nodes) this.solicitations += node.counts[Count.dis];
    const { end, began, newNodes, solicitations, features } = this;
    for (const node of nodes) node.addWindowToRecent(end);
    const usualControl = Float32Array.from(nodes, recentControl).sort()[(nodes.length - 1) >> 1];
    const around = { nodes: this, end, began, newNodes, solicitations, usualControl };
    for (const node of nodes) {
      writeFeatures(node, around, features);
      node.clearWindow();
      const { name, address, parent } = node;
      this.options.onRow({ start: end - NODE_WINDOW_SECONDS, end, node: name, address, parent, features });
    }
  }

  private meet(name: string): RadioNode {
    const known = this.known.get(name);
    if (known) return known;
    const node = new RadioNode(name);
    this.known.set(name, node);
    return node;
  }

  private hearFrame(sender: RadioNode, frame: RadioFrame): void {
    const time = this.now;
    if (Number.isNaN(sender.firstHeard)) {
      sender.firstHeard = time;
      if (Number.isNaN(this.began)) this.began = time;
      this.newNodes++;
      this.emit({ kind: "appeared", time, node: sender.name });
    }
    if (Number.isNaN(sender.firstInWindow)) sender.firstInWindow = time;
    sender.lastHeard = time;
    this.count(sender, Count.frames);
    this.count(sender, Count.bytes, frame.bytes);
    // Beacons have a counter of their own.
    if (frame.sequence !== undefined && frame.kind !== "beacon")
      this.identity.hearSequence(sender, frame.sequence, time);
    const receiver = frame.receiver === undefined ? undefined : this.meet(frame.receiver);
    if (receiver) {
      this.count(receiver, Count.frames_in);
      if (sender.neighbours.meet(receiver.name, time)) this.count(sender, Count.new_neighbours);
      if (receiver.neighbours.meet(sender.name, time)) this.count(receiver, Count.new_neighbours);
    }
    if (receiver && frame.isCut) sender.lastCutAt = time;
    if (frame.packet) this.hearPacket(sender, receiver, frame.packet, frame);
  }

  private hearPacket(sender: RadioNode, receiver: RadioNode | undefined, packet: MeshPacket, frame: RadioFrame): void {
    const time = this.now;
    if (this.beganAt(sender, packet)) {
      if (packet.source !== sender.name) this.identity.hearSource(sender, packet.source, time);
      if (packet.message) this.routing.hearMessage(sender, receiver, packet.message, time);
      else this.count(sender, Count.data_sent);
    }
    if (!receiver || !packet.routed) return;
    this.routing.hearHop(sender, receiver, packet, time);
    this.forwarding.handOver(sender, receiver, packet, frame, time);
  }

  /** Whether the packet is the sender's own. If it is another's, the relay gets the credit. */
  private beganAt(sender: RadioNode, packet: MeshPacket): boolean {
    if (packet.source === sender.name) return true;
    if (packet.routed && this.forwarding.passOn(sender, packet, this.now)) return false;
    const isSingleHop = !packet.routed && packet.message !== undefined;
    if (isSingleHop || FIRST_HOP_LIMITS.includes(packet.hopLimit)) return true;
    if (packet.routed && !sender.isRoot) this.count(sender, Count.unexplained);
    return false;
  }

  /** The clock went back, as where recordings are joined: nothing from before can be compared with what follows. */
  private startOver(): void {
    this.options.oddities.add("rpl_time_went_back");
    this.flush();
    this.known.clear();
    this.routing.clear();
    this.forwarding.clear();
    this.identity.clear();
    this.now = this.end = Number.NEGATIVE_INFINITY;
    this.began = Number.NaN;
    this.newNodes = this.solicitations = 0;
  }

  /** Invented addresses must not push out the real nodes, so those that have sent least go first. */
  private forgetQuietNodes(): void {
    const isSettled = (node: RadioNode) => Number(node.isRoot || node.parent !== undefined || node.children > 0);
    const ranked = Array.from(this.known.values(), (node) => ({
      node,
      settled: isSettled(node),
      activity: node.activity,
    }));
    ranked.sort((a, b) => a.settled - b.settled || a.activity - b.activity);
    const quiet = ranked.slice(0, MOST_NODES / 2).map(({ node }) => node);
    this.writeRows(quiet.filter((node) => node.isInWindow));
    this.inWindow = this.inWindow.filter((node) => node.isInWindow);
    for (const node of quiet) {
      this.routing.leaveParent(node);
      this.known.delete(node.name);
      this.options.oddities.add("rpl_node_forgotten");
    }
  }
}
