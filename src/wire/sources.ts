import { InputError } from "../base/errors.js";
import { type InputFile, openInput } from "../base/input-file.js";
import { CAPTURES } from "./capture-kind.js";
import { EXPORTS } from "./netflow/kind.js";
import type { TrafficKind, TrafficOptions } from "./traffic-kind.js";
import { ZEEK_LOGS } from "./zeek/kind.js";

/** The first that recognises an input reads it. */
const TRAFFIC_KINDS: readonly TrafficKind[] = [EXPORTS, CAPTURES, ZEEK_LOGS];

/** Traffic that we do not read, by its first bytes in hex. */
const OTHER_KINDS: readonly (readonly [RegExp, string])[] = [
  [/^(425a683.314159|fd377a58|28b52ffd|04224d18|377abcaf)/, "compressed, but not with gzip. Unpack it, or pipe it in"],
  [/^(736e6f6f70000000|474d4255)/, "a snoop or Network Monitor capture. Convert it: editcap -F pcapng IN OUT"],
  [/^0ca50[12]00/, "a file of nfdump's own. Give --netflow a capture of the exports themselves"],
];

export type TrafficInputs = string | readonly (string | InputFile)[];

export interface Source {
  readonly path: string;
  readonly kind: TrafficKind;
  /** Seconds since 1970, if its first bytes show when it begins and there are other inputs. */
  readonly start: number | undefined;
  open(): InputFile | Promise<InputFile>;
}

/** The kind of traffic that begins with these bytes, if it is traffic. */
export function trafficKind(head: Buffer, options: TrafficOptions = {}): TrafficKind | undefined {
  return TRAFFIC_KINDS.find((kind) => kind.recognises(head, options));
}

/** Says what to do with an input that may be traffic in another form. */
export function refuseOtherKinds({ path, head }: InputFile): void {
  const other = OTHER_KINDS.find(([pattern]) => pattern.test(head.toString("hex", 0, 16)));
  if (other) throw new InputError(`${path} is ${other[1]}.`);
}

/** Made apart from the open file, so that it does not keep that file's first block in memory. */
const reopener = (path: string) => () => openInput(path);
const keeper = (input: InputFile) => () => input;

/** A file is closed until its turn, so that thousands can be named. A pipe cannot be opened again. */
async function recognise(given: string | InputFile, options: TrafficOptions, isAlone: boolean): Promise<Source> {
  const input = typeof given === "string" ? await openInput(given) : given;
  const { path, head } = input;
  const kind = trafficKind(head, options);
  const canReopen = typeof given === "string" && input.shareRead() > 0;
  if (canReopen || !kind) input.close();
  if (kind) {
    const start = isAlone ? undefined : await kind.startOf(head);
    return { path, kind, start, open: canReopen ? reopener(given) : keeper(input) };
  }
  refuseOtherKinds(input);
  const kinds = TRAFFIC_KINDS.map(({ name }) => name).join(", or ");
  throw new InputError(`${path} is ${head.length === 0 ? "empty" : "not traffic"}. Give ${kinds}.`);
}

/**
 * Recognises all inputs, and puts them oldest first: a shell lists `cap10` before `cap2`, and a ring of files begins
 * anywhere. One that shows no time stays behind the one before it.
 */
export async function sourcesOf(inputs: TrafficInputs, options: TrafficOptions): Promise<Source[]> {
  const given = [inputs].flat();
  const timed: { source: Source; time: number }[] = [];
  for (const input of given) {
    const source = await recognise(input, options, given.length === 1);
    timed.push({ source, time: source.start ?? timed.at(-1)?.time ?? 0 });
  }
  const sorted = timed.toSorted((one, other) => one.time - other.time);
  if (sorted.some((each, place) => each !== timed[place])) {
    options.observer?.note?.(`Reading the files in order of time, from ${sorted[0].source.path}.`);
  }
  return sorted.map(({ source }) => source);
}
