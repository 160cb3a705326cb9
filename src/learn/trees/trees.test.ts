import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { datasetOf, rowsOf } from "../../../test/support/datasets.js";
import { soloJob } from "../../base/job.js";
import { resolveSettings } from "../../base/parameters.js";
import { Random } from "../../base/random.js";
import { range } from "../../base/shared-arrays.js";
import { runStep } from "../../model/steps.js";
import { boost } from "../boost/boost.js";
import { boostKind } from "../boost/boost-step.js";
import { matrixRows } from "../dataset.js";
import { clusterRows } from "./cluster-rows.js";
import { chooseEdges, MOST_BINS, mergeBins } from "./edges.js";
import { forestKind } from "./forest-step.js";
import { EXTRA_TREES, fitForest, RANDOM_FOREST, SINGLE_TREE } from "./forests.js";
import { splitImportance } from "./node-values.js";
import { LEAF } from "./nodes.js";

const predict = async (step, data) => rowsOf(await runStep(step, data, { threads: 1 }));
const fitBoost = (data, settings = {}) => boost.fit(data, resolveSettings(boost, settings), soloJob(1));

function randomData(seed, rows, width, classes, distinct = 1000) {
  const random = new Random(seed);
  const cells = Array.from({ length: rows }, () => Array.from({ length: width }, () => random.below(distinct) - 5));
  const labels = cells.map(([a, b = 0]) =>
    random.float() < 0.1 ? random.below(classes) : Math.floor(((a + b + 10) / 2 / distinct) * classes),
  );
  return datasetOf(cells, labels, { classes });
}

/** The plain way down a tree, which the kernels must agree with. */
function leafOf({ columns, thresholds, links }, root, row) {
  let node = root;
  while (columns[node] !== LEAF) node = links[node] + +(row[columns[node]] > thresholds[node]);
  return links[node];
}

const shapes = fc.tuple(
  fc.nat(),
  fc.integer({ min: 1, max: 700 }),
  fc.integer({ min: 1, max: 9 }),
  fc.integer({ min: 2, max: 11 }),
);
const expectClose = (got, wanted) =>
  expect(Math.max(...got.map((value, at) => Math.abs(value - wanted[at])))).toBeLessThan(1e-4);

describe("a tree", () => {
  it("splits where an exhaustive search finds the least Gini impurity", async () => {
    for (let seed = 0; seed < 20; seed++) {
      const data = randomData(seed, 200, 4, 2 + (seed % 7), 40);
      const rows = rowsOf(data);
      const purity = (column, threshold) =>
        [true, false].reduce((total, side) => {
          const labels = data.labels.filter((_, row) => rows[row][column] > threshold === side);
          return labels.reduce(
            (sum, label) => sum + labels.filter((other) => other === label).length / labels.length,
            total,
          );
        }, 0);
      const best = Math.max(
        ...[0, 1, 2, 3].flatMap((column) => Array.from({ length: 40 }, (_, value) => purity(column, value - 5))),
      );
      const { columns, thresholds } = await fitForest(data, { ...SINGLE_TREE, maxDepth: 1 }, soloJob(1));
      expect(purity(columns[0], thresholds[0])).toBeCloseTo(best, 3);
    }
  });

  it("cuts midway, and counts a row's weight as so many rows", async () => {
    const data = datasetOf([[1], [1], [9]], [0, 1, 1], { weights: Int32Array.of(3, 1, 1) });
    const step = await fitForest(data, SINGLE_TREE, soloJob(1));
    expect(step.thresholds[0]).toBe(5);
    expect(await predict(step, datasetOf([[5], [5.001]], [0, 0]))).toEqual([
      [0.75, 0.25],
      [0, 1],
    ]);
  });

  it("keeps to its limits on depth and leaf size", async () => {
    const data = randomData(1, 600, 3, 4);
    const step = await fitForest(data, { ...SINGLE_TREE, minLeaf: 25 }, soloJob(1));
    expect(Math.min(...step.thresholds.filter((_, node) => step.columns[node] === LEAF))).toBeGreaterThanOrEqual(25);
    expect((await fitForest(data, { ...SINGLE_TREE, maxDepth: 2 }, soloJob(1))).columns).toHaveLength(7);
  });

  it("learns that a value is missing, and which categories go together", async () => {
    const cells = Array.from({ length: 400 }, (_, row) => [row % 5 === 0 ? Number.NaN : row, row % 8]);
    for (const isAttack of [([number]) => Number.isNaN(number), ([, code]) => [1, 4, 6].includes(code)]) {
      const data = datasetOf(
        cells,
        cells.map((row) => +isAttack(row)),
        { levels: [0, 8] },
      );
      const step = await fitForest(data, { ...SINGLE_TREE, maxDepth: 1 }, soloJob(1));
      expect((await predict(step, data)).map(([, attack]) => attack)).toEqual([...data.labels]);
    }
  });

  it("outgrows its first room for nodes", async () => {
    const data = randomData(1, 150_000, 4, 2, 200);
    const random = new Random(2);
    const noise = { ...data, labels: data.labels.map(() => random.below(5)), classes: 5 };
    const step = await fitForest(noise, SINGLE_TREE, soloJob(1));
    expect(step.columns.length).toBeGreaterThan(2 ** 17);
    expect(forestKind.isSound(step)).toBe(true);
  });
});

