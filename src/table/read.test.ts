import { mkdirSync, truncateSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { scratchFolder } from "../../test/support/scratch.js";
import { cellsOf, refusal, xlsxOf, zipOf } from "../../test/support/tables.js";
import { tableFromRows } from "./from-rows.js";
import { MAX_COLUMNS, MAX_LEVELS, MAX_LINE_CHARACTERS, MAX_XLSX_UNPACKED_BYTES } from "./limits.js";
import { expandPaths, openTable, readTable } from "./read.js";
import { selectColumns } from "./select.js";

const file = scratchFolder();
const read = (content, options?) => readTable([file("t.csv", content)], options);
const lines = (count, line) => Array.from({ length: count }, (_, row) => `${line(row)}\n`).join("");

async function chunksOf(paths, wanted?) {
  const chunks = [];
  for await (const chunk of (await openTable(paths)).chunks(wanted)) chunks.push(chunk);
  return chunks;
}

describe("files as people save them", () => {
  const CLEAN = "room,bytes,rate,label\ncafé,1500,0.5,Benign\nhall,40,1234.25,Web – XSS\nshed,7,,Benign\n";
  const EXPECTED = {
    room: ["café", "hall", "shed"],
    bytes: [1500, 40, 7],
    rate: [0.5, 1234.25, null],
    label: ["Benign", "Web – XSS", "Benign"],
  };
  const german = CLEAN.replaceAll(",", ";").replaceAll(".", ",");
  const utf16 = () => Buffer.from(`\ufeff${CLEAN}`, "utf16le");

  it.each(
    Object.entries({
      clean: CLEAN,
      gzipped: gzipSync(CLEAN),
      tabs: CLEAN.replaceAll(",", "\t"),
      pipes: CLEAN.replaceAll(",", "|"),
      "decimal commas": german,
      "decimal commas and thousands dots": german.replace("1500", "1.500").replace("1234", "1.234"),
      "quoted decimal commas": CLEAN.replace(/(\d+)\.(\d+)/g, '"$1,$2"'),
      "thousands commas": CLEAN.replace("1500", '"1,500"').replace("1234.25", '"1,234.25"'),
      "every cell quoted": CLEAN.replace(/[^,\n]+/g, '"$&"'),
      "padded cells": CLEAN.replaceAll(",", " , "),
      "a space before each quote": CLEAN.replace(/,([^,\n]+)/g, ', "$1"'),
      "a title as wide as the header": `Flows,by,Anna,March\n${CLEAN}`,
      BOM: `\ufeff${CLEAN}`,
      "UTF-16LE": utf16(),
      "UTF-16BE": utf16().swap16(),
      "Windows-1252": Buffer.from(CLEAN.replace("–", "\x96"), "latin1"),
      CRLF: CLEAN.replaceAll("\n", "\r\n"),
      CR: CLEAN.replaceAll("\n", "\r"),
      "no last line break": CLEAN.trimEnd(),
      "a separator after each line": CLEAN.replaceAll("\n", ",\n"),
      title: `Flows, March\nRows,3\n\n${CLEAN}`,
      "padded title": `Flows,,,\n,,,\n${CLEAN}`,
      "Excel's sep line": `sep=;\n${german}`,
      "empty rows": `\n${CLEAN.replaceAll("\n", "\n\n,,,\n")}`,
      units: CLEAN.replace("\n", "\n,(B),(B/s),\n"),
      totals: `${CLEAN}\nTotal,1547,1234.75,\nAverage,515,617,\n`,
      "repeated header": CLEAN.replace("hall", "Room, Bytes, Rate, Label\nhall"),
      "hex and exponents": CLEAN.replace("1500", "0x05dc").replace("0.5", "5E-1"),
      ...Object.fromEntries(
        ["NA", "-", "?", "Infinity", "-inf", "NaN", "None", "#DIV/0!", "1e999"].map((word) => [
          `${word} for missing`,
          CLEAN.replace(",,", `,${word},`),
        ]),
      ),
      xlsx: xlsxOf(
        [["notes"]],
        [
          ["Flows"],
          [],
          ["room", "bytes", "rate", "label"],
          ["café", 1500, 0.5, "Benign"],
          ["hall", "40", 1234.25, "Web – XSS"],
          ["shed", 7, null, "Benign"],
          ["Total", 1547],
        ],
      ),
    }),
  )("%s", async (_, content) => expect(cellsOf(await read(content))).toEqual(EXPECTED));

  it("reads booleans as 1 and 0, and keeps None among words", async () => {
    const table = await read("a,b,c\nTRUE,None,-\nfalse,scan,http\n");
    expect(cellsOf(table)).toEqual({ a: [1, 0], b: ["None", "scan"], c: [null, "http"] });
  });

  it("does not take an address for a number with thousands dots", async () => {
    expect(cellsOf(await read("ip;x\n192.168.100.150;0,5\n")).ip).toEqual(["192.168.100.150"]);
  });

  it("keeps decimal points in a comma-separated file, whatever its quoted cells hold", async () => {
    expect(cellsOf(await read('ports,x\n"22,80",1.250\n')).x).toEqual([1.25]);
  });

  it("reads columns lined up with spaces", async () => {
    expect(cellsOf(await read("  a   b\n  1  x\n 20  y\n"))).toEqual({ a: [1, 20], b: ["x", "y"] });
  });

  it("trims names, and keeps twins and unnamed columns apart", async () => {
    const table = await read("\ufeff, Port,Len, Len\n0,1,2,3\n");
    expect(cellsOf(table)).toEqual({ "Unnamed: 0": [0], Port: [1], Len: [2], "Len.1": [3] });
  });

  it("finds Windows-1252 after megabytes of ASCII", async () => {
    const table = await read(Buffer.from(`n,label\n${"1,BENIGN\n".repeat(150_000)}2,Web Attack \x96 XSS\n`, "latin1"));
    expect(table.columns[1].levels).toEqual(["BENIGN", "Web Attack – XSS"]);
  });

  it("says what it skipped", async () => {
    const notes = [];
    await read(`Flows\n${CLEAN}\n${CLEAN}Total,1,2,\n`, { note: (text) => notes.push(text) });
    expect(notes.join()).toMatch(/1 row above the header.*1 empty row, 1 repeated header, 1 totals row/);
  });
});

describe("columns", () => {
  it("are shared, and 64 bits wide only where a late large value needs it", async () => {
    const table = await read(`a,b,c\n${lines(70_000, (row) => `${row},0.1,`)}1,1421927414.123456,x\n`);
    const [a, b, c] = table.columns;
    expect([a.values.constructor, b.values.constructor]).toEqual([Float32Array, Float64Array]);
    expect([a.values[69_999], b.values[0], b.values[70_000]]).toEqual([69_999, Math.fround(0.1), 1421927414.123456]);
    expect([c.codes[0], c.codes[69_999], c.levels[c.codes[70_000]]]).toEqual([-1, -1, "x"]);
    for (const array of [a.values, b.values, c.codes]) expect(array.buffer).toBeInstanceOf(SharedArrayBuffer);
  });

  it("become categories where words and numbers truly mix, however late the words come", async () => {
    const { method } = cellsOf(await read(`n,method\n${lines(70_000, () => "1,0.0")}1,GET\n1,POST\n`));
    expect([method[0], method[69_999], method[70_001]]).toEqual(["0", "0", "POST"]);
  });

  it("may hold a stray word if they are dropped, kept or no features", async () => {
    const content = `n,src_port\n${lines(20, (row) => `${row},${row}`)}oops,any\n`;
    for (const options of [{ drop: ["N"] }, { keep: ["n"] }]) expect((await read(content, options)).rows).toBe(21);
  });
});

describe("bad input", () => {
  it.each([
    ["an empty file", "", /t\.csv is empty\. Check/],
    ["only blank lines", "\n \n", /t\.csv is empty/],
    ["a short row", "a,b,c\n1,2,3\n\n4,5\n6,7,8\n", /t\.csv, line 4 has 2 cells, but the header has 3\. Complete/],
    ["a long first row", "a,b\n1,2,3\n4,5\n6,7\n", /line 2 has 3 cells.*quotes/],
    ["a row after a cell of two lines", 'a,b\n1,"x\ny"\n2,z\n3\n', /line 5 has 1 cell/],
    ["a stray word", `a,b\n${lines(9000, (row) => `1,${row}`)}1,oops\n`, /t\.csv, line 9002: column "b".*"oops"/],
    ["many stray words", `a,b\n${lines(99, (row) => `1,${row % 2 ? row : "slow"}`)}`, /line 2: column "b".*"slow"/],
    ["an unsettled comma", "a;b\n1,234;x\n5,678;y\n", /line 2.*"1,234".*decimal mark or a thousands/],
    ["an open quote", 'a,b\n1,2\n3,"x\n4,5\n', /line 3: a quote opens/],
    ["text after a quote", 'a,b\n1,"x"y\n3,"z"\n', /line 2: a quoted cell/],
    ["no header", "1,2,x\n3,4,y\n", /no header row/],
    ["a second header in another order", "a,b\n1,2\nb,a\n3,4\n", /line 3 is a second header/],
    ["binary data", Buffer.from([1, 0, 2, 0, 3]), /not text/],
    ["a capture", Buffer.from("d4c3b2a102000400", "hex"), /packet capture.*greywatch flows/],
    ["JSON", '[{"a": 1}]', /JSON/],
    ["cut gzip", gzipSync(lines(9000, (row) => `a${row},b`)).subarray(0, 9000), /cut short/],
    ["cut Parquet", "PAR1 and no more", /Parquet data is damaged/],
    ["a cut workbook", xlsxOf([["a"]]).subarray(0, 200), /cut short/],
    ["another zip", zipOf({ "a.csv": "a,b" }), /Unpack it/],
    ["two sheets of one table", xlsxOf([["a"], [1]], [["a"], [2]]), /"S1" and "S2"/],
    [
      "a far-off cell",
      zipOf({ "xl/workbook.xml": "", "xl/worksheets/s.xml": '<sheetData><c r="XFD99999"><v>1</v></c>' }),
      /column XFD and row 99999/,
    ],
    ["too many columns", `${"a,".repeat(MAX_COLUMNS)}a\n`, /10,001 columns.*limit is 10,000/],
    ["too long a line", gzipSync("a".repeat(8 * MAX_LINE_CHARACTERS)), /line of more than 1,048,576/],
    ["too large a workbook", zipOf({ "xl/workbook.xml": "" }, MAX_XLSX_UNPACKED_BYTES + 1), /limit of 256 MiB/],
  ])("%s", async (_, content, message) => expect(await refusal(read(content))).toMatch(message));

  it("too many different words", { timeout: 60_000 }, async () => {
    const content = `word\n${lines(MAX_LEVELS + 1, (row) => `w${row}`)}`;
    expect(await refusal(read(content))).toMatch(/"word" has more than 2,000,000.*--drop/);
  });
});

describe("several files", () => {
  it("are matched by name, in a folder's natural order", async () => {
    mkdirSync(file("parts"));
    file("parts/day10.csv", "LABEL;Tot Fwd Pkts\nscan;3\n");
    file("parts/day2.csv", "Flow ID, Total Fwd Packets,Label\nf,1,ok\ng,2,ok\n");
    for (const other of ["README.txt", "._day2.csv", "plot.png"]) file(`parts/${other}`, "x");
    const table = await readTable([file("parts")]);
    expect(cellsOf(table)).toEqual({
      "Flow ID": ["f", "g", null],
      "Total Fwd Packets": [1, 2, 3],
      Label: ["ok", "ok", "scan"],
    });
    expect(table.sources).toEqual([
      { path: file("parts/day2.csv"), rows: 2 },
      { path: file("parts/day10.csv"), rows: 1 },
    ]);
  });

  it("must share their features, whichever comes first", async () => {
    const paths = [file("a.csv", "x,y\n1,2\n"), file("b.csv", "x,id\n1,2\n")];
    for (const order of [paths, paths.toReversed()]) {
      expect(await refusal(readTable(order))).toMatch(/b\.csv lacks the column "y".*--drop/);
      expect((await readTable(order, { drop: ["y"] })).rows).toBe(2);
    }
  });

  it("must exist", async () => {
    mkdirSync(file("none"));
    expect(await refusal(expandPaths([file("none")]))).toMatch(/holds no \.csv/);
    expect(await refusal(readTable([file("absent.csv")]))).toMatch(/no such file/);
  });
});

describe("wanted columns", () => {
  const WANTED = [
    { name: "Proto", type: "text" },
    { name: "dst_port", type: "number" },
  ];
  const EXPECTED = { Proto: ["6", "17"], dst_port: [80, 53] };

  it("come in the order, names and types asked for, and the rest is not looked at", async () => {
    const path = file("w.csv", "junk,Destination Port,proto\n1.2.345.678,80,6.0\n1,53,0x11\n");
    const [chunk] = await chunksOf([path], WANTED);
    expect(Object.entries(cellsOf(chunk))).toEqual(Object.entries(EXPECTED));
  });

  it("are the same from memory", () => {
    const table = tableFromRows([
      { "Dst Port": "80", proto: 6, extra: true },
      { "Dst Port": 53n, proto: 17 },
    ]);
    expect(cellsOf(selectColumns(table, WANTED))).toEqual(EXPECTED);
    expect(cellsOf(table).extra).toEqual([1, null]);
  });

  it("give one error for all that are missing, and for a word among numbers", async () => {
    expect(await refusal(chunksOf([file("m.csv", "a,b\n1,2\n")], WANTED))).toMatch(
      /m\.csv lacks the columns "Proto", "dst_port"/,
    );
    expect(await refusal(chunksOf([file("m.csv", "proto,dst_port\n1,http\n")], WANTED))).toMatch(/line 2.*"http"/);
  });

  it("stream in bounded chunks, in order", async () => {
    const chunks = await chunksOf([file("big.csv", `n,x\n${lines(150_000, (row) => `${row},a`)}`)]);
    expect(chunks.map(({ rows }) => rows <= 65_536)).toEqual([true, true, true]);
    const numbers = chunks.flatMap((chunk) => cellsOf(chunk).n);
    expect([numbers.length, numbers.every((value, row) => value === row)]).toEqual([150_000, true]);
  });
});

describe("a table larger than the memory", () => {
  const MEMORY = 64e6;
  /** Each row takes 40 bytes of memory, and 20 of the file. */
  const digits = (rows) => `a,b,c,d,e,f,g,h,i,j\n${"1,2,3,4,5,6,7,8,9,0\n".repeat(rows)}`;
  /** The rest of the file is a hole, which a reader that got so far would refuse for another cause. */
  function startOf(name, bytes) {
    truncateSync(file(name, digits(200_000)), bytes);
    return file(name);
  }
  beforeEach(() => {
    vi.spyOn(process, "constrainedMemory").mockReturnValue(MEMORY);
    vi.spyOn(process.memoryUsage, "rss").mockReturnValue(0);
  });
  afterEach(() => vi.restoreAllMocks());

  it("is refused from its first rows, with the size that it needs", async () => {
    const message = await refusal(readTable(startOf("huge.csv", 1e9)));
    expect(message).toMatch(
      /huge.csv does not fit in the memory \(64.0 MB\): to judge by its first [\d,]+ rows, it needs (9\d\d\.\d MB|1\.\d GB) or more. Use a sample/,
    );
  });

  it("is refused in its first file, if later ones make it so", async () => {
    const paths = [file("first.csv", digits(100_000)), startOf("second.csv", 1e9)];
    expect(await refusal(readTable(paths))).toMatch(/first.csv and 1 more does not fit.*to judge by/);
  });

  it("is refused before the system would end the process, where its size could not be told", async () => {
    process.memoryUsage.rss.mockReturnValue(0.95 * MEMORY);
    expect((await read(digits(1000))).rows).toBe(1000);
    expect(await refusal(read(digits(100_000)))).toMatch(/that is full after [\d,]+ rows/);
  });

  it("is not one that fits, though its first file packs far better than the rest", async () => {
    const paths = [file("packed.csv.gz", gzipSync(digits(100_000))), file("plain.csv", digits(1_000_000))];
    expect((await readTable(paths)).rows).toBe(1_100_000);
  });
});
