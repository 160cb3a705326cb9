import { sha256Hex } from "../../base/sha256.js";
import { chain, chainedSteps } from "../../learn/combine.js";
import { type GateStep, isGate } from "../../learn/gate.js";
import { Model } from "../../model/model.js";
import type { ModelData } from "../../model/model-data.js";
import { modelPieces } from "../../model/model-file.js";
import type { SelectStep } from "../../prepare/select.js";
import { PIECE_BYTES } from "../nats/requests.js";

/** The model with a second stage that costs nothing. It is right about every row that its gate releases. */
function gateAlone(model: ModelData): ModelData | undefined {
  const steps = chainedSteps(model.step);
  const last = steps[steps.length - 1];
  if (!isGate(last)) return undefined;
  const { inputs, outputs } = last;
  const second: SelectStep = { kind: "select", inputs, outputs, columns: new Int32Array(outputs) };
  const gate: GateStep = { ...last, second };
  return { ...model, step: chain(...steps.slice(0, -1), gate) };
}

/** A model, parted into what stays at the sensor and what a worker gets. */
export class Stages {
  readonly gate: ModelData | undefined;
  readonly digest: string;
  /** Views of the model's own arrays. */
  readonly #file: Uint8Array[];

  constructor(model: ModelData) {
    this.gate = gateAlone(model);
    // A site model's networks and devices are no worker's business.
    this.#file = modelPieces(new Model({ ...model, traffic: undefined }));
    this.digest = sha256Hex(this.#file);
  }

  piece(offset: number): Buffer {
    let start = -offset;
    const parts = this.#file.map((part) => {
      const from = start;
      start += part.length;
      return part.subarray(Math.max(0, -from), Math.max(0, PIECE_BYTES - from));
    });
    return Buffer.concat(parts);
  }
}
