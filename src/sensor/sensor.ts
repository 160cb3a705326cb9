import { wallTime } from "../base/clock.js";
import { InputError } from "../base/errors.js";
import { VERSION } from "../base/version.js";
import type { Offload } from "../detect/offload.js";
import { flowModels } from "../detect/traffic-models.js";
import { Countermeasures } from "./block/countermeasures.js";
import { Casework } from "./casework.js";
import type { Desk } from "./desk.js";
import { type Audience, Engine, type Tuning } from "./engine/engine.js";
import { TrafficCounter } from "./engine/traffic-counter.js";
import { WallClock } from "./engine/wall-clock.js";
import { followOrder } from "./follow-order.js";
import { Inputs } from "./inputs/inputs.js";
import type { Order } from "./orders.js";
import { metricsText } from "./outputs/metrics.js";
import { Outputs } from "./outputs/outputs.js";
import { OwnTraffic } from "./own-traffic.js";
import { OWN, type TrafficPoint } from "./records.js";
import { Reloader } from "./reloader.js";
import { type Scribe, WAIT } from "./scribe.js";
import type { Settings } from "./settings/settings.js";
import { Site } from "./site/site.js";
import type { MeshNode, Status } from "./status.js";
import type { Store } from "./store/store.js";
import { isListedExporter, serversOf, siteSurroundings, tuningOf } from "./tuning.js";
import { Vitals } from "./vitals.js";

/** Seconds. A flow is judged once it is a second old, so an alert comes at most a beat after that. */
const BEAT = 0.5;
/** Seconds between rounds of pruning the store and looking up addresses. */
const CHORES_EVERY = 600;

export interface SensorSurroundings {
  readonly scribe: Scribe;
  /** Gives the settings anew, for a reload. */
  readSettings(): Promise<Settings>;
  readonly offload?: Offload;
}

/** Joins inputs, detection, the site, countermeasures and outputs. It writes through a scribe that its caller closes. */
export class Sensor implements Desk {
  readonly scribe: Scribe;
  readonly store: Store;
  readonly outputs: Outputs;
  readonly ownTraffic = new OwnTraffic();
  readonly #countermeasures: Countermeasures;
  readonly #casework: Casework;
  readonly #engine: Engine;
  readonly #inputs: Inputs;
  readonly #vitals: Vitals;
  readonly #reloader: Reloader;
  readonly #clock = new WallClock();
  readonly #startedAt = wallTime();
  #timer: NodeJS.Timeout | undefined;
  #untilChores = 0;
  #chores: Promise<void> | undefined;
  #closed: Promise<void> | undefined;

  /** Loads the model, and starts the outputs. Nothing is watched until `start`. */
  static async open(settings: Settings, around: SensorSurroundings): Promise<Sensor> {
    let sensor: Sensor | undefined;
    const onModel = () => {
      if (sensor) sensor.#reloader.swapModel().catch(sensor.#vitals.blame("model swap"));
    };
    const site = await Site.open(settings.site, { ...siteSurroundings(settings), scribe: around.scribe, onModel });
    sensor = new Sensor(
      settings,
      site,
      { ...tuningOf(settings), models: await flowModels(site.models.current) },
      around,
    );
    return sensor;
  }

