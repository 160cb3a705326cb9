import { beforeAll, describe, expect, it } from "vitest";
import { inventedFlows } from "../../../examples/invented-flows.js";
import { datasetOf } from "../../../test/support/datasets.js";
import { soloJob } from "../../base/job.js";
import { sum } from "../../base/numbers.js";
import { Random } from "../../base/random.js";
import { evaluate, tableFromRows, train } from "../../index.js";
import { Model } from "../../model/model.js";
import { runStep } from "../../model/steps.js";
import { sharedAlarms } from "./alarms.js";
import { fitCalibration } from "./calibrate.js";
import { chooseClassWeights } from "./class-weights.js";
import { shareRows } from "./time-budget.js";

const rows = inventedFlows(8000, 1);
const training = tableFromRows(rows);
const fresh = tableFromRows(inventedFlows(20_000, 2));
/** Like benign traffic to the classifier, but far longer and larger than any. */
const upload = { ...rows[0], service: "mqtt", duration: 40_000, packets: 150, bytes: 4e9, recent_peers: 2 };

describe("auto", () => {
  let model;
  let scores;

  beforeAll(async () => {
    ({ model } = await train(training));
    scores = await evaluate(model, fresh);
  });

  it("is the default, is calibrated, and lets most benign rows out at its gate", () => {
    expect(model.method).toBe("auto");
    expect(scores.binary.calibrationError).toBeLessThan(0.01);
    expect(scores.stages.escalated).toBeLessThan(0.4 + 0.6 / 2);
  });

  it("calls what it was never shown unknown, at the price of under half a point", () => {
    expect(model.predictRow(upload)).toMatchObject({ verdict: "unknown", attack: true });
    expect(scores.confusion[0][scores.classes.indexOf("unknown")] / scores.perClass.benign.support).toBeLessThan(0.005);
  });

  it("has one verdict unknown, even if a class has that name", async () => {
    const rename = (row) => ({ ...row, class: row.class === "scan" ? "unknown" : row.class });
    const { model: renamed } = await train(tableFromRows(rows.slice(0, 3000).map(rename)));
    expect(renamed.verdicts).toEqual(["benign", "brute-force", "flood", "unknown"]);
    expect(renamed.predictRow(upload).verdict).toBe("unknown");
    expect(
      (await evaluate(renamed, tableFromRows(rows.slice(3000).map(rename)))).perClass.unknown.recall,
    ).toBeGreaterThan(0.9);
  });

  it("tries fewer candidates when time is short", async () => {
    expect((await train(training, { timeBudget: 0 })).choices.candidates).toHaveLength(2);
    expect(model.data.training.choices.candidates).toHaveLength(4);
  });

  it("learns from fewer rows when time is short, says so, and still says unknown", async () => {
    const notes = [];
    const hasty = (await train(training, { timeBudget: 0, note: (text) => notes.push(text) })).model;
    expect(notes).toContainEqual(
      expect.stringMatching(/chooses on 4,000 of the 8,000 distinct rows, and fits on 4,000/),
    );
    expect((await evaluate(hasty, fresh)).macroF1).toBeGreaterThan(scores.macroF1 - 0.02);
    expect(hasty.predictRow(upload).verdict).toBe("unknown");
  });

  it("keeps the rows that a small rate needs, however short the time", async () => {
    const notes = [];
    await train(training, { timeBudget: 0, falsePositiveRate: 0.001, note: (text) => notes.push(text) });
    expect(notes.filter((text) => /time budget|Novelty needs/.test(text))).toEqual([]);
  });

  it("is the same model with time to spare", async () => {
    expect((await train(training, { timeBudget: 1e6 })).model.data).toEqual(model.data);
  });

  it("gives no score if no attack could be held out", async () => {
    const notes = [];
    const benign = rows.filter((row) => row.class === "benign").slice(0, 300);
    const { choices } = await train(tableFromRows([...benign, upload, { ...rows[0], packets: 9e6, class: "flood" }]), {
      note: (text) => notes.push(text),
    });
    expect(choices).toBeUndefined();
    expect(notes).toContainEqual(expect.stringContaining("this model is untested"));
  });
});

