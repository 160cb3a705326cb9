import type { RunOptions } from "../jobs/run-options.js";
import { terminal } from "./terminal.js";

/** The stages of work that have a best so far. */
const SEARCHING = /^(search$|comparing the finalists$|trying )/;

/**
 * An observer under which the first Ctrl-C during a search ends it with its best so far. At any other time nothing
 * listens, so the signal ends the command at once, however busy it is.
 */
export function stopSearchOnInterrupt(): Pick<RunOptions, "signal" | "progress"> {
  const controller = new AbortController();
  let isSearching = false;
  const stop = () => {
    terminal.note("Finishing with the best found so far. Press Ctrl-C again to quit.");
    controller.abort();
  };
  const progress = (stage: string, share: number) => {
    terminal.progress(stage, share);
    if (SEARCHING.test(stage) === isSearching || controller.signal.aborted) return;
    isSearching = !isSearching;
    if (isSearching) process.once("SIGINT", stop);
    // A turn later, or a signal that is waiting to be heard would be lost.
    else setImmediate(() => process.off("SIGINT", stop));
  };
  return { signal: controller.signal, progress };
}
