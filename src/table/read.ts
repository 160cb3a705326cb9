import { InputError } from "../base/errors.js";
import type { Observer } from "../base/observer.js";
import { shared } from "../base/shared-arrays.js";
import { formatCount } from "../base/text.js";
import { ColumnBuilder } from "./column-builder.js";
import { recogniseDataset } from "./datasets.js";
import { openPart } from "./file-labels.js";
import type { OpenSheet } from "./formats/open.js";
import type { Batch } from "./formats/sheet.js";
import type { LabelOptions } from "./labels.js";
import { MAX_LEVELS } from "./limits.js";
import { LongTimes } from "./long-times.js";
import { memoryCheck } from "./memory.js";
import { identifierByName, mayNameLabel } from "./name-hints.js";
import { columnFinder, findColumns } from "./names.js";
import { expandPaths } from "./paths.js";
import { missingColumnsError, placeColumns, type WantedColumn } from "./select.js";
import { type Column, MISSING_CODE, type Table, type TextColumn } from "./table.js";

export { expandPaths };

/** A column named by `label`, `drop` or `keep` may mix numbers and words; a dropped one may be absent from a file. */
export type ReadOptions = Observer & Pick<LabelOptions, "label" | "drop" | "keep">;

export interface TableFromFiles extends Table {
  /** The files, in the order of their rows. */
  readonly sources: readonly { path: string; rows: number }[];
}

export interface TableSource {
  /** The columns of the first file. */
  readonly columnNames: readonly string[];
  /** The rows in order, in bounded memory. A column with no stated type gets the type of its cells in each chunk. */
  chunks(wanted?: readonly WantedColumn[]): AsyncIterable<Table>;
  /** Needed only if `chunks` is never read. */
  close(): void;
}

const CHUNK_ROWS = 1 << 16;
const CHUNK_CELLS = 1 << 23;
const TOO_MANY_LEVELS = `more than ${formatCount(MAX_LEVELS)} different values, which is the limit`;

/** Tells the columns that will be no features, whatever they hold. */
function spareTest(names: readonly string[], { drop = [], keep = [] }: ReadOptions): (name: string) => boolean {
  const listed = columnFinder([...drop, ...(recogniseDataset(names)?.identifiers ?? [])]);
  const kept = columnFinder(keep);
  return (name) => kept(name) < 0 && (listed(name) >= 0 || identifierByName(name) !== undefined);
}

/** Where `sheet` has each column of the first file; -1 for a spare column that it lacks. */
function matchFiles(first: OpenSheet, sheet: OpenSheet, options: ReadOptions): number[] {
  const isSpare = spareTest(first.names, options);
  for (const [has, lacks] of [
    [first, sheet],
    [sheet, first],
  ]) {
    const places = findColumns(lacks.names, has.names);
    const missing = has.names.filter((name, column) => places[column] < 0 && !isSpare(name));
    const advice = ` ${has.path} does not. Read the files apart, or leave out with --drop what they do not share.`;
    if (missing.length > 0) throw missingColumnsError(lacks.path, missing, advice);
  }
  return findColumns(sheet.names, first.names);
}

/** The files of one table, read one after another. */
class Reading {
  readonly sources: { path: string; rows: number }[] = [];
  /** The file in hand, and the share of it that has been read. */
  at = { file: 0, share: 0 };
  readonly #mayMix: (name: string) => boolean;
  readonly #blanks: readonly string[] | undefined;

  constructor(
    readonly files: readonly string[],
    readonly first: OpenSheet,
    readonly options: ReadOptions,
  ) {
    const { label, keep = [] } = options;
    const declared = first.names.filter((_, place) => first.declaredTypes?.[place] === "text");
    const named = columnFinder([...keep, ...declared, ...(label ? [label] : [])]);
    const isSpare = spareTest(first.names, options);
    this.#mayMix = (name) => named(name) >= 0 || isSpare(name) || mayNameLabel(name);
    this.#blanks = recogniseDataset(first.names)?.blanks;
  }

