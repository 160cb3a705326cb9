import { mkdtempSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { aBlock, aDevice, aNotice, anIncident, aSilence, opened } from "../../../test/support/records.js";
import { scratchFolder } from "../../../test/support/scratch.js";
import { claimStateFolder } from "../state-folder.js";
import { STORE_FILE } from "./connect.js";
import { Database } from "./database.js";
import { migrate } from "./schema.js";
import { Store } from "./store.js";

const scratch = scratchFolder();
const newFolder = () => mkdtempSync(scratch("state-"));
const newStore = (options = {}) => new Store(newFolder(), { create: true, ...options });
const DAY = 86400;
const MONTH = { seconds: 30 * DAY, bytes: 1e9 };

afterEach(() => vi.useRealTimers());

describe("the store", () => {
  it("gives back each kind of record, and its news in order, to a second opener", () => {
    using store = newStore();
    const all = [
      opened(anIncident()),
      { kind: "device", device: aDevice() },
      { kind: "block", block: aBlock() },
      { kind: "silence", silence: aSilence() },
      { kind: "notice", notice: aNotice() },
    ];
    for (const news of all) store.tell(news);
    using other = new Store(store.folder);
    expect(other.journal.after(0, 10).map(({ news }) => news)).toEqual(all);
    expect(other.journal.last).toBe(5);
    expect(other.incidents.get(anIncident())).toEqual(anIncident());
    expect(other.devices.list().items).toEqual([aDevice()]);
    expect(other.blocks.list({ after: aBlock().until }).total).toBe(0);
    expect(other.silences.get(aSilence())).toEqual(aSilence());
    expect(other.notices.list({ search: "JOINED" }).items).toEqual([aNotice()]);
    expect(statSync(join(store.folder, STORE_FILE)).mode & 0o777).toBe(0o600);
  });

  it("keeps an incident's place, flows and capture through a revision", () => {
    using store = newStore();
    const [first, second] = [anIncident(), anIncident({ id: "b", severity: 1 })];
    store.incidents.put(first);
    store.incidents.put(second);
    store.incidents.putFlows(first, [{ srcIp: "a" }]);
    store.incidents.putCapture(first, Buffer.of(1, 0, 2));
    const revised = { ...first, revision: 2, review: "acknowledged" };
    store.incidents.put(revised);
    expect(store.incidents.list().items).toEqual([second, revised]);
    expect(store.incidents.list({ review: "new" })).toEqual({ total: 1, items: [second] });
    expect(store.incidents.list({ order: "worst", offset: 1, limit: 1 })).toEqual({ total: 2, items: [revised] });
    expect(store.incidents.countBy("severity")).toEqual([
      [1, 1],
      [2, 1],
    ]);
    expect(store.incidents.flows(first)).toEqual([{ srcIp: "a" }]);
    expect(store.incidents.capture(first)).toEqual(Buffer.of(1, 0, 2));
    expect(store.incidents.capture(second)).toBeUndefined();
  });

  it("keeps and finds any name as text", () => {
    using store = newStore();
    store.incidents.put(anIncident({ id: "bystander" }));
    const awkward = fc.constantFrom("'", '"', "%", "_", "\\", ";--", "\0", "É", "?", "\ud800");
    const name = fc.array(fc.oneof(awkward, fc.string({ unit: "binary" }))).map((parts) => `¤${parts.join("")}`);
    const holds = (name) => {
      const incident = anIncident({ suspect: { address: "10.0.0.1", name } });
      store.incidents.put(incident);
      expect(store.incidents.list({ search: name }).items).toEqual([incident]);
    };
    store.transaction(() => fc.assert(fc.property(name, holds), { seed: 1, numRuns: 300 }));
  });

  it("writes a transaction wholly or not at all, and tells listeners only of what is on disk", async () => {
    using store = newStore();
    using other = new Store(store.folder);
    const seen = [];
    store.journal.listen(() => seen.push(other.incidents.count()));
    const twoIncidents = () => {
      for (const id of ["a", "b"]) store.tell(opened(anIncident({ id })));
    };
    const failing = () => {
      twoIncidents();
      throw new Error("stop");
    };
    expect(() => store.transaction(failing)).toThrow("stop");
    await null;
    expect([store.incidents.count(), store.journal.last, seen]).toEqual([0, 0, []]);
    store.transaction(twoIncidents);
    await null;
    expect(seen).toEqual([2]);
  });

  it("sums traffic into longer periods", () => {
    using store = newStore();
    for (const [sensor, start] of [
      ["a", 0],
      ["a", 0],
      ["b", 60],
      ["a", 600],
    ]) {
      store.traffic.add(sensor, { start, seconds: 60, packets: 2, bytes: 100, flows: 1 });
    }
    expect(store.traffic.list({ from: 0, to: 900, seconds: 300 })).toEqual([
      { start: 0, seconds: 300, packets: 6, bytes: 300, flows: 3 },
      { start: 600, seconds: 300, packets: 2, bytes: 100, flows: 1 },
    ]);
    expect(store.traffic.list({ sensor: "b", from: 0, to: 900, seconds: 60 })).toHaveLength(1);
  });
});

describe("retention", () => {
  it("follows running time across restarts, and no jump of the wall clock", async () => {
    let uptime = 0;
    const folder = newFolder();
    const open = () => new Store(folder, { create: true, monotonic: () => uptime });
    {
      using store = open();
      store.tell(opened(anIncident()));
      store.tell({ kind: "silence", silence: aSilence() });
      vi.useFakeTimers({ toFake: ["Date"], now: new Date("2099-01-01") });
      uptime = 20 * DAY;
      await store.prune(MONTH);
      expect(store.incidents.count()).toBe(1);
      store.tell(opened(anIncident({ id: "later" })));
    }
    uptime = 0;
    using store = open();
    uptime = 11 * DAY;
    await store.prune(MONTH);
    expect(store.incidents.list().items.map(({ id }) => id)).toEqual(["later"]);
    expect(store.silences.list().total).toBe(1);
    uptime = 41 * DAY;
    await store.prune(MONTH);
    expect(store.silences.list().total).toBe(0);
  });

  it("gives up the oldest to fit, and evidence and samples before incidents", async () => {
    using store = newStore();
    store.transaction(() => {
      for (let number = 0; number < 500; number++) {
        const incident = anIncident({ id: `i${number}` });
        store.incidents.put(incident);
        store.incidents.putCapture(incident, Buffer.alloc(20_000));
        store.samples.add(10, Buffer.alloc(20_000, number));
      }
    });
    await store.prune({ ...MONTH, bytes: 4e6 });
    expect([store.incidents.count(), store.samples.flows]).toEqual([500, 500]);
    expect([...store.samples.blocks()].at(-1)).toEqual(Buffer.alloc(20_000, 499));
    expect(store.incidents.capture({ sensor: "", id: "i449" })).toBeUndefined();
    expect(store.incidents.capture({ sensor: "", id: "i450" })).toHaveLength(20_000);
    await store.prune({ ...MONTH, bytes: 500_000 });
    expect(store.bytes).toBeLessThanOrEqual(500_000);
    expect(store.incidents.count()).toBeLessThan(500);
    expect(store.incidents.list({ limit: 1 }).items[0].id).toBe("i499");
  });

  it("keeps news until its slowest reader has it, and never gives a number twice", async () => {
    using store = newStore();
    for (const id of ["a", "b", "c"]) store.tell(opened(anIncident({ id })));
    store.journal.advance("quick", 3);
    store.journal.advance("slow", 1);
    await store.prune(MONTH);
    expect(store.journal.after(0, 9).map(({ number }) => number)).toEqual([2, 3]);
    store.journal.advance("slow", 3);
    await store.prune(MONTH);
    store.tell(opened(anIncident({ id: "d" })));
    expect(store.journal.after(0, 9).map(({ number }) => number)).toEqual([4]);
  });
});

describe("opening", () => {
  it("names a missing, damaged, foreign or newer store", () => {
    expect(() => new Store(newFolder())).toThrow(/no store/);
    const withFile = (fill) => {
      const folder = newFolder();
      fill(join(folder, STORE_FILE));
      return () => new Store(folder);
    };
    expect(withFile((path) => writeFileSync(path, "text ".repeat(999)))).toThrow(/damaged.*-wal/);
    expect(withFile((path) => new Database(path).script("CREATE TABLE t (a)"))).toThrow(/another program/);
    using store = newStore();
    new Database(join(store.folder, STORE_FILE)).script("PRAGMA user_version = 99");
    expect(() => new Store(store.folder)).toThrow(/newer greywatch/);
  });

  it("runs only the migrations that a store lacks, all or none", () => {
    using store = newStore();
    using database = new Database(join(store.folder, STORE_FILE));
    const released = Array(database.value("PRAGMA user_version")).fill("not run");
    const next = "CREATE TABLE later (a)";
    expect(() => migrate(database, "", [...released, next, "broken"])).toThrow(/syntax/);
    expect(database.value("PRAGMA user_version")).toBe(released.length);
    migrate(database, "", [...released, next]);
    expect(database.value("SELECT count(*) FROM later")).toBe(0);
  });

  it("lets one holder at a time have a private state folder", async () => {
    const folder = join(newFolder(), "state");
    const claim = await claimStateFolder(folder);
    expect(statSync(folder).mode & 0o777).toBe(0o700);
    await expect(claimStateFolder(folder)).rejects.toThrow(/Another greywatch/);
    claim[Symbol.dispose]();
    (await claimStateFolder(folder))[Symbol.dispose]();
  });
});
