import type { News } from "../records.js";
import type { Entry } from "../store/journal.js";

/** Somewhere that news goes. It only sends: order, retries and its place in the journal are kept for it. */
export interface Output {
  /** A word for its kind, which the metrics show, and then perhaps which one it is. Never a secret. */
  readonly name: string;
  /** What its place in the journal is stored under, if not its name. */
  readonly identity?: string;
  /** The name or address of its server. */
  readonly host?: string;
  /** The most entries that one `send` may take. */
  readonly mostAtOnce?: number;
  wants(news: News): boolean;
  /** Throws what is wrong with its files on this machine. It writes and sends nothing. */
  rehearse?(): Promise<unknown>;
  /**
   * Gets ready, unless it is. Called at the start, before sending and after `onLost`. Throws when it is down.
   * `onLost` with an error also reports the output as down.
   */
  open?(onLost: (error?: Error) => void): Promise<void>;
  /** Resolves once the entries have arrived. Throws when it is down, and then gets them again. */
  send(entries: readonly Entry[]): Promise<void>;
  close?(): Promise<void>;
}

/** The server is there and said no, perhaps to this entry alone. It is doubted once that has happened `tries` times. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly tries: number,
  ) {
    super(message);
  }
}

/** The server asked not to be called for a while. */
export class Busy extends Error {
  constructor(
    message: string,
    readonly seconds: number,
  ) {
    super(message);
  }
}

/** In one line. A connection that fails at each of a host's addresses has no message of its own. */
export function causeOf(error: unknown): string {
  if (error instanceof AggregateError) return causeOf(error.errors[0]);
  const { message, reason, library } = error as Error & { reason?: string; library?: string };
  return (library && reason ? `TLS: ${reason}` : (message ?? String(error))).trim().replace(/\.$/, "");
}
