import { InputError } from "../../base/errors.js";
import type { Observer } from "../../base/observer.js";
import { counted } from "../../base/text.js";
import { type DecimalMark, markShownBy } from "../cells.js";
import type { Locate } from "../column-builder.js";
import { columnKey } from "../names.js";
import { findHeader, type Header, isNumeric, withRowNumbers } from "./header.js";
import type { Batch, Sheet } from "./sheet.js";

export interface RowBlock {
  readonly rows: string[][];
  readonly locate: Locate;
}

/** Rows of cells as a person may have left them: with a title, gaps and totals. */
interface Grid {
  readonly path: string;
  readonly blocks: AsyncGenerator<RowBlock> | Generator<RowBlock>;
  /** The decimal mark, if the format settles it. */
  readonly mark?: DecimalMark;
  /** Whether 1.234 is a fraction even beside columns that seem to have decimal commas. */
  readonly trustsPoints?: boolean;
  /** Whether one cell too many in every row can be taken for a row number. */
  readonly mayNumberRows?: boolean;
}

const HEADER_SAMPLE_ROWS = 50;
const MARK_SAMPLE_ROWS = 500;
const TOTALS = /^\s*((grand |sub)?totals?|sum|summe|gesamt|average|mean)\s*(\(.*\))?:?\s*$/i;

const isBlank = (cell: string) => cell.trim() === "";
const isEmptyRow = (row: readonly string[]) => row.every(isBlank);

function keepRows(block: RowBlock, keep: (row: string[], place: number) => boolean): RowBlock {
  const places: number[] = [];
  for (let place = 0; place < block.rows.length; place++) if (keep(block.rows[place], place)) places.push(place);
  if (places.length === block.rows.length) return block;
  return { rows: places.map((place) => block.rows[place]), locate: (row) => block.locate(places[row]) };
}

function joinBlocks(first: RowBlock, second: RowBlock): RowBlock {
  const { length } = first.rows;
  return {
    rows: first.rows.concat(second.rows),
    locate: (row) => (row < length ? first.locate(row) : second.locate(row - length)),
  };
}

/** Each column's decimal mark: the one that its own cells prove, or else the one that most columns use. */
function findMarks(rows: readonly string[][], width: number, trustsPoints = false): (DecimalMark | undefined)[] {
  const sample = rows.slice(0, MARK_SAMPLE_ROWS);
  const own = Array.from({ length: width }, (_, column) => {
    const proof = sample.find((row) => markShownBy(row[column]?.trim() ?? ""));
    return proof && markShownBy(proof[column].trim());
  });
  const lead = own.reduce((sum, mark) => sum + (mark === "," ? 1 : mark === "." ? -1 : 0), 0);
  const hasPoint = (column: number) => sample.some((row) => row[column]?.includes("."));
  const commonest = lead > 0 ? "," : lead < 0 ? "." : undefined;
  return own.map((mark, column) => mark ?? (trustsPoints && hasPoint(column) ? "." : commonest));
}

/** A last row that holds numbers and a word such as "Total", which the rows above it do not hold. */
function endsInTotals(rows: readonly string[][]): boolean {
  const last = rows.at(-1) ?? [];
  const column = last.findIndex((cell) => !isBlank(cell) && !isNumeric(cell));
  if (column < 0 || !TOTALS.test(last[column])) return false;
  return !rows.slice(0, -1).some((row) => row[column] === last[column]);
}

function checkWidths({ rows, locate }: RowBlock, width: number): void {
  const place = rows.findIndex((row) => row.length < width || (row.length > width && !isEmptyRow(row.slice(width))));
  if (place < 0) return;
  const { length } = rows[place];
  const advice = length < width ? "Complete or remove the row" : "Put quotes around any cell that holds the separator";
  throw new InputError(`${locate(place)} has ${counted(length, "cell")}, but the header has ${width}. ${advice}.`);
}

