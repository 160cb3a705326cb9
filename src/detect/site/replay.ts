// A site's flows, kept in memory, and passed through the windows again with others among them.
import { BATCH_ROWS, batchOver, copyRow, type FlowBatch } from "../../flow/batch.js";
import { FlowCollector } from "../../flow/collector.js";
import { END_REASONS, FlowRecord } from "../../flow/record.js";
import { F } from "../../flow/schema.js";
import type { MeterSettings } from "../../flow/settings.js";
import { rowsWhere } from "../../learn/dataset.js";

const FIELDS = ["firstSeen", "lastSeen", "srcMac", "dstMac", "srcPort", "dstPort", "vlan"] as const;

function load(batch: FlowBatch, row: number, flow: FlowRecord): void {
  for (const field of FIELDS) flow[field] = batch[field][row];
  for (let place = 0; place < flow.features.length; place++) flow.features[place] = batch.features[place][row];
  flow.addresses.set(batch.addresses.subarray(8 * row, 8 * row + 8));
  flow.dstName = batch.dstName[row];
  flow.dnsQuery = batch.dnsQuery[row];
  flow.endReason = END_REASONS[batch.endReason[row]];
}

/** The flows of a batch that pass, in their order and with their context. If all do, it is not copied. */
function partOf(batch: FlowBatch, passes: (row: number) => boolean): FlowBatch[] {
  const rows = rowsWhere(batch.rows, passes);
  if (rows.length === 0) return [];
  if (rows.length === batch.rows) return [batch];
  const part = batchOver(rows.length);
  for (const [at, row] of rows.entries()) copyRow(batch, row, part, at);
  return [part];
}

export function flowsWhere(batches: readonly FlowBatch[], passes: (batch: FlowBatch, row: number) => boolean) {
  return batches.flatMap((batch) => partOf(batch, (row) => passes(batch, row)));
}

/** As `flowsWhere`, but it empties `batches` as it goes, so that the flows are never held twice. */
export function siftFlows(batches: FlowBatch[], sieveFor: (batch: FlowBatch) => (row: number) => boolean) {
  const kept: FlowBatch[] = [];
  for (let batch = batches.shift(); batch; batch = batches.shift()) kept.push(...partOf(batch, sieveFor(batch)));
  return kept;
}

/**
 * The site's flows and the attacks', by their start, with the context that they would have had together.
 * A batch lasts until the next is asked for.
 */
export function* interleave(site: readonly FlowBatch[], attacks: readonly FlowBatch[], settings: MeterSettings) {
  const batches = [...site, ...attacks];
  // A flow is one number, which gives its batch and its row.
  const order: number[] = [];
  for (const [place, { rows }] of batches.entries()) {
    for (let row = 0; row < rows; row++) order.push(place * BATCH_ROWS + row);
  }
  const placeOf = (each: number) => Math.floor(each / BATCH_ROWS);
  const timeOf = (each: number) => batches[placeOf(each)].firstSeen[each % BATCH_ROWS];
  const [collector, flow] = [new FlowCollector(settings), new FlowRecord()];
  for (const each of order.sort((one, other) => timeOf(one) - timeOf(other))) {
    load(batches[placeOf(each)], each % BATCH_ROWS, flow);
    // In an attack's flows the VLAN is the attack's number.
    if (placeOf(each) < site.length) flow.vlan = Number.NaN;
    flow.beginsAtCut = flow.features[F.continued] === 1 && flow.features[F.duration] > settings.idleTimeout;
    collector.add(flow);
    for (const batch of collector.finished.take("full")) {
      yield batch;
      collector.finished.recycle(batch);
    }
  }
  yield* collector.finished.take("all");
}
