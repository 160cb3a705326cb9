import { copyFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { jetstreamManager } from "@nats-io/jetstream";
import fc from "fast-check";
import { expect, it } from "vitest";
import { bareSensor } from "../../../test/support/bare-sensor.js";
import { aStatus } from "../../../test/support/desk.js";
import { connectAs, eventually, running, serverFor } from "../../../test/support/fleet.js";
import { describeNeeding } from "../../../test/support/needs.js";
import { aBlock, aDevice, aNotice, anIncident, aSilence, opened } from "../../../test/support/records.js";
import { scratchFolder } from "../../../test/support/scratch.js";
import { refusal } from "../../../test/support/tables.js";
import { STORE_FILE } from "../../sensor/store/connect.js";
import { Store } from "../../sensor/store/store.js";
import { forgetSensor, listSensors } from "../index.js";
import { DISPATCH } from "../messages.js";
import { fromSensor } from "../nats/subjects.js";
import { NEWS_STREAM } from "./intake.js";
import { fileOnce } from "./ledger.js";
import { hub } from "./start.js";

const scratch = scratchFolder();
let folders = 0;
const newFolder = () => scratch(`state-${folders++}`);

const NEWS = [
  opened(
    anIncident({ response: { action: "block", outcome: "dry-run", why: "A dry run.", block: "b1" }, input: "eth0" }),
  ),
  { kind: "device", device: aDevice({ label: "porch" }) },
  { kind: "block", block: aBlock() },
  { kind: "silence", silence: aSilence() },
  { kind: "notice", notice: aNotice({ details: { count: 3 } }) },
];
const under = (sensor, news) => ({ ...news, [news.kind]: { ...news[news.kind], sensor } });

it("whatever passes the hub's checks can be stored", () => {
  using store = new Store(scratch("."), { create: true });
  const strange = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("\ud800", "a\0b", "x".repeat(9000), -1, 1e308, true),
  );
  let [number, taken] = [0, 0];
  const property = fc.property(fc.constantFrom(...NEWS), fc.nat(), strange, (news, place, value) => {
    const keys = Object.keys(news[news.kind]);
    const changed = {
      ...news,
      change: "update",
      [news.kind]: { ...news[news.kind], [keys[place % keys.length]]: value },
    };
    const { data } = DISPATCH.safeParse(JSON.parse(JSON.stringify({ writer: "", number: ++number, news: changed })));
    if (!data) return;
    fileOnce(store, "north", [data]);
    expect(store.journal.after(taken++, 1)[0].news[news.kind].sensor).toBe("north");
  });
  store.transaction(() => fc.assert(property, { seed: 1, numRuns: 600 }));
  expect(taken).toBeGreaterThan(30);
});

