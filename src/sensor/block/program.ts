import { spawn } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../../base/text.js";

const MOST_OUTPUT = 16_000_000;
const MOST_COMPLAINT = 300;
/** A user's PATH often lacks these, where nft and ip live. */
const SYSTEM_FOLDERS = "/usr/sbin:/sbin";

const searchPath = () => `${process.env.PATH ?? "/usr/bin:/bin"}:${SYSTEM_FOLDERS}`;

/** Whether `runProgram` would find the program and be allowed to run it. */
export function canRun(program: string): boolean {
  const places = program.includes("/")
    ? [program]
    : searchPath()
        .split(":")
        .map((folder) => join(folder, program));
  return places.some((path) => {
    try {
      accessSync(path, constants.X_OK);
      return statSync(path).isFile();
    } catch {
      return false;
    }
  });
}

interface RunOptions {
  readonly input?: string;
  readonly seconds?: number;
  /** Success counts at once, though a child that it leaves behind still holds its output open. */
  readonly isOutputUnwanted?: boolean;
  readonly user?: { readonly uid: number; readonly gid: number };
  readonly variables?: Readonly<Record<string, string | undefined>>;
}

/** Runs a program without a shell and gives what it printed. It gets none of our environment, which may hold secrets. */
export function runProgram([program, ...words]: readonly string[], options: RunOptions = {}) {
  const { input, seconds = 5, user, variables } = options;
  return new Promise<string>((resolve, reject) => {
    const env = { PATH: searchPath(), LC_ALL: "C", ...variables };
    // In a group of its own, so that its children can be ended with it.
    const child = spawn(program, words, { env, detached: true, uid: user?.uid, gid: user?.gid });
    let [output, complaint] = ["", ""];
    const hangUp = () => {
      for (const stream of child.stdio) stream?.destroy();
    };
    const fail = (what: string) => {
      clearTimeout(timer);
      reject(new Error(`${program} ${what}`));
    };
    const timer = setTimeout(() => {
      try {
        process.kill(-(child.pid as number), "SIGKILL");
      } catch {
        // The group is empty already.
      }
      hangUp();
      fail(`did not finish within ${seconds} s`);
    }, 1000 * seconds);
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      fail(code === "ENOENT" ? "is not installed" : `cannot be started (${code})`);
    });
    child.on("exit", (status) => {
      if (status === 0 && options.isOutputUnwanted) hangUp();
    });
    child.on("close", (status, signal) => {
      clearTimeout(timer);
      const said = printable(complaint.trim().split("\n")[0].slice(0, MOST_COMPLAINT));
      if (status === 0) resolve(output);
      else fail(`ended with ${signal ?? `status ${status}`}${said && `: ${said}`}`);
    });
    child.stdout.setEncoding("utf8").on("data", (text) => {
      if (output.length < MOST_OUTPUT) output += text;
    });
    child.stderr.setEncoding("utf8").on("data", (text) => {
      if (complaint.length < MOST_COMPLAINT) complaint += text;
    });
    // A program that ends without reading says why by its status.
    child.stdin.on("error", () => {}).end(input);
  });
}
