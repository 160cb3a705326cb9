import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { asCsv, inventedFlows } from "../../../examples/invented-flows.js";
import { scratchFolder } from "../../../test/support/scratch.js";
import { Random } from "../../base/random.js";
import { holm } from "../../evaluate/statistics.js";
import { Tally } from "../../evaluate/tally.js";
import { wilcoxon } from "../../evaluate/wilcoxon.js";
import { compare, evaluate, InputError, METHODS, saveModel, tableFromRows, train } from "../../index.js";
import { entriesOf } from "./entries.js";
import { meanMetrics } from "./means.js";
import { DEFAULT_METHODS } from "./papers.js";

const scratch = scratchFolder();
const [rows, otherRows] = [inventedFlows(600, 1), inventedFlows(300, 2)];
const [table, other] = [rows, otherRows].map(tableFromRows);
const QUICK = { methods: ["tree"], repeats: 1, threads: 1 };
const sha256 = (path) => createHash("sha256").update(readFileSync(path)).digest("hex");

describe("no fitted step or search sees a test row", () => {
  const settings = { samples: 5000, population: 3, iterations: 1, trees: 3 };
  const options = { ...QUICK, methods: METHODS.map(({ name }) => name), settings };
  const models = ({ methods }, run = 0) => methods.map(({ name, runs }) => [name, runs[run].modelSha256]);
  function scramble(list) {
    const classes = new Random(1).shuffle(list.map((row) => row.class));
    return list.map((row, place) => ({ ...row, class: place === 0 ? "a new class" : classes[place] }));
  }

  it("gives every method the same model when the labels of the test data are scrambled", async () => {
    const honest = await compare(table, { ...options, test: other });
    const scrambled = await compare(table, { ...options, test: tableFromRows(scramble(otherRows)) });
    expect(models(scrambled)).toEqual(models(honest));
    expect(new Set(models(honest).map(([, digest]) => digest)).size).toBe(METHODS.length);
    for (const [place, { binary }] of scrambled.methods.entries()) {
      expect(binary.rocAuc).toBeLessThan(honest.methods[place].binary.rocAuc - 0.1);
    }
  });

  it("sets the threshold for a false-positive rate without them too", async () => {
    const atRate = { ...QUICK, methods: ["forest:trees=20"], falsePositiveRate: 0.1 };
    const honest = await compare(table, { ...atRate, test: other });
    expect(models(await compare(table, { ...atRate, test: tableFromRows(scramble(otherRows)) }))).toEqual(
      models(honest),
    );
    expect(models(await compare(table, { ...atRate, test: other, falsePositiveRate: undefined }))).not.toEqual(
      models(honest),
    );
  });

  it("gives the same models when the held rows of one table change in labels and in features", async () => {
    const timed = (list) => tableFromRows(list.map((row, place) => ({ timestamp: place, ...row })));
    const changed = scramble(otherRows).map((row) => ({ ...row, bytes: row.bytes * 1000, service: "new" }));
    const byTime = { ...options, splitBy: "time", folds: 2 };
    const honest = await compare(timed([...rows, ...otherRows]), byTime);
    const altered = await compare(timed([...rows, ...changed]), byTime);
    expect(honest.splits[1]).toMatchObject({ trainingRows: rows.length });
    expect(models(altered, 1)).toEqual(models(honest, 1));
  });
});

