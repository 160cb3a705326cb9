import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { explainFileError } from "../base/input-file.js";
import type { Observer } from "../base/observer.js";
import { isNamedLikeTable } from "./file-endings.js";
import { listNames } from "./select.js";

/** Hidden files, Spark's markers, Excel's lock files, and the papers that come with a download. */
const NOT_DATA = /^([._]|~\$|(readme|licen[cs]e|citation)\b)/i;

/** Orders part-2 before part-10, the same way in every locale. */
const sortKey = (name: string) => name.replace(/\d+/g, (digits) => digits.padStart(20, "0"));

const isFolder = async (path: string) => (await stat(path).catch(() => undefined))?.isDirectory() ?? false;

async function filesUnder(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error) => {
    throw explainFileError(error, "read", folder);
  });
  const files: string[] = [];
  for (const entry of entries.sort((a, b) => (sortKey(a.name) < sortKey(b.name) ? -1 : 1))) {
    const path = join(folder, entry.name);
    if (!NOT_DATA.test(entry.name)) files.push(...(entry.isDirectory() ? await filesUnder(path) : [path]));
  }
  return files;
}

/** The paths, with each folder replaced by the table files in and below it, in order of name. */
export async function expandPaths(paths: readonly string[], { note }: Observer = {}): Promise<string[]> {
  if (paths.length === 0) throw new InputError("No table was named. Name a file or a folder.");
  const expanded: string[] = [];
  for (const path of paths) {
    if (!(await isFolder(path))) {
      expanded.push(path);
      continue;
    }
    const files = await filesUnder(path);
    const tables = files.filter(isNamedLikeTable);
    if (tables.length === 0) {
      throw new InputError(
        `The folder ${path} holds no .csv, .tsv, .txt, .arff, .parquet or .xlsx file. Name the files.`,
      );
    }
    const others = files.filter((file) => !isNamedLikeTable(file));
    if (others.length > 0) note?.(`Passed over ${listNames(others)}: not named like a table.`);
    expanded.push(...tables);
  }
  return expanded;
}
