// A program that polls a service opens one short connection after another, as password guessing and floods do.
// Both get a host blocked, so what tells them apart is checked here, whichever model flagged the flows.
import type { Evidence } from "./evidence.js";
import { MOST_CALLS_A_SECOND } from "./polling.js";
import { LOGIN_PORT, POLLED_PORTS, PORT_GROUPS } from "./ports.js";

/** Hung connections make a few of a poller's flows long. */
const NEARLY_ALL = 0.9;
/** A script may make so many calls in a row, one for each reading. */
const LONGEST_RUN = 100;
const FEWEST_REFUSALS = 5;
const FEWEST_BUSY_SECONDS = 10;

/** So few connections from one host overwhelm nothing. */
export const isMostlyPolling = ({ sources, polls, flows }: Evidence) => sources.isOneHost && polls > NEARLY_ALL * flows;

/** From one source to one service. */
const callsEach = ({ flows, sources, targets }: Evidence) =>
  flows / (sources.hosts.size * targets.hosts.size * targets.ports.size);

const isTooFast = (all: Evidence) =>
  all.isRushed || callsEach(all) > Math.max(LONGEST_RUN, MOST_CALLS_A_SECOND * all.seconds);

/** Whether the flows show guessing that no poller would be taken for. */
export function isPlainGuessing(all: Evidence): boolean {
  if (isTooFast(all)) return true;
  // A client with an outdated password is refused too, but always says the same.
  if (all.refusals >= FEWEST_REFUSALS && all.refusalsDiffer) return true;
  const groups = [...all.targets.ports].map((port) => PORT_GROUPS[port]);
  if (groups.some((group) => POLLED_PORTS.includes(group))) return false;
  // A poller mostly waits for its timer, and a guesser for the server.
  const isBusy = all.connectedSeconds >= Math.max(FEWEST_BUSY_SECONDS, all.seconds / 2);
  if (groups.every((group) => group === LOGIN_PORT)) return isBusy || all.inbound > all.flows / 2;
  // An unknown service may be a web server, whose clients leave their connections open.
  return isBusy && callsEach(all) > MOST_CALLS_A_SECOND * all.seconds;
}
