import { InputError } from "../../base/errors.js";
import { Recent } from "../../detect/recent.js";
import type { LinkEvent } from "../../flow/link-event.js";
import { type BlockRecord, type IncidentRecord, OWN, RECORDING, type Response } from "../records.js";
import { type Scribe, WAIT } from "../scribe.js";
import { Enforcer } from "./enforcer.js";
import { Lookout, type Origin } from "./lookout.js";
import { Responder } from "./responder.js";
import type { BlockingSettings } from "./settings.js";
import { Target, targetsOf } from "./target.js";

export type { Origin };

/** Under this name the store holds what the `blocks` command needs while the sensor is dead. */
export const REMEMBERED = "blocking";
export interface Remembered {
  readonly settings: BlockingSettings;
  readonly hosts: readonly string[];
}

interface Surroundings {
  readonly scribe: Scribe;
  isHome(address: string): boolean;
  /** The sensor plays a recording, and so has no say over this host's firewall. */
  readonly isRecording?: boolean;
}

const PART = "blocking";
const TICK_SECONDS = 5;
const LIVE: Origin = { kind: "interface" };

/** The enforcer has told `health` of its failure, and tries again by itself. */
const leaveToHealth = () => {};

/** Decides what is done about an incident, and does it. */
export class Countermeasures {
  readonly #scribe: Scribe;
  readonly #lookout: Lookout;
  readonly #enforcer: Enforcer;
  readonly #responder: Responder;
  readonly #origins = new Recent<string, Origin>(4096);
  readonly #isRecording: boolean;
  #settings: BlockingSettings;
  #timer: NodeJS.Timeout | undefined;
  #ticking: Promise<void> | undefined;
  #resolving: Promise<void> | undefined;
  #ticks = 0;

  constructor(settings: BlockingSettings, { scribe, isHome, isRecording = false }: Surroundings) {
    const current = () => this.#settings;
    this.#isRecording = isRecording;
    this.#settings = this.#asAllowed(settings);
    this.#scribe = scribe;
    this.#lookout = new Lookout(scribe, isHome, current);
    const earlier = scribe.store.memory.get<Remembered>(REMEMBERED);
    this.#enforcer = new Enforcer(scribe, this.#lookout, current, earlier?.settings.table);
    this.#responder = new Responder(scribe, this.#lookout, this.#enforcer, current);
  }

  get mode(): BlockingSettings["mode"] {
    return this.#settings.mode;
  }

