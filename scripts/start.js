// `npm start -- ARGS` runs the command, and with no arguments its demo.
import "./setup.js";
import { spawnSync } from "node:child_process";
import { constants } from "node:os";
import { join } from "node:path";
import { ROOT } from "./staleness.js";

// The command takes Ctrl-C for itself.
process.on("SIGINT", () => {});
const words = process.argv.length > 2 ? process.argv.slice(2) : ["demo"];
// npm runs scripts at the package's root, but paths are meant from where the user stands.
const { status, signal } = spawnSync(process.execPath, [join(ROOT, "dist/cli/main.js"), ...words], {
  cwd: process.env.INIT_CWD,
  stdio: "inherit",
});
process.exitCode = status ?? 128 + constants.signals[signal];
