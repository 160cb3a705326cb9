import { accessSync, constants, existsSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError } from "../../base/errors.js";
import { explainFileError } from "../../base/input-file.js";
import { Database } from "./database.js";
import { freeBytes, Reserve } from "./reserve.js";
import { checkFormat, migrate } from "./schema.js";

export const STORE_FILE = "greywatch.db";

export interface StoreOptions {
  /** Make the store if the folder has none. */
  readonly create?: boolean;
  /** The caller only reads, so a disk that is full or has turned read-only will do. */
  readonly isOnlyRead?: boolean;
  /** Seconds on a clock that never jumps. */
  readonly monotonic?: () => number;
}

/** What a store needs beside it to open: its log's index, and room for a first transaction. */
const LEAST_FREE_BYTES = 256_000;

export const anothersFolder = (folder: string) =>
  new InputError(`${folder} is another user's. Run this as that user, or root.`);

/** Unlike `existsSync`, it does not take another user's folder for an empty one. */
function isThere(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") throw explainFileError(error, "read", path);
    throw anothersFolder(dirname(path));
  }
}

/** A full disk is given the reserve. Without a store's few bytes, nothing at all would be watched. */
function checkWritable(path: string, makeRoom: (reserve: Reserve) => unknown): void {
  const folder = dirname(path);
  try {
    // A store that is there is never opened behind SQLite's back: closing it would drop this process's locks.
    accessSync(existsSync(path) ? path : folder, constants.W_OK);
  } catch (error) {
    throw explainFileError(error, "write", path);
  }
  // The room is there already if the store is open, or was so at a crash.
  if (existsSync(`${path}-shm`) || freeBytes(folder) >= LEAST_FREE_BYTES || makeRoom(new Reserve(folder))) return;
  throw new InputError(`The disk of ${folder} is full. Free some space.`);
}

function opened(path: string, name: string, prepare: (database: Database) => void): Database {
  const database = new Database(name);
  try {
    prepare(database);
    return database;
  } catch (error) {
    database[Symbol.dispose]();
    const { code = "", message } = error as Error & { code?: string };
    if (/^SQLITE_(FULL|IOERR)/.test(code)) throw new Error(`Cannot open ${path}: ${message}. Is its disk full?`);
    if (!/^SQLITE_(NOTADB|CORRUPT)/.test(code)) throw error;
    throw new InputError(
      // SQLite would apply a log that was left behind to whatever file took the place of this one.
      `${path} is damaged, or is no store. Move it away with its -wal and -shm files, and then restore a backup or start anew.`,
    );
  }
}

function openToWrite(path: string): Database {
  if (!existsSync(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
  return opened(path, path, (database) => {
    migrate(database, path);
    // FULL: what an output has shown must outlive a power cut. Commits are few, so that costs little.
    database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
    database.script("PRAGMA journal_size_limit = 8000000; PRAGMA temp_store = MEMORY");
  });
}

function openToRead(path: string): Database {
  // Even a reader makes files beside a store. But after a crash the store is whole only with its log.
  const manner = isThere(`${path}-wal`) && statSync(`${path}-wal`).size > 0 ? "mode=ro" : "immutable=1";
  return opened(path, `${pathToFileURL(path)}?${manner}`, (database) => checkFormat(database, path));
}

export function connect(folder: string, { create, isOnlyRead }: StoreOptions): Database {
  const path = join(folder, STORE_FILE);
  if (!isThere(path) && !create) {
    throw new InputError(`There is no store at ${path}. Name the sensor's folder with --state.`);
  }
  try {
    checkWritable(path, (reserve) => !isOnlyRead && reserve.release());
  } catch (error) {
    if (!isOnlyRead) throw error;
    try {
      accessSync(path, constants.R_OK);
    } catch {
      throw error;
    }
    return openToRead(path);
  }
  return openToWrite(path);
}

/** Throws why the folder's store would not open, or could not be made. It writes nothing, and upgrades nothing. */
export function rehearseStore(folder: string): void {
  const path = join(folder, STORE_FILE);
  checkWritable(path, (reserve) => reserve.isKept);
  if (existsSync(path)) openToRead(path)[Symbol.dispose]();
}
