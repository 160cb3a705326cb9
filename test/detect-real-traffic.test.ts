import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { detectTraffic } from "../src/jobs/detect-traffic.js";
import { describeNeeding, sharedData } from "./support/needs.js";
import { scratchFolder } from "./support/scratch.js";
import { softflowdExports } from "./support/softflowd.js";

const scratch = scratchFolder();
const incidentsOf = async (path: string) => (await detectTraffic([sharedData("captures", path)])).incidents;
const filesIn = (folder: string) => readdirSync(sharedData("captures", folder)).map((file) => `${folder}/${file}`);

describeNeeding(["../shared"], "the built-in model on real traffic", () => {
  it.each([
    ["iot/attack/hcrl-scan-portos-4-dec.pcap", "scan", "192.168.0.15", "192.168.0.24"],
    ["iot/attack/mudscope-ut-1515-portscan.pcap.gz", "scan", "192.168.255.14", "192.168.32.2"],
    ["iot/attack/nfstream-synscan.pcap", "scan", "172.16.0.8", "64.13.134.52"],
    ["logs/zeek-conn-json-vertical-scan.log", "scan", "192.168.1.9", "45.33.32.156"],
    ["iot/attack/slips-ssh-bruteforce.pcap", "brute-force", "147.32.80.40", "147.32.80.37"],
  ])("names the attacker and the victim in %s", async (path, name, suspect, victim) => {
    expect(await incidentsOf(path)).toMatchObject([
      { class: name, inDoubt: undefined, suspect: { address: suspect }, victim: { address: victim } },
    ]);
  });

  it.each([
    ["hcrl-dos-synflooding-3-dec.pcap.gz", "192.168.0.13"],
    ["hcrl-dos-synflooding-4-dec.pcap.gz", "192.168.0.24"],
    ["hcrl-dos-synflooding-5-dec.pcap.gz", "192.168.0.24"],
    ["stopddos-synflood-spoofed.pcap.gz", "10.10.10.10"],
    ["stopddos-udp-amplification-bacnet.pcapng.gz", "10.10.10.1"],
  ])("makes one incident of the flood in %s, and does not accuse its victim", async (file, address) => {
    const incidents = await incidentsOf(`iot/attack/${file}`);
    expect(incidents).toMatchObject([{ class: "flood", victim: { address }, sourceProven: false }]);
    expect(incidents[0].suspect.hosts).toBeGreaterThan(1000);
  });

  it("finds Mirai's floods and its command channel in a Zeek log", async () => {
    const incidents = await incidentsOf("logs/iot23-34-1-conn.log.labeled.gz");
    expect(incidents.length).toBeLessThanOrEqual(8);
    expect(new Set(incidents.map(({ suspect }) => suspect.address))).toEqual(new Set(["192.168.1.195"]));
    expect(incidents.map((incident) => `${incident.class} ${incident.victim.address}`)).toEqual(
      expect.arrayContaining(["flood 123.59.209.185", "flood 71.61.66.148", "beacon 185.244.25.235"]),
    );
  });

  it("finds the same incidents when that log is sorted by time", async () => {
    const path = "logs/iot23-34-1-conn.log.labeled.gz";
    const lines = gunzipSync(readFileSync(sharedData("captures", path)))
      .toString()
      .trim()
      .split("\n");
    const records = lines.filter((line) => line[0] !== "#").sort((one, other) => parseFloat(one) - parseFloat(other));
    const sorted = scratch(
      "conn.log",
      `${[...lines.filter((line) => /^#(?!close)/.test(line)), ...records].join("\n")}\n`,
    );
    const { incidents } = await detectTraffic([sorted]);
    const named = (some) => some.map((incident) => `${incident.class} ${incident.victim.address}`).sort();
    expect(named(incidents)).toEqual(named(await incidentsOf(path)));
    expect(incidents.map(({ reasons }) => reasons[0])).toContain("14,181 flows from one host in 30 s");
  });

  it("raises at most 2 incidents in an ordinary week", async () => {
    expect((await incidentsOf("iot/week-fit.pcap.gz")).length).toBeLessThanOrEqual(2);
  });

  it("raises at most 2 incidents in all the set-ups and protocol samples", async () => {
    const paths = [...filesIn("iot/sentinel"), ...filesIn("iot/protocols"), "iot/attack/mudscope-ut-1510-before.pcap"];
    const incidents = [];
    for (const path of paths) incidents.push(...(await incidentsOf(path)));
    expect(paths.length).toBeGreaterThan(40);
    expect(incidents.length).toBeLessThanOrEqual(2);
  });
});

describeNeeding(["../shared", "softflowd"], "the built-in model on softflowd's exports of real traffic", () => {
  it.each([
    ["nfstream-synscan.pcap", "5", [{ class: "scan", suspect: { address: "172.16.0.8" } }]],
    ["hcrl-scan-portos-4-dec.pcap", "9", [{ class: "scan", suspect: { address: "192.168.0.15" } }]],
    [
      "slips-ssh-bruteforce.pcap",
      "10",
      [{ class: "brute-force", inDoubt: undefined, suspect: { address: "147.32.80.40" } }],
    ],
    ["mudscope-ut-1510-before.pcap", "9", []],
  ])("finds in %s, as version %s, what it finds in the packets", async (name, version, expected) => {
    const datagrams = await softflowdExports(sharedData("captures/iot/attack", name), scratch("pid"), ["-v", version]);
    const { incidents, flows } = await detectTraffic([scratch("exports", Buffer.concat(datagrams))], { netflow: true });
    expect(flows).toBeGreaterThan(50);
    expect(incidents).toMatchObject(expected);
  });
});
