import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { beforeAll, expect, it } from "vitest";
import { aDevice, anIncident, opened } from "../../test/support/records.js";
import { scratchFolder } from "../../test/support/scratch.js";
import { backup } from "./backup.js";
import { Store } from "./store/store.js";

const scratch = scratchFolder();
const state = scratch("state");
const MODEL = `models/${"ab".repeat(32)}.gwm`;

beforeAll(() => {
  mkdirSync(scratch("state/models"), { recursive: true });
  scratch(`state/${MODEL}`, "a model");
  scratch("state/token", "a secret");
  const store = new Store(state, { create: true });
  store.tell(opened(anIncident()));
  store.tell({ kind: "device", device: aDevice() });
  store.journal.advance("mqtt", 1);
  return () => store[Symbol.dispose]();
});

it("copies a store that is open, with its models and without its token, to a private folder", async () => {
  const output = scratch("copy");
  expect(await backup({ state, output })).toEqual({ output, incidents: 1, devices: 1, models: 1 });
  expect(readdirSync(output).sort()).toEqual(["greywatch.db", "models"]);
  expect(statSync(output).mode & 0o777).toBe(0o700);
  expect(statSync(`${output}/greywatch.db`).mode & 0o777).toBe(0o600);
  expect(readFileSync(`${output}/${MODEL}`, "utf8")).toBe("a model");
  using copy = new Store(output);
  expect(copy.incidents.list().items).toEqual([anIncident()]);
  expect([copy.journal.last, copy.journal.positionOf("mqtt")]).toEqual([2, 1]);
});

it("overwrites nothing, and names a folder that is missing", async () => {
  for (const output of [state, scratch("file", "mine")]) {
    await expect(backup({ state, output })).rejects.toThrow(/already there/);
  }
  await expect(backup({ state, output: scratch("no/such") })).rejects.toThrow(/no\/such/);
  await expect(backup({ state: scratch("none"), output: scratch("unmade") })).rejects.toThrow(/no store/);
  expect(readdirSync(scratch("")).filter((name) => /part|unmade/.test(name))).toEqual([]);
});
