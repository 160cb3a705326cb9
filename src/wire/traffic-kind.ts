import type { InputFile } from "../base/input-file.js";
import type { Observer } from "../base/observer.js";
import type { FlowCollector } from "../flow/collector.js";
import type { LinkEvent } from "../flow/link-event.js";
import type { FeatureName } from "../flow/schema.js";
import type { MeterSettings } from "../flow/settings.js";
import type { RadioOptions } from "./lowpan/radio-decoder.js";

export interface TrafficOptions extends Observer {
  settings?: Partial<MeterSettings>;
  /** Called as each link event is read, which is before the flows around it are reported. */
  onEvent?: (event: LinkEvent) => void;
  /** The inputs are NetFlow or IPFIX exports: captures of them, or files of raw datagrams. */
  netflow?: boolean;
  /** One packet in how many an exporter meters, where it does not say. */
  sampling?: number;
  radio?: RadioOptions;
  /** Hears in place of `note` and `progress`. */
  observer?: Observer;
}

/** The same options, with the caller's listeners in `observer` however they were given. */
export const observed = <Options extends TrafficOptions>(options: Options): Options => ({
  ...options,
  observer: options.observer ?? options,
});

/** Reads all the inputs of one kind, in order, into a collector. Each yield lets the flows so far be passed on. */
export interface TrafficReader {
  read(input: InputFile): AsyncIterable<void>;
  /** Hands over what is still held after the last input. */
  finish(): Iterable<void>;
}

export interface TrafficKind {
  /** For messages: "a pcap or pcapng capture". */
  readonly name: string;
  recognises(head: Buffer, options: TrafficOptions): boolean;
  /** When an input with these first bytes begins, in seconds since 1970, if they show it. */
  startOf(head: Buffer): number | undefined | Promise<number | undefined>;
  /** What flows from this kind of input can have. The other features are always missing. */
  readonly features: readonly FeatureName[];
  open(collector: FlowCollector, options: TrafficOptions): TrafficReader | Promise<TrafficReader>;
}
