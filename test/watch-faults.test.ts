import { spawnSync } from "node:child_process";
import { MAIN } from "./support/command.js";
// What a sensor must live through, or leave whole: its own death, a full disk, a clock that jumps and a rival.

import { once } from "node:events";
import { appendFileSync, chmodSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished, vi } from "vitest";
import { wallTime } from "../src/base/clock.js";
import { Random } from "../src/base/random.js";
import { OWN } from "../src/sensor/records.js";
import { STORE_FILE } from "../src/sensor/store/connect.js";
import { Database } from "../src/sensor/store/database.js";
import { Store } from "../src/sensor/store/store.js";
import { describeNeeding } from "./support/needs.js";
import { pcap, START } from "./support/packets.js";
import { scratchFolder } from "./support/scratch.js";
import {
  ATTACKER,
  jsonLines,
  scanFrames,
  scanLines,
  setClock,
  soon,
  statusFrom,
  watchCommand,
  watching,
  ZEEK_HEADER,
} from "./support/watching.js";

const file = scratchFolder();
const PCAP_HEADER = 24;

/** Forty scanners, one every 50 ms at a pace of 40. Each run has them at another time, and so under other ids. */
const SCANS = pcap(
  Array.from({ length: 40 }, (_, scanner) => scanFrames(2 * scanner, `192.168.2.${scanner + 1}`)).flat(),
);
function scansOfRun(run: number) {
  const copy = Buffer.from(SCANS);
  for (let at = PCAP_HEADER; at < copy.length; at += 16 + copy.readUInt32BE(at + 8))
    copy.writeUInt32BE(copy.readUInt32BE(at) + 1000 * run, at);
  return copy;
}

/** Kills a sensor again and again on one folder, and gives how many incidents its outputs have shown. */
async function killRepeatedly(name: string, seed: number, times: number) {
  const [state, eve] = [file(name), file(`${name}.eve`, "")];
  const config = file(`${name}.yaml`, `outputs:\n  eve: {path: ${eve}, incidents: [open, update, close]}`);
  const random = new Random(seed);
  const shown = new Set<string>();
  for (let run = 0; run < times; run++) {
    const read = file(`${name}.pcap`, scansOfRun(run));
    const sensor = watchCommand([
      "--read",
      read,
      "--pace",
      "40",
      "--stay",
      "--state",
      state,
      "--config",
      config,
      "--json",
    ]);
    // One in five dies as it starts, and the others among their own alerts: the first lines may repeat a dead sensor's.
    const hasAlerted = () => sensor.alerts().some(({ greywatch }) => !shown.has(greywatch.id));
    while (run % 5 > 0 && !hasAlerted() && sensor.child.exitCode === null)
      await Promise.race([once(sensor.child.stdout, "data"), sensor.closed]);
    await sleep(random.below(run % 5 > 0 ? 300 : 500));
    sensor.child.kill("SIGKILL");
    expect([await sensor.closed, sensor.child.signalCode], sensor.printed.stderr).toEqual([null, "SIGKILL"]);
    for (const { greywatch } of [...sensor.alerts(), ...jsonLines(readFileSync(eve, "utf8"))])
      if (greywatch.class) shown.add(greywatch.id);
    // Every other time it is the next sensor that finds the store as the dead one left it.
    if (run % 2 === 1 || !existsSync(`${state}/${STORE_FILE}`)) continue;
    using store = new Store(state);
    expect([...shown].filter((id) => !store.incidents.get({ sensor: OWN, id }))).toEqual([]);
  }
  return { state, shown };
}

it("after kill -9 at 50 random moments, the store opens and holds every incident that an output has shown", async () => {
  for (const { state, shown } of await Promise.all([killRepeatedly("one", 1, 25), killRepeatedly("two", 2, 25)])) {
    expect(shown.size).toBeGreaterThanOrEqual(20);
    const { sensor, close } = await watching(state, { inputs: { zeek: file("empty.log", "") } });
    await soon(() => sensor.store.incidents.count({ isOpen: true })).toBe(0);
    expect(sensor.store.incidents.list().items.map(({ id }) => id)).toEqual(expect.arrayContaining([...shown]));
    await close();
    using database = new Database(`${state}/${STORE_FILE}`);
    expect(database.value("PRAGMA integrity_check")).toBe("ok");
  }
}, 600_000);

