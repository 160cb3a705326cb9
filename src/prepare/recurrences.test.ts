import { beforeAll, describe, expect, it } from "vitest";
import { datasetOf } from "../../test/support/datasets.js";
import { differences, runOnnx } from "../../test/support/onnx-runtime.js";
import { Random } from "../base/random.js";
import { evaluate, explainRow, tableFromRows, toOnnx, train } from "../index.js";
import { applyStep } from "../learn/apply.js";
import { spellTest } from "../model/explain/paths.js";
import { selectColumns } from "../table/select.js";
import { columnsWorthCounting, fitRecurrences, MOST_COUNTED_COLUMNS, recurrencesKind } from "./recurrences.js";

const rowsOf = (count, row) => Array.from({ length: count }, (_, place) => row(place));
const benign = (rows) => datasetOf(rows, Array(rows.length).fill(0));

it("counts each whole number among the rows that have weight", () => {
  const data = benign([7, 7, 7, 0, -0, 9, 9, 2.5, 2.5, Number.NaN, Number.NaN, 4].map((value) => [1, value]));
  data.weights.set([50, 1, 1, 1, 1, 1, 0]);
  const asked = [7, 0, -0, 9, 2.5, Number.NaN, 4, 8];
  const { values } = applyStep(recurrencesKind, fitRecurrences(data, [1]), benign(asked.map((value) => [5, value])));
  expect([...values]).toEqual([3, 2, 2, 1, 1, 1, 1, 1].flatMap((count, row) => [5, asked[row], count]));
});

it("counts only columns of numbers in which many whole values recur", () => {
  const gappy = (place) => (place < 600 ? Number.NaN : place % 50);
  const data = benign(rowsOf(1000, (at) => [at % 5, at % 100, at, (at % 100) + 0.5, at % 100, gappy(at), at % 800]));
  expect(columnsWorthCounting({ ...data, levels: data.levels.with(4, 100) })).toEqual([1, 5]);
});

it("counts no more than a few columns of a wide table", () => {
  const data = benign(rowsOf(1000, (place) => rowsOf(200, (column) => place % (40 + column))));
  expect(columnsWorthCounting(data)).toEqual(rowsOf(MOST_COUNTED_COLUMNS, (place) => 199 - place));
});

describe("auto, where tools repeat sizes that lie among those of benign flows", () => {
  const random = new Random(1);
  const draw = (most) => Math.floor(random.float() * most);
  const sizes = rowsOf(400, () => draw(1e6));
  const flows = (count) =>
    rowsOf(count, (place) => ({
      size: place % 5 === 0 ? draw(1e6) : sizes[draw(sizes.length)],
      duration: random.float(),
      class: place % 5 === 0 ? "benign" : "attack",
    }));
  const [known, fresh] = [flows(4000), flows(2000)];
  const fit = async (settings) => (await train(tableFromRows(known), { settings, threads: 1 })).model;
  let model;

  beforeAll(async () => {
    model = await fit({});
  });

  it("tells them apart, as it cannot without the counts", async () => {
    expect((await evaluate(model, tableFromRows(fresh))).macroF1).toBeGreaterThan(0.98);
    expect((await evaluate(await fit({ recurrences: false }), tableFromRows(fresh))).macroF1).toBeLessThan(0.7);
  });

  it("says how many training rows had the value", async () => {
    const counted = [];
    for (const row of [1, 2]) {
      const { paths } = await explainRow(model, tableFromRows(fresh), row);
      counted.push(...paths.flatMap(({ steps }) => steps).filter((step) => "rows" in step));
    }
    for (const { feature, value, test, rows } of counted) {
      expect(known.filter((row) => row[feature] === value).length > rows).toBe(test === "common");
    }
    expect(counted.map(spellTest)).toEqual(
      expect.arrayContaining(["is a value of at most 1 training row", "is a value of more than 1 training row"]),
    );
  });

  it("is exported with its counts", async () => {
    const table = tableFromRows([...fresh, ...[null, -0, 0.5, 1e300].map((size) => ({ ...fresh[0], size }))]);
    const theirs = await runOnnx(toOnnx(model), selectColumns(table, model.features));
    const { verdicts, largestGap } = differences(model, await model.predict(table), theirs);
    expect(verdicts).toBe(0);
    expect(largestGap).toBeLessThan(1e-4);
  });
});
