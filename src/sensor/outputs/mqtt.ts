import type { IClientOptions } from "mqtt";
import { z } from "zod";
import { hostOf } from "../../base/hosts.js";
import { readTls } from "../../base/pem-files.js";
import { Broker } from "./broker.js";
import { jsonLine, messageOf } from "./events.js";
import { discovery, states } from "./home-assistant.js";
import { defineKind, shortDigestOf } from "./kind.js";
import { serverUrl, TLS, tlsNeeds } from "./server-settings.js";
import { wishSettings } from "./wishes.js";

const PORTS = { mqtt: 1883, mqtts: 8883, ws: 80, wss: 443 };

const topicName = z
  .string()
  .regex(
    /^(?!\$)[^#+\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}]{1,200}(?<!\/)$/u,
    "Give a topic such as home/greywatch, with no +, #, first $ or last /.",
  );

const secret = z.string("Put it in quotes.").optional();

const SETTINGS = z
  .strictObject({
    url: serverUrl(Object.keys(PORTS), "mqtt://192.168.1.5:1883").describe("The broker."),
    username: secret.describe("The user's name, unless the URL has it."),
    password: secret.describe("The password, unless the URL has it."),
    topic: topicName.optional().describe("What its topics begin with. By default, greywatch/ and the sensor's name."),
    clientId: z.string().min(1).optional().describe("By default, made from the topic."),
    homeAssistant: z
      .union([z.boolean(), topicName])
      .default(false)
      .describe("Announce the sensor to Home Assistant: true, or its discovery prefix if that was changed."),
    tls: TLS,
    ...wishSettings("warnings", "new-device", "summary"),
  })
  .check(tlsNeeds("mqtts", "wss"))
  .refine(({ url, username, password }) => {
    const inUrl = URL.canParse(url) ? new URL(url) : undefined;
    return !(password ?? inUrl?.password) || (username ?? inUrl?.username);
  }, "A password needs a username.");

/** One level of a topic, and a node id for Home Assistant. Names that differ stay different. */
const asLevel = (name: string) =>
  /^[\w-]+$/.test(name) ? name : `${name.replace(/[^\w-]+/g, "_")}_${shortDigestOf(name).slice(0, 6)}`;

/** Topics come from the settings alone. */
export const mqtt = defineKind("MQTT brokers.", "url", SETTINGS, (settings, sensor) => {
  const url = new URL(settings.url);
  const protocol = url.protocol.slice(0, -1) as keyof typeof PORTS;
  const [host, port] = [hostOf(url), Number(url.port || PORTS[protocol])];
  const base = settings.topic ?? `greywatch/${asLevel(sensor)}`;
  const status = { topic: `${base}/status`, retain: true };
  const prefix = settings.homeAssistant === true ? "homeassistant" : settings.homeAssistant;
  const password = settings.password ?? (decodeURIComponent(url.password) || undefined);

  async function options(): Promise<IClientOptions> {
    const tls = await readTls(settings.tls);
    return {
      ...{ protocol, host, hostname: host, port, path: url.pathname + url.search, ...tls, wsOptions: tls, password },
      username: settings.username ?? (decodeURIComponent(url.username) || undefined),
      // The same each time, so that the will of a dead connection never comes after the "online" of the next.
      clientId: settings.clientId ?? `greywatch${shortDigestOf(`${base} ${settings.name}`).slice(0, 14)}`,
      keepalive: 30,
      will: { ...status, payload: Buffer.from("offline"), qos: 1 },
    };
  }

  const announcements = prefix ? discovery(prefix, base, `greywatch_${asLevel(sensor)}`, sensor) : [];
  const broker = new Broker(options, [...announcements, { ...status, payload: "online" }]);
  return {
    address: `${host} ${port} ${base}`,
    host,
    mostAtOnce: 1,
    rehearse: () => readTls(settings.tls),
    open(onLost) {
      broker.onLost = onLost;
      return broker.connect();
    },
    send([{ news }]) {
      const message = messageOf(news, sensor);
      const event = { topic: `${base}/${message.kind}s`, payload: jsonLine(message.event) };
      return broker.publish([event, ...(prefix ? states(base, message) : [])]);
    },
    close: async () => broker.close(),
  };
});
