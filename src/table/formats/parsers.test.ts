import { readFileSync } from "node:fs";
import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../../../test/support/scratch.js";
import { cellsOf, refusal, xlsxOf } from "../../../test/support/tables.js";
import { InputError } from "../../base/errors.js";
import { parseNumber, parseSimpleNumber } from "../cells.js";
import { tableFromRows } from "../from-rows.js";
import { readTable } from "../read.js";
import { writeTable } from "../write.js";

const file = scratchFolder();
const read = (content) => readTable([file("t", content)]);
const check = (arbitrary, test, numRuns = 100) => fc.assert(fc.asyncProperty(arbitrary, test), { seed: 1, numRuns });

const word = fc.string({ unit: fc.constantFrom(..."ab ,;|\"'%{}\\\n"), maxLength: 6 }).map((text) => `w${text}w`);
const number = fc.integer({ min: -1e6, max: 1e6 }).map((value) => value / 16);
const rows = fc.array(fc.tuple(number, word, fc.option(number)), { minLength: 1, maxLength: 12 });
const expected = (table) =>
  Object.fromEntries(["x", "name", "y"].map((name, at) => [name, table.map((row) => row[at])]));

describe("numbers", () => {
  it("read the quick way as the language reads them", () =>
    check(
      fc.stringMatching(/^-?\d{1,12}(\.\d{1,9})?$/),
      async (text) => {
        expect(parseSimpleNumber(text, 46) + 0).toBe(Number(text) + 0);
        expect(parseSimpleNumber(text.replace(".", ","), 44) + 0).toBe(Number(text) + 0);
      },
      2000,
    ));

  it("are never found the quick way where the careful way finds none", () =>
    check(
      fc.string({ unit: fc.constantFrom(..."019-.,e x"), maxLength: 6 }),
      async (text) => {
        const quick = parseSimpleNumber(text, 46);
        if (!Number.isNaN(quick)) expect(parseNumber(text, ".") + 0).toBe(quick);
      },
      2000,
    ));

  it.each([
    ["1.234", ",", 1234],
    ["1,234", ",", 1.234],
    ["1,234", ".", 1234],
    ["1,234", undefined, undefined],
    ["1 234,5", ",", 1234.5],
    ["−3", ".", -3],
    ["(3)", ".", -3],
    ["25%", ".", 0.25],
  ])("%s with the mark %s is %s", (text, mark, value) => expect(parseNumber(text, mark)).toBe(value));
});

describe("text", () => {
  it("is decoded rightly, however few or many its accents", () =>
    check(
      fc.tuple(
        fc.constantFrom("café", "Küche", "a – b", "5 €", "señal", "50 µs", "Ærø", "20°"),
        fc.nat(900),
        fc.constantFrom("utf8", "win1252", "utf16"),
      ),
      async ([text, count, encoding]) => {
        const table = await read(iconv.encode(`n,text\n${`1,${text}\n`.repeat(count + 1)}`, encoding));
        expect(table.columns[1].levels).toEqual([text]);
      },
    ));
});

describe("CSV", () => {
  it("reads back any table in any dialect", () =>
    check(
      fc.tuple(rows, fc.constantFrom(...",;\t|"), fc.constantFrom("\n", "\r\n", "\r")),
      async ([table, separator, end]) => {
        const cell = (value) => (typeof value === "string" ? `"${value.replaceAll('"', '""')}"` : (value ?? ""));
        const text = [["x", "name", "y"], ...table].map((row) => row.map(cell).join(separator) + end).join("");
        expect(cellsOf(await read(text))).toEqual(expected(table));
      },
    ));

  it("keeps cells of several lines, CRLF and wide characters whole across blocks", async () => {
    const table = await read(`n,text\r\n${'1,"é\r\n€,"\r\n'.repeat(20_000)}`);
    expect([table.rows, table.columns[1].levels]).toEqual([20_000, ["é\n€,"]]);
  });
});