describe("on test data", () => {
  it("fits the model that train does, and scores it as evaluate does", async () => {
    const { methods } = await compare(table, { ...QUICK, methods: ["forest:trees=5"], test: other, seed: 7, watts: 2 });
    const { model } = await train(table, { method: "forest", settings: { trees: 5 }, seed: 7, check: false });
    await saveModel(model, scratch("forest.gwm"));
    const { seconds: _, stages: __, ...expected } = await evaluate(model, other);
    expect(methods[0]).toMatchObject(expected);
    expect(methods[0].runs[0].modelSha256).toBe(sha256(scratch("forest.gwm")));
    expect(methods[0].modelBytes).toBe(readFileSync(scratch("forest.gwm")).length);
    expect(methods[0].joules.fit).toBe(2 * methods[0].cpuSeconds.fit);
  });

  it("keeps it whole, and also scores it without its repeats and its overlap with training", async () => {
    const notes = [];
    const test = tableFromRows([...otherRows, ...Array(50).fill(otherRows[0]), ...rows.slice(0, 100)]);
    const { methods, splits } = await compare(table, { ...QUICK, test, note: (note) => notes.push(note) });
    const alone = async (list) => (await compare(table, { ...QUICK, test: tableFromRows(list) })).methods[0].macroF1;
    expect(splits[0]).toMatchObject({ testRows: 450, overlapRows: 100 });
    expect(notes.join()).toContain("100 of 450 rows");
    expect(methods[0].distinct).toMatchObject({
      rows: 400,
      macroF1: await alone([...otherRows, ...rows.slice(0, 100)]),
    });
    expect(methods[0].withoutOverlap).toMatchObject({
      rows: 350,
      macroF1: await alone([...otherRows, ...Array(50).fill(otherRows[0])]),
    });
  });

  it("reads test data whose columns are in another order and spelling", async () => {
    const respelt = otherRows.map((row) =>
      Object.fromEntries(
        Object.entries({ ...row, class: row.class.replace("benign", "Normal").toUpperCase() })
          .map(([key, value]) => [key.toUpperCase(), value])
          .reverse(),
      ),
    );
    const [plain, odd] = [
      await compare(table, { ...QUICK, test: other }),
      await compare(table, { ...QUICK, test: tableFromRows(respelt) }),
    ];
    expect(odd.methods[0].confusion).toEqual(plain.methods[0].confusion);
    expect(odd.splits).toEqual(plain.splits);
  });
});

describe("means", () => {
  it("take a rate only from the runs that have rows to measure it on", async () => {
    const hosts = rows.map((row, place) => ({ ...row, src_ip: `192.0.2.${place % 2}${+(row.class === "benign")}` }));
    const [result] = (await compare(tableFromRows(hosts), { ...QUICK, methods: ["bayes"], splitBy: "src_ip" })).methods;
    const [benign, attacks] = [false, true].map((has) =>
      result.runs.filter(({ attackRows }) => attackRows > 0 === has),
    );
    const rate = (benign[0].falsePositiveRate + benign[1].falsePositiveRate) / 2;
    expect([benign.length, attacks.length]).toEqual([2, 2]);
    expect(rate).toBeGreaterThan(0);
    expect(result.binary).toMatchObject({
      falsePositiveRate: rate,
      recall: (attacks[0].recall + attacks[1].recall) / 2,
    });
    expect(result.mcc).toBe((attacks[0].mcc + attacks[1].mcc) / 2);
    expect([result.distinct.falsePositiveRate, result.spread.falsePositiveRate.n]).toEqual([rate, 2]);
  });

  it("leave runs of one class out of macro-F1, its baseline, precision and the tests", async () => {
    const hostOf = (row, place) => (row.class === "benign" ? place % 4 : place % 2);
    const hosts = rows.map((row, place) => ({ ...row, src_ip: `192.0.2.${hostOf(row, place)}` }));
    const options = { ...QUICK, methods: ["bayes", "tree:maxDepth=1"], splitBy: "src_ip" };
    const { methods, tests, notes } = await compare(tableFromRows(hosts), options);
    const [bayes, stump] = methods.map(({ runs }) => runs.filter(({ testedClasses }) => testedClasses > 1));
    expect([methods[1].runs.length, stump.length]).toEqual([4, 2]);
    for (const figure of ["macroF1", "balancedAccuracy"]) {
      const expected = (stump[0][figure] + stump[1][figure]) / 2;
      expect([methods[1][figure], methods[1].spread[figure].mean]).toEqual([expected, expected]);
    }
    expect(methods[1].majority.macroF1).toBeLessThan(0.5);
    expect(tests.wilcoxon[0]).toMatchObject(wilcoxon(...[bayes, stump].map((runs) => runs.map((run) => run.macroF1))));
    expect(notes.join()).toContain("2 of 4 runs. Macro-F1, balanced accuracy and MCC are means over the others");
  });

  it("take no precision from a run whose rows are all of the class", () => {
    const run = (truth, predicted) => {
      const tally = new Tally({ classes: ["benign", "attack"], benign: 0 });
      tally.add({ truth, predicted, scores: predicted });
      return tally.metrics();
    };
    const { binary, perClass } = meanMetrics([run([1, 1], [1, 1]), run([0, 0, 1, 1], [1, 0, 1, 0])]);
    for (const figures of [binary, perClass.attack]) {
      expect(figures).toMatchObject({ precision: 0.5, f1: 0.5, recall: 0.75, falsePositiveRate: 0.5 });
    }
  });

  it("are over two classes for every method when the training labels only say attack", async () => {
    const coarse = tableFromRows(rows.map((row) => ({ ...row, class: row.class === "benign" ? "normal" : "anomaly" })));
    const { methods, notes } = await compare(coarse, { ...QUICK, methods: ["tree", "novelty"], test: other });
    expect(methods.map(({ classes }) => classes)).toEqual([
      ["normal", "anomaly"],
      ["normal", "anomaly"],
    ]);
    expect(notes.join()).not.toContain("without training");
  });
});

