import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { inventedFlows } from "../../../examples/invented-flows.js";
import { sum } from "../../base/numbers.js";
import { Explainer, explainModel, featureImportance, METHODS, tableFromRows, train } from "../../index.js";
import { chain } from "../../learn/combine.js";
import { encodeTable } from "../../prepare/encode.js";
import { selectColumns } from "../../table/select.js";
import { Model } from "../model.js";
import { isSoundModel } from "../soundness.js";
import { advise } from "./advice.js";

const withGaps = (rows) => rows.map((row, place) => (place % 9 === 0 ? { ...row, bytes: null } : row));
const trainingRows = withGaps(inventedFlows(1200, 1));
const training = tableFromRows(trainingRows);
const newRows = [...withGaps(inventedFlows(24, 2)), { ...inventedFlows(1, 3)[0], service: "gopher", packets: null }];
const fresh = tableFromRows(newRows);

const QUICK = { samples: 20_000, population: 4, iterations: 1 };

async function fit(name, table = training, changes = {}, falsePositiveRate = undefined) {
  const { parameters } = METHODS.find((method) => method.name === name);
  const quick = Object.fromEntries(Object.entries(QUICK).filter(([setting]) => setting in parameters));
  return (
    await train(table, {
      method: name,
      settings: { ...quick, ...changes },
      falsePositiveRate,
      check: false,
      threads: 1,
    })
  ).model;
}

function explainAll(model, table = fresh, options = {}) {
  using explainer = new Explainer(model, options);
  return Array.from({ length: table.rows }, (_, row) => explainer.explainRow(table, row));
}

const totalOf = ({ base, contributions }) => base + sum(contributions.map(({ contribution }) => contribution));

/** Whether the cell, as the table has it, passes the test that a path states. */
function passes({ feature, test, threshold, categories, rows }, cell) {
  if (rows)
    return (cell !== null && trainingRows.filter((row) => row[feature] === cell).length > rows) === (test === "common");
  if (categories) return categories.includes(cell || null) === (test === "in");
  if (threshold === undefined) return (cell === null) === (test === "missing");
  return cell === null || cell > threshold === (test === ">");
}

describe.each([...METHODS, { name: "auto", falsePositiveRate: 0.02 }])("$name", ({ name, falsePositiveRate }) => {
  let model;
  let explanations;

  beforeAll(async () => {
    model = await fit(name, training, {}, falsePositiveRate);
    explanations = explainAll(model);
  });

  it("accounts for the whole of the model's output", () => {
    for (const [row, explanation] of explanations.entries()) {
      const { verdict, score, probabilities } = model.predictRow(newRows[row]);
      expect(explanation).toMatchObject({ verdict, score });
      expect(totalOf(explanation)).toBeCloseTo(probabilities[model.classes.indexOf(verdict)] ?? score, 5);
    }
  });

  it("states only tests that the row's own cells pass", () => {
    for (const [row, { paths }] of explanations.entries()) {
      const steps = paths.flatMap((path) => path.steps);
      expect(steps.filter((step) => !passes(step, newRows[row][step.feature]))).toEqual([]);
    }
  });

  it("ranks every feature", () => {
    const ranked = featureImportance(model);
    expect(ranked.map(({ feature }) => feature).sort()).toEqual(model.features.map((each) => each.name).sort());
    expect(sum(ranked.map(({ importance }) => importance))).toBeCloseTo(1, 9);
  });
});

describe("where the cause is known", () => {
  const PORTS = ["dns", "ntp", "ssh", "telnet"];
  const table = (classOf) =>
    tableFromRows(
      Array.from({ length: 800 }, (_, place) => {
        const row = { size: 1000 * (place % 20), noise: (place * 37) % 101, service: PORTS[Math.floor(place / 200)] };
        return { ...row, class: classOf(row) ? "attack" : "benign" };
      }),
    );
  const bySize = table(({ size }) => size >= 15_000);
  const row = (cells) => tableFromRows([{ size: 18_000, noise: 50, service: "ssh", ...cells }]);

  it("gives the values worked out by hand for one split", async () => {
    const [{ base, contributions, paths, exact }] = explainAll(await fit("tree", bySize), row({}));
    expect([base, exact]).toEqual([0.25, true]);
    expect(contributions.map(({ contribution }) => contribution)).toEqual([0.75, 0, 0]);
    expect(contributions[0]).toMatchObject({ feature: "size", side: "high", usual: { low: 0, high: 14_000 } });
    expect(paths[0].steps).toEqual([{ feature: "size", value: 18_000, test: ">", threshold: 14_500, values: [0, 1] }]);
  });

  it.each(["boost", "mlp", "knn", "two-stage"])("%s blames that feature, and ranks it first", async (name) => {
    const model = await fit(name, bySize);
    expect(explainAll(model, row({}))[0].reasons[0].feature).toBe("size");
    expect(featureImportance(model)[0].feature).toBe("size");
  });

  it("states a threshold behind scaling and the logarithm at which the path really turns", async () => {
    const model = await fit("two-stage", bySize, { trees: 1, gate: 0, mlp: false, extraTrees: false });
    const [{ paths }] = explainAll(model, row({}));
    const { threshold } = paths[0].steps.findLast(({ feature }) => feature === "size");
    const verdictAt = (size) => model.predictRow({ size, noise: 50, service: "ssh" }).verdict;
    expect([verdictAt(threshold * 0.9999), verdictAt(threshold * 1.0001)]).toEqual(["benign", "attack"]);
  });

  it("names the categories on the row's side of a split", async () => {
    const model = await fit(
      "tree",
      table(({ service }) => service === "dns" || service === "ssh"),
    );
    const [{ test, categories }] = explainAll(model, row({}))[0].paths[0].steps;
    expect(categories).toEqual(test === "in" ? ["dns", "ssh"] : ["ntp", "telnet"]);
  });

  it("follows trees through a step that reworks their probabilities", async () => {
    const { data } = await fit("tree", bySize);
    const weights = [Float32Array.of(4, 0, 0, 4, 0, 0)];
    const sharpen = { kind: "network", inputs: 2, outputs: 2, hidden: [], weights, softmax: true };
    const [{ base, contributions }] = explainAll(new Model({ ...data, step: chain(data.step, sharpen) }), row({}));
    const logistic = (x) => 1 / (1 + Math.exp(-x));
    expect(base).toBeCloseTo(logistic(4 * (0.25 - 0.75)), 5);
    expect(contributions[0].contribution).toBeCloseTo(logistic(4) - base, 5);
  });

  it("says when the verdict is not the likeliest class", async () => {
    const { data } = await fit("tree", bySize);
    const [explanation] = explainAll(new Model({ ...data, decision: { threshold: 1 } }), row({}));
    expect(explanation).toMatchObject({ verdict: "benign", likeliest: "attack", probability: 0, base: 0.75 });
  });

  it("names what is furthest from normal in an unknown row", async () => {
    const [known, novel] = [await fit("tree", bySize), await fit("novelty", bySize)];
    const joined = new Model({ ...known.data, decision: { novelty: { step: novel.data.step, threshold: 0.5 } } });
    for (const model of [novel, joined]) {
      const [explanation] = explainAll(model, row({ size: 5000, noise: 1e12, service: "gopher" }));
      expect(explanation.verdict).toBe("unknown");
      expect(totalOf(explanation)).toBeCloseTo(explanation.score, 5);
      expect(explanation.unusual).toMatchObject([
        { feature: "noise", value: 1e12, usual: { high: expect.closeTo(99, -0.5) } },
        { feature: "service", value: "gopher" },
        { feature: "size", distance: expect.closeTo(0.04, 1) },
      ]);
    }
  });
});

