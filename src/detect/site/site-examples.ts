// A site model's training rows: the site's own flows, with simulated attacks by and on its devices.
import type { Random } from "../../base/random.js";
import { formatMac } from "../../flow/address.js";
import type { FlowBatch } from "../../flow/batch.js";
import { FEATURE_NAMES } from "../../flow/schema.js";
import type { MeterSettings } from "../../flow/settings.js";
import type { DeviceProfile } from "../../model/traffic.js";
import { attackVariants, type KnownHost, simulateAttacks } from "../../simulate/simulation.js";
import { suppliedColumns } from "../flow-columns.js";
import { H, History } from "../history.js";
import type { HomeNetworks } from "../home.js";
import { MODEL_COLUMNS } from "../training/columns.js";
import { inventedSite } from "../training/invented-sites.js";
import { labelledTable, RowSampler } from "../training/row-sampler.js";
import { attackFinder, meterSimulation } from "../training/simulated-flows.js";
import { flowsWhere, interleave } from "./replay.js";

/** Invented sites show the oddities that this one has not had yet, such as an outage. */
const EFFORTS = { full: { rounds: 8, inventedSites: 6 }, quick: { rounds: 3, inventedSites: 0 } };
/** Each round lays its attacks over this many seconds of the site's traffic at most. */
const ROUND_SECONDS = 2 * 86400;
/** For a site that has only IPv6. */
const STAND_IN: KnownHost = { address: "10.0.0.2" };

export interface SiteTraffic {
  /** The last round of attacks empties this, so that their memory is free for the rest. */
  readonly batches: FlowBatch[];
  readonly start: number;
  readonly end: number;
  readonly devices: readonly DeviceProfile[];
  readonly features: readonly string[];
  readonly settings: MeterSettings;
  readonly home: HomeNetworks;
}

/** Makes simulated flows look as if they came from the site's kind of input. */
function disguise(batch: FlowBatch, { features, devices }: SiteTraffic): FlowBatch {
  for (const [place, name] of FEATURE_NAMES.entries())
    if (!features.includes(name)) batch.features[place].fill(Number.NaN);
  if (!devices.some(({ mac }) => mac)) for (const macs of [batch.srcMac, batch.dstMac]) macs.fill(Number.NaN);
  if (!features.includes("dns_query_length"))
    for (const names of [batch.dstName, batch.dnsQuery]) names.fill(undefined);
  return batch;
}

function attackRound(
  site: SiteTraffic,
  gateway: KnownHost | undefined,
  { intensity, isLast }: { intensity: number; isLast: boolean },
  sampler: RowSampler,
  random: Random,
): void {
  const seconds = Math.min(ROUND_SECONDS, site.end - site.start);
  const start = site.start + random.float() * (site.end - site.start - seconds);
  const end = start + seconds;
  const during = flowsWhere(site.batches, ({ firstSeen }, row) => firstSeen[row] >= start && firstSeen[row] <= end);
  // The last round is the loudest, and needs the memory.
  if (isLast) site.batches.length = 0;
  const hosts = site.devices.filter(({ address }) => !address.includes(":") && address !== gateway?.address);
  const attacks = attackVariants().filter((name) => !name.startsWith("spoofing"));
  const overlay = simulateAttacks({
    hosts: hosts.length > 0 ? hosts : [STAND_IN],
    gateway,
    start,
    end,
    attacks,
    intensity,
    seed: random.seed(),
  });
  const attackFlows = meterSimulation(overlay, site.settings).map((batch) => disguise(batch, site));
  const [attackOf, history] = [attackFinder(overlay.labels), new History(site.home)];
  for (const batch of interleave(during, attackFlows, site.settings)) {
    sampler.add(history.annotate(batch), (row) => attackOf(batch, row) ?? "benign");
  }
}

/** `own` is the site's traffic alone, and `withAttacks` simulates the rest. */
export function siteExamples(site: SiteTraffic, random: Random) {
  const supplied = suppliedColumns(site.features);
  const columns = MODEL_COLUMNS.filter((name) => supplied.includes(name));
  const own = new RowSampler(columns, { ofKind: Math.ceil(300 / Math.sqrt(site.devices.length)), ofAttack: 0 }, random);
  const history = new History(site.home);
  let routerMac = Number.NaN;
  for (const batch of site.batches) {
    const flows = history.annotate(batch);
    own.add(flows, () => "benign");
    routerMac = batch.dstMac[flows.history[H.outbound].lastIndexOf(1)] ?? routerMac;
  }
  const gateway = site.devices.find(({ mac, address }) => mac === formatMac(routerMac) && !address.includes(":"));
  const ownRows = own.rows();
  const places = columns.map((name) => MODEL_COLUMNS.indexOf(name));

  function withAttacks(effort: keyof typeof EFFORTS, onProgress: (share: number) => void) {
    const { rounds, inventedSites } = EFFORTS[effort];
    const attacked = Array.from({ length: rounds }, (_, round) => {
      onProgress(round / (rounds + inventedSites));
      const sampler = new RowSampler(columns, { ofKind: 3, ofAttack: 60 }, random);
      attackRound(site, gateway, { intensity: (round + 0.5) / rounds, isLast: round === rounds - 1 }, sampler, random);
      return sampler.rows();
    });
    const invented = Array.from({ length: inventedSites }, (_, place) => {
      onProgress((rounds + place) / (rounds + inventedSites));
      return inventedSite(random.seed());
    })
      .flat()
      .map(({ label, values }) => ({ label, values: Float32Array.from(places, (place) => values[place]) }));
    return labelledTable(columns, [...ownRows, ...attacked.flat(), ...invented]);
  }

  return { own: labelledTable(columns, ownRows), withAttacks };
}
