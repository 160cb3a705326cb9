// What the commands that keep running share.
import { resolve as absolute } from "node:path";
import { setFlagsFromString } from "node:v8";
import { InvalidArgumentError } from "commander";
import { parseEndpoint } from "../sensor/setting-kinds.js";
import type { Served } from "../server/serve.js";
import { terminal } from "./terminal.js";

/** A parser for an option that takes a port, with or without a host. */
export function place(text: string): string {
  if (parseEndpoint(text)) return text;
  throw new InvalidArgumentError("Give a port, or a host and a port such as 127.0.0.1:2055 or [::1]:2055.");
}

/** Resolves at the first request to stop. A later signal ends the process at once; `timeout` sends two together. */
export function stopRequest(): Promise<void> {
  return new Promise((resolve) => {
    const onSignal = () => {
      resolve();
      setTimeout(() => process.off("SIGINT", onSignal).off("SIGTERM", onSignal), 1000).unref();
    };
    process.on("SIGINT", onSignal).on("SIGTERM", onSignal);
    // Any other failure is that of an output, which is tried again.
    process.stdout.removeAllListeners("error").on("error", ({ code }) => code === "EPIPE" && resolve());
  });
}

/** Shows the link at the first run, and gives the sentence for the log. */
export function announcePage({ url, link, isFirstRun }: Served, stateFolder: string): string {
  const command = `greywatch link --state ${absolute(stateFolder)}`;
  // systemd would keep the token in its journal.
  const showsLink = isFirstRun && !process.env.JOURNAL_STREAM;
  if (showsLink) terminal.note(`This link opens the page. Keep it secret: ${link}`);
  return `The page is at ${url}${showsLink ? "" : `, and "${command}" prints the link that opens it.`}`;
}

/** V8 sizes its heap for the machine, and would give 32 MB to young objects alone. It reads these as it grows. */
export function keepHeapSmall(): void {
  setFlagsFromString("--semi-space-growth-factor=1");
  setFlagsFromString("--heap-growing-percent=50");
  setFlagsFromString("--optimize-for-size");
}
