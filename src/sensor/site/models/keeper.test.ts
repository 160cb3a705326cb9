import { createHash } from "node:crypto";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { getPriority, setPriority } from "node:os";
import { join } from "node:path";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { greywatch, greywatchJson } from "../../../../test/support/command.js";
import { anIncident, opened } from "../../../../test/support/records.js";
import { scratchFolder } from "../../../../test/support/scratch.js";
import { DAY, HOUR, siteOpener, T0 } from "../../../../test/support/site.js";
import { InputError } from "../../../base/errors.js";
import { HomeNetworks } from "../../../detect/home.js";
import { surveyDevices } from "../../../detect/site/survey.js";
import { withSite } from "../../../detect/site/thresholds.js";
import { loadBuiltInModel } from "../../../detect/traffic-models.js";
import { FEATURE_NAMES, featuresFrom } from "../../../flow/schema.js";
import { Model } from "../../../model/model.js";
import { modelPieces } from "../../../model/model-file.js";
import { readSample } from "../sample/read.js";
import { learnSample } from "./learn-sample.js";

const children = vi.hoisted(() => []);
vi.mock("node:child_process", async (original) => {
  const real = await original();
  return { ...real, fork: (...args) => children[children.push(real.fork(...args)) - 1] };
});

vi.mock("node:os", async (original) => {
  const real = await original();
  return { ...real, setPriority: vi.fn(real.setPriority) };
});

const open = siteOpener();
const scratch = scratchFolder();
const sha256 = (data) => createHash("sha256").update(data).digest("hex");
const device = (n, name = `make-${"abcdef"[n]}.example`) => ({
  src: `192.168.1.2${n}`,
  mac: `b8:27:eb:00:00:2${n}`,
  name,
});
const usual = [0, 1, 2, 3].map((n) => device(n));
const copyOf = (folder) => {
  const copy = mkdtempSync(scratch("copy-"));
  cpSync(folder, copy, { recursive: true });
  return copy;
};

/** The built-in trees with the profiles of a day of the usual flows, which takes no training. */
async function profiled(leastScore = 0.6) {
  const rig = await open();
  rig.live(T0 - DAY, DAY, () => usual);
  rig.scribe.flush();
  const devices = surveyDevices(readSample(rig.store, {}).batches, new HomeNetworks());
  const site = { home: [], seconds: DAY, devices, leastScore, caution: 1 };
  return Buffer.concat(modelPieces(withSite((await loadBuiltInModel()).data, site)));
}

describe("the current model", () => {
  it("is the latest chosen, across restarts, and can be rolled back to the built-in one", async () => {
    const [file, fromHub] = [await profiled(0.7), await profiled(0.8)];
    const modelFile = scratch("configured.gwm", file);
    const onModel = vi.fn();
    const first = await open({}, { modelFile, onModel });
    expect(first.site.models.status()).toMatchObject({ origin: "file", digest: sha256(file), devices: 4 });
    await first.site.models.adopt(fromHub, "hub");
    expect(onModel.mock.calls).toEqual([[first.site.models.current]]);
    await first.close();
    const { models } = (await open({}, { modelFile, folder: first.folder })).site;
    expect(models.status()).toMatchObject({ origin: "hub", digest: sha256(fromHub) });
    expect(statSync(join(first.folder, "models", `${sha256(fromHub)}.gwm`)).mode & 0o777).toBe(0o600);
    await models.rollBack();
    expect(models.current.data.traffic.site.leastScore).toBe(0.7);
    await models.rollBack();
    expect(models.status()).toMatchObject({ digest: sha256(readFileSync("models/ip.gwm")), canRollBack: false });
    await expect(models.rollBack()).rejects.toThrow(InputError);
  });

  it("follows the configured file when that changes or goes", async () => {
    const modelFile = scratch("changing.gwm", await profiled(0.7));
    const { site, settings } = await open({}, { modelFile });
    writeFileSync(modelFile, await profiled(0.9));
    await site.reload(settings, { modelFile, features: FEATURE_NAMES });
    expect(site.models.current.data.traffic.site.leastScore).toBe(0.9);
    await site.reload(settings, { features: FEATURE_NAMES });
    expect(site.models.status().origin).toBe("built-in");
  });

  it("stays when another is damaged, unsuitable, or not taken by the sensor", async () => {
    const good = await profiled();
    const onModel = vi.fn().mockImplementation(() => {
      throw new Error("No memory.");
    });
    const { site, settings, notices, folder } = await open({}, { onModel });
    const before = site.models.current;
    await expect(site.models.adopt(good.subarray(0, 999), "hub")).rejects.toThrow(/^The file is cut short/);
    await expect(site.models.adopt(readFileSync("models/rpl.gwm"), "hub")).rejects.toThrow(/cannot supply/);
    await expect(site.reload(settings, { modelFile: scratch("absent"), features: FEATURE_NAMES })).rejects.toThrow(
      InputError,
    );
    await expect(site.models.adopt(good, "hub")).rejects.toThrow("No memory.");
    expect(site.models.current).toBe(before);
    expect(notices("model")).toHaveLength(4);
    await site.close();
    expect(readdirSync(join(folder, "models"))).toEqual([]);
    await expect(open({}, { modelFile: "models/rpl.gwm" })).rejects.toThrow(InputError);
  });

  it("comes back after a start on inputs that could not supply it", async () => {
    const first = await open();
    const data = (await loadBuiltInModel()).data;
    const demanding = new Model({ ...data, traffic: { ...data.traffic, optional: [] } });
    await first.site.models.adopt(Buffer.concat(modelPieces(demanding)), "hub");
    await first.close();
    const origins = [];
    for (const features of [featuresFrom([]), FEATURE_NAMES]) {
      const { site, close } = await open({}, { folder: first.folder, features });
      origins.push(site.models.status().origin);
      await close();
    }
    expect(origins).toEqual(["built-in", "hub"]);
  });

  it("falls back, with a notice, when its file is lost", async () => {
    const modelFile = scratch("kept.gwm", await profiled(0.7));
    const first = await open({}, { modelFile });
    await first.site.models.adopt(await profiled(0.8), "hub");
    await first.close();
    rmSync(join(first.folder, "models"), { recursive: true });
    const { site, notices } = await open({}, { modelFile, folder: first.folder });
    expect(site.models.status().origin).toBe("file");
    expect(notices("model").filter(({ text }) => text.startsWith("Passed over"))).toHaveLength(2);
  });
});

