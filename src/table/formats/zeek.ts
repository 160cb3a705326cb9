import type { Observer } from "../../base/observer.js";
import { openGrid, type RowBlock } from "./grid.js";
import { withLabelsApart } from "./joined-labels.js";
import type { Sheet } from "./sheet.js";
import type { TextFile } from "./text.js";

async function* rowBlocks({ path, pieces }: TextFile, separator: string): AsyncGenerator<RowBlock> {
  let number = 0;
  for await (const piece of pieces) {
    const rows: string[][] = [];
    const numbers: number[] = [];
    for (const line of piece.split("\n").slice(0, -1)) {
      number++;
      const isHeader = line.startsWith("#fields");
      if (line.startsWith("#") && !isHeader) continue;
      rows.push(line.replaceAll("(empty)", "-").split(separator).slice(+isHeader));
      numbers.push(number);
    }
    yield { rows, locate: (row) => `${path}, line ${numbers[row]}` };
  }
}

/** A log in Zeek's own text format, with its fields as they stand. It has no quoting. */
export function openZeek(text: TextFile, observer: Observer): Promise<Sheet> {
  const separator = /^#fields(.)/m.exec(text.head)?.[1] ?? "\t";
  if (!/^#fields.*label/im.test(text.head)) {
    observer.note?.(`${text.path}: read Zeek's fields as they stand. For our flow features, use "greywatch flows".`);
  }
  const blocks = rowBlocks(withLabelsApart(text, separator), separator);
  return openGrid({ path: text.path, blocks, mark: "." }, observer);
}
