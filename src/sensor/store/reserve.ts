import { randomBytes } from "node:crypto";
import { existsSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const RESERVE_BYTES = 4_000_000;

/** With what the file system keeps back for root, if we are root. */
export function freeBytes(folder: string): number {
  const { bavail, bfree, bsize } = statfsSync(folder);
  return (process.geteuid?.() === 0 ? bfree : bavail) * bsize;
}

/** Disk that is held back and given up when the rest is full, so that alerts can still be stored, and so sent. */
export class Reserve {
  readonly #path: string;

  constructor(private readonly folder: string) {
    this.#path = join(folder, "reserve");
  }

  get isKept(): boolean {
    return existsSync(this.#path);
  }

  /** Makes the reserve if there is ample room. Tells whether it is there. */
  keep(): boolean {
    if (this.isKept) return true;
    try {
      if (freeBytes(this.folder) < 2 * RESERVE_BYTES) return false;
      // Zeros would take no room where the file system compresses.
      writeFileSync(this.#path, randomBytes(RESERVE_BYTES), { mode: 0o600 });
      return true;
    } catch {
      this.release();
      return false;
    }
  }

  /** Tells whether that made room. */
  release(): boolean {
    try {
      rmSync(this.#path);
      return true;
    } catch {
      return false;
    }
  }
}
