// Invented rows, under the columns, file names and quirks of data sets that are too large to keep.
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { describe, expect, it } from "vitest";
import { evaluate, inspect, readTable, train } from "../src/index.js";
import { describeTable } from "../src/table/roles.js";
import { greywatch } from "./support/command.js";
import { scratchFolder } from "./support/scratch.js";
import { cellsOf, refusal } from "./support/tables.js";

const scratch = scratchFolder();
const lines = (line) => Array.from({ length: 60 }, (_, row) => `${line(row)}\n`).join("");
/** A measurement that tells each kind from the others. */
const size = (kind, row) => 100 * kind + (row % 7) + 0.5;
const TREE = { method: "tree", threads: 1 };

function file(name, content) {
  mkdirSync(dirname(scratch(name)), { recursive: true });
  return scratch(name, content);
}

/** The first column tells the classes apart; `cells` fills some of the others. */
function csv(name, header, classes, cells = {}) {
  const names = header.split(",");
  const line = (row) => {
    const kind = row % classes.length;
    const middle = names.slice(1, -1).map((column) => cells[column]?.(row, kind) ?? row % 5);
    return [size(kind, row), ...middle, classes[kind]].join(",");
  };
  return file(name, `${header}\n${lines(line)}`);
}

async function described(paths, options = {}) {
  const { columns, labels } = describeTable(await readTable(paths, options), options);
  const features = columns.filter(({ role }) => role === "feature").map(({ name }) => name);
  return { features, classes: labels.classes, benign: labels.benign };
}

describe("a file for each class", () => {
  const CIC = "Header_Length,Protocol Type,syn_flag_number,Tot sum,Tot size";
  const N_BAIOT = "MI_dir_L5_weight,H_L5_weight,HH_jit_L5_mean";
  const files = (header, names) =>
    names.map((name, kind) => file(name, `${header}\n${lines((row) => header.split(",").fill(size(kind, row)))}`));
  const medical = (part) =>
    files(
      CIC,
      ["Benign", "ARP_Spoofing", "TCP_IP-DDoS-ICMP1"].map((name) => `${part}/${name}_${part}.pcap.csv`),
    );

  it("is labelled by name in CICIoMT2024, as is a copy with those names in a column", async () => {
    const { model } = await train(medical("train"), TREE);
    const classes = ["Benign", "ARP_Spoofing", "TCP_IP-DDoS-ICMP"];
    expect(await evaluate(model, medical("test"))).toMatchObject({ rows: 180, accuracy: 1, classes });
    const joined = csv("joined.csv", `${CIC},label`, ["Benign_test", "ARP_Spoofing_test", "TCP_IP-DDoS-ICMP2_test"]);
    expect(await described(joined)).toMatchObject({ classes, benign: 0 });
    expect((await evaluate(model, joined)).classes).toEqual(classes);
  });

  it.each([
    [["1.benign.csv", "1.gafgyt.scan.csv", "2.mirai.scan.csv"]],
    [["bell/benign_traffic.csv", "bell/gafgyt_attacks/scan.csv", "bell/mirai_attacks/scan.csv"]],
  ])("is labelled by name in N-BaIoT: %s", async (names) => {
    const { classes, benign } = await described(files(N_BAIOT, names));
    expect([benign, ...classes.slice(1)]).toEqual([0, "gafgyt.scan", "mirai.scan"]);
  });

  it("has no label under a name that is no class", async () => {
    expect(await refusal(described(files(N_BAIOT, ["today.csv"])))).toContain("--label file");
    expect((await inspect(files(N_BAIOT, ["today.csv", "benign.csv"]))).unlabelledRows).toBe(60);
  });

  it("keeps a label of its own, whatever the file is called", async () => {
    const path = csv("own/benign.csv", `${N_BAIOT},type`, ["benign", "mirai"]);
    expect((await described(path)).classes).toEqual(["benign", "mirai"]);
  });

  it("is labelled by name on request in any table", async () => {
    const paths = files("bytes,packets", ["normal-1.csv", "scan1.csv", "scan2.csv"]);
    const { model } = await train(paths, { ...TREE, label: "file" });
    expect(await evaluate(model, paths)).toMatchObject({ accuracy: 1, classes: ["normal", "scan"] });
  });
});

