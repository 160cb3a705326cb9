import { be32 } from "../bytes.js";
import { Dice } from "../dice.js";
import { drawMac, drawStack, Host, publicAddress } from "../ip/host.js";
import { Site } from "../ip/site.js";
import type { Process, World } from "../world.js";
import {
  callsRetiredServer,
  holdsSession,
  isWatched,
  pollsCloud,
  punchesHoles,
  updatesFirmware,
  uploads,
} from "./cloud.js";
import type { Device, Habit, Role } from "./habit.js";
import {
  copiesFiles,
  discovers,
  isPolledByHub,
  isPolledByModbus,
  isViewedLocally,
  publishes,
  reportsByCoap,
  runsApp,
} from "./local.js";
import { administers, browses, playsMedia } from "./people.js";
import { startPolling } from "./polling.js";
import {
  announcesByMdns,
  announcesBySsdp,
  broadcasts,
  checksConnection,
  renewsLease,
  restarts,
  setsClock,
} from "./presence.js";

/** Each habit, with the share of makes that have it. */
type Habits = readonly (readonly [Habit, number])[];

const steady = restarts([1e5, 2e6], [15, 120]);
const flaky = restarts([3000, 5e5], [2, 600]);
const carried = restarts([8000, 8e4], [300, 30_000]);
const sendsLogs = uploads([5000, 2e5], [5e3, 1e6]);

// biome-ignore format: a table
const GADGET: Habits = [
  [flaky, 1], [renewsLease, 1], [setsClock, 0.6], [checksConnection, 0.5], [announcesByMdns, 0.3],
  [updatesFirmware, 0.7], [callsRetiredServer, 0.05],
];
// biome-ignore format: a table
const PERSONAL: Habits = [
  [carried, 1], [renewsLease, 1], [setsClock, 1], [announcesByMdns, 0.8], [holdsSession, 1], [holdsSession, 0.6],
  [pollsCloud, 1], [pollsCloud, 0.7], [browses, 1], [playsMedia, 0.8], [uploads([8000, 1e5], [1e5, 8e6]), 0.8],
  [updatesFirmware, 1],
];
// biome-ignore format: a table
const SERVER: Habits = [[steady, 1], [setsClock, 1], [updatesFirmware, 0.7], [sendsLogs, 0.5]];
// biome-ignore format: a table
const HABITS: Record<Role, Habits> = {
  camera: [
    ...GADGET, [holdsSession, 0.8], [punchesHoles, 0.5], [pollsCloud, 0.5], [uploads([1200, 2e4], [5e4, 2e6]), 0.8],
    [isWatched, 0.7], [isViewedLocally, 0.5], [announcesBySsdp, 0.4], [broadcasts, 0.2],
  ],
  plug: [...GADGET, [holdsSession, 0.9], [pollsCloud, 0.3], [publishes, 0.3], [isPolledByHub, 0.3], [broadcasts, 0.3]],
  sensor: [...GADGET, [publishes, 0.7], [reportsByCoap, 0.5], [pollsCloud, 0.3]],
  hub: [
    ...SERVER, [renewsLease, 1], [holdsSession, 1], [pollsCloud, 0.9], [pollsCloud, 0.5], [discovers, 1],
    [publishes, 0.6], [announcesByMdns, 0.8], [announcesBySsdp, 0.6], [checksConnection, 0.6],
  ],
  broker: [...SERVER, [holdsSession, 0.5], [announcesByMdns, 0.4]],
  phone: [...PERSONAL, [discovers, 0.3], [runsApp, 0.8]],
  laptop: [...PERSONAL, [administers, 1], [copiesFiles, 0.8], [broadcasts, 0.3]],
  tv: [...GADGET, [holdsSession, 1], [pollsCloud, 1], [playsMedia, 1], [announcesBySsdp, 0.9], [discovers, 0.3]],
  plc: [[steady, 1], [isPolledByModbus, 1], [setsClock, 0.3], [publishes, 0.2], [broadcasts, 0.1]],
  console: [...SERVER, [administers, 0.6], [publishes, 0.5], [pollsCloud, 0.4], [copiesFiles, 0.5]],
};

