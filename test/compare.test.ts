import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { expect, it, vi } from "vitest";
import { asCsv, inventedFlows } from "../examples/invented-flows.js";
import { greywatch, greywatchJson, MAIN } from "./support/command.js";
import { scratchFolder } from "./support/scratch.js";

const scratch = scratchFolder();
const flows = scratch("flows.csv", asCsv(inventedFlows(600)));
vi.stubEnv("XDG_CACHE_HOME", scratch("cache"));

it("prints the tables, and writes the page and its files", () => {
  const targets = ["--report", scratch("page.html"), "--figures", scratch("figures")];
  const { status, stdout } = greywatch(
    "compare",
    flows,
    "--methods",
    "tree,forest:trees=3",
    "--folds",
    "2",
    "--repeats",
    "1",
    ...targets,
  );
  expect(status).toBe(0);
  expect(stdout).toMatch(/^forest:trees=3 +0\.\d{4} ± 0\.\d{4}/m);
  expect(readFileSync(scratch("page.html"), "utf8")).toContain("2 methods on flows.csv");
  expect(readdirSync(scratch("figures"))).toEqual(expect.arrayContaining(["roc.svg", "scores.tex"]));
});

it("resumes after Ctrl-C", async () => {
  const args = ["compare", flows, "--methods", "forest:trees=20", "--repeats", "20", "--threads", "1"];
  const folder = scratch("cache/greywatch/compare");
  const kept = () => (existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".run")).length : 0);
  const child = spawn(process.execPath, [MAIN, ...args], { stdio: "ignore" });
  await expect.poll(kept, { timeout: 60_000, interval: 5 }).toBeGreaterThan(0);
  child.kill("SIGINT");
  // It exits by itself if a checkpoint is being written just then.
  expect(await once(child, "exit")).toBeOneOf([
    [null, "SIGINT"],
    [130, null],
  ]);
  const finished = kept();
  const { resumedRuns, methods, tests } = greywatchJson(...args);
  expect([resumedRuns, kept()]).toEqual([finished, 0]);
  expect(methods[0]).toMatchObject({ method: "forest", rows: 120, seconds: { predict: expect.any(Number) } });
  expect(tests.metric).toBe("macroF1");
});

it("reports an evaluation, and never over one of its inputs", () => {
  const model = scratch("tree.gwm");
  greywatchJson("train", flows, "--method", "tree", "-o", model);
  expect(greywatchJson("evaluate", model, flows, "--report", scratch("tree.html")).rows).toBe(600);
  expect(readFileSync(scratch("tree.html"), "utf8")).toContain("Confusion matrix");
  for (const args of [
    ["evaluate", model, flows, "--report", model],
    ["compare", flows, "--report", flows],
  ]) {
    expect(greywatch(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining("also an input") });
  }
});