describe("statistics", () => {
  const methods = ["tree", "tree:maxDepth=1", "bayes"];

  it("makes ten runs, and tests every pair on them", async () => {
    const { tests, methods: results } = await compare(table, { methods, threads: 1 });
    const scores = results.map(({ runs }) => runs.map(({ macroF1 }) => macroF1));
    expect(scores.map(({ length }) => length)).toEqual([10, 10, 10]);
    expect(results[0].macroF1).toBeCloseTo(scores[0].reduce((one, two) => one + two) / 10, 12);
    expect(tests.wilcoxon[0]).toMatchObject({ first: "tree", second: "tree:maxDepth=1", w: 0, p: 2 / 1024 });
    expect(tests.wilcoxon[2]).toMatchObject(wilcoxon(scores[1], scores[2]));
    expect(tests.wilcoxon.map(({ holmP }) => holmP)).toEqual(holm(tests.wilcoxon.map(({ p }) => p)));
    expect(tests.anova).toMatchObject({ between: { freedom: 2 }, within: { freedom: 27 } });
  });

  it("tests one method against the rest, and says when the runs are too few", async () => {
    const { tests } = await compare(table, { ...QUICK, methods, against: "bayes", metric: "mcc" });
    expect(tests.wilcoxon.map(({ first, second }) => [first, second])).toEqual([
      ["bayes", "tree"],
      ["bayes", "tree:maxDepth=1"],
    ]);
    expect(tests.caveats.join()).toContain("takes 7 runs");
  });
});

describe("further experiments", () => {
  it("shows what a leaky protocol adds, on a table whose features say nothing", async () => {
    const noise = rows.map((row, place) => ({ ...row, class: otherRows[place % 300].class }));
    const telling = noise.map((row) => ({ ...row, src_ip: `192.0.2.${row.class.length}` }));
    const leaky = async (list, more = {}) =>
      (await compare(tableFromRows(list), { ...QUICK, leaky: true, ...more })).methods[0];
    const [resampled, identified] = [await leaky(noise), await leaky(telling)];
    expect(resampled.macroF1).toBeLessThan(0.33);
    expect(resampled.leaky.macroF1).toBeGreaterThan(0.45);
    expect(identified.leaky.macroF1).toBe(1);
    expect(identified.macroF1).toBe(resampled.macroF1);
    expect((await leaky(telling, { drop: ["src_ip"] })).leaky).toEqual(
      (await leaky(noise, { drop: ["src_ip"] })).leaky,
    );
  });

  it("scores a class that was left out as a model trained without it does", async () => {
    const { unseen, unseenMean } = (await compare(table, { ...QUICK, test: other, unseen: true })).methods[0];
    const { model } = await train(tableFromRows(rows.filter((row) => row.class !== "flood")), {
      method: "tree",
      check: false,
    });
    const flagged = (name) => {
      const members = otherRows.filter((row) => row.class === name);
      return members.filter((row) => model.predictRow(row).attack).length / members.length;
    };
    expect(unseen.map((result) => result.class)).toEqual(["brute-force", "flood", "scan"]);
    expect(unseen[1]).toMatchObject({ recall: flagged("flood"), falsePositiveRate: flagged("benign") });
    expect(unseen[1].recallWhenSeen).toBeGreaterThan(unseen[1].recall);
    expect(unseenMean.recall).toBeCloseTo((unseen[0].recall + unseen[1].recall + unseen[2].recall) / 3, 12);
  });

  it("trains on each data set and tests on the others, with the columns that they share", async () => {
    const shifted = otherRows.map((row) => ({
      ...row,
      packets: row.packets * 50,
      bytes: row.bytes * 50,
      extra: row.bytes % 7,
    }));
    const [home, away] = [scratch("home.csv", asCsv(rows)), scratch("away.csv", asCsv(shifted))];
    const { methods, protocol, data } = await compare([home, away], { ...QUICK, across: true });
    const score = (training, test) =>
      methods[0].across.find((pair) => pair.training === training && pair.test === test).macroF1;
    expect(protocol.features).not.toContain("extra");
    expect(score(home, away)).toBe((await compare(home, { ...QUICK, test: away })).methods[0].macroF1);
    expect(score(home, home)).toBeGreaterThan(score(home, away) + 0.2);
    expect(methods[0].macroF1).toBeCloseTo((score(home, away) + score(away, home)) / 2, 12);
    expect(data.map(({ files }) => files[0].sha256)).toEqual([home, away].map(sha256));
  });
});

