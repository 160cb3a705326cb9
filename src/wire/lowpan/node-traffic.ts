import { InputError } from "../../base/errors.js";
import { FlowCollector } from "../../flow/collector.js";
import type { EmitEvent } from "../../flow/rpl/events.js";
import { type NodeBatch, NodeBatchBuilder } from "../../flow/rpl/node-table.js";
import { NodeWindows } from "../../flow/rpl/node-windows.js";
import type { RadioFrame } from "../../flow/rpl/radio-frame.js";
import type { TrafficCounts } from "../../flow/tally.js";
import { CAPTURES, Captures } from "../capture-kind.js";
import { PacketMeter } from "../packet-meter.js";
import { sourcesOf } from "../sources.js";
import type { TrafficOptions } from "../traffic-kind.js";

export interface NodeTrafficOptions extends Pick<TrafficOptions, "radio" | "observer"> {
  onRplEvent?: EmitEvent;
}

/** Captures of a radio network, which can be read once. */
export interface NodeTraffic {
  /** Up to date with what has been read. No flows are metered. */
  readonly counts: TrafficCounts;
  /** A row for each node and window, in order of time. There is always a batch, if only an empty one. */
  batches(): AsyncGenerator<NodeBatch>;
}

export function openNodeTraffic(paths: readonly string[], options: NodeTrafficOptions = {}): NodeTraffic {
  const { observer = {}, onRplEvent: onEvent } = options;
  const collector = new FlowCollector({ maxFlows: 16 });
  const { counts } = collector;
  const rows = new NodeBatchBuilder();
  const windows = new NodeWindows({ onRow: (row) => rows.append(row), onEvent, oddities: counts.oddities });
  let frames = 0;
  const onFrame = (frame: RadioFrame) => {
    frames++;
    windows.add(frame);
  };
  const packets = new PacketMeter(collector, { ...options.radio, onFrame }, () => undefined);
  const captures = new Captures(collector, packets, observer);

  async function* batches() {
    for (const [place, { path, kind, open }] of (await sourcesOf(paths, { observer })).entries()) {
      const input = await open();
      try {
        if (kind !== CAPTURES) throw new InputError(`${path} is no capture. The node table needs radio frames.`);
        for await (const _ of captures.read(input)) {
          observer.progress?.("reading frames", (place + input.shareRead()) / paths.length);
          yield* rows.take("full");
        }
      } finally {
        input.close();
      }
    }
    if (frames === 0 && counts.packets > 0) {
      throw new InputError("There are no IEEE 802.15.4 frames, and so no nodes. For IP flows, leave out --nodes.");
    }
    for (const _ of captures.finish());
    windows.flush();
    yield* rows.take("all");
  }
  return { counts, batches };
}
