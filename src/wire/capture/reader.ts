import { InputError } from "../../base/errors.js";
import { DamagedGzipError, type InputFile } from "../../base/input-file.js";
import type { Observer } from "../../base/observer.js";
import { counted } from "../../base/text.js";
import type { Tally } from "../../flow/tally.js";
import { type CaptureFormat, DamagedCapture, type FrameSink, PIECE_BYTES } from "./frame.js";
import { Pcap, pcapVariant } from "./pcap.js";
import { Pcapng, SECTION_HEADER } from "./pcapng.js";

const MAGIC_BYTES = 4;
const PEEK_BYTES = 1 << 12;

export const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Whether content that begins with these bytes is pcap or pcapng. */
export function isCapture(head: Uint8Array): boolean {
  if (head.length < MAGIC_BYTES) return false;
  return viewOf(head).getUint32(0) === SECTION_HEADER || pcapVariant(viewOf(head)) !== undefined;
}

/** Finds the frames of a pcap or pcapng stream that arrives in blocks of any size. */
export class CaptureReader {
  readonly #sink: FrameSink;
  #format: CaptureFormat | undefined;
  /** The start of a record that the last block cut. Only such records are ever copied. */
  #held = new Uint8Array(1 << 12);
  #heldBytes = 0;

  constructor(sink: FrameSink) {
    this.#sink = sink;
  }

  get frames(): number {
    return this.#format?.frame.number ?? 0;
  }

  /** Whether the bytes so far end inside a record. */
  get isMidRecord(): boolean {
    return this.#heldBytes > 0;
  }

  /** Calls the sink for each frame that the block completes. Throws `DamagedCapture`. */
  push(block: Uint8Array): void {
    for (let at = 0; at < block.length; at += PIECE_BYTES) this.#pushPiece(block.subarray(at, at + PIECE_BYTES));
  }

  #pushPiece(block: Uint8Array): void {
    let at = 0;
    while (this.#heldBytes > 0 || !this.#format) {
      const missing = this.#wanted() - this.#heldBytes;
      if (missing > 0) {
        if (at === block.length) return;
        const piece = block.subarray(at, at + missing);
        this.#hold(piece);
        at += piece.length;
      } else if (this.#format) {
        this.#format.readRecords(viewOf(this.#held), 0, this.#heldBytes);
        this.#heldBytes = 0;
      } else this.#format = new (viewOf(this.#held).getUint32(0) === SECTION_HEADER ? Pcapng : Pcap)(this.#sink);
    }
    const format = this.#format;
    const read = (view: DataView) => format.readRecords(view, at, block.length);
    this.#hold(block.subarray(this.#sink.inOwnMemory?.(block, read) ?? read(viewOf(block))));
    // A last record whose length is absurd is damage, not a cut.
    this.#wanted();
  }

  /** How many bytes must be held before the next step. */
  #wanted(): number {
    if (!this.#format) return MAGIC_BYTES;
    const { headerBytes } = this.#format;
    return this.#heldBytes < headerBytes ? headerBytes : this.#format.recordLength(viewOf(this.#held), 0);
  }

  #hold(bytes: Uint8Array): void {
    if (this.#heldBytes + bytes.length > this.#held.length) {
      const larger = new Uint8Array(2 * (this.#heldBytes + bytes.length));
      larger.set(this.#held);
      this.#held = larger;
    }
    this.#held.set(bytes, this.#heldBytes);
    this.#heldBytes += bytes.length;
  }
}

/** The time of the first frame in a capture's first bytes. Damage is left for the reading to report. */
export function captureStart(head: Uint8Array): number | undefined {
  let start: number | undefined;
  const reader = new CaptureReader({
    frame({ time }) {
      start ??= time;
    },
  });
  try {
    for (let at = 0; start === undefined && at < head.length; at += PEEK_BYTES) {
      reader.push(head.subarray(at, at + PEEK_BYTES));
    }
  } catch (error) {
    if (!(error instanceof DamagedCapture)) throw error;
  }
  return start;
}

/**
 * Gives each frame of a capture to the sink, and yields after each block so that the caller can pass on what came
 * of them. A file that is cut or damaged keeps what came before, with a note.
 */
export async function* readCapture(
  input: InputFile,
  sink: FrameSink,
  oddities: Tally,
  observer: Observer = {},
): AsyncGenerator<void> {
  const reader = new CaptureReader(sink);
  const keep = (oddity: string, fault: string) => {
    const { frames } = reader;
    if (frames === 0) throw new InputError(`${input.path} ${fault}, before its first packet. Copy or record it again.`);
    oddities.add(oddity);
    observer.note?.(`${input.path} ${fault}. Kept the ${counted(frames, "packet")} before that.`);
  };
  input.reuseBlocks();
  try {
    for await (const block of input.blocks) {
      for (let at = 0; at < block.length; at += PIECE_BYTES) {
        reader.push(block.subarray(at, at + PIECE_BYTES));
        yield;
      }
    }
  } catch (error) {
    if (error instanceof DamagedCapture) return keep("capture_damaged", `is damaged: ${error.message}`);
    if (error instanceof DamagedGzipError) return keep("capture_damaged", "has damaged or cut gzip data");
    throw error;
  }
  if (reader.isMidRecord) keep("capture_cut_short", "ends in the middle of a record");
}
