// Tools and firmware repeat themselves to the byte. A threshold cannot tell such a value from its rare neighbours,
// but it can tell how often each was seen.
import { sum } from "../base/numbers.js";
import type { Dataset } from "../learn/dataset.js";
import { isFloats, isIndices, type Step, type StepKind } from "../learn/step.js";

/** Copies its input, and adds for each listed column how many training rows had the same value there: at least 1. */
export interface RecurrencesStep extends Step {
  readonly kind: "recurrences";
  readonly columns: Int32Array;
  /** For each of those columns, the values that were seen more than once, and how often. */
  readonly values: readonly Float32Array[];
  readonly counts: readonly Int32Array[];
}

export const MOST_COUNTED_COLUMNS = 32;
const MOST_VALUES = 4096;
/** Trees set a few values apart by themselves. */
const FEWEST_VALUES = 32;
/** Where more of the rows than this have a value of their own, those that recur do so by chance. */
const MOST_LONE_SHARE = 0.25;

export const recurrencesKind: StepKind<RecurrencesStep> = {
  kind: "recurrences",
  isSound: ({ inputs, outputs, columns, values, counts }) =>
    isIndices(columns, outputs - inputs, 0, inputs - 1) &&
    values.length === columns.length &&
    values.every(
      (own, place) =>
        own.length <= MOST_VALUES && isFloats(own, own.length) && isIndices(counts[place], own.length, 2, 2 ** 31 - 1),
    ),
  compile({ inputs, outputs, columns, values, counts }) {
    const tables = values.map((own, place) => new Map(Array.from(own, (value, at) => [value, counts[place][at]])));
    return (input, rows, output) => {
      for (let row = 0; row < rows; row++) {
        for (let column = 0; column < inputs; column++) output[row * outputs + column] = input[row * inputs + column];
      }
      for (let place = 0; place < columns.length; place++) {
        const [table, column] = [tables[place], columns[place]];
        for (let row = 0; row < rows; row++) {
          output[row * outputs + inputs + place] = table.get(input[row * inputs + column]) ?? 1;
        }
      }
    };
  },
};

/**
 * The values of a column that recur among the rows of any weight, commonest first, and how many rows have another.
 * Only whole numbers count, since the last digits of a fraction depend on the program that saved it.
 */
function tally({ rows, width, values, weights }: Dataset, column: number) {
  const counts = new Map<number, number>();
  let present = 0;
  for (let row = 0; row < rows; row++) {
    const value = values[row * width + column];
    if (weights[row] === 0 || Number.isNaN(value)) continue;
    present++;
    if (Number.isInteger(value)) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const recurring = [...counts].filter(([, count]) => count > 1).sort(([, one], [, other]) => other - one);
  return { recurring, lone: present - sum(recurring.map(([, count]) => count)) };
}

/** The columns of numbers in which many values recur. Labels play no part. */
export function columnsWorthCounting(data: Dataset): number[] {
  const worths = data.levels.map((levels, column) => {
    if (levels > 0) return 0;
    const { recurring, lone } = tally(data, column);
    return lone <= MOST_LONE_SHARE * data.rows ? recurring.length : 0;
  });
  return [...worths.keys()]
    .filter((column) => worths[column] >= FEWEST_VALUES)
    .sort((one, other) => worths[other] - worths[one])
    .slice(0, MOST_COUNTED_COLUMNS);
}

export function fitRecurrences(data: Dataset, columns: readonly number[]): RecurrencesStep {
  const kept = columns.map((column) => tally(data, column).recurring.slice(0, MOST_VALUES));
  return {
    kind: "recurrences",
    inputs: data.width,
    outputs: data.width + columns.length,
    columns: Int32Array.from(columns),
    values: kept.map((own) => Float32Array.from(own, ([value]) => value)),
    counts: kept.map((own) => Int32Array.from(own, ([, count]) => count)),
  };
}
