import { InputError } from "../base/errors.js";
import { shared } from "../base/shared-arrays.js";
import { type DecimalMark, FLOAT32_EXACT, isMissing, parseNumber, parseSimpleNumber, spellNumber } from "./cells.js";
import { type PlacedWord, strayError, wordsAreStrays } from "./strays.js";
import { type Column, MISSING_CODE } from "./table.js";

/** Names the place of a row of the batch in hand, such as "a.csv, line 7". */
export type Locate = (row: number) => string;

/** A run of rows. A row's number is in `values` and its word in `codes`; an array that no row needs is left out. */
interface Part {
  rows: number;
  values?: Float32Array | Float64Array;
  codes?: Int32Array;
}

const PART_ROWS = 1 << 16;

/** A copy in a resizable buffer, which can give its memory back at once instead of when it is collected. */
function releasableCopy<Typed extends Float32Array | Float64Array | Int32Array>(
  type: { new (buffer: ArrayBuffer): Typed; BYTES_PER_ELEMENT: number },
  source: ArrayLike<number>,
): Typed {
  const bytes = source.length * type.BYTES_PER_ELEMENT;
  const copy = new type(new ArrayBuffer(bytes, { maxByteLength: bytes }));
  copy.set(source);
  return copy;
}

function release({ values, codes }: Part): void {
  for (const array of [values, codes]) {
    if (array?.buffer instanceof ArrayBuffer && array.buffer.resizable) array.buffer.resize(0);
  }
}

/** Collects one column's cells, numbers and words apart, and settles its type only when it has seen them all. */
export class ColumnBuilder {
  readonly #parts: Part[] = [];
  readonly #levels: string[] = [];
  /** Every spelling met that is not a number, and its level or MISSING_CODE. */
  readonly #codeOf = new Map<string, number>();
  #values = new Float64Array(0);
  #codes: Int32Array | undefined;
  #filled = 0;
  #rows = 0;
  #words = 0;
  #blanks = 0;
  #nonNumbersSealed = 0;
  #isWide = false;
  #firstWord: PlacedWord | undefined;

  /** `blanks` are words that stand for a missing cell, beside the usual ones. */
  constructor(
    readonly name: string,
    blanks: readonly string[] = [],
  ) {
    for (const word of blanks) this.#codeOf.set(word, MISSING_CODE);
  }

  get levelCount(): number {
    return this.#levels.length;
  }

  /** Adds the cell at `column` of each row. */
  addCells(rows: readonly string[][], column: number, mark: DecimalMark | undefined, locate: Locate): void {
    const start = this.#reserve(rows.length);
    const values = this.#values;
    // Where a comma is the mark, a point may be a thousands mark, so it takes the careful way.
    const markCode = mark === "," ? 44 : 46;
    for (let row = 0; row < rows.length; row++) {
      const cell = rows[row][column];
      const value = parseSimpleNumber(cell, markCode);
      if (Math.abs(value) <= FLOAT32_EXACT) values[start + row] = Math.fround(value);
      else if (Number.isNaN(value)) this.#putText(start, row, cell, mark, locate);
      else this.#putNumber(start + row, value);
    }
  }

