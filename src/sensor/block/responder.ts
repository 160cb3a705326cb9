import { wallTime } from "../../base/clock.js";
import { Recent } from "../../detect/recent.js";
import { spellSeconds } from "../../detect/words.js";
import { type BlockRecord, type IncidentRecord, OWN, type Response } from "../records.js";
import type { Scribe } from "../scribe.js";
import { newId } from "../scribe.js";
import { type Aim, aimAt } from "./aim.js";
import type { Enforcer } from "./enforcer.js";
import type { Lookout, Origin } from "./lookout.js";
import type { BlockingSettings } from "./settings.js";
import { HARDWARE, Target, targetsOf } from "./target.js";
import { causeOf, responseOf } from "./wording.js";

type Measure = BlockRecord["action"];
type Outcome = BlockRecord["outcome"];

/** A log that is read from its start tells of attacks that are long over. */
const STALE_SECONDS = 3600;
/** How old our view of the host may be, in seconds: to leave someone alone, and to act. */
const FRESH = { forRefusing: 10, forActing: 1 };

/** `block` and `quarantine` each stand in for the other, where the suspect has only an address or only a station. */
function choose(wanted: Measure, { address, mac }: Aim): { action: Measure; target: Target } {
  const target = (wanted === "quarantine" ? (mac ?? address) : (address ?? mac)) as Target;
  const isCut = wanted === "block" || wanted === "quarantine";
  return { target, action: isCut ? (target.family === "ether" ? "quarantine" : "block") : wanted };
}

function draft(action: BlockRecord["action"], target: Target, seconds: number, since = wallTime()) {
  return { sensor: OWN, id: newId(), action, target: target.text, since, until: since + seconds };
}

const isLifted = ({ liftedAt }: BlockRecord) => liftedAt !== undefined;
const kindOf = (action: Measure) => (action === "quarantine" ? "block" : action);

/** Turns an incident, or an operator's word, into a block or into the reason for none. */
export class Responder {
  readonly #recorded = new Recent<string, BlockRecord>(1024);

  constructor(
    private readonly scribe: Scribe,
    private readonly lookout: Lookout,
    private readonly enforcer: Enforcer,
    private readonly settings: () => BlockingSettings,
  ) {}

  async respond(incident: IncidentRecord, origin: Origin, wanted: Measure): Promise<Response> {
    const distrust = this.#distrust(incident, origin);
    if (distrust) return { action: wanted, outcome: "spared", why: `Not blocked: ${distrust}.` };
    if (origin.kind === "recording") return this.#rehearse(incident, origin, wanted);
    await this.lookout.look(FRESH.forRefusing);
    const decided = this.#decide(incident, origin, wanted);
    if ("response" in decided) return decided.response;
    await this.lookout.look(FRESH.forActing);
    const confirmed = this.#decide(incident, origin, wanted);
    if ("response" in confirmed) return confirmed.response;
    await this.enforcer.place(confirmed.block, incident);
    return responseOf(confirmed.block, confirmed.block.outcome);
  }

  async blockSuspect(incident: IncidentRecord, origin: Origin, seconds: number): Promise<BlockRecord> {
    const { actions, hook } = this.settings();
    const usual = actions[incident.class];
    const isForHook = usual === "hook" || incident.class.startsWith("rpl-");
    const cut = usual === "quarantine" ? usual : "block";
    const wanted = isForHook ? "hook" : cut;
    if (wanted === "hook" && hook.length === 0)
      throw new Error("Only a hook can reach this suspect. Set blocking.hook.");
    await this.lookout.look(0);
    const { scene, spared } = this.lookout.view(origin);
    const aim = aimAt(incident, scene, spared);
    if (aim.refusal) throw new Error(`Not blocked: ${aim.refusal}.`);
    const { action, target } = choose(wanted, aim);
    const why = `By the operator. ${causeOf(incident)}`;
    if (origin.kind === "recording") {
      return this.#record({ ...draft(action, target, seconds, incident.lastSeen), why, incident: incident.id });
    }
    const outcome = this.#outcomeOf(action, this.lookout.isOnPath(incident, scene));
    return this.#replace({ ...draft(action, target, seconds), outcome, why, incident: incident.id }, incident);
  }

  async blockTarget(text: string, seconds: number): Promise<BlockRecord> {
    const target = Target.parse(text);
    if (!target) throw new Error(`"${text}" is no address, range or hardware address. Write it like 203.0.113.0/24.`);
    await this.lookout.look(0);
    const why = this.lookout.view({ kind: "interface" }).spared.why(target);
    if (why) throw new Error(`Not blocked: ${why}.`);
    const action = target.family === "ether" ? "quarantine" : "block";
    const outcome = this.#outcomeOf(action, this.lookout.host.isInTheWay);
    return this.#replace({ ...draft(action, target, seconds), outcome, why: "By the operator." });
  }

