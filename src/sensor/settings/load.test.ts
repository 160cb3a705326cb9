// biome-ignore-all lint/suspicious/noTemplateCurlyInString: that is how the file spells them
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { afterEach, describe, expect, it, vi } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.js";
import { InputError } from "../../base/errors.js";
import { loadSettings } from "./load.js";
import { sampleLines } from "./sample.js";

const file = scratchFolder();
const load = (text: string | Buffer, settings = {}) => loadSettings({ config: file("g.yaml", text), settings });
const faultOf = (text: string | Buffer) =>
  load(text).then(
    () => "accepted",
    (error) => (error instanceof InputError ? error.message.replace(file("g.yaml"), "FILE") : error),
  );

const CLEAN = `name: Küche
inputs:
  interfaces: [eth0]
  quietAfter: 5m
  tunnels: true
  maxFlows: 2000
blocking:
  mode: dry-run
  actions:
    brute-force: rate-limit
outputs:
  eve:
    - path: eve.json
      incidents: [open]
`;

afterEach(() => vi.unstubAllEnvs());

describe("a file as people save it", () => {
  const utf16 = Buffer.from(`\ufeff${CLEAN}`, "utf16le");
  it.each([
    ["a byte order mark", `\ufeff${CLEAN}`],
    ["UTF-16", utf16],
    ["UTF-16, big-endian", Buffer.from(utf16).swap16()],
    ["Windows-1252", Buffer.from(CLEAN, "latin1")],
    ["CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["CR", CLEAN.replaceAll("\n", "\r")],
    ["no-break spaces", CLEAN.replaceAll(" ", "\u00a0")],
    ["keys in capitals", CLEAN.replace(/[\w-]+:/g, (key) => key.toUpperCase())],
    ["keys with underscores", CLEAN.replace("quietAfter", "quiet_after").replace("brute-force", "Brute_Force")],
    ["values in capitals", CLEAN.replace(/dry-run|rate-limit|5m|true|open/g, (word) => word.toUpperCase())],
    ["yes for true, and a quoted number", CLEAN.replace("true", "Yes").replace("2000", '"2000"')],
    ["lone members for lists", CLEAN.replace(/\[(\w+)\]/g, "$1").replace("- path", "  path")],
    ["empty sections, comments and a start mark", `# mine\n---\n${CLEAN}\nstore:\nhome:\n  -\npage: ~\n`],
  ])("with %s gives the clean file's settings", async (_, text) => {
    const clean = await load(CLEAN);
    expect(clean).toMatchObject({ name: "Küche", inputs: { quietAfter: 300, tunnels: true, maxFlows: 2000 } });
    expect(await load(text)).toEqual(clean);
  });

  it("keeps text as it was written", async () => {
    expect(await load("name: 007\nmodel: 1.10\nstate: true")).toMatchObject({
      name: "007",
      model: "1.10",
      state: "true",
    });
  });

  it("gives the defaults if it is empty, or is the sample", async () => {
    const defaults = await loadSettings({});
    expect(await load("")).toEqual(defaults);
    expect(await load(sampleLines().join("\n"))).toEqual(defaults);
  });

  it("may be the manual's example", async () => {
    vi.stubEnv("MQTT_PASSWORD", "secret");
    const manual = readFileSync(new URL("../../../docs/sensor.md", import.meta.url), "utf8");
    const { inputs, outputs } = await load(/```yaml\n(.*?)```/s.exec(manual)[1]);
    expect([inputs.interfaces, outputs.mqtt[0].password]).toEqual([["br-lan"], "secret"]);
  });

  it("has the true defaults in the sample", async () => {
    const sections = sampleLines().join("\n").split("\n\n");
    const shown = sections.filter((section) => !section.includes("\noutputs:")).join("\n");
    expect(shown).toContain("#keepFor: 180d");
    expect(shown).toContain("#sshPorts: [22]");
    expect(await load(shown.replace(/^( *)#(?=[\w-]+: \S)/gm, "$1"))).toEqual(await loadSettings({}));
  });
});

describe("a fault names its line and key", () => {
  it.each([
    [
      "inputs:\n  interfces: eth0",
      /^FILE, line 2, inputs\.interfces: There is no such setting\. Did you mean "interfaces"/,
    ],
    ["name: a\nlisten: 80", /^FILE, line 2, listen: .*Did you mean "page\.listen"/],
    [
      "\nblocking:\n  mode: dryrunn",
      /^FILE, line 3, blocking\.mode: Give one of off, dry-run, on\. Did you mean "dry-run"/,
    ],
    ["home:\n  - 10.0.0.0/8\n  - 10.0.0.300", /^FILE, line 3, home: Give an address/],
    ["inputs:\n  contexts: 16=fd00::/64", /^FILE, line 2, inputs\.contexts: Give a number/],
    ["store:\n  keepFor: 6m", /^FILE, line 2, store\.keepFor: Give at least 1h/],
    ["store:\n  keepFor: 90", /^FILE, line 2, store\.keepFor: Give at least 1h/],
    ["state: ~/greywatch", /^FILE, line 1, state: Write the whole path/],
    ["outputs:\n  eve: ~/eve.json", /^FILE, line 2, outputs\.eve\.path: Write the whole path/],
    ["store:\n  keepFor: soon", /^FILE, line 2, store\.keepFor: Give a time/],
    ["inputs:\n  maxFlows: 5", /^FILE, line 2, inputs\.maxFlows: Give at least 1000/],
    ["inputs:\n  interfaces: --help", /^FILE, line 2, inputs\.interfaces: Give the name/],
    ["outputs:\n  eve:\n    - path: a\n    - name: b", /^FILE, line 4, outputs\.eve\.path: .*missing/],
    ["name: a\ninputs: eth0", /^FILE, line 2, inputs: Give keys with values/],
    ["name: a\nName: b", /^FILE, line 2, name: This key has been given already/],
    ["inputs:\n\tzeek: a", /^FILE, line 2: It is indented with a tab/],
    ["just some words", /^FILE: Give keys with values/],
    ["home: &a [*a]", /^FILE: Its aliases go on without end/],
    ["\0\0\x01", /^FILE is not a text file/],
    [`#${"-".repeat(99)}\n`.repeat(11_000), /^FILE is over 1 MB/],
  ])("case %#", async (text, expected) => expect(await faultOf(text)).toMatch(expected));

  it("whatever the file holds", () => {
    const pieces = [
      ...new Set(CLEAN.split(/(?<=\s)/)),
      "__proto__: ",
      "*a ",
      "&a ",
      "{",
      "]",
      "!x ",
      "? ",
      '"',
      "<<: ",
    ];
    const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));
    const isExplained = async (given: string) => void expect(await faultOf(given)).toMatch(/^(accepted|FILE)/);
    return fc.assert(fc.asyncProperty(text, isExplained), { seed: 1, numRuns: 100 });
  });
});

describe("secrets", () => {
  it("come from the environment or a file, and are not read twice", async () => {
    vi.stubEnv("WHO", "a${B}");
    vi.stubEnv("MOST", "3000");
    const text = `name: \${WHO}-$\${C}\nmodel: \${file:${file("secret", "\ufeffs3: cret\r\n")}}\ninputs:\n  maxFlows: \${MOST}`;
    expect(await load(text)).toMatchObject({ name: "a${B}-${C}", model: "s3: cret", inputs: { maxFlows: 3000 } });
  });

  it("are missed by name", async () => {
    expect(await faultOf("\nname: ${NOT_SET_HERE}")).toBe(
      "FILE, line 2, name: The environment variable NOT_SET_HERE is not set.",
    );
    expect(await faultOf(`name: \${file:${file("absent")}}`)).toMatch(/line 1, name: Cannot read .*absent/);
  });

  it.each(["name: !hunter2", "name: *hunter2", 'name: "hunter2', "name: @hunter2", "blocking: {mode: hunter2}"])(
    "are not quoted in the fault of %s",
    async (text) => {
      expect(await faultOf(text)).toMatch(/^FILE, line/);
      expect(await faultOf(text)).not.toContain("hunter2");
    },
  );
});

it("given settings override the file's, and a given input replaces all of its inputs", async () => {
  const { name, inputs } = await load(CLEAN, { name: "other", model: undefined, inputs: { zeek: ["conn.log"] } });
  expect({ name, ...inputs }).toMatchObject({ name: "other", zeek: ["conn.log"], interfaces: [], tunnels: true });
  await expect(load(CLEAN, { home: ["nowhere"] })).rejects.toThrow(/^home: Give an address/);
});
