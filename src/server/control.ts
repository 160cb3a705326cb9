import { once } from "node:events";
import { chmod, rm } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { InputError } from "../base/errors.js";
import type { Desk } from "../sensor/desk.js";
import { ORDER } from "../sensor/orders.js";
import type { InputStatus } from "../sensor/status.js";
import { controlSocket, type Link, type Reply } from "./control-socket.js";
import { valid } from "./valid.js";

const QUESTION = z.strictObject({
  order: ORDER.optional(),
  link: z.enum(["show", "renew"]).optional(),
  inputs: z.literal(true).optional(),
});

type Linker = (shouldRenew: boolean) => Promise<Link>;

async function replyTo(
  socket: Socket,
  desk: Desk,
  linker: Linker,
): Promise<Reply<string | Link | readonly InputStatus[]>> {
  try {
    const { order, link, inputs } = valid(
      QUESTION,
      JSON.parse(await text(socket.iterator({ destroyOnReturn: false }))),
    );
    if (inputs) return { answer: desk.status().inputs };
    return { answer: await (order ? desk.follow(order) : linker(link === "renew")) };
  } catch (error) {
    return { error: (error as Error).message, isInputError: error instanceof InputError };
  }
}

/** Answers the commands of client.ts. Gives the function that ends that. */
export async function answerCommands(desk: Desk, linker: Linker): Promise<() => void> {
  const place = controlSocket(desk.store.folder);
  const server = createServer({ allowHalfOpen: true }, async (socket) => {
    socket.unref().on("error", () => socket.destroy());
    socket.end(JSON.stringify(await replyTo(socket, desk, linker)));
  });
  // One that a killed process left. No other is running: the caller holds the folder.
  await rm(place.path, { force: true });
  await once(server.listen(place.path), "listening");
  await chmod(place.path, 0o600);
  return () => {
    server.close();
    place[Symbol.dispose]();
  };
}