describe("ARFF", () => {
  const HEADER =
    "% about\n@RELATION 'a b'\n\n@attribute x REAL\n@attribute 'name' string % why\n@Attribute y\tnumeric\n@data\n";
  const cell = (value) =>
    typeof value === "string" ? `'${value.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n")}'` : (value ?? "?");

  it("reads back any table, dense or sparse", () =>
    check(fc.tuple(rows, fc.boolean()), async ([table, isSparse]) => {
      const sparse = (row) => `{${row.flatMap((value, at) => (value === 0 ? [] : `${at} ${cell(value)}`)).join(", ")}}`;
      const data = table.map((row) => `${isSparse ? sparse(row) : row.map(cell).join(", ")} % note\n`);
      expect(cellsOf(await read(HEADER + data.join("")))).toEqual(expected(table));
    }));

  it("gives an omitted nominal value the first of its list", async () => {
    const table = await read("@relation r\n@attribute a {tcp,udp}\n@attribute b real\n@data\n{1 2}\n{0 udp}\n");
    expect(cellsOf(table)).toEqual({ a: ["tcp", "udp"], b: [2, 0] });
  });

  it.each([
    [`${HEADER}1,a\n`, /line 8 has 2 values/],
    [`${HEADER}1,'a,2\n`, /line 8: a quote opens/],
    [`${HEADER}{7 1}\n`, /indices below 3/],
    [`${HEADER}1,a,2,{5}\n`, /weights/],
    [`${HEADER}x,a,2\ny,a,2\n`, /line 8: column "x" should hold numbers/],
    ["@relation r\n@attribute a relational\n", /line 2: expected/],
    ["@relation r\n@attribute a real\n", /no @data/],
  ])("refuses %#", async (content, message) => expect(await refusal(read(content))).toMatch(message));
});

describe("any reader", () => {
  const survives = (content) =>
    read(content).then(
      (table) => {
        for (const column of table.columns) expect((column.values ?? column.codes).length).toBe(table.rows);
      },
      (error) => {
        expect(error).toBeInstanceOf(InputError);
      },
    );
  const junk = fc.string({
    unit: fc.constantFrom(..."a1.,;\t\"'\n\r {}%?-", "@data\n", "@attribute a real\n"),
    size: "medium",
  });

  it("gives a table or an InputError for any text", () =>
    check(
      fc.tuple(fc.constantFrom("", "a,b\n", "@relation r\n@attribute b string\n@data\n"), junk),
      (parts) => survives(parts.join("")),
      400,
    ));

  it("gives a table or an InputError for an altered workbook", () => {
    const whole = xlsxOf([
      ["a", "b"],
      [1, "x"],
    ]);
    const alteration = fc.tuple(fc.nat(whole.length - 1), fc.nat(255));
    return check(alteration, ([at, byte]) => survives(Buffer.from(whole).fill(byte, at, at + 1)), 150);
  });

  it("refuses a Parquet file that is cut anywhere", async () => {
    await writeTable(file("p.parquet"), [tableFromRows([{ a: 1, b: "x" }])]);
    const whole = readFileSync(file("p.parquet"));
    await check(fc.integer({ min: 4, max: whole.length - 1 }), async (length) => {
      expect(await refusal(read(whole.subarray(0, length)))).toMatch(/cut short/);
    });
  });
});

it("gives back any rows of a Zeek log, in which quotes are plain signs", () =>
  check(rows, async (given) => {
    const table = given.map(([x, name, y]) => [x, name.replaceAll("\n", " "), y]);
    const lines = table.map((row) => `${row.map((cell) => cell ?? "-").join("\t")}\n`).join("");
    const log = `#separator \\x09\n#fields\tx\tname\ty\n#types\tdouble\tstring\tdouble\n${lines}#close\tnow\n`;
    expect(cellsOf(await read(log))).toEqual(expected(table));
  }));
