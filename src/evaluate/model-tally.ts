import { BENIGN } from "../learn/dataset.js";
import type { Model } from "../model/model.js";
import { UNKNOWN } from "../model/model-data.js";
import type { Predictions } from "../model/predict.js";
import { parseNumber } from "../table/cells.js";
import { isYesOrNo, type Labels } from "../table/labels.js";
import { classKey } from "../table/names.js";
import type { Curves } from "./curves.js";
import type { Metrics } from "./metrics.js";
import { Tally } from "./tally.js";

/** How rows fared at a model's gate. Shares are of all rows, labelled or not. */
export interface Stages {
  /** Passed on to the second stage. */
  escalated: number;
  /** Passed on, and then found benign after all. */
  overturned: number;
  seconds: { first: number; second: number };
}

/** A model, or whatever else gave verdicts. */
export type Judge = Pick<Model, "classes" | "verdicts" | "hasGate">;

/** Predictions from outside may come without class probabilities. */
export type Judgements = Omit<Predictions, "probabilities"> & Partial<Pick<Predictions, "probabilities">>;

export const NO_BENIGN_ROWS =
  "No tested row is benign, so the false-positive rate is not measured. If a class is benign, name it with --benign.";

/** Names that say "not benign" and no more. */
const ANY_ATTACK = /^(attacks?|anomaly|anomalous|abnormal|malicious|intrusion|unknown|yes|true|1)$/;

export const isJustAttack = (attacks: readonly string[]) =>
  attacks.length === 1 && ANY_ATTACK.test(classKey(attacks[0]));

const isNumber = (name: string) => parseNumber(classKey(name)) !== undefined;

/** Whether training's only attack class stands for this one too. Beside 2 or 3, a 1 is a class and not "any attack". */
export function standsFor(trained: readonly string[], attack: string): boolean {
  if (!isJustAttack(trained)) return false;
  return classKey(attack) === classKey(trained[0]) || !(isNumber(attack) && isNumber(trained[0]));
}

/** Scores a model against labels that may be spelt differently, or be coarser or finer than its own. */
export class ModelTally {
  readonly #model: Judge;
  readonly #tally: Tally;
  readonly #places: Map<string, number>;
  readonly #trueAttacks = new Map<string, string>();
  readonly #joinedAttacks = new Set<string>();
  readonly #stages = { rows: 0, escalated: 0, overturned: 0, first: 0, second: 0 };

  constructor(model: Judge) {
    this.#model = model;
    this.#tally = new Tally({ classes: model.verdicts, benign: BENIGN });
    this.#places = new Map(model.classes.map((name, place) => [classKey(name), place]));
  }

  /** `weights` says how many rows each stands for; 0 leaves one out. */
  add(labels: Labels, predictions: Judgements, weights?: ArrayLike<number>): void {
    const places = labels.classes.map((name, code) => (code === labels.benign ? BENIGN : this.#placeOfAttack(name)));
    const truth = labels.codes.map((code) => (code < 0 ? code : places[code]));
    const { rows, verdicts, scores, probabilities, escalated, stageSeconds } = predictions;
    this.#tally.add({ truth, predicted: verdicts, scores, probabilities, weights });
    const stages = this.#stages;
    for (let row = 0; row < rows; row++) {
      stages.escalated += escalated[row];
      stages.overturned += verdicts[row] === BENIGN ? escalated[row] : 0;
    }
    stages.rows += rows;
    stages.first += stageSeconds[0];
    stages.second += stageSeconds[1];
  }

  /** Whether the labels say only "attack", so that the model's attack classes have to count as one. */
  get foldsAttacks(): boolean {
    const attacks = [...this.#trueAttacks.values()];
    return isJustAttack(attacks) && (this.#places.get(classKey(attacks[0])) ?? 0) >= this.#model.classes.length;
  }

  /** Whether the model says only "attack", so that several of the labels' classes have counted as one. */
  get joinsAttacks(): boolean {
    return this.#joinedAttacks.size > 1;
  }

  metrics(binary = false): Metrics {
    if (this.foldsAttacks) return this.#tally.binaryMetrics([...this.#trueAttacks.values()][0]);
    return binary ? this.#tally.binaryMetrics("attack") : this.#tally.metrics();
  }

  curves(): Curves {
    return this.#tally.curves();
  }

  stages(): Stages | undefined {
    const { rows, escalated, overturned, first, second } = this.#stages;
    if (!this.#model.hasGate) return undefined;
    return { escalated: escalated / rows, overturned: overturned / rows, seconds: { first, second } };
  }

  #placeOfAttack(name: string): number {
    const key = classKey(name);
    const attacks = this.#model.classes.slice(BENIGN + 1);
    if (standsFor(attacks, name) && attacks[0] !== UNKNOWN) {
      this.#joinedAttacks.add(key);
      return BENIGN + 1;
    }
    // 1 may be benign to the model, and an attack in these labels.
    if (this.#places.get(key) === BENIGN && isYesOrNo(name)) return this.#placeOfAttack("attack");
    this.#trueAttacks.set(key, name);
    const place = this.#places.get(key) ?? this.#tally.addClass(name);
    this.#places.set(key, place);
    return place;
  }
}