/** The roles that every site of a kind has, and those from which the rest are drawn, by weight. */
const KINDS = {
  home: {
    first: ["hub", "camera", "phone", "plug", "broker", "sensor", "laptop"],
    others: { plug: 32, sensor: 32, camera: 18, phone: 6, tv: 5, hub: 4, laptop: 3 },
  },
  plant: {
    first: ["console", "plc", "broker", "sensor", "hub", "camera", "laptop"],
    others: { sensor: 50, plc: 25, camera: 10, plug: 7, console: 3, hub: 3, laptop: 1, broker: 1 },
  },
} satisfies Record<string, { first: Role[]; others: Partial<Record<Role, number>> }>;

function drawSite(world: World, nodes: number, dice: Dice): Site {
  const hostBits = Math.max(8, Math.ceil(Math.log2(2 * nodes + 8)));
  const [block, blockBits] = dice.pick([
    [0xc0a80000, 16],
    [0xc0a80000, 16],
    [0x0a000000, 24],
    [0xac100000, 20],
  ]);
  const base = block + dice.below(2 ** (blockBits - hostBits)) * 2 ** hostBits;
  const gateway = new Host(be32(base + (dice.chance(0.7) ? 1 : 2 ** hostBits - 2)), drawMac(dice), dice);
  if (dice.chance(0.4)) gateway.twin = gateway.as(publicAddress(dice, true), dice);
  return new Site(world, gateway, 32 - hostBits, dice);
}

/** The line to the Internet fails, and every device with a cloud starts to retry. */
function* outages({ lan, world }: Site): Process {
  const meanSeconds = world.dice.spread(20_000, 400_000);
  for (;;) {
    yield world.dice.gap(meanSeconds);
    const ends = world.now + world.dice.spread(20, 2400);
    // An attack that needs the line keeps the gateway pinned, and ends the outage.
    for (; world.now < ends && world.now >= lan.gateway.pinnedUntil; yield 5) lan.isOnline = false;
    lan.isOnline = true;
  }
}

function addDevice(site: Site, role: Role, make: Dice, peers: Device["peers"], dice: Dice): Host {
  const mac = [...drawMac(make).slice(0, 3), ...dice.bytes(3)];
  const host = new Host(site.freeAddress(dice) as number[], mac, dice, drawStack(make));
  const prefix = site.gateway.twin?.ip.slice(0, 8);
  if (make.chance(0.6) && prefix) host.twin = host.as([...prefix, ...dice.bytes(8)], dice);
  site.add(host);
  const device = { site, host, peers, name: `${make.word()}-${role}-${dice.token(4)}` };
  for (const [habit, share] of HABITS[role]) {
    if (make.chance(share)) site.world.launch(habit(device, make.fork()), dice.fork());
  }
  return host;
}

/** Invents a site of `nodes` devices and a gateway, and sets them going. */
export function populate(world: World, kind: keyof typeof KINDS, nodes: number, dice: Dice): Site {
  const site = drawSite(world, nodes, dice);
  const { first, others } = KINDS[kind];
  const lots = Object.entries(others).flatMap(([role, weight]) => new Array<Role>(weight).fill(role as Role));
  const roles = Object.keys(HABITS) as Role[];
  const peers = Object.fromEntries(roles.map((role) => [role, [] as Host[]])) as Record<Role, Host[]>;
  const [firstMake, makesPerRole] = [dice.seed(), Math.ceil(Math.sqrt(nodes))];
  for (let index = 0; index < nodes; index++) {
    const role = first[index] ?? dice.pick(lots);
    const make = new Dice(firstMake + roles.indexOf(role) * makesPerRole + dice.below(makesPerRole));
    peers[role].push(addDevice(site, role, make, peers, dice));
  }
  world.launch(outages(site), dice.fork());
  startPolling(site, peers, dice.fork());
  return site;
}
