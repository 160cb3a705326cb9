import { isIpv4, SRC } from "../flow/address.js";
import { batchOver, copyRows as copyFlows } from "../flow/batch.js";
import { FIN, ICMP, ICMPV6, RST, SYN } from "../flow/packet.js";
import { F } from "../flow/schema.js";
import { BENIGN } from "../learn/dataset.js";
import { BLOCK_ROWS } from "../learn/step.js";
import { Explainer } from "../model/explain/explainer.js";
import type { Model } from "../model/model.js";
import { emptyScores, lastingScorer } from "../model/scorer.js";
import { trafficModel } from "../model/traffic.js";
import { columnFinder } from "../table/names.js";
import { alikeTogether } from "./alike.js";
import { type Case, Cases } from "./cases.js";
import type { Finding, Report } from "./detector.js";
import { FLOW_COLUMNS, flowColumns } from "./flow-columns.js";
import type { Annotated } from "./history.js";
import type { HomeNetworks } from "./home.js";
import { Knocks } from "./knocks.js";
import { Line } from "./line.js";
import type { Offload, Verdicts } from "./offload.js";
import { spellReasons } from "./reasons.js";
import { levelFor } from "./site/levels.js";
import { type FlowClass, flowClassOf, STANDARDS } from "./standards.js";
import type { Stations } from "./stations.js";

/** Destination unreachable, source quench, redirect, time exceeded and parameter problem (RFC 792). */
const ICMP_ERRORS = [3, 4, 5, 11, 12];
const FIRST_ICMPV6_MESSAGE = 128;

/** An error message is a reply, though the meter sees it open a flow. */
export function isErrorMessage({ batch: { features, addresses } }: Pick<Annotated, "batch">, row: number): boolean {
  const [protocol, type] = [features[F.protocol][row], features[F.icmp_type][row]];
  if (isIpv4(addresses, 8 * row + SRC)) return protocol === ICMP && ICMP_ERRORS.includes(type);
  return protocol === ICMPV6 && type < FIRST_ICMPV6_MESSAGE;
}

/** The meter gives no infinite or huge number, so its values need no encoding. */
function copyRows(columns: readonly Float32Array[], rows: Int32Array, to: Float32Array): void {
  const width = columns.length;
  const last = width - 1;
  // Four columns at a time share the work on each row's place. Past the last column, that one is copied again.
  for (let a = 0; a < width; a += 4) {
    const [b, c, d] = [Math.min(a + 1, last), Math.min(a + 2, last), Math.min(a + 3, last)];
    const [fromA, fromB, fromC, fromD] = [columns[a], columns[b], columns[c], columns[d]];
    for (let place = 0, at = 0; place < rows.length; place++, at += width) {
      const row = rows[place];
      to[at + a] = fromA[row];
      to[at + b] = fromB[row];
      to[at + c] = fromC[row];
      to[at + d] = fromD[row];
    }
  }
}

/** A copy, since a batch's memory is written over once it has been judged. */
function lasting({ batch, ...notes }: Annotated): Annotated {
  const copy = batchOver(batch.rows);
  copyFlows(batch, 0, batch.rows, copy, 0);
  return { ...structuredClone(notes), batch: copy };
}

interface Told {
  readonly subject: string;
  readonly flows: number;
  readonly packets: number;
  readonly bytes: number;
  readonly why: string[];
  readonly whyAt: number;
}

export interface Surroundings {
  readonly report: Report;
  readonly home: HomeNetworks;
  readonly stations: Stations;
  readonly offload?: Offload;
}

export interface JudgeOptions {
  /** The detector's name in findings. */
  readonly name: string;
  /** Whether what is known of the device speaks against this verdict. */
  excuses?(name: FlowClass, flows: Annotated, row: number): boolean;
}

/** Has a model score flows, gathers those that it flags, and reports them once they are enough. */
export class FlowJudge implements Disposable {
  readonly #places: readonly number[];
  readonly #classes: readonly FlowClass[];
  readonly #cases: Cases;
  readonly #explainer: Explainer;
  readonly #scores;
  readonly #block = new Int32Array(BLOCK_ROWS);
  readonly #knocks = new Knocks();
  readonly #line = new Line();
  /** What the findings so far have said of each open case. */
  #told = new WeakMap<Case, Told>();

  constructor(
    private readonly model: Model,
    private readonly around: Surroundings,
    private readonly options: JudgeOptions,
  ) {
    const site = model.data.traffic?.site;
    const find = columnFinder(FLOW_COLUMNS);
    this.#places = model.features.map(({ name }) => find(name));
    this.#classes = model.verdicts.map(flowClassOf);
    this.#cases = new Cases((each) => STANDARDS[each.name].weigh(each, !!site) >= levelFor(each.name, site).caution);
    this.#explainer = new Explainer(model);
    this.#scores = emptyScores(BLOCK_ROWS, model.classes.length);
  }

  /** Carries on from the judge of an earlier model, so that no evidence is lost or counted twice. */
  inherit(former: FlowJudge): void {
    this.#cases.inherit(former.#cases);
    this.#told = former.#told;
  }

  /** Judges those rows of the batch. */
  judge(flows: Annotated, rows: Int32Array): void {
    const { offload } = this.around;
    if (offload?.isInUse && rows.length > 0) {
      this.#judgeElsewhere(offload, lasting(flows), rows);
      return;
    }
    const columns = this.#columnsOf(flows);
    this.#gather(flows, columns, rows, this.#score(flows, columns, rows));
    this.#review();
  }