it("a second sensor on the same folder is refused, and leaves the first alone", async () => {
  const zeek = file("first.log", ZEEK_HEADER);
  const first = await watching(file("shared"), { inputs: { zeek } });
  const second = watchCommand(["--zeek", zeek, "--state", file("shared")]);
  expect(await second.closed).toBe(2);
  expect(second.printed.stderr).toMatch(/^greywatch: Another greywatch is using .*shared\. Stop it/);
  appendFileSync(zeek, scanLines(wallTime()));
  await soon(() => first.incidents("open")).toHaveLength(1);
});

describeNeeding(["network namespaces, as root"], "a full disk", () => {
  it("leaves detection running, with the cause in the log and on the page, and loses no alert", async () => {
    const [disk, zeek] = [file("disk"), file("full.log", ZEEK_HEADER)];
    mkdirSync(disk);
    const mount = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o size=12m none "$0" && exec "$@"', disk];
    const sensor = watchCommand(["--zeek", zeek, "--state", `${disk}/state`, "--json"], mount);
    await soon(() => sensor.printed.stderr).toContain("Watching");
    const filler = `/proc/${sensor.child.pid}/root${disk}/filler`;
    const fill = () => expect(() => appendFileSync(filler, Buffer.alloc(12 << 20))).toThrow(/ENOSPC/);
    const scan = (host: number) => appendFileSync(zeek, scanLines(wallTime(), { attacker: `192.168.2.${host}` }));
    const problems = async () => (await statusFrom(sensor.printed.stderr)).problems.map(({ cause }) => cause).join();

    fill();
    scan(1);
    await soon(sensor.alerts).toHaveLength(1);
    expect(await problems()).toMatch(/nearly full/);

    // Now the sensor's reserve is gone too.
    fill();
    scan(2);
    await soon(problems).toMatch(/Cannot write to .*full.*Alerts wait in memory/);
    expect(sensor.printed.stderr).toMatch(/Cannot write to .*full/);
    scan(3);
    await soon(async () => (await statusFrom(sensor.printed.stderr)).totals.flows).toBe(300);
    expect(sensor.alerts()).toHaveLength(1);

    writeFileSync(filler, "");
    await soon(() => sensor.alerts().map(({ src_ip }) => src_ip)).toEqual([1, 2, 3].map((host) => `192.168.2.${host}`));
    sensor.child.kill();
    expect(await sensor.closed).toBe(0);
  });
});

