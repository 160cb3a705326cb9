// The commands, programs and settings that the manual shows, tried as a reader would.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: that is how settings spell a secret
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import { beforeAll, describe, expect, it } from "vitest";
import { asCsv, inventedFlows } from "../examples/invented-flows.js";
import { COMMANDS } from "../src/cli/commands/index.js";
import { loadSettings } from "../src/sensor/settings/load.js";
import { MAIN } from "./support/command.js";
import { scratchFolder } from "./support/scratch.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const PAGES = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const ALL = ["README.md", ...PAGES];

const scratch = scratchFolder();
const read = (page) => readFileSync(join(ROOT, page), "utf8");
const blocksOf = (page, language) =>
  Array.from(read(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms")), ([, text]) => text);
const linesOf = (page) => blocksOf(page, "sh").flatMap((block) => block.replaceAll("\\\n", " ").split("\n"));

function run(command) {
  const { status, stdout, stderr } = spawnSync(command, { shell: true, cwd: scratch("."), encoding: "utf8" });
  expect(status, `${command}\n${stderr}`).toBe(0);
  return stdout || stderr;
}

beforeAll(() => {
  scratch("train.csv", asCsv(inventedFlows(1000, 1)));
  scratch("test.csv", asCsv(inventedFlows(300, 2)));
  // The guide's interface is not on this machine, and its port and folder may be in use.
  const settings = blocksOf("docs/operators.md", "yaml")[0].replace("interfaces: wlan0", "zep: 127.0.0.1:0");
  scratch("greywatch.yaml", `${settings}state: ${scratch("state")}\npage:\n  listen: 0\n`);
  mkdirSync(scratch("node_modules"));
  symlinkSync(ROOT, scratch("node_modules/greywatch"));
});

describe("run in order", () => {
  // Those that begin with sudo would touch this machine's network. They are only parsed, below.
  it.each(["README.md", "docs/researchers.md", "docs/operators.md"])("the commands of %s", (page) => {
    const commands = linesOf(page).filter((line) => line.startsWith("greywatch "));
    expect(commands.length).toBeGreaterThan(3);
    for (const line of commands) {
      expect(run(line.replace(/ #.*/, "").replace("greywatch", `"${process.execPath}" "${MAIN}"`))).not.toBe("");
    }
  });

  it("the programs of every page", () => {
    const printed = ["docs/library.md", ...PAGES.filter((page) => page !== "docs/library.md")]
      .flatMap((page) => blocksOf(page, "js"))
      .map((program) => run(`"${process.execPath}" ${scratch("example.mjs", program)}`));
    expect(printed[0]).toMatch(/^0\.9\d+ 0.*\n1 \S+\nbrute-force\n$/m);
    for (const output of printed) expect(output).toMatch(/\d/);
  });
});

it("every command line on any page is one that the command takes", async () => {
  const lines = ALL.flatMap(linesOf).flatMap((line) => /(?:^|sudo |\| )greywatch ([^#|>]*)/.exec(line)?.[1] ?? []);
  const refused = [];
  for (const line of lines) {
    const words = Array.from(line.matchAll(/"([^"]*)"|'([^']*)'|(\S+)/g), (found) => found[1] ?? found[2] ?? found[3]);
    const program = new Command().exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
    const entry = COMMANDS.find(({ name }) => name === words[0]);
    const command = program.command(entry.name);
    (await entry.load()).define(command);
    for (const each of [command, ...command.commands]) each.action(() => {});
    await program.parseAsync(words, { from: "user" }).catch((error) => error.exitCode && refused.push(line));
  }
  expect(lines.length).toBeGreaterThan(50);
  expect(refused).toEqual([]);
});

it("every sample of settings is valid", async () => {
  const samples = ALL.flatMap((page) => blocksOf(page, "yaml"));
  expect(samples.length).toBeGreaterThan(10);
  for (const sample of samples) {
    const config = scratch("sample.yaml", sample.replace(/\$\{[^}]*\}/g, "secret"));
    await expect(loadSettings({ config }), sample).resolves.toHaveProperty("blocking");
  }
});

it("the command reference is up to date", () => {
  const made = execFileSync(process.execPath, [join(ROOT, "scripts/command-reference.js")], { encoding: "utf8" });
  expect(read("docs/commands.md")).toBe(made);
});

it("every page is linked from the README, and every link leads to a file and a heading", () => {
  expect(PAGES.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/^#+ |[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = ALL.flatMap((page) =>
    [...read(page).matchAll(/\]\(([^:#)]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const isThere = existsSync(join(ROOT, target));
      return isThere &&
        (!anchor ||
          read(target)
            .match(/^#+ .*/gm)
            .map(anchorOf)
            .includes(anchor))
        ? []
        : page + link;
    }),
  );
  expect(broken).toEqual([]);
});