  /** Adds values that already have a type, as a Parquet file or a caller gives them. */
  addValues(values: ArrayLike<unknown>, locate: Locate): void {
    const start = this.#reserve(values.length);
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (typeof value === "number") this.#putNumber(start + row, value);
      else if (typeof value === "string") this.#putText(start, row, value, undefined, locate);
      else if (value === null || value === undefined) this.#putNumber(start + row, Number.NaN);
      else if (typeof value === "bigint" || typeof value === "boolean") this.#putNumber(start + row, Number(value));
      else if (value instanceof Date) this.#putText(start, row, value.toJSON() ?? "", undefined, locate);
      else {
        throw new InputError(
          `${locate(row)}: column "${this.name}" holds a list or an object. Flatten that column, or leave it out.`,
        );
      }
    }
  }

  /**
   * The finished column; the builder is spent. Without a `type`, numbers with a few words among them are an error,
   * unless `mayMix`.
   */
  finish(type?: Column["type"], mayMix = false): Column {
    this.#parts.push({ rows: this.#filled, values: this.#values.subarray(0, this.#filled), codes: this.#codes });
    const numbers = this.#rows - this.#words - this.#blanks;
    const word = this.#firstWord;
    if (word && type === "number") throw strayError(this.name, word, false);
    if (word && !type && !mayMix) {
      const mix = { numbers, words: this.#words, levels: this.#levels };
      if (wordsAreStrays(mix, (enough) => this.#distinctNumbers(enough))) throw strayError(this.name, word, true);
    }
    const isText = type ? type === "text" : word !== undefined || (this.#words > 0 && numbers === 0);
    return isText ? this.#asText() : this.#asNumbers();
  }

  #reserve(count: number): number {
    if (this.#filled > 0 && this.#filled + count > PART_ROWS) this.#seal();
    const start = this.#filled;
    this.#filled += count;
    this.#rows += count;
    if (this.#filled > this.#values.length) {
      const capacity = Math.max(this.#filled, Math.min(PART_ROWS, this.#values.length * 8));
      const [values, codes] = [this.#values, this.#codes];
      this.#values = new Float64Array(capacity);
      this.#values.set(values);
      if (codes) this.#newCodes().set(codes);
    }
    return start;
  }

  #newCodes(): Int32Array {
    this.#codes = new Int32Array(this.#values.length).fill(MISSING_CODE);
    return this.#codes;
  }

  #seal(): void {
    const rows = this.#filled;
    const hasNumbers = this.#words + this.#blanks - this.#nonNumbersSealed < rows;
    const type = this.#isWide ? Float64Array : Float32Array;
    const values = this.#values.subarray(0, rows);
    this.#parts.push({
      rows,
      values: hasNumbers ? releasableCopy<Float32Array | Float64Array>(type, values) : undefined,
      codes: this.#codes && releasableCopy(Int32Array, this.#codes.subarray(0, rows)),
    });
    this.#codes?.fill(MISSING_CODE);
    this.#nonNumbersSealed = this.#words + this.#blanks;
    this.#filled = 0;
  }

  /** A small value is rounded to 32 bits even in a wide column, so that it never depends on the rows around it. */
  #putNumber(at: number, value: number): void {
    if (Math.abs(value) <= FLOAT32_EXACT) {
      this.#values[at] = Math.fround(value);
    } else if (Number.isFinite(value)) {
      this.#values[at] = value;
      this.#isWide = true;
    } else {
      this.#values[at] = Number.NaN;
      this.#blanks++;
    }
  }

  #putText(start: number, row: number, cell: string, mark: DecimalMark | undefined, locate: Locate): void {
    let code = this.#codeOf.get(cell);
    if (code === undefined) {
      const text = cell.trim();
      const value = parseNumber(text, mark);
      if (value !== undefined) {
        this.#putNumber(start + row, value);
        return;
      }
      code = isMissing(text) ? MISSING_CODE : this.#level(text);
      if (text !== cell || code === MISSING_CODE) this.#codeOf.set(detached(cell), code);
      // Python writes None for a missing number, but among words it is a word.
      if (code !== MISSING_CODE && !/^none$/i.test(text)) this.#firstWord ??= { text, place: locate(row) };
    }
    this.#values[start + row] = Number.NaN;
    if (code === MISSING_CODE) {
      this.#blanks++;
    } else {
      (this.#codes ?? this.#newCodes())[start + row] = code;
      this.#words++;
    }
  }

  #level(text: string): number {
    let code = this.#codeOf.get(text);
    if (code === undefined) {
      code = this.#levels.push(detached(text)) - 1;
      this.#codeOf.set(this.#levels[code], code);
    }
    return code;
  }

  #distinctNumbers(enough: number): number {
    const seen = new Set<number>();
    for (const { values = [] } of this.#parts) {
      for (const value of values) if (!Number.isNaN(value) && seen.add(value).size >= enough) return enough;
    }
    return seen.size;
  }

  #asNumbers(): Column {
    const values = shared<Float32Array | Float64Array>(this.#isWide ? Float64Array : Float32Array, this.#rows);
    let start = 0;
    for (const part of this.#parts) {
      if (part.values) values.set(part.values, start);
      else values.fill(Number.NaN, start, start + part.rows);
      start += part.rows;
      release(part);
    }
    return { name: this.name, type: "number", values };
  }

  #asText(): Column {
    const codes = shared(Int32Array, this.#rows).fill(MISSING_CODE);
    const hasNumbers = this.#words + this.#blanks < this.#rows;
    let start = 0;
    for (const part of this.#parts) {
      if (part.codes) codes.set(part.codes.subarray(0, part.rows), start);
      if (part.values && hasNumbers) this.#spellInto(codes.subarray(start), part.values);
      start += part.rows;
      release(part);
    }
    return { name: this.name, type: "text", codes, levels: this.#levels };
  }

  #spellInto(codes: Int32Array, values: Float32Array | Float64Array): void {
    const known = new Map<number, number>();
    for (let row = 0; row < values.length; row++) {
      const value = values[row];
      if (Number.isNaN(value)) continue;
      codes[row] = known.get(value) ?? this.#level(spellNumber(value));
      known.set(value, codes[row]);
    }
  }
}

/** V8 keeps a substring of 13 characters or more as a view, which would hold its whole block of the file in memory. */
const detached = (text: string) => (text.length < 13 ? text : Buffer.from(text).toString());
