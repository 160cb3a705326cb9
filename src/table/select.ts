import { didYouMean, InputError } from "../base/errors.js";
import { ColumnBuilder } from "./column-builder.js";
import { findColumns } from "./names.js";
import type { Column, Table } from "./table.js";

export interface WantedColumn {
  readonly name: string;
  readonly type?: Column["type"];
}

const NAMES_SHOWN = 12;

/** "a", "b" and 3 more. */
export function listNames(names: readonly string[]): string {
  const shown = names.slice(0, NAMES_SHOWN).map((name) => `"${name}"`);
  return shown.join(", ") + (names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "");
}

export function missingColumnsError(source: string, missing: readonly string[], advice: string): InputError {
  return new InputError(`${source} lacks the column${missing.length > 1 ? "s" : ""} ${listNames(missing)}.${advice}`);
}

/** The place of each wanted column among `names`, or one error for all that are absent from `source`. */
export function placeColumns(names: readonly string[], wanted: readonly WantedColumn[], source: string): number[] {
  const places = findColumns(
    names,
    wanted.map(({ name }) => name),
  );
  const missing = wanted.filter((_, index) => places[index] < 0).map(({ name }) => name);
  if (missing.length === 0) return places;
  const spare = names.filter((_, place) => !places.includes(place));
  const hint = missing.length === 1 ? didYouMean(missing[0], spare) : "";
  throw missingColumnsError(source, missing, `${hint} Add or rename what is missing, or use a table that has it.`);
}

function convert(column: Column, type: Column["type"]): Column {
  const builder = new ColumnBuilder(column.name);
  const values = column.type === "number" ? column.values : Array.from(column.codes, (code) => column.levels[code]);
  builder.addValues(values, (row) => `Row ${row + 1}`);
  return builder.finish(type);
}

/** Exactly the wanted columns, in that order, under those names and types. */
export function selectColumns(table: Table, wanted: readonly WantedColumn[]): Table {
  const names = table.columns.map(({ name }) => name);
  const columns = placeColumns(names, wanted, "The table").map((place, index) => {
    const { name, type } = wanted[index];
    const column = { ...table.columns[place], name };
    return type && type !== column.type ? convert(column, type) : column;
  });
  return { rows: table.rows, columns };
}
