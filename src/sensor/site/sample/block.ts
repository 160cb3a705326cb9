// One block of the sample of flows. docs/site.md describes the bytes.
import { deflateSync, inflateSync } from "node:zlib";
import { z } from "zod";
import { InputError } from "../../../base/errors.js";
import { BATCH_ROWS, batchOver, type FlowBatch } from "../../../flow/batch.js";
import { END_REASONS } from "../../../flow/record.js";
import { FEATURE_NAMES } from "../../../flow/schema.js";

const MAGIC = Buffer.from("GWFS");
const FORMAT = 1;
const HEAD_AT = 9;
const MOST_BODY_BYTES = 1 << 26;

const FIELDS = {
  first_seen: "firstSeen",
  last_seen: "lastSeen",
  src_mac: "srcMac",
  dst_mac: "dstMac",
  src_port: "srcPort",
  dst_port: "dstPort",
} as const;

const ARRAYS = { f32: Float32Array, f64: Float64Array, i32: Int32Array };
type Numbers = Float32Array | Float64Array | Int32Array;
type Column = Numbers | (string | undefined)[];

const positive = z.number().positive();

const HEAD = z.object({
  rows: z.number().int().min(1).max(BATCH_ROWS),
  /** The traffic time that it covers. */
  seconds: z.number().min(0),
  meter: z.object({ idleTimeout: positive, activeTimeout: positive, shortWindow: positive, longWindow: positive }),
  home: z.array(z.string()),
  isHomeGiven: z.boolean(),
  columns: z.array(z.tuple([z.string(), z.string(), z.number().int().min(0)])),
});

export type BlockFacts = Omit<z.infer<typeof HEAD>, "rows" | "columns">;

export interface SampleBlock extends BlockFacts {
  readonly rows: number;
  /** Those of today's features that it has. The others are missing in its flows. */
  readonly features: readonly string[];
  decode(): FlowBatch;
}

/** Bytes of equal rank stand together, where they compress far better. Swapping `rows` for the width undoes it. */
function transpose(bytes: Uint8Array, rows: number): Uint8Array {
  const [turned, width] = [new Uint8Array(bytes.length), bytes.length / rows];
  for (let row = 0; row < rows; row++) {
    for (let place = 0; place < width; place++) turned[place * rows + row] = bytes[row * width + place];
  }
  return turned;
}

function encodeColumn(column: Column, rows: number): [type: string, bytes: Uint8Array] {
  if (Array.isArray(column)) return ["text", Buffer.from(JSON.stringify(column))];
  const type = column instanceof Int32Array ? "i32" : `f${8 * column.BYTES_PER_ELEMENT}`;
  return [type, transpose(new Uint8Array(column.buffer, column.byteOffset, column.byteLength), rows)];
}

/** `features` are those that the input supplied. */
export function encodeBlock(batch: FlowBatch, features: readonly string[], facts: BlockFacts): Buffer {
  const columns: (readonly [string, Column])[] = [
    ...Object.entries(FIELDS).map(([name, field]) => [name, batch[field]] as const),
    ["addresses", batch.addresses],
    ["dst_name", batch.dstName],
    ["dns_query", batch.dnsQuery],
    ["end_reason", Array.from(batch.endReason, (place) => END_REASONS[place])],
    ...FEATURE_NAMES.map((name, place) => [name, batch.features[place]] as const).filter(([name]) =>
      features.includes(name),
    ),
  ];
  const encoded = columns.map(([name, column]) => [name, ...encodeColumn(column, batch.rows)] as const);
  const listed = encoded.map(([name, type, bytes]) => [name, type, bytes.length]);
  const head = deflateSync(JSON.stringify({ rows: batch.rows, ...facts, columns: listed }));
  const start = Buffer.concat([MAGIC, Uint8Array.of(FORMAT)], HEAD_AT);
  start.writeUInt32LE(head.length, 5);
  return Buffer.concat([start, head, deflateSync(Buffer.concat(encoded.map(([, , bytes]) => bytes)))]);
}

/** Whatever goes wrong in reading a block, it is damaged. */
function orDamaged<Result>(read: () => Result): Result {
  try {
    return read();
  } catch {
    throw new InputError("A block of the sample of flows is damaged.");
  }
}

const inflate = (bytes: Buffer) => inflateSync(bytes, { maxOutputLength: MOST_BODY_BYTES });

function decodeColumns({ rows, columns }: z.infer<typeof HEAD>, body: Buffer): FlowBatch {
  const found = new Map<string, [type: string, bytes: Buffer]>();
  let at = 0;
  for (const [name, type, length] of columns) {
    found.set(name, [type, body.subarray(at, at + length)]);
    at += length;
  }
  function numbers(name: string, width = 1): Numbers {
    const [type, bytes] = found.get(name) ?? [];
    if (!bytes) return new Float32Array(rows).fill(Number.NaN);
    const values = new ARRAYS[type as keyof typeof ARRAYS](transpose(bytes, bytes.length / rows).buffer as ArrayBuffer);
    if (values.length !== rows * width) throw new RangeError(name);
    return values;
  }
  function text(name: string): (string | undefined)[] {
    const cells = z
      .array(z.string().nullable())
      .length(rows)
      .parse(JSON.parse(String(found.get(name)?.[1])));
    // Few names fill many rows, and each is kept once.
    const distinct = new Map(cells.map((cell) => [cell, cell ?? undefined]));
    return cells.map((cell) => distinct.get(cell));
  }
  const batch = batchOver(rows);
  for (const [name, field] of Object.entries(FIELDS)) batch[field].set(numbers(name));
  for (const [place, name] of FEATURE_NAMES.entries()) batch.features[place].set(numbers(name));
  for (const unkept of [batch.vlan, batch.srcTtl, batch.dstTtl]) unkept.fill(Number.NaN);
  batch.addresses.set(numbers("addresses", 8));
  const reasons: readonly (string | undefined)[] = END_REASONS;
  batch.endReason.set(text("end_reason").map((name) => (reasons.includes(name) ? reasons.indexOf(name) : Number.NaN)));
  return { ...batch, dstName: text("dst_name"), dnsQuery: text("dns_query") };
}

/** Columns are found by name: one that this release does not know is passed over. */
export function openBlock(bytes: Buffer): SampleBlock {
  if (bytes.subarray(0, 4).equals(MAGIC) && bytes[4] > FORMAT) {
    throw new InputError("A block of the sample of flows is from a newer greywatch.");
  }
  return orDamaged(() => {
    if (!bytes.subarray(0, 4).equals(MAGIC)) throw new TypeError("magic");
    const bodyAt = HEAD_AT + bytes.readUInt32LE(5);
    const head = HEAD.parse(JSON.parse(inflate(bytes.subarray(HEAD_AT, bodyAt)).toString()));
    const { columns, ...facts } = head;
    return {
      ...facts,
      features: FEATURE_NAMES.filter((feature) => columns.some(([name]) => name === feature)),
      decode: () => orDamaged(() => decodeColumns(head, inflate(bytes.subarray(bodyAt)))),
    };
  });
}