  /** The operator's time takes the place of any that the target had. */
  async #replace(block: BlockRecord, incident?: IncidentRecord): Promise<BlockRecord> {
    const { ledger } = this.enforcer;
    const earlier = ledger.standing.filter(({ action, target }) => action === block.action && target === block.target);
    await this.enforcer.place(block, incident);
    for (const old of earlier) {
      ledger.forget(old.id);
      ledger.tell({ ...old, liftedAt: block.since });
    }
    return block;
  }

  #distrust({ lastSeen, inDoubt }: IncidentRecord, { kind, exporter }: Origin): string | undefined {
    if (inDoubt) return "a harmless program would look the same";
    if (kind === "netflow") {
      const [sender] = targetsOf([exporter]);
      const isListed = sender && targetsOf(this.settings().exporters).some((listed) => listed.overlaps(sender));
      if (!isListed) return `the exporter ${sender ? `${sender.text} ` : ""}is not listed in blocking.exporters`;
    }
    const age = wallTime() - lastSeen;
    const isStale = (kind === "netflow" || kind === "zeek") && age > STALE_SECONDS;
    return isStale ? `the traffic is ${spellSeconds(age)} old` : undefined;
  }

  /** Nothing is awaited between this and `place`, so two incidents of one suspect share one block. */
  #decide(
    incident: IncidentRecord,
    origin: Origin,
    wanted: Measure,
  ): { response: Response | Promise<Response> } | { block: BlockRecord } {
    const { scene, spared } = this.lookout.view(origin);
    const aim = aimAt(incident, scene, spared);
    const refuse = (why: string, outcome: Outcome = "spared") => ({
      response: { action: wanted, outcome, why: `Not blocked: ${why}.` },
    });
    if (aim.refusal) return refuse(aim.refusal);
    const { action, target } = choose(wanted, aim);
    const outcome = this.#outcomeOf(action, this.lookout.isOnPath(incident, scene));
    const onSuspect = [aim.address, aim.mac].flatMap((name) => (name ? this.enforcer.ledger.on(name.text) : []));
    const same = onSuspect.find((block) => !isLifted(block) && kindOf(block.action) === kindOf(action));
    if (same) return { response: this.enforcer.settled(same).then(() => responseOf(same, outcome)) };
    if (onSuspect.some(isLifted)) return refuse(`the operator has lifted the block on ${target.text}`);
    if (this.#isServed(incident)) return { response: incident.response as Response };
    const full = this.#fullness(target);
    if (full) return refuse(full, "failed");
    const why = causeOf(incident);
    return { block: { ...draft(action, target, this.settings().duration), outcome, why, incident: incident.id } };
  }

  /** Flows are reported after they end, so an incident may be revised for traffic that its block has paid for. */
  #isServed({ response, lastSeen }: IncidentRecord): boolean {
    const earlier = response?.block && this.scribe.store.blocks.get({ sensor: OWN, id: response.block });
    return !!earlier && earlier.liftedAt === undefined && earlier.outcome !== "failed" && lastSeen <= earlier.until;
  }

  #fullness(target: Target): string | undefined {
    const { maxBlocks, maxQuarantined } = this.settings();
    const { ledger } = this.enforcer;
    if (ledger.size >= maxBlocks && ledger.standing.length >= maxBlocks)
      return `blocking.maxBlocks allows ${maxBlocks} at a time`;
    if (target.family !== "ether") return undefined;
    const devices = ledger.standing.filter((block) => HARDWARE.test(block.target));
    return devices.length >= maxQuarantined ? `blocking.maxQuarantined allows ${maxQuarantined} at a time` : undefined;
  }

  #outcomeOf(action: Measure, isOnPath: boolean): Outcome {
    if (this.settings().mode !== "on") return "dry-run";
    if (action === "hook") return "hooked";
    if (!isOnPath) return "off-path";
    return action === "rate-limit" ? "limited" : "blocked";
  }

  /** A recording is a dry run in any mode, and on its own clock. */
  #rehearse(incident: IncidentRecord, origin: Origin, wanted: Measure): Response {
    const { scene, spared } = this.lookout.view(origin);
    const aim = aimAt(incident, scene, spared);
    if (aim.refusal) return { action: wanted, outcome: "spared", why: `Not blocked: ${aim.refusal}.` };
    const { action, target } = choose(wanted, aim);
    const earlier = this.#recorded.get(`${action} ${target.text}`);
    if (earlier && incident.lastSeen <= earlier.until) return responseOf(earlier, "dry-run");
    const drafted = draft(action, target, this.settings().duration, incident.lastSeen);
    return responseOf(this.#record({ ...drafted, why: causeOf(incident), incident: incident.id }), "dry-run");
  }

  /** A recording's block is only written down. */
  #record(drafted: Omit<BlockRecord, "outcome">): BlockRecord {
    const block: BlockRecord = { ...drafted, outcome: "dry-run" };
    this.#recorded.set(`${block.action} ${block.target}`, block);
    this.scribe.tell({ kind: "block", block });
    return block;
  }
}
