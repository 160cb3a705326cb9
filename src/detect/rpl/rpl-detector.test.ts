import { statSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { rplTrial } from "../../../bench/support/rpl-trial.js";
import { describeNeeding, sharedData } from "../../../test/support/needs.js";
import { pcap } from "../../../test/support/packets.js";
import { dio, radioFrame, reading } from "../../../test/support/radio.js";
import { scratchFolder } from "../../../test/support/scratch.js";
import { writePcap } from "../../../test/support/simulated.js";
import { detectTraffic } from "../../jobs/detect-traffic.js";
import { attackVariants, simulateNetwork } from "../../simulate/simulation.js";
import { Dossier } from "./dossier.js";

const scratch = scratchFolder();

async function incidentsOf(options) {
  const { linkType, frames, labels } = simulateNetwork({ network: "rpl", nodes: 16, seconds: 3600, ...options });
  const { incidents } = await detectTraffic([writePcap(scratch("mesh.pcap"), linkType, frames)]);
  return { incidents, labels };
}

describe("the RPL detector, on simulated networks", () => {
  it.each(attackVariants("rpl").map((name, place) => [name, 3001 + place]))(
    "gives %s one incident, of its class and about its maker",
    (name, seed) => {
      const { outcomes, incidents } = rplTrial({ seed, attacks: [name], nodes: 16, intensity: 0.5 });
      expect(outcomes).toMatchObject([{ found: true }]);
      expect(incidents).toHaveLength(1);
      expect(incidents[0].reasons[0]).toMatch(/\d.* in [\d.,]+ (s|min)/);
    },
  );

  it.each([0, 0.1, 0.8])("accuses nobody in honest networks, with %d of the frames missed", (loss) => {
    for (const seed of [3101, 3102, 3103]) expect(rplTrial({ seed, attacks: [], loss }).incidents).toEqual([]);
  });

  it("takes an incident's times from the attack", async () => {
    const { incidents, labels } = await incidentsOf({ seed: 3201, attacks: ["rpl-blackhole/data"] });
    expect(incidents).toMatchObject([{ class: "rpl-blackhole", suspect: { mac: labels[0].attacker } }]);
    expect(Math.abs(incidents[0].firstSeen - labels[0].start)).toBeLessThan(120);
    expect(Math.abs(incidents[0].lastSeen - labels[0].end)).toBeLessThan(120);
  });

  it("does not call the radio's flows an IP attack, loud as they are", async () => {
    const attacks = ["rpl-hello-flood/unicast-dis", "rpl-sybil/ip-addresses"];
    const { incidents } = await incidentsOf({ seed: 3202, attacks, intensity: 1, seconds: 4 * 3600 });
    expect(incidents.map((incident) => incident.class).sort()).toEqual(["rpl-hello-flood", "rpl-sybil"]);
  });

  it("does not vouch for a link address that two radios share", async () => {
    const { incidents } = await incidentsOf({ seed: 3203, attacks: ["rpl-clone-id/member"] });
    expect(incidents).toMatchObject([{ class: "rpl-clone-id", sourceProven: false }]);
  });

  it("has a model of under 700 kB", () => {
    expect(statSync("models/rpl.gwm").size).toBeLessThan(700_000);
  });
});

it.each([
  ["is still heard", 1, [[62, radioFrame(2, 0, 2, dio({ rank: 512 }))]]],
  ["has fallen silent", 0, []],
])("a relay that seems to take 8 packets, passes none on and %s gives %i incidents", async (_, count, since) => {
  const joining = [1, 2, 3].map((node) => [node, radioFrame(node, 0, 1, dio({ rank: 256 * node }))]);
  const handed = [2, 3, 4, 5, 6, 7, 8, 9].flatMap((serial) => [
    [50 + 5 * serial, radioFrame(3, 2, serial, reading(3, serial))],
    [50.002 + 5 * serial, Buffer.of(2, 0, serial)],
  ]);
  const frames = [...joining, ...handed, ...since, [130, radioFrame(1, 0, 2, dio())]].sort(([a], [b]) => a - b);
  const { incidents } = await detectTraffic([scratch("relay.pcap", pcap(frames, { linkType: 230 }))]);
  expect(incidents).toHaveLength(count);
});

describe("a node's sequence numbers", () => {
  function switches(sequences: number[], gap = 1) {
    const dossier = new Dossier(undefined);
    for (const [place, sequence] of sequences.entries()) dossier.hearSequence(sequence, place * gap);
    return dossier.trails.get("two-radios")?.count ?? 0;
  }

  it.each([
    ["wrap", [254, 255, 0, 1]],
    ["restart", [90, 91, 0, 1, 2, 40, 41]],
    ["are reordered by a queue", [5, 7, 6, 9, 8, 10]],
  ])("show one radio when they %s", (_, sequences) => expect(switches(sequences)).toBe(0));

  it("show two radios when a count is taken up again", () => {
    expect(switches([10, 200, 11, 12, 201, 13])).toBe(3);
    expect(switches([10, 200, 11, 12, 201, 13], 0.01)).toBe(3);
  });

  it("show one radio when a busy relay repeats older frames among its new ones, and two if it takes its time", () => {
    const sequences = [250, 251, 4, 252, 5, 6, 253, 7];
    expect([switches(sequences, 0.01), switches(sequences, 5)]).toEqual([0, 4]);
  });
});

describeNeeding(["../shared"], "the RPL detector, on others' recordings", () => {
  const incidentsIn = async (name: string) => (await detectTraffic([sharedData("captures/rpl", name)])).incidents;

  it("names the blackhole, and no other node", async () => {
    expect(await incidentsIn("cooja-15-blackhole.pcap")).toMatchObject([
      { class: "rpl-blackhole", suspect: { mac: "00:12:74:10:00:10:10:10" } },
    ]);
  });

  it.each([
    "cooja-15-normal.pcap",
    "adel-no-attacks.pcap.gz",
    "mukiraz-VN-10N1R.pcap.gz",
    "wireshark-6LoWPAN-zep.pcap",
  ])("finds nothing in %s", async (name) => expect(await incidentsIn(name)).toEqual([]));
});
