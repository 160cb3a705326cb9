import { setTimeout as sleep } from "node:timers/promises";
import { wallTime } from "../../base/clock.js";
import type { BlockRecord, IncidentRecord } from "../records.js";
import type { Scribe } from "../scribe.js";
import { Firewall, type Plan } from "./firewall.js";
import { Hook } from "./hook.js";
import { Ledger } from "./ledger.js";
import type { Lookout } from "./lookout.js";
import type { Rule } from "./ruleset.js";
import type { BlockingSettings } from "./settings.js";
import { Target } from "./target.js";

const PART = "firewall";
const HOOK_PART = "blocking hook";
/** How long an alert waits to learn how the hook fared. */
const HOOK_PATIENCE_MS = 500;

const isInKernel = ({ action, outcome }: BlockRecord) => action !== "hook" && outcome !== "dry-run";
const isHooked = ({ outcome }: BlockRecord) => outcome === "hooked";

/** Carries blocks out, and keeps the store and the kernel in step. A block is told only once it has taken hold. */
export class Enforcer {
  readonly ledger: Ledger;
  readonly #firewall: Firewall;
  readonly #hook: Hook;
  readonly #placing = new Map<string, Promise<void>>();
  /** The kernel may hold other than what the ledger does. */
  #isStale = false;

  constructor(
    private readonly scribe: Scribe,
    private readonly lookout: Lookout,
    private readonly settings: () => BlockingSettings,
    earlierTable?: string,
  ) {
    this.ledger = new Ledger(scribe);
    // With no blocks of ours in it, a table of that name is another sensor's.
    const inherited = this.ledger.standing.some(isInKernel) ? earlierTable : undefined;
    this.#firewall = new Firewall(() => this.#plan(), inherited);
    this.#hook = new Hook(settings, scribe.store.folder);
  }

  /** Throws, and leaves no trace, if nft or the hook fails. */
  async place(block: BlockRecord, incident?: IncidentRecord): Promise<void> {
    this.ledger.hold(block);
    const placing = isHooked(block) ? this.#callHook(block, incident) : isInKernel(block) ? this.sync() : undefined;
    if (placing) this.#placing.set(block.id, placing);
    try {
      await placing;
      this.ledger.tell(block);
    } catch (error) {
      this.ledger.forget(block.id);
      throw error;
    } finally {
      this.#placing.delete(block.id);
    }
  }

  /** Waits for a block that is just being placed, and throws if that fails. */
  async settled({ id }: BlockRecord): Promise<void> {
    await this.#placing.get(id);
  }

  /** If that fails, it throws and they still stand. */
  async lift(blocks: readonly BlockRecord[]): Promise<BlockRecord[]> {
    const lifted = blocks.map((block) => ({ ...block, liftedAt: wallTime() }));
    for (const block of lifted) this.ledger.hold(block);
    try {
      for (const block of blocks.filter(isHooked)) await this.#watched(this.#hook.lift(block));
      if (blocks.some(isInKernel)) await this.sync();
    } catch (error) {
      for (const block of blocks) this.ledger.hold(block);
      throw error;
    }
    for (const block of lifted) this.ledger.tell(block);
    return lifted;
  }

  /** Ends blocks that no operator has forgiven, and so leaves no pardon. What cannot be ended is in `health`. */
  async withdraw(blocks: readonly BlockRecord[]): Promise<void> {
    const groups = [blocks.filter((block) => !isHooked(block)), ...blocks.filter(isHooked).map((block) => [block])];
    for (const group of groups) {
      for (const { id } of await this.lift(group).catch(() => [])) this.ledger.forget(id);
    }
  }

  async sync(): Promise<void> {
    try {
      await this.#firewall.sync();
      this.#isStale = false;
      this.scribe.health.recover(PART);
    } catch (error) {
      this.#isStale = true;
      this.scribe.health.fail(PART, (error as Error).message);
      throw error;
    }
  }

  /** Clears up after blocks that have run out, and puts back a table that someone has flushed. */
  async review(): Promise<void> {
    const ended = this.ledger.review();
    for (const block of ended.filter(isHooked)) void this.#watched(this.#hook.lift(block));
    const hasRules = this.ledger.standing.some(isInKernel);
    if (this.#isStale && !hasRules && this.settings().mode !== "on") this.scribe.health.recover(PART);
    if (ended.some(isInKernel) || (this.#isStale && (hasRules || this.settings().mode === "on"))) return this.sync();
    if (!hasRules || (await this.#firewall.isIntact())) return;
    await this.sync();
    this.scribe.health.log.warn("The firewall had lost our blocks. They are back, for the time that they had left.");
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#hook.close(), ...this.#placing.values()]);
  }

  #watched(call: Promise<void>): Promise<void> {
    const { health } = this.scribe;
    call.then(
      () => health.recover(HOOK_PART),
      ({ message }) => health.fail(HOOK_PART, message),
    );
    return call;
  }

  /** A slow hook counts as done, and its block is marked if it fails later. */
  async #callHook(block: BlockRecord, incident: IncidentRecord | undefined): Promise<void> {
    const patience = sleep(this.#hook.isBusy ? 0 : HOOK_PATIENCE_MS, "slow", { ref: false });
    const call = this.#watched(this.#hook.block(block, incident));
    if ((await Promise.race([call, patience])) !== "slow") return;
    call.catch(({ message }) => {
      this.ledger.forget(block.id);
      this.ledger.tell({ ...block, outcome: "failed", why: message, until: block.since });
    });
  }

  #plan(): Plan {
    const rules = new Map<string, Rule>();
    for (const { id, action, target: text } of this.ledger.standing.filter(isInKernel)) {
      const [target, isLimit, seconds] = [Target.parse(text), action === "rate-limit", this.ledger.secondsLeft(id)];
      // While one block takes over from another, a target has two.
      if (target) rules.set(`${isLimit} ${text}`, { target, isLimit, seconds });
    }
    const { table, packetsPerSecond } = this.settings();
    const { host, sessions } = this.lookout;
    const { connections } = sessions;
    return { table, packetsPerSecond, rules: [...rules.values()], connections, hasBridges: host.hasBridges };
  }
}
