// Tables that come as a file for each class, with no label among their columns.

import { resolve } from "node:path";
import type { Observer } from "../base/observer.js";
import { recogniseDataset } from "./datasets.js";
import { type OpenSheet, openSheet } from "./formats/open.js";
import { mayNameLabel } from "./name-hints.js";
import { classOfFile, columnKey, findColumn } from "./names.js";

/** What --label calls the name of a row's file. */
const FILE_LABEL = "file";

const classOf = (path: string) => classOfFile(resolve(path));

function withColumn(sheet: OpenSheet, name: string, cell: string | undefined): OpenSheet {
  const added = sheet.names.length;
  return {
    ...sheet,
    names: [...sheet.names, name],
    async *batches(columns) {
      for await (const { rows, feed } of sheet.batches(columns.filter((column) => column !== added))) {
        yield {
          rows,
          feed: (column, sink) =>
            column === added ? sink.addValues(new Array(rows).fill(cell), () => sheet.path) : feed(column, sink),
        };
      }
    },
  };
}

/** Opens one of a table's files. Its name becomes a column if `label` asks for that, or its data set has no other. */
export async function openPart(
  files: readonly string[],
  index: number,
  options: Observer & { label?: string },
): Promise<OpenSheet> {
  const sheet = await openSheet(files[index], options);
  const name = classOf(sheet.path);
  if (columnKey(options.label ?? "") === FILE_LABEL) {
    return findColumn(sheet.names, FILE_LABEL) < 0 ? withColumn(sheet, FILE_LABEL, name) : sheet;
  }
  const known = recogniseDataset(sheet.names)?.classFiles;
  if (!known || sheet.names.some(mayNameLabel) || findColumn(sheet.names, options.label ?? "label") >= 0) return sheet;
  if (!files.some((file) => known.test(classOf(file)))) return sheet;
  if (index === 0) options.note?.('The files are named after their classes, which are read as the column "label".');
  return withColumn(sheet, "label", known.test(name) ? name : undefined);
}