describe("a forest", () => {
  it("scores as the mean of a plain walk down each tree", () =>
    fc.assert(
      fc.asyncProperty(
        shapes,
        fc.constantFrom(RANDOM_FOREST, EXTRA_TREES, { ...EXTRA_TREES, cuts: "value" }),
        async (shape, plan) => {
          const step = await fitForest(randomData(...shape), { ...plan, trees: 7, minLeaf: 2 }, soloJob(1));
          const fresh = randomData(shape[0] + 1, shape[1], shape[2], shape[3]);
          const wanted = rowsOf(fresh).flatMap((row) =>
            Array.from({ length: step.outputs }, (_, label) =>
              [...step.roots].reduce(
                (sum, root) => sum + step.leafValues[leafOf(step, root, row) * step.outputs + label] / 7,
                0,
              ),
            ),
          );
          expect(forestKind.isSound(step)).toBe(true);
          expectClose((await predict(step, fresh)).flat(), wanted);
        },
      ),
      { seed: 1, numRuns: 40 },
    ));

  it("gives a row the same bits alone as among others, and so does boosting", async () => {
    const data = randomData(1, 600, 5, 6);
    for (const step of [await fitForest(data, { ...EXTRA_TREES, minLeaf: 3 }, soloJob(1)), await fitBoost(data)]) {
      const together = await predict(step, data);
      for (const rows of [1, 3, 4, 9, 12, 13, 65]) {
        expect(await predict(step, matrixRows(data, range(rows)))).toEqual(together.slice(0, rows));
      }
    }
  });

  it("that would be too large gives each tree a sample that keeps a rare class, and says so", async () => {
    const rows = 600_000;
    const random = new Random(1);
    const values = new Float32Array(rows).map((_, row) => (row < 20 ? 9 : random.below(3)));
    const labels = new Uint8Array(rows).map((_, row) => (row < 20 ? 2 : +(random.float() < 0.25)));
    const data = { rows, width: 1, values, labels, levels: [0], classes: 3, weights: new Int32Array(rows).fill(1) };
    const notes = [];
    const job = { ...soloJob(1), note: (note) => notes.push(note) };
    const step = await fitForest(data, { ...EXTRA_TREES, trees: 2, mostBytes: 1 }, job);
    expect(notes).toEqual([expect.stringContaining("its own sample of 262,144 distinct rows")]);
    expect(step.thresholds.filter((weight, node) => step.columns[node] === LEAF && weight === 20)).toHaveLength(2);
    const [[benign]] = await predict(step, datasetOf([[1]], [0]));
    expect(benign).toBeCloseTo(0.75, 2);
    expect(benign).not.toBe((await predict(await fitForest(data, SINGLE_TREE, job), datasetOf([[1]], [0])))[0][0]);
    expect(notes).toHaveLength(1);
  });

  it("finds importance where the signal is", async () => {
    const importance = splitImportance(
      await fitForest(randomData(1, 2000, 6, 3), { ...RANDOM_FOREST, minLeaf: 20 }, soloJob(1)),
      3,
      true,
    );
    expect(importance[0] + importance[1]).toBeGreaterThan(0.85);
  });
});

