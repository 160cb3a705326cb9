// What every command has in common. Listing one in COMMANDS puts it under these checks.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { Command } from "commander";
import { beforeAll, describe, expect, it } from "vitest";
import { asCsv, inventedFlows } from "../examples/invented-flows.js";
import { findByName } from "../src/base/errors.js";
import { COMMANDS } from "../src/cli/commands/index.js";
import { METHODS } from "../src/methods/methods.js";
import { greywatch, MAIN } from "./support/command.js";
import { scratchFolder } from "./support/scratch.js";

const scratch = scratchFolder();
const withAll = (command) => [command, ...command.commands.flatMap(withAll)];
const mistyped = (word) => word.slice(0, -2) + word.at(-1) + word.at(-2) + (word.at(-1) === word.at(-2) ? "x" : "");
const wordsOf = (command) => (command.parent ? [...wordsOf(command.parent), command.name()] : []);

/** The program with one command defined, whose actions do nothing. `said` gives what some words make it print. */
async function programWith(entry) {
  let output = "";
  const keep = (piece) => {
    output += piece;
  };
  const program = new Command("greywatch").exitOverride().configureOutput({ writeOut: keep, writeErr: keep });
  for (const { name } of COMMANDS) program.command(name);
  const own = program.commands[COMMANDS.indexOf(entry)];
  (await entry.load()).define(own);
  const leaves = withAll(own).filter(({ commands }) => commands.length === 0);
  for (const leaf of leaves) leaf.action(() => keep("ran"));
  const said = async (words) => {
    output = "";
    await program.parseAsync(words, { from: "user" }).catch(({ message }) => keep(message));
    return output;
  };
  return { commands: withAll(own), leaves, said };
}

