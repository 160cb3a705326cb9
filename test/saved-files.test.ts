// Files as people save them give what the clean file gives, through everything that reads them.
import { beforeAll, describe, expect, it } from "vitest";
import { inventedFlows } from "../examples/invented-flows.js";
import { readClassAdvice } from "../src/detect/class-advice-file.js";
import { readLabelList } from "../src/flow/label-list.js";
import { compare, detect, evaluate, explainRow, flows, inspect, readAdvice, train } from "../src/index.js";
import { loadSettings } from "../src/sensor/settings/load.js";
import { greywatch, greywatchJson } from "./support/command.js";
import { frame, pcap, tcp } from "./support/packets.js";
import { scratchFolder } from "./support/scratch.js";
import { refusal, xlsxOf } from "./support/tables.js";

const scratch = scratchFolder();
const joined = (rows, separator = ",") =>
  `${rows.map((row) => row.map((cell) => cell ?? "").join(separator)).join("\n")}\n`;
const mapped = (rows, change) => rows.map((row) => row.map(change));
const withCommas = (rows) => mapped(rows, (cell) => (typeof cell === "number" ? String(cell).replace(".", ",") : cell));
const shouted = ([header, ...rows]) => [header.map((name) => ` ${name.toUpperCase()} `), ...rows];

const ENCODINGS = {
  "a byte order mark": (text) => `\ufeff${text}`,
  "UTF-16": (text) => Buffer.from(`\ufeff${text}`, "utf16le"),
  "UTF-16, big-endian": (text) => Buffer.from(`\ufeff${text}`, "utf16le").swap16(),
  "Windows-1252": (text) => Buffer.from(text, "latin1"),
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  "bare CR": (text) => text.replaceAll("\n", "\r"),
};

const SPELLINGS = Object.entries({
  ...Object.fromEntries(Object.entries(ENCODINGS).map(([name, encode]) => [name, (rows) => encode(joined(rows))])),
  "semicolons and decimal commas": (rows) => joined(withCommas(rows), ";"),
  tabs: (rows) => joined(rows, "\t"),
  pipes: (rows) => joined(rows, "|"),
  "quoted cells": (rows) => joined(mapped(rows, (cell) => `"${cell ?? ""}"`)),
  "a title": (rows) => `Week 12\n\n${joined(rows)}`,
  "empty rows": (rows) => joined(rows.flatMap((row) => [row, row.map(() => null)])),
  "padded cells and names in capitals": (rows) => joined(mapped(shouted(rows), (cell) => ` ${cell ?? ""} `)),
  "columns in another order": (rows) => joined(rows.map((row) => row.toReversed())),
  NA: (rows) => joined(mapped(rows, (cell) => cell ?? "NA")),
  dashes: (rows) => joined(mapped(rows, (cell) => cell ?? "-")),
  "a workbook": (rows) => xlsxOf(rows),
});

describe("a table", () => {
  const records = inventedFlows(120).map((row, place) => ({
    ...row,
    service: row.service.replace("mqtt", "caméra") || "other",
    bytes: place % 9 === 4 ? null : row.bytes,
  }));
  const rows = [Object.keys(records[0]), ...records.map(Object.values)];
  const clean = scratch("clean.csv", joined(rows));
  const totals = ["Total", null, 1234.5, 99_999, 9_999_999, 999, 9999, null];
  const relabelled = rows.map((row, place) => (place % 5 === 4 ? row.with(-1, ` ${row.at(-1).toUpperCase()}`) : row));
  const options = { threads: 1, method: "bayes", check: false };
  let model;
  let expected;

  async function resultsOf(path) {
    const { rows, classes, columns } = await inspect([path], options);
    const chunks = [];
    for await (const { verdicts } of detect(model, [path], options)) chunks.push([...verdicts]);
    return {
      inspect: [rows, classes, columns.map(({ type, role, missing }) => [type, role, missing].join()).sort()],
      train: (await evaluate((await train([path], options)).model, [clean], options)).confusion,
      evaluate: (await evaluate(model, [path], options)).confusion,
      detect: chunks.flat(),
      explain: (await explainRow(model, [path], 5)).contributions,
      compare: (await compare([clean], { threads: 1, methods: ["bayes"], test: [path], repeats: 1 })).methods[0].mcc,
    };
  }

  beforeAll(async () => {
    ({ model } = await train([clean], { ...options, method: "tree" }));
    expected = await resultsOf(clean);
  });

  it.each([
    ...SPELLINGS,
    ["Infinity", () => joined(mapped(rows, (cell) => cell ?? "Infinity"))],
    ["a totals row", () => joined([...rows, totals])],
    ["labels in capitals", () => joined(relabelled)],
  ])("with %s", async (_, spell) => expect(await resultsOf(scratch("saved", spell(rows)))).toEqual(expected));

  it("with much of that at once, through the command", () => {
    const text = `Week 12\n\n${joined(withCommas([...shouted(relabelled), totals]), ";")}`;
    const [path, own] = [scratch("messy.csv", ENCODINGS["UTF-16"](ENCODINGS.CRLF(text))), scratch("messy.gwm")];
    greywatchJson("train", path, "--method", "tree", "-o", own);
    expect(greywatchJson("evaluate", own, clean).confusion).toEqual(expected.evaluate);
  });
});

