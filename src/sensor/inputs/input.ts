import type { FeatureName } from "../../flow/schema.js";
import type { Engine } from "../engine/engine.js";
import type { Scribe } from "../scribe.js";
import type { InputStatus } from "../status.js";
import type { InputSettings } from "./settings.js";

export interface InputContext {
  readonly engine: Engine;
  readonly scribe: Scribe;
  /** As they are now: a reload changes them. */
  settings(): InputSettings;
  isTrustedExporter(address: string): boolean;
  /** Resolves when no learning is under way, which a recording waits for. */
  learnt(): Promise<void>;
}

/** Somewhere that traffic comes from. It only feeds the engine: retries and the watch for silence are kept for it. */
export interface Input {
  /** Its kind and which one it is, as "interface eth0". */
  readonly name: string;
  /** Packets or records, over all of its openings. */
  readonly received: number;
  readonly dropped: number;
  /** Resolves once it is listening, or throws why not. If it stops after that, it calls `onLost`, and is opened again. */
  open(onLost: (cause: string) => void): Promise<void>;
  /** Called at each beat of a live sensor, while it is open. */
  beat?(elapsed: number): void;
  /** Hands over what it has already got. */
  close(): Promise<void>;
  /** Only a recording has this. It plays to its end, or until it is closed. */
  play?(): Promise<void>;
}

/** Where a start is rehearsed. */
export interface Stage {
  note(message: string): void;
  /** Keeps something until the rehearsal ends, so that two parts which want the same port collide. */
  hold(release: () => unknown): void;
  /** Whether the sensor that is running may be what has this port. */
  mayHave(protocol: "tcp" | "udp", port: number): boolean;
}

interface WantedInput {
  /** One that is running stays so while its `id` is asked for. */
  id: string;
  make(context: InputContext): Promise<Input>;
  /** Opens it as a start would, takes nothing from it, and throws why it cannot. */
  rehearse(stage: Stage): Promise<void>;
}

export interface InputKind {
  readonly kind: InputStatus["kind"];
  readonly features: readonly FeatureName[];
  wanted(settings: InputSettings): WantedInput[];
}
