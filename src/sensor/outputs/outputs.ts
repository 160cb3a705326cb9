import { type Scribe, WAIT } from "../scribe.js";
import type { OutputStatus } from "../status.js";
import { Follower } from "./follower.js";
import { type Kind, shortDigestOf } from "./kind.js";
import type { Output } from "./output.js";
import { KINDS, type OutputSettings } from "./settings.js";
import { Summaries } from "./summary.js";
import type { Wishes } from "./wishes.js";

export interface OutputsContext {
  readonly scribe: Scribe;
  /** The sensor's. */
  readonly name: string;
}

/** The journal's readers that come from the settings begin so. */
const CONFIGURED = "output ";
const DRAIN_MILLISECONDS = 2000;

/** Gives a text as it is the first time, and numbered after that. */
function numberer() {
  const counts = new Map<string, number>();
  return (text: string) => {
    const count = (counts.get(text) ?? 0) + 1;
    counts.set(text, count);
    return count === 1 ? text : `${text} (${count})`;
  };
}

/** By the name of its reader. `recipe` is equal for outputs that would do the same. */
function configuredOutputs(settings: OutputSettings, sensor: string) {
  const [uniqueName, uniqueReader] = [numberer(), numberer()];
  const outputs = new Map<string, { output: Output; recipe: string }>();
  for (const [word, kind] of Object.entries(KINDS) as [keyof typeof KINDS, Kind<Wishes>][]) {
    for (const each of settings[word]) {
      const { address, ...destination } = kind.create(each, sensor);
      const name = uniqueName(`${word} ${each.name ?? destination.host ?? address}`);
      const identity = each.name ?? shortDigestOf(address);
      const made = { output: { ...destination, name }, recipe: JSON.stringify([name, each]) };
      outputs.set(uniqueReader(`${CONFIGURED}${word} ${identity}`), made);
    }
  }
  return outputs;
}

/** The outputs that the settings name. None of them is started. */
export const unstartedOutputs = (settings: OutputSettings, sensor: string) =>
  Array.from(configuredOutputs(settings, sensor).values(), ({ output }) => output);

/** All of a sensor's outputs. Each starts at once, and none waits for another. */
export class Outputs {
  readonly #configured = new Map<string, { follower: Follower; recipe: string }>();
  readonly #added: Follower[] = [];
  readonly #scribe: Scribe;
  readonly #name: string;
  readonly #summaries: Summaries;

  constructor(settings: OutputSettings, { scribe, name }: OutputsContext) {
    this.#scribe = scribe;
    this.#name = name;
    this.#summaries = new Summaries(settings.summary, scribe, name);
    this.reload(settings);
  }

  /** The names and addresses of the servers that outputs talk to, which blocking must spare. */
  get hosts(): string[] {
    return [...new Set(this.#followers.flatMap(({ output }) => output.host ?? []))];
  }

  /** An output whose settings are the same is not disturbed. One whose settings changed keeps its place. */
  reload(settings: OutputSettings): void {
    this.#summaries.schedule = settings.summary;
    const wanted = configuredOutputs(settings, this.#name);
    const known = [...this.#scribe.store.journal.readers, ...this.#configured.keys()];
    const places = new Map<string, number>();
    for (const [reader, { follower, recipe }] of this.#configured) {
      if (wanted.get(reader)?.recipe === recipe) continue;
      places.set(reader, follower.position);
      void follower.stop();
      this.#scribe.health.forget(`output ${follower.output.name}`);
      this.#configured.delete(reader);
    }
    for (const reader of known) if (reader.startsWith(CONFIGURED) && !wanted.has(reader)) this.#forget(reader);
    for (const [reader, { output, recipe }] of wanted) {
      if (this.#configured.has(reader)) continue;
      this.#configured.set(reader, { follower: this.#follow(output, reader, places.get(reader)), recipe });
    }
  }

  /** For an output that the settings do not name. It too keeps its place over a restart. */
  add(output: Output): void {
    this.#added.push(this.#follow(output, `added ${output.identity ?? output.name}`));
  }

  /** For SIGHUP: files are made anew if they were moved, and outputs that are down are tried now. */
  reopen(): void {
    for (const follower of this.#followers) void follower.run();
  }

  status(): OutputStatus[] {
    return this.#followers.map((follower) => follower.status());
  }

  /** Resolves when each output has sent all that is stored, or has failed to. */
  async drain(): Promise<void> {
    await Promise.all(this.#followers.map((follower) => follower.run()));
  }

  /** Sends what it can in a moment; the rest goes out after the next start. Close the scribe after this. */
  async close(): Promise<void> {
    this.#summaries.close();
    this.#scribe.flush();
    await new Promise((resolve) => {
      const timer = setTimeout(resolve, DRAIN_MILLISECONDS);
      void this.drain().then(() => resolve(clearTimeout(timer)));
    });
    await Promise.all(this.#followers.map((follower) => follower.stop()));
    this.#scribe.flush();
  }

  get #followers(): Follower[] {
    return [...Array.from(this.#configured.values(), ({ follower }) => follower), ...this.#added];
  }

  #follow(output: Output, reader: string, from?: number): Follower {
    const follower = new Follower(output, reader, this.#scribe, from);
    void follower.run();
    return follower;
  }

  /** Otherwise the journal would be kept for it, and it would get old alerts if it came back. */
  #forget(reader: string): void {
    this.#scribe.write(() => this.#scribe.store.journal.forget(reader), WAIT.urgent, `reader ${reader}`);
  }
}
