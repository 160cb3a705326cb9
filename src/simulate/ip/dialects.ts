import { ascii, be16, filler, type Payload, padded, zeros } from "../bytes.js";
import type { Dice } from "../dice.js";
import { privatePort } from "./host.js";
import type { Script } from "./tcp.js";

/** The shape of a protocol over TCP: its framing around filler. */
export interface Dialect {
  port(dice: Dice): number;
  /** What opens a session. `name` is the server's name or address. */
  greeting(dice: Dice, name: string): Script;
  /** A request and its answer, of about these sizes. */
  exchange(up: number, down: number, name: string): Script;
}

/** A protocol that asks for a password. No message holds one. */
export interface Login {
  port(dice: Dice): number;
  readonly triesPerConnection: number;
  opening(dice: Dice): Script;
  attempt(dice: Dice, isAccepted: boolean): Script;
}

const text = (line: string) => padded(ascii(line));
const usually = (ports: number[]) => (dice: Dice) => (dice.chance(0.85) ? dice.pick(ports) : privatePort(dice));

const TLS_RECORD_BYTES = 16384;
const TLS_TAG_BYTES = 17;

function tlsRecords(bytes: number): Payload[] {
  const records = [];
  for (let left = Math.round(bytes); left > 0; left -= TLS_RECORD_BYTES) {
    const length = Math.min(left, TLS_RECORD_BYTES) + TLS_TAG_BYTES;
    records.push(padded([23, 3, 3, ...be16(length)], 5 + length));
  }
  return records;
}

function tlsHello(type: number, choices: number[], extensions: number[], padding = 0): Payload {
  const body = [3, 3, ...zeros(33), ...choices, ...be16(extensions.length + padding), ...extensions];
  const length = body.length + padding;
  return padded([22, 3, 3, ...be16(length + 4), type, 0, ...be16(length), ...body], 9 + length);
}

export const TLS: Dialect = {
  port: usually([443, 443, 443, 443, 8883]),
  greeting(dice, name) {
    const { length } = name;
    const serverName = [0, 0, ...be16(length + 5), ...be16(length + 3), 0, ...be16(length), ...ascii(name)];
    const padding = dice.size(20, 900);
    const extensions = [...serverName, 0, 43, 0, 3, 2, 3, 4, 0, 21, ...be16(padding)];
    return [
      [tlsHello(1, [0, 2, 0x13, 1, 1, 0], extensions, padding)],
      [tlsHello(2, [0x13, 1, 0], [0, 43, 0, 2, 3, 4]), ...tlsRecords(dice.size(150, 6000))],
      tlsRecords(dice.size(36, 1500)),
      [],
    ];
  },
  exchange: (up, down) => [tlsRecords(up), tlsRecords(down)],
};

/** The same turns inside TLS. */
export const sealed = (script: Script): Script =>
  script.map((turn) => turn.flatMap(({ length }) => tlsRecords(length)));

export const overTls = (login: Login, port: number): Login => ({
  ...login,
  port: () => port,
  opening: (dice) => [...TLS.greeting(dice, "device"), ...sealed(login.opening(dice))],
  attempt: (dice, isAccepted) => sealed(login.attempt(dice, isAccepted)),
});

function withBody(lines: string, bodyBytes: number): Payload {
  const length = Math.round(bodyBytes);
  const type = length > 0 ? "Content-Type: application/octet-stream\r\n" : "";
  const head = ascii(`${lines}\r\n${type}Content-Length: ${length}\r\n\r\n`);
  return padded(head, head.length + length);
}

/** Requests shorter than this are a GET, whose path makes up the size. */
const LONGEST_GET = 300;

function httpRequest(bytes: number, name: string): Payload {
  if (bytes > LONGEST_GET) return withBody(`POST / HTTP/1.1\r\nHost: ${name}`, bytes);
  return text(`GET /${"x".repeat(bytes)} HTTP/1.1\r\nHost: ${name}\r\n\r\n`);
}