  [Symbol.dispose](): void {
    this.#explainer[Symbol.dispose]();
  }

  #columnsOf(flows: Annotated): Float32Array[] {
    const all = flowColumns(flows);
    return this.#places.map((place) =>
      all[place] instanceof Float32Array ? all[place] : new Float32Array(all[place]),
    );
  }

  #review(): void {
    for (const changed of this.#cases.review()) this.around.report(this.#findingOf(changed));
  }

  #judgeElsewhere(offload: Offload, flows: Annotated, rows: Int32Array): void {
    const columns = this.#columnsOf(flows);
    const encoded = new Float32Array(rows.length * columns.length);
    copyRows(columns, rows, encoded);
    offload.score(this.model.data, encoded, (verdicts) => {
      this.#gather(flows, columns, rows, verdicts);
      this.#review();
    });
  }

  #score(flows: Annotated, columns: readonly Float32Array[], rows: Int32Array): Verdicts {
    const all = { verdicts: new Int32Array(rows.length), scores: new Float32Array(rows.length) };
    const order = alikeTogether(flows, rows);
    for (let first = 0; first < rows.length; first += BLOCK_ROWS) {
      const scorer = lastingScorer(this.model.data);
      const places = order.subarray(first, first + BLOCK_ROWS);
      const block = this.#block.subarray(0, places.length);
      for (let at = 0; at < places.length; at++) block[at] = rows[places[at]];
      copyRows(columns, block, scorer.input);
      scorer.score(places.length, this.#scores, 0);
      for (let at = 0; at < places.length; at++) {
        all.verdicts[places[at]] = this.#scores.verdicts[at];
        all.scores[places[at]] = this.#scores.scores[at];
      }
    }
    return all;
  }

  #gather(flows: Annotated, columns: readonly Float32Array[], rows: Int32Array, { verdicts, scores }: Verdicts): void {
    const site = this.model.data.traffic?.site;
    for (let at = 0; at < rows.length; at++) {
      this.#knocks.add(flows.batch, rows[at]);
      this.#line.add(flows, rows[at]);
      if (verdicts[at] === BENIGN) continue;
      const [row, score, name] = [rows[at], scores[at], this.#classes[verdicts[at]]];
      if (score < levelFor(name, site).leastScore || isErrorMessage(flows, row)) continue;
      // A reset draws no answer, so it is a reply and no probe.
      if (name === "scan" && (flows.batch.features[F.src_tcp_flags][row] & (RST | SYN | FIN)) === RST) continue;
      if (name === "scan" && this.#line.hasFailed(flows, row)) continue;
      if (this.options.excuses?.(name, flows, row)) continue;
      for (const each of this.#cases.of(name, flows, row)) {
        each.add(flows, row, score);
        // Counts build up during an attack, so a later flow shows it better than the first.
        const isDue = (each.flows & (each.flows - 1)) === 0 && score > each.example.score - 0.05;
        if (!isDue && score < each.example.score + 0.05) continue;
        const values = Float32Array.from(columns, (column) => column[row]);
        each.example = { score, verdict: this.model.verdicts[verdicts[at]], row: values };
      }
    }
  }

  #findingOf(open: Case): Finding {
    const { name, flows, packets, bytes, example, sources, targets, isInDoubt } = open;
    const { sumUp, doubt } = STANDARDS[name];
    // Once the doubt is settled, the case is a new incident, with an alert of its own.
    const subject = isInDoubt ? `${open.key} in doubt` : String(open.key);
    const earlier = this.#told.get(open);
    const told = earlier?.subject === subject ? earlier : { flows: 0, packets: 0, bytes: 0, why: [], whyAt: 0 };
    const [why, whyAt] = flows >= 2 * told.whyAt ? [this.#explain(example.row), flows] : [told.why, told.whyAt];
    this.#told.set(open, { subject, flows, packets, bytes, why, whyAt });
    const { home, stations } = this.around;
    const [suspect, victim] = [sources.party, targets.party].map((party) =>
      stations.describe(party, home.has(party.address)),
    );
    return {
      class: name,
      detector: this.options.name,
      verdict: example.verdict === name ? undefined : example.verdict,
      subject,
      suspect,
      victim,
      sourceProven: sources.isOneHost && this.#hasProof(open),
      inDoubt: isInDoubt || undefined,
      protocol: open.protocol,
      firstSeen: open.firstSeen,
      lastSeen: open.lastSeen,
      score: open.score,
      flows: flows - told.flows,
      packets: packets - told.packets,
      bytes: bytes - told.bytes,
      flowId: open.flowId,
      reasons: [sumUp(open), ...(isInDoubt && doubt ? [doubt.reason] : []), ...why],
    };
  }

  /** A few honest connections must not vouch for an attack that is forged in their sender's name. */
  #hasProof(open: Case): boolean {
    const { name, handshakes, flows } = open;
    if (name !== "scan") return handshakes > (name === "flood" || name === "brute-force" ? flows / 2 : 0);
    open.knocks ||= +this.#knocks.cameWith(open);
    return open.knocks > 0;
  }

  #explain(row: Float32Array): string[] {
    const { contributions, unusual } = this.#explainer.explainEncoded(row);
    const isNovel = this.model.data.decision.novelty !== undefined && unusual.length > 0;
    return spellReasons(isNovel ? unusual : contributions, (this.model.data.traffic ?? trafficModel()).meter);
  }
}
