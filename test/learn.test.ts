import { statSync } from "node:fs";
import { beforeAll, describe, expect, it } from "vitest";
import { cutCapture, overlayTrial, quietIncidents, STEALTHY } from "../bench/support/site-trial.js";
import { detectTraffic, flowModels, learn, loadModel } from "../dist/index.js";
import { recordDemo } from "../dist/jobs/demo-recordings.js";
import { greywatch, greywatchJson } from "./support/command.js";
import { describeNeeding, sharedData } from "./support/needs.js";
import { scratchFolder } from "./support/scratch.js";

const file = scratchFolder();

describe("learn", () => {
  const [capture, model] = [file("site.pcap"), file("site.gwm", "readable by all")];
  let attack;
  let learnt;
  beforeAll(() => {
    const what = ["--nodes", "8", "--duration", "6h", "--attacks", "scan/syn", "--intensity", "0.7"];
    [attack] = greywatchJson("simulate", "-o", capture, "--snap-length", "400", ...what).attacks;
    learnt = greywatch("learn", capture, "-o", model, "--method", "boost", "--set", "rounds=30", "--json");
  });

  it("reports and leaves out what already looks like an attack, and so still finds it", () => {
    const { leftOut } = JSON.parse(learnt.stdout);
    expect(leftOut.incidents).toContainEqual(expect.objectContaining({ class: "scan" }));
    expect(leftOut.flows).toBeGreaterThan(500);
    expect(greywatch("detect", capture, "--model", model).stdout).toContain(`Suspect  ${attack.attacker}`);
  });

  it("says that hours are too few for daily habits", () => {
    expect(learnt.stderr).toMatch(/Daily habits may be missing/);
  });

  it("lets only the owner read the model, also over an older file", () => {
    expect(statSync(model).mode & 0o777).toBe(0o600);
  });

  it("leaves a device that it does not know to the built-in model", () => {
    const what = ["--seed", "2", "--duration", "20m", "--attacks", "scan/internet", "--intensity", "0.7"];
    const [stranger] = greywatchJson("simulate", "-o", file("other.pcap"), ...what).attacks;
    expect(stranger.attacker).not.toBe(attack.attacker);
    const event = greywatchJson("detect", file("other.pcap"), "--model", model);
    expect(event).toMatchObject({ src_ip: stranger.attacker, greywatch: { class: "scan", detector: "model" } });
  });

  it("refuses too little traffic", () => {
    greywatchJson("simulate", "-o", file("short.pcap"), "--duration", "10m", "--attacks", "none");
    const { status, stderr } = greywatch("learn", file("short.pcap"), "-o", file("short.gwm"));
    expect(status).toBe(2);
    expect(stderr).toMatch(/too little traffic/);
  });
});

it.each([
  [2, "forged SYNs"],
  [7, "one flow at the gateway"],
])("a quick model of home %i finds its flood of %s", async (seed) => {
  const { calm, whole, attacks } = await recordDemo(file("."), seed);
  const { model } = await learn([calm], { method: "boost", quick: true, seed });
  const { incidents } = await detectTraffic([whole], { model });
  const { victim } = attacks.find((attack) => attack.class === "flood");
  expect(incidents.map((incident) => `${incident.class} ${incident.victim?.address}`)).toContain(`flood ${victim}`);
});

describeNeeding(["../shared"], "a model of the first four days of a real week", () => {
  let later;
  let models;
  let devices;
  beforeAll(async () => {
    later = cutCapture(sharedData("captures/iot/week-fit.pcap.gz"), 4, file("days.pcap"));
    ({ devices } = greywatchJson("learn", file("days.pcap"), "-o", file("days.gwm")));
    models = await flowModels(await loadModel(file("days.gwm")));
  });

  it("raises at most 6 incidents in the rest", () => {
    expect(later.length).toBeGreaterThan(50_000);
    expect(quietIncidents(later, models).length).toBeLessThanOrEqual(6);
  });

  it("finds a scan of one port a minute, a beacon to a new host and a slow upload", () => {
    const { attacks } = overlayTrial(later, models, devices, STEALTHY);
    expect(attacks.map(({ found }) => found)).toEqual([true, true, true]);
  });

  it("finds 95 in 100 attacks of every class and pace", () => {
    const attacks = Array.from(
      { length: 9 },
      (_, seed) => overlayTrial(later, models, devices, { seed }).attacks,
    ).flat();
    expect(attacks).toHaveLength(63);
    expect(attacks.filter(({ found }) => found).length / attacks.length).toBeGreaterThanOrEqual(0.95);
  });
});
