import type { Observer } from "../base/observer.js";
import type { Feature } from "../prepare/encode.js";
import { categoryKey } from "../table/names.js";
import { listNames } from "../table/select.js";
import { type Column, MISSING_CODE, type Table } from "../table/table.js";

/** Fewer rows than this may all be unusual by chance. */
const LEAST_ROWS = 30;

function hasKnownCell(feature: Feature, column: Column): boolean {
  if (column.type === "number") return column.values.some((value) => !Number.isNaN(value));
  const levels = feature.type === "text" ? feature.levels : [];
  if (levels.includes(null) && column.codes.includes(MISSING_CODE)) return true;
  const known = new Set(levels.map((level) => level && categoryKey(level)));
  return column.levels.some((level) => known.has(categoryKey(level)));
}

/** Finds the features that a table has in name only: all empty, or coded otherwise than in training, as 6 for "tcp". */
export class UnusableFeatures {
  #suspects: number[];
  #rows = 0;

  constructor(readonly features: readonly Feature[]) {
    this.#suspects = [...features.keys()];
  }

  /** The chunk begins with the features, in their order. */
  add({ rows, columns }: Table): void {
    this.#rows += rows;
    this.#suspects = this.#suspects.filter((place) => !hasKnownCell(this.features[place], columns[place]));
  }

  tell(source: string, { note }: Observer): void {
    if (this.#suspects.length === 0 || this.#rows < LEAST_ROWS) return;
    const names = listNames(this.#suspects.map((place) => this.features[place].name));
    note?.(
      `${source} has only empty cells or new categories in ${names}, which can change every verdict. Check that it is coded as the training data is.`,
    );
  }
}
