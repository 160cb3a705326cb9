// What a site's owner has set up: programs that open a short connection to one service at a steady, quick pace.
import { filler } from "../bytes.js";
import type { Dice } from "../dice.js";
import { COAP_PORT, coapCall } from "../ip/datagrams.js";
import {
  type Dialect,
  HTTP,
  HTTP_LOGIN,
  MODBUS_PORT,
  MQTT,
  MQTT_FAREWELL,
  modbusCall,
  OPAQUE,
  SSH,
  sealed,
  TLS,
} from "../ip/dialects.js";
import { type Host, privatePort } from "../ip/host.js";
import type { Lan } from "../ip/lan.js";
import { Service } from "../ip/service.js";
import type { Site } from "../ip/site.js";
import { Connection, type PortState, type Script } from "../ip/tcp.js";
import type { Process } from "../world.js";
import { type Device, drawTimer, every } from "./habit.js";

/** One call. A server that is not `open` refuses it or ignores it. */
type Call = (client: Host, server: Host, state: PortState) => Process<unknown>;
type Protocol = (lan: Lan, traits: Dice) => Call;

/** Some servers are slow, and some clients leave the connection open for a while. */
function overTcp(lan: Lan, traits: Dice, port: number, script: (dice: Dice) => Script): Call {
  const lingerSeconds = traits.chance(0.25) ? traits.spread(0.05, 5) : 0;
  return function* (client, server, state) {
    const { dice } = lan.world;
    const connection = new Connection(lan, client, server, port);
    if (!(yield* connection.open(state))) return;
    yield* connection.play(script(dice));
    yield dice.around(lingerSeconds, 0.2);
    yield* connection.close();
  };
}

/** A size that is always the same, or strays as a reading does. */
function drawSize(traits: Dice, least: number, most: number): (dice: Dice) => number {
  const [usual, blur] = [traits.size(least, most), traits.pick([0, 0.02, 0.2])];
  return (dice) => Math.ceil(dice.around(usual, blur));
}

const asks =
  (dialect: Dialect, mostBytes: number, ports?: number[]): Protocol =>
  (lan, traits) => {
    const [port, greeting] = [ports ? traits.pick(ports) : dialect.port(traits), dialect.greeting(traits, "device")];
    const [up, down] = [drawSize(traits, 8, 500), drawSize(traits, 2, mostBytes)];
    return overTcp(lan, traits, port, (dice) => [...greeting, ...dialect.exchange(up(dice), down(dice), "device")]);
  };

const publishes =
  (isEncrypted: boolean): Protocol =>
  (lan, traits) => {
    const [login, bytes, ackBytes] = [MQTT.greeting(traits, ""), drawSize(traits, 3, 400), traits.pick([0, 4])];
    const farewell = traits.chance(0.8) ? MQTT_FAREWELL : [];
    const session = (dice: Dice) => [...login, ...MQTT.exchange(bytes(dice), ackBytes, ""), ...farewell];
    if (!isEncrypted) return overTcp(lan, traits, MQTT.port(traits), session);
    const greeting = TLS.greeting(traits, "broker");
    return overTcp(lan, traits, 8883, (dice) => [...greeting, ...sealed(session(dice))]);
  };

/** Its first request is refused, as digest authentication has it. */
const answersChallenge: Protocol = (lan, traits) => {
  const script = [...HTTP_LOGIN.attempt(traits, false), ...HTTP_LOGIN.attempt(traits, true)];
  return overTcp(lan, traits, HTTP.port(traits), () => script);
};

const readsRegisters: Protocol = (lan, traits) => {
  const script = modbusCall(1, traits.size(1, 247), 3, traits.below(9000), traits.size(1, 120));
  return overTcp(lan, traits, MODBUS_PORT, () => script);
};

const asksByCoap: Protocol = (lan, traits) => {
  const [bytes, isPost] = [drawSize(traits, 2, 200), traits.chance(0.5)];
  return (client, server, state) => {
    const { dice } = lan.world;
    const [request, answer] = coapCall(dice.below(65536), bytes(dice), isPost);
    return lan.ask(client, client.nextPort(dice), server, COAP_PORT, request, state === "open" ? answer : undefined);
  };
};

/** A health check that only connects. */
const knocks: Protocol = (lan, traits) =>
  overTcp(lan, traits, traits.pick([22, 80, 443, 554, 1883, 8883, MODBUS_PORT, privatePort(traits)]), () => []);

const pings: Protocol = (lan) => (client, server, state) =>
  lan.ping(client, server, lan.world.dice.below(65536), 1, filler(56), state === "open");

const REPORTS = [publishes(false), publishes(false), publishes(true), asks(HTTP, 300), asks(TLS, 300), asksByCoap];
// biome-ignore format: a list
const QUESTIONS = [
  asks(HTTP, 2000), asks(HTTP, 60_000), answersChallenge, asks(TLS, 2000, [443, 8443]), asks(TLS, 60_000, [443]),
  asks(OPAQUE, 2000), readsRegisters, asksByCoap, knocks,
];
const CHECKS = [knocks, knocks, knocks, pings, asks(HTTP, 2000), asks(TLS, 2000), readsRegisters];

