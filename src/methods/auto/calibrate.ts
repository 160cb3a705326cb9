import { applyStep } from "../../learn/apply.js";
import { chain } from "../../learn/combine.js";
import type { Dataset, Matrix } from "../../learn/dataset.js";
import { NEVER } from "../../learn/network/linear-map.js";
import { type NetworkStep, networkKind } from "../../learn/network/network-step.js";
import type { Step } from "../../learn/step.js";
import { type ScaleStep, scaleKind, TREATMENT } from "../../prepare/scale.js";

/** ln(1 + p × this) is ln p but for a constant, and has a floor. */
const STRETCH = 1e6;
const ROUNDS = 15;
/** As if this many rows had voted for changing nothing, which keeps a tiny or separable table from running away. */
const PRIOR_ROWS = 3;

function uniformScale(width: number, treatment: number, factor: number): ScaleStep {
  const all = (value: number) => new Float32Array(width).fill(value);
  const treatments = new Int32Array(width).fill(treatment);
  return {
    kind: "scale",
    inputs: width,
    outputs: width,
    treatments,
    offsets: all(0),
    factors: all(factor),
    fills: all(0),
    limit: STRETCH,
  };
}

function softmaxOf(sharpness: number, biases: Float64Array): NetworkStep {
  const classes = biases.length;
  const weights = new Float32Array((classes + 1) * classes);
  for (let label = 0; label < classes; label++) weights[label * (classes + 1)] = sharpness;
  weights.set(biases, classes * classes);
  return { kind: "network", inputs: classes, outputs: classes, hidden: [], weights: [weights], softmax: true };
}

/** The slope and the curvature of the log loss along each class's bias and, last, along the sharpness. */
function lossShape(logs: Float32Array, probabilities: Float32Array, { rows, classes, labels, weights }: Dataset) {
  const [slopes, curvatures] = [new Float64Array(classes + 1), new Float64Array(classes + 1)];
  for (let row = 0; row < rows; row++) {
    let [mean, square] = [0, 0];
    for (let label = 0, at = row * classes; label < classes; label++, at++) {
      const share = probabilities[at];
      const above = logs[at] - logs[row * classes + labels[row]];
      mean += share * above;
      square += share * above * above;
      slopes[label] += weights[row] * (share - +(label === labels[row]));
      curvatures[label] += weights[row] * share * (1 - share);
    }
    slopes[classes] += weights[row] * mean;
    curvatures[classes] += weights[row] * (square - mean * mean);
  }
  return { slopes, curvatures };
}

/**
 * A step that makes probabilities match how often they come true: softmax(sharpness × ln p + each class's bias).
 * The class that is `ruledOut` gets none.
 */
export function fitCalibration(probabilities: Matrix, truth: Dataset, ruledOut?: number): Step {
  const { classes } = truth;
  const toLogs = [uniformScale(classes, TREATMENT.plain, STRETCH), uniformScale(classes, TREATMENT.logarithm, 1)];
  const logs = toLogs.reduce((matrix, step) => applyStep(scaleKind, step, matrix), probabilities);
  // The biases, then how far the sharpness is from 1.
  const changes = new Float64Array(classes + 1);
  const biases = () => changes.subarray(0, classes).map((bias, label) => (label === ruledOut ? NEVER : bias));
  const current = () => softmaxOf(1 + changes[classes], biases());
  for (let round = 0; round < ROUNDS; round++) {
    const { slopes, curvatures } = lossShape(logs.values, applyStep(networkKind, current(), logs).values, truth);
    for (let place = 0; place <= classes; place++) {
      // All move at once, so each takes half of Newton's step.
      const move = (slopes[place] + PRIOR_ROWS * changes[place]) / (curvatures[place] + PRIOR_ROWS) / 2;
      const most = place < classes ? 0.5 : 0.1;
      changes[place] -= Math.max(-most, Math.min(most, move));
    }
    changes[classes] = Math.max(changes[classes], -0.8);
  }
  return chain(...toLogs, current());
}
