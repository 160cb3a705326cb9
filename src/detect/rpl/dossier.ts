import type { RadioNode } from "../../flow/rpl/node.js";
import { type Charge, Trail } from "./trail.js";

/** Packets passed on in a window wait this long, since a drop is known only 20 s after the handover. */
const VERDICT_LAG = 30;
/** Ten packets passed on make up for one that was dropped. */
const RELIEF_PER_PACKET = 0.1;
/** A radio's queues reorder its frames by fewer places, and a sniffer seldom misses as many in a row. */
const NEAR = 4;
/** A busy relay has this many frames under way, and sends or repeats each within so many seconds of the newest. */
const BACKLOG = { frames: 48, seconds: 1 };

const stepOf = (from: number, to: number) => (to - from) & 255;

/** What is held against one node. */
export class Dossier {
  readonly trails = new Map<Charge, Trail>();
  /** When it last sent a frame that still lacks its acknowledgement. */
  unansweredAt = Number.NEGATIVE_INFINITY;
  detachedAt = Number.NEGATIVE_INFINITY;
  /** The last DIS that was addressed to it. */
  solicitedAt = Number.NEGATIVE_INFINITY;
  /** Its address was made up by another radio, which answers for what it does. */
  isInvented = false;
  /** The node whose sequence numbers its frames bore. */
  lender: Dossier | undefined;
  private readonly passedOn: { end: number; packets: number }[] = [];
  private sequence = Number.NaN;
  private sequenceAt = Number.NEGATIVE_INFINITY;
  private formerSequence = Number.NaN;

  constructor(readonly node: RadioNode) {}

  /** The trail of this kind, unless it has drained. */
  live(charge: Charge, time: number): Trail | undefined {
    const trail = this.trails.get(charge);
    return trail && trail.levelAt(time) > 0 ? trail : undefined;
  }

  note(charge: Charge, time: number, other?: string): Trail {
    const trail = this.live(charge, time) ?? new Trail(charge, time);
    this.trails.set(charge, trail);
    trail.add(time);
    trail.other = other;
    return trail;
  }

  noteForwarded(packets: number, windowEnd: number): void {
    if (packets > 0) this.passedOn.push({ end: windowEnd, packets });
    this.creditForwarded(windowEnd - VERDICT_LAG);
  }

  noteDrop(handedAt: number, source: string): void {
    this.creditForwarded(handedAt);
    this.note("dropping", handedAt, source);
  }

  /**
   * Gives how many frames the sniffer seems to have missed. A restart leaves one count for a new one; only a second
   * radio leaves it and later takes it up again.
   */
  hearSequence(sequence: number, time: number): number {
    const step = Number.isNaN(this.sequence) ? 1 : stepOf(this.sequence, sequence);
    const isBusy = time - this.sequenceAt < BACKLOG.seconds;
    if (isBusy && step >= 256 - BACKLOG.frames) return 0;
    if (step > (isBusy ? BACKLOG.frames : NEAR) && step < 256 - NEAR) {
      const resumed = stepOf(this.formerSequence, sequence);
      if (resumed >= 1 && resumed <= NEAR) this.note("two-radios", time);
      else this.trails.get("two-radios")?.excuse(1);
      this.formerSequence = this.sequence;
    }
    this.sequence = sequence;
    this.sequenceAt = time;
    return step >= 1 && step <= NEAR ? step - 1 : 0;
  }

  private creditForwarded(until: number): void {
    const { passedOn } = this;
    for (; passedOn.length > 0 && passedOn[0].end <= until; passedOn.shift()) {
      this.trails.get("dropping")?.excuse(passedOn[0].packets, RELIEF_PER_PACKET);
    }
  }
}
