import type { Random } from "../../base/random.js";
import { shared } from "../../base/shared-arrays.js";
import { combine } from "../../flow/hash.js";
import { F } from "../../flow/schema.js";
import type { AttackLabel } from "../../simulate/world.js";
import type { Labels } from "../../table/labels.js";
import type { Table } from "../../table/table.js";
import { FLOW_COLUMNS, flowColumns } from "../flow-columns.js";
import { type Annotated, H, type HistoryFeature, HORIZON } from "../history.js";
import { UNCOMMON_PORT } from "../ports.js";

/** Spoofing shows in no flow, and is left to the rules. */
export const FLOW_CLASSES = ["benign", "scan", "flood", "brute-force", "beacon", "exfiltration", "unknown"];

/** Until it has lasted this many seconds, a beacon is one more new connection. */
const YOUNGEST_BEACON = 900;

/** One upload of this size is enough for an incident, so a harmless one counts several times. */
const LARGE_UPLOAD = { bytes: 500_000, copies: 3 };
/** Simulated floods hit new peers, but a flood is one also between old acquaintances. This share is made to look so. */
const AGED_FLOODS = 1 / 3;
const ROWS_A_BUFFER = 256;

export interface SampledRow {
  readonly label: number;
  readonly values: Float32Array;
}

const magnitude = (value: number, base: number) => Math.floor(Math.log1p(value) / Math.log(base));

/** Flows that are the same habit in the same state. Sampling each kind alike keeps the rare ones. */
function kindOf({ batch: { features }, history, keys }: Annotated, row: number): number {
  return [
    history[H.port_group][row],
    history[H.outbound][row],
    features[F.protocol][row],
    features[F.answered][row],
    magnitude(features[F.dst_flows_short][row], 4),
    magnitude(features[F.service_flows_long][row] / 4, 3),
    magnitude(features[F.src_packets][row], 8),
    magnitude(features[F.src_services_short][row] * features[F.src_failed_share_short][row] * 0.2, 1.5),
    magnitude(history[H.peer_age][row] / 300, 5),
    +(history[H.peer_wait][row] > 900),
  ].reduce(combine, keys.device[row]);
}

/** Where nothing sets a beacon apart from a keep-alive, a model could only learn the simulator's quirks. */
function canTellBeacon({ history }: Annotated, row: number): boolean {
  const is = (name: HistoryFeature) => history[H[name]][row];
  const isOddPeer = is("peer_named") !== 1 && is("port_group") === UNCOMMON_PORT;
  return (
    is("peer_age") >= YOUNGEST_BEACON && (is("peer_wait") >= YOUNGEST_BEACON || isOddPeer || is("asks_for_data") === 1)
  );
}

/** Keeps a few flows of each kind of benign behaviour, and of each attack. */
export class RowSampler {
  readonly #places: readonly number[];
  readonly #random: Random;
  readonly #most: { ofKind: number; ofAttack: number };
  readonly #pools = new Map<number | AttackLabel, { seen: number; rows: (SampledRow & { isLarge: boolean })[] }>();
  #room = new Float32Array(0);

  constructor(columns: readonly string[], most: { ofKind: number; ofAttack: number }, random: Random) {
    this.#places = columns.map((name) => FLOW_COLUMNS.indexOf(name));
    this.#most = most;
    this.#random = random;
  }

  /** `truth` gives a row's attack, "benign", or nothing to leave it out. */
  add(flows: Annotated, truth: (row: number) => AttackLabel | "benign" | undefined): void {
    const columns = flowColumns(flows);
    for (let row = 0; row < flows.batch.rows; row++) {
      const attack = truth(row);
      const label = FLOW_CLASSES.indexOf(typeof attack === "object" ? attack.class : (attack ?? ""));
      if (label < 0 || (FLOW_CLASSES[label] === "beacon" && !canTellBeacon(flows, row))) continue;
      const key = typeof attack === "object" ? attack : kindOf(flows, row);
      const pool = this.#pools.get(key) ?? { seen: 0, rows: [] };
      this.#pools.set(key, pool);
      const most = label === 0 ? this.#most.ofKind : this.#most.ofAttack;
      const slot = ++pool.seen <= most ? pool.seen - 1 : this.#random.below(pool.seen);
      if (slot >= most) continue;
      const isLarge = flows.history[H.outbound][row] === 1 && columns[F.src_bytes][row] >= LARGE_UPLOAD.bytes;
      const values = pool.rows[slot]?.values ?? this.#newValues();
      for (let place = 0; place < values.length; place++) values[place] = columns[this.#places[place]][row];
      pool.rows[slot] = { label, isLarge, values };
    }
  }

  /** An attack of few flows has them repeated, so that it weighs something beside one of many. */
  rows(): SampledRow[] {
    return [...this.#pools.values()].flatMap(({ rows }) => {
      if (rows[0].label === 0) return rows.flatMap((row) => new Array(row.isLarge ? LARGE_UPLOAD.copies : 1).fill(row));
      const repeated = Array.from({ length: Math.ceil(this.#most.ofAttack / 4 / rows.length) }, () => rows).flat();
      return FLOW_CLASSES[rows[0].label] === "flood" ? repeated.map((row) => this.#perhapsAged(row)) : repeated;
    });
  }

  /** Rows share buffers, since each buffer costs the garbage collector far more than its bytes. */
  #newValues(): Float32Array {
    const width = this.#places.length;
    if (this.#room.length < width) this.#room = new Float32Array(ROWS_A_BUFFER * width);
    const values = this.#room.subarray(0, width);
    this.#room = this.#room.subarray(width);
    return values;
  }

  #perhapsAged(row: SampledRow): SampledRow {
    if (this.#random.float() >= AGED_FLOODS) return row;
    const age = HORIZON * this.#random.float();
    const place = this.#places.indexOf(FLOW_COLUMNS.indexOf("peer_age"));
    return { label: row.label, values: row.values.with(place, Math.max(row.values[place], age)) };
  }
}

export function labelledTable(
  columns: readonly string[],
  rows: readonly SampledRow[],
): { table: Table; labels: Labels } {
  const column = (name: string, place: number) => {
    const values = shared(Float32Array, rows.length);
    for (let row = 0; row < rows.length; row++) values[row] = rows[row].values[place];
    return { name, type: "number" as const, values };
  };
  return {
    table: { rows: rows.length, columns: columns.map(column) },
    labels: { classes: FLOW_CLASSES, benign: 0, codes: Int32Array.from(rows, ({ label }) => label) },
  };
}