  /**
   * Puts back the blocks that a restart or a reboot has left time for. It never throws.
   * A sensor cannot know how long the SSH connections that it finds have been open, and takes them for logins.
   */
  async start({ areSessionsOld = true } = {}): Promise<void> {
    await this.#conform(areSessionsOld);
    this.#timer = setInterval(() => {
      this.#ticking ??= this.#tick().finally(() => {
        this.#ticking = undefined;
      });
    }, 1000 * TICK_SECONDS).unref();
  }

  /** Lifts the blocks that the new settings would not have made. It never throws. */
  async reload(settings: BlockingSettings): Promise<void> {
    this.#settings = this.#asAllowed(settings);
    await this.#conform(false);
  }

  linkEvent(event: LinkEvent): void {
    if (this.mode !== "off") this.#lookout.linkEvent(event);
  }

  /** Adds servers, by name or address, that the sensor itself depends on. */
  spare(hosts: readonly string[]): void {
    this.#resolving = this.#lookout.used.add(hosts);
    this.#remember();
  }

  /** The address has just shown the page's token, and is spared for a while. */
  operatorSeen(address: string): void {
    this.#lookout.sessions.signedIn(address);
  }

  /** Call it for every revision: it is cheap while a block stands, and renews one that has run out. It never throws. */
  async respond(incident: IncidentRecord, origin: Origin): Promise<Response> {
    const action = this.#settings.actions[incident.class];
    this.#origins.set(incident.id, origin);
    if (this.mode === "off" || action === "notify" || (action === "hook" && this.#settings.hook.length === 0)) {
      return { action: "notify", outcome: "notified" };
    }
    return this.#responder.respond(incident, origin, action).catch((error) => {
      return { action, outcome: "failed", why: error.message };
    });
  }

  /** The operator's own block. Those who are spared are refused here too. */
  async block(whom: { target: string } | { incident: IncidentRecord }, seconds?: number): Promise<BlockRecord> {
    if (this.mode === "off") throw new InputError("Blocking is off. Set blocking.mode to on in the settings.");
    await this.#resolving;
    const length = seconds ?? this.#settings.duration;
    const placing =
      "target" in whom
        ? this.#responder.blockTarget(whom.target, length)
        : this.#responder.blockSuspect(whom.incident, this.#originOf(whom.incident), length);
    return this.#ordered(placing);
  }

  /** After a restart only the record tells that its suspect was never on this network. */
  #originOf({ id, input }: IncidentRecord): Origin {
    return this.#origins.get(id) ?? (input?.startsWith(RECORDING) ? { kind: "recording" } : LIVE);
  }

  /** By its id, or every block on a target. No incident blocks it again for as long as the block would have lasted. */
  async lift(idOrTarget: string): Promise<BlockRecord> {
    const target = Target.parse(idOrTarget)?.text;
    const blocks = this.#enforcer.ledger.standing.filter(
      ({ id, ...block }) => id === idOrTarget || block.target === target,
    );
    if (blocks.length > 0) return this.#ordered(this.#enforcer.lift(blocks).then(([first]) => first));
    const stored = this.#scribe.store.blocks.get({ sensor: OWN, id: idOrTarget });
    if (!stored) throw new InputError(`There is no block ${idOrTarget}. \`greywatch blocks\` lists them.`);
    if (stored.liftedAt !== undefined) return stored;
    // A recording's blocks are on its own clock, and in no ledger.
    if (stored.outcome !== "dry-run") throw new InputError(`The block ${idOrTarget} has run out already.`);
    const lifted = { ...stored, liftedAt: stored.since };
    this.#scribe.tell({ kind: "block", block: lifted });
    return this.#ordered(Promise.resolve(lifted));
  }

  /** Blocks stay in the kernel, which ends them in time. */
  async close(): Promise<void> {
    clearInterval(this.#timer);
    await this.#ticking;
    await this.#enforcer.close();
  }

  /** The operator hears of a failure as of any order that cannot be followed, and finds a success in the store. */
  async #ordered(work: Promise<BlockRecord>): Promise<BlockRecord> {
    const block = await work.catch(({ message }) => {
      throw new InputError(message);
    });
    this.#scribe.flush();
    return block;
  }

  async #conform(areSessionsOld: boolean): Promise<void> {
    this.#remember();
    const { standing } = this.#enforcer.ledger;
    if (this.mode !== "off" || standing.length > 0) await this.#look(areSessionsOld);
    if (this.#isRecording) return;
    // A connection that outlived a block is no reason to lift it.
    const { spared } = this.#lookout.view(LIVE, []);
    const isSpared = ({ target }: BlockRecord) => targetsOf([target]).some((each) => spared.why(each));
    const isOfAnotherMode = ({ outcome }: BlockRecord) => this.mode !== (outcome === "dry-run" ? "dry-run" : "on");
    await this.#enforcer.withdraw(standing.filter((block) => isOfAnotherMode(block) || isSpared(block)));
    if (this.mode === "on") await this.#enforcer.sync().catch(leaveToHealth);
  }

  async #tick(): Promise<void> {
    const seconds = TICK_SECONDS * ++this.#ticks;
    if (seconds % 600 === 0) void this.#lookout.used.add(this.#lookout.used.names);
    await this.#enforcer.review().catch(leaveToHealth);
    // Only by looking now and then can we tell how long a connection has been open.
    if (seconds % 60 === 0 && this.mode !== "off") await this.#look(false);
  }

  async #look(areSessionsOld: boolean): Promise<void> {
    const { health } = this.#scribe;
    await this.#lookout.look(0, areSessionsOld).then(
      () => health.recover(PART),
      ({ message }) => health.fail(PART, message),
    );
  }

  #asAllowed(settings: BlockingSettings): BlockingSettings {
    return this.#isRecording && settings.mode === "on" ? { ...settings, mode: "dry-run" } : settings;
  }

  #remember(): void {
    if (this.#isRecording) return;
    const write = () => {
      const remembered: Remembered = { settings: this.#settings, hosts: this.#lookout.used.names };
      this.#scribe.store.memory.set(REMEMBERED, remembered);
    };
    this.#scribe.write(write, WAIT.urgent, REMEMBERED);
  }
}