describe("boosting", () => {
  it("scores as the softmax of a plain walk down each tree", () =>
    fc.assert(
      fc.asyncProperty(shapes, fc.constantFrom(2, 31, 256), async (shape, leaves) => {
        const step = await fitBoost(randomData(...shape), { rounds: 4, leaves, minLeaf: 1, l2: 0.01 });
        const fresh = randomData(shape[0] + 1, shape[1], shape[2], shape[3]);
        const wanted = rowsOf(fresh).flatMap((row) => {
          const scores = [...step.base];
          for (const [tree, root] of step.roots.entries())
            scores[step.treeClasses[tree]] += step.leafValues[leafOf(step, root, row)];
          return scores.map((score) => 1 / scores.reduce((sum, other) => sum + Math.exp(other - score), 0));
        });
        expect(boostKind.isSound(step)).toBe(true);
        expectClose((await predict(step, fresh)).flat(), wanted);
      }),
      { seed: 1, numRuns: 40 },
    ));

  it("gives rows that are alike, which need few of the splits, the bits that each gets alone", async () => {
    const data = randomData(1, 600, 5, 6);
    const step = await fitBoost(data, { rounds: 6, leaves: 40, minLeaf: 1 });
    const alone = await Promise.all([0, 1, 2].map(async (row) => (await predict(step, matrixRows(data, [row])))[0]));
    expect(alone[0]).not.toEqual(alone[1]);
    for (const rowAt of [() => 0, (at) => at % 3, (at) => +(at === 255), (at) => +(at === 599), (at) => at >> 8]) {
      const rows = Int32Array.from({ length: 600 }, (_, at) => rowAt(at));
      expect(await predict(step, matrixRows(data, rows))).toEqual(Array.from(rows, (row) => alone[row]));
    }
  });

  it.each([
    ["few", 61, (edges) => edges < 32],
    ["many", 3, (edges) => edges > 128],
  ])("bins columns of %s edges as a walk reads them, with gaps and categories", async (_, width, isMeant) => {
    const data = randomData(1, 600, width, 6);
    data.values.forEach((value, at) => {
      if (at % 17 === 0) data.values[at] = Number.NaN;
      else if (width > 3 && at % width === 2) data.values[at] = (value + 5) % 7;
    });
    if (width > 3) data.levels[2] = 7;
    const step = await fitBoost(data, { rounds: width > 3 ? 5 : 60, minLeaf: 1 });
    const edges = new Set(
      Array.from(step.columns, (column, node) => column !== LEAF && `${column} ${step.thresholds[node]}`),
    );
    expect(edges.size / width).toSatisfy(isMeant);
    const alone = [];
    for (let row = 0; row < data.rows; row += 12)
      alone.push(
        ...(await predict(
          step,
          matrixRows(
            data,
            range(12).map((at) => row + at),
          ),
        )),
      );
    expect(await predict(step, data)).toEqual(alone);
  });

  it("takes Newton's step", async () => {
    // Each side has 50 rows of gradient ±0.5 and hessian 0.25.
    const cells = Array.from({ length: 100 }, (_, row) => [row % 2]);
    const { leafValues } = await fitBoost(datasetOf(cells, cells.flat()), { rounds: 1, rate: 0.1, l2: 1 });
    expectClose([...leafValues], [-2.5 / 13.5, 2.5 / 13.5]);
  });

  it("stops early on labels that are noise", async () => {
    const data = randomData(1, 3000, 4, 2);
    const random = new Random(2);
    const step = await fitBoost(
      { ...data, labels: data.labels.map(() => random.below(2)) },
      { rounds: 500, patience: 10 },
    );
    expect(step.roots.length).toBeLessThan(30);
  });
});

it("never makes more bins than a byte holds, and gives a common value its own", () => {
  const counts = fc.array(fc.oneof(fc.constant(1), fc.integer({ min: 1, max: 50 })), {
    minLength: 1,
    maxLength: 3000,
    size: "max",
  });
  fc.assert(
    fc.property(counts, fc.nat(), (drawn, pick) => {
      const common = pick % drawn.length;
      const edges = chooseEdges({
        values: Float32Array.from(drawn.keys()),
        counts: Int32Array.from(drawn).with(common, 1e6),
        length: drawn.length,
      });
      expect(edges.length).toBeLessThan(MOST_BINS);
      expect(edges.length).toBeGreaterThanOrEqual(Math.min(drawn.length - 1, 180));
      expect(edges).toEqual(
        expect.arrayContaining([common - 0.5, common + 0.5].filter((edge) => edge > 0 && edge < drawn.length - 1)),
      );
    }),
    { seed: 1 },
  );
});

it("merges the bins of the columns that have most, evenly", () => {
  const edgesOf = (bins) => Array.from({ length: bins - 1 }, (_, edge) => edge + 1);
  const [few, many] = mergeBins([edgesOf(3), edgesOf(256)], 67);
  expect(few).toEqual([1, 2]);
  expect(many).toEqual(edgesOf(64).map((edge) => 4 * edge));
  expect(mergeBins([edgesOf(256)], Number.POSITIVE_INFINITY)).toEqual([edgesOf(256)]);
});

it("brings like rows of a large table together, each with its label and weight", () => {
  const [rows, width] = [300_000, 9];
  const random = new Random(1);
  const bins = new Uint8Array(rows * width).map(() => random.below(4));
  const columns = range(width);
  const cellsOf = (row) => columns.reduce((code, column) => 4 * code + bins[column * rows + row], 0);
  const weights = new Int32Array(rows).map((_, row) => cellsOf(row));
  const [labels, before] = [Uint8Array.from(weights), weights.toSorted()];
  clusterRows({ rows, width, stride: rows, bins, labels, weights });
  expect(weights.every((code, row) => code === cellsOf(row) && code % 256 === labels[row])).toBe(true);
  expect(weights.toSorted().every((code, row) => code === before[row])).toBe(true);
  expect(weights.filter((code, row) => code !== weights[row - 1])).toHaveLength(new Set(before).size);
});