describeNeeding(["network namespaces, as root", "setpriv"], "a store that was left on", () => {
  const PLAY = `greywatch watch --read ${file("scan.pcap", pcap(scanFrames(0)))} --state disk/state --json`;
  const FILL = "cat /dev/zero >> disk/filler 2> /dev/null";
  let disks = 0;

  /** Plays a scan on a small disk of its own, and gives what the last of the further lines prints. */
  function afterScan(...lines: string[]) {
    const cwd = file(`machine-${++disks}`);
    mkdirSync(`${cwd}/disk`, { recursive: true });
    const quiet = ["mount -t tmpfs -o size=12m none disk", PLAY, ...lines.slice(0, -1)].join("\n");
    const script = `greywatch() { $AS "$0" "${MAIN}" "$@"; }\n{ ${quiet}\n} > /dev/null 2>&1\n${lines.at(-1)}`;
    return spawnSync("unshare", ["--mount", "sh", "-c", script, process.execPath], { cwd, encoding: "utf8" });
  }

  it("a disk that has since filled is started on, and stores its alerts", () => {
    expect(afterScan(FILL, `${PLAY} --check && ${PLAY}`)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(ATTACKER),
    });
  });

  it.each(["", "--check"])("a full disk with no reserve is refused in plain words %s", (flag) => {
    const refusal = { status: 2, stderr: expect.stringMatching(/disk of disk.state is full/) };
    expect(afterScan("rm disk/state/reserve", FILL, `${PLAY} ${flag}`)).toMatchObject(refusal);
  });

  it.each([
    ["a full disk", [FILL]],
    ["a read-only disk", ["mount -o remount,ro disk"]],
  ])("%s can be backed up", (_, lines) => {
    expect(afterScan(...lines, "greywatch backup --state disk/state -o copy").stdout).toMatch(/^Copied 1 incident/);
  });

  it("a read-only disk by a crash is backed up with what its log holds", () => {
    const stay = `"$0" "${MAIN}" watch --read ${file("other.pcap", pcap(scanFrames(900, "192.168.1.67")))} --state disk/state --json --stay`;
    const crash = [
      `timeout -s KILL 60 ${stay} > alerts &`,
      "until [ -s alerts ] || ! kill -0 $!; do sleep 0.1; done",
      "kill -KILL -$!; wait",
    ];
    const remount = "for try in $(seq 100); do mount -o remount,ro disk && break; sleep 0.1; done";
    const { stdout } = afterScan(...crash, remount, "test ! -w disk && greywatch backup --state disk/state -o copy");
    expect(stdout).toMatch(/^Copied 2 incidents/);
  });

  it("another user's disk is called so, and not missing", () => {
    const asStranger = ["chown -R 65534 disk/state", "AS='setpriv --bounding-set=-dac_override,-dac_read_search'"];
    expect(afterScan(...asStranger, "greywatch blocks --state disk/state").stderr).toMatch(/is another user's/);
  });
});

/** Stands in for tcpdump, whose packets would bear the kernel's time and not this test's. */
function fakeTcpdump() {
  const stream = file("stream.pcap", pcap([]));
  rmSync(file("bin"), { recursive: true, force: true });
  mkdirSync(file("bin"));
  const script = `#!/bin/sh\n[ "$1" = --version ] && exit\ntrap '' USR1\necho listening on wire >&2\nexec tail -c +1 -s 0.05 -f ${stream}\n`;
  chmodSync(file("bin/tcpdump", script), 0o755);
  vi.stubEnv("PATH", file("bin") + delimiter + process.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  return (attacker: string) =>
    appendFileSync(stream, pcap(scanFrames(wallTime() - START - 0.1, attacker)).subarray(PCAP_HEADER));
}

it("a clock that jumps either way leaves detection running and history whole, and is reported", async () => {
  const scanFrom = fakeTcpdump();
  const { sensor, incidents, notices, logged, link } = await watching(file("clock"), {
    inputs: { interfaces: "wire" },
  });
  const YEAR = 365 * 86400;
  // The same attacker a year off is another incident. Within a minute, the meter would not notice the jump by itself.
  const steps = [
    [YEAR, "192.168.2.1", /forward by 365 days/],
    [-2 * YEAR, "192.168.2.1", /back by 730 days/],
    [-50, "192.168.2.2", /back by 50 s/],
  ] as const;
  for (const [step, [seconds, attacker, words]] of steps.entries()) {
    setClock(wallTime() + seconds);
    await soon(() => notices("fault")[step]?.text).toMatch(words);
    expect(logged.join("\n")).toMatch(words);
    scanFrom(attacker);
    await soon(() => incidents("open")[step]).toMatchObject({ class: "scan", suspect: { address: attacker } });
    expect(Math.abs(incidents("open")[step].firstSeen - wallTime())).toBeLessThan(25);
  }
  expect((await statusFrom(link)).problems).toContainEqual(expect.objectContaining({ part: "clock" }));
  await sensor.store.prune({ seconds: 3600, bytes: 1e9 });
  expect(sensor.store.incidents.count()).toBe(3);
});
