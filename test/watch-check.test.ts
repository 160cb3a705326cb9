import { execFileSync } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { gunzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { loadSettings } from "../src/sensor/settings/load.js";
import { Database } from "../src/sensor/store/database.js";
import { rehearseStart } from "../src/server/rehearse.js";
import { greywatch, MAIN } from "./support/command.js";
import { Namespaces } from "./support/namespaces.js";
import { describeNeeding } from "./support/needs.js";
import { certificate } from "./support/output-servers.js";
import { scratchFolder } from "./support/scratch.js";
import { soon, watchCommand, watching, ZEEK_HEADER } from "./support/watching.js";

const file = scratchFolder();
let folders = 0;
const ANY = "127.0.0.1:0";
const settingsWith = (given) => ({
  state: file(`state-${++folders}`),
  inputs: { zep: ANY },
  page: { listen: ANY },
  ...given,
});

/** Gives the notes. */
async function check(given, serviceFolder = file("no-service")) {
  const notes = [];
  await rehearseStart(await loadSettings({ settings: settingsWith(given) }), (note) => notes.push(note), serviceFolder);
  return notes;
}

async function taken(protocol: "tcp" | "udp") {
  const holder = protocol === "tcp" ? createServer().listen(0, "127.0.0.1") : createSocket("udp4").bind(0, "127.0.0.1");
  await once(holder, "listening");
  onTestFinished(() => void holder.close());
  return Object.assign(holder, { place: `127.0.0.1:${holder.address().port}` });
}

function stateWith(name: string, content: string, mode = 0o700) {
  const state = `state-${++folders}`;
  mkdirSync(file(state));
  chmodSync(file(state), mode);
  file(`${state}/${name}`, content);
  return file(state);
}

function stateOfNewerRelease() {
  const state = stateWith("greywatch.db", "");
  using database = new Database(`${state}/greywatch.db`);
  database.script("PRAGMA user_version = 99");
  return state;
}

const contentsOf = (folder: string) =>
  readdirSync(folder, { recursive: true }).map((name) => [
    name,
    statSync(`${folder}/${name}`).mode,
    statSync(`${folder}/${name}`).isFile() && readFileSync(`${folder}/${name}`, "hex"),
  ]);

describe("a check and a start both refuse", () => {
  const page = (more) => ({ page: { listen: ANY, ...more } });

  it.each([
    ["the page's port in use", async () => page({ listen: (await taken("tcp")).place }), /another program/],
    ["another machine's address", () => page({ listen: "192.0.2.77:8470", tls: false }), /no such address/],
    ["a missing certificate", () => page({ tls: { certificate: file("none"), key: file("none") } }), /no such file/],
    ["an empty certificate", () => page({ tls: { certificate: file("e", ""), key: file("e") } }), /not a certificate/],
    [
      "a collector's port in use",
      async () => ({ inputs: { netflow: (await taken("udp")).place } }),
      /netflow.*Another program/,
    ],
    ["a missing log", () => ({ inputs: { zeek: file("none") } }), /no such file/],
    ["a log that is not Zeek's", () => ({ inputs: { zeek: file("log", "x\n".repeat(999)) } }), /not a log as Zeek/],
    ["a missing recording", () => ({ inputs: { read: file("none") } }), /no such file/],
    ["a recording that is none", () => ({ inputs: { read: file("text", "hello") } }), /not a pcap/],
    ["a state folder under a file", () => ({ state: `${file("plain", "")}/state` }), /not a folder/],
    ["a state folder in other use", () => ({ state: stateWith("notes.txt", "", 0o755) }), /in other use/],
    ["a damaged store", () => ({ state: stateWith("greywatch.db", "x".repeat(9000)) }), /damaged/],
    ["a newer release's store", () => ({ state: stateOfNewerRelease() }), /newer greywatch/],
    ["a damaged token", () => ({ state: stateWith("token", "short") }), /holds no token/],
  ])("%s", async (_, make, message) => {
    const { state, ...settings } = settingsWith(await make());
    await expect(check({ state, ...settings })).rejects.toThrow(message);
    await expect(watching(state, settings)).rejects.toThrow(message);
  });
});

describe("a check", () => {
  const secure = (tls) =>
    ["syslog", "mqtt", "webhook"].map((kind, place) => [
      kind,
      { url: `${["tls", "mqtts", "https"][place]}://127.0.0.1:9`, tls },
    ]);

  it.each([
    [{ eve: file(".") }, /not a plain file/],
    [{ eve: `${file("plain", "")}/logs/eve.json` }, /not a folder/],
    [{ summary: { file: file("none/summary.html") } }, /summary.*no such file/],
    ...secure({ ca: file("none") }).map(([kind, output]) => [{ [kind]: output }, /no such file/]),
    ...secure({ ca: file("empty.pem", "") }).map(([kind, output]) => [{ [kind]: output }, /holds no certificate/]),
  ])("refuses outputs with a faulty file (%#)", (outputs, message) =>
    expect(check({ outputs })).rejects.toThrow(message),
  );

  it("refuses a hook that cannot be run, and runs none", async () => {
    const withHook = (hook) => check({ blocking: { mode: "on", hook } });
    await expect(withHook(file("hook", "#!/bin/sh"))).rejects.toThrow(/not a program/);
    await withHook(["touch", file("touched")]);
    expect(existsSync(file("touched"))).toBe(false);
  });

  it("only names an input that fails while another is left, also one that wants another's port", async () => {
    const holder = createSocket("udp4").bind(0, "127.0.0.1");
    await once(holder, "listening");
    const place = `127.0.0.1:${holder.address().port}`;
    await once(holder.close(), "close");
    const notes = await check({
      inputs: { netflow: place, zep: place, zeek: [file("none"), file("conn.log", ZEEK_HEADER)] },
    });
    expect(notes).toEqual([expect.stringMatching(/zeek.*no such file/), expect.stringMatching(/zep.*Another program/)]);
  });

  it("leaves a pipe unread", async () => {
    execFileSync("mkfifo", [file("pipe")]);
    expect(await check({ inputs: { read: file("pipe") } })).toEqual([]);
  });

  it("makes no file, changes no store, and calls no server", async () => {
    const server = await taken("tcp");
    let calls = 0;
    server.on("connection", () => calls++);
    const state = file("released ?#% store");
    mkdirSync(state);
    const released = readFileSync(new URL("fixtures/store-1/greywatch.db.gz", import.meta.url));
    writeFileSync(`${state}/greywatch.db`, gunzipSync(released));
    const before = contentsOf(state);
    const { place } = server;
    const outputs = {
      eve: file("logs/eve.json"),
      syslog: `tcp://${place}`,
      mqtt: `mqtt://${place}`,
      webhook: `http://${place}`,
    };
    expect(await check({ state, outputs })).toEqual([]);
    expect(await check({ state: file("unmade/state") })).toEqual([]);
    expect([contentsOf(state), existsSync(file("logs")), existsSync(file("unmade")), calls]).toEqual([
      before,
      false,
      false,
      0,
    ]);
  });

  it("takes the store of a sensor that was killed", async () => {
    const state = file("killed");
    const sensor = watchCommand(["--zep", ANY, "--state", state]);
    await soon(() => sensor.printed.stderr).toContain("Watching");
    sensor.child.kill("SIGKILL");
    await sensor.closed;
    const stored = () => ["", "-wal"].map((end) => readFileSync(`${state}/greywatch.db${end}`, "hex"));
    const before = stored();
    expect(greywatch("watch", "--check", "--zep", ANY, "--listen", ANY, "--state", state)).toMatchObject({
      status: 0,
      stderr: "",
    });
    expect(stored()).toEqual(before);
  });
});

describe("beside the running sensor, a check", () => {
  async function running() {
    const state = file(`running-${++folders}`);
    const { url, input } = await watching(state, { inputs: { zep: ANY } });
    return { state, page: { listen: new URL(url).host }, inputs: { zep: input().name.split(" ")[1] } };
  }

  it("takes its ports for free, and no others", async () => {
    const own = await running();
    expect(await check(own)).toEqual([]);
    await expect(check({ ...own, page: { listen: (await taken("tcp")).place } })).rejects.toThrow(/another program/);
    await expect(check({ ...own, state: file("second") })).rejects.toThrow(/another program/);
  });

  it("only names what a reload puts up with", async () => {
    const faults = { inputs: { zep: (await taken("udp")).place }, outputs: { eve: file(".") } };
    expect(await check({ ...(await running()), ...faults })).toEqual([
      expect.stringContaining("Another program"),
      expect.stringContaining("not a plain file"),
    ]);
  });

  it("knows the service though no folder is named", async () => {
    const { state, ...own } = await running();
    process.env.XDG_STATE_HOME = file("xdg");
    expect(await check({ ...own, state: undefined }, state)).toEqual(
      Array(2).fill(expect.stringContaining("by the service")),
    );
    await expect(check({ ...own, state: undefined })).rejects.toThrow(/another program/);
  });
});

describeNeeding(["openssl"], "a check of certificates", () => {
  it("refuses the key of another, and keeps none that it makes", async () => {
    const [one, other] = [certificate(), certificate()];
    const mqtt = (key) => ({
      outputs: { mqtt: { url: "mqtts://127.0.0.1:9", tls: { ca: one.cert, cert: one.cert, key } } },
    });
    expect(await check(mqtt(one.key))).toEqual([]);
    await expect(check(mqtt(other.key))).rejects.toThrow(/another certificate/);
    const state = stateWith("lock", "");
    await check({ state, page: { listen: ANY, tls: true } });
    expect(readdirSync(state)).toEqual(["lock"]);
  });
});

describeNeeding(["network namespaces, as root", "tcpdump", "setpriv", "nft"], "a check of interfaces", () => {
  it("tries a capture, and leaves the firewall alone", () => {
    const network = new Namespaces();
    onTestFinished(() => network.close());
    network.add("host");
    network.configure("host", "link add idle type veth peer name peer");
    const config = file("on.yaml", `state: ${file("capturing")}\nblocking:\n  mode: on`);
    const run = (names, before = []) =>
      network.run("host", [...before, process.execPath, MAIN, "watch", "--check", "--config", config, "-i", names]);
    const said = (status, words) => ({ status, stderr: expect.stringMatching(words) });
    expect(run("lo")).toMatchObject({ status: 0, stderr: "" });
    expect(run("lo0")).toMatchObject(said(2, /interface lo0: There is no such interface.*Did you mean "lo"/));
    expect(run("idle")).toMatchObject(said(2, /interface is down/));
    expect(run("lo,nowhere0")).toMatchObject(said(0, /nowhere0/));
    expect(run("lo", ["setpriv", "--bounding-set=-net_raw"])).toMatchObject(said(0, /may not capture/));
    expect(network.run("host", "nft list ruleset").stdout).toBe("");
  });
});
