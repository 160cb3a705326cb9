import { describe, expect, it } from "vitest";
import { describeNeeding, sharedData } from "../../../test/support/needs.js";
import { join, pcap, rowsOf, START } from "../../../test/support/packets.js";
import { dio, nameOf, radioFrame, reading, readRadio } from "../../../test/support/radio.js";
import { feedFrames } from "../../simulate/feed.js";
import { simulateNetwork } from "../../simulate/simulation.js";
import { openNodeTraffic } from "../../wire/lowpan/node-traffic.js";
import { PacketMeter } from "../../wire/packet-meter.js";
import { FlowCollector } from "../collector.js";
import { Tally } from "../tally.js";
import { isOlder } from "./dodag.js";
import { NodeBatchBuilder, nodeTable } from "./node-table.js";
import { NodeWindows } from "./node-windows.js";

function watch(feed) {
  const [events, builder, oddities] = [[], new NodeBatchBuilder(), new Tally()];
  const windows = new NodeWindows({
    onRow: (row) => builder.append(row),
    onEvent: (event) => events.push(event),
    oddities,
  });
  feed((frame) => windows.add(frame), windows);
  windows.flush();
  const rows = builder.take("all").flatMap((batch) => rowsOf(nodeTable(batch)));
  return { rows, events, oddities: oddities.toJSON(), of: (kind) => events.filter((event) => event.kind === kind) };
}

/** Each step is [seconds, from, to, payload]. Unicasts are acknowledged unless a step says "lost". */
function play(steps, snapLength = undefined) {
  const sequences = new Map();
  const frames = steps.flatMap(([time, from, to, payload, { lost = false, radio = from } = {}]) => {
    const sequence = sequences.get(radio) ?? 40 * radio;
    sequences.set(radio, sequence + 1);
    const frame = [time, radioFrame(from, to, sequence, payload)];
    return to && !lost ? [frame, [time + 0.001, Buffer.from([2, 0, sequence])]] : [frame];
  });
  return watch((add, windows) => {
    readRadio(pcap(frames, { linkType: 230, snapLength })).frames.forEach(add);
    windows.advance(START + steps.at(-1)[0] + 30);
  });
}

const total = (rows, node, feature) => rows.reduce((sum, row) => sum + (row.node_id === node ? row[feature] : 0), 0);
/** Node 1 is the root, and 2, 3 and 4 hang under it in a line. */
const LINE = [1, 2, 3, 4].map((node) => [node / 10, node, 0, dio({ rank: 256 * node })]);

it("counts a DIO that the radio repeats 30 times as one message", () => {
  const frames = Array.from({ length: 30 }, (_, place) => [place / 200, radioFrame(2, 0, 7, dio({ rank: 512 }))]);
  const { rows } = watch((add) => readRadio(frames).frames.forEach(add));
  expect(rows).toMatchObject([{ node_id: nameOf(2), node_ip: "fd00::2", frames: 1, dio: 1, repeats: 29, rank: 2 }]);
});

it("counts the same DIO under new sequence numbers every time", () => {
  const { rows } = play(Array.from({ length: 30 }, (_, place) => [place / 4, 2, 0, dio({ rank: 512 })]));
  expect(rows).toMatchObject([{ dio: 30, repeats: 0, mean_gap: 0.25, first_seen: START, last_seen: START + 10 }]);
});

it("blames no relay for a packet that a snap length cut on one hop and not on the other", () => {
  const whole = join(reading(4, 1, 63), Buffer.alloc(60, 1));
  // The same packet from its origin, which elides its own address.
  const elided = join("7c75 40", whole.subarray(11));
  const snapLength = radioFrame(4, 3, 0, elided).length;
  const dropped = (hops, cutAt) =>
    play([...LINE, ...hops], cutAt)
      .of("dropped")
      .map(({ node }) => node);
  const [taken, passed] = [
    [1, 4, 3, elided],
    [2, 3, 2, whole],
  ];
  expect(dropped([taken], snapLength)).toEqual([nameOf(3)]);
  expect(dropped([taken, passed])).toEqual([nameOf(2)]);
  expect(dropped([taken, passed], snapLength)).toEqual([]);
  expect(dropped([taken, passed], snapLength - 5)).toEqual([]);
});