  /** Batches whose columns are numbered as in `wanted`, or else as in the first file. */
  async *batches(wanted?: readonly WantedColumn[]): AsyncGenerator<Batch> {
    for (const [index, path] of this.files.entries()) {
      const sheet = index === 0 ? this.first : await openPart(this.files, index, this.options);
      try {
        const places = wanted ? placeColumns(sheet.names, wanted, path) : matchFiles(this.first, sheet, this.options);
        const source = { path, rows: 0 };
        this.sources.push(source);
        for await (const { rows, feed } of sheet.batches(places.filter((place) => place >= 0))) {
          source.rows += rows;
          this.at = { file: index, share: sheet.shareRead() };
          yield {
            rows,
            feed: (column, builder) =>
              places[column] < 0 ? builder.addValues(new Array(rows), () => path) : feed(places[column], builder),
          };
          this.options.progress?.("Reading", (index + this.at.share) / this.files.length);
        }
      } finally {
        sheet.close();
      }
    }
  }

  builder(name: string): ColumnBuilder {
    return new ColumnBuilder(name, this.#blanks);
  }

  finish(builder: ColumnBuilder, type?: WantedColumn["type"]) {
    const { names, declaredTypes } = this.first;
    const mayMix = this.#mayMix(builder.name);
    const declared = mayMix ? undefined : declaredTypes?.[names.indexOf(builder.name)];
    return builder.finish(type ?? declared, mayMix);
  }
}

async function* readChunks(reading: Reading, wanted?: readonly WantedColumn[]): AsyncGenerator<Table> {
  const columns: readonly WantedColumn[] = wanted ?? reading.first.names.map((name) => ({ name }));
  const chunkRows = Math.min(CHUNK_ROWS, CHUNK_CELLS / columns.length);
  let builders = columns.map(({ name }) => reading.builder(name));
  let rows = 0;
  const take = (): Table => {
    const chunk = { rows, columns: builders.map((builder, place) => reading.finish(builder, columns[place].type)) };
    builders = columns.map(({ name }) => reading.builder(name));
    rows = 0;
    return chunk;
  };
  for await (const batch of reading.batches(wanted)) {
    if (rows > 0 && rows + batch.rows > chunkRows) yield take();
    for (const [column, builder] of builders.entries()) batch.feed(column, builder);
    rows += batch.rows;
  }
  if (rows > 0) yield take();
}

/** Opens files, or folders of them, as one table to be read in chunks. */
export async function openTable(paths: readonly string[], options: ReadOptions = {}): Promise<TableSource> {
  const files = await expandPaths(paths, options);
  let unread: OpenSheet | undefined = await openPart(files, 0, options);
  return {
    columnNames: unread.names,
    async *chunks(wanted) {
      const opened = unread;
      unread = undefined;
      yield* readChunks(new Reading(files, opened ?? (await openPart(files, 0, options)), options), wanted);
    },
    close: () => unread?.close(),
  };
}

/** Reads files, or folders of them, into one table in shared memory. */
export async function readTable(paths: string | readonly string[], options: ReadOptions = {}): Promise<TableFromFiles> {
  const files = await expandPaths([paths].flat(), options);
  const reading = new Reading(files, await openPart(files, 0, options), options);
  const { names } = reading.first;
  const builders = new Map(names.map((name, column) => [column, reading.builder(name)]));
  const overlong = new Map<number, LongTimes>();
  const checkMemory = memoryCheck(files);
  let rows = 0;
  for await (const batch of reading.batches()) {
    rows += batch.rows;
    checkMemory(rows, builders.size, reading.at);
    for (const [column, times] of overlong) times.take((sink) => batch.feed(column, sink));
    for (const [column, builder] of builders) {
      batch.feed(column, builder);
      if (builder.levelCount <= MAX_LEVELS) continue;
      const fault = `${reading.sources.at(-1)?.path}: column "${builder.name}" has ${TOO_MANY_LEVELS}.`;
      if (!spareTest(names, options)(builder.name)) throw new InputError(`${fault} Pass --drop "${builder.name}".`);
      overlong.set(column, new LongTimes(builder.finish("text") as TextColumn));
      builders.delete(column);
    }
  }
  const columns = names.map((name, column) => {
    const builder = builders.get(column);
    const kept = builder ? reading.finish(builder) : overlong.get(column)?.finish(name, rows);
    if (!kept) options.note?.(`Column "${name}" has ${TOO_MANY_LEVELS}. It is no feature, and is read as empty.`);
    return kept ?? emptyColumn(name, rows);
  });
  return { rows, columns, sources: reading.sources };
}

function emptyColumn(name: string, rows: number): Column {
  return { name, type: "text", codes: shared(Int32Array, rows).fill(MISSING_CODE), levels: [] };
}
