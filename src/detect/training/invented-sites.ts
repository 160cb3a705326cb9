// The built-in model's training rows: many invented sites, each seen from another vantage point by another meter.
import { HOUR } from "../../base/clock.js";
import { Random } from "../../base/random.js";
import { DST, formatIpv4, isGroupAddress, isIpv4, SRC, setIpv4 } from "../../flow/address.js";
import type { FlowBatch } from "../../flow/batch.js";
import { F, type FeatureName } from "../../flow/schema.js";
import type { MeterSettings } from "../../flow/settings.js";
import { attackVariants, simulateNetwork } from "../../simulate/simulation.js";
import { History } from "../history.js";
import { HomeNetworks } from "../home.js";
import { FROM_PACKETS, MODEL_COLUMNS } from "./columns.js";
import { FLOW_CLASSES, RowSampler, type SampledRow } from "./row-sampler.js";
import { attackFinder, meterSimulation, type Vantage } from "./simulated-flows.js";

/** 198.51.100.1, an address for documentation. */
const OUTSIDE_OF_NAT = 0xc6336401 | 0;

/** The timeouts of exporters and of Zeek, which see no more than counts. */
const OTHER_METERS: readonly Partial<MeterSettings>[] = [
  { idleTimeout: 5, activeTimeout: 7 * 24 * HOUR },
  { idleTimeout: 15, activeTimeout: 1800 },
  { idleTimeout: 60, activeTimeout: 60 },
  { idleTimeout: 300, activeTimeout: 7 * 24 * HOUR },
];

function forgetPacketDetail(batch: FlowBatch): void {
  for (const name of FROM_PACKETS) batch.features[F[name as FeatureName]]?.fill(Number.NaN);
  for (const column of [batch.dstName, batch.dnsQuery]) column.fill(undefined);
  for (const column of [batch.srcMac, batch.dstMac]) column.fill(Number.NaN);
}

function outsideNat(inside: HomeNetworks): Vantage {
  return (packet) => {
    const { addresses } = packet;
    const [isFromHome, isToHome] = [inside.includes(addresses, SRC), inside.includes(addresses, DST)];
    if (isFromHome === isToHome || isGroupAddress(addresses, DST) || !isIpv4(addresses, SRC)) return false;
    setIpv4(addresses, isFromHome ? SRC : DST, OUTSIDE_OF_NAT);
    packet.forgetMacs();
    return true;
  };
}

/** No simulated poller calls so often, or is refused so often. */
const BEYOND_HABIT = { service_flows_short: 100, pair_refused_logins_long: 5 };
const WAITS = ["peer_wait", "port_wait", "served_wait"].map((name) => MODEL_COLUMNS.indexOf(name));

/**
 * Guessing that shows for what it is, as it would look had the recording begun with it. A simulated attack is too short
 * to be cut into often, and the model would take all that was there from the start for a poller.
 */
function fromTheStart(rows: readonly SampledRow[]): SampledRow[] {
  const isPlain = ({ label, values }: SampledRow) =>
    FLOW_CLASSES[label] === "brute-force" &&
    Object.entries(BEYOND_HABIT).some(([name, least]) => values[MODEL_COLUMNS.indexOf(name)] >= least);
  return rows.filter(isPlain).map(({ label, values }) => ({
    label,
    values: values.map((value, place) => (WAITS.includes(place) && value > 0 ? 0 : value)),
  }));
}

/** One site's sample, with the values of MODEL_COLUMNS. */
export function inventedSite(seed: number): SampledRow[] {
  const random = new Random(seed);
  const chance = (share: number) => random.float() < share;
  const isLarge = chance(0.12);
  const variants = attackVariants().filter((name) => !name.startsWith("spoofing"));
  const simulation = simulateNetwork({
    seed,
    network: chance(0.75) ? "home" : "plant",
    nodes: isLarge ? 40 + random.below(260) : 8 + random.below(14),
    seconds: HOUR * (isLarge ? 1.5 : 3 + random.below(14)),
    // Beacons are the hardest to tell from habits, so each site gets more of them.
    attacks: [...random.shuffle(variants).slice(0, 14), "beacon", ...(chance(0.5) ? ["beacon/unanswered"] : [])],
  });
  const meter = chance(0.4) ? OTHER_METERS[random.below(OTHER_METERS.length)] : undefined;
  // Most real recordings begin in the middle of things, attacks included.
  const begins =
    simulation.start + (chance(0.5) ? (0.2 + 0.4 * random.float()) * (simulation.end - simulation.start) : 0);
  const inside = new HomeNetworks();
  const nat = !isLarge && chance(0.08) ? outsideNat(inside) : undefined;
  const batches = meterSimulation(
    simulation,
    meter ?? {},
    (packet) => packet.time >= begins && (nat?.(packet) ?? true),
  );

  const translated = (party: string) => (nat && inside.has(party) ? formatIpv4(OUTSIDE_OF_NAT) : party);
  const attackOf = attackFinder(simulation.labels, translated);
  const history = new History(new HomeNetworks());
  const sampler = new RowSampler(MODEL_COLUMNS, { ofKind: isLarge ? 1 : 2, ofAttack: 60 }, random);
  for (const batch of batches) {
    if (meter) forgetPacketDetail(batch);
    sampler.add(history.annotate(batch), (row) => attackOf(batch, row) ?? "benign");
  }
  const rows = sampler.rows();
  return [...rows, ...fromTheStart(rows)];
}
