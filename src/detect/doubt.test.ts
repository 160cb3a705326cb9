// These hold for any model, such as one that was stored before pollers were simulated. Here it flags every flow.
import { describe, expect, it } from "vitest";
import { frame, hex, join, liveMeter, tcp, udp } from "../../test/support/packets.js";
import { train } from "../jobs/train.js";
import { tableFromRows } from "../table/from-rows.js";
import { Detection } from "./detection.js";

const [DEVICE, OTHER, SERVER, OUTSIDER] = ["192.168.1.20", "192.168.1.21", "192.168.1.10", "203.0.113.9"];

/** `verdict` is for TCP flows. UDP ones are floods. */
async function incidentsOf(verdict: string, ...traffic) {
  const rows = Array.from({ length: 400 }, (_, row) => ({
    ...{ src_packets: 1, dst_packets: 1, src_byte_share: 1 },
    protocol: [1, 2, 6, 17][row % 4],
    label: ["benign", "benign", verdict, "flood"][row % 4],
  }));
  const { model } = await train(tableFromRows(rows), { method: "boost", forTraffic: true, threads: 1 });
  const incidents = [];
  using detection = new Detection({ model, onClose: (incident) => incidents.push(incident) });
  const { feed, meter, collector } = liveMeter();
  const frames = traffic.flat().sort(([one], [other]) => one - other);
  const judge = () => collector.finished.take("all").map((batch) => detection.flows(batch));
  for (let first = 0; first < frames.length; first += 60) {
    feed(frames.slice(first, first + 60));
    judge();
  }
  meter.flush();
  judge();
  detection.finish();
  return incidents;
}

function calls({ from = DEVICE, port = 443, gap = 5, count = 200, lasts = 0.01, start = 0, ...said }) {
  const { ask = () => 40, answer = 40 } = said;
  return Array.from({ length: count }, (_, call) => {
    const time = start + call * gap;
    const up = (flags, options?) => frame(from, SERVER, tcp(40000 + call, port, flags, options));
    const down = (flags, options?) => frame(SERVER, from, tcp(port, 40000 + call, flags, options));
    const opening = [up("S"), down("SA"), up("A"), up("PA", { sequence: 2, payload: ask(call) })];
    const ending = [down("PA", { sequence: 2, payload: answer }), up("RA")];
    return [...opening.map((bytes) => [time, bytes]), ...ending.map((bytes) => [time + lasts, bytes])];
  }).flat();
}

/** An MQTT CONNECT with so many bytes after its fixed fields, which the broker refuses. */
const refused = (bytesOf: (call: number) => number) => ({
  port: 1883,
  ask: (call) => join(Buffer.of(0x10, 10 + bytesOf(call)), "0004 4d515454 04 c2 003c", Buffer.alloc(bytesOf(call))),
  answer: hex("20020005"),
});

describe("flows that a model takes for password guessing", () => {
  it.each([
    ["calls to a web port every 5 s", {}],
    ["two calls a second", { gap: 0.5, count: 600 }],
    ["slow answers from a web port", { gap: 2, lasts: 1.5 }],
    ["an outsider's calls to a web port", { from: OUTSIDER }],
    ["a short SSH session every 30 s", { port: 22, gap: 30, lasts: 1 }],
    ["connections to an uncommon port that are left open", { port: 8123, lasts: 9 }],
    ["one wrong password again and again", refused(() => 20)],
  ])("stay in doubt for %s", async (_, options) => {
    const incidents = await incidentsOf("brute-force", calls(options));
    expect(incidents).toMatchObject([{ class: "brute-force", inDoubt: true, severity: 3 }]);
    expect(incidents[0].reasons[1]).toMatch(/a program that polls or retries/);
  });

  it.each([
    ["three calls a second", { gap: 1 / 3 }],
    ["refused logins that differ", refused((call) => 20 + (call % 3))],
    ["SSH sessions with hardly a pause", { port: 22, gap: 4, lasts: 3 }],
    ["an outsider's SSH sessions", { from: OUTSIDER, port: 22, gap: 30 }],
  ])("are that for %s", async (_, options) => {
    expect(await incidentsOf("brute-force", calls(options))).toMatchObject([
      { class: "brute-force", inDoubt: undefined, flows: 200 },
    ]);
  });

  it("are nothing for a script's one run of calls", async () => {
    expect(await incidentsOf("brute-force", calls({ gap: 0.02, count: 60 }))).toEqual([]);
  });

  it("become an incident of their own once the doubt is settled", async () => {
    const incidents = await incidentsOf(
      "brute-force",
      calls({ count: 50 }),
      calls({ start: 300, gap: 0.05, port: 80 }),
    );
    expect(incidents).toMatchObject([{ inDoubt: true }, { class: "brute-force", inDoubt: undefined, flows: 250 }]);
  });

  it("blame only the attacker when a poller has the same target", async () => {
    const attack = calls({ from: OTHER, start: 900, gap: 0.05 });
    const incidents = await incidentsOf("brute-force", calls({ gap: 1, count: 3000 }), attack);
    expect(incidents.map((incident) => [incident.suspect.address, incident.inDoubt]).sort()).toEqual([
      [DEVICE, true],
      [OTHER, undefined],
    ]);
  });
});

it.each([
  ["two calls a second", 0, { gap: 0.5, count: 600 }],
  ["ten calls a second", 1, { gap: 0.1, count: 600 }],
  ["connections that are held open", 1, { gap: 0.5, lasts: 60 }],
])("flows that a model takes for a flood are, for %s, %i incidents", async (_, count, options) => {
  expect(await incidentsOf("flood", calls(options))).toMatchObject(new Array(count).fill({ class: "flood" }));
});

describe("a flood of one flow", () => {
  const flood = (start: number) =>
    Array.from({ length: 5000 }, (_, packet) => [start + packet / 500, frame(DEVICE, SERVER, udp(40000, 9))]);

  it("is not hidden by its sender's polls", async () => {
    expect(await incidentsOf("flood", calls({ gap: 1 }), flood(100))).toMatchObject([{ class: "flood" }]);
  });

  it("is not put down to the scan before it", async () => {
    const probes = Array.from({ length: 200 }, (_, port) => [port / 10, frame(DEVICE, SERVER, tcp(9, port + 1, "S"))]);
    const incidents = await incidentsOf("scan", probes, flood(30));
    expect(incidents.map((incident) => incident.class).sort()).toEqual(["flood", "scan"]);
  });
});

describe("flows to the Internet that a model takes for a scan", () => {
  const unanswered = (from: string, count: number) =>
    Array.from({ length: count }, (_, call) => [
      10 * call,
      frame(from, `198.51.100.${call}`, tcp(40000, 443, "S"), { src: `0200000001${from.slice(-2)}` }),
    ]);
  const others = [OTHER, SERVER].flatMap((from) => unanswered(from, 5));
  const answered = Array.from({ length: 60 }, (_, call) => [
    [10 * call + 1, frame(OTHER, OUTSIDER, tcp(41000 + call, 443, "S"))],
    [10 * call + 1, frame(OUTSIDER, OTHER, tcp(443, 41000 + call, "SA"))],
  ]).flat();

  it.each([
    ["nobody else calls", 1, []],
    ["others get answers", 1, [...others, ...answered]],
    ["nobody gets an answer", 0, others],
  ])("are, while %s, %i incidents", async (_, count, around) => {
    expect(await incidentsOf("scan", unanswered(DEVICE, 60), around)).toHaveLength(count);
  });
});
