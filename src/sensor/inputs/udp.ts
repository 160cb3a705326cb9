import { createSocket, type Socket } from "node:dgram";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { isIPv6 } from "node:net";
import { listenFault } from "../../base/hosts.js";
import { capitalised, withPort } from "../../base/text.js";
import type { Endpoint } from "../setting-kinds.js";
import type { Input } from "./input.js";

/** The kernel grants no more than net.core.rmem_max. */
const RECEIVE_BYTES = 8 << 20;

/** Linux lists a socket's drops last on its line; elsewhere they go uncounted. */
function dropsOf(socket: Socket): number {
  const { family, port } = socket.address();
  const local = `:${port.toString(16).toUpperCase().padStart(4, "0")}`;
  try {
    const lines = readFileSync(family === "IPv6" ? "/proc/net/udp6" : "/proc/net/udp", "latin1").split("\n");
    const cells = lines.map((line) => line.trim().split(/\s+/)).find((each) => each[1]?.endsWith(local));
    return Number(cells?.at(-1) ?? 0);
  } catch {
    return 0;
  }
}

const EVERYWHERE = "0.0.0.0";

export const udpName = (kind: string, { host = EVERYWHERE, port }: Endpoint) => `${kind} ${withPort(host, port)}`;

export async function bindUdp({ host = EVERYWHERE, port }: Endpoint): Promise<Socket> {
  const socket = createSocket({ type: isIPv6(host) ? "udp6" : "udp4", recvBufferSize: RECEIVE_BYTES });
  await once(socket.bind(port, host), "listening").catch((cause) => {
    socket.close();
    throw new Error(`${capitalised(listenFault(cause))}.`, { cause });
  });
  return socket;
}

/** An input that takes datagrams on a port. */
export abstract class UdpInput implements Input {
  received = 0;
  dropped = 0;
  #place: Endpoint;
  #socket: Socket | undefined;
  /** Datagrams in this beat. Without any, none can have been dropped. */
  #lately = 0;
  #socketDrops = 0;

  constructor(
    private readonly kind: string,
    place: Endpoint,
  ) {
    this.#place = place;
  }

  get name(): string {
    return udpName(this.kind, this.#place);
  }

  protected abstract take(datagram: Buffer, sender: string, port: number): void;

  async open(onLost: (cause: string) => void): Promise<void> {
    const socket = await bindUdp(this.#place);
    this.#socket = socket;
    this.#place = { ...this.#place, port: socket.address().port };
    this.#socketDrops = 0;
    socket.on("error", ({ message }) => void this.close().then(() => onLost(`${message}.`)));
    socket.on("message", (datagram, { address, port }) => {
      this.#lately++;
      try {
        this.take(datagram, address.replace(/^::ffff:(?=\d+\.)/, ""), port);
      } catch (error) {
        socket.emit("error", error);
      }
    });
  }

  beat(_elapsed: number): void {
    if (!this.#socket || this.#lately === 0) return;
    this.#lately = 0;
    const drops = Math.max(this.#socketDrops, dropsOf(this.#socket));
    this.dropped += drops - this.#socketDrops;
    this.#socketDrops = drops;
  }

  async close(): Promise<void> {
    const socket = this.#socket;
    this.#socket = undefined;
    if (socket) await once(socket.close(), "close");
  }
}
