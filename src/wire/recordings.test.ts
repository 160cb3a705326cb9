// Recordings as real programs and real mistakes make them.
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { frame, hex, join, meterFiles, pcap, START, tcp, udp } from "../../test/support/packets.js";
import { scratchFolder } from "../../test/support/scratch.js";
import { detectTraffic, openTraffic, flows as writeFlows } from "../index.js";

const file = scratchFolder();
const [CLIENT, SERVER] = ["10.0.0.9", "10.0.0.1"];
const times = (count, make) => Array.from({ length: count }, (_, place) => make(place));
/** Ten conversations, a second apart. The client's packets have the even places. */
const conversations = (client) =>
  times(10, (second) =>
    [
      frame(client, SERVER, tcp(5000 + second, 80, "S")),
      frame(SERVER, client, tcp(80, 5000 + second, "SA")),
      frame(client, SERVER, tcp(5000 + second, 80, "A", { sequence: 2 })),
      frame(SERVER, client, tcp(80, 5000 + second, "PA", { sequence: 2, payload: 30 })),
      frame(client, SERVER, tcp(5000 + second, 80, "PA", { sequence: 2, payload: 20 })),
      frame(SERVER, client, tcp(80, 5000 + second, "FA", { sequence: 32 })),
    ].map((bytes, place) => [second + place / 10, bytes]),
  ).flat();
const FRAMES = conversations(CLIENT);
const [SENT, RETURNED] = [0, 1].map((side) => FRAMES.filter((_, place) => place % 2 === side));
const TWICE = FRAMES.flatMap((each) => [each, each]);
const read = (content, settings = {}) => meterFiles([file("recording", content)], settings);

const FIELDS = "ts id.orig_h id.orig_p id.resp_h id.resp_p proto conn_state orig_pkts resp_pkts".split(" ");
function zeekLog(seconds, width = FIELDS.length) {
  const lines = seconds.map((second) => [START + second, CLIENT, 5000, SERVER, 53, "udp", "SF", 1, 1]);
  return `#fields\t${[FIELDS, ...lines].map((cells) => cells.slice(0, width).join("\t")).join("\n")}\n`;
}

describe("several files", () => {
  it("give the flows of the whole capture, in whatever order they are named", async () => {
    const parts = times(4, (part) => pcap(FRAMES.slice(15 * part, 15 * part + 15)));
    const paths = [parts[2], gzipSync(parts[3]), pcap([]), parts[0], parts[1]].map((part, n) => file(`ring${n}`, part));
    const { flows, notes } = await meterFiles(paths);
    expect(flows).toEqual((await read(pcap(FRAMES))).flows);
    expect(notes).toEqual([`Reading the files in order of time, from ${paths[3]}.`]);
  });

  it("are in order as Zeek logs, though the later one begins with an old connection", async () => {
    const paths = [file("conn.log", zeekLog([0, 300])), file("conn.01.log", zeekLog([100, 200]))];
    const { flows } = await meterFiles(paths);
    expect(flows.map((flow) => flow.first_seen - flows[0].first_seen > 0)).toEqual([false, true, false, true]);
    expect(flows).toEqual((await meterFiles(paths.toReversed())).flows);
  });
});

describe("a note names the cause", () => {
  const answer = join("0001 8180 0001 0001 00000000 016100 00010001 c00c 00010001 0000003c 0004 c0000201");
  const answers = times(5, (second) => [second, frame(SERVER, CLIENT, udp(53, 5000, answer))]);
  const bothSides = conversations("203.0.113.7").flatMap((outer, place) => [FRAMES[place], outer]);
  const stepped = (seconds) => FRAMES.map(([time, bytes]) => [time < 5 ? time : time + seconds, bytes]);

  it.each([
    ["the client's direction alone", pcap(SENT), /^Only one direction shows in 10 of 10/],
    ["the server's direction alone", pcap(RETURNED), /^Only one direction shows in 10 of 10/],
    ["a mirror port's copies", pcap(TWICE), /^Every segment comes twice in 10 of 10.*--dedupe/],
    ["both sides of a NAT", pcap(bothSides), /^10 TCP conversations show on both sides of a NAT/],
    ["one interface after the other", pcap([...SENT, ...RETURNED]), /^48.3% of the packets are out of order/],
    ["a clock set back a little", pcap(stepped(-30)), /^50.0% of the packets are out of order/],
    ["a clock set forward", pcap(stepped(86_400)), /^No packet came for over an hour in 1 place/],
    ["a short snap length", pcap(answers, { snapLength: 68 }), /^The snap length cut 5 DNS messages/],
    ["cut IP headers", pcap(FRAMES, { snapLength: 30 }), /^Of 60 frames.*ip_truncated 60.*tcpdump -s 0/],
    ["cut TCP headers", pcap(FRAMES, { snapLength: 44 }), /^Of 60 frames.*tcp_truncated 60/],
    ["encrypted Wi-Fi", pcap([[0, join("0841", Buffer.alloc(60))]], { linkType: 105 }), /wifi_encrypted 1.*wired side/],
    ["exports read as packets", pcap([[0, frame(CLIENT, SERVER, udp(5000, 2055, 72))]]), /add --netflow/],
    ["a log without counts", zeekLog([1, 2, 3, 4, 5], 7), /^5 of 5 flows have no count of packets/],
  ])("for %s", async (_, content, note) => {
    expect((await read(content)).notes).toEqual([expect.stringMatching(note)]);
  });

  it("and there is none for sound recordings, unanswered probes, or copies that were dropped", async () => {
    const probes = times(90, (port) => [port >> 3, frame(CLIENT, SERVER, tcp(9, port % 30, "S"))]);
    for (const content of [pcap(FRAMES), pcap(answers), pcap(probes), zeekLog([1, 2, 3, 4, 5])]) {
      expect((await read(content)).notes).toEqual([]);
    }
    expect((await read(pcap(TWICE), { dedupe: true })).notes).toEqual([]);
  });
});

it.each([
  ["28b52ffd0458", /compressed, but not with gzip/],
  ["736e6f6f70000000", /editcap/],
  ["0ca5020000010701", /nfdump's own/],
])("says what a file that begins with %s is", async (start, advice) => {
  await expect(openTraffic(file("other", hex(start)))).rejects.toThrow(advice);
});

it("tells a program that passes `note` to the library", async () => {
  const [path, notes] = [file("sent.pcap", pcap(SENT)), []];
  const note = (message) => notes.push(message.slice(0, 18));
  await detectTraffic(path, { note });
  await writeFlows(path, file("sent.csv"), {
    note,
    labels: file("labels.csv", "class,attacker,victim,start,end\nscan,10.9.9.9,,,\n"),
  });
  expect(notes).toEqual(["Only one direction", "Only one direction", "1 label matched no"]);
});
