// What an operator asks of the hub over NATS.
import type { NatsConnection } from "@nats-io/transport-node";
import { InputError } from "../../base/errors.js";
import { sha256Hex } from "../../base/sha256.js";
import { formatBytes } from "../../base/text.js";
import { checkSupply } from "../../detect/traffic-models.js";
import { FEATURE_NAMES } from "../../flow/schema.js";
import { loadModel, modelPieces } from "../../model/model-file.js";
import type { FleetMember } from "../../sensor/status.js";
import { answer, ask, fromJson, isUnanswered, PIECE_BYTES, toJson } from "../nats/requests.js";
import { type Access, natsServer } from "../nats/server-address.js";
import { MOST_MODEL_BYTES, PIECE } from "../nats/shapes.js";
import { toHub, toOperator } from "../nats/subjects.js";
import { readSigningKey, signDirective } from "./directive.js";

export interface RollOutOptions extends Access {
  /** The file of the private key that signs it. */
  key: string;
  /** All, if absent: also those that join later. */
  sensors?: string[];
}

export interface RollOutResult {
  /** The SHA-256 of the model's file. A roll-back has none. */
  model?: string;
  /** How many of the sensors that the hub knows it is for. */
  sensors: number;
  /** How many of those are quiet. They follow it when they are back. */
  quiet: number;
}

/** A sensor in a line. */
export interface SensorSummary extends Pick<FleetMember, "name" | "lastHeard" | "isQuiet"> {
  problems: number;
  model?: { origin: string; method: string; digest: string };
  /** The digest of the model that was rolled out to it. */
  rolledOut?: string;
}

/** The hub may have a model to fetch first. */
const PATIENCE_MS = 300_000;
const HELLO_MS = 4000;

async function connected<Result>(access: Access, work: (connection: NatsConnection) => Promise<Result>) {
  const server = await natsServer(access, "operator");
  const connection = await server.connect();
  try {
    await ask(connection, toHub("hello"), Buffer.of(), HELLO_MS).catch((error) => {
      if (!isUnanswered(error)) throw error;
      throw new InputError(`No hub answers on ${server.label}. Start "greywatch hub", and connect as an operator.`);
    });
    return await work(connection);
  } finally {
    await connection.close();
  }
}

async function askHub<Result>(connection: NatsConnection, topic: string, request: unknown): Promise<Result> {
  return JSON.parse((await ask(connection, toHub(topic), toJson(request), PATIENCE_MS)).toString());
}

/** Lets the hub fetch a model while the connection lasts, and gives its digest. */
function offer(connection: NatsConnection, file: Buffer): string {
  const digest = sha256Hex([file]);
  answer(connection, toOperator(digest), (data) => {
    const { offset } = fromJson(PIECE, data);
    return file.subarray(offset, offset + PIECE_BYTES);
  });
  return digest;
}

async function direct(options: RollOutOptions, file?: Buffer): Promise<RollOutResult> {
  const { sensors } = options;
  if (sensors?.length === 0) throw new InputError("No sensor was named. For all of them, leave out --sensors.");
  const key = await readSigningKey(options.key);
  return connected(options, (connection) => {
    const model = file && offer(connection, file);
    return askHub(connection, "direct", signDirective({ serial: Date.now(), sensors, model }, key));
  });
}

export async function rollOut(path: string, options: RollOutOptions): Promise<RollOutResult> {
  using model = await loadModel(path);
  checkSupply(model, FEATURE_NAMES, 'Sensors need a model from "learn" or "train --for-traffic".');
  const file = Buffer.concat(modelPieces(model));
  if (file.length > MOST_MODEL_BYTES) {
    throw new InputError(`${path} is over ${formatBytes(MOST_MODEL_BYTES)}, the limit. Use fewer or shallower trees.`);
  }
  return direct(options, file);
}

export const rollBack = (options: RollOutOptions) => direct(options);

export function listSensors(access: Access): Promise<SensorSummary[]> {
  return connected(access, async (connection) => {
    const sensors: SensorSummary[] = [];
    for (;;) {
      const page = await askHub<SensorSummary[]>(connection, "sensors", sensors.length);
      if (page.length === 0) return sensors;
      sensors.push(...page);
    }
  });
}

export const forgetSensor = (name: string, access: Access) =>
  connected(access, (connection) => askHub<string>(connection, "forget", name));
