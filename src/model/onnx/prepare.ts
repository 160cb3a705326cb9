import { type OneHotStep, OWN_COLUMNS, spreadWidth } from "../../prepare/one-hot.js";
import type { RecurrencesStep } from "../../prepare/recurrences.js";
import { type ScaleStep, TREATMENT } from "../../prepare/scale.js";
import type { SelectStep } from "../../prepare/select.js";
import type { Exporter } from "./exporter.js";
import { type Graph, TYPE, type Value } from "./graph.js";

export const selectExporter: Exporter<SelectStep> = {
  kind: "select",
  write: ({ columns }, input, graph) => graph.columns(input, columns),
};

export const oneHotExporter: Exporter<OneHotStep> = {
  kind: "one-hot",
  write({ levels }, input, graph) {
    const slots = [...levels].flatMap((count, column) =>
      Array.from({ length: spreadWidth(count) }, (_, code) => ({ column, code, isNumber: count === 0 })),
    );
    const values = graph.columns(
      input,
      slots.map(({ column }) => column),
    );
    // The shared last column is set when the value is outside the codes of all the others.
    const isShared = slots.map(({ code }) => code === OWN_COLUMNS);
    const lows = graph.floats(slots.map(({ code }) => code % OWN_COLUMNS));
    const highs = graph.floats(slots.map(({ code }) => Math.min(code + 1, OWN_COLUMNS)));
    const inside = graph.op("And", [graph.op("GreaterOrEqual", [values, lows]), graph.op("Less", [values, highs])]);
    const spread = graph.cast(graph.op("Xor", [inside, graph.flags(isShared)]), TYPE.float);
    return graph.op("Where", [graph.flags(slots.map(({ isNumber }) => isNumber)), values, spread]);
  },
};

export const recurrencesExporter: Exporter<RecurrencesStep> = {
  kind: "recurrences",
  write({ columns, values, counts }, input, graph) {
    const added = Array.from(columns, (column, place) => {
      const table = { keys_floats: values[place], values_int64s: counts[place], default_int64: 1 };
      return graph.cast(graph.op("LabelEncoder", [graph.columns(input, [column])], table), TYPE.float);
    });
    return graph.op("Concat", [input, ...added], { axis: 1 });
  },
};

/** `whole`, which is at least 1, as mantissa × 2^exponent with the mantissa from √½ up to √2. */
function splitPower(graph: Graph, whole: Value) {
  // 2^128 is too large for 32 bits, so both sides of the division are halved.
  const halfPowers = graph.floats(Array.from({ length: 129 }, (_, exponent) => 2 ** (exponent - 1)));
  const half = graph.op("Mul", [whole, 0.5]);
  const mantissaAt = (exponent: Value) =>
    graph.op("Div", [half, graph.op("Gather", [halfPowers, graph.cast(exponent, TYPE.int64)])]);
  // The runtime's own logarithm only gives a guess, which exact comparisons then correct.
  const guess = graph.op("Round", [graph.op("Mul", [graph.op("Log", [whole]), Math.LOG2E])]);
  const guessed = mantissaAt(guess);
  const over = graph.cast(graph.op("GreaterOrEqual", [guessed, Math.SQRT2]), TYPE.float);
  const under = graph.cast(graph.op("Less", [guessed, Math.SQRT1_2]), TYPE.float);
  const exponent = graph.op("Add", [guess, graph.op("Sub", [over, under])]);
  return { exponent, mantissa: mantissaAt(exponent) };
}

/** `logOnePlus` of kernels/vectors.ts, operation for operation: a threshold can lie within the last bit of a value. */
function logOnePlus(graph: Graph, x: Value): Value {
  const { exponent, mantissa } = splitPower(graph, graph.op("Add", [x, 1]));
  const excess = graph.op("Where", [graph.op("Equal", [exponent, 0]), x, graph.op("Sub", [mantissa, 1])]);
  const ratio = graph.op("Div", [excess, graph.op("Add", [mantissa, 1])]);
  const square = graph.op("Mul", [ratio, ratio]);
  const series = [2 / 5, 2 / 3, 2].reduce<Value | number>(
    (sofar, coefficient) => graph.op("Add", [graph.op("Mul", [sofar, square]), coefficient]),
    2 / 7,
  );
  return graph.op("Add", [graph.op("Mul", [series, ratio]), graph.op("Mul", [exponent, Math.LN2])]);
}

export const scaleExporter: Exporter<ScaleStep> = {
  kind: "scale",
  write({ treatments, offsets, factors, fills, limit }, input, graph) {
    const isMissing = graph.op("IsNaN", [input]);
    let shaped = graph.op("Where", [isMissing, 0, input]);
    if (treatments.includes(TREATMENT.logarithm)) {
      const signed = graph.op("Mul", [graph.op("Sign", [shaped]), logOnePlus(graph, graph.op("Abs", [shaped]))]);
      const isLogged = graph.flags(Array.from(treatments, (treatment) => treatment === TREATMENT.logarithm));
      shaped = graph.op("Where", [isLogged, signed, shaped]);
    }
    const scaled = graph.op("Mul", [graph.op("Sub", [shaped, graph.floats(offsets)]), graph.floats(factors)]);
    const gaps = fills.map((fill, column) => (treatments[column] === TREATMENT.categories ? Number.NaN : fill));
    return graph.op("Where", [isMissing, graph.floats(gaps), graph.op("Clip", [scaled, -limit, limit])]);
  },
};
