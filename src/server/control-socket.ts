import { closeSync, openSync } from "node:fs";
import { resolve } from "node:path";
import type { Order } from "../sensor/orders.js";
import { CONTROL_FILE } from "../sensor/state-folder.js";

/** One JSON text each way. */
export type Question = { order: Order } | { link: "show" | "renew" } | { inputs: true };
export type Reply<Answer> = { answer: Answer } | { error: string; isInputError: boolean };

export interface Link {
  readonly link: string;
  /** SHA-256 of the certificate, under TLS. */
  readonly fingerprint?: string;
}

/** A longer path to a socket is silently cut short. */
const MOST_PATH_BYTES = 103;

/** Where commands reach the running process: a socket that is as private as the state folder it lies in. */
export function controlSocket(folder: string): { path: string } & Disposable {
  const path = resolve(folder, CONTROL_FILE);
  if (Buffer.byteLength(path) <= MOST_PATH_BYTES) return { path, [Symbol.dispose]() {} };
  const descriptor = openSync(folder, "r");
  return { path: `/proc/self/fd/${descriptor}/${CONTROL_FILE}`, [Symbol.dispose]: () => closeSync(descriptor) };
}