it("explains an encoded row as it does the table's", async () => {
  const model = await fit("two-stage");
  const { values, width } = encodeTable(model.features, selectColumns(fresh, model.features));
  using explainer = new Explainer(model);
  for (const row of [0, 1, 2, 3]) {
    const encoded = values.subarray(row * width, (row + 1) * width);
    expect(explainer.explainEncoded(encoded)).toEqual(explainer.explainRow(fresh, row));
  }
});

it("gives the path of the tree that is asked for", async () => {
  const model = await fit("forest", training, { trees: 3 });
  const leaves = [1, 2, 3].map((tree) => explainAll(model, fresh, { tree })[5].paths[0].steps.at(-1).values);
  for (const [label, probability] of model.predictRow(newRows[5]).probabilities.entries()) {
    expect(sum(leaves.map((shares) => shares[label])) / 3).toBeCloseTo(probability, 6);
  }
});

describe("the profile", () => {
  it("leaves out a class so small that its quantiles would be its rows", async () => {
    const rows = inventedFlows(300, 1);
    const { data, classes } = await fit("tree", tableFromRows([...rows, { ...rows[0], class: "lone" }]));
    expect(data.profile.quantiles[classes.indexOf("lone")]).toHaveLength(0);
    expect(data.profile.quantiles[0].length).toBeGreaterThan(0);
  });

  it("is not needed to explain a model of very few rows", async () => {
    const model = await fit("mlp", tableFromRows(inventedFlows(8, 1)));
    const [explanation] = explainAll(model);
    expect(explanation.contributions[0].usual).toBeUndefined();
    expect(totalOf(explanation)).toBeCloseTo(explanation.probability, 5);
    expect(featureImportance(model).every(({ importance }) => importance === 0)).toBe(true);
  });

  it("is checked when a model is opened", async () => {
    const { data } = await fit("tree");
    const { normal, quantiles } = data.profile;
    const faults = [
      { normal: normal.slice(1) },
      { normal: normal.with(1, { ...normal[1], range: ["1", 2, 3] }) },
      { quantiles: [quantiles[0].subarray(1)] },
    ];
    expect(isSoundModel(data)).toBe(true);
    for (const fault of faults) expect(isSoundModel({ ...data, profile: { ...data.profile, ...fault } })).toBe(false);
  });

  it("says which models hold training rows", async () => {
    const [knn, tree] = [await fit("knn"), await fit("tree")];
    expect([explainModel(knn).heldRows, explainModel(tree).heldRows]).toEqual([knn.data.training.distinctRows, 0]);
  });
});

describe("advice", () => {
  it("comes from the first rule that fits the name and the side", () => {
    const rules = [
      { column: "nothing|*tcp win*", when: "high", advice: "cap" },
      { column: "*", when: "any", advice: "look" },
    ];
    const reasons = [
      { feature: "TCP_WIN_MAX_IN", side: "low" },
      { feature: "TCP_WIN_MAX_OUT", side: "high" },
      { feature: "service" },
    ];
    expect(advise(reasons, rules)).toEqual([
      { advice: "cap", features: ["TCP_WIN_MAX_OUT"] },
      { advice: "look", features: ["TCP_WIN_MAX_IN", "service"] },
    ]);
  });

  it("matches names as the equivalent regular expression does", () => {
    const text = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
    const property = fc.property(text("a", "b", "*", "|"), text("a", "b"), (column, feature) => {
      const expected = new RegExp(`^(${column.replaceAll("*", ".*")})$`).test(feature);
      expect(advise([{ feature }], [{ column, when: "any", advice: "x" }]).length > 0).toBe(expected);
    });
    fc.assert(property, { seed: 1, numRuns: 2000 });
  });
});
