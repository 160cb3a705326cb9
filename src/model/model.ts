import { defaultThreads } from "../base/threads.js";
import { BENIGN } from "../learn/dataset.js";
import { isGate } from "../learn/gate.js";
import { encodeNumber, type Feature, rowEncoder } from "../prepare/encode.js";
import { tableFromRows } from "../table/from-rows.js";
import { selectColumns } from "../table/select.js";
import type { Table } from "../table/table.js";
import { type ModelData, verdictNames } from "./model-data.js";
import { type Predictions, predictTable } from "./predict.js";
import { emptyScores, lastingScorer, releaseScorer, type Scores } from "./scorer.js";
import { allSteps } from "./steps.js";

/** What a model says of one row. */
export interface Verdict {
  verdict: string;
  attack: boolean;
  /** From 0 to 1, how likely the row is an attack. */
  score: number;
  /** One for each of the model's `classes`. */
  probabilities: number[];
}

type Row = Readonly<Record<string, unknown>>;

/** For each column, `predictRow` remembers the codes of this many cells, which need not be categories that it knows. */
const MOST_SPELLINGS = 1000;
const LONGEST_SPELLING = 100;

/** A fitted method. Get one from `train` or `loadModel`. */
export class Model implements Disposable {
  /** Every verdict that the model can give, the benign one first. */
  readonly verdicts: readonly string[];
  readonly #codes: readonly (Map<unknown, number> | undefined)[];
  readonly #oneRow: Scores;

  constructor(readonly data: ModelData) {
    this.verdicts = verdictNames(data);
    this.#oneRow = emptyScores(1, data.classes.length);
    this.#codes = data.features.map((feature) =>
      feature.type === "text" ? new Map(feature.levels.map((level, code) => [level, code])) : undefined,
    );
  }

  get method(): string {
    return this.data.method;
  }

  /** The classes of the training rows, the benign one first. */
  get classes(): readonly string[] {
    return this.data.classes;
  }

  /** The columns that the model reads. */
  get features(): readonly Feature[] {
    return this.data.features;
  }

  /** Whether a cheap first stage releases rows before a second one sees them. */
  get hasGate(): boolean {
    return allSteps(this.data.step).some(isGate);
  }

  /** Scores every row. Columns are found by name, and others are ignored. */
  async predict(table: Table, { threads = defaultThreads() }: { threads?: number } = {}): Promise<Predictions> {
    return predictTable(this.data, selectColumns(table, this.features), { threads });
  }

  /** Scores one row, given as an object from column name to value. */
  predictRow(row: Row): Verdict {
    const scorer = lastingScorer(this.data);
    if (!this.#encodeClean(row, scorer.input)) {
      rowEncoder(this.features, selectColumns(tableFromRows([row]), this.features))(0, 1, scorer.input);
    }
    const { verdicts, scores, probabilities } = this.#oneRow;
    scorer.score(1, this.#oneRow, 0);
    return {
      verdict: this.verdicts[verdicts[0]],
      attack: verdicts[0] !== BENIGN,
      score: scores[0],
      probabilities: this.classes.map((_, label) => probabilities[label]),
    };
  }

  /** Frees the compiled model now, without waiting for the garbage collector. Using it again compiles it again. */
  [Symbol.dispose](): void {
    releaseScorer(this.data);
  }

  /** The short way, for a row whose names are exactly the model's and whose cells need no parsing. */
  #encodeClean(row: Row, target: Float32Array): boolean {
    const { features } = this.data;
    for (let place = 0; place < features.length; place++) {
      const { name } = features[place];
      const cell = row[name];
      const codes = this.#codes[place];
      if (cell === undefined && !Object.hasOwn(row, name)) return false;
      const value = codes ? codes.get(cell) : cell;
      if (typeof value === "number") target[place] = encodeNumber(value);
      else if (codes) target[place] = this.#learnSpelling(features[place], cell, codes);
      else if (cell === null || cell === undefined) target[place] = Number.NaN;
      else return false;
    }
    return true;
  }

  #learnSpelling(feature: Feature, cell: unknown, codes: Map<unknown, number>): number {
    const code = new Float32Array(1);
    rowEncoder([feature], selectColumns(tableFromRows([{ [feature.name]: cell }]), [feature]))(0, 1, code);
    if (codes.size < MOST_SPELLINGS && String(cell).length <= LONGEST_SPELLING) codes.set(cell, code[0]);
    return code[0];
  }
}
