import { InputError } from "../../base/errors.js";
import type { Step } from "../../learn/step.js";
import { distinctNames } from "../../table/names.js";
import type { Model } from "../model.js";
import { UNKNOWN } from "../model-data.js";
import { encodeColumns } from "./columns.js";
import { chainExporter, decidingGateExporter, gateExporter, voteExporter } from "./combine.js";
import { decide, flagNovel } from "./decision.js";
import type { Exporter } from "./exporter.js";
import { Graph, TYPE, type Value } from "./graph.js";
import { networkExporter } from "./network.js";
import { noveltyExporter } from "./novelty.js";
import { oneHotExporter, recurrencesExporter, scaleExporter, selectExporter } from "./prepare.js";
import { boostExporter, forestExporter } from "./trees.js";

/** A model can be exported if every step in it has its kind here. */
const EXPORTERS: readonly Exporter[] = [
  chainExporter,
  voteExporter,
  gateExporter,
  decidingGateExporter,
  selectExporter,
  scaleExporter,
  oneHotExporter,
  recurrencesExporter,
  forestExporter,
  boostExporter,
  networkExporter,
  noveltyExporter,
];

const OUTPUTS = ["verdict", "score", "probabilities"];
/** The most that a protobuf message may have. */
const MOST_BYTES = 2 ** 31 - 1;

export interface OnnxInput {
  /** The column's own name, unless an output has it. */
  name: string;
  column: string;
  type: "double" | "string";
}

export interface OnnxModel {
  bytes: Uint8Array;
  inputs: OnnxInput[];
  outputs: readonly string[];
}

function stepWriter(method: string, graph: Graph) {
  return function write(step: Step, input: Value): Value {
    const exporter = EXPORTERS.find(({ kind }) => kind === step.kind);
    if (exporter) return exporter.write(step, input, graph, write);
    throw new InputError(
      `This ${method} model cannot be exported: greywatch has no ONNX form for its "${step.kind}" step. Use a method that has one, such as auto, boost, forest, mlp or two-stage.`,
    );
  };
}

/** A model as ONNX, from the raw columns to the verdict. See docs/onnx.md. */
export function toOnnx({ method, classes, verdicts, features, data: { step, decision } }: Model): OnnxModel {
  const ports = distinctNames([...OUTPUTS, ...features.map(({ name }) => name)]);
  const names = ports.slice(OUTPUTS.length);
  const graph = new Graph(ports);
  const write = stepWriter(method, graph);

  const row = encodeColumns(features, names, graph);
  const probabilities = write(step, row);
  let outcome = decide(decision, probabilities, classes.length, graph);
  if (decision.novelty) {
    const novelty = graph.columns(write(decision.novelty.step, row), [1]);
    outcome = flagNovel(outcome, novelty, decision.novelty.threshold, verdicts.lastIndexOf(UNKNOWN), graph);
  }
  const flat = (column: Value) => graph.op("Squeeze", [column, graph.wholes([1])]);
  graph.output("verdict", graph.op("Gather", [graph.texts(verdicts), flat(outcome.verdict)]), TYPE.string);
  graph.output("score", flat(outcome.score), TYPE.float);
  graph.output("probabilities", probabilities, TYPE.float, [classes.length]);

  const { pieces, length } = graph.toModel({ method, classes: JSON.stringify(classes) });
  if (length > MOST_BYTES)
    throw new InputError("The model is over 2 GiB as ONNX, the limit. Use fewer or shallower trees.");
  return {
    bytes: Buffer.concat(pieces),
    inputs: features.map(({ name, type }, place) => ({
      name: names[place],
      column: name,
      type: type === "text" ? "string" : "double",
    })),
    outputs: OUTPUTS,
  };
}
