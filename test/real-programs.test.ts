// Real programs, run between two network namespaces that have no route out, and recorded with tcpdump.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { greywatch, greywatchJson } from "./support/command.js";
import { CLIENT, NamespacePair, SERVER } from "./support/namespaces.js";
import { describeNeeding } from "./support/needs.js";
import { scratchFolder } from "./support/scratch.js";

const PROGRAMS = ["ip", "tcpdump", "nmap", "hping3", "iperf3", "mosquitto", "mosquitto_pub", "mosquitto_passwd"];
const PUBLISH = `mosquitto_pub -h ${SERVER} -t room/heat -u sensor`;
const PASSWORD = "only-for-this-test";

/** Puts a pause before each TCP connection of a capture, so that no test has to wait it out. */
function spaceOut(capture: string, seconds: number) {
  const bytes = readFileSync(capture);
  for (let at = 24, delay = 0; at < bytes.length; at += 16 + bytes.readUInt32LE(at + 8)) {
    const frame = bytes.subarray(at + 16);
    const isSyn = frame.readUInt16BE(12) === 0x800 && frame[23] === 6 && frame[47] === 2;
    if (isSyn) delay += seconds;
    bytes.writeUInt32LE(bytes.readUInt32LE(at) + delay, at);
  }
  writeFileSync(capture, bytes);
}

describeNeeding(["network namespaces, as root", ...PROGRAMS], "detect on real programs", () => {
  const scratch = scratchFolder();
  const pair = new NamespacePair();
  let recordings = 0;

  beforeAll(async () => {
    pair.open();
    execFileSync("mosquitto_passwd", ["-b", "-c", scratch("passwords"), "sensor", PASSWORD]);
    const settings = ["user root", `listener 1883 ${SERVER}`, `password_file ${scratch("passwords")}`];
    // Nobody reads its log while clients run, and a full pipe would stop it.
    settings.push("connection_messages false");
    await pair.start(`mosquitto -c ${scratch("mosquitto.conf", `${settings.join("\n")}\n`)}`, /running/);
    await pair.start(`iperf3 --server --bind ${SERVER} --forceflush`, /listening/);
  });
  afterAll(() => pair.close());

  async function incidentsDuring(action: () => void, pause = 0) {
    const capture = await pair.record(scratch(`${++recordings}.pcap`), action);
    if (pause) spaceOut(capture, pause);
    // An empty recording would have no incidents either.
    expect(greywatchJson("flows", capture, "-o", `${capture}.csv`).packets).toBeGreaterThan(300);
    const { status, stdout, stderr } = greywatch("detect", capture, "--json");
    expect(status, stderr).toBe(0);
    const lines = stdout.split("\n").slice(0, -1);
    const events = lines.map((line) => JSON.parse(line));
    expect(events.filter((event) => event.greywatch.inDoubt)).toEqual([]);
    return events.map((event) => [event.greywatch.class, event.src_ip, event.dest_ip]);
  }

  it.each([
    ["SYN", "-sS -p 1-2000"],
    ["connect", "-sT -p 1-2000"],
    ["UDP", "-sU -p 1-400 --min-rate 400"],
  ])("finds nmap's %s scan", async (_, options) => {
    const incidents = await incidentsDuring(() => {
      expect(pair.run(`nmap -n -Pn --max-retries 0 ${options} ${SERVER}`).stdout).toContain("1 host up");
    });
    expect(incidents).toEqual([["scan", CLIENT, SERVER]]);
  });

  it.each([
    ["SYN", "--syn -p 1883"],
    ["UDP", "--udp -p 5683 --data 200"],
  ])("finds hping3's %s burst", async (_, options) => {
    const incidents = await incidentsDuring(() => {
      expect(pair.run(`hping3 -n -q -c 3000 -i u200 ${options} ${SERVER}`).stderr).toContain("packets transmitted");
    });
    expect(incidents).toEqual([["flood", CLIENT, SERVER]]);
  });

  it("finds failed logins at mosquitto", async () => {
    const incidents = await incidentsDuring(() => {
      for (let guess = 0; guess < 40; guess++) {
        expect(pair.run(`${PUBLISH} -P wrong-${guess} -m 21`).stderr).toContain("not authorised");
      }
    });
    expect(incidents).toEqual([["brute-force", CLIENT, SERVER]]);
  });

  it("finds nothing in a sensor that logs in for a reading every 5 s", async () => {
    const publish = () => expect(pair.run(`${PUBLISH} -P ${PASSWORD} -m 21`).status).toBe(0);
    expect(await incidentsDuring(() => Array.from({ length: 60 }, publish), 5)).toEqual([]);
  });

  it("finds nothing in a large iperf3 transfer", async () => {
    const incidents = await incidentsDuring(() => {
      expect(pair.run(`iperf3 --client ${SERVER} --bytes 500M --bitrate 2G`).status).toBe(0);
    });
    expect(incidents).toEqual([]);
  });

  it("finds nothing in a busy MQTT session", async () => {
    const incidents = await incidentsDuring(() => {
      expect(pair.run(`${PUBLISH} -P ${PASSWORD} -q 1 -m 21 --repeat 10000`).status).toBe(0);
    });
    expect(incidents).toEqual([]);
  });

  it("finds nothing in an MQTT client that connects anew for each message", async () => {
    const incidents = await incidentsDuring(() => {
      for (let message = 0; message < 40; message++) {
        expect(pair.run(`${PUBLISH} -P ${PASSWORD} -m ${message}`).status).toBe(0);
      }
    });
    expect(incidents).toEqual([]);
  });
});
