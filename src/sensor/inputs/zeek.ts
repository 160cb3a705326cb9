import { resolve } from "node:path";
import { explainFileError, openInput } from "../../base/input-file.js";
import { formatCount } from "../../base/text.js";
import type { FlowCollector } from "../../flow/collector.js";
import { ConnLog } from "../../wire/zeek/conn-log.js";
import { ZEEK_LOGS } from "../../wire/zeek/kind.js";
import type { Lane } from "../engine/lane.js";
import { WAIT } from "../scribe.js";
import { BEGINNING, type Bookmark, GrowingFile } from "./growing-file.js";
import type { Input, InputContext } from "./input.js";

/** Seconds. */
const LOOK_EVERY = 1;
/** A log that is shorter may not yet show what it is. */
const TELLING_BYTES = 1024;

export async function checkZeekLog(path: string): Promise<void> {
  const { gzipped, head, close } = await openInput(path);
  close();
  if (gzipped || (head.length >= TELLING_BYTES && !ZEEK_LOGS.recognises(head, {})))
    throw new Error('It is not a log as Zeek writes it. Name the current conn.log; "detect" reads old ones.');
}

/** Follows a Zeek conn log: from its start the first time, and after a restart from where it left off. */
export class ZeekInput implements Input {
  readonly name: string;
  received = 0;
  readonly dropped = 0;
  readonly #key: string;
  readonly #file: GrowingFile;
  readonly #lane: Lane;
  #log: { of: FlowCollector; entries: ConnLog } | undefined;
  #onLost: ((cause: string) => void) | undefined;
  #reading: Promise<void> | undefined;
  #waited = LOOK_EVERY;

  constructor(
    private readonly path: string,
    private readonly context: InputContext,
  ) {
    this.name = `zeek ${path}`;
    this.#key = `bookmark ${resolve(path)}`;
    this.#file = new GrowingFile(path, context.scribe.store.memory.get<Bookmark>(this.#key) ?? BEGINNING);
    this.#lane = context.engine.lane(this.name, { name: this.name, origin: { kind: "zeek" } }, () => ({}));
  }

  async open(onLost: (cause: string) => void): Promise<void> {
    await this.#file.open().catch((error) => Promise.reject(explainFileError(error, "read", this.path)));
    await checkZeekLog(this.path);
    this.#onLost = onLost;
  }

  beat(elapsed: number): void {
    this.#waited += elapsed;
    if (this.#reading || this.#waited < LOOK_EVERY) return;
    this.#waited = 0;
    this.#reading = this.#readOn()
      .catch((error) => this.#onLost?.((explainFileError(error, "read", this.path) as Error).message))
      .finally(() => {
        this.#reading = undefined;
      });
  }

  async close(): Promise<void> {
    this.#onLost = undefined;
    await this.#reading;
    await this.#file.close();
    this.context.scribe.health.forget(`${this.name} (entries)`);
  }

  async #readOn(): Promise<void> {
    const { scribe } = this.context;
    for await (const { text, isFirst } of this.#file.lines()) {
      const log = this.#logFor(isFirst);
      const before = log.connections;
      log.read(text);
      this.received += log.connections - before;
      this.#lane.drain("full");
      this.#review(log);
      const { bookmark } = this.#file;
      scribe.write(() => scribe.store.memory.set(this.#key, bookmark), WAIT.routine, this.#key);
      if (!this.#onLost) return;
    }
  }

  /** One that begins in the middle of a file is first shown the header. */
  #logFor(isFirst: boolean): ConnLog {
    const { collector } = this.#lane;
    if (!isFirst && this.#log?.of === collector) return this.#log.entries;
    const entries = new ConnLog(collector);
    if (!isFirst) entries.read(this.#file.bookmark.head.match(/^#.*\r?\n/gm)?.join("") ?? "");
    this.#log = { of: collector, entries };
    return entries;
  }

  #review({ connections, faults, firstFault, otherLog }: ConnLog): void {
    const { health } = this.context.scribe;
    const part = `${this.name} (entries)`;
    if (connections === 0 && otherLog) health.fail(part, `The file ${otherLog}. Give Zeek's conn.log.`);
    else if (firstFault && faults > connections)
      health.fail(part, `Most lines cannot be read: line ${formatCount(firstFault.line)} ${firstFault.why}.`);
    else health.recover(part);
  }
}
