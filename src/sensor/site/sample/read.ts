import { isDeepStrictEqual } from "node:util";
import { DAY, HOUR } from "../../../base/clock.js";
import { InputError } from "../../../base/errors.js";
import type { Observer } from "../../../base/observer.js";
import { counted } from "../../../base/text.js";
import type { Incident } from "../../../detect/incidents.js";
import { flowsWhere } from "../../../detect/site/replay.js";
import { MARGIN, partOfAny } from "../../../detect/site/suspect-flows.js";
import type { FlowBatch } from "../../../flow/batch.js";
import { DEFAULT_METER_SETTINGS } from "../../../flow/settings.js";
import type { SiteFlows } from "../../../jobs/learn.js";
import { type IncidentRecord, OWN } from "../../records.js";
import type { Store } from "../../store/store.js";
import { secondsLeft, silences } from "../silences.js";
import { openBlock, type SampleBlock } from "./block.js";

export interface SampleOptions extends Pick<Observer, "note"> {
  /** The latest traffic time to read. By default, all. */
  seconds?: number;
  /** Keep the flows of every incident. */
  trustAll?: boolean;
  home?: readonly string[];
}

/** Blocks further apart than this have an outage or a jump of the clock between them. */
const LONGEST_STEP = 6 * HOUR;

/** Gives nothing for a block that cannot be read, and counts it under the cause. */
function unlessFaulty<Result>(read: () => Result, faults: Map<string, number>): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    faults.set(error.message, (faults.get(error.message) ?? 0) + 1);
    return undefined;
  }
}

/** It does not hold on to the block's bytes. */
type DecodedBlock = Omit<SampleBlock, "decode"> & { readonly batch: FlowBatch | undefined };

/** The newest first. Flows that were metered with other timeouts than the newest mean something else. */
function latestBlocks(store: Store, seconds: number, faults: Map<string, number>): DecodedBlock[] {
  const blocks: DecodedBlock[] = [];
  let covered = 0;
  for (const bytes of store.samples.blocks("newest")) {
    const block = unlessFaulty(() => openBlock(bytes), faults);
    if (!block || !isDeepStrictEqual(block.meter, (blocks[0] ?? block).meter)) continue;
    const { decode, ...facts } = block;
    blocks.push({ ...facts, batch: unlessFaulty(decode, faults) });
    covered += block.seconds;
    if (covered > seconds) break;
  }
  return blocks;
}

/** Gives the incidents about a span of time that nobody has called harmless. One that is acknowledged was real. */
function suspectFinder({ incidents, silences: shelf }: Store): (from: number, to: number) => IncidentRecord[] {
  const inForce = shelf.list({ sensor: OWN }).items.filter((silence) => secondsLeft(silence) > 0);
  const isSuspect = (incident: IncidentRecord) =>
    incident.review !== "false-alarm" &&
    !(incident.review === "silenced" && inForce.some((each) => silences(each, incident)));
  const listed = (filter: Parameters<typeof incidents.list>[0]) =>
    incidents.list({ sensor: OWN, ...filter }).items.filter(isSuspect);
  const beacons = listed({ class: "beacon" });
  // The stored end of an open incident lags behind its flows.
  const open = listed({ isOpen: true });
  return (from, to) => [
    ...beacons,
    ...listed({ from: from - MARGIN, to: to + MARGIN, isOpen: false }),
    ...open.map((incident) => ({ ...incident, lastSeen: Math.max(to, incident.lastSeen) })),
  ];
}

const medianEnd = ({ lastSeen, rows }: FlowBatch) => lastSeen.toSorted()[rows >> 1];

function shifted(batch: FlowBatch, seconds: number): FlowBatch {
  for (const times of [batch.firstSeen, batch.lastSeen]) times.set(times.map((time) => time + seconds));
  return batch;
}

/** The store's sample as `learn` wants it: without suspect flows, and on one unbroken run of time. */
export function readSample(store: Store, options: SampleOptions): SiteFlows {
  const faults = new Map<string, number>();
  const blocks = latestBlocks(store, options.seconds ?? Number.POSITIVE_INFINITY, faults);
  const [newest] = blocks;
  const features = newest?.features.filter((name) => blocks.every((block) => block.features.includes(name))) ?? [];
  const homeNetworks = [
    ...(options.home ?? (newest?.isHomeGiven ? newest.home : new Set(blocks.flatMap(({ home }) => home)))),
  ];
  const suspectsIn = options.trustAll ? () => [] : suspectFinder(store);
  const leftOut = { incidents: new Map<string, Incident>(), flows: 0 };
  const batches: FlowBatch[] = [];
  let [previous, shift] = [Number.NaN, 0];
  for (let block = blocks.pop(); block; block = blocks.pop()) {
    const { batch } = block;
    if (!batch) continue;
    const middle = medianEnd(batch);
    if (Math.abs(middle - previous) > LONGEST_STEP) shift += previous + HOUR - middle;
    previous = middle;
    const [timely] = flowsWhere([batch], ({ lastSeen }, row) => Math.abs(lastSeen[row] - middle) < DAY);
    if (!timely) continue;
    const suspects = suspectsIn(Math.min(...timely.firstSeen), Math.max(...timely.lastSeen));
    for (const incident of suspects) leftOut.incidents.set(incident.id, incident);
    const isSuspect = partOfAny(suspects);
    const [benign] = flowsWhere([timely], (flows, row) => !isSuspect(flows, row));
    leftOut.flows += timely.rows - (benign?.rows ?? 0);
    if (benign) batches.push(shifted(benign, shift));
  }
  for (const [cause, count] of faults) options.note?.(`${cause} Skipped: ${counted(count, "block")}.`);
  return {
    batches,
    features,
    settings: { ...DEFAULT_METER_SETTINGS, ...newest?.meter },
    homeNetworks,
    givenHome: options.home ?? (newest?.isHomeGiven ? newest.home : undefined),
    leftOut: { incidents: [...leftOut.incidents.values()], flows: leftOut.flows },
  };
}
