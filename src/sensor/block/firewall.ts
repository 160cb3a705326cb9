import { Turns } from "../../base/turns.js";
import { runProgram } from "./program.js";
import { type Family, type Ruleset, ruleCount, tableScript } from "./ruleset.js";

interface Listing {
  nftables: { rule?: unknown; set?: { name: string; elem?: unknown[] } }[];
}

export interface Plan extends Ruleset {
  readonly table: string;
  /** A kernel may lack the bridge family, so it is asked for only where there are bridges. */
  readonly hasBridges: boolean;
}

function explain({ message }: Error): Error {
  if (/not installed/.test(message)) return new Error(`${message}. Install nftables.`);
  const isDenied = /not permitted|must be root/.test(message);
  return new Error(isDenied ? "nft is not permitted to change the firewall: that takes CAP_NET_ADMIN." : `${message}.`);
}

/** Our own tables in the kernel. They are always written whole, so no failure leaves them half changed. */
export class Firewall {
  readonly #families = new Set<Family>(["inet"]);
  readonly #turns = new Turns();
  #next: Promise<void> | undefined;
  #written: Plan | undefined;

  /** `inherited` is the table in which an earlier run has left its blocks. */
  constructor(
    private readonly plan: () => Plan,
    private readonly inherited?: string,
  ) {}

  /** Makes the kernel hold what `plan` gives. Calls that come while nft runs share its next run. */
  sync(): Promise<void> {
    this.#next ??= this.#turns.take(() => {
      this.#next = undefined;
      return this.#write(this.plan());
    });
    return this.#next;
  }

  /** Whether the kernel still has what was written, less what has run out. */
  isIntact(): Promise<boolean> {
    return this.#turns.take(async () => {
      const written = this.#written;
      if (!written) return false;
      for (const family of this.#families) {
        const listing = runProgram(["nft", "-j", "list", "table", family, written.table]);
        const { nftables }: Listing = await listing.then(JSON.parse).catch(() => ({ nftables: [] }));
        const elements = nftables.flatMap(({ set }) => (set && /^(blocked|limited)/.test(set.name) ? set.elem : []));
        const due = Math.min(written.rules.length, this.plan().rules.filter(({ seconds }) => seconds > 1).length);
        const rules = nftables.filter(({ rule }) => rule).length;
        if (elements.filter(Boolean).length < due || rules !== ruleCount(family, written)) return false;
      }
      return true;
    });
  }

  async #write(plan: Plan): Promise<void> {
    if (plan.hasBridges) this.#families.add("bridge");
    const former = this.#written?.table ?? this.inherited ?? plan.table;
    const scripts = [...this.#families].flatMap((family) => [
      former === plan.table ? "" : tableScript(family, former, { ...plan, rules: [] }),
      tableScript(family, plan.table, plan),
    ]);
    await runProgram(["nft", "-f", "-"], { input: scripts.join("") }).catch((error) => {
      throw explain(error);
    });
    this.#written = plan;
  }
}
