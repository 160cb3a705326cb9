import { DAY } from "../base/clock.js";
import { findByName, InputError } from "../base/errors.js";
import { sum } from "../base/numbers.js";
import type { Setting } from "../base/parameters.js";
import { Random } from "../base/random.js";
import { counted, formatCount } from "../base/text.js";
import { HomeNetworks } from "../detect/home.js";
import type { Incident } from "../detect/incidents.js";
import { flowsWhere, siftFlows } from "../detect/site/replay.js";
import { type SiteTraffic, siteExamples } from "../detect/site/site-examples.js";
import { surveyDevices } from "../detect/site/survey.js";
import { partOfAny } from "../detect/site/suspect-flows.js";
import { chooseLevel, withSite } from "../detect/site/thresholds.js";
import { spellSeconds } from "../detect/words.js";
import { BATCH_ROWS, type FlowBatch } from "../flow/batch.js";
import type { MeterSettings } from "../flow/settings.js";
import { chain, chainedSteps } from "../learn/combine.js";
import { bluntBelow, type NoveltyStep } from "../learn/neighbours/novelty.js";
import { type Method, settingsOf } from "../methods/method.js";
import { DEFAULT_METHOD, METHODS } from "../methods/methods.js";
import { novelty } from "../methods/novelty.js";
import type { Model } from "../model/model.js";
import type { ModelData } from "../model/model-data.js";
import { type DeviceProfile, trafficModel } from "../model/traffic.js";
import { selectColumns } from "../table/select.js";
import type { TrafficInputs } from "../wire/traffic.js";
import { type DetectTrafficOptions, readAndDetect } from "./detect-traffic.js";
import { fitModel, type Recipe } from "./fit.js";
import { DEFAULT_SEED, type RunOptions } from "./run-options.js";

export interface LearnOptions extends RunOptions, Omit<DetectTrafficOptions, "model" | "advice" | "observer"> {
  /** The name of one of `METHODS`. */
  method?: string;
  /** Values for the method's parameters. */
  set?: Readonly<Record<string, Setting>>;
  /** The default is 1. */
  falseAlarmsPerDay?: number;
  /** Learn also from what looks like an attack. */
  trustAll?: boolean;
  /** Simulate far less, for a first look. The model knows fewer harmless oddities. */
  quick?: boolean;
}

/** A site's flows, in the order in which they ended, without those that are suspect. */
export interface SiteFlows {
  /** A learning empties this, so that their memory is free for the fitting. */
  readonly batches: FlowBatch[];
  /** What their input could supply. */
  readonly features: readonly string[];
  readonly settings: MeterSettings;
  readonly homeNetworks: string[];
  readonly leftOut: LearnResult["leftOut"];
  /** The home networks, if they were given and not inferred. */
  readonly givenHome?: readonly string[];
  /** For the model, in place of those that the flows show. */
  readonly profiles?: DeviceProfile[];
}

export interface LearnResult {
  /** It describes a private network: `saveModel` lets only the owner read it. */
  model: Model;
  method: string;
  flows: number;
  seconds: number;
  homeNetworks: string[];
  devices: Omit<DeviceProfile, "key" | "ties">[];
  /** What already looked like an attack, and was left out. */
  leftOut: { incidents: Incident[]; flows: number };
  /** How the model did on the latest part of the traffic, which it was not fitted on. */
  check: { seconds: number; incidents: number; allowed: number };
}

const FEWEST_SECONDS = 3600;
const FEWEST_FLOWS = 200;
/** They take about 500 bytes each. */
const MOST_FLOWS = 500_000;
const CHECKED_SHARE = 1 / 4;
/** A flow is novel at twice the distance from all others that one in a hundred of the site's flows has. */
const NOVEL = 2 / 3;
const NOVELTY_POINTS = 2000;
/**
 * The site's own novelty score takes the place of auto's, and real attacks do not repeat a simulator's exact values.
 * The rows are many of each kind, so a sample of them ranks the candidates; the final fit still has all.
 */
const SITE_SETTINGS: Readonly<Record<string, LearnOptions["set"]>> = {
  auto: { noveltyRate: 0, recurrences: false, searchRows: 20_000 },
};

const flowsIn = (batches: readonly FlowBatch[]) => sum(batches.map(({ rows }) => rows));

/** The times between which nearly all flows begin, so that a few with a wrong clock do not count. */
function spanOf(batches: readonly FlowBatch[]): [start: number, end: number] {
  const starts = new Float64Array(flowsIn(batches));
  let at = 0;
  for (const { firstSeen, rows } of batches) {
    starts.set(firstSeen, at);
    at += rows;
  }
  starts.sort();
  const strays = Math.floor(starts.length / 1000);
  return starts.length > 0 ? [starts[strays], starts[starts.length - 1 - strays]] : [0, 0];
}

