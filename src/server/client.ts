// How a command reaches the sensor or the hub that is running on a state folder.
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { InputError } from "../base/errors.js";
import type { Order } from "../sensor/orders.js";
import type { InputStatus } from "../sensor/status.js";
import { anothersFolder } from "../sensor/store/connect.js";
import { controlSocket, type Link, type Question, type Reply } from "./control-socket.js";

const PATIENCE_MILLISECONDS = 60_000;

async function exchange<Answer>(folder: string, question: Question): Promise<Reply<Answer>> {
  using place = controlSocket(folder);
  const socket = connect(place.path).end(JSON.stringify(question));
  socket.setTimeout(PATIENCE_MILLISECONDS, () => socket.destroy(new Error("it took too long")));
  return (await json(socket)) as Reply<Answer>;
}

async function ask<Answer>(folder: string, question: Question): Promise<Answer | undefined> {
  const reply = await exchange<Answer>(folder, question).catch((error) => {
    if (["ENOENT", "ENOTDIR", "ECONNREFUSED"].includes(error.code)) return undefined;
    if (error.code === "EACCES") throw anothersFolder(folder);
    throw new Error(`The sensor on ${folder} gave no answer: ${error.message}.`);
  });
  if (reply && "error" in reply) throw new (reply.isInputError ? InputError : Error)(reply.error);
  return reply?.answer;
}

/** Gives the sentence that says what was done, or `undefined` if nothing is running on that folder. */
export const sendOrder = (stateFolder: string, order: Order) => ask<string>(stateFolder, { order });

/** Gives `undefined` if nothing is running on that folder. */
export const askForLink = (stateFolder: string, link: "show" | "renew") => ask<Link>(stateFolder, { link });

/** Gives `undefined` if nothing is running on that folder. */
export const askForInputs = (stateFolder: string) => ask<InputStatus[]>(stateFolder, { inputs: true });