describe("auto at a false-positive rate", () => {
  const atRate = (table, falsePositiveRate, more) => train(table, { falsePositiveRate, check: false, ...more });
  let model;

  beforeAll(async () => {
    ({ model } = await atRate(training, 0.02));
  });

  it("scores every row with its gate, and lets the plainly benign ones go", async () => {
    const { scores, verdicts, escalated } = await model.predict(fresh);
    const alone = new Model({
      ...model.data,
      step: model.data.step.first,
      classes: ["benign", "attack"],
      decision: {},
    });
    const own = (await alone.predict(fresh)).scores;
    const known = [...verdicts.keys()].filter((row) => model.verdicts[verdicts[row]] !== "unknown");
    expect(Math.max(...known.map((row) => Math.abs(scores[row] - own[row])))).toBeLessThan(1e-6);
    expect(known.filter((row) => verdicts[row] > 0 && !escalated[row])).toEqual([]);
    expect((sum(escalated) - known.filter((row) => verdicts[row] > 0).length) / fresh.rows).toBeLessThan(0.01);
  });

  it("names the classes, and is calibrated", async () => {
    const { perClass, binary } = await evaluate(model, fresh);
    for (const name of ["brute-force", "flood", "scan"]) expect(perClass[name].recall).toBeGreaterThan(0.9);
    expect(binary.calibrationError).toBeLessThan(0.01);
  });

  it("gives the same verdicts without its gate", async () => {
    const open = (await atRate(training, 0.02, { settings: { gate: false } })).model;
    const [gated, all] = [await model.predict(fresh), await open.predict(fresh)];
    expect(all.escalated).not.toContain(0);
    expect(all.verdicts).toEqual(gated.verdicts);
  });

  it("needs no blend for two classes", async () => {
    const two = await atRate(training, 0.02, { binary: true });
    expect(two.choices.candidates.map(({ name }) => name)).toEqual(["benign or attack"]);
    expect((await evaluate(two.model, fresh)).binary.recall).toBeGreaterThan(0.95);
  });

  it.each([0, 0.1, 0.5])("finds the attacks in sixty rows, at a rate of %s", async (rate) => {
    const small = (await atRate(tableFromRows(rows.slice(0, 60)), rate)).model;
    expect((await evaluate(small, fresh)).binary.recall).toBeGreaterThan(0.6);
  });
});

