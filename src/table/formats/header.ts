import { InputError } from "../../base/errors.js";
import { isMissing, parseNumber } from "../cells.js";
import { DATASETS } from "../datasets.js";
import { labelNameRank } from "../name-hints.js";
import { distinctNames } from "../names.js";
import { checkWidth } from "./sheet.js";

export interface Header {
  readonly names: string[];
  /** How many of the rows stand above the header. */
  readonly titleRows: number;
  /** Whether a row of units, such as "(ms)", stands under it. */
  readonly hasUnits?: boolean;
  /** The header as the file spells it; none if the names come from a known data set. */
  readonly cells?: readonly string[];
}

const UNIT =
  /^\s*(|-|\(\D+\)|\[\D+\]|units?|[mµun]?s|secs?|seconds|[kmg]?(b|bytes|bits?)(\/s|ps)?|packets|count|%)\s*$/i;

export const isNumeric = (cell: string) => parseNumber(cell.trim(), ",") !== undefined;
const isWord = (cell: string) => !isNumeric(cell) && !isMissing(cell.trim());
const filled = (row: readonly string[]) => row.filter((cell) => cell.trim() !== "").length;

/** The most common number of cells in a row; in a tie, the larger. */
export function usualWidth(rows: readonly string[][]): number {
  const counts = new Map<number, number>();
  for (const { length } of rows) counts.set(length, (counts.get(length) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1] || b[0] - a[0])[0]?.[0] ?? 0;
}

function knownNames(row: readonly string[]): string[] | undefined {
  const fitting = DATASETS.find(
    ({ headerless }) =>
      headerless?.widths.includes(row.length) &&
      headerless.words.every((name) => isWord(row[headerless.names.indexOf(name)])),
  );
  return fitting?.headerless?.names.slice(0, row.length);
}

/** A header may hold numbers if it names a label, or counts its columns from 0 as pandas does. */
function isHeaderWithNumbers(row: readonly string[]): boolean {
  const numbers = row.filter(isNumeric);
  if (numbers.length > 2 && numbers.every((cell, place) => cell.trim() === String(place))) return true;
  return row.some((cell) => /^\s*(label|class|target)\s*$/i.test(cell) || labelNameRank(cell) === 0);
}

function headerAt(rows: readonly string[][], place: number): Header {
  const cells = rows[place];
  let width = cells.length;
  // A separator at the end of every line makes no column.
  while (width > 1 && rows.slice(place).every((row) => !row[width - 1]?.trim())) width--;
  const hasUnits = rows[place + 1]?.every((cell) => UNIT.test(cell)) && rows[place + 2]?.some(isNumeric);
  return { names: distinctNames(cells.slice(0, width)), titleRows: place, hasUnits, cells };
}

/** R's write.table starts each row with its number, and leaves that column out of the header. */
export function withRowNumbers(header: Header, rows: readonly string[][]): Header {
  const { cells, titleRows } = header;
  const data = rows.slice(titleRows + 1);
  const isNumbered = (row: string[]) => row.length - 1 === cells?.length && /^\d+$/.test(row[0]);
  const allDiffer = new Set(data.map(([number]) => number)).size === data.length;
  if (!cells || !data.every(isNumbered) || !allDiffer || !data.some((row) => row[cells.length].trim())) return header;
  return { ...header, names: distinctNames(["", ...cells]), cells: ["", ...cells] };
}

/** Finds the header among a file's first rows, none of them empty: the fullest row of words above the data. */
export function findHeader(path: string, rows: readonly string[][]): Header {
  if (rows.length === 0) throw new InputError(`${path} is empty. Check that it was saved or downloaded in full.`);
  checkWidth(path, Math.max(...rows.map((row) => row.length)));
  const fills = rows.map(filled);
  const full = Math.min(Math.max(...fills), usualWidth(rows));
  const dataAt = rows.findIndex((row, place) => fills[place] >= 0.75 * full && row.some(isNumeric));
  const above = (dataAt < 0 ? rows : rows.slice(0, dataAt)).map((row, place) =>
    row.some(isNumeric) ? 0 : fills[place],
  );
  const fullest = Math.max(0, ...above);
  if (fullest > full / 2 || dataAt < 0) {
    // A title can have as many cells as the header, but it will not name a label.
    const naming = above.findIndex(
      (fill, place) => fill === fullest && rows[place].some((cell) => labelNameRank(cell) >= 0),
    );
    return headerAt(rows, dataAt >= 0 && naming >= 0 ? naming : above.indexOf(fullest));
  }
  if (isHeaderWithNumbers(rows[dataAt])) return headerAt(rows, dataAt);
  const names = knownNames(rows[dataAt]);
  if (names) return { names, titleRows: dataAt };
  throw new InputError(
    `${path} has no header row: its first full row holds numbers, and is not from a known data set. Add a first line that names the columns.`,
  );
}
