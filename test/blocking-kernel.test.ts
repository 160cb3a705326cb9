// What the rules do to real packets, with the real nft on a gateway between namespaces.
import { mkdirSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { MAIN } from "./support/command.js";
import { arrivals, attack, countermeasuresIn, FIREWALL_NEEDS, forged } from "./support/countermeasures.js";
import { GATEWAY, GatewayNetwork, HOSTS, stop } from "./support/namespaces.js";
import { describeNeeding } from "./support/needs.js";
import { pcap } from "./support/packets.js";
import { scratchFolder } from "./support/scratch.js";
import { scanFrames } from "./support/watching.js";

const { attacker, bystander, device, camera, resolver } = HOSTS;
const LAN = { kind: "interface", interfaces: ["lan"] };

describeNeeding([...FIREWALL_NEEDS, "setpriv"], "blocks in the kernel", () => {
  const scratch = scratchFolder();
  const network = new GatewayNetwork();
  const inKernel = () => Object.keys(network.blocksIn("gateway")).sort();
  const blocks = (...words) => network.run("gateway", [process.execPath, MAIN, "blocks", ...words, "--state", state]);
  let call;
  let state;

  beforeAll(async () => {
    network.open();
    for (const host of ["device", "camera", "resolver"]) network.reaches(host, bystander.ip);
    call = await countermeasuresIn(network, "gateway");
  });
  beforeEach(({ task }) => {
    state = scratch(task.id);
    return call("open", state, { mode: "on" });
  });
  afterAll(() => network.close());

  async function talk(host, to, address, port) {
    const serve = `require("net").createServer((s) => s.pipe(s)).listen(${port}, () => console.log("up"))`;
    const server = await network.start(to, [process.execPath, "-e", serve], /up/);
    const ask = `const s = require("net").connect(${port}, "${address}", () => console.log("up")); process.stdin.pipe(s).pipe(process.stdout)`;
    const client = await network.start(host, [process.execPath, "-e", ask], /up/);
    return { client, end: () => Promise.all([stop(client), stop(server)]) };
  }

  it.each(["ip", "ip6"])("stop an %s address at the gateway and beyond it, and nobody else", async (family) => {
    const response = await call("respond", attack(attacker[family], device[family]), LAN);
    expect(response).toMatchObject({ action: "block", outcome: "blocked" });
    for (const goal of [device[family], GATEWAY.wan[family]]) {
      expect([network.reaches("attacker", goal), network.reaches("bystander", goal)]).toEqual([false, true]);
    }
    await call("lift", response.block);
    expect(network.reaches("attacker", device[family])).toBe(true);
    expect(network.run("gateway", "nft list ruleset").stdout).toBe("");
  });

  const watch = (...words) => {
    const config = scratch("on.yaml", "blocking:\n  mode: on");
    return network.run("gateway", [process.execPath, MAIN, "watch", "--config", config, ...words]);
  };

  it("outlast a recording that is played with the same settings, or on the same folder", async () => {
    await call("block", { target: attacker.ip });
    await call("close");
    const read = ["--read", scratch("scan.pcap", pcap(scanFrames(0)))];
    expect([watch(...read).status, inKernel()]).toEqual([0, [attacker.ip]]);
    const { status } = network.run("gateway", [process.execPath, MAIN, "watch", ...read, "--state", state]);
    expect([status, inKernel()]).toEqual([0, [attacker.ip]]);
    expect([blocks("lift", attacker.ip).status, inKernel()]).toEqual([0, []]);
  });

  it("outlast a sensor that is refused the page's port", async () => {
    await call("block", { target: attacker.ip });
    await call("close");
    const hold = 'require("net").createServer().listen(8470, "127.0.0.1", () => console.log("up"))';
    const holder = await network.start("gateway", [process.execPath, "-e", hold], /up/);
    const { stderr } = watch("--zep", "127.0.0.1:0", "--state", scratch("second"));
    await stop(holder);
    expect([stderr, inKernel()]).toEqual([expect.stringContaining("another program"), [attacker.ip]]);
  });

  it("leave their old table if it is renamed across a restart", async () => {
    await call("block", { target: attacker.ip });
    await call("open", state, { mode: "on", table: "greywatch2" });
    expect(network.run("gateway", "nft list tables").stdout).toBe("table inet greywatch2\n");
    await call("lift", attacker.ip);
    expect(network.run("gateway", "nft list ruleset").stdout).toBe("");
  });

  it("cut a connection that was open, though the host's own firewall accepts it, and leave that firewall alone", async () => {
    const rules = "chain pass { type filter hook forward priority -100; ct state established accept; }";
    network.run("gateway", ["nft", `table inet filter { ${rules}; }`]);
    const theirs = network.run("gateway", "nft list table inet filter").stdout;
    const { client, end } = await talk("attacker", "device", device.ip, 7000);
    client.stdin.write("before\n");
    await expect.poll(() => client.printed).toContain("before");
    const { block } = await call("respond", attack(attacker.ip, device.ip), LAN);
    client.stdin.write("after\n");
    await sleep(400);
    expect(client.printed).not.toContain("after");
    await call("lift", block);
    await expect.poll(() => client.printed, { timeout: 10_000 }).toContain("after");
    expect(theirs).toContain("established");
    expect(network.run("gateway", "nft list ruleset").stdout).toBe(theirs);
    network.run("gateway", "nft flush ruleset");
    await end();
  });

  it("keep a young connection to the SSH port, but not its host; an older one spares the host", async () => {
    const { client, end } = await talk("attacker", "gateway", GATEWAY.wan.ip, 22);
    const { id } = await call("block", { target: attacker.ip });
    client.stdin.write("still here\n");
    await expect.poll(() => client.printed).toContain("still here");
    expect(network.reaches("attacker", GATEWAY.wan.ip)).toBe(false);
    await call("lift", id);
    await call("open", scratch("later"), { mode: "on" });
    expect((await call("respond", attack(attacker.ip, device.ip), LAN)).why).toContain("an operator is logged in");
    await end();
  });

  it("take whole ranges, and each block that overlaps another ends at its own time", async () => {
    await call("block", { target: "198.51.100.77/26" }, 600);
    await call("block", { target: "198.51.100.64/28" }, 366 * 86400);
    await call("block", { target: "198.51.100.128/26" }, 60);
    await call("block", { target: "2001:DB8::0066/124" }, 60);
    expect(network.blocksIn("gateway")).toEqual({
      "198.51.100.64/26": expect.closeTo(595, -1.1),
      "198.51.100.64/28": expect.closeTo(366 * 86400 - 5, -1.1),
      "198.51.100.128/26": expect.closeTo(55, -1.1),
      "2001:db8::60/124": expect.closeTo(55, -1.1),
    });
    await call("lift", "198.51.100.64/28");
    expect([device.ip, device.ip6].map((goal) => network.reaches("attacker", goal))).toEqual([false, false]);
    expect(network.reaches("bystander", device.ip)).toBe(true);
  });

  it("quarantine a device under any address, and leave it DHCP", async () => {
    const response = await call("respond", forged(resolver.ip, camera.mac, bystander.ip), LAN);
    expect(response).toMatchObject({ action: "quarantine", outcome: "blocked" });
    expect(inKernel()).toEqual([camera.mac]);
    const underAnotherName = `-c 3 -i u1000 -s 68 -k -a ${device.ip} ${bystander.ip}`;
    expect(arrivals(network, "camera", "bystander", 67, underAnotherName)).toBe(0);
    expect(arrivals(network, "camera", "gateway", 67, `-c 3 -i u1000 -s 68 -k ${GATEWAY.lan.ip}`)).toBe(3);
    expect([network.reaches("camera", bystander.ip6), network.reaches("resolver", bystander.ip)]).toEqual([
      false,
      true,
    ]);
  });

  it("let a limited address through at the rate that is set", async () => {
    await call("reload", { mode: "on", actions: { scan: "rate-limit" }, packetsPerSecond: 5 });
    expect((await call("respond", attack(attacker.ip, device.ip), LAN)).outcome).toBe("limited");
    const passed = arrivals(network, "attacker", "device", 5000, `-c 300 -i u100 ${device.ip}`);
    expect(passed).toBeGreaterThanOrEqual(5);
    expect(passed).toBeLessThan(50);
    expect(arrivals(network, "bystander", "device", 5000, `-c 300 -i u100 ${device.ip}`)).toBe(300);
  });

  it.each(["flush ruleset", "flush table inet greywatch"])("come back after `%s`, for the time left", async (order) => {
    await call("block", { target: attacker.ip }, 100);
    const blockedAt = performance.now();
    network.run("gateway", `nft ${order}`);
    await expect.poll(() => network.reaches("attacker", device.ip), { timeout: 15_000, interval: 500 }).toBe(false);
    const left = 100 - (performance.now() - blockedAt) / 1000;
    expect(network.blocksIn("gateway")[attacker.ip]).toBeLessThan(left + 1);
  });

  it("come back when the sensor starts on an empty firewall", async () => {
    await call("block", { target: attacker.ip }, 100);
    await call("close");
    expect(inKernel()).toEqual([attacker.ip]);
    network.run("gateway", "nft flush ruleset");
    await call("open", state, { mode: "on" });
    expect(inKernel()).toEqual([attacker.ip]);
  });

  it("go when the settings no longer call for them", async () => {
    for (const target of [attacker.ip, bystander.ip]) await call("block", { target });
    await call("reload", { mode: "on", allow: bystander.ip });
    expect(inKernel()).toEqual([attacker.ip]);
    await call("reload", {});
    expect([inKernel(), await call("stored")]).toEqual([[], []]);
  });

  it("stop traffic between two ports of a bridge", async () => {
    network.configure("switch", "address add 192.168.77.2/24 dev lan");
    network.tune("switch", "bridge/bridge-nf-call-iptables", 0);
    for (const { ip } of [camera, device]) network.reaches("switch", ip);
    const onSwitch = await countermeasuresIn(network, "switch");
    await onSwitch("open", scratch("switch"), { mode: "on" });
    for (const incident of [attack(camera.ip, device.ip), forged(resolver.ip, camera.mac, device.ip)]) {
      const { outcome, block } = await onSwitch("respond", incident, { kind: "interface", interfaces: ["camera-lan"] });
      expect(outcome).toBe("blocked");
      expect([network.reaches("camera", device.ip), network.reaches("resolver", device.ip)]).toEqual([false, true]);
      expect(arrivals(network, "camera", "resolver", 67, "-c 3 -i u1000 -s 68 -k -I wire 255.255.255.255")).toBe(3);
      await onSwitch("lift", block);
      await onSwitch("open", scratch(block), { mode: "on" });
    }
    expect(network.reaches("camera", device.ip)).toBe(true);
  });

  it("are never called for in a dry run", async () => {
    mkdirSync(scratch("spy"));
    writeFileSync(scratch("spy/nft"), `#!/bin/sh\necho called >> ${scratch("calls", "")}\n`, { mode: 0o755 });
    const spied = await countermeasuresIn(network, "gateway");
    await spied("setPath", scratch("spy"));
    await spied("open", scratch("dry"), {});
    const response = await spied("respond", attack(attacker.ip, device.ip), LAN);
    expect(response).toMatchObject({
      outcome: "dry-run",
      why: `Dry run: ${attacker.ip} would have been blocked for 60 min.`,
    });
    await spied("block", { target: bystander.ip });
    await spied("lift", bystander.ip);
    expect(await spied("stored")).toMatchObject([{ target: attacker.ip, outcome: "dry-run" }]);
    const calls = () => network.run("gateway", ["cat", scratch("calls")]).stdout;
    expect(calls()).toBe("");
    await spied("reload", { mode: "on" });
    expect(calls()).toContain("called");
  });

  it("are not claimed when nft is not permitted", async () => {
    const weak = await countermeasuresIn(network, "gateway", "setpriv", "--bounding-set=-net_admin");
    await weak("open", scratch("weak"), { mode: "on" });
    expect(await weak("problems")).toEqual([expect.stringContaining("CAP_NET_ADMIN")]);
    expect(await weak("respond", attack(attacker.ip, device.ip), LAN)).toMatchObject({ outcome: "failed" });
    expect([await weak("stored"), inKernel()]).toEqual([[], []]);
  });

  it("are listed, added and lifted by the command while the sensor is dead", async () => {
    await call("spare", [bystander.ip]);
    const { block } = await call("respond", attack(attacker.ip, device.ip), LAN);
    await call("close");
    expect(blocks("add", "203.0.113.9/24", "--for", "2h").stdout).toBe("203.0.113.0/24 is blocked for 2 h.\n");
    expect(inKernel()).toEqual([attacker.ip, "203.0.113.0/24"]);
    expect(blocks().stdout).toMatch(new RegExp(`${block} +${attacker.ip} +block +blocked +60 min +Scan: `));
    expect(blocks("add", bystander.ip)).toMatchObject({ status: 2, stderr: expect.stringContaining("sends to") });
    expect(blocks("lift", block).status).toBe(0);
    expect(JSON.parse(blocks("--json").stdout).blocks.map(({ target }) => target)).toEqual(["203.0.113.0/24"]);
    await call("open", state, { mode: "on" });
    expect(inKernel()).toEqual(["203.0.113.0/24"]);
  });
});
