// Who is blocked and who is not, by the routes and neighbours of a real gateway between namespaces.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, beforeEach, expect, it } from "vitest";
import { attack, countermeasuresIn, FIREWALL_NEEDS, forged } from "./support/countermeasures.js";
import { GATEWAY, GatewayNetwork, HOSTS, stop } from "./support/namespaces.js";
import { describeNeeding } from "./support/needs.js";
import { scratchFolder } from "./support/scratch.js";

const { attacker, bystander, device, camera, resolver } = HOSTS;
const LAN = { kind: "interface", interfaces: ["lan"] };
const FAR = "203.0.113.5";

const claim = (ip, mac) => ({ kind: "arp", operation: "reply", time: Date.now() / 1000, ip, mac, frameMac: mac });
const lease = (server, fields = {}) => ({
  kind: "dhcp",
  message: "ack",
  time: 1,
  server,
  routers: [],
  resolvers: [],
  ...fields,
});

describeNeeding(FIREWALL_NEEDS, "countermeasures", () => {
  const scratch = scratchFolder();
  const network = new GatewayNetwork();
  const respond = (incident, origin = LAN) => call("respond", incident, origin);
  const inKernel = () => Object.keys(network.blocksIn("gateway"));
  let call;

  beforeAll(async () => {
    network.open();
    network.useResolver("gateway", scratch("resolv.conf", `search lan\nnameserver ${resolver.ip}\n`));
    // Two routers, one on each side, that lead nowhere.
    network.configure("gateway", `route add default via ${bystander.ip}`, `route add 10.9.0.0/16 via ${device.ip}`);
    for (const { ip, ip6 } of Object.values(HOSTS))
      for (const address of [ip, ip6]) network.reaches("gateway", address);
    network.configure("gateway", "link add mirror up type veth peer name source");
    call = await countermeasuresIn(network, "gateway");
  });
  beforeEach(({ task }) => call("open", scratch(task.id), { mode: "on" }));
  afterAll(() => network.close());

  it.each([
    [GATEWAY.lan.ip, "this host"],
    ["2001:0DB8:0::1", "this host"],
    [bystander.ip, "a gateway"],
    [`::ffff:${resolver.ip}`, "a resolver"],
    [resolver.ip6, "a resolver"],
    ["203.0.113.1", "a server that the sensor sends to"],
    ["203.0.113.2", "an operator is logged in"],
    ["203.0.113.3", "a DHCP server"],
    ["203.0.113.4", "a router"],
    ["203.0.113.130", "the allow-list"],
    [camera.ip, "the allow-list"],
    ["255.255.255.255", "no single host"],
    ["0.0.0.0", "no single host"],
  ])("spare %s as %s, even from the operator", async (address, why) => {
    await call("reload", { mode: "on", allow: ["203.0.113.128/25", camera.mac.replaceAll(":", "-")] });
    await call("spare", ["203.0.113.1"]);
    await call("operatorSeen", "::ffff:203.0.113.2");
    await call("linkEvent", lease("203.0.113.3", { routers: ["203.0.113.4"] }));
    expect(await respond(attack(address, attacker.ip))).toMatchObject({
      outcome: "spared",
      why: expect.stringContaining(why),
    });
    await expect(call("block", { target: address })).rejects.toThrow(new RegExp(`^InputError: .*${why}`));
    expect(inKernel()).toEqual([]);
  });

  it("spare whoever has logged in over a connection that is open", async () => {
    const listen = `require("net").createServer().listen(2222, () => console.log("up"))`;
    const connect = `require("net").connect(2222, "${GATEWAY.wan.ip6}", () => console.log("up"))`;
    mkdirSync(scratch("bin"));
    writeFileSync(scratch("bin/who"), `#!/bin/sh\necho "pi pts/0 Jan 2 10:00 (${attacker.ip6})"\n`, { mode: 0o755 });
    await call("setPath", scratch("bin"));
    const server = await network.start("gateway", [process.execPath, "-e", listen], /up/);
    const client = await network.start("attacker", [process.execPath, "-e", connect], /up/);
    await call("reload", { mode: "on", sshPorts: [22, 2222] });
    expect((await respond(attack(attacker.ip6, camera.ip6))).why).toContain("an operator is logged in");
    await Promise.all([stop(client), stop(server)]);
    await call("reload", { mode: "on", sshPorts: [22, 2222] });
    expect((await respond(attack(attacker.ip6, camera.ip6))).outcome).toBe("blocked");
  });

  it.each([
    ["192.168.77.0/24", /takes in 192.168.77.1, which is this host/],
    ["0.0.0.0/0", /takes in/],
    ["ff:ff:ff:ff:ff:ff", /no single host/],
    ["010.0.0.1", /is no address/],
    [`${FAR} }; flush ruleset`, /is no address/],
  ])("refuse the target %s", async (target, why) => {
    await expect(call("block", { target })).rejects.toThrow(why);
  });

  it.each([
    ["an unproven address", forged(FAR, undefined, camera.ip), "may be forged"],
    ["one of many addresses", attack({ address: FAR, hosts: 900 }, camera.ip), "many addresses"],
    ["the resolver, by both its addresses", forged(resolver.ip, resolver.mac, FAR), "a resolver"],
    ["the resolver's station", forged(camera.ip, resolver.mac, FAR), "a resolver"],
    ["a router that brings a flood", forged("10.9.0.5", device.mac, FAR), "a gateway"],
    ["this host's own station", forged(camera.ip, GATEWAY.lan.mac, FAR), "this host"],
    ["a station that nobody has", forged(camera.ip, "02:00:00:00:99:99", FAR), "may be forged"],
    ["a station on the outside", forged(FAR, attacker.mac, camera.ip), "may be forged"],
  ])("never hit %s", async (_, incident, why) => {
    expect(await respond(incident)).toMatchObject({ outcome: "spared", why: expect.stringContaining(why) });
    expect(inKernel()).toEqual([]);
  });

  it.each([
    ["a device", camera.mac, "blocked"],
    ["a router", device.mac, "spared"],
  ])("tell that a station is %s where the detectors cannot yet", async (_, via, outcome) => {
    const flood = attack({ address: "224.1.2.3", hosts: 500, via }, FAR, { class: "flood", sourceProven: false });
    expect((await respond(flood)).outcome).toBe(outcome);
  });

  it("block the host behind a router, and not the router", async () => {
    await respond(attack({ address: "10.9.0.5", mac: device.mac }, FAR, { class: "flood" }));
    expect(inKernel()).toEqual(["10.9.0.5"]);
  });

  it.each([attacker.ip, FAR])("quarantine a device that stages a handshake in the name of %s", async (address) => {
    await respond(attack({ address, mac: camera.mac }, FAR));
    expect(inKernel()).toEqual([camera.mac]);
  });

  it("do not spare a device for posing as a server or taking a spared address", async () => {
    await call("linkEvent", lease(GATEWAY.lan.ip));
    await call("linkEvent", lease(camera.ip, { routers: [camera.ip], resolvers: [camera.ip] }));
    await call("linkEvent", { kind: "dns", time: 1, server: camera.ip, client: device.ip });
    for (const ip of [resolver.ip, GATEWAY.lan.ip, bystander.ip, "203.0.113.1"])
      await call("linkEvent", claim(ip, camera.mac));
    network.configure("gateway", `neighbour replace ${resolver.ip} lladdr ${camera.mac} dev lan`);
    await call("spare", ["203.0.113.1"]);
    await call("reload", { mode: "on" });
    await respond(forged(resolver.ip, camera.mac, FAR));
    await respond(forged(resolver.ip, resolver.mac, FAR));
    network.configure("gateway", `neighbour replace ${resolver.ip} lladdr ${resolver.mac} dev lan`);
    expect(inKernel()).toEqual([camera.mac]);
  });

  it.each([
    ["routed traffic", "blocked", attack(FAR, camera.ip), LAN],
    ["an attack on this host", "blocked", attack(camera.ip, GATEWAY.lan.ip), LAN],
    ["a local log of routed traffic", "blocked", attack(FAR, camera.ip), { kind: "zeek" }],
    ["two neighbours on a switch", "off-path", attack(camera.ip, resolver.ip), LAN],
    ["a neighbour under a foreign address", "off-path", forged(FAR, camera.mac, resolver.ip), LAN],
    ["a mirror port", "off-path", attack(FAR, camera.ip), { kind: "interface", interfaces: ["mirror"] }],
    ["a recording", "dry-run", attack(FAR, camera.ip), { kind: "recording" }],
    ["an old log", "spared", attack(FAR, camera.ip, { lastSeen: 1e9 }), { kind: "zeek" }],
    ["an exporter that is not listed", "spared", attack(FAR, camera.ip), { kind: "netflow", exporter: device.ip }],
    ["an exporter that is not known", "spared", attack(FAR, camera.ip), { kind: "netflow" }],
    ["a listed exporter", "blocked", attack(FAR, camera.ip), { kind: "netflow", exporter: "::ffff:127.0.0.1" }],
    ["guessing that is in doubt", "spared", attack(FAR, camera.ip, { class: "brute-force", inDoubt: true }), LAN],
    ["a class that is only told", "notified", attack(FAR, camera.ip, { class: "unknown" }), LAN],
  ])("call %s %s", async (_, outcome, incident, origin) => {
    await call("reload", { mode: "on", exporters: "127.0.0.1" });
    expect((await respond(incident, origin)).outcome).toBe(outcome);
    expect(inKernel()).toHaveLength(+["blocked", "off-path"].includes(outcome));
  });

  it("are off the path on a host that does not forward", async () => {
    network.tune("gateway", "ipv4/ip_forward", 0);
    await call("reload", { mode: "on" });
    const { outcome } = await respond(attack(FAR, camera.ip));
    network.tune("gateway", "ipv4/ip_forward", 1);
    expect(outcome).toBe("off-path");
  });

  it("keep to the cap in a storm, and give one suspect one block", async () => {
    await call("reload", { mode: "on", maxBlocks: 200 });
    const storm = Array.from({ length: 600 }, (_, n) => attack(`2001:db8:1::${1 + (n >> 1)}`, camera.ip6));
    const outcomes = (await call("respondToAll", storm, LAN)).map(({ outcome }) => outcome);
    expect(outcomes.filter((outcome) => outcome === "failed")).toHaveLength(200);
    expect(inKernel()).toHaveLength(200);
    expect((await call("stored")).map(({ target }) => target).sort()).toEqual(inKernel().sort());
  });

  it("quarantine only so many devices", async () => {
    await call("reload", { mode: "on", maxQuarantined: 1 });
    await call("linkEvent", claim("192.168.77.99", "02:00:00:00:01:99"));
    expect((await respond(forged(FAR, "02:00:00:00:01:99", FAR))).outcome).toBe("blocked");
    expect((await respond(forged(FAR, camera.mac, FAR))).why).toContain("maxQuarantined");
  });

  it("do not undo the operator's lift", async () => {
    const incident = attack(FAR, camera.ip);
    const response = await respond(incident);
    await call("lift", response.block);
    expect((await respond({ ...incident, response })).why).toContain("the operator has lifted");
    expect((await call("block", { incident })).outcome).toBe("blocked");
  });

  it("only write down the operator's block on a recording's suspect", async () => {
    const incident = attack(FAR, camera.ip, { class: "unknown", lastSeen: 1e9 });
    await respond(incident, { kind: "recording" });
    expect(await call("block", { incident }, 600)).toMatchObject({ outcome: "dry-run", since: 1e9, until: 1e9 + 600 });
    const fromEarlierRun = { ...incident, id: "stored", input: "recording old.pcap" };
    expect((await call("block", { incident: fromEarlierRun }, 600)).outcome).toBe("dry-run");
    expect(inKernel()).toEqual([]);
  });

  it("block again for an attack that goes on after its block, and not for late news of the old one", async () => {
    await call("reload", { mode: "on", duration: "1s" });
    const incident = attack(FAR, camera.ip);
    const response = await respond(incident);
    await sleep(1100);
    await call("reload", { mode: "on" });
    expect([await respond({ ...incident, response }), inKernel()]).toEqual([response, []]);
    await respond({ ...incident, response, lastSeen: Date.now() / 1000 });
    expect(inKernel()).toEqual([FAR]);
  });

  const node = (fields = {}) =>
    attack({ address: "fd00::212:7405:5:505", mac: "00:12:74:05:00:05:05:05" }, undefined, {
      class: "rpl-sinkhole",
      ...fields,
    });
  const hookThat = (code) => ["/bin/sh", "-c", code, "hook"];

  it("pass an RPL node to the hook, once, and tell it of the lift", async () => {
    expect((await respond(node(), { kind: "zep" })).outcome).toBe("notified");
    const hook = hookThat(`echo "$@" $GREYWATCH_CLASS $GREYWATCH_MAC >> ${scratch("hooked", "")}`);
    await call("reload", { hook });
    expect((await respond(node(), { kind: "zep" })).outcome).toBe("dry-run");
    await call("reload", { mode: "on", hook, allow: "00:12:74:05:00:05:05:05" });
    expect((await respond(node(), { kind: "zep" })).outcome).toBe("spared");
    await call("reload", { mode: "on", hook });
    expect((await respond(node({ sourceProven: false }), { kind: "zep" })).outcome).toBe("spared");
    const response = await respond(node(), { kind: "zep" });
    expect([response.outcome, await respond(node(), { kind: "zep" }), inKernel()]).toEqual(["hooked", response, []]);
    await call("lift", response.block);
    expect(readFileSync(scratch("hooked"), "utf8")).toBe(
      "block fd00::212:7405:5:505 3600 rpl-sinkhole 00:12:74:05:00:05:05:05\nlift fd00::212:7405:5:505\n",
    );
  });

  it.each([
    ["fails", "echo no route >&2; exit 3", "status 3: no route"],
    ["hangs", "sleep 20", "within 1 s"],
  ])("keep no block of a hook that %s", async (_, code, cause) => {
    await call("reload", { mode: "on", hook: hookThat(code), hookTimeout: 1 });
    await respond(node(), { kind: "zep" });
    await expect.poll(() => call("problems"), { timeout: 10_000 }).toEqual([expect.stringContaining(cause)]);
    expect(await call("stored")).toEqual([]);
  });
});
