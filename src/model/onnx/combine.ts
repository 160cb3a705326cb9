import type { ChainStep, VoteStep } from "../../learn/combine.js";
import { BENIGN } from "../../learn/dataset.js";
import { type GateStep, releasedScale } from "../../learn/gate.js";
import type { Exporter } from "./exporter.js";
import { TYPE, type Value } from "./graph.js";

export const chainExporter: Exporter<ChainStep> = {
  kind: "chain",
  write: ({ steps }, input, _, nested) => steps.reduce((value, step) => nested(step, value), input),
};

export const voteExporter: Exporter<VoteStep> = {
  kind: "vote",
  // Rounded where the engine rounds, so that members who disagree outright tie in both.
  write: ({ members, shares }, input, graph, nested) =>
    members.reduce(
      (total, member, place) => {
        const share = graph.op("Mul", [graph.cast(nested(member, input), TYPE.double), graph.doubles([shares[place]])]);
        return graph.cast(graph.op("Add", [graph.cast(total, TYPE.double), share]), TYPE.float);
      },
      graph.floats([0]),
    ),
};

/** Both stages see every row: ONNX has no cheap way to branch by row. */
export const gateExporter: Exporter<GateStep> = {
  kind: "gate",
  write(step, input, graph, nested) {
    const suspicion = graph.columns(nested(step.first, input), [1]);
    const attack = graph.op("Mul", [suspicion, releasedScale(step)]);
    const benign = graph.floats(step.attackShares.map((_, label) => +(label === BENIGN)));
    const sharedOut = (shares: Value) =>
      graph.op("Add", [graph.op("Mul", [attack, graph.op("Sub", [shares, benign])]), benign]);
    const answers = nested(step.second, input);
    return graph.op("Where", [
      graph.op("GreaterOrEqual", [suspicion, step.threshold]),
      step.kind === "gate" ? answers : sharedOut(answers),
      sharedOut(graph.floats(step.attackShares)),
    ]);
  },
};

export const decidingGateExporter: Exporter<GateStep> = { ...gateExporter, kind: "deciding-gate" };
