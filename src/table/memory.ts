import { statSync } from "node:fs";
import { totalmem } from "node:os";
import { extname } from "node:path";
import { InputError } from "../base/errors.js";
import { sum } from "../base/numbers.js";
import { formatBytes, formatCount } from "../base/text.js";

/** Cells that fill this share of the memory are enough to judge the rest by. */
const JUDGED_AT = 1 / 64;
/** The unread bytes are taken to be this much poorer in rows, so that an odd start refuses no table that fits. */
const DOUBT = 2;
/** Past this share, the system would soon end the process without a word. */
const FULL = 0.9;

/** Gives the share of the files' bytes that lies before a point in one, or NaN where bytes say nothing of rows. */
function byteShares(files: readonly string[]) {
  const sizes = files.map((path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0);
  const total = new Set(files.map(extname)).size === 1 && !sizes.includes(0) ? sum(sizes) : Number.NaN;
  return (file: number, share: number) => (sum(sizes.slice(0, file)) + share * sizes[file]) / total;
}

/** A check for each batch of a table that is held whole, which refuses it as soon as it is clear that it will not fit. */
export function memoryCheck(files: readonly string[]) {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  let shareOf: ReturnType<typeof byteShares> | undefined;
  return (rows: number, columns: number, at: { file: number; share: number }): void => {
    const bytes = 4 * rows * columns;
    if (bytes < JUDGED_AT * memory) return;
    shareOf ??= byteShares(files);
    const times = 1 / shareOf(at.file, at.share);
    const name = files.length > 1 ? `The table of ${files[0]} and ${formatCount(files.length - 1)} more` : files[0];
    const refuse = (cause: string) =>
      new InputError(
        `${name} does not fit in the memory (${formatBytes(memory)}): ${cause}. Use a sample of the rows.`,
      );
    if (Number.isFinite(times) && bytes * (1 + (times - 1) / DOUBT) > memory) {
      throw refuse(`to judge by its first ${formatCount(rows)} rows, it needs ${formatBytes(bytes * times)} or more`);
    }
    if (Math.max(bytes, process.memoryUsage.rss()) > FULL * memory) {
      throw refuse(`that is full after ${formatCount(rows)} rows`);
    }
  };
}
