// The most that a program on a timer does.
import type { FlowBatch } from "../flow/batch.js";
import { F } from "../flow/schema.js";

/** To one service. */
export const MOST_CALLS_A_SECOND = 2.5;
/** What that pace comes to in the short window. */
const MOST_CALLS = 60 * MOST_CALLS_A_SECOND;
const LONGEST_POLL = { seconds: 10, packets: 100 };
const MOST_POLLED_PORTS = 8;

export const isRushed = ({ features }: FlowBatch, row: number) => features[F.service_flows_short][row] > MOST_CALLS;

export const isBulky = ({ features }: FlowBatch, row: number) => features[F.src_packets][row] > LONGEST_POLL.packets;

export function couldBePoll(batch: FlowBatch, row: number): boolean {
  const { features } = batch;
  if (isRushed(batch, row) || features[F.pair_ports_short][row] > MOST_POLLED_PORTS) return false;
  // An attempt that nobody answers is repeated for a long time.
  const isBrief = features[F.duration][row] <= LONGEST_POLL.seconds || features[F.handshake][row] === 0;
  return isBrief && !isBulky(batch, row);
}
