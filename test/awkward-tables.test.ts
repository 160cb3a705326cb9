// Tables that would give a plausible and wrong figure if they were taken at face value.
import { describe, expect, it } from "vitest";
import { asCsv, inventedFlows } from "../examples/invented-flows.js";
import { compare, detect, evaluate, inspect, readTable, tableFromRows, train } from "../src/index.js";
import { scratchFolder } from "./support/scratch.js";
import { cellsOf, refusal } from "./support/tables.js";

const scratch = scratchFolder();
const TREE = { method: "tree", threads: 1 };
const ONCE = { methods: ["tree"], repeats: 1, threads: 1 };
const rows = inventedFlows(600).map(({ src_ip: _, ...row }) => row);
const CLASSES = ["benign", "scan", "flood", "brute-force"];
const benign = rows.filter((row) => row.class === "benign");
const changed = (change, list = rows) => tableFromRows(list.map(change));
const relabelled = (cells, list = rows) => changed(({ class: name, ...row }) => ({ ...row, ...cells(name) }), list);

async function notesOf(work) {
  const notes = [];
  await work({ note: (message) => notes.push(message) });
  return notes.join("\n");
}

describe("a label that marks the benign rows", () => {
  const flagged = (column, yes, no) => relabelled((name) => ({ [column]: name === "benign" ? yes : no }));

  it.each([
    ["is_benign", 1, 0, "1"],
    ["Normal", true, false, "1"],
    ["isNormal", "yes", "no", "yes"],
    ["benign", "benign", "attack", "benign"],
    ["is_attack", 0, 1, "0"],
  ])("is read the right way round: %s", async (column, yes, no, name) => {
    const table = flagged(column, yes, no);
    expect(await inspect(table)).toMatchObject({ label: column, benign: name, classes: { [name]: benign.length } });
    const { binary } = await evaluate((await train(table, TREE)).model, table);
    expect([binary.support, binary.accuracy]).toEqual([rows.length - benign.length, 1]);
  });

  it("scores a model of the opposite coding, and the other way about", async () => {
    const [ones, zeros] = [flagged("is_benign", 1, 0), flagged("label", 0, 1)];
    for (const [training, test, label] of [
      [zeros, ones, "is_benign"],
      [ones, zeros, "label"],
    ] as const) {
      const { binary } = await evaluate((await train(training, TREE)).model, test, { label });
      expect([binary.support, binary.accuracy]).toEqual([rows.length - benign.length, 1]);
    }
  });

  it("gives way to --benign", async () => {
    expect((await inspect(flagged("is_benign", 1, 0), { benign: "0" })).benign).toBe("0");
  });
});

describe("a one-hot label", () => {
  const dummies = (stem, name) => Object.fromEntries(CLASSES.map((each) => [`${stem}_${each}`, each === name]));

  it.each(["label", "attack_cat"])("is not taken for the label of its last class: %s", async (stem) => {
    expect(
      await refusal(
        train(
          relabelled((name) => dummies(stem, name)),
          TREE,
        ),
      ),
    ).toContain("No column looks like a label");
  });

  it.each(["label", "class", "attack_cat"])("is no feature beside the label: %s", async (stem) => {
    const { features } = await train(
      changed((row) => ({ ...row, ...dummies(stem, row.class) })),
      TREE,
    );
    expect(features).toEqual((await train(tableFromRows(rows), TREE)).features);
  });
});

describe("a model of the classes 0 and 1", () => {
  const numbered = (list) => relabelled((name) => ({ label: CLASSES.indexOf(name) }), list);
  const [two, four] = [numbered(rows.filter((row) => CLASSES.indexOf(row.class) < 2)), numbered(rows)];

  it("gets no credit for naming 2 and 3", async () => {
    const { perClass, macroF1 } = await evaluate((await train(two, TREE)).model, four);
    expect(perClass[2]).toMatchObject({ recall: 0, support: rows.filter((row) => row.class === "flood").length });
    const { methods, notes } = await compare(two, { ...ONCE, test: four });
    expect(methods[0].macroF1).toBe(macroF1);
    expect(notes.join()).toContain('test "2", "3" without training');
  });

  it("takes named attacks as one, and says so", async () => {
    const { model } = await train(
      relabelled((name) => ({ class: +(name !== "benign") })),
      TREE,
    );
    expect((await evaluate(model, tableFromRows(rows))).macroF1).toBe(1);
    expect(await notesOf((options) => evaluate(model, tableFromRows(rows), options))).toContain("count as one");
  });
});