describe("versions", () => {
  it("are ordered as in the examples of RFC 6550, 7.2, and wrap to 0", () => {
    const pairs = [
      [5, 240],
      [250, 5],
      [255, 0],
      [127, 0],
      [240, 241],
    ];
    for (const [older, newer] of pairs) expect([isOlder(older, newer), isOlder(newer, older)]).toEqual([true, false]);
  });

  it.each([
    [255, 0],
    [127, 0],
    [240, 241],
  ])("go from %i to %i at the root's word, and at no other's", (old, version) => {
    const round = (time, nodes, version) =>
      nodes.map((node, place) => [time + place, node, 0, dio({ rank: 256 * node, version })]);
    const repair = play([...round(0, [1, 2, 3], old), ...round(10, [1, 2], version), ...round(20, [3], old)]);
    expect(repair.of("version-raised")).toEqual([]);
    const attack = play([...round(0, [1, 2, 3], old), ...round(10, [3, 2, 1], version)]);
    expect(attack.of("version-raised")).toMatchObject([{ node: nameOf(3), version, root: nameOf(1) }]);
  });

  it("blame nobody while the root is unheard, or for being stale", () => {
    const unheard = play([
      [0, 2, 0, dio({ rank: 512 })],
      [1, 3, 0, dio({ rank: 768, version: 241 })],
    ]);
    const stale = play([
      [0, 1, 0, dio({ version: 243 })],
      [1, 3, 0, dio({ rank: 768, version: 241 })],
    ]);
    expect([...unheard.of("version-raised"), ...stale.of("version-raised")]).toEqual([]);
  });
});

describe("ranks", () => {
  it("of 65535 are a detachment, and leave the rank features alone", () => {
    const { rows, events } = play([...LINE, [11, 3, 0, dio({ rank: 65535 })], [21, 3, 0, dio({ rank: 768 })]]);
    expect(rows.filter(({ node_id }) => node_id === nameOf(3))).toMatchObject([
      { rank: 3 },
      { rank: 3, is_detached: 1, detachments: 1, rank_changes: 0, rank_violations: 0 },
      { rank: 3, is_detached: 0, rejoins: 1 },
    ]);
    expect(events.map(({ kind }) => kind).filter((kind) => !["appeared", "control"].includes(kind))).toEqual([
      "detached",
      "rejoined",
    ]);
  });

  it("do not make a root of a sinkhole, even if it is heard first", () => {
    const root = "fd00::99";
    const toRoot = join("7e75 0000000000000099 f0 1633 1633 0000");
    const { rows, of } = play([
      [0, 4, 0, dio({ rank: 256, root })],
      [1, 4, 3, toRoot],
      [2, 1, 0, dio({ rank: 256, root })],
      [3, 4, 0, dio({ rank: 256, root })],
    ]);
    expect(rows.filter(({ is_root }) => is_root)).toMatchObject([{ node_id: nameOf(1), node_ip: root }]);
    expect(of("rank-too-good")).toMatchObject([{ node: nameOf(4), above: nameOf(1) }]);
  });
});

describe("a relay", () => {
  const handed = [1, 4, 3, reading(4, 1)];

  it("is credited with what it passes on, and the root is asked for nothing", () => {
    const { rows, of } = play([...LINE, handed, [2, 3, 2, reading(4, 1, 63)], [3, 2, 1, reading(4, 1, 62)]]);
    expect([1, 2, 3, 4].map((node) => total(rows, nameOf(node), "forwarded"))).toEqual([0, 1, 1, 0]);
    expect(rows.find(({ node_id }) => node_id === nameOf(4))).toMatchObject({ parent_id: nameOf(3), rank_per_hop: 1 });
    expect(of("dropped")).toEqual([]);
  });

  it("is blamed for what it acknowledged and kept", () => {
    expect(play([...LINE, handed]).of("dropped")).toMatchObject([{ node: nameOf(3), source: nameOf(4), isData: true }]);
  });

  it("is not blamed for what never reached it", () => {
    const { rows, of } = play([...LINE, [0.5, 2, 1, reading(2, 1)], [...handed, { lost: true }]]);
    expect([of("dropped"), total(rows, nameOf(3), "unacknowledged")]).toEqual([[], 1]);
  });

  it("is not blamed for a frame that the sniffer missed, but is named as a tunnel's entry", () => {
    const acquainted = [...LINE, [0.5, 3, 2, reading(3, 1)], [0.6, 2, 1, reading(3, 1, 63)], handed];
    const missed = play([...acquainted, [3, 2, 1, reading(4, 1, 62)]]);
    expect([...missed.of("dropped"), ...missed.of("tunnelled")]).toEqual([]);
    const tunnel = play([...LINE, handed, [3, 2, 1, reading(4, 1, 62)]]);
    expect(tunnel.of("tunnelled")).toMatchObject([{ node: nameOf(3), exit: nameOf(2) }]);
  });
});