/** Tells a row that repeats the header, as where files were joined end to end. */
function repeatTest({ names, cells = names }: Header): (row: string[], locate: () => string) => boolean {
  const keys = cells.slice(0, names.length).map(columnKey);
  const known = new Set(keys);
  const probe = keys.length - 1;
  const verdicts = new Map<string, boolean>();
  return (row, locate) => {
    // Nearly every row is cleared by a digit at its start or end, or by a last cell that was seen before.
    const cell = row[probe] ?? "";
    if (cell !== cells[probe] && (cell.charCodeAt(0) <= 57 || cell === "") && cell[0] !== " ") return false;
    if (verdicts.size > 1000) verdicts.clear();
    if (!verdicts.has(cell)) verdicts.set(cell, known.has(columnKey(cell)));
    if (!verdicts.get(cell) || !keys.every((_, column) => known.has(columnKey(row[column] ?? "")))) return false;
    if (keys.every((key, column) => key === columnKey(row[column] ?? ""))) return true;
    throw new InputError(`${locate()} is a second header, in another order. Save each table as a file of its own.`);
  };
}

/** The rows of data, checked. Each block waits for the next, since only the file's last rows can be totals. */
async function* dataBlocks(grid: Grid, first: RowBlock, header: Header, { note }: Observer): AsyncGenerator<RowBlock> {
  const isRepeat = repeatTest(header);
  const skipped = { "empty row": 0, "repeated header": 0, "totals row": 0 };
  const clean = (block: RowBlock) =>
    keepRows(block, (row, place) => {
      const kind = isEmptyRow(row) ? "empty row" : isRepeat(row, () => block.locate(place)) && "repeated header";
      if (kind) skipped[kind]++;
      return !kind;
    });
  let held = clean(first);
  for await (const block of grid.blocks) {
    const next = clean(block);
    if (next.rows.length === 0) continue;
    if (next.rows.length < 4 && endsInTotals(next.rows)) {
      held = joinBlocks(held, next);
      continue;
    }
    yield held;
    held = next;
  }
  const rows = [...held.rows];
  for (; endsInTotals(rows); rows.pop()) skipped["totals row"]++;
  yield { rows, locate: held.locate };
  const counts = Object.entries(skipped).filter(([, count]) => count > 0);
  if (counts.length > 0) note?.(`${grid.path}: skipped ${counts.map(([kind, n]) => counted(n, kind)).join(", ")}.`);
}

export async function openGrid(grid: Grid, observer: Observer): Promise<Sheet> {
  let start: RowBlock = { rows: [], locate: () => grid.path };
  let sample: string[][] = [];
  while (sample.length < HEADER_SAMPLE_ROWS) {
    const { done, value } = await grid.blocks.next();
    if (done) break;
    if (value.rows.every(isEmptyRow)) continue;
    start = joinBlocks(start, value);
    sample = start.rows.filter((row) => !isEmptyRow(row)).slice(0, HEADER_SAMPLE_ROWS);
  }
  const found = findHeader(grid.path, sample);
  const header = grid.mayNumberRows ? withRowNumbers(found, sample) : found;
  if (header !== found)
    observer.note?.(`${grid.path}: took the first cell of each row, which has no header, for its number.`);
  const { names, titleRows, hasUnits, cells } = header;
  if (titleRows > 0) observer.note?.(`${grid.path}: skipped ${counted(titleRows, "row")} above the header.`);
  if (hasUnits) observer.note?.(`${grid.path}: skipped the row of units under the header.`);
  const dataAt = start.rows.indexOf(sample[titleRows + (hasUnits ? 1 : 0)]) + (cells ? 1 : 0);
  const first = keepRows(start, (_, place) => place >= dataAt);
  const marks = grid.mark ? names.map(() => grid.mark) : findMarks(first.rows, names.length, grid.trustsPoints);
  if (marks.includes(",")) observer.note?.(`${grid.path}: read the commas in numbers as decimal marks.`);

  async function* batches(): AsyncGenerator<Batch> {
    for await (const block of dataBlocks(grid, first, header, observer)) {
      checkWidths(block, names.length);
      const { rows, locate } = block;
      yield { rows: rows.length, feed: (column, builder) => builder.addCells(rows, column, marks[column], locate) };
    }
  }
  return { names, batches };
}