describe("a class of one distinct row", () => {
  const flood = new Array(5).fill(rows.find((row) => row.class === "flood"));
  const alone = tableFromRows([...benign, ...flood]);
  const beside = tableFromRows([...rows.filter((row) => row.class !== "flood"), ...flood]);

  it("gives no perfect score as the only attack", async () => {
    expect(await refusal(compare(alone, ONCE))).toContain("no attack would be scored");
    expect((await train(alone, TREE)).check).toBeUndefined();
  });

  it("is named where the figures leave it out", async () => {
    expect((await compare(beside, ONCE)).notes.join()).toContain('No run tests "flood"');
    expect(await notesOf((options) => train(beside, { ...TREE, ...options }))).toContain('leaves out "flood"');
  });

  it("makes no column a giveaway", async () => {
    expect((await inspect(alone)).giveaways).toEqual([]);
  });
});

describe("test rows unlike those of training", () => {
  const training = tableFromRows(rows);

  it("are remarked on when a feature is all empty or coded otherwise", async () => {
    const { model } = await train(training, TREE);
    const recoded = changed((row) => ({ ...row, service: 80, duration: null }));
    for (const score of [
      (table, options) => evaluate(model, table, options),
      (table, options) => compare(training, { ...ONCE, test: table, ...options }),
      async (table, options) => {
        for await (const _ of detect(model, table, options));
      },
    ]) {
      expect(await notesOf((options) => score(recoded, options))).toContain('new categories in "service", "duration",');
      expect(await notesOf((options) => score(training, options))).not.toContain("new categories");
    }
  });

  it("are remarked on when none is benign, or all are", async () => {
    const { model } = await train(training, TREE);
    const renamed = relabelled((name) => ({ class: name.replace("benign", "background") }));
    expect(await notesOf((options) => evaluate(model, renamed, options))).toContain("name it with --benign");
    expect((await compare(training, { ...ONCE, test: renamed })).notes.join()).toContain("name it with --benign");
    const { notes } = await compare(training, { ...ONCE, test: tableFromRows(benign) });
    expect(notes.join()).toContain("Only one class is tested in 1 of 1 run");
  });
});

describe("names that differ only in punctuation", () => {
  const signed = (plus, minus) =>
    rows.map(({ bytes, packets, ...row }) => ({ [plus]: bytes, [minus]: packets, ...row }));

  it("are told apart in any case and order, and one never stands in for another", async () => {
    const { model } = await train(tableFromRows(signed("size+", "size-")), TREE);
    expect((await evaluate(model, tableFromRows(signed("SIZE+", "SIZE-")))).accuracy).toBe(1);
    const [whole, lacking] = [
      scratch("whole.csv", asCsv(signed("size+", "size-"))),
      scratch("lacking.csv", asCsv(signed("size+", "id"))),
    ];
    expect(await refusal(evaluate(model, lacking))).toContain('lacks the column "size-"');
    expect(await refusal(readTable([whole, lacking]))).toContain('lacks the column "size-"');
  });
});

describe("R's write.table", () => {
  const numbers = Array.from({ length: 20 }, (_, row) => 50 - row);
  const WRITTEN = `"bytes" "label"\n${numbers.map((number) => `"${number}" ${2 * number} "scan"\n`).join("")}`;

  it.each([WRITTEN, WRITTEN.replaceAll(" ", ","), WRITTEN.replaceAll(" ", "\t").replaceAll('"', "")])(
    "has row numbers with no header: case %#",
    async (text) => {
      const cells = {
        "Unnamed: 0": numbers,
        bytes: numbers.map((number) => 2 * number),
        label: numbers.map(() => "scan"),
      };
      expect(cellsOf(await readTable(scratch("r.txt", text)))).toEqual(cells);
    },
  );

  it.each(["id,rate,label\n1,0,5,normal\n2,1,5,scan\n", "bytes\tlabel\n1\t5\tnormal\n1\t6\tscan\n"])(
    "is not assumed of other rows with a cell too many: case %#",
    async (text) => expect(await refusal(readTable(scratch("wide.csv", text)))).toContain("but the header has"),
  );
});

it.each(["4152524f57310000", "800595ce01000000", "580a00000003"])(
  "names a data frame's own format: %s",
  async (hex) => {
    expect(await refusal(readTable(scratch("frame", Buffer.from(hex, "hex"))))).toContain("Feather, pickle");
  },
);
