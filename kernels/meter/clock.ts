// The meter's time, which is that of the latest packet.
import { clearContext } from "./context/collect";
import { addFragment, expireFragments, fragmentsDue } from "./fragments";
import { countPacket, expire, flushFlows, nextDue, now, setNow } from "./life";
import { Fragment, packet } from "./packet";
import { odd } from "./tally";

/** A packet further behind the clock than this belongs to another recording, or the clock was set back. */
const LATEST_SECONDS: f64 = 60;
/** A card's queues and a tap's two clocks differ by less. */
const JITTER_SECONDS: f64 = 0.01;
/** A network that is being recorded is seldom silent for longer. */
const SILENCE_SECONDS: f64 = 3600;

/** Unlike the clock, it is not moved on by a live sensor's ticks. */
let latestPacket = f64.NEGATIVE_INFINITY;

export function clock(): f64 {
  return now;
}

/** Meters the packet in hand. @inline */
export function meterPacket(): void {
  tick(packet.time);
  const step = packet.time - latestPacket;
  if (step < -JITTER_SECONDS) odd("out_of_order");
  else if (step > SILENCE_SECONDS && step < f64.POSITIVE_INFINITY) odd("long_silence");
  if (step > 0) latestPacket = packet.time;
  if (packet.fragment === Fragment.none) countPacket();
  else addFragment();
}

/** @inline */
export function tick(time: f64): void {
  if (time < now - LATEST_SECONDS) restart();
  if (time > now) setNow(time);
  if (now > fragmentsDue) expireFragments(now);
  if (now > nextDue) expire();
}

/** Reports up to `most` open flows, and tells whether any may be left. */
export function flush(most: f64): bool {
  expireFragments(f64.POSITIVE_INFINITY);
  return flushFlows(most);
}

export function restart(): void {
  flush(f64.POSITIVE_INFINITY);
  clearContext();
  odd("time_went_back");
  setNow(f64.NEGATIVE_INFINITY);
  latestPacket = f64.NEGATIVE_INFINITY;
}