describeNeeding(["nats-server"], "a hub", () => {
  const SENSORS = ["north", "south", "east"];
  const server = serverFor(scratch("server"), SENSORS);
  const aSensor = (name, { folder = newFolder(), fleet = {}, ...fields } = {}) =>
    bareSensor(server, name, folder, fleet, fields);

  async function aHub({ state = newFolder(), ...fleet } = {}) {
    const told = [];
    const output = {
      name: "test",
      wants: () => true,
      send: async (entries) => void told.push(...entries.map(({ news }) => news)),
    };
    const settings = { state, page: { listen: 0 }, fleet: { nats: server.urlOf("hub"), ...fleet } };
    const started = await hub({ settings, outputs: () => [output] });
    const notices = (topic) => told.filter(({ notice }) => notice?.topic === topic).map(({ notice }) => notice);
    return { ...started, desk: started.hub, told, notices, [Symbol.asyncDispose]: started.close };
  }

  async function waitingOnServer() {
    await using connection = await connectAs(server, "hub");
    return (await (await jetstreamManager(connection)).streams.info(NEWS_STREAM)).state.messages;
  }

  it("gets every incident exactly once, though the server and the hub are killed under load", async () => {
    const state = newFolder();
    const startHub = () => running("hub", "--nats", server.urlOf("hub"), "--state", state, "--listen", "0");
    await server.stop();
    await using north = await aSensor("north");
    await using south = await aSensor("south");
    let count = 0;
    const load = setInterval(() => {
      for (const { scribe } of [north, south]) {
        const incident = anIncident({ id: `i${count++}` });
        scribe.tell(opened(incident));
        scribe.tell({ kind: "incident", change: "close", incident: { ...incident, isOpen: false } });
      }
    }, 10);
    using _ = { [Symbol.dispose]: () => clearInterval(load) };
    const more = async (read, least) => {
      const before = await read();
      await eventually(read).toBeGreaterThan(before + least);
    };
    await more(() => count, 20);
    await server.start();
    await using first = startHub();
    await eventually(() => first.stderr).toContain("The hub of");
    using store = new Store(state);
    await more(() => store.incidents.count(), 100);
    await server.stop("SIGKILL");
    await more(() => count, 50);
    await server.start();
    await more(() => store.incidents.count(), 150);
    await first.kill();
    await more(waitingOnServer, 4);
    await server.stop("SIGKILL");
    await server.start();
    await using _second = startHub();
    await more(() => store.incidents.count(), 100);
    clearInterval(load);
    await eventually(() => north.hasSent() && south.hasSent()).toBe(true);
    await eventually(waitingOnServer).toBe(0);
    expect([store.incidents.count(), store.incidents.count({ isOpen: false })]).toEqual([count, count]);
    expect(store.journal.last - store.notices.list().total).toBe(2 * count);
  });

  it("takes nothing twice from a sensor that forgot what it sent, and all from one whose store was restored or replaced", async () => {
    const [folder, state, backup] = [newFolder(), newFolder(), scratch("backup.db")];
    const told = [];
    async function session(work) {
      await using centre = await aHub({ state });
      await using sensor = await aSensor("north", { folder });
      work(sensor);
      await eventually(() => sensor.hasSent()).toBe(true);
      await eventually(waitingOnServer).toBe(0);
      await centre.desk.outputs.drain();
      told.push(centre.told.map(({ change, incident }) => `${change} ${incident.id}`).join());
    }
    const update = (id) => ({ kind: "incident", change: "update", incident: anIncident({ id, revision: 2 }) });
    await session(({ store }) => {
      store.journal.advance("added hub", 0);
      for (const news of [opened(anIncident({ id: "a" })), update("a")]) store.tell(news);
      store.copyTo(backup);
    });
    await session(({ scribe }) => scribe.tell(opened(anIncident({ id: "b" }))));
    const wipe = () => ["", "-wal", "-shm"].map((end) => rmSync(join(folder, STORE_FILE + end), { force: true }));
    wipe();
    copyFileSync(backup, join(folder, STORE_FILE));
    await session(({ scribe }) => scribe.tell(opened(anIncident({ id: "c" }))));
    wipe();
    await session(({ scribe }) => ["d", "b"].map((id) => scribe.tell(opened(anIncident({ id })))));
    expect(told).toEqual(["open a,update a", "open b", "open c", "open d"]);
  });

  it("keeps each kind of news whole, under the name of its sender, and shows it in the API", async () => {
    await using centre = await aHub();
    const mesh = [{ address: "fd00::1", isRoot: true, lastSeen: 1 }];
    await using north = await aSensor("north", { mesh: () => mesh });
    const flows = [{ firstSeen: 1, lastSeen: 2, srcIp: "192.168.1.66", dstIp: "192.168.1.10", protocol: 6 }];
    north.store.transaction(() => {
      for (const news of NEWS) north.store.tell(under("south", news));
      north.store.incidents.putFlows({ ...anIncident(), sensor: "south" }, flows);
    });
    await eventually(() => centre.told).toEqual(NEWS.map((news) => under("north", news)));
    expect(centre.desk.store.incidents.flows({ ...anIncident(), sensor: "north" })).toEqual(flows);
    await eventually(() => centre.desk.members().map(({ status }) => status)).toEqual([aStatus({ name: "north" })]);
    expect(centre.desk.mesh("north")).toEqual(mesh);
    const headers = { authorization: `Bearer ${centre.link.split("#token=")[1]}` };
    const page = await (await fetch(new URL("api/incidents", centre.url), { headers })).json();
    expect(page.items).toMatchObject([{ sensor: "north", class: "scan" }]);
    expect(await centre.desk.metrics()).toMatch(/^greywatch_sensors 1$/m);
    await centre.close();
    using store = new Store(centre.desk.store.folder);
    expect(store.traffic.list({ sensor: "north", from: 0, to: 2e9, seconds: 60 })).toMatchObject([{ packets: 10 }]);
  });

  it("refuses what is malformed, says so once, and takes the rest", async () => {
    await using centre = await aHub();
    await using north = await connectAs(server, "north");
    const entries = [
      opened(anIncident({ class: "constructor" })),
      { kind: "notice", notice: aNotice({ topic: "campaign" }) },
      NEWS[0],
    ];
    for (const body of [
      "{",
      "{}",
      JSON.stringify(entries.map((news, place) => ({ writer: "", number: place + 1, news }))),
    ]) {
      north.publish(fromSensor("north", "hub", "news"), body);
    }
    await eventually(() => centre.told.map(({ kind }) => kind)).toEqual(["notice", "incident"]);
    expect(centre.notices("fault")[0].text).toMatch(/^A record from north was refused. The message is not JSON/);
    expect((await north.request(fromSensor("north", "hub", "beat"), "{}", { timeout: 60_000 })).string()).toMatch(
      /malformed at status/,
    );
  });

  it("forwards an order to the sensor that it names, and brings back the answer or the refusal", async () => {
    await using centre = await aHub();
    await using north = await aSensor("north");
    await using south = await aSensor("south", { fleet: { orders: false } });
    const follow = (order) => centre.desk.follow(order);
    {
      await using _ = await aSensor("east");
      await eventually(() => centre.desk.members()).toHaveLength(3);
    }
    expect(await follow({ do: "block", target: "192.0.2.9", sensor: "north" })).toBe("north: Done.");
    expect(await refusal(follow({ do: "roll-back", sensor: "north" }))).toBe("north: There is no earlier model.");
    expect(await refusal(follow({ do: "reload", sensor: "south" }))).toMatch(/takes no orders from the hub/);
    expect(await refusal(follow({ do: "reload", sensor: "east" }))).toMatch(/east is not connected/);
    expect(await refusal(follow({ do: "reload", sensor: "nort" }))).toMatch(/Did you mean "north"/);
    expect(await refusal(follow({ do: "relearn" }))).toMatch(/an order for a sensor/);
    centre.desk.store.tell(opened(anIncident({ sensor: "east" })));
    expect(await follow({ do: "acknowledge", incidents: [anIncident().id], sensor: "east" })).toMatch(
      /^Marked at the hub only. east is not connected/,
    );
    expect(centre.desk.store.incidents.count({ review: "acknowledged" })).toBe(1);
    expect([north.orders, south.orders]).toEqual([[{ do: "block", target: "192.0.2.9" }], []]);
  });

  it("ends with the latest settings, though an earlier reload is slow", async () => {
    await using centre = await aHub();
    const { around, settings } = centre.desk;
    const reading = (keepFor, ms) => () => sleep(ms, { ...settings, store: { ...settings.store, keepFor } });
    const readings = [reading(1000, 100), reading(2000, 0)];
    around.readSettings = () => readings.shift()();
    await Promise.all([centre.desk.follow({ do: "reload" }), centre.desk.follow({ do: "reload" })]);
    expect(centre.desk.settings.store.keepFor).toBe(2000);
    await centre.close();
    expect(await refusal(centre.desk.follow({ do: "reload" }))).toBe("The hub is stopping.");
  });

  it("alerts on a sensor's silence, also after its own restart, until the sensor is back or forgotten", async () => {
    const state = newFolder();
    {
      await using centre = await aHub({ state });
      await using _ = await aSensor("north");
      await eventually(() => centre.desk.members()).toHaveLength(1);
      expect(await refusal(aHub())).toMatch(/Another hub is running/);
    }
    await using centre = await aHub({ state, quietAfter: 1 });
    await eventually(() => centre.notices("quiet-sensor")).toMatchObject([
      { severity: 1, details: { sensor: "north" } },
    ]);
    const access = { nats: server.urlOf("operator") };
    expect(await listSensors(access)).toMatchObject([{ name: "north", isQuiet: true }]);
    {
      await using _ = await aSensor("north");
      await eventually(() => centre.notices("recovered").length).toBeGreaterThan(0);
    }
    await eventually(() => centre.desk.members()[0].isQuiet).toBe(true);
    await forgetSensor("north", access);
    expect(await listSensors(access)).toEqual([]);
  });

  it("makes one campaign of a public attacker at several sites, and none of a private address or of far-apart days", async () => {
    await using centre = await aHub();
    const status = () => aStatus({ homeNetworks: ["198.51.100.0/24"] });
    await using north = await aSensor("north", { status });
    await using south = await aSensor("south", { status });
    await using east = await aSensor("east", { status });
    await eventually(() => centre.desk.members()).toHaveLength(3);
    for (const [place, { scribe }] of [north, south, east].entries()) {
      const tell = (address, fields = {}) =>
        scribe.tell(opened(anIncident({ id: address, suspect: { address }, ...fields })));
      for (const address of ["192.168.1.66", "fe80::1", "100.64.0.9", "198.51.100.7", "203.0.113.5"]) tell(address);
      tell("203.0.113.6", { firstSeen: 1.7e9 + place * 1e6, lastSeen: 1.7e9 + place * 1e6 });
      await eventually(() => centre.desk.store.incidents.count()).toBe(6 * (place + 1));
    }
    await eventually(() => centre.desk.store.notices.list().items).toMatchObject([
      { topic: "campaign", details: { suspect: "203.0.113.5", sensors: ["east", "north", "south"] } },
    ]);
    await centre.desk.outputs.drain();
    expect(centre.notices("campaign")).toHaveLength(1);
  });
});
