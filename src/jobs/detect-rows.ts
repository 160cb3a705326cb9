import { BENIGN } from "../learn/dataset.js";
import type { Model } from "../model/model.js";
import type { Predictions } from "../model/predict.js";
import type { Column, Table } from "../table/table.js";
import { type Data, nameOf, noRowsError, streamData } from "./data.js";
import { type RunOptions, threadsOf } from "./run-options.js";
import { UnusableFeatures } from "./unusable-features.js";

/** The verdicts on one chunk of a table. */
export interface RowVerdicts extends Predictions {
  /** The number, from 1, of the chunk's first row. */
  readonly firstRow: number;
}

/** A verdict for every row, chunk by chunk in input order, in bounded memory. */
export async function* detect(model: Model, data: Data, options: RunOptions = {}): AsyncGenerator<RowVerdicts> {
  const threads = threadsOf(options);
  const unusable = new UnusableFeatures(model.features);
  let firstRow = 1;
  for await (const chunk of (await streamData(data, options)).chunks(model.features)) {
    unusable.add(chunk);
    yield { firstRow, ...(await model.predict(chunk, { threads })) };
    firstRow += chunk.rows;
  }
  if (firstRow === 1) throw noRowsError(data);
  unusable.tell(nameOf(data), options);
}

/** The columns `row`, `verdict`, `attack` and `score`; for a model with a gate also `stage`, the one that decided. */
export function verdictTable(model: Model, { rows, firstRow, verdicts, scores, escalated }: RowVerdicts): Table {
  const numbers = (name: string, valueAt: (row: number) => number): Column => {
    const values = new Float64Array(rows);
    for (let row = 0; row < rows; row++) values[row] = valueAt(row);
    return { name, type: "number", values };
  };
  const columns: Column[] = [
    numbers("row", (row) => firstRow + row),
    { name: "verdict", type: "text", codes: verdicts, levels: model.verdicts },
    numbers("attack", (row) => +(verdicts[row] !== BENIGN)),
    { name: "score", type: "number", values: scores },
  ];
  return { rows, columns: model.hasGate ? [...columns, numbers("stage", (row) => 1 + escalated[row])] : columns };
}