describe("entries", () => {
  it("gives common settings to the methods that have them, unless they have their own", () => {
    const entries = entriesOf({
      methods: ["forest", "forest:max-depth=3", "knn"],
      settings: { maxDepth: 9, max_depth: 9 },
    });
    expect(entries.map(({ recipe }) => recipe.settings.maxDepth)).toEqual([9, 3, undefined]);
  });

  it("reads any text as a method with settings, or refuses it as bad input", () => {
    const piece = fc.oneof(fc.constantFrom(":", "=", " ", "trees", ":trees=", "7", "__proto__"), fc.string());
    const property = fc.property(fc.array(piece), (pieces) => {
      try {
        const [{ name, recipe }] = entriesOf({ methods: [`forest${pieces.join("")}`] });
        expect(entriesOf({ methods: [name] })[0].recipe).toEqual(recipe);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  it.each(DEFAULT_METHODS.slice(0, 5))("enters the paper of %s first, and each rival with other settings", (paper) => {
    for (const asPublished of [false, true]) {
      const entries = entriesOf({ paper, asPublished });
      const { method, settings } = entries[0].recipe;
      expect(method.name).toBe(paper);
      expect(Object.entries(method.asPublished).every(([key, value]) => settings[key] === value)).toBe(asPublished);
      expect(new Set(entries.map(({ recipe }) => JSON.stringify([recipe.method.name, recipe.settings]))).size).toBe(
        entries.length,
      );
    }
  });

  it("runs every paper's experiment", async () => {
    const settings = { samples: 3000, population: 3, iterations: 1, trees: 3 };
    const { methods } = await compare(table, { paper: "all", settings, test: other, repeats: 1, threads: 1 });
    expect(methods.length).toBeGreaterThan(35);
    expect(methods.filter(({ binary }) => !(binary.rocAuc > 0.7)).map(({ name }) => name)).toEqual([]);
  });
});

it.each([
  [{ methods: ["forrest"] }, 'Did you mean "forest"'],
  [{ methods: ["tree", "tree"] }, "entered twice"],
  [{ methods: ["tree:deep"] }, "Write it as"],
  [{ methods: [] }, "No method"],
  [{ methods: ["tree", "bayes"], settings: { wolves: 3 } }, "None of the methods"],
  [{ paper: "forest" }, "no paper"],
  [{ test: other, folds: 3 }, "Choose one"],
  [{ folds: 1 }, "from 2 to 100"],
  [{ folds: 100, repeats: 100 }, "the limit is 1,000"],
  [{ unseen: true, binary: true }, "Choose one"],
  [{ across: true }, "two data sets"],
  [{ against: "knn" }, "no entered method"],
  [{ splitBy: "time" }, "time:COLUMN"],
  [{ splitBy: "file" }, "only one file"],
  [{ splitBy: "devise" }, "no such column"],
  [{ test: tableFromRows(otherRows.map(({ ttl: _, ...row }) => row)) }, 'lacks the column "ttl"'],
])("refuses what it cannot do (%#)", async (options, message) => {
  const failure = await compare(table, { ...QUICK, ...options }).catch((error) => error);
  expect(failure).toBeInstanceOf(InputError);
  expect(failure.message).toContain(message);
});
