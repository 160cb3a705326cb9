import { InputError } from "../../base/errors.js";
import { DamagedGzipError, type InputFile } from "../../base/input-file.js";
import type { Observer } from "../../base/observer.js";
import { counted, formatCount } from "../../base/text.js";
import type { FlowCollector } from "../../flow/collector.js";
import type { FlowRecord } from "../../flow/record.js";
import { TrafficCounts } from "../../flow/tally.js";
import { openText } from "../../table/formats/text.js";
import type { TrafficReader } from "../traffic-kind.js";
import { ConnLog } from "./conn-log.js";

const PEEK_BYTES = 1 << 13;

/** The latest start among a log's first lines. Zeek logs a connection when it ends, so one may have begun days before. */
export function logStart(head: Buffer): number | undefined {
  let start: number | undefined;
  const add = ({ firstSeen }: FlowRecord) => {
    start = Math.max(start ?? 0, firstSeen);
  };
  new ConnLog({ add, counts: new TrafficCounts() }).read(head.toString("utf8", 0, PEEK_BYTES));
  return start;
}

export class ZeekFiles implements TrafficReader {
  constructor(
    private readonly collector: FlowCollector,
    private readonly observer: Observer,
  ) {}

  async *read(input: InputFile): AsyncGenerator<void> {
    const { path } = input;
    const log = new ConnLog(this.collector);
    try {
      for await (const piece of (await openText(input)).pieces) {
        log.read(piece);
        yield;
      }
    } catch (error) {
      if (!(error instanceof DamagedGzipError) || log.connections === 0) throw error;
      this.observer.note?.(
        `${path} has damaged or cut gzip data. Kept the ${counted(log.connections, "flow")} before that.`,
      );
    }
    const { firstFault, faults, connections, otherLog } = log;
    if (connections === 0 && otherLog) throw new InputError(`${path} ${otherLog}. Give Zeek's conn.log.`);
    if (!firstFault) return;
    const where = `line ${formatCount(firstFault.line)} ${firstFault.why}`;
    // A log that is being written ends in half a line; one that is mostly unreadable would mislead.
    if (faults > connections)
      throw new InputError(`${path}: ${where}. Give the log as Zeek wrote it, not as a spreadsheet saves it.`);
    this.observer.note?.(`${path}: left out ${counted(faults, "line")} that could not be read; ${where}.`);
  }

  finish(): Iterable<void> {
    return [];
  }
}
