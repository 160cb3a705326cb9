import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { InputError } from "../base/errors.js";
import { makeFolder } from "../base/output-file.js";

const SAMPLE = new URL("../../deploy/nats-server.conf", import.meta.url);
const SENSOR_BLOCK = /^ {2}"sensor-gate-1" \{$.*?^ {2}\}$/ms;
const USERS = ["hub", "operator", "scorer", "worker", "researcher"];

interface LocalServerOptions {
  readonly folder: string;
  /** Names of letters, digits and hyphens. */
  readonly sensors?: readonly string[];
  /** Changes the configuration further. */
  readonly edit?: (configuration: string) => string;
}

const variableOf = (user: string) => `${user.toUpperCase().replaceAll("-", "_")}_PASSWORD`;

function explainStart(error: NodeJS.ErrnoException): Error {
  if (error.code !== "ENOENT") return error;
  return new InputError(
    'A fleet needs nats-server 2.9 or later. Install it with "sudo apt install nats-server" or "brew install nats-server", or from https://nats.io/download.',
  );
}

/** A nats-server on a free loopback port, with the sample configuration but for TLS, and new passwords. */
export class LocalServer {
  /** Any free one, until it has started. */
  port = -1;
  readonly #passwords: Map<string, string>;
  #child: ChildProcess | undefined;
  readonly #kill = () => this.#child?.kill("SIGKILL");

  constructor(private readonly options: LocalServerOptions) {
    const users = [...USERS, ...(options.sensors ?? [])];
    // The server would read a value that begins with a digit as a number.
    this.#passwords = new Map(users.map((user) => [user, `p${randomBytes(16).toString("hex")}`]));
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  urlOf(user: string): string {
    return `nats://${user}:${this.#passwords.get(user)}@127.0.0.1:${this.port}`;
  }

  /** After `stop`, it starts again on the same port and with the same streams. */
  async start(): Promise<this> {
    const env = Object.fromEntries([...this.#passwords].map(([user, password]) => [variableOf(user), password]));
    // Debian puts it where only root's PATH looks.
    env.PATH = [process.env.PATH, "/usr/sbin"].join(delimiter);
    // In a process group of its own, so that Ctrl-C lets its clients leave first.
    const child = spawn("nats-server", ["-c", await this.#configure()], {
      env,
      stdio: ["ignore", "ignore", "pipe"],
      detached: true,
    });
    await once(child, "spawn").catch((error) => Promise.reject(explainStart(error)));
    this.#child = child;
    // Before its folder is removed.
    process.prependListener("exit", this.#kill);
    await new Promise<void>((resolve, reject) => {
      let last = "";
      const lines = createInterface(child.stderr).on("close", () => reject(new Error(`nats-server ended: ${last}`)));
      lines.on("line", (line) => {
        last = line;
        this.port = Number(/client connections on .*:(\d+)$/.exec(line)?.[1] ?? this.port);
        if (line.endsWith("Server is ready")) resolve();
      });
    });
    return this;
  }

  async stop(signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
    process.off("exit", this.#kill);
    if (this.#child?.kill(signal)) await once(this.#child, "exit");
    this.#child = undefined;
  }

  async #configure(): Promise<string> {
    const { folder, sensors = [], edit = (text) => text } = this.options;
    const blockOf = (sample: string, name: string) =>
      sample.replaceAll("gate-1", name).replace(variableOf("gate-1"), variableOf(name));
    const configuration = (await readFile(SAMPLE, "utf8"))
      .replace(/^listen: .*$/m, `listen: "127.0.0.1:${this.port}"`)
      .replace(/^tls \{.*?\}/ms, "")
      .replace('"/var/lib/nats"', () => JSON.stringify(folder))
      .replace(SENSOR_BLOCK, (sample) => sensors.map((name) => blockOf(sample, name)).join("\n"));
    const path = join(folder, "nats-server.conf");
    await makeFolder(folder);
    await writeFile(path, edit(configuration));
    return path;
  }
}