describe("IoT-23", () => {
  const FIELDS = ["ts", "id.orig_h", "duration", "history", "tunnel_parents   label   detailed-label"];
  const TAILS = ["-   Benign   -", "(empty)   Benign   -", "-   Malicious   C&C", "-   Malicious   DDoS"];
  const rows = (separator) =>
    lines((row) =>
      [1545403816 + row, "10.0.0.1", size(row % 4, row), row % 3 ? "S" : "D", TAILS[row % 4]].join(separator),
    );
  const LOG = `#separator \\x09\n#path\tconn\n#fields\t${FIELDS.join("\t")}\n#types\ttime\n${rows("\t")}#close\t2019\n`;
  const FOUND = { features: ["duration", "history"], classes: ["normal", "C&C", "DDoS"], benign: 0 };

  it("is read from its logs, and from CSV with the labels still joined", async () => {
    file("capture/bro/conn.log.labeled", LOG + LOG);
    expect(await described(scratch("capture"))).toEqual(FOUND);
    expect(await described(file("copy.csv", `${FIELDS}\n${rows(",")}`))).toMatchObject({ classes: FOUND.classes });
  });

  it("takes a malicious row with no detailed label for an attack", async () => {
    const vague = file("vague.log", LOG.replaceAll("Malicious   DDoS", "Malicious   -"));
    expect((await described(vague)).classes).toEqual(["normal", "attack", "C&C"]);
    const { model } = await train([file("whole.log", LOG)], TREE);
    const { binary, perClass } = await evaluate(model, [vague]);
    expect([binary.accuracy, perClass.normal.support, perClass.attack.support]).toEqual([1, 30, 15]);
  });

  it("names the line of a cut row", async () => {
    expect(await refusal(readTable(file("cut.log", `${LOG}1\t2`)))).toContain("line 66 has 2 cells");
  });

  it("is traffic to detect whatever the model, and rows only in a folder of tables", () => {
    const [log, model] = [file("logs/conn.log.labeled", LOG), scratch("zeek.gwm")];
    expect(greywatch("train", log, "--method", "tree", "-o", model).status).toBe(0);
    expect(greywatch("detect", log, "--model", model)).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/cannot supply: history.*read as traffic.*name a folder of .log.labeled/),
    });
    expect(greywatch("detect", dirname(log), "--model", model).stdout).toContain("30 of 60 rows look like attacks");
  });
});

describe("several benign classes", () => {
  const CLASSES = ["MQTT_Publish", "Thing_Speak", "DOS_SYN_Hping"];
  const RT_IOT = "fwd_pkts_tot,fwd_data_pkts_tot,fwd_pkts_payload.min,fwd_init_window_size,Attack_type";
  const MERGED = { classes: ["benign", "DOS_SYN_Hping"] };

  it("are known in RT-IoT2022, also one that training did not see", async () => {
    const { model } = await train(csv("rt.csv", RT_IOT, CLASSES), TREE);
    const test = csv("rt-test.csv", RT_IOT, ["Wipro_bulb", ...CLASSES.slice(1)]);
    expect(await evaluate(model, test)).toMatchObject({ ...MERGED, accuracy: 1 });
  });

  it("are shown by a second label", async () => {
    const path = csv("second.csv", "bytes,label,attack_type", CLASSES, { label: (_, kind) => +(kind === 2) });
    expect(await described(path)).toEqual({ ...MERGED, benign: 0, features: ["bytes"] });
  });

  it("can be named, and each name is checked", async () => {
    const path = csv("named.csv", "bytes,class", CLASSES);
    expect(await described(path, { benign: "mqtt publish, Thing_Speak" })).toMatchObject({ ...MERGED, benign: 0 });
    expect(await refusal(described(path, { benign: "MQTT_Publish,Thing_Spek" }))).toContain('"Thing_Speak"?');
  });
});

it("takes no payload, stream number or spelling of zero from Edge-IIoTset", async () => {
  const header =
    "tcp.len,arp.opcode,icmp.seq_le,tcp.ack_raw,udp.stream,tcp.payload,dns.qry.name.len,mqtt.protoname,mbtcp.trans_id,Attack_type";
  const path = csv("edge.csv", header, ["Normal", "MITM", "XSS"], {
    "tcp.payload": (row) => (row % 2 ? "0" : "70617373776f7264"),
    "dns.qry.name.len": (row) => (row === 9 ? "pool.example.org" : row),
    "mqtt.protoname": (row, kind) => (row % 4 === 0 ? "MQTT" : kind === 0 ? "0" : "0.0"),
  });
  expect((await described(path)).features).toEqual(["tcp.len", "arp.opcode", "mqtt.protoname"]);
  expect(new Set(cellsOf(await readTable(path))["mqtt.protoname"])).toEqual(new Set(["MQTT", "0"]));
});

it("reads MQTTset, whose messages in hexadecimal mostly look like numbers", async () => {
  const header = "tcp.time_delta,mqtt.conack.flags,mqtt.hdrflags,mqtt.kalive,mqtt.msgid,mqtt.msg,target";
  const path = csv("mqtt.csv", header, ["legitimate", "dos"], {
    "mqtt.msg": (row) => (row === 7 ? "6f6b" : 3130 + row),
  });
  expect(await described(path)).toMatchObject({ features: header.split(",").slice(0, 4), benign: 0 });
});

it("reads X-IIoTID, with its misspelt source and its word for a missing number", async () => {
  const header = "Scr_bytes,Des_bytes,Avg_ideal_time,OSSEC_alert,Des_port,Scr_port,class1";
  const path = csv("x.csv", header, ["Normal", "RDOS"], { Avg_ideal_time: (row) => (row === 7 ? "aza" : row / 8) });
  expect(await described(path)).toMatchObject({ features: header.split(",").slice(0, 5), benign: 0 });
});
