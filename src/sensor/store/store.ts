import { accessSync, constants, existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { InputError } from "../../base/errors.js";
import { explainFileError } from "../../base/input-file.js";
import type { BlockRecord, DeviceRecord, News, NoticeRecord, SilenceRecord } from "../records.js";
import { Database } from "./database.js";
import { BLOCKS, DEVICES, NOTICES, SILENCES } from "./filings.js";
import { IncidentShelf } from "./incidents.js";
import { Journal } from "./journal.js";
import { Memory } from "./memory.js";
import { prune, type Retention, usedBytes } from "./retention.js";
import { RunningTime } from "./running-time.js";
import { Samples } from "./samples.js";
import { checkFormat, migrate } from "./schema.js";
import { Shelf } from "./shelf.js";
import { TrafficHistory } from "./traffic.js";

export const STORE_FILE = "greywatch.db";

export interface StoreOptions {
  /** Make the store if the folder has none. */
  readonly create?: boolean;
  /** Seconds on a clock that never jumps. */
  readonly monotonic?: () => number;
}

function checkWritable(path: string): void {
  try {
    // A store that is there is never opened behind SQLite's back: closing it would drop this process's locks.
    if (existsSync(path)) accessSync(path, constants.W_OK);
    else writeFileSync(path, "", { flag: "a", mode: 0o600 });
  } catch (error) {
    throw explainFileError(error, "write", path);
  }
}

function explainStoreError(error: unknown, path: string): unknown {
  if (!/^SQLITE_(NOTADB|CORRUPT)/.test((error as { code?: string }).code ?? "")) return error;
  return new InputError(
    // SQLite would apply a log that was left behind to whatever file took the place of this one.
    `${path} is damaged, or is no store. Move it away with its -wal and -shm files, and then restore a backup or start anew.`,
  );
}

function connect(path: string, create: boolean): Database {
  if (!create && !existsSync(path)) {
    throw new InputError(`There is no store at ${path}. Name the sensor's folder with --state.`);
  }
  checkWritable(path);
  const database = new Database(path);
  try {
    migrate(database, path);
    // FULL: what an output has shown must outlive a power cut. Commits are few, so that costs little.
    database.script("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON");
    database.script("PRAGMA journal_size_limit = 8000000; PRAGMA temp_store = MEMORY");
    return database;
  } catch (error) {
    database[Symbol.dispose]();
    throw explainStoreError(error, path);
  }
}

/** Throws why the folder's store, if it has one, would not open. It writes nothing, and upgrades nothing. */
export function rehearseStore(folder: string): void {
  const path = join(folder, STORE_FILE);
  if (!existsSync(path)) return;
  checkWritable(path);
  // Even a reader makes files beside a store. But after a crash the store is whole only with its log.
  const manner = statSync(`${path}-wal`, { throwIfNoEntry: false })?.size ? "mode=ro" : "immutable=1";
  try {
    using database = new Database(`${pathToFileURL(path)}?${manner}`);
    checkFormat(database, path);
  } catch (error) {
    throw explainStoreError(error, path);
  }
}

/**
 * What a sensor or a hub remembers, in one SQLite file. Other processes may open it at the same time.
 * A write outside `transaction` is synced by itself, so gather writes: an SD card wears out.
 */
export class Store implements Disposable {
  readonly memory: Memory;
  readonly journal: Journal;
  readonly incidents: IncidentShelf;
  readonly devices: Shelf<DeviceRecord>;
  readonly blocks: Shelf<BlockRecord>;
  readonly silences: Shelf<SilenceRecord>;
  readonly notices: Shelf<NoticeRecord>;
  readonly traffic: TrafficHistory;
  readonly samples: Samples;
  readonly time: RunningTime;
  readonly #database: Database;

  constructor(
    readonly folder: string,
    { create = false, monotonic }: StoreOptions = {},
  ) {
    const database = connect(join(folder, STORE_FILE), create);
    this.memory = new Memory(database);
    const time = new RunningTime(this.memory, monotonic);
    this.#database = database;
    this.time = time;
    this.journal = new Journal(database, time);
    this.incidents = new IncidentShelf(database, time);
    this.devices = new Shelf(database, time, DEVICES);
    this.blocks = new Shelf(database, time, BLOCKS);
    this.silences = new Shelf(database, time, SILENCES);
    this.notices = new Shelf(database, time, NOTICES);
    this.traffic = new TrafficHistory(database, time);
    this.samples = new Samples(database, time);
  }

  get bytes(): number {
    return usedBytes(this.#database);
  }

  transaction<Result>(work: () => Result): Result {
    return this.#database.transaction(work);
  }

  /** Keeps the record, and puts the news in the journal for the outputs and the hub. */
  tell(news: News): void {
    this.transaction(() => {
      this.#file(news);
      this.journal.append(news);
    });
  }

  prune(retention: Retention): Promise<void> {
    return prune(this.#database, this.time, retention);
  }

  /** Writes a whole and consistent copy to a file that is empty or not there, even while a sensor writes. */
  copyTo(path: string): void {
    this.#database.run("VACUUM INTO ?", path);
  }

  [Symbol.dispose](): void {
    this.#database[Symbol.dispose]();
  }

  #file(news: News): void {
    if (news.kind === "incident") this.incidents.put(news.incident);
    else if (news.kind === "notice") this.notices.put(news.notice);
    else if (news.kind === "device") this.devices.put(news.device);
    else if (news.kind === "block") this.blocks.put(news.block);
    else this.silences.put(news.silence);
  }
}