export const HTTP: Dialect = {
  port: usually([80, 80, 80, 8080]),
  greeting: () => [],
  exchange: (up, down, name) => [[httpRequest(up, name)], [withBody("HTTP/1.1 200 OK", down)]],
};

function mqttPacket(type: number, head: number[], fillerBytes = 0): Payload {
  const fixed = [type];
  let left = head.length + Math.round(fillerBytes);
  for (; left > 127; left >>>= 7) fixed.push((left & 127) | 128);
  return padded([...fixed, left, ...head], fixed.length + 1 + head.length + Math.round(fillerBytes));
}

const mqttText = (value: string) => [...be16(value.length), ...ascii(value)];

function mqttConnect(dice: Dice, returnCode: number): Script {
  const [client, user, password] = [dice.token(dice.whole(4, 23)), dice.whole(3, 12), dice.whole(4, 32)];
  const fields = [client, "x".repeat(user), "x".repeat(password)].flatMap(mqttText);
  const connect = mqttPacket(0x10, [...mqttText("MQTT"), 4, 0xc2, 0, 60, ...fields]);
  return [[connect], [mqttPacket(0x20, [0, returnCode])]];
}

const MQTT_TOPIC = mqttText("state");
/** Exchanges no larger than this are a ping. */
export const MQTT_PING_BYTES = 2;

export const MQTT_FAREWELL: Script = [[mqttPacket(0xe0, [])], []];

export const MQTT: Dialect = {
  port: usually([1883]),
  greeting: (dice) => mqttConnect(dice, 0),
  exchange(up, down) {
    if (up <= MQTT_PING_BYTES) return [[mqttPacket(0xc0, [])], [mqttPacket(0xd0, [])]];
    if (down > 2 * up) return [[], [mqttPacket(0x30, MQTT_TOPIC, down)]];
    if (down === 0) return [[mqttPacket(0x30, MQTT_TOPIC, up)], []];
    return [[mqttPacket(0x32, [...MQTT_TOPIC, 0, 1], up)], [mqttPacket(0x40, [0, 1])]];
  },
};

/** A vendor's own protocol. */
export const OPAQUE: Dialect = {
  port: privatePort,
  greeting: (dice) => [[filler(dice.size(4, 300))], dice.chance(0.7) ? [filler(dice.size(2, 300))] : []],
  exchange: (up, down) => [up > 0 ? [filler(up)] : [], down > 0 ? [filler(down)] : []],
};

const SSH_IGNORE = 2;
const SSH_KEY_OFFER = 20;
const SSH_NEW_KEYS = padded([0, 0, 0, 12, 10, 21], 16);

/** An offer of algorithms, whose first list of names is filler and whose other nine are empty (RFC 4253, 7.1). */
function sshKeyOffer(blocks: number): Payload {
  const length = 8 * blocks + 4;
  const names = ascii("x".repeat(length - 69));
  return padded([0, 0, ...be16(length), 6, SSH_KEY_OFFER, ...zeros(18), ...be16(names.length), ...names], length + 4);
}

/** Stands in for a step of the key exchange. */
function sshIgnore(blocks: number): Payload {
  const length = 8 * blocks + 4;
  return padded([0, 0, ...be16(length), 6, SSH_IGNORE, 0, 0, ...be16(length - 12)], length + 4);
}

const sshPacket = (bytes: number) => (bytes > 0 ? [filler(20 + 16 * Math.ceil(bytes / 16))] : []);

