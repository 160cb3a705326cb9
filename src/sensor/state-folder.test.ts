import { chmodSync, chownSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { expect, it, onTestFinished, vi } from "vitest";
import { scratchFolder } from "../../test/support/scratch.js";
import { loadSettings } from "./settings/load.js";
import { claimStateFolder, lockStateFolder, presumedStateFolder } from "./state-folder.js";
import { tryOutputs } from "./try-outputs.js";

const scratch = scratchFolder();
const NOBODY = 65534;
const modeOf = (path) => statSync(path).mode & 0o7777;

function folderOf(name, mode, ...files) {
  mkdirSync(scratch(name));
  for (const file of files) scratch(`${name}/${file}`, "text");
  chmodSync(scratch(name), mode);
  return scratch(name);
}

it.each([
  ["tmp", 0o1777, []],
  ["lib", 0o755, ["another-program"]],
])("leaves a shared folder such as %s as it is", async (name, mode, files) => {
  const folder = folderOf(name, mode, ...files);
  await expect(claimStateFolder(folder)).rejects.toThrow(/is in other use/);
  expect([modeOf(folder), readdirSync(folder)]).toEqual([mode, files]);
});

it.each([
  ["empty", 0o755, []],
  ["a new disk", 0o755, ["lost+found"]],
  ["a copy", 0o755, ["greywatch.db", "notes.txt"]],
  ["private", 0o700, ["notes.txt"]],
])("takes a folder that is %s", async (name, mode, files) => {
  const folder = folderOf(name, mode, ...files);
  using _claim = await claimStateFolder(folder);
  expect(modeOf(folder)).toBe(0o700);
});

it.runIf(process.geteuid() === 0)("as root, leaves no file of root's in another user's folder", async () => {
  const folder = folderOf("theirs", 0o700);
  chownSync(folder, NOBODY, NOBODY);
  await expect(claimStateFolder(folder)).rejects.toThrow(/belongs to another user/);
  expect(readdirSync(folder)).toEqual([]);
  using _lock = await lockStateFolder(folder);
  expect(statSync(`${folder}/lock`).uid).toBe(NOBODY);
});

it.runIf(process.geteuid() === 0)("as root, leaves the EVE file of a test alert to the sensor's user", async () => {
  const folder = folderOf("logs", 0o750);
  chownSync(folder, NOBODY, NOBODY);
  await tryOutputs(await loadSettings({ settings: { outputs: { eve: `${folder}/eve.json` } } }));
  expect(statSync(`${folder}/eve.json`).uid).toBe(NOBODY);
});

const [NONE, STOPPED, RUNNING] = [undefined, ["greywatch.db"], ["greywatch.db", "control"]];
let machines = 0;

it.each([
  ["own", NONE, NONE],
  ["service", NONE, STOPPED],
  ["own", STOPPED, STOPPED],
  ["service", STOPPED, RUNNING],
  ["own", RUNNING, RUNNING],
])("a command with no folder means the %s one, if the user's has %j and the service's %j", (meant, own, service) => {
  const home = `machine-${++machines}`;
  vi.stubEnv("XDG_STATE_HOME", folderOf(home, 0o700));
  vi.stubEnv("STATE_DIRECTORY", "");
  onTestFinished(() => void vi.unstubAllEnvs());
  if (own) folderOf(`${home}/greywatch`, 0o700, ...own);
  if (service) folderOf(`${home}/service`, 0o700, ...service);
  expect(presumedStateFolder(scratch(`${home}/service`))).toBe(
    scratch(`${home}/${meant === "own" ? "greywatch" : meant}`),
  );
});
