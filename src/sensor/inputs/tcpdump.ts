import { type ChildProcessByStdio, execFile, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { promisify } from "node:util";
import { didYouMean } from "../../base/errors.js";

/** A whole packet of the usual size, with its tags: DNS, DHCP and mDNS are read to their end. */
const SNAP_BYTES = 1536;
const STOP_MILLISECONDS = 2000;

const NOT_INSTALLED = "tcpdump is not installed, or not on the PATH. Install it.";
const NO_SUCH_INTERFACE = 'There is no such interface. "ip link" lists them.';
const NOT_PERMITTED = "Capturing is not permitted. Run as root, or with the capability CAP_NET_RAW.";
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/ENOENT/, NOT_INSTALLED],
  [/no such device/i, NO_SUCH_INTERFACE],
  [/permission|not permitted/i, NOT_PERMITTED],
  [/not up|went down/i, "The interface is down."],
  [/disappeared/i, "The interface has vanished."],
];

/** Its messages are read, and it has no need of the secrets in our environment. */
const environment = () => ({ PATH: process.env.PATH, LC_ALL: "C" });

/** Before 4.99.3, a signal that comes during a write may damage the stream. */
let resumesWrites: boolean | "unknown" | undefined;

function checkVersion(): "unknown" {
  execFile("tcpdump", ["--version"], { env: environment(), timeout: 10_000 }, (_, printed, complained) => {
    const [, version = "0"] = /tcpdump version ([\d.]+)/.exec(printed + complained) ?? [];
    const [major, minor = 0, patch = 0] = version.split(".").map(Number);
    resumesWrites = (major - 4 || minor - 99 || patch - 3) >= 0;
  });
  return "unknown";
}

const printedBy = (program: string, ...words: string[]) =>
  promisify(execFile)(program, words, { env: environment(), timeout: 10_000 }).then(({ stdout }) => stdout);

/** Why a capture on this device cannot start, as far as that shows without the right to capture. */
async function captureFault(device: string): Promise<string | undefined> {
  const listed = await printedBy("tcpdump", "-D").catch((error: NodeJS.ErrnoException) => error);
  if (typeof listed !== "string") return listed.code === "ENOENT" ? NOT_INSTALLED : undefined;
  const devices = [...listed.matchAll(/^(\d+)\.(\S+)/gm)];
  if (devices.some(([, number, name]) => device === name || device === number)) return undefined;
  // tcpdump takes an interface's alternative names, but does not list them.
  if (await printedBy("ip", "link", "show", "dev", device).catch(() => "")) return undefined;
  const names = devices.map(([, , name]) => name);
  return `${NO_SUCH_INTERFACE}${didYouMean(device, names)}`;
}

interface TcpdumpListener {
  /** A piece of the pcap stream. What this throws ends the capture. */
  bytes(block: Uint8Array): void;
  /** So many more. */
  dropped(packets: number): void;
}

/** One run of tcpdump, which writes what it captures to a pipe. */
export class Tcpdump {
  readonly #child: ChildProcessByStdio<null, Readable, Readable>;
  /** With the cause. */
  readonly #ended: Promise<string>;
  #complaint = "";
  #dropped = 0;

  constructor(
    device: string,
    bufferBytes: number,
    private readonly listener: TcpdumpListener,
  ) {
    const buffer = String(Math.ceil(bufferBytes / 1024));
    const options = ["-n", "-i", device, "-s", String(SNAP_BYTES), "-B", buffer, "-U", "--immediate-mode", "-w", "-"];
    const child = spawn("tcpdump", options, { stdio: ["ignore", "pipe", "pipe"], env: environment() });
    this.#child = child;
    child.on("error", (error) => this.#complain(error.message));
    child.stdout.on("data", (block) => this.#read(block));
    this.#ended = new Promise((resolve) =>
      child.on("close", (code, signal) => resolve(this.#causeOf(signal ?? `status ${code}`))),
    );
  }

  /** Resolves once it captures, or throws why it does not. */
  start(onLost: (cause: string) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      let isListening = false;
      createInterface(this.#child.stderr).on("line", (line) => {
        if (!line.includes("listening on")) return this.#hear(line);
        isListening = true;
        this.#complaint = "";
        resolve();
      });
      void this.#ended.then((cause) => (isListening ? onLost(cause) : reject(new Error(cause))));
    });
  }

  /** Tells whether it asked. The answer comes on standard error. `isBacklogged`: it may be waiting for the pipe. */
  askForDrops(isBacklogged: boolean): boolean {
    if (isBacklogged) resumesWrites ??= checkVersion();
    return (!isBacklogged || resumesWrites === true) && this.#child.kill("SIGUSR1");
  }

  async stop(): Promise<void> {
    this.#child.kill();
    const timer = setTimeout(() => this.#abort(), STOP_MILLISECONDS);
    await this.#ended;
    clearTimeout(timer);
  }

  #read(block: Uint8Array): void {
    try {
      this.listener.bytes(block);
    } catch (error) {
      this.#complain((error as Error).message);
      this.#abort();
    }
  }

  /** tcpdump may have become a user whom we cannot signal, and then ends for want of a reader. */
  #abort(): void {
    this.#child.kill("SIGKILL");
    this.#child.stdout.destroy();
  }

  #hear(line: string): void {
    const [, dropped] = /(\d+) packets? dropped by kernel/.exec(line) ?? [];
    if (dropped !== undefined) {
      // Its count wraps at 32 bits.
      this.listener.dropped((+dropped - this.#dropped) >>> 0);
      this.#dropped = +dropped;
    } else if (!/^(\d+ packets? |$)|warning|data link type/i.test(line)) this.#complain(line.replace("tcpdump: ", ""));
  }

  #complain(words: string): void {
    this.#complaint = `${this.#complaint} ${words}`.trim().slice(0, 300);
  }

  #causeOf(ending: string): string {
    const complaint = this.#complaint;
    const advice = ADVICE.find(([pattern]) => pattern.test(complaint))?.[1];
    return advice ?? (complaint ? `${complaint.replace(/\.$/, "")}.` : `tcpdump ended with ${ending}.`);
  }
}

/** Starts a capture and stops it. Tells whether this user may capture, and throws any other cause of a failure. */
export async function tryCapture(device: string, bufferBytes: number): Promise<boolean> {
  const fault = await captureFault(device);
  if (fault) throw new Error(fault);
  const tcpdump = new Tcpdump(device, bufferBytes, { bytes() {}, dropped() {} });
  try {
    await tcpdump.start(() => {});
    return true;
  } catch (error) {
    if ((error as Error).message === NOT_PERMITTED) return false;
    throw error;
  } finally {
    await tcpdump.stop();
  }
}
