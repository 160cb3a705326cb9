import type { FlowBatch } from "../flow/batch.js";
import { FlowCollector } from "../flow/collector.js";
import { FEATURE_NAMES, type FeatureName } from "../flow/schema.js";
import type { MeterSettings } from "../flow/settings.js";
import { flowTable } from "../flow/table.js";
import type { TrafficCounts } from "../flow/tally.js";
import { Vantage } from "../flow/vantage.js";
import type { Table } from "../table/table.js";
import { CAPTURES } from "./capture-kind.js";
import { type Source, sourcesOf, type TrafficInputs } from "./sources.js";
import { observed, type TrafficKind, type TrafficOptions, type TrafficReader } from "./traffic-kind.js";
import { unreadableNotes } from "./unreadable.js";

export type { TrafficInputs };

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

/** Turns any traffic inputs into flows. An input of no known kind is refused before any is read. */
export async function openTraffic(inputs: TrafficInputs, given: TrafficOptions = {}): Promise<Traffic> {
  const options = observed(given);
  const sources = await sourcesOf(inputs, options);
  const kinds = new Set(sources.map(({ kind }) => kind));
  const collector = new FlowCollector(options.settings, options.onEvent);
  async function* batches({ reuse = false } = {}) {
    const vantage = new Vantage();
    for await (const batch of readBatches(sources, collector, options)) {
      vantage.add(batch);
      yield batch;
      if (reuse) collector.finished.recycle(batch);
    }
    for (const note of [...unreadableNotes(collector.counts), ...vantage.notes()]) options.observer?.note?.(note);
    if (vantage.seemsExports && kinds.has(CAPTURES)) {
      options.observer?.note?.(
        "These packets look like NetFlow or IPFIX. For the flows that they report, add --netflow.",
      );
    }
  }
  return {
    kinds,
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