  private constructor(
    settings: Settings,
    readonly site: Site,
    tuning: Tuning,
    around: SensorSurroundings,
  ) {
    const { scribe } = around;
    this.scribe = scribe;
    this.store = scribe.store;
    const addMinute = (point: TrafficPoint) => scribe.write(() => scribe.store.traffic.add(OWN, point), WAIT.routine);
    const traffic = new TrafficCounter(Math.min(60, Math.ceil(settings.inputs.pace ?? 1)), addMinute);
    const engine = new Engine(tuning, traffic, this.#audience(), around.offload);
    this.#engine = engine;
    this.#vitals = new Vitals(scribe, engine);
    this.outputs = new Outputs(settings.outputs, { scribe, name: settings.name });
    const isHome = (address: string) => engine.detection.home.has(address);
    this.#countermeasures = new Countermeasures(settings.blocking, {
      scribe,
      isHome,
      isRecording: settings.inputs.read !== undefined,
    });
    this.#casework = new Casework(scribe, site, this.#countermeasures);
    this.#reloader = new Reloader(settings, tuning, {
      site,
      health: scribe.health,
      readSettings: around.readSettings,
      tune: (next) => engine.tune(next),
      apply: (next) => this.#apply(next),
    });
    this.#inputs = new Inputs({
      engine,
      scribe,
      settings: () => this.settings.inputs,
      isTrustedExporter: (address) => isListedExporter(this.settings, address),
      learnt: () => this.#learnt(),
    });
  }

  get settings(): Settings {
    return this.#reloader.settings;
  }

  get isLive(): boolean {
    return this.settings.inputs.read === undefined;
  }

  /** Opens the inputs. If none can be opened, that is an `InputError`. */
  async start(): Promise<void> {
    this.#casework.closeLeftovers();
    this.#spareServers();
    await this.#countermeasures.start();
    await this.#inputs.start();
    this.#timer = setInterval(() => this.#beat(), 1000 * BEAT);
  }

  /** Plays the recording, and resolves once its incidents are closed and have gone out. */
  async play(): Promise<void> {
    await this.#inputs.play();
    if (this.#closed) return;
    await this.#learnt();
    this.#engine.finish();
    await this.#casework.settled();
    this.scribe.flush();
    await this.outputs.drain();
  }

  status(): Status {
    const { now, traffic, detection, overload } = this.#engine;
    return {
      name: this.settings.name,
      version: VERSION,
      startedAt: this.#startedAt,
      now,
      problems: this.scribe.health.problems,
      memoryBytes: process.memoryUsage.rss(),
      cpuShare: this.#vitals.cpu.share,
      storeBytes: this.store.bytes,
      totals: { ...traffic.totals },
      homeNetworks: detection.home.networks,
      inputs: this.#inputs.status(),
      outputs: this.outputs.status(),
      shedding: overload.shedding,
      blocking: this.#countermeasures.mode,
      model: this.site.models.status(),
    };
  }

  liveTraffic(): TrafficPoint[] {
    return this.#engine.traffic.recent;
  }

  mesh(): MeshNode[] {
    return this.#engine.detection.mesh();
  }

  metrics(): Promise<string> {
    return metricsText(this.status(), this.store);
  }

  operatorSeen(address: string): void {
    this.#countermeasures.operatorSeen(address);
  }

  async follow(order: Order): Promise<string> {
    if (this.#closed) throw new InputError("The sensor is stopping.");
    const { scribe, site, outputs } = this;
    const reload = () => this.#reloader.reload().finally(() => outputs.reopen());
    const said = await followOrder(order, { scribe, site, outputs, countermeasures: this.#countermeasures, reload });
    scribe.health.log.info(said);
    return said;
  }

  /** Judges the flows that are still open, closes the incidents, and sends what it can. Blocks stay until they expire. */
  close(): Promise<void> {
    this.#closed ??= this.#close();
    return this.#closed;
  }

  async #close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#reloader.settled();
    await this.#inputs.close();
    this.#vitals.guard("detection", () => this.#engine.finish());
    await this.#casework.settled();
    await this.site.close();
    await this.#countermeasures.close();
    await this.outputs.close();
    await this.#chores;
    this.#engine[Symbol.dispose]();
  }

  #audience(): Audience {
    const { site, ownTraffic } = this;
    return {
      frame: (frame, dissection) => site.frame(frame, dissection),
      linkEvent: (event, { name }) => {
        this.#vitals.guard("site", () => site.linkEvent(event, name));
        this.#vitals.guard("countermeasures", () => this.#countermeasures.linkEvent(event));
      },
      flows: (batch, { name }) => this.#vitals.guard("site", () => site.flows(batch, name)),
      tick: (now) => this.#vitals.guard("site", () => site.tick(now)),
      ownRows: (batch) => (this.isLive ? ownTraffic.rowsOf(batch) : undefined),
      changed: (incident, source) => this.#casework.changed(incident, source),
      closed: (incident) => this.#casework.closed(incident),
    };
  }

  #beat(): void {
    const { now, elapsed, jump } = this.#clock.read();
    if (this.isLive) {
      if (jump !== 0) this.#vitals.jumped(jump);
      if (jump < 0) this.#vitals.guard("detection", () => this.#engine.setBack());
      this.#vitals.guard("detection", () => this.#engine.beat(now, elapsed));
      this.#vitals.guard("inputs", () => this.#inputs.beat(elapsed));
    }
    this.#vitals.beat();
    this.#casework.beat();
    this.#untilChores -= elapsed;
    if (this.#untilChores > 0 || this.#chores) return;
    this.#untilChores = CHORES_EVERY;
    this.#chores = this.#doChores();
  }

  async #doChores(): Promise<void> {
    const { keepFor, maxSize } = this.settings.store;
    void this.ownTraffic.refresh().catch(this.#vitals.blame("addresses"));
    await this.store.prune({ seconds: keepFor, bytes: maxSize }).catch(this.#vitals.blame("pruning"));
    this.#chores = undefined;
  }

  async #apply(settings: Settings): Promise<void> {
    this.outputs.reload(settings.outputs);
    this.#spareServers();
    await this.#countermeasures.reload(settings.blocking);
    await this.#inputs.reload();
    this.#untilChores = 0;
  }

  async #learnt(): Promise<void> {
    await this.site.models.settled();
    await this.#reloader.settled();
  }

  #spareServers(): void {
    const urls = serversOf(this.settings);
    const named = urls.flatMap((url) => (URL.canParse(url) ? new URL(url).hostname : []));
    this.#countermeasures.spare([...this.outputs.hosts, ...named]);
    void this.ownTraffic.setServers(urls).catch(this.#vitals.blame("addresses"));
  }
}
