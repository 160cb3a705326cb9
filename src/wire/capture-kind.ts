import { InputError } from "../base/errors.js";
import type { InputFile } from "../base/input-file.js";
import { sum } from "../base/numbers.js";
import type { Observer } from "../base/observer.js";
import { counted, formatPercent } from "../base/text.js";
import { BATCH_ROWS } from "../flow/batch.js";
import type { FlowCollector } from "../flow/collector.js";
import { FEATURE_NAMES } from "../flow/schema.js";
import type { FrameSink } from "./capture/frame.js";
import { captureStart, isCapture, readCapture } from "./capture/reader.js";
import { describeLinkType, LINK_TYPE_NAMES } from "./dissect/link-types.js";
import { PacketMeter } from "./packet-meter.js";
import type { TrafficKind, TrafficReader } from "./traffic-kind.js";

const HARMLESS_LATE_SHARE = 0.01;
const HARMLESS_CUT_MESSAGES = 4;
const SORTING_ADVICE = "join files that overlap with mergecap, or sort a file with reordercap";

/** The oddities that change what the features mean. */
const WARNINGS: Record<string, (count: number, packets: number) => string | false> = {
  offloaded_segment: (count) =>
    `The capturing host joined segments in ${counted(count, "packet")}, so sizes and counts differ from the wire's. ` +
    "To avoid that, turn offloading off: ethtool -K INTERFACE gro off gso off tso off.",
  wpan_encrypted: (count) =>
    `${counted(count, "radio frame")} could not be read for link-layer encryption. Only their link addresses count.`,
  wpan_cut_short: (count) =>
    `The snap length cut ${counted(count, "radio frame")}, so routing attacks may be missed, or put down to the ` +
    "wrong node. Record whole frames.",
  wpan_not_6lowpan: (count) => `${counted(count, "radio frame")} carried something other than 6LoWPAN, such as Zigbee.`,
  lowpan_prefix_unknown: (count) =>
    `The network's prefix was not known for ${counted(count, "packet")}, whose addresses begin with zeros instead. ` +
    "Set it with --context, as in --context 0=fd00::/64.",
  flow_shed: (count) => `The flow table was full, so ${counted(count, "flow")} had to be reported early.`,
  time_went_back: (count) =>
    `Time went back by over a minute in ${counted(count, "place")}, where all flows were ended. ` +
    `Unless a clock was set back there, ${SORTING_ADVICE}.`,
  out_of_order: (count, packets) =>
    count > HARMLESS_LATE_SHARE * packets &&
    `${formatPercent(count / packets)} of the packets are out of order in time, which splits flows and hides ` +
      `handshakes. To repair that, ${SORTING_ADVICE}.`,
  long_silence: (count) =>
    `No packet came for over an hour in ${counted(count, "place")}. If a clock was set forward there, or a file is ` +
    "missing, an attack across the gap may count twice or not at all.",
  dns_cut_short: (count) =>
    count > HARMLESS_CUT_MESSAGES &&
    `The snap length cut ${counted(count, "DNS message")}. A server whose name is lost can pass for a beacon's. ` +
      "Record whole packets: tcpdump -s 0.",
};

/** One meter serves all the files, so a flow may run on from one to the next. */
export class Captures implements TrafficReader {
  readonly #collector: FlowCollector;
  readonly #packets: PacketMeter;
  readonly #observer: Observer;

  constructor(collector: FlowCollector, packets: PacketMeter, observer: Observer) {
    this.#collector = collector;
    this.#packets = packets;
    this.#observer = observer;
  }

  /** `sink` may stand between the file and the meter. */
  async *read(input: InputFile, sink: FrameSink = this.#packets): AsyncGenerator<void> {
    const { counts } = this.#collector;
    const { unsupported } = this.#packets;
    const before = counts.packets;
    yield* readCapture(input, sink, counts.oddities, this.#observer);
    if (unsupported.size === 0) return;
    const unread = sum([...unsupported.values()]);
    const fault = `${input.path} has link type ${Array.from(unsupported.keys(), describeLinkType).join(", ")}`;
    unsupported.clear();
    if (unread < counts.packets - before) this.#observer.note?.(`${fault} in ${counted(unread, "frame")}, left out.`);
    else {
      const known = LINK_TYPE_NAMES.join(", ");
      throw new InputError(`${fault}, which greywatch cannot read. Capture on one of these instead: ${known}.`);
    }
  }

  *finish(): Generator<void> {
    while (this.#packets.meter.flush(BATCH_ROWS)) yield;
    this.#packets.finishRadio();
    const { oddities, skipped, ipPackets } = this.#collector.counts;
    for (const [name, count] of Object.entries({ ...oddities.toJSON(), ...skipped.toJSON() })) {
      const warning = WARNINGS[name]?.(count, ipPackets);
      if (warning) this.#observer.note?.(warning);
    }
  }
}

export const CAPTURES: TrafficKind = {
  name: "a pcap or pcapng capture",
  recognises: isCapture,
  startOf: captureStart,
  features: FEATURE_NAMES,
  open: (collector, { radio, observer = {} }) => new Captures(collector, new PacketMeter(collector, radio), observer),
};