const examplesIn = (help) =>
  [...help.matchAll(/^ {2}greywatch (.+)$/gm)].map(([, line]) => line.replace(/ [|>#].*/, "").split(" "));

describe.each(COMMANDS)("$name", (entry) => {
  it("shows, without colour, examples that it accepts", async () => {
    const { commands, said } = await programWith(entry);
    for (const command of commands) {
      const words = wordsOf(command);
      const help = await said([...words, "--help"]);
      expect(help).not.toContain("\u001b");
      const examples = examplesIn(help);
      expect(examples.map((example) => example.slice(0, words.length))).toContainEqual(words);
      for (const example of examples) expect(await said(example)).toBe("ran");
    }
  });

  it("is suggested for a slip, and so is each of its options", async () => {
    const { commands, leaves, said } = await programWith(entry);
    for (const command of commands) {
      const slip = [...wordsOf(command.parent), mistyped(command.name())];
      expect(await said(slip)).toMatch(new RegExp(`Did you mean.*${command.name()}`));
    }
    for (const leaf of leaves) {
      const [example] = examplesIn(await said([...wordsOf(leaf), "--help"]));
      for (const { long } of leaf.options) {
        expect(await said([...example, mistyped(long)])).toMatch(new RegExp(`Did you mean.*${long}`));
      }
    }
  });

  it("ends quietly if nothing reads what it prints", async () => {
    const child = spawn(process.execPath, [MAIN, entry.name, "--help"]);
    child.stdout.destroy();
    const [complaints, [status]] = await Promise.all([text(child.stderr), once(child, "close")]);
    expect([status, complaints]).toEqual([0, ""]);
  });
});

describe("a mistyped name gets the right one suggested", () => {
  const table = scratch("t.csv", asCsv(inventedFlows(100)));
  const [model, capture] = [scratch("t.gwm"), scratch("s.pcap")];
  const watchWith = (name, yaml) => ["watch", "--check", "--zep", "17754", "--config", scratch(name, yaml)];

  it.each([
    ["train", ["trian"]],
    ["train", ["help", "trian"]],
    ["lift", ["blocks", "lfit"]],
    ["packets", ["inspect", table, "--drop", "pakets"]],
    ["src_ip", ["inspect", table, "--keep", "scr_ip"]],
    ["benign", ["inspect", table, "--benign", "bengin"]],
    ["gwo", ["train", table, "-o", model, "--method", "gwo-vote", "--set", "optimiser=gwoo"]],
    ["forest", ["compare", table, "--methods", "tree,forset"]],
    ["forest", ["train", table, "-o", model, "--method", "rf"]],
    ["boost", ["compare", table, "--methods", "tree,XGBoost"]],
    ["trees", ["compare", table, "--methods", "forest:tres=3"]],
    ["egwo-forest", ["compare", table, "--paper", "egwo-forrest"]],
    ["accuracy", ["compare", table, "--metric", "acuracy"]],
    ["tree", ["compare", table, "--methods", "tree,bayes", "--against", "tre"]],
    ["service", ["compare", table, "--methods", "tree", "--split-by", "servce"]],
    ["time", ["compare", table, "--methods", "tree", "--split-by", "tmie"]],
    ["boost", ["learn", table, "-o", model, "--method", "bost"]],
    ["plant", ["simulate", "-o", capture, "--network", "plnat"]],
    ["flood", ["simulate", "-o", capture, "--attacks", "flod"]],
    ["stealthy", ["simulate", "-o", capture, "--intensity", "stelthy"]],
    ["maxSize", watchWith("key.yaml", "store:\n  maxSise: 1GB\n")],
    ["dry-run", watchWith("word.yaml", "blocking:\n  mode: dry-rnu\n")],
  ])("%s, case %#", (meant, words) => {
    const { status, stderr } = greywatch(...words);
    expect(stderr).toMatch(new RegExp(`Did you mean "?${meant}"?\\?`));
    expect(status).toBe(2);
  });
});

it.each(
  Object.entries({
    forest: ["rf", "random-forest", "RandomForestClassifier"],
    boost: ["xgboost", "LightGBM", "gradient_boosting"],
    tree: ["dt", "Decision Tree"],
    bayes: ["nb", "naive-bayes"],
    logistic: ["lr"],
    mlp: ["ann", "cnn"],
    novelty: ["isolation-forest"],
  }),
)("suggests the method %s for its names elsewhere", (meant, names) => {
  for (const name of names) expect(() => findByName(METHODS, name, "method")).toThrow(`Did you mean "${meant}"?`);
});

it("keeps an argument from driving the terminal", () => {
  expect(greywatch("inspect", "a.csv", "--\u001b[2J").stderr).toContain("--\\u001b[2J");
});

describe("a newcomer's slip is named, and costs no data", () => {
  const rows = asCsv(inventedFlows(100));
  const [table, other, model] = [scratch("one.csv", rows), scratch("other.csv", rows), scratch("one.gwm")];
  const unlabelled = scratch("unlabelled.csv", rows.replace(/,[^,\n]*$/gm, ""));
  beforeAll(() => greywatch("train", table, "--method", "tree", "-o", model));

  it.each([
    [["train", "-o", other, table], /other.csv looks like data/],
    [["train", "-o", scratch("conn.log.labeled", rows), table], /conn.log.labeled looks like data/],
    [["train", "-o", scratch("kddcup.data", rows), table], /kddcup.data looks like data/],
    [["learn", "-o", other, table], /other.csv looks like data/],
    [["export", model, "-o", other], /other.csv looks like data/],
    [["inspect", model], /is not a table but a model/],
    [["evaluate", model, unlabelled], /such as the model's ".+".*greywatch detect/],
    [["detect", scratch(".")], /is a folder. For traffic, name its files/],
    [["watch", "home.pcap"], /"greywatch watch --help" shows/],
    [["predict"], /"greywatch --help" lists/],
  ])("case %#", (words, cause) => {
    expect(greywatch(...words)).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
    expect(readFileSync(other, "utf8")).toBe(rows);
  });
});
