import type { KeyObject } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { monotonic, wallTime } from "../../base/clock.js";
import { InputError } from "../../base/errors.js";
import { sum } from "../../base/numbers.js";
import { Turns } from "../../base/turns.js";
import { VERSION } from "../../base/version.js";
import { CpuMeter } from "../../sensor/cpu-meter.js";
import type { Desk } from "../../sensor/desk.js";
import { sendTestAlert } from "../../sensor/follow-order.js";
import type { Order } from "../../sensor/orders.js";
import { metricsText } from "../../sensor/outputs/metrics.js";
import { Outputs } from "../../sensor/outputs/outputs.js";
import type { TrafficPoint } from "../../sensor/records.js";
import type { Scribe } from "../../sensor/scribe.js";
import type { Settings } from "../../sensor/settings/settings.js";
import type { FleetMember, MeshNode, Status } from "../../sensor/status.js";
import type { Store } from "../../sensor/store/store.js";
import { Link } from "../nats/link.js";
import type { NatsServer } from "../nats/server-address.js";
import { readTrustedKeys } from "../roll-out/directive.js";
import { Exchange } from "./exchange.js";
import { forward } from "./forward.js";
import { Members } from "./members.js";
import { RollOuts } from "./roll-outs.js";
import { FleetTraffic } from "./traffic.js";

interface HubSurroundings {
  readonly scribe: Scribe;
  readonly server: NatsServer;
  readonly trusted: readonly KeyObject[];
  /** Gives the settings anew, for a reload. */
  readSettings(): Promise<Settings>;
}

/** In seconds. */
const [TICK, PRUNE_EVERY] = [0.5, 600];

/** The desk over all sensors. It writes through a scribe that its caller closes. */
export class Hub implements Desk {
  readonly store: Store;
  readonly outputs: Outputs;
  readonly link: Link;
  readonly #members: Members;
  readonly #traffic: FleetTraffic;
  readonly #rollOuts: RollOuts;
  readonly #reloads = new Turns();
  readonly #cpu = new CpuMeter();
  readonly #startedAt = wallTime();
  readonly #timer = setInterval(() => this.#tick(), 1000 * TICK);
  #tickedAt = monotonic();
  #prunedAt = -PRUNE_EVERY;
  #isClosed = false;
  #pruning: Promise<void> | undefined;

  constructor(
    private settings: Settings,
    private readonly around: HubSurroundings,
  ) {
    const { scribe, server, trusted } = around;
    const parts = {
      scribe,
      members: new Members(scribe),
      traffic: new FleetTraffic(scribe),
      rollOuts: new RollOuts(scribe.store, trusted),
    };
    this.store = scribe.store;
    this.outputs = new Outputs(settings.outputs, { scribe, name: settings.name });
    this.#members = parts.members;
    this.#traffic = parts.traffic;
    this.#rollOuts = parts.rollOuts;
    this.link = new Link(server, scribe.health, new Exchange(parts));
  }

  status(): Status {
    const totals = this.members().map(({ status }) => status.totals);
    const total = (what: keyof Status["totals"]) => sum(totals.map((each) => each[what]));
    return {
      name: this.settings.name,
      version: VERSION,
      startedAt: this.#startedAt,
      now: wallTime(),
      problems: this.around.scribe.health.problems,
      memoryBytes: process.memoryUsage.rss(),
      cpuShare: this.#cpu.share,
      storeBytes: this.store.bytes,
      totals: { packets: total("packets"), bytes: total("bytes"), flows: total("flows") },
      homeNetworks: [],
      inputs: [],
      outputs: this.outputs.status(),
      shedding: [],
    };
  }

  members(): FleetMember[] {
    return this.#members.list();
  }

  liveTraffic(): TrafficPoint[] {
    return this.#traffic.recent();
  }

  mesh(sensor: string): MeshNode[] {
    return [...(this.#members.get(sensor)?.mesh ?? [])];
  }

  metrics(): Promise<string> {
    return metricsText(this.status(), this.store, this.members());
  }

  async follow({ sensor, ...order }: Order): Promise<string> {
    if (this.#isClosed) throw new InputError("The hub is stopping.");
    const { scribe } = this.around;
    let said: string;
    if (sensor) said = await forward(order, sensor, { link: this.link, members: this.#members, store: this.store });
    else if (order.do === "reload") said = await this.#reloads.take(() => this.#reload());
    else if (order.do === "test-alert") said = await sendTestAlert(scribe, this.outputs);
    else throw new InputError("That is an order for a sensor. Name it as `sensor`.");
    scribe.health.log.info(said);
    return said;
  }

  /** Resolves once all that the hub has heard is stored, and has gone to the outputs that are up. */
  async catchUp(): Promise<void> {
    this.around.scribe.flush();
    await this.outputs.drain();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearInterval(this.#timer);
    await this.link.close();
    await this.#reloads.settled();
    this.#members.close();
    await this.outputs.close();
    await this.#pruning;
  }

  async #reload(): Promise<string> {
    const { health } = this.around.scribe;
    this.outputs.reopen();
    try {
      const read = await this.around.readSettings();
      const { trust, quietAfter } = read.fleet;
      this.#rollOuts.trusted = await readTrustedKeys(trust);
      this.outputs.reload(read.outputs);
      const fleet = { ...this.settings.fleet, trust, quietAfter };
      this.settings = { ...this.settings, store: read.store, outputs: read.outputs, fleet };
      const stale = (["name", "state", "page", "fleet"] as const).filter(
        (key) => !isDeepStrictEqual(read[key], this.settings[key]),
      );
      health.forget("settings");
      return `Reloaded the settings.${stale.length > 0 ? ` A change of ${stale.join(", ")} needs a restart.` : ""}`;
    } catch (error) {
      health.fail("settings", `${(error as Error).message} The old settings stay in force.`);
      throw error;
    }
  }

  #tick(): void {
    const elapsed = monotonic() - this.#tickedAt;
    this.#tickedAt += elapsed;
    this.#cpu.measure();
    // Time in which the hub could not hear, being cut off or held up, is no sensor's silence.
    if (this.link.connection) this.#members.age(Math.min(elapsed, 2 * TICK), this.settings.fleet.quietAfter);
    this.#pruning ??= this.#prune().finally(() => {
      this.#pruning = undefined;
    });
  }

  /** A fleet can fill a store far sooner than a sensor does. */
  async #prune(): Promise<void> {
    const { health } = this.around.scribe;
    const { keepFor, maxSize } = this.settings.store;
    try {
      const wait = this.store.bytes > maxSize ? PRUNE_EVERY / 60 : PRUNE_EVERY;
      if (monotonic() - this.#prunedAt < wait) return;
      this.#prunedAt = monotonic();
      await this.store.prune({ seconds: keepFor, bytes: maxSize });
      health.recover("pruning");
    } catch (error) {
      health.fail("pruning", (error as Error).message);
    }
  }
}
