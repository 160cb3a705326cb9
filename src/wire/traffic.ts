import { InputError } from "../base/errors.js";
import { type InputFile, openInput } from "../base/input-file.js";
import type { FlowBatch } from "../flow/batch.js";
import { FlowCollector } from "../flow/collector.js";
import { FEATURE_NAMES, type FeatureName } from "../flow/schema.js";
import type { MeterSettings } from "../flow/settings.js";
import { flowTable } from "../flow/table.js";
import type { TrafficCounts } from "../flow/tally.js";
import type { Table } from "../table/table.js";
import { CAPTURES } from "./capture-kind.js";
import { EXPORTS } from "./netflow/kind.js";
import type { TrafficKind, TrafficOptions, TrafficReader } from "./traffic-kind.js";
import { ZEEK_LOGS } from "./zeek/kind.js";

/** The first that recognises an input reads it. */
const TRAFFIC_KINDS: readonly TrafficKind[] = [EXPORTS, CAPTURES, ZEEK_LOGS];

export type TrafficInputs = string | readonly (string | InputFile)[];

/** Inputs that have been recognised and not yet read. They can be read once, as batches or as tables. */
export interface Traffic {
  readonly kinds: ReadonlySet<TrafficKind>;
  /** The features that every input can supply. */
  readonly features: readonly FeatureName[];
  readonly settings: MeterSettings;
  /** Up to date with what has been read. */
  readonly counts: TrafficCounts;
  /**
   * The flows, in the order in which they ended. There is always a batch, if only an empty one. With `reuse`, a
   * batch's memory is written over once the next is asked for.
   */
  batches(options?: { reuse?: boolean }): AsyncGenerator<FlowBatch>;
  tables(): AsyncGenerator<Table>;
}

/** The kind of traffic that begins with these bytes, if it is traffic. */
export function trafficKind(head: Buffer, options: TrafficOptions = {}): TrafficKind | undefined {
  return TRAFFIC_KINDS.find((kind) => kind.recognises(head, options));
}

interface Source {
  kind: TrafficKind;
  open(): InputFile | Promise<InputFile>;
}

/** A file is closed until its turn, so that thousands can be named. A pipe cannot be opened again. */
async function recognise(given: string | InputFile, options: TrafficOptions): Promise<Source> {
  const input = typeof given === "string" ? await openInput(given) : given;
  const kind = trafficKind(input.head, options);
  const canReopen = typeof given === "string" && input.shareRead() > 0;
  if (canReopen || !kind) input.close();
  if (kind) return { kind, open: () => (canReopen ? openInput(given) : input) };
  const kinds = TRAFFIC_KINDS.map(({ name }) => name).join(", or ");
  throw new InputError(`${input.path} is ${input.head.length === 0 ? "empty" : "not traffic"}. Give ${kinds}.`);
}

/** Turns any traffic inputs into flows. An input of no known kind is refused before any is read. */
export async function openTraffic(inputs: TrafficInputs, options: TrafficOptions = {}): Promise<Traffic> {
  const sources: Source[] = [];
  for (const input of [inputs].flat()) sources.push(await recognise(input, options));
  const collector = new FlowCollector(options.settings, options.onEvent);
  async function* batches({ reuse = false } = {}) {
    for await (const batch of readBatches(sources, collector, options)) {
      yield batch;
      if (reuse) collector.finished.recycle(batch);
    }
  }
  return {
    kinds: new Set(sources.map(({ kind }) => kind)),
    features: FEATURE_NAMES.filter((name) => sources.every(({ kind }) => kind.features.includes(name))),
    settings: collector.settings,
    counts: collector.counts,
    batches,
    async *tables() {
      for await (const batch of batches()) yield flowTable(batch);
    },
  };
}

async function* readBatches(sources: Source[], collector: FlowCollector, options: TrafficOptions) {
  const readers = new Map<TrafficKind, TrafficReader>();
  for (const [place, { kind, open }] of sources.entries()) {
    const reader = readers.get(kind) ?? (await kind.open(collector, options));
    readers.set(kind, reader);
    const input = await open();
    try {
      for await (const _ of reader.read(input)) {
        options.observer?.progress?.("metering", (place + input.shareRead()) / sources.length);
        yield* collector.finished.take("full");
      }
    } finally {
      input.close();
    }
  }
  for (const reader of readers.values()) for (const _ of reader.finish()) yield* collector.finished.take("full");
  yield* collector.counts.flows === 0 ? [collector.finished.empty()] : collector.finished.take("all");
}
