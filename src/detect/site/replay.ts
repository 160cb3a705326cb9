// A site's flows, kept in memory, and passed through the windows again with others among them.
import { BatchBuilder, type FlowBatch } from "../../flow/batch.js";
import { FlowCollector } from "../../flow/collector.js";
import { END_REASONS, FlowRecord } from "../../flow/record.js";
import { F } from "../../flow/schema.js";
import type { MeterSettings } from "../../flow/settings.js";

const FIELDS = ["firstSeen", "lastSeen", "srcMac", "dstMac", "srcPort", "dstPort", "vlan"] as const;

function load(batch: FlowBatch, row: number, flow: FlowRecord): void {
  for (const field of FIELDS) flow[field] = batch[field][row];
  for (let place = 0; place < flow.features.length; place++) flow.features[place] = batch.features[place][row];
  flow.addresses.set(batch.addresses.subarray(8 * row, 8 * row + 8));
  flow.dstName = batch.dstName[row];
  flow.dnsQuery = batch.dnsQuery[row];
  flow.endReason = END_REASONS[batch.endReason[row]];
}

/** Copies of the flows that pass, in their order and with their context. */
export function flowsWhere(batches: readonly FlowBatch[], passes: (batch: FlowBatch, row: number) => boolean) {
  const kept = new BatchBuilder();
  for (const batch of batches) {
    let from = 0;
    for (let row = 0; row <= batch.rows; row++) {
      if (row < batch.rows && passes(batch, row)) continue;
      kept.append(batch, from, row);
      from = row + 1;
    }
  }
  return kept.take("all");
}

/** The site's flows that begin within a span and the attacks', by their start, with the context that they would have had together. */
export function* interleave(
  site: readonly FlowBatch[],
  [start, end]: readonly [number, number],
  attacks: readonly FlowBatch[],
  settings: MeterSettings,
) {
  const all = [...site, ...attacks].flatMap((batch, place) =>
    Array.from(batch.firstSeen, (time, row) => ({ time, batch, row, isAttack: place >= site.length })).filter(
      ({ time, isAttack }) => isAttack || (time >= start && time <= end),
    ),
  );
  const [collector, flow] = [new FlowCollector(settings), new FlowRecord()];
  for (const { batch, row, isAttack } of all.sort((one, other) => one.time - other.time)) {
    load(batch, row, flow);
    // In an attack's flows the VLAN is the attack's number.
    if (!isAttack) flow.vlan = Number.NaN;
    flow.beginsAtCut = flow.features[F.continued] === 1 && flow.features[F.duration] > settings.idleTimeout;
    collector.add(flow);
    yield* collector.finished.take("full");
  }
  yield* collector.finished.take("all");
}
