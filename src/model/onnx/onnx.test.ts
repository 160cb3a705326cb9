import { describe, expect, it } from "vitest";
import { inventedFlows } from "../../../examples/invented-flows.js";
import { describeNeeding, sharedData } from "../../../test/support/needs.js";
import { differences, runOnnx } from "../../../test/support/onnx-runtime.js";
import { METHODS, readTable, tableFromRows, toOnnx, train } from "../../index.js";
import { selectColumns } from "../../table/select.js";
import { Model } from "../model.js";
import { Message } from "./protobuf.js";

/** Gaps, negative numbers, and more categories than get a column of their own. */
const roughen = (rows) =>
  rows.map((row, place) => ({
    ...row,
    bytes: place % 9 === 0 ? null : row.bytes,
    drift: ((place * 7) % 23) - 11.5,
    firmware: `v${(row.packets + row.recent_peers) % 50}`,
  }));
const training = tableFromRows(roughen(inventedFlows(1200, 1)));
const newRows = roughen(inventedFlows(600, 2));
const fresh = tableFromRows([
  ...newRows,
  { ...newRows[0], service: "gopher", firmware: "v99" },
  { ...newRows[1], service: "HTTPS", duration: null, firmware: null },
  { ...newRows[2], bytes: 1e300, packets: -1e300, duration: 1e-300 },
]);

async function fit(name, table = training, changes = {}) {
  const { parameters } = METHODS.find((method) => method.name === name);
  const settings = { ...("samples" in parameters && { samples: 20_000 }), ...changes };
  return (await train(table, { method: name, settings, check: false, threads: 1 })).model;
}

async function compare(model, table = fresh) {
  const ours = await model.predict(table, { threads: 1 });
  return { ours, ...differences(model, ours, await runOnnx(toOnnx(model), selectColumns(table, model.features))) };
}

describe("ONNX Runtime", () => {
  it.each(["tree", "forest", "extra-trees", "boost", "mlp", "logistic", "novelty", "two-stage", "auto"])(
    "agrees on %s",
    async (name) => {
      const { verdicts, largestGap } = await compare(await fit(name));
      expect(verdicts).toBe(0);
      expect(largestGap).toBeLessThan(1e-4);
    },
  );

  it("agrees on auto at a false-positive rate", async () => {
    const { model } = await train(training, { falsePositiveRate: 0.02, check: false, threads: 1 });
    const { verdicts, largestGap } = await compare(model);
    expect(verdicts).toBe(0);
    expect(largestGap).toBeLessThan(1e-4);
  });

  it("agrees on class weights, a threshold and novelty, each of which changes some verdicts", async () => {
    const { data } = await fit("forest", training, { trees: 10, maxDepth: 3 });
    const other = await train(training, { method: "tree", binary: true, check: false, threads: 1 });
    const plain = await new Model(data).predict(fresh);
    const [weights, novelty] = [[1, 0.2, 3, 9], { step: other.model.data.step, threshold: 0.5 }];
    for (const decision of [{ weights }, { threshold: 0.1 }, { novelty }, { weights, threshold: 0.8, novelty }]) {
      const { ours, verdicts, largestGap } = await compare(new Model({ ...data, decision }));
      expect(ours.verdicts).not.toEqual(plain.verdicts);
      expect([verdicts, largestGap]).toEqual([0, 0]);
    }
  });

  it("takes the signed logarithm to the same last bit", async () => {
    const edges = Array.from({ length: 128 }, (_, power) => Math.SQRT2 * 2 ** power - 1);
    const near = edges.flatMap((edge) => [-3, -2, -1, 0, 1, 2, 3].map((bits) => edge * (1 + bits * 2 ** -24)));
    const values = [0, ...near, ...Array.from({ length: 3000 }, (_, place) => 10 ** (place / 50 - 21))];
    const step = {
      ...{ kind: "scale", inputs: 2, outputs: 2, limit: 1e6, treatments: Int32Array.of(1, 1) },
      ...{ offsets: new Float32Array(2), factors: Float32Array.of(1, 1), fills: new Float32Array(2) },
    };
    const features = ["a", "b"].map((name) => ({ name, type: "number" }));
    const model = new Model({ method: "scale", classes: ["benign", "attack"], features, step, decision: {} });
    expect((await compare(model, tableFromRows(values.map((a) => ({ a, b: -a }))))).largestGap).toBe(0);
  });

  it("gives novelty scores for one row, and for rows that do not fill their last block", async () => {
    const model = await fit("novelty");
    for (const rows of [newRows.slice(0, 1), Array(6).fill(newRows).flat()]) {
      expect((await compare(model, tableFromRows(rows))).largestGap).toBeLessThan(1e-5);
    }
  });

  it("reads an infinite number as a missing one", async () => {
    const model = await fit("forest");
    const table = selectColumns(fresh, model.features);
    const endless = (column) => column.values?.map((value) => (Number.isNaN(value) ? Number.POSITIVE_INFINITY : value));
    const columns = table.columns.map((column) => ({ ...column, values: endless(column) }));
    const theirs = await runOnnx(toOnnx(model), { ...table, columns });
    expect(differences(model, await model.predict(table), theirs).largestGap).toBe(0);
  });

  it("runs a model whose columns have the names of its outputs and inner tensors", async () => {
    const renamed = newRows.map((row) => ({
      score: row.bytes,
      constant_5: row.packets,
      größe: row.ttl,
      class: row.class,
    }));
    const table = tableFromRows(renamed);
    const { model } = await train(table, { method: "tree", keep: ["score"], check: false, threads: 1 });
    expect(toOnnx(model).inputs.map(({ name }) => name)).toEqual(["score.1", "constant_5", "größe"]);
    expect((await compare(model, table)).verdicts).toBe(0);
  });
});

it("refuses a step that has no ONNX form, by name", async () => {
  const model = await fit("knn");
  expect(() => toOnnx(model)).toThrow(/This knn model cannot be exported.*"knn" step/);
});

it("writes the examples of protobuf's encoding guide", () => {
  const hex = ({ pieces }) => Buffer.concat(pieces).toString("hex");
  expect(hex(new Message().whole(1, 150))).toBe("089601");
  expect(hex(new Message().whole(1, -2))).toBe("08feffffffffffffffff01");
  expect(hex(new Message().text(2, "testing"))).toBe("120774657374696e67");
  expect(hex(new Message().message(3, new Message().whole(1, 150)))).toBe("1a03089601");
  expect(hex(new Message().wholes(6, [3, 270, 86942]))).toBe("3206038e029ea705");
});

describeNeeding(["../shared"], "on real splits", () => {
  it.each([
    ["nf-ton-iot-v2", "two-stage"],
    ["cic-ids2017", "auto"],
    ["ton-iot", "tree"],
  ])("ONNX Runtime gives our verdict on 99.99% of the rows of %s with %s", async (split, name) => {
    const read = (part) => readTable([sharedData("splits", `${split}.${part}.csv.gz`)]);
    const test = await read("test");
    const { verdicts } = await compare(await fit(name, await read("train")), test);
    expect(verdicts / test.rows).toBeLessThanOrEqual(0.0001);
  });
});
