import { expect, it } from "vitest";
import { batchOver } from "../../flow/batch.js";
import { flowsWhere, siftFlows } from "./replay.js";

function startingAt(...times: number[]) {
  const batch = batchOver(times.length);
  batch.firstSeen.set(times);
  return batch;
}

it("copies only a batch of which some flows pass", () => {
  const batches = [startingAt(1, 2), startingAt(3, 9, 4), startingAt(8)];
  const kept = flowsWhere(batches, ({ firstSeen }, row) => firstSeen[row] < 5);
  expect(kept.map(({ firstSeen }) => [...firstSeen])).toEqual([
    [1, 2],
    [3, 4],
  ]);
  expect(kept[0]).toBe(batches[0]);
});

it("lets go of each batch before it sifts the next", () => {
  const [batches, held] = [[startingAt(1, 9), startingAt(2)], []];
  const kept = siftFlows(batches, ({ firstSeen }) => {
    held.push(batches.length);
    return (row) => firstSeen[row] < 5;
  });
  expect([held, kept.flatMap(({ firstSeen }) => [...firstSeen])]).toEqual([
    [1, 0],
    [1, 2],
  ]);
});
