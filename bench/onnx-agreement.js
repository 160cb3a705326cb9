// Counts the test rows on which ONNX Runtime's verdict differs from ours.
// Usage: node bench/onnx-agreement.js FOLDER [METHOD…], where FOLDER holds NAME.train.csv.gz and NAME.test.csv.gz.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { readTable, toOnnx, train } from "../dist/index.js";
import { selectColumns } from "../dist/table/select.js";
import { differences, runOnnx } from "../test/support/onnx-runtime.js";

const [folder, ...named] = process.argv.slice(2);
const methods =
  named.length > 0 ? named : ["tree", "forest", "extra-trees", "boost", "mlp", "two-stage", "novelty", "auto"];
// Given a rate, auto makes a model of another shape.
const fits = methods.flatMap((method) => (method === "auto" ? [[method], [method, 0.01]] : [[method]]));

console.log(["split", "method", "rows", "other verdicts", "largest gap", "MB"].join("\t"));
for (const file of readdirSync(folder).filter((name) => name.includes(".train."))) {
  const training = await readTable([join(folder, file)]);
  const test = await readTable([join(folder, file.replace(".train.", ".test."))]);
  for (const [method, falsePositiveRate] of fits) {
    const { model } = await train(training, { method, falsePositiveRate, check: false, threads: 1 });
    const exported = toOnnx(model);
    const theirs = await runOnnx(exported, selectColumns(test, model.features));
    const { verdicts, largestGap } = differences(model, await model.predict(test, { threads: 1 }), theirs);
    const megabytes = (exported.bytes.length / 1e6).toFixed(1);
    const name = falsePositiveRate ? `${method} at ${falsePositiveRate}` : method;
    console.log([file.split(".")[0], name, test.rows, verdicts, largestGap.toExponential(1), megabytes].join("\t"));
    model[Symbol.dispose]();
  }
}
