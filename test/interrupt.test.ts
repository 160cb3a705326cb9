// Ctrl-C while the command is too busy to run a handler.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { expect, it } from "vitest";
import { asCsv, inventedFlows } from "../examples/invented-flows.js";
import { MAIN } from "./support/command.js";
import { scratchFolder } from "./support/scratch.js";

const scratch = scratchFolder();
const table = scratch("flows.csv", asCsv(inventedFlows(6000)));

/** Shows the progress bar on a pipe, and on SIGUSR2 stands in for work that never yields. */
const RIG = scratch(
  "rig.cjs",
  `process.stderr.isTTY = true;
   const now = performance.now.bind(performance);
   performance.now = () => now() + 1000;
   process.on("SIGUSR2", () => {
     require("node:fs").writeSync(2, "busy");
     Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 60_000);
     process.exit(99);
   });`,
);

function start(...args: string[]) {
  const child = spawn(process.execPath, ["-r", RIG, MAIN, ...args, "--threads", "1"], {
    stdio: ["pipe", "ignore", "pipe"],
  });
  let said = "";
  child.stderr.on("data", (data) => (said += data));
  const says = (pattern) => expect.poll(() => said, { timeout: 60_000, interval: 5 }).toMatch(pattern);
  const ended = once(child, "close");
  async function interruptWhileBusy() {
    child.kill("SIGUSR2");
    await says(/busy/);
    child.kill("SIGINT");
    return ended;
  }
  return { child, says, ended, interruptWhileBusy, [Symbol.dispose]: () => void child.kill("SIGKILL") };
}

it("ends a search's command at once before the search has begun", async () => {
  using run = start("train", "-", "-o", scratch("early.gwm"));
  run.child.stdin.on("error", () => {}).write(asCsv(inventedFlows(100_000)));
  await run.says(/Reading/);
  expect(await run.interruptWhileBusy()).toEqual([null, "SIGINT"]);
});

it("ends it at once in the final fit", async () => {
  const settings = ["--set", "iterations=2", "--set", "population=4", "--set", "finalists=0", "--set", "trees=3000"];
  using run = start("train", table, "-o", scratch("late.gwm"), "--method", "egwo-forest", ...settings);
  await run.says(/growing trees.*growing trees/s);
  expect(await run.interruptWhileBusy()).toEqual([null, "SIGINT"]);
  expect(existsSync(scratch("late.gwm"))).toBe(false);
});

it.each([
  ["auto", /trying/, []],
  ["egwo-forest", /search/, ["--set", "iterations=5000"]],
])("keeps the best that %s has found, unless it comes twice", async (method, stage, settings) => {
  for (const isTwice of [true, false]) {
    using run = start("train", table, "-o", scratch(method), "--method", method, ...settings);
    await run.says(stage);
    run.child.kill("SIGINT");
    await run.says(/Finishing with the best/);
    expect(await (isTwice ? run.interruptWhileBusy() : run.ended)).toEqual(isTwice ? [null, "SIGINT"] : [0, null]);
    expect(existsSync(scratch(method))).toBe(!isTwice);
  }
});
