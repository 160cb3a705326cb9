import { createSocket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { connect, isIP, type Socket } from "node:net";
import { z } from "zod";
import { hostOf } from "../../base/hosts.js";
import { readTls } from "../../base/pem-files.js";
import { asAscii, jsonLine, type Message, messageOf } from "./events.js";
import { Exchanges, type Settle } from "./exchanges.js";
import { defineKind } from "./kind.js";
import { serverUrl, TLS, tlsNeeds } from "./server-settings.js";
import { wishSettings } from "./wishes.js";

const FACILITIES = {
  ...{ user: 1, daemon: 3, auth: 4, authpriv: 10 },
  ...{ local0: 16, local1: 17, local2: 18, local3: 19, local4: 20, local5: 21, local6: 22, local7: 23 },
};
/** For news, and for our severities from the worst: informational; critical, warning, notice. */
const LEVELS = [6, 2, 4, 5];
/** What every receiver should take in a datagram (RFC 5426, 3.2), and what rsyslog takes unless told otherwise. */
const MOST_BYTES = { datagram: 2048, stream: 8096 };
/** How long a host has to say that nothing listens on its UDP port. It also spaces the bursts of a backlog. */
const ICMP_MILLISECONDS = 100;

/** How long a server has to turn us away, besides the time that connecting took. */
const GRACE_MILLISECONDS = { tcp: 20, tls: 500 };

const SETTINGS = z
  .strictObject({
    url: serverUrl(["udp", "tcp", "tls"], "udp://192.168.1.5:514").describe("The port is 514, or 6514 for TLS."),
    format: z.enum(["eve", "text"]).default("eve").describe("The message is the EVE event, or a sentence."),
    facility: z
      .enum(Object.keys(FACILITIES) as (keyof typeof FACILITIES)[])
      .default("local0")
      .describe("The syslog facility."),
    framing: z
      .enum(["octet-counting", "newline"])
      .default("octet-counting")
      .describe("How messages are told apart over TCP and TLS."),
    tls: TLS,
    ...wishSettings("warnings", "new-device"),
  })
  .check(tlsNeeds("tls"));

type Settings = z.infer<typeof SETTINGS>;

/** An event that is too long stays JSON: it loses its prose, and then all of ours but the id. */
function fittedEvent({ event, id }: Message, room: number): string {
  const terse = { ...event.greywatch, reasons: undefined, advice: undefined, details: undefined, truncated: true };
  const lines = [event.greywatch, terse].map((greywatch) => jsonLine({ ...event, greywatch }));
  return lines.find((line) => line.length <= room) ?? jsonLine({ ...event, greywatch: { id, truncated: true } });
}

/** RFC 5424. All of it is printable ASCII, so it needs no byte order mark and its length is its octets. */
function syslogLine(message: Message, { facility, format }: Settings, mostBytes: number): string {
  const priority = 8 * FACILITIES[facility] + LEVELS[message.severity ?? 0];
  const time = new Date(message.time * 1000).toISOString();
  const host = message.sensor.replace(/[^!-~]/g, "_").slice(0, 255) || "-";
  const header = `<${priority}>1 ${time} ${host} greywatch - ${message.kind} - `;
  const room = mostBytes - header.length;
  return header + (format === "eve" ? fittedEvent(message, room) : asAscii(message.text).slice(0, room));
}

function sendDatagrams(address: string, port: number, lines: readonly string[], settle: Settle) {
  const socket = createSocket(isIP(address) === 6 ? "udp6" : "udp4").on("error", settle);
  socket.on("connect", () => {
    for (const line of lines) socket.send(line, (error) => error && settle(error));
    setTimeout(settle, ICMP_MILLISECONDS);
  });
  socket.connect(port, address);
  return () => socket.close();
}

/**
 * Syslog has no acknowledgement. But a server that answers our close with its own, and no reset, has read it all.
 * One that will not have us closes just as cleanly, after the handshake, so it gets time to do that first.
 */
function sendAndClose(socket: Socket, isTls: boolean, frames: string, settle: Settle) {
  const start = performance.now();
  let timer: NodeJS.Timeout | undefined;
  let isWritten = false;
  const hangUp = () => settle(new Error("The server closed the connection, and may not trust this sensor"));
  socket.on("error", settle).on("close", hangUp);
  socket.on("end", () => (isWritten ? settle() : hangUp())).resume();
  socket.on(isTls ? "secureConnect" : "connect", () => {
    const grace = (isTls ? GRACE_MILLISECONDS.tls : GRACE_MILLISECONDS.tcp) + performance.now() - start;
    const write = () => {
      socket.write(frames, (error) => {
        isWritten = !error;
      });
      socket.end();
    };
    // After a long turn of detection, a close that has come is heard before this runs.
    timer = setTimeout(() => setImmediate(write), grace);
  });
  return () => {
    clearTimeout(timer);
    socket.destroy();
  };
}

export const syslog = defineKind("Syslog servers.", "url", SETTINGS, (settings, sensor) => {
  const url = new URL(settings.url);
  const host = hostOf(url);
  const [isUdp, isTls] = [url.protocol === "udp:", url.protocol === "tls:"];
  const port = Number(url.port || (isTls ? 6514 : 514));
  const exchanges = new Exchanges();

  async function overUdp(lines: readonly string[]) {
    const addresses = await lookup(host, { all: true });
    // Nothing may tell us of a wrong choice, and receivers listen on IPv4 more often.
    const { address } = addresses.find(({ family }) => family === 4) ?? addresses[0];
    await exchanges.run((settle) => sendDatagrams(address, port, lines, settle));
  }

  async function overStream(lines: readonly string[]) {
    const frames = lines.map((line) => (settings.framing === "newline" ? `${line}\n` : `${line.length} ${line}`));
    const tls = isTls ? await import("node:tls") : undefined;
    const secure = { host, port, servername: isIP(host) ? undefined : host, ...(await readTls(settings.tls)) };
    await exchanges.run((settle) =>
      sendAndClose(tls?.connect(secure) ?? connect(port, host), isTls, frames.join(""), settle),
    );
  }

  return {
    address: `${url.protocol}${host} ${port}`,
    host,
    mostAtOnce: isUdp ? 20 : undefined,
    rehearse: () => readTls(settings.tls),
    send(entries) {
      const mostBytes = isUdp ? MOST_BYTES.datagram : MOST_BYTES.stream;
      const lines = entries.map(({ news }) => syslogLine(messageOf(news, sensor), settings, mostBytes));
      return isUdp ? overUdp(lines) : overStream(lines);
    },
    close: async () => exchanges.close(),
  };
});