describe("drift", () => {
  async function watching(settings = {}) {
    const rig = await open(settings);
    await rig.site.models.adopt(await profiled(), "hub");
    return { ...rig, start: rig.live(T0, DAY, () => usual) };
  }

  it("is no passing visit, and no rotating address", async () => {
    const { live, notices, start } = await watching();
    const letters = (time) => (time / HOUR).toFixed().replace(/\d/g, (digit) => "abcdefghij"[digit]);
    const unnamed = (time) => ({ ...device(1), name: undefined, dst: `203.0.113.${Math.floor(time / DAY) % 200}` });
    live(start, 4 * DAY, (time) => [...usual, device(0, `${letters(time)}.example`), unnamed(time)]);
    expect(notices("drift")).toEqual([]);
  });

  it.each([
    ["a new peer", device(0, "elsewhere.example"), "elsewhere.example TCP/443"],
    ["far larger uploads", { ...device(0), src_bytes: 1e6 }, "far more data to make-a.example TCP/443"],
  ])("is told once for %s, changes no model, and ends when the device is itself again", async (_, changed, peer) => {
    const { site, live, notices, devices, start } = await watching();
    const end = live(start, 2 * DAY, () => [changed, ...usual.slice(1)]);
    expect(notices("drift")).toMatchObject([{ device: sha256(changed.mac), details: { peers: [peer] } }]);
    expect(notices("drift")[0].time - start).toBeLessThan(9 * HOUR);
    expect(site.models.status()).toMatchObject({ origin: "hub", learning: undefined });
    expect(devices().filter(({ hasDrifted }) => hasDrifted)).toHaveLength(1);
    live(end, 3 * DAY, () => usual);
    expect(devices().filter(({ hasDrifted }) => hasDrifted)).toEqual([]);
  });

  it("is the site's when many devices are new or changed", async () => {
    const { live, notices, start } = await watching();
    live(start, 2 * DAY, () => [device(0, "elsewhere.example"), ...usual.slice(1), device(4), device(5)]);
    expect(notices("drift").filter((notice) => !notice.device)).toHaveLength(1);
  });

  it.each([
    ["new", undefined],
    ["false-alarm", "fitting"],
  ])("if so set, relearns unasked unless an incident is unresolved (%s)", async (review, stage) => {
    const { site, live, scribe, start } = await watching({ relearn: "on-drift" });
    scribe.tell(opened(anIncident({ review, suspectDevice: sha256(usual[0].mac) })));
    scribe.flush();
    live(start, DAY, () => [device(0, "elsewhere.example"), ...usual.slice(1)]);
    expect(site.models.status().learning?.stage).toBe(stage);
    await site.close();
  });
});

