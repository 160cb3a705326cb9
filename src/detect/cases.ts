import { DST, SRC } from "../flow/address.js";
import { combine, hashAddress } from "../flow/hash.js";
import { Evidence } from "./evidence.js";
import type { Annotated } from "./history.js";
import { quietSeconds } from "./incidents.js";
import { Recent } from "./recent.js";
import { type FlowClass, type Grouping, STANDARDS } from "./standards.js";

const MOST_PENDING = 8192;
const MOST_OPEN = 1024;
/** Seconds around an attack in which odd flows between its parties are put down to it. */
const AFTERMATH = 120;
/** A case in doubt opens only at one of these. A fast attack has settled the doubt by then, and makes one incident. */
const IN_DOUBT = { seconds: 45, flows: 300 };
const NO_EXAMPLE = { score: -1, verdict: "", row: new Float32Array(0) };

/** Flagged flows of one class that share a source, a target or a peer. It is open once it has been reported. */
export class Case extends Evidence {
  isOpen = false;
  /** Whether a harmless program could still be behind it. A doubt that has been settled stays so. */
  isInDoubt: boolean;
  /** The flow that stands for the others in the reasons. */
  example = NO_EXAMPLE;

  constructor(
    readonly name: FlowClass,
    readonly grouping: Grouping,
    readonly key: number,
  ) {
    super();
    this.isInDoubt = STANDARDS[name].doubt !== undefined;
  }

  /** Whether a smaller case is only this attack seen askew, or its victim's replies. */
  explains(other: Case): boolean {
    if (this.gapTo(other.firstSeen, other.lastSeen) > AFTERMATH) return false;
    // What may be a habit goes on for ever, and must not hide an attack.
    if (this.isInDoubt && !other.isInDoubt && other.name !== "unknown") return false;
    const [sources, targets] = [this.sources.hosts, this.targets.hosts];
    const [source, target] = [other.sources.leader, other.targets.leader];
    const isAlongside =
      sources.has(source) && targets.has(target) && (other.targets.isOneHost || !this.targets.isOneHost);
    // The packets that drew the replies may have gone unseen, and then only the attacked port tells.
    const isFromAttackedPort = other.sources.ports.size === 1 && this.targets.ports.has([...other.sources.ports][0]);
    const isReply = targets.has(source) && (sources.has(target) || (this.name === "flood" && isFromAttackedPort));
    if (other.name === this.name)
      return (isAlongside && other.grouping !== this.grouping) || (isReply && other.flows < this.flows);
    // A flood may pour all its packets into one flow.
    if (other.name === "flood" && isAlongside && other.bulk > this.packets) return false;
    const isLesser = other.flows <= this.flows || other.name === "unknown";
    return isLesser && (isAlongside || isReply) && other.seconds <= 2 * this.seconds + AFTERMATH;
  }
}

function keyOf(name: FlowClass, grouping: Grouping, { batch, keys }: Annotated, row: number): number {
  const at = 8 * row + (grouping === "source" ? SRC : DST);
  const party = grouping === "peer" ? keys.peer[row] : hashAddress(grouping === "source" ? 1 : 2, batch.addresses, at);
  // Small integers are the keys that a Map finds fastest.
  return combine(party, name.charCodeAt(0) + 256 * name.length) >> 1;
}

/** Gathers flagged flows until they are enough for an incident, in bounded memory. */
export class Cases {
  readonly #pending = new Recent<number, Case>(MOST_PENDING);
  readonly #open = new Recent<number, Case>(MOST_OPEN);
  readonly #changed = new Set<Case>();

  constructor(private readonly isEnough: (evidence: Case) => boolean) {}

  /** Takes over the cases that another model gathered. Their examples were in that model's columns. */
  inherit(former: Cases): void {
    for (const [key, each] of former.#pending) this.#pending.set(key, each);
    for (const [key, each] of former.#open) this.#open.set(key, each);
    for (const each of [...this.#pending.values(), ...this.#open.values()]) each.example = NO_EXAMPLE;
  }

  /** The cases that a flagged flow belongs to: one that is open, or else one for each way of grouping. */
  of(name: FlowClass, flows: Annotated, row: number): Case[] {
    const { groupings, patience } = STANDARDS[name];
    const [firstSeen, lastSeen] = [flows.batch.firstSeen[row], flows.batch.lastSeen[row]];
    const found: Case[] = [];
    for (const grouping of groupings) {
      const key = keyOf(name, grouping, flows, row);
      const open = this.#open.get(key);
      if (open && open.gapTo(firstSeen, lastSeen) <= quietSeconds(name)) {
        this.#changed.add(open);
        if (!open.isInDoubt || found.length === 0) return [open];
        // One host among its sources may yet show itself as an attacker.
        this.#changed.add(found[0]);
        return [...found, open];
      }
      let pending = this.#pending.get(key);
      if (!pending || pending.gapTo(firstSeen, lastSeen) > patience) {
        pending = new Case(name, grouping, key);
        this.#pending.set(key, pending);
      }
      found.push(pending);
    }
    for (const pending of found) this.#changed.add(pending);
    return found;
  }

  /** Opens the cases that now have enough, the largest first, and gives the open ones that have changed. */
  review(): Case[] {
    const ripe = [...this.#changed].filter((each) => this.#isRipe(each));
    this.#changed.clear();
    for (const each of ripe.toSorted((one, other) => other.flows - one.flows)) {
      if (each.isOpen || [...this.#open.values()].some((open) => open.explains(each))) continue;
      each.isOpen = true;
      this.#forgetBefore(each.firstSeen);
      this.#pending.delete(each.key);
      this.#open.set(each.key, each);
    }
    return ripe.filter(({ isOpen }) => isOpen);
  }

  #isRipe(each: Case): boolean {
    if (!each.isOpen && !this.isEnough(each)) return false;
    if (!each.isInDoubt) return true;
    // A host answers only for its own flows: another's attack on the same target must not settle the doubt about it.
    if (each.grouping === "target" && (each.isOpen || each.sources.isOneHost)) return each.isOpen;
    each.isInDoubt = !STANDARDS[each.name].doubt?.isSettled(each);
    return each.isOpen || !each.isInDoubt || each.seconds >= IN_DOUBT.seconds || each.flows >= IN_DOUBT.flows;
  }

  /** Long after its incident has closed, not even a late record will join a case. */
  #forgetBefore(time: number): void {
    for (const [key, { name, lastSeen }] of this.#open)
      if (time - lastSeen > 2 * quietSeconds(name)) this.#open.delete(key);
  }
}
