import { setImmediate as breathe } from "node:timers/promises";
import { InputError } from "../../base/errors.js";
import { type InputFile, openInput } from "../../base/input-file.js";
import type { Frame, FrameSink } from "../../wire/capture/frame.js";
import { isCapture } from "../../wire/capture/reader.js";
import { Captures } from "../../wire/capture-kind.js";
import { unreadableNotes } from "../../wire/unreadable.js";
import type { Lane } from "../engine/lane.js";
import type { PacketReader } from "../engine/packet-reader.js";
import { RECORDING } from "../records.js";
import type { Input, InputContext } from "./input.js";
import { Pacer } from "./pacer.js";

export async function openRecording(path: string): Promise<InputFile> {
  const file = await openInput(path);
  if (isCapture(file.head)) return file;
  file.close();
  const fault = file.head.length === 0 ? "is empty" : "is not a pcap or pcapng capture";
  throw new InputError(`${path} ${fault}. For a Zeek log use --zeek, and for anything else "detect".`);
}

/**
 * Plays a capture. At a pace it is watched as live traffic is. At full speed its flows are judged in the very batches
 * that `detect` makes, so both find the same.
 */
export class RecordingInput implements Input, FrameSink {
  readonly name: string;
  received = 0;
  readonly dropped = 0;
  readonly #lane: Lane<PacketReader>;
  readonly #stop = new AbortController();
  #file: InputFile | undefined;
  #playing: Promise<void> | undefined;
  #time = Number.NaN;
  #passed = { time: Number.NaN, flows: 0 };

  constructor(
    private readonly path: string,
    private readonly context: InputContext,
  ) {
    this.name = RECORDING + path;
    this.#lane = context.engine.packetLane("recording", { name: this.name, origin: { kind: "recording" } });
  }

  async open(): Promise<void> {
    this.#file = await openRecording(this.path);
  }

  frame(frame: Frame): void {
    if (this.received++ === 0) this.context.engine.now = this.#passed.time = frame.time;
    this.#time = frame.time;
    this.#lane.reader.frame(frame);
  }

  play(): Promise<void> {
    this.#playing = this.#play(this.#file as InputFile).catch((error) => {
      if (!this.#stop.signal.aborted) throw error;
    });
    return this.#playing;
  }

  async close(): Promise<void> {
    this.#stop.abort();
    this.#file?.close();
    // A pipe that brings nothing would never let it end.
    await Promise.race([this.#playing?.catch(() => {}), breathe()]);
  }

  async #play(file: InputFile): Promise<void> {
    const { engine, scribe } = this.context;
    const { pace, paceAfter = 0 } = this.context.settings();
    const { signal } = this.#stop;
    const pacer = pace && new Pacer({ pace, paceAfter }, this, engine, signal);
    const captures = new Captures(this.#lane.collector, this.#lane.reader.packets, {
      note: (message) => scribe.health.log.warn(message),
    });
    for await (const _ of captures.read(file, pacer || this)) {
      signal.throwIfAborted();
      await (pacer ? pacer.play() : this.#keepUp());
      await this.context.learnt();
      signal.throwIfAborted();
    }
    for (const _ of captures.finish()) this.#lane.drain("full");
    for (const note of unreadableNotes(this.#lane.collector.counts)) scribe.health.log.warn(note);
    this.#lane.flush();
    this.#pass();
  }

  /** The page and the outputs get their turn after each piece. */
  async #keepUp(): Promise<void> {
    const { engine } = this.context;
    this.#lane.drain("full");
    // Before that, a device would seem quiet whose flows are only waiting for their batch to fill.
    if (engine.traffic.totals.flows > this.#passed.flows) this.#pass();
    await breathe();
  }

  #pass(): void {
    if (this.received === 0) return;
    const { engine } = this.context;
    engine.pass(this.#time, Math.max(0, this.#time - this.#passed.time));
    this.#passed = { time: this.#time, flows: engine.traffic.totals.flows };
  }
}