describe("learning", () => {
  let folder;
  const settings = { learnFor: "2h" };
  const fit = async (rig) => {
    const before = children.length;
    rig.live(T0 + DAY, 1.5 * HOUR, () => [...usual, ...usual, ...usual]);
    await vi.waitUntil(() => children.length > before, 20_000);
    return children.at(-1);
  };

  beforeAll(async () => {
    const first = await open(settings);
    expect(() => first.site.models.relearn()).toThrow(/less than an hour/);
    first.live(T0, HOUR, () => [...usual, ...usual, ...usual]);
    await first.close();
    folder = first.folder;
  });

  it("goes on from where it was, and runs in a process of low priority, whose death leaves the model", async () => {
    const rig = await open(settings, { folder: copyOf(folder) });
    expect(rig.site.models.status().learning).toEqual({ stage: "collecting", share: HOUR / (2 * HOUR + 600) });
    expect(() => rig.site.models.relearn(usual[0].mac)).toThrow(/whole site first/);
    const child = await fit(rig);
    expect(getPriority(child.pid)).toBe(19);
    expect(() => rig.site.models.relearn()).toThrow(/under way/);
    child.kill("SIGKILL");
    await rig.site.models.settled();
    expect(rig.notices("model")).toMatchObject([{ severity: 3, text: expect.stringMatching(/model stays.*SIGKILL/) }]);
    rig.at(T0 + DAY + 2 * HOUR);
    expect(rig.site.models.status()).toMatchObject({ origin: "built-in", learning: { stage: "collecting" } });
  });

  it.runIf(process.platform === "linux")("ends a learning that takes too much memory", async () => {
    const rig = await open({ ...settings, learningMemory: "70MB" }, { folder: copyOf(folder) });
    await fit(rig);
    await rig.site.models.settled();
    expect(rig.notices("model")[0].text).toMatch(/needed more than 70.0 MB/);
  });

  it("learns the site once", { timeout: 600_000 }, async () => {
    // At the lowest priority it would wait for all the other tests.
    setPriority.mockImplementationOnce(() => {});
    const rig = await open(settings, { folder: copyOf(folder) });
    const { models } = rig.site;
    await fit(rig);
    await models.settled();
    rig.live(T0 + DAY + 2 * HOUR, 2 * DAY, () => usual);
    expect(models.status()).toMatchObject({ origin: "learnt", devices: 4, learning: undefined, canRollBack: true });
    expect(rig.notices("model")).toMatchObject([{ text: expect.stringMatching(/^Learnt 4 devices/) }]);
  });

  it("relearns one device without the new ways of the others", async () => {
    const { site, live, devices, folder } = await open();
    await site.models.adopt(await profiled(), "hub");
    live(T0, 9 * HOUR, () => [device(0, "update.example"), device(1, "intruder.example"), ...usual.slice(2)]);
    const drifted = devices().filter(({ hasDrifted }) => hasDrifted);
    expect(drifted).toHaveLength(2);
    const only = { device: site.devices.named(usual[0].src), earlier: site.models.current.data.traffic.site, drifted };
    const result = await learnSample(folder, { method: "novelty", threads: 1 }, only);
    expect(result.flows).toBe(8 * 12 * 3);
    const peers = result.devices.map(({ peers: [{ peer }] }) => peer.split(".")[0]);
    expect(peers.sort()).toEqual(["make-b", "make-c", "make-d", "update"]);
  });

  it("is offered by learn --state and by the library, and relearn needs a running sensor", async () => {
    const rig = await open({}, { folder: copyOf(folder), home: ["192.168.1.0/24"] });
    rig.live(T0 + HOUR, 2 * HOUR, () => [...usual, ...usual]);
    await rig.close();
    const output = scratch("state.gwm");
    const result = greywatchJson("learn", "--state", rig.folder, "--method", "novelty", "--threads", "1", "-o", output);
    expect(result).toMatchObject({ flows: 336, homeNetworks: ["192.168.1.0/24"], devices: { length: 4 } });
    const { learnFromState, saveModel } = await import("../../../index.js");
    await saveModel(
      (await learnFromState(rig.folder, { method: "novelty", threads: 1 })).model,
      scratch("library.gwm"),
    );
    expect(readFileSync(scratch("library.gwm")).equals(readFileSync(output))).toBe(true);
    for (const args of [
      ["learn", "-o", output],
      ["learn", "a.pcap", "--state", rig.folder, "-o", output],
    ]) {
      expect(greywatch(...args)).toMatchObject({ status: 2, stderr: expect.stringMatching(/Give either/) });
    }
    expect(greywatch("relearn", "--state", rig.folder)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/No sensor is running/),
    });
  });
});