/** The state of a service that is away now and then: it has crashed, or its cable is out. */
function drawHealth({ world }: Lan, traits: Dice): () => PortState {
  const [meanSeconds, trouble] = [traits.spread(8000, 200_000), traits.pick<PortState>(["closed", "closed", "silent"])];
  let begins = traits.chance(0.1) ? 0 : traits.gap(meanSeconds);
  let ends = begins + traits.spread(60, 20_000);
  return () => {
    if (world.now > ends) {
      begins = world.now + world.dice.gap(meanSeconds);
      ends = begins + world.dice.spread(60, 20_000);
    }
    return world.now < begins ? "open" : trouble;
  };
}

/** One call at a quick pace, or a slower timer's script that makes several in a row. */
function drawPace(traits: Dice) {
  const calls = traits.chance(0.8) ? 1 : traits.size(2, 25);
  return { calls, timer: calls === 1 ? drawTimer(traits, 0.7, 20) : drawTimer(traits, 2 * calls, 120) };
}

type Program = (site: Site, peers: Device["peers"], traits: Dice) => Process[];

const serversOf = ({ hub, broker, console }: Device["peers"]) => [...hub, ...broker, ...console];

function* repeat(count: number, action: () => Process<unknown>): Process {
  for (let turn = 0; turn < count; turn++) yield* action();
}

/** One sensor, or several with the same firmware, report to a server on the site or to a named one outside. */
const reports =
  (isRemote: boolean): Program =>
  ({ lan, world }, peers, traits) => {
    const sensors = traits
      .shuffle([...peers.sensor, ...peers.plug])
      .slice(0, traits.chance(0.7) ? 1 : traits.size(2, 12));
    const [call, health, server] = [
      traits.pick(REPORTS)(lan, traits),
      drawHealth(lan, traits),
      traits.pick(peers.broker),
    ];
    const { calls, timer } = sensors.length > 3 ? { calls: 1, timer: drawTimer(traits, 4, 30) } : drawPace(traits);
    return sensors.map((sensor) => {
      const service = isRemote ? new Service(lan, sensor, traits, true) : undefined;
      return every(world, timer, () =>
        repeat(calls, function* () {
          yield* call(service?.client ?? sensor, service ? yield* service.locate() : server, health());
        }),
      );
    });
  };

/** A server asks one device for a picture, its state or its registers, or runs a command there. */
const polls: Program = ({ lan, world, hosts }, peers, traits) => {
  const client = traits.pick(serversOf(peers));
  const device = traits.pick(hosts.filter((host) => host !== client));
  const isShell = traits.chance(0.08);
  const call = (isShell ? asks(SSH, 2000) : traits.pick(QUESTIONS))(lan, traits);
  const { calls, timer } = isShell ? { calls: 1, timer: drawTimer(traits, 10, 300) } : drawPace(traits);
  const health = drawHealth(lan, traits);
  return [every(world, timer, () => repeat(calls, () => call(client, device, health())))];
};

/** A monitoring host checks a few services on several devices, some of which are gone for good. */
const monitors: Program = ({ lan, world, hosts }, peers, traits) => {
  const client = traits.pick(serversOf(peers));
  const devices = traits.shuffle(hosts.filter((host) => host !== client)).slice(0, traits.size(1, 40));
  const calls = Array.from({ length: traits.whole(1, 3) }, () => traits.pick(CHECKS)(lan, traits));
  const [health, goneShare, gap] = [drawHealth(lan, traits), traits.pick([0, 0.1, 0.3]), traits.spread(0.001, 0.1)];
  const checks = devices.flatMap((device) => calls.map((call) => ({ device, call, isGone: traits.chance(goneShare) })));
  return [
    every(world, drawTimer(traits, Math.max(1, checks.length / 2), 20 + 3 * checks.length), function* () {
      for (const { device, call, isGone } of checks) {
        world.spawn(call(client, device, isGone ? "closed" : health()));
        yield gap;
      }
    }),
  ];
};

function* after(seconds: number, process: Process): Process {
  yield seconds;
  yield* process;
}

/** It may be set up while the recording runs. A new habit that leaves the site would be a beacon in all but name. */
const perhapsNew =
  (program: Program): Program =>
  (site, peers, traits) => {
    const seconds = traits.chance(0.2) ? traits.spread(600, 20_000) : 0;
    return program(site, peers, traits).map((process) => after(seconds, process));
  };

const PROGRAMS = [reports(true), ...[reports(false), reports(false), polls, polls, polls, monitors].map(perhapsNew)];

/** A larger site has more such programs, but fewer for each device. */
export function startPolling(site: Site, peers: Device["peers"], dice: Dice): void {
  for (let left = dice.whole(0, Math.round(Math.sqrt(site.hosts.length))); left > 0; left--) {
    for (const process of dice.pick(PROGRAMS)(site, peers, dice.fork())) site.world.launch(process, dice.fork());
  }
}
