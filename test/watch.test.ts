import { appendFileSync, existsSync, readFileSync, renameSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { wallTime } from "../src/base/clock.js";
import { detectTraffic } from "../src/jobs/detect-traffic.js";
import { greywatch, greywatchJson } from "./support/command.js";
import { describeNeeding, sharedData } from "./support/needs.js";
import { hex, pcap } from "./support/packets.js";
import { scratchFolder } from "./support/scratch.js";
import {
  ATTACKER,
  jsonLines,
  scanFrames,
  scanLines,
  soon,
  watchCommand,
  watching,
  ZEEK_HEADER,
} from "./support/watching.js";

const file = scratchFolder();
const byId = (one, other) => one.id.localeCompare(other.id);
let runs = 0;

async function expectSameAsDetect(read: string, fewest: number) {
  const { sensor, ended, incidents } = await watching(file(`state-${++runs}`), { inputs: { read } });
  await ended;
  const expected = (await detectTraffic([read])).incidents.sort(byId);
  expect(expected.length).toBeGreaterThanOrEqual(fewest);
  expect(sensor.store.incidents.list().items.sort(byId)).toMatchObject(JSON.parse(JSON.stringify(expected)));
  expect(incidents("open")).toHaveLength(expected.length);
}

describe("watch --read finds what detect finds", () => {
  it.each([
    ["home", "90m"],
    ["rpl", "3h"],
  ])("in an invented %s network", async (network, duration) => {
    greywatchJson("simulate", "-o", file("made.pcap"), "--network", network, "--duration", duration, "--nodes", "12");
    await expectSameAsDetect(file("made.pcap"), 4);
  });
});

describeNeeding(["../shared"], "watch --read finds what detect finds in real traffic", () => {
  it.each(["hcrl-dos-synflooding-5-dec.pcap.gz", "slips-ssh-bruteforce.pcap"])("%s", (name) =>
    expectSameAsDetect(sharedData("captures/iot/attack", name), 1),
  );
});

describe("the command", () => {
  it("plays a recording to its end, prints only alerts, and leaves no state behind", () => {
    const capture = file("scan.pcap", pcap(scanFrames(0)));
    process.env.XDG_STATE_HOME = file("xdg");
    expect(greywatchJson("watch", "--read", capture)).toMatchObject({ event_type: "alert", src_ip: ATTACKER });
    const { status, stdout, stderr } = greywatch("watch", "--read", capture);
    expect([status, stdout]).toEqual([0, expect.stringMatching(/^Scan, medium severity\n +Suspect +192\.168\.1\.66/)]);
    expect(jsonLines(stderr).map(({ msg }) => msg)).toContain("Read 200 packets in 100 flows.");
    expect(existsSync(file("xdg"))).toBe(false);
  });

  it.each([
    [/ip_truncated 200/, pcap(scanFrames(0), { snapLength: 30 })],
    [/tcp_truncated 200/, pcap(scanFrames(0), { snapLength: 40 })],
    [/wifi_encrypted 1/, pcap([[0, hex(`0841 0000 ${"02".repeat(18)} 0000 ${"ff".repeat(40)}`)]], { linkType: 105 })],
  ])("says, as detect does, when a recording hides its traffic: %s", (note, capture) => {
    for (const command of [["watch", "--read"], ["detect"]]) {
      expect(greywatch(...command, file("blind.pcap", capture)).stderr).toMatch(note);
    }
  });

  it("checks settings without starting", () => {
    const good = `state: ${file("unmade")}\ninputs:\n  zep: 127.0.0.1:0\npage:\n  listen: 0\n`;
    expect(greywatch("watch", "--check", "--config", file("good.yaml", good))).toMatchObject({ status: 0 });
    expect(existsSync(file("unmade"))).toBe(false);
    expect(
      greywatch("watch", "--check", "--config", file("bad.yaml", `${good}model: ${file("good.yaml")}`)),
    ).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^greywatch: .* is not a greywatch model[^\n]*\n$/),
    });
  });

  it("reloads and reopens its files on SIGHUP, takes a test alert, and stops cleanly on Ctrl-C", async () => {
    const [zeek, eve] = [file("conn.log", ZEEK_HEADER), file("eve.json")];
    const settings = `state: ${file("live")}\ninputs:\n  zeek: ${zeek}\noutputs:\n  eve: ${eve}\n`;
    const config = file("live.yaml", settings);
    const sensor = watchCommand(["--config", config, "--json"]);
    await soon(() => sensor.printed.stderr).toContain("Watching");
    expect(greywatch("test-alert", "--config", config).stdout).toMatch(/^The test alert went to eve .*, stdout/);

    file("live.yaml", `${settings}"x\\e[2J": 1`);
    sensor.child.kill("SIGHUP");
    await soon(() => sensor.printed.stderr).toMatch(/line 6, x\\\\u001b\[2J.*The old settings stay in force/);
    file("live.yaml", `${settings}home: 10.0.0.0/8`);
    renameSync(eve, file("eve.1.json"));
    sensor.child.kill("SIGHUP");
    await soon(() => sensor.printed.stderr).toContain("Reloaded");
    appendFileSync(zeek, scanLines(wallTime()));
    await soon(sensor.alerts).toHaveLength(2);
    sensor.child.kill("SIGINT");
    expect(await sensor.closed).toBe(0);
    const alertsIn = (path: string) => jsonLines(readFileSync(path, "utf8")).filter(({ alert }) => alert);
    expect(alertsIn(file("eve.1.json"))).toMatchObject([{ greywatch: { test: true } }]);
    // An outsider now, and so a step less severe.
    expect(alertsIn(eve)).toMatchObject([{ src_ip: ATTACKER, alert: { severity: 3 } }]);
  });

  it("sends a test alert with no sensor running, and fails if an output does", () => {
    const config = (path: string) => file("idle.yaml", `state: ${file("idle")}\noutputs:\n  eve: ${path}`);
    expect(greywatch("test-alert", "--config", config(file("idle.json"))).status).toBe(0);
    expect(jsonLines(readFileSync(file("idle.json"), "utf8"))).toMatchObject([{ greywatch: { test: true } }]);
    expect(greywatch("test-alert", "--config", config(file(".")))).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/has not reached eve .*not a plain file/),
    });
  });
});
