import { createRequire } from "node:module";
import type Papaparse from "papaparse";
import { InputError } from "../../base/errors.js";
import type { Observer } from "../../base/observer.js";
import { MAX_LINE_CHARACTERS } from "../limits.js";
import { openGrid, type RowBlock } from "./grid.js";
import { usualWidth } from "./header.js";
import { withLabelsApart } from "./joined-labels.js";
import type { Sheet } from "./sheet.js";
import type { TextFile } from "./text.js";

// An `import` would first scan the library's source for its exports, which takes longer than loading it.
const Papa: typeof Papaparse = createRequire(import.meta.url)("papaparse");

/** In a tie the earlier wins: commas may be decimal marks. */
const SEPARATORS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 50;
const SPARE_SPACES = /^ +| (?= |$)/gm;

function parse(text: string, delimiter: string, preview = 0): Papaparse.ParseResult<string[]> {
  return new Papa.Parser({ delimiter, newline: "\n", preview }).parse(text, 0, true);
}

/** The separator that cuts the most lines into the same number of cells. */
function findSeparator(head: string): string {
  const sample = head.replace(SPARE_SPACES, "").replace(/\n{2,}/g, "\n");
  const agreement = (separator: string) => {
    const rows = parse(sample, separator, SAMPLE_ROWS).data;
    const width = usualWidth(rows.filter((row) => row.length > 1));
    return rows.filter((row) => row.length === width).length / Math.max(1, rows.length);
  };
  const scores = SEPARATORS.map(agreement);
  const best = Math.max(...scores);
  if (best > 0) return SEPARATORS[scores.indexOf(best)];
  return agreement(" ") > 0.9 ? " " : ",";
}

function countLineBreaks(rows: readonly string[][]): number {
  let count = 0;
  for (const row of rows) for (const cell of row) if (cell.includes("\n")) count += cell.split("\n").length - 1;
  return count;
}

/** Spaces that the parser would take for cells, or that would hide an opening quote from it. */
function paddingIn(head: string, separator: string): RegExp | undefined {
  if (separator === " ") return SPARE_SPACES;
  const padsQuotes = head.includes(`${separator} "`) && !head.includes(`${separator}"`) && !head.includes('""');
  return padsQuotes ? new RegExp(`(?<=[${separator}]) +(?="[^${separator}\\n])`, "g") : undefined;
}

async function* rowBlocks({ path, head, pieces }: TextFile, separator: string): AsyncGenerator<RowBlock> {
  const padding = paddingIn(head, separator);
  let line = 1;
  let rest = "";
  const quoteError = (at: number, fault: string) =>
    new InputError(`${path}, line ${at}: ${fault}. Put the whole cell in quotes, and double each quote inside it.`);
  for await (const piece of pieces) {
    const text = rest + (padding ? piece.replace(padding, "") : piece);
    const { data: rows, errors, meta } = parse(text, separator);
    const first = line;
    const spansLines = text.includes('"') && text.slice(0, meta.cursor).split("\n").length - 1 > rows.length;
    const lineOf = (row: number) => first + row + (spansLines ? countLineBreaks(rows.slice(0, row)) : 0);
    if (errors.length > 0)
      throw quoteError(lineOf(errors[0].row ?? 0), "a quoted cell does not end at its closing quote");
    line = lineOf(rows.length);
    rest = text.slice(meta.cursor);
    yield { rows, locate: (row) => `${path}, line ${lineOf(row)}` };
    if (rest.length > MAX_LINE_CHARACTERS) break;
  }
  if (rest !== "") throw quoteError(line, "a quote opens and is never closed");
}

export function openCsv(text: TextFile, observer: Observer): Promise<Sheet> {
  const separator = findSeparator(text.head);
  // With commas between the cells, only a quoted cell can hold a decimal comma.
  const mark = separator === "," && !text.head.includes('"') ? "." : undefined;
  const blocks = rowBlocks(withLabelsApart(text, separator), separator);
  // Between commas or spaces, the extra cell may be half of "0,5" or of a time. R's quotes rule that out.
  const mayNumberRows = !", ".includes(separator) || /^"\d+"[, ]/m.test(text.head);
  return openGrid({ path: text.path, blocks, mark, trustsPoints: separator === ",", mayNumberRows }, observer);
}
