import { randomBytes } from "node:crypto";
import { InputError } from "../base/errors.js";
import { openInput } from "../base/input-file.js";
import type { Observer } from "../base/observer.js";
import { checkOutput } from "../base/output-file.js";
import { sha256 } from "../base/sha256.js";
import { counted } from "../base/text.js";
import { Anonymiser, KEY_BYTES } from "../flow/anonymise.js";
import { Labeller } from "../flow/labels.js";
import { FLOW_SCHEMA_VERSION } from "../flow/schema.js";
import { flowTable } from "../flow/table.js";
import { readWhole } from "../table/formats/whole-file.js";
import type { Table } from "../table/table.js";
import { writeTable } from "../table/write.js";
import { openTraffic } from "../wire/traffic.js";
import { observed, type TrafficOptions } from "../wire/traffic-kind.js";

export interface FlowsOptions extends TrafficOptions {
  /** The path of a label list, which adds the column `class`. */
  labels?: string;
  /** Replace addresses and names, under a key that is thrown away unless `keyFile` is given. */
  anonymise?: boolean;
  /** The path of a secret that gives the same pseudonyms every time. It implies `anonymise`. */
  keyFile?: string;
  /** Write a row for each radio node and window instead of the flows. */
  nodes?: boolean;
  /** 6LoWPAN compression contexts, each `N=PREFIX/BITS`. */
  context?: readonly string[];
}

export interface FlowsResult {
  schemaVersion: number;
  packets: number;
  ipPackets: number;
  flows: number;
  /** With `nodes`: the rows written. No flows are metered then. */
  nodeRows?: number;
  /** Frames and records that went into no flow, by reason. */
  skipped: Record<string, number>;
  /** What was odd about the traffic that was kept. */
  oddities: Record<string, number>;
  /** With a label list: the flows that got each of its classes. */
  labelled?: Record<string, number>;
}

const SHORTEST_SECRET = 16;
const MOST_SECRET_BYTES = 1 << 20;
const KEY_ADVICE = 'Make a key with "openssl rand -hex 32"';
const UNMATCHED_SHOWN = 5;

async function readKey(path: string): Promise<Buffer> {
  const bytes = await readWhole(await openInput(path), MOST_SECRET_BYTES, KEY_ADVICE);
  // An editor that adds or changes the line ending must not change the key.
  const secret = bytes.toString("latin1").replace(/[\r\n]+$/, "");
  if (secret.length >= SHORTEST_SECRET) return sha256([Buffer.from(secret, "latin1")]);
  throw new InputError(`The key in ${path} is short enough to guess. ${KEY_ADVICE}.`);
}

async function anonymiserFor({ anonymise, keyFile }: FlowsOptions): Promise<Anonymiser | undefined> {
  if (keyFile !== undefined) return new Anonymiser(await readKey(keyFile));
  return anonymise ? new Anonymiser(randomBytes(KEY_BYTES)) : undefined;
}

function noteUnmatched({ matches }: Labeller, observer: Observer = {}): void {
  const unmatched = matches.flatMap((count, place) => (count === 0 ? [place + 1] : []));
  if (unmatched.length === 0) return;
  const shown = unmatched.slice(0, UNMATCHED_SHOWN).join(", ") + (unmatched.length > UNMATCHED_SHOWN ? ", …" : "");
  observer.note?.(
    `${counted(unmatched.length, "label")} matched no flow (number ${shown}). ` +
      "Check the addresses and times: a time without a zone is UTC.",
  );
}

async function readContexts({ context }: FlowsOptions) {
  return context?.map((await import("../wire/lowpan/parse-context.js")).parseContext);
}

async function flowTables(
  inputs: readonly string[],
  options: FlowsOptions,
  labeller?: Labeller,
  anonymiser?: Anonymiser,
) {
  const traffic = await openTraffic(inputs, options);
  async function* tables(): AsyncGenerator<Table> {
    for await (const batch of traffic.batches({ reuse: true })) {
      // Labels name real addresses, so they go first.
      const classes = labeller ? [labeller.classColumn(batch)] : [];
      anonymiser?.apply(batch);
      yield { rows: batch.rows, columns: [...flowTable(batch).columns, ...classes] };
    }
  }
  return { counts: traffic.counts, tables: tables() };
}

async function nodeTables(
  inputs: readonly string[],
  options: FlowsOptions,
  labeller?: Labeller,
  anonymiser?: Anonymiser,
) {
  if (options.netflow) throw new InputError("Exports hold no radio frames. Give --nodes or --netflow, not both.");
  const { nodeTable } = await import("../flow/rpl/node-table.js");
  const traffic = (await import("../wire/lowpan/node-traffic.js")).openNodeTraffic(inputs, options);
  async function* tables(): AsyncGenerator<Table> {
    for await (const batch of traffic.batches()) {
      const classes = labeller ? [labeller.nodeClassColumn(batch)] : [];
      anonymiser?.applyToNodes(batch);
      yield { rows: batch.rows, columns: [...nodeTable(batch).columns, ...classes] };
    }
  }
  return { counts: traffic.counts, tables: tables() };
}

/** Turns traffic into a table of flows, and writes it as CSV or Parquet. */
export async function flows(
  given: string | readonly string[],
  output: string,
  givenOptions: FlowsOptions = {},
): Promise<FlowsResult> {
  const options = observed(givenOptions);
  const inputs = [given].flat();
  const { labels, keyFile, observer } = options;
  await checkOutput(output, [...inputs, labels ?? [], keyFile ?? []].flat());
  const anonymiser = await anonymiserFor(options);
  const labeller =
    labels === undefined
      ? undefined
      : new Labeller(await (await import("../flow/label-list.js")).readLabelList(labels, observer));
  const radio = { ...options.radio, contexts: (await readContexts(options)) ?? options.radio?.contexts };
  const open = options.nodes ? nodeTables : flowTables;
  const { counts, tables } = await open(inputs, { ...options, radio }, labeller, anonymiser);
  const rows = await writeTable(output, tables, { timeColumns: ["first_seen", "last_seen"], fixedWidths: true });

  if (labeller) noteUnmatched(labeller, observer);
  const { skipped, oddities, ...totals } = counts;
  return {
    schemaVersion: FLOW_SCHEMA_VERSION,
    ...totals,
    nodeRows: options.nodes ? rows : undefined,
    skipped: skipped.toJSON(),
    oddities: oddities.toJSON(),
    labelled: labeller?.flowsByClass(),
  };
}
