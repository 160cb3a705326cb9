#!/usr/bin/env node
// Built as CommonJS: starting Node's module loader and the parser of options would double the time that --help takes.

/** What the program prints for --help, as the build heard it. */
declare const HELP: string;

process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") console.error(`greywatch: cannot write the results: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});
// Notes that nobody reads are no reason to give up the work.
process.stderr.on("error", () => {});

const EXIT_CODES = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
let isCatching = false;

/** A search or a sensor takes the first signal for itself. */
function exit(signal: keyof typeof EXIT_CODES): void {
  if (process.listenerCount(signal) === 1) process.exit(EXIT_CODES[signal]);
}

/**
 * A handler waits for synchronous work, and dying of the signal does not. So there is one only while something, such
 * as a half-written file, has to go at exit, or in a container's first process, which no signal kills.
 */
function catchSignals(isWanted = process.listenerCount("exit") > 0 || process.pid === 1): void {
  if (isWanted === isCatching) return;
  isCatching = isWanted;
  for (const signal of Object.keys(EXIT_CODES)) process[isWanted ? "on" : "off"](signal, exit);
}

catchSignals();
process.on("newListener", (event) => event === "exit" && catchSignals(true));
// A turn later, or a signal that is waiting to be heard would be lost.
process.on("removeListener", (event) => event === "exit" && setImmediate(catchSignals));

if (process.argv.length === 3 && process.argv[2] === "--help") process.stdout.write(HELP);
else void import("./program.js");
