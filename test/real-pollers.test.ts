// Real clients that connect anew for each request, between two network namespaces that have no route out.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, it } from "vitest";
import { detectTraffic } from "../src/jobs/detect-traffic.js";
import { asNetflow, asZeekLog } from "./support/flow-records.js";
import { CLIENT, NamespacePair, SERVER } from "./support/namespaces.js";
import { describeNeeding } from "./support/needs.js";
import { atPace, overSlowLink, quickest, recordRounds } from "./support/rounds.js";
import { scratchFolder } from "./support/scratch.js";

const PROGRAMS = ["ip", "tcpdump", "softflowd", "curl", "openssl", "mosquitto", "mosquitto_pub", "mosquitto_passwd"];
const PASSWORD = "only-for-this-test";
const SERVERS = fileURLToPath(new URL("support/device-servers.js", import.meta.url));

const EACH_SECOND = { period: 1, seconds: 400 };
const EVERY_5_S = { period: 5, seconds: 1500 };
const IN_RUNS = { period: 60, seconds: 1200, calls: 15 };
const MANY_DEVICES = { period: 10, seconds: 120, servers: 25 };

describeNeeding(["network namespaces, as root", ...PROGRAMS], "detect on real pollers", () => {
  const scratch = scratchFolder();
  const pair = new NamespacePair();
  const [key, certificate, passwords] = ["key", "certificate", "passwords"].map((name) => scratch(name));
  let files = 0;

  beforeAll(async () => {
    const request = `req -x509 -newkey rsa:2048 -nodes -subj /CN=device -addext subjectAltName=IP:${SERVER}`;
    execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", certificate], { stdio: "ignore" });
    execFileSync("mosquitto_passwd", ["-b", "-c", passwords, "sensor", PASSWORD]);
    const settings = ["user root", "connection_messages false", `password_file ${passwords}`];
    settings.push(`listener 1883 ${SERVER}`, `listener 8883 ${SERVER}`, `certfile ${certificate}`, `keyfile ${key}`);
    pair.open();
    await pair.start(`mosquitto -c ${scratch("mosquitto.conf", `${settings.join("\n")}\n`)}`, /running/);
    await pair.start([process.execPath, SERVERS, SERVER, key, certificate], /ready/);
  });
  afterAll(() => pair.close());

  const publish = (options: string, password = PASSWORD) =>
    `mosquitto_pub -h ${SERVER} -t room/heat -u sensor -P ${password} -m 21.5 ${options}`.trim();
  const curl = (url: string, options = `-u viewer:${PASSWORD}`) =>
    `curl -sf --noproxy * --cacert ${certificate} -o /dev/null ${options} ${url.replace("HOST", SERVER)}`;
  const exchange = (socket: string, bytes: string) => [
    "bash",
    "-c",
    `exec 3<>/dev/${socket.replace("HOST", SERVER)} && printf '${bytes}' >&3 && dd count=1 <&3`,
  ];

  const record = (commandOf, status: number) =>
    recordRounds(pair, scratch("rounds.pcap"), 6, (round) => expect(pair.run(commandOf(round)).status).toBe(status));

  /** The classes of the incidents in packets, in a Zeek log, in NetFlow 5 or 9, and in IPFIX. */
  async function classesIn(recording, pace) {
    const capture = scratch(`${++files}.pcap`, atPace(recording, pace));
    const exports = [await asNetflow(capture, files % 2 ? 5 : 9), await asNetflow(capture, 10)];
    const classes = [];
    for (const input of [capture, asZeekLog(capture), ...exports]) {
      const { incidents, flows } = await detectTraffic([input], { netflow: exports.includes(input) });
      expect(flows).toBeGreaterThan(250);
      for (const { suspect } of incidents) expect(suspect.address).toBe(CLIENT);
      classes.push(incidents.map((incident) => (incident.inDoubt ? "in doubt" : incident.class)).join());
    }
    return classes;
  }

  it.each([
    ["a reading over MQTT", publish(""), 0, [EACH_SECOND, EVERY_5_S, IN_RUNS]],
    ["an acknowledged reading", publish("-q 1"), 0, [EVERY_5_S]],
    ["a reading over TLS", publish(`-p 8883 --cafile ${certificate}`), 0, [EACH_SECOND, EVERY_5_S, IN_RUNS]],
    ["a broker that is down", publish("-p 1884"), 1, [EACH_SECOND]],
    ["a status page", curl("http://HOST/status"), 0, [EACH_SECOND, EVERY_5_S, MANY_DEVICES]],
    ["a status page over TLS", curl("https://HOST/status"), 0, [EACH_SECOND]],
    ["a page that first asks for a login", curl("http://HOST/", `--anyauth -u viewer:${PASSWORD}`), 0, [EVERY_5_S]],
    ["a camera's snapshot", curl("http://HOST/snapshot"), 0, [EACH_SECOND]],
    ["a health page", curl("http://HOST/health", "-G"), 0, [EVERY_5_S]],
    ["a check that only connects", ["bash", "-c", `: >/dev/tcp/${SERVER}/1883`], 0, [EACH_SECOND, MANY_DEVICES]],
    [
      "Modbus registers",
      exchange("tcp/HOST/502", "\\0\\1\\0\\0\\0\\6\\1\\3\\0\\0\\0\\14"),
      0,
      [EACH_SECOND, EVERY_5_S],
    ],
    ["a CoAP resource", exchange("udp/HOST/5683", "\\100\\1\\0\\7\\264heat"), 0, [EACH_SECOND]],
  ])("finds nothing in prompt calls for %s, and nothing to block in slow ones", async (_, command, status, paces) => {
    const recording = await record(() => command, status);
    for (const pace of paces) {
      expect(await classesIn(quickest(recording), pace), JSON.stringify(pace)).toEqual(["", "", "", ""]);
    }
    const slow = await classesIn(overSlowLink(recording, 0.02), paces[0]);
    expect(slow).toEqual(new Array(4).fill(expect.stringMatching(/^(in doubt)?$/)));
  });

  const guess = (round: number) => "w".repeat(3 + round);

  it("finds guesses at a broker every 5 s in packets, which show the refusals", async () => {
    const [inPackets] = await classesIn(await record((round) => publish("", guess(round)), 5), EVERY_5_S);
    expect(inPackets).toBe("brute-force");
  });

  it.each([
    ["a broker", (round) => publish("", guess(round)), 5],
    ["a web server", (round) => curl("http://HOST/", `-u viewer:${guess(round)}`), 22],
  ])("finds four guesses a second at %s in every kind of input", async (_, commandOf, status) => {
    const classes = await classesIn(await record(commandOf, status), { period: 0.25, seconds: 100 });
    // Where no refusal shows, quick guesses and a flood of requests are the same flows.
    expect(classes).toEqual(new Array(4).fill(expect.stringMatching(/^(brute-force|flood)$/)));
  });
});
