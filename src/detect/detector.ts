import type { FlowBatch } from "../flow/batch.js";
import type { LinkEvent } from "../flow/link-event.js";
import type { RadioFrame } from "../flow/rpl/radio-frame.js";
import type { IncidentClass } from "./classes.js";

/** One side of an attack. Names come from the wire, and are not to be trusted. */
export interface Party {
  /** An IP address. Where the side is many hosts, the first of them. */
  readonly address: string;
  /** The hardware address, or a radio's link address, where it is the party's own. */
  readonly mac?: string;
  /** The hardware address on its frames, where it is not yet known whether that is a router's. */
  readonly via?: string;
  readonly name?: string;
  readonly port?: number;
  /** How many addresses the side has, if more than one. */
  readonly hosts?: number;
}

/** What a detector is sure enough of to tell a person. Findings about the same thing become one incident. */
export interface Finding {
  readonly class: IncidentClass;
  /** The name of the detector. */
  readonly detector: string;
  /** What findings of one incident share besides the class. By default, the addresses of suspect and victim. */
  readonly subject?: string;
  readonly suspect: Party;
  /** Left out where the whole network suffers. */
  readonly victim?: Party;
  /** Whether the suspect's address was shown to be its own, as by a finished handshake. */
  readonly sourceProven: boolean;
  /** Set if a harmless program would look the same. Nobody is blocked for it, unless by hand. */
  readonly inDoubt?: boolean;
  /** IP protocol number. */
  readonly protocol?: number;
  /** Seconds since 1970, from the traffic. */
  readonly firstSeen: number;
  readonly lastSeen: number;
  /** From 0 to 1. */
  readonly score: number;
  /** The counts are of what no earlier finding counted. */
  readonly flows?: number;
  readonly packets?: number;
  readonly bytes?: number;
  /** In words and units. They replace the incident's earlier ones. */
  readonly reasons: readonly string[];
  /** What the model called it, if that is not one of our classes. */
  readonly verdict?: string;
  /** One of the flows. */
  readonly flowId?: number;
}

export type Report = (finding: Finding) => void;

/** Watches traffic in bounded memory, and calls the `Report` that it was made with. It takes only what it needs. */
export interface Detector {
  /** Flows that have ended, and snapshots of open ones. The batch's memory is written over after the call. */
  flows?(batch: FlowBatch): void;
  linkEvent?(event: LinkEvent): void;
  /** Every IEEE 802.15.4 frame, as from `radio.onFrame`. */
  radioFrame?(frame: RadioFrame): void;
  /** The traffic's clock has come this far, though nothing may have been heard. */
  tick?(time: number): void;
  /** The input has ended: report whatever is held back. */
  finish?(): void;
}