describe("identities", () => {
  it("are traced to the radio whose counter they use", () => {
    const ghosts = [7, 8, 9].map((ghost) => [ghost, ghost, 0, dio({ rank: 768 }), { radio: 3 }]);
    const { of } = play([...LINE, ...ghosts, [10, 3, 0, dio({ rank: 768 })]]);
    expect(of("identity-used")).toMatchObject([7, 8, 9].map((ghost) => ({ node: nameOf(3), identity: nameOf(ghost) })));
  });

  it("are noted when a packet begins under another node's address", () => {
    const { rows, of } = play([...LINE, [1, 2, 1, reading(4, 1)]]);
    expect(of("identity-used")).toMatchObject([{ node: nameOf(2), identity: nameOf(4), layer: "ip" }]);
    expect(total(rows, nameOf(2), "impersonations")).toBe(1);
  });

  it("cannot push the real nodes out, however many are invented", () => {
    const { oddities, rows } = watch((add) => {
      readRadio(LINE.map(([time, from, to, payload]) => [time, radioFrame(from, to, 1, payload)])).frames.forEach(add);
      const beacon = (sender, time) => add({ time: START + time, kind: "beacon", sender, bytes: 9, repeat: false });
      for (let ghost = 0; ghost < 9000; ghost++) beacon(`0x${ghost.toString(16).padStart(4, "0")}`, 1);
      beacon(nameOf(1), 11);
    });
    expect(oddities.rpl_node_forgotten).toBe(4096);
    expect(rows).toHaveLength(9005);
    expect(rows.at(-1)).toMatchObject({ node_id: nameOf(1), is_root: 1 });
  });
});

describe("in simulated attacks the node that stands out is the attacker", () => {
  it.each([
    ["blackhole/data", "drop_run"],
    ["selective-forwarding/random", "data_dropped_recent"],
    ["sinkhole/lowest-rank", "rank_violations_recent"],
    ["hello-flood/dis", "dis_recent"],
    ["hello-flood/dio", "dio_recent"],
    ["clone-id/member", "sequence_jumps_recent"],
    ["local-repair/poison", "rejoins_recent"],
    ["version/steps", "version_raises_recent"],
    ["wormhole/faithful", "tunnel_entries_recent"],
  ])("%s, by %s", (variant, feature) => {
    const simulation = simulateNetwork({
      network: "rpl",
      nodes: 20,
      seconds: 1500,
      attacks: [`rpl-${variant}`],
      intensity: 0.7,
      seed: 3,
    });
    const { rows } = watch((onFrame) =>
      feedFrames(simulation, new PacketMeter(new FlowCollector({ maxFlows: 16 }), { onFrame }, () => undefined)),
    );
    const top = rows.reduce((best, row) => (row[feature] > best[feature] ? row : best));
    expect(top[feature]).toBeGreaterThan(0);
    expect(top.node_id).toBe(simulation.labels[0].attacker);
  });
});

describeNeeding(["../shared"], "on recorded networks", () => {
  async function read(name) {
    const [rows, events] = [[], []];
    const traffic = openNodeTraffic([sharedData("captures", "rpl", name)], {
      onRplEvent: (event) => events.push(event),
    });
    for await (const batch of traffic.batches()) rows.push(...rowsOf(nodeTable(batch)));
    const named = (...kinds) => [...new Set(events.filter(({ kind }) => kinds.includes(kind)).map(({ node }) => node))];
    return { rows, named, oddities: traffic.counts.oddities.toJSON() };
  }
  const MISDEEDS = ["dropped", "tunnelled", "version-raised", "identity-used", "sequence-jumped"];

  it("the blackhole is handed 28 packets and passes none on, and no other node is named", async () => {
    const { rows, named } = await read("cooja-15-blackhole.pcap");
    const attacker = "00:12:74:10:00:10:10:10";
    expect([total(rows, attacker, "to_forward"), total(rows, attacker, "forwarded")]).toEqual([28, 0]);
    expect(named(...MISDEEDS)).toEqual([attacker]);
    expect((await read("serrai-blackhole.pcap")).named(...MISDEEDS)).toEqual(["00:07:00:07:00:07:00:07"]);
  });

  it.each(["cooja-15-normal.pcap", "adel-no-attacks.pcap.gz", "mukiraz-VN-10N1R.pcap.gz"])(
    "%s has one root and no misdeed",
    async (name) => {
      const { rows, named } = await read(name);
      expect(named(...MISDEEDS)).toEqual([]);
      expect(new Set(rows.filter(({ is_root }) => is_root).map(({ node_id }) => node_id)).size).toBe(1);
    },
  );

  it("the radio's repeats are no flood", async () => {
    const { rows } = await read("mukiraz-HF-9N1M1R.pcap.gz");
    const nodes = [...new Set(rows.map(({ node_id }) => node_id))];
    expect(Math.max(...nodes.map((node) => total(rows, node, "dis")))).toBe(1);
    expect(nodes.reduce((sum, node) => sum + total(rows, node, "frames") + total(rows, node, "repeats"), 0)).toBe(
      10183,
    );
    expect(Math.max(...nodes.map((node) => total(rows, node, "dio")))).toBeLessThanOrEqual(23);
  });

  it("a clock that goes back starts the table over", async () => {
    expect((await read("adel-no-attacks.pcap.gz")).oddities).toEqual({ rpl_time_went_back: 2 });
  });
});