describe("a label list", () => {
  // Time 0 is 2023-11-14T22:13:20Z, which is 45244.925926 to a spreadsheet.
  const probes = [0, 99, 100, 101.5, 102.5, 86_400].map((time, port) => [
    time,
    frame("10.0.0.66", "10.0.0.1", tcp(9, port + 1, "S")),
  ]);
  const capture = scratch("probes.pcap", pcap(probes));
  const HEADER = ["class", "attacker", "victim", "start", "end"];
  const listOf = (start, end) => [HEADER, ["scan", "10.0.0.66", null, start, end]];
  const labelled = async (content, input = capture) =>
    (await flows([input], scratch("flows.csv"), { labels: scratch("labels", content) })).labelled;

  it.each(SPELLINGS)("with %s", async (_, spell) => {
    const rows = [
      ...listOf("2023-11-14 22:15:00", "2023-11-14 22:15:01"),
      ["déni", "10.0.0.66", "10.0.0.1", "2023-11-15", null],
    ];
    expect(await labelled(spell(rows))).toEqual({ scan: 2, déni: 1 });
  });

  it.each([
    ["11/14/2023 10:15:00 PM", "11/14/2023 10:15:01 PM", 2],
    ["14 Nov 2023 23:15:00 +01:00", "14 Nov 2023 23:15:01 +01:00", 2],
    [1_700_000_100_000, 1_700_000_101_600, 2],
    [45_244.92708, 45_244.92709, 2],
    [45_244.927083333, 45_244.927094907, 2],
    [45_244, 45_244, 5],
    [20_231_114, 20_231_114, 5],
    [0, null, 6],
  ])("from %s to %s", async (start, end, scan) => {
    const rows = listOf(start, end);
    for (const content of [joined(rows), joined(withCommas(rows), ";"), xlsxOf(rows)]) {
      expect(await labelled(content)).toEqual({ scan });
    }
  });

  it.each([
    [45_244.927083333, 45_244.927094907, 2],
    [45_244, 45_244, 5],
  ])("from %s to %s, in a workbook's cells of dates", async (start, end, scan) => {
    const days = [start, end].map((day) => ({ day }));
    expect(await labelled(xlsxOf(listOf(...days)))).toEqual({ scan });
  });

  it("counts seconds from zero only for a recording whose clock does", async () => {
    const unset = scratch("unset.pcap", pcap(probes.map(([time, bytes]) => [time + 45_000 - 1_700_000_000, bytes])));
    expect(await labelled(joined(listOf(45_100, 45_102)), unset)).toEqual({ scan: 2 });
    expect(await refusal(labelled(joined(listOf(100, 102))))).toMatch(
      /Label 1 .* only 100 seconds after 1970.*of 2023/,
    );
  });

  it("has one spelling for each class", async () => {
    const rows = [HEADER, ...["Brute force", "BRUTE-FORCE"].map((name) => [name, "10.0.0.66", null, null, null])];
    const labels = await readLabelList(scratch("cased.csv", joined(rows)));
    expect(labels.map((label) => label.class)).toEqual(["Brute force", "Brute force"]);
  });
});

describe("advice", () => {
  it.each(SPELLINGS)("with %s", async (_, spell) => {
    const rules = [
      ["column", "when", "advice"],
      ["bytes", "High", "Vérifiez le débit."],
      ["ttl", null, "Trace it."],
    ];
    expect(await readAdvice(scratch("rules", spell(rules)))).toEqual([
      { column: "bytes", when: "high", advice: "Vérifiez le débit." },
      { column: "ttl", when: "any", advice: "Trace it." },
    ]);
    const classes = [
      ["class", "advice"],
      ["Brute Force", "Changez la clé."],
      ["scan", "Close ports."],
    ];
    expect(await readClassAdvice(scratch("classes", spell(classes)))).toMatchObject({
      "brute-force": ["Changez la clé."],
      scan: ["Close ports."],
    });
  });
});

describe("the sensor's settings", () => {
  const YAML = "# Entrée\nname: café\nInputs:\n  ZEP: 17754\n  max_flows: 2000\n\nblocking:\n  mode: Dry-Run\n";

  it.each(Object.entries(ENCODINGS))("with %s", async (_, encode) => {
    expect(await loadSettings({ config: scratch("c.yaml", encode(YAML)) })).toMatchObject({
      name: "café",
      inputs: { maxFlows: 2000 },
      blocking: { mode: "dry-run" },
    });
  });

  it("through the command", () => {
    const config = scratch("c.yaml", ENCODINGS["UTF-16"](ENCODINGS.CRLF(YAML)));
    expect(
      greywatch(
        "watch",
        "--check",
        "--config",
        config,
        "--zep",
        "127.0.0.1:0",
        "--listen",
        "0",
        "--state",
        scratch("state"),
      ).stdout,
    ).toBe("The settings are valid.\n");
  });
});