it.each([undefined, 0.02])(
  "auto names a class whose rows are all alike, at a rate of %s",
  async (falsePositiveRate) => {
    const same = { ...rows[0], service: "ntp", packets: 77_777, class: "replay" };
    const table = tableFromRows([...rows.slice(0, 2000), ...new Array(300).fill(same)]);
    const notes = [];
    const { model } = await train(table, { falsePositiveRate, check: false, note: (text) => notes.push(text) });
    expect(model.predictRow(same).verdict).toBe("replay");
    expect(notes).toContainEqual(expect.stringMatching(/scores leave out "?replay/));
  },
);

it.each([
  ["nothing, with time for all", 500_000, 50_000, 300_000],
  ["both alike", 120_000, 20_000, 60_000],
  ["only the final fit, if the search needs less than half", 400_000, 50_000, 250_000],
  ["no further than the least", -1, 4000, 4000],
])("a time budget cuts %s", (_, work, searchRows, fitRows) => {
  expect(shareRows(work, { searchRows: 50_000, fitRows: 300_000 }, 4, 4000)).toEqual({ searchRows, fitRows });
});

it.each(["auto", "boost", "logistic", "novelty"])(
  "%s flags the share of benign rows that is asked for",
  async (method) => {
    const { model } = await train(training, { method, falsePositiveRate: 0.05, check: false });
    const { falsePositiveRate } = (await evaluate(model, fresh)).binary;
    expect(Math.abs(falsePositiveRate - 0.05)).toBeLessThan(0.02);
  },
);

it("refuses a rate that is no share", async () => {
  await expect(train(training, { method: "tree", falsePositiveRate: 2 })).rejects.toThrow("such as 0.01 for 1%");
});

it("trains novelty on a table with no labels", async () => {
  const unlabelled = rows.filter((row) => row.class === "benign").map(({ class: _, ...row }) => row);
  const { model } = await train(tableFromRows(unlabelled), { method: "novelty" });
  const { binary } = await evaluate(model, fresh);
  expect(model.verdicts).toEqual(["benign", "unknown"]);
  expect(model.predictRow(upload).verdict).toBe("unknown");
  expect(Math.abs(binary.falsePositiveRate - 0.01)).toBeLessThan(0.005);
  expect(binary.recall).toBeGreaterThan(0.7);
});

it("finds a row whose values are all usual but do not go together", async () => {
  const random = new Random(1);
  const flow = (size, other) => ({
    sent: size,
    received: other,
    a: random.float(),
    b: random.float(),
    c: random.float(),
  });
  const sizes = Array.from({ length: 2000 }, () => 0.2 + 0.6 * random.float());
  const table = tableFromRows(sizes.map((size) => flow(size, size + 0.001 * random.float())));
  const verdictOf = async (decorrelate) =>
    (await train(table, { method: "novelty", settings: { decorrelate } })).model.predictRow(flow(0.46, 0.54)).verdict;
  expect([await verdictOf(true), await verdictOf(false)]).toEqual(["unknown", "benign"]);
});

it("keeps novelty's rate on a table with hardly more rows than columns", async () => {
  const random = new Random(1);
  const noise = (count) =>
    Array.from({ length: count }, () =>
      Object.fromEntries(Array.from({ length: 100 }, (_, at) => [`c${at}`, random.float()])),
    );
  const { model } = await train(tableFromRows(noise(300)), { method: "novelty" });
  const { verdicts } = await model.predict(tableFromRows(noise(2000)));
  expect(sum(verdicts) / verdicts.length).toBeLessThan(0.03);
});

describe("sharing a rate", () => {
  const random = new Random(1);
  const labels = Array.from({ length: 12_000 }, (_, row) => +(row % 6 === 0));
  /** Attacks lie a little further out, so each larger share of the rate finds more of them. */
  const truth = datasetOf(
    labels.map((label) => Array.from({ length: 6 }, () => (0.1 + 0.1 * label) * random.normal())),
    labels,
  );
  const settings = { points: 2000, k: 5, decorrelate: true, noveltyRate: 0.002 };

  it.each([
    ["most, if the classifier needs none", 100, 0.75],
    ["least, if the classifier needs it all", 2.5, 0.1],
  ])("gives novelty %s", async (_, lead, share) => {
    const scores = Float32Array.from(labels, (label) => 1 / (1 + Math.exp(-random.normal() - lead * label)));
    const spread = lead > 10 ? truth : { ...truth, values: truth.values.map(() => random.normal()) };
    const { novel, threshold } = await sharedAlarms(scores, spread, settings, 0.02, soloJob(1));
    const flagged = [...labels.keys()].filter(
      (row) => !labels[row] && (novel.includes(row) || scores[row] > threshold),
    );
    expect([novel.length, flagged.length]).toEqual([200 * share, 200]);
  });
});

describe("tuning on known probabilities", () => {
  const random = new Random(1);
  const draw = (chances) =>
    datasetOf(
      chances.map((chance) => [1 - chance, chance]),
      chances.map((chance) => +(random.float() < chance)),
    );

  it("undoes overconfidence and a wrong prior", async () => {
    const chances = Array.from({ length: 20_000 }, () => 0.03 + 0.94 * random.float());
    const skewed = draw(chances.map((chance) => 1 / (1 + ((1 - chance) / chance) ** 2 / 3)));
    const { values } = await runStep(fitCalibration(skewed, draw(chances)), skewed, { threads: 1 });
    expect(Math.max(...chances.map((chance, row) => Math.abs(values[2 * row + 1] - chance)))).toBeLessThan(0.03);
  });

  it("leans to the rare class where no weight changes a verdict", () => {
    const data = draw(Array.from({ length: 2000 }, (_, row) => +(row % 50 === 0)));
    const [benign, rare] = chooseClassWeights(data, data);
    expect(rare).toBeGreaterThan(2 * benign);
  });

  it("is not led far by a few lucky labels", () => {
    const even = Array.from({ length: 30 }, (_, row) => 0.02 + (0.96 * row) / 29);
    const strays = Array.from({ length: 200 }, () => {
      const [one, other] = chooseClassWeights(...Array(2).fill(draw(even)));
      return Math.abs(Math.log(one / other));
    });
    expect(sum(strays) / strays.length).toBeLessThan(0.3);
  });

  it("favours a rare class that is never the likeliest", () => {
    const data = draw(Array.from({ length: 20_000 }, (_, row) => (row % 50 === 0 ? 0.4 : 0.001)));
    const [benign, rare] = chooseClassWeights(data, data);
    expect(rare * 0.4).toBeGreaterThan(benign * 0.6);
  });
});