export const SSH_LOGIN: Login = {
  port: usually([22]),
  triesPerConnection: 6,
  opening: (dice) => [
    [text(`SSH-2.0-${dice.word()}\r\n`)],
    [text(`SSH-2.0-${dice.word()}\r\n`)],
    [sshKeyOffer(dice.whole(25, 180))],
    [sshKeyOffer(dice.whole(40, 135))],
    [sshIgnore(dice.whole(5, 60))],
    [sshIgnore(dice.whole(30, 140)), SSH_NEW_KEYS],
    [SSH_NEW_KEYS, ...sshPacket(20)],
    sshPacket(20),
  ],
  attempt: (dice, isAccepted) => [sshPacket(dice.whole(40, 130)), sshPacket(isAccepted ? 8 : dice.whole(20, 60))],
};

export const SSH: Dialect = {
  port: SSH_LOGIN.port,
  greeting: (dice) => [...SSH_LOGIN.opening(dice), ...SSH_LOGIN.attempt(dice, true)],
  exchange: (up, down) => [sshPacket(up), sshPacket(down)],
};

const typed = (dice: Dice, before = "") => [text(`${before}${"x".repeat(dice.whole(3, 14))}\r\n`)];

export const TELNET_LOGIN: Login = {
  port: (dice) => dice.pick([23, 23, 23, privatePort(dice)]),
  triesPerConnection: 3,
  opening: (dice) => [[], [text(`${dice.word()} login: `)]],
  attempt: (dice, isAccepted) => [
    typed(dice),
    [text("Password: ")],
    typed(dice),
    [text(isAccepted ? "\r\n# " : "\r\nLogin incorrect\r\nlogin: ")],
  ],
};

export const FTP_LOGIN: Login = {
  port: () => 21,
  triesPerConnection: 3,
  opening: (dice) => [[], [text(`220 ${dice.word()}\r\n`)]],
  attempt: (dice, isAccepted) => [
    typed(dice, "USER "),
    [text("331 Password required\r\n")],
    typed(dice, "PASS "),
    [text(isAccepted ? "230 Logged in\r\n" : "530 Login incorrect\r\n")],
  ],
};

export const MQTT_LOGIN: Login = {
  port: () => 1883,
  triesPerConnection: 1,
  opening: () => [],
  attempt: (dice, isAccepted) => mqttConnect(dice, isAccepted ? 0 : dice.pick([4, 5])),
};

export const HTTP_LOGIN: Login = {
  port: HTTP.port,
  triesPerConnection: 10,
  opening: () => [],
  attempt: (dice, isAccepted) => [
    [httpRequest(dice.size(100, 600), "device")],
    [withBody(isAccepted ? "HTTP/1.1 200 OK" : "HTTP/1.1 401 Unauthorized", dice.size(20, isAccepted ? 9000 : 600))],
  ],
};

export const RTSP_LOGIN: Login = {
  port: () => 554,
  triesPerConnection: 4,
  opening: () => [],
  attempt: (dice, isAccepted) => [
    [text(`DESCRIBE rtsp://camera/${"x".repeat(dice.whole(40, 250))} RTSP/1.0\r\nCSeq: 1\r\n\r\n`)],
    [text(`RTSP/1.0 ${isAccepted ? "200 OK" : "401 Unauthorized"}\r\nCSeq: 1\r\n\r\n`)],
  ],
};

export const MODBUS_PORT = 502;

function modbusMessage(transaction: number, unit: number, body: number[], dataBytes = 0): Payload[] {
  const head = [...be16(transaction), 0, 0, ...be16(1 + body.length + dataBytes), unit, ...body];
  return [padded(head, head.length + dataBytes)];
}

/** Reads (functions 3 and 4) or writes (16) registers. A refusal is the exception "illegal data address". */
export function modbusCall(id: number, unit: number, code: number, first: number, count: number, isRefused = false) {
  const span = [code, ...be16(first), ...be16(count)];
  const withData = (head: number[]) => modbusMessage(id, unit, [...head, 2 * count], 2 * count);
  const request = code === 16 ? withData(span) : modbusMessage(id, unit, span);
  if (isRefused) return [request, modbusMessage(id, unit, [code | 128, 2])];
  return [request, code === 16 ? modbusMessage(id, unit, span) : withData([code])];
}
