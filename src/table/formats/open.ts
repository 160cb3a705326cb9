import { InputError } from "../../base/errors.js";
import { type InputFile, openInput, withBoundedGrowth } from "../../base/input-file.js";
import type { Observer } from "../../base/observer.js";
import type { Sheet } from "./sheet.js";

export interface OpenSheet extends Sheet {
  readonly path: string;
  shareRead(): number;
  close(): void;
}

/** Files that get mistaken for tables, by their first bytes in hex. */
const OTHER_KINDS: readonly (readonly [RegExp, string])[] = [
  [/^(d4c3b2a1|a1b2c3d4|4d3cb2a1|a1b23c4d|0a0d0d0a)/, "a packet capture. Make a table of it with `greywatch flows`"],
  [/^8947524559574d0a/, "a model. `greywatch explain` describes one, and `detect` takes one after --model"],
  [/^d0cf11e0/, "an .xls or password-protected workbook. Save it as a plain .xlsx or as CSV"],
  [
    /^(4152524f5731|80(0[23]63|0[45]95)|894844460d0a|(5244.{4}0a)?580a0000)/,
    "a Feather, pickle, HDF5 or R data file. Save it as CSV or Parquet",
  ],
  [/^(425a683.314159|fd377a58|28b52ffd|377abcaf|526172211a)/, "an archive that is not gzip. Unpack it first"],
  [/^76657273696f6e2068747470733a2f2f6769742d6c6673/, "a Git LFS pointer. Fetch the data with `git lfs pull`"],
  [/^(efbbbf)?(5b(0d|0a|20)*)?7b(0d|0a|20)*22/, "JSON. Save it as CSV or Parquet"],
  [/^(efbbbf)?3c(21444f43|21646f63|68746d6c|3f786d6c)/, "a web page or XML. Download the data itself"],
];

async function openByContent(input: InputFile, observer: Observer): Promise<Sheet> {
  const magic = input.head.toString("latin1", 0, 4);
  if (magic === "PAR1") return (await import("./parquet.js")).openParquet(input);
  if (magic === "PK\x03\x04") return (await import("./xlsx.js")).openXlsx(input, observer);
  const start = input.head.toString("hex", 0, 32);
  const other = OTHER_KINDS.find(([pattern]) => pattern.test(start));
  if (other) throw new InputError(`${input.path} is not a table but ${other[1]}.`);
  const { openText } = await import("./text.js");
  const text = await openText(input);
  if (/^@relation\s/im.test(text.head)) return (await import("./arff.js")).openArff(text);
  if (/^#(separator|fields)\s/.test(text.head)) return (await import("./zeek.js")).openZeek(text, observer);
  return (await import("./csv.js")).openCsv(text, observer);
}

/** Opens a table file of any format, which is told from its content. */
export async function openSheet(path: string, observer: Observer): Promise<OpenSheet> {
  const input = withBoundedGrowth(await openInput(path));
  try {
    return { path, shareRead: input.shareRead, close: input.close, ...(await openByContent(input, observer)) };
  } catch (error) {
    input.close();
    throw error;
  }
}