async function readSite(inputs: TrafficInputs, options: LearnOptions): Promise<SiteFlows> {
  const all: FlowBatch[] = [];
  const { findings, traffic } = await readAndDetect(inputs, { ...options, observer: options }, (batch) => {
    if (all.push(batch) * BATCH_ROWS > MOST_FLOWS + BATCH_ROWS) all.shift();
  });
  const read = flowsIn(all);
  if (read < findings.flows) options.note?.(`Learning from the latest ${formatCount(read)} flows, the limit.`);
  const incidents = options.trustAll ? [] : findings.incidents;
  const isSuspect = partOfAny(incidents);
  const batches = siftFlows(all, (batch) => (row) => !isSuspect(batch, row));
  const { features, settings } = traffic;
  return {
    batches,
    features,
    settings,
    givenHome: options.home,
    homeNetworks: findings.homeNetworks,
    leftOut: { incidents, flows: read - flowsIn(batches) },
  };
}

function checkAmount(flows: number, seconds: number, { note }: LearnOptions): void {
  const amount = `${counted(flows, "benign flow")} over ${spellSeconds(seconds)}`;
  if (flows < FEWEST_FLOWS || seconds < FEWEST_SECONDS) {
    throw new InputError(
      `There is too little traffic to learn from: ${amount}. Record at least an hour and ${FEWEST_FLOWS} flows, and better some days.`,
    );
  }
  if (seconds < 2 * DAY)
    note?.(`There are only ${amount}. Daily habits may be missing and raise alarms: record some days if you can.`);
}

/** A classifier of the site's flows against simulated attacks, and a novelty score from the site's flows alone. */
async function fitSite(site: SiteTraffic, recipe: Recipe, options: LearnOptions): Promise<ModelData> {
  const random = new Random(options.seed ?? DEFAULT_SEED);
  const { own, withAttacks } = siteExamples(site, random);
  if (recipe.method.benignOnly) return (await fitModel(own, recipe, options)).data;
  const all = withAttacks(options.quick ? "quick" : "full", (share) => options.progress?.("simulating attacks", share));
  const { data } = await fitModel(all, recipe, options);
  const settings = settingsOf(novelty as Method, { points: NOVELTY_POINTS, decorrelate: false });
  const benign = { ...own, table: selectColumns(own.table, data.features) };
  const steps = chainedSteps((await fitModel(benign, { method: novelty as Method, settings }, options)).data.step);
  const step = chain(...steps.slice(0, -1), bluntBelow(steps.at(-1) as NoveltyStep, NOVEL));
  return { ...data, decision: { ...data.decision, novelty: { step, threshold: NOVEL } } };
}

/** As `learn`, for flows from anywhere. They are read once the options have been checked. */
export async function learnFlows(
  read: () => SiteFlows | Promise<SiteFlows>,
  options: LearnOptions,
): Promise<LearnResult> {
  const method = findByName(METHODS, options.method ?? DEFAULT_METHOD, "method");
  const settings = settingsOf(method, { ...SITE_SETTINGS[method.name], ...options.set });
  const traffic = await read();
  const { batches, homeNetworks, leftOut, profiles, givenHome = [] } = traffic;
  const flows = flowsIn(batches);
  const [start, end] = spanOf(batches);
  checkAmount(flows, end - start, options);

  const home = new HomeNetworks(homeNetworks);
  const cut = end - CHECKED_SHARE * (end - start);
  const earlier = flowsWhere(batches, ({ firstSeen }, row) => firstSeen[row] < cut);
  const site = { home: homeNetworks, seconds: end - start, devices: surveyDevices(earlier, home) };
  if (site.devices.length === 0) {
    throw new InputError(
      "No device at home has enough flows to learn from. Record for longer, or name the site's networks with --home.",
    );
  }
  const devices = profiles ?? surveyDevices(batches, home);
  const latest = siftFlows(batches, (batch) => (row) => batch.firstSeen[row] >= cut);
  const data = await fitSite(
    {
      batches: earlier,
      start,
      end: cut,
      devices: site.devices,
      features: traffic.features,
      settings: traffic.settings,
      home,
    },
    { method, settings, traffic: trafficModel(traffic.settings) },
    options,
  );

  const allowed = Math.floor(((options.falseAlarmsPerDay ?? 1) * (end - cut)) / DAY);
  const { level, incidents } = chooseLevel(data, site, latest, allowed);
  if (incidents > allowed) options.note?.("No threshold keeps to the budget of false alarms. Learn from more traffic.");
  return {
    model: withSite(data, { ...site, ...level, devices, home: givenHome }),
    method: method.name,
    flows,
    seconds: end - start,
    homeNetworks,
    devices: devices.map(({ key: _, ties: __, ...device }) => device),
    leftOut,
    check: { seconds: end - cut, incidents, allowed },
  };
}

/**
 * Makes a model of one network from its benign traffic.
 *
 * @example
 * const { model } = await learn(["week.pcap"]);
 * const { incidents } = await detectTraffic(["today.pcap"], { model });
 */
export function learn(inputs: TrafficInputs, options: LearnOptions = {}): Promise<LearnResult> {
  return learnFlows(() => readSite(inputs, options), options);
}
