import type { KeyObject } from "node:crypto";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../../base/errors.js";
import { makeFolder, writeAtomically } from "../../base/output-file.js";
import type { Store } from "../../sensor/store/store.js";
import { PIECE_BYTES } from "../nats/requests.js";
import { applied, type Directive, isFor, openDirective, type Signed } from "../roll-out/directive.js";

const MEMORY = "fleet roll-outs";
/** A serial from a clock that is far ahead would shut out every later roll-out. */
const MOST_SKEW_MS = 600_000;

/** Every roll-out and roll-back, so that a sensor can catch up whenever it is back. */
export class RollOuts {
  readonly #log: { signed: Signed; directive: Directive }[];
  readonly #folder: string;

  constructor(
    private readonly store: Store,
    public trusted: readonly KeyObject[],
  ) {
    this.#log = (store.memory.get<Signed[]>(MEMORY) ?? []).map((signed) => ({
      signed,
      directive: JSON.parse(signed.text),
    }));
    this.#folder = join(store.folder, "rolled-out");
  }

  /** The oldest of those that a sensor has yet to follow, as many as fit in a message. */
  after(serial: number, sensor: string): Signed[] {
    let room = PIECE_BYTES;
    const due = this.#log.filter(({ directive }) => directive.serial > serial && isFor(directive, sensor));
    return due
      .map(({ signed }) => signed)
      .filter(({ text }) => {
        const hasRoom = room > 0;
        room -= text.length;
        return hasRoom;
      });
  }

  standing(sensor: string): string[] {
    return this.#directivesFor(sensor).reduce<string[]>(applied, []);
  }

  /** `check` may refuse the directive. */
  async add(
    signed: Signed,
    fetch: (digest: string) => Promise<Buffer>,
    check: (directive: Directive) => void,
  ): Promise<Directive> {
    const directive = this.#open(signed);
    check(directive);
    if (directive.model) await this.#keep(directive.model, await fetch(directive.model));
    this.#checkSerial(directive);
    this.store.memory.set(MEMORY, [...this.#log.map((entry) => entry.signed), signed]);
    this.#log.push({ signed, directive });
    return directive;
  }

  /** A sensor gets only a model that was rolled out to it, since a site's model describes that site. */
  async piece(sensor: string, digest: string, offset: number): Promise<Buffer> {
    if (!this.#directivesFor(sensor).some(({ model }) => model === digest)) {
      throw new InputError("That model was not rolled out to this sensor.");
    }
    const file = await open(this.#pathOf(digest));
    const { buffer, bytesRead } = await file
      .read(Buffer.alloc(PIECE_BYTES), 0, PIECE_BYTES, offset)
      .finally(() => file.close());
    return buffer.subarray(0, bytesRead);
  }

  #open(signed: Signed): Directive {
    try {
      return openDirective(signed, this.trusted);
    } catch (error) {
      throw new InputError(`The hub refused it. ${(error as Error).message}`);
    }
  }

  #checkSerial({ serial }: Directive): void {
    if (serial > (this.#log.at(-1)?.directive.serial ?? 0) && serial < Date.now() + MOST_SKEW_MS) return;
    throw new InputError("It was signed before the last roll-out, or in the hub's future. Check the clocks.");
  }

  #directivesFor(sensor: string): Directive[] {
    return this.#log.map(({ directive }) => directive).filter((directive) => isFor(directive, sensor));
  }

  #pathOf(digest: string): string {
    return join(this.#folder, `${digest}.gwm`);
  }

  async #keep(digest: string, bytes: Buffer): Promise<void> {
    await makeFolder(this.#folder);
    await writeAtomically(this.#pathOf(digest), (write) => write(bytes), 0o600);
  }
}
