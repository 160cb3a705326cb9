import type { BlockRecord, DeviceRecord, News, NoticeRecord, SilenceRecord } from "../records.js";
import { connect, type StoreOptions } from "./connect.js";
import type { Database } from "./database.js";
import { BLOCKS, DEVICES, NOTICES, SILENCES } from "./filings.js";
import { IncidentShelf } from "./incidents.js";
import { Journal } from "./journal.js";
import { Memory } from "./memory.js";
import { prune, type Retention, usedBytes } from "./retention.js";
import { RunningTime } from "./running-time.js";
import { Samples } from "./samples.js";
import { Shelf } from "./shelf.js";
import { TrafficHistory } from "./traffic.js";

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
    options: StoreOptions = {},
  ) {
    const database = connect(folder, options);
    this.memory = new Memory(database);
    const time = new RunningTime(this.memory, options.monotonic);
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
