import { randomBytes, timingSafeEqual } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { InputError } from "../base/errors.js";
import { explainFileError } from "../base/input-file.js";
import { writeAtomically } from "../base/output-file.js";
import { sha256 } from "../base/sha256.js";

const pathIn = (folder: string) => join(folder, "token");

async function saveNew(path: string): Promise<string> {
  const text = randomBytes(32).toString("base64url");
  await writeAtomically(path, (write) => write(`${text}\n`), 0o600);
  return text;
}

export async function storedToken(folder: string): Promise<string | undefined> {
  const path = pathIn(folder);
  const stored = await readFile(path, "utf8").catch((error) => {
    if (error.code !== "ENOENT") throw explainFileError(error, "read", path);
  });
  if (stored === undefined) return undefined;
  if (/^[\w-]{32,256}$/.test(stored.trim())) return stored.trim();
  throw new InputError(`${path} holds no token of 32 to 256 letters and digits. Remove it, and a new one is made.`);
}

/** Tells whether there was one. The next start makes another. */
export async function discardToken(folder: string): Promise<boolean> {
  if (!existsSync(pathIn(folder))) return false;
  await rm(pathIn(folder));
  return true;
}

/** The secret that opens the API. */
export class Token {
  #text: string;

  private constructor(
    private readonly path: string,
    text: string,
    readonly isNew: boolean,
  ) {
    this.#text = text;
  }

  /** Reads the state folder's token, or makes its first. */
  static async open(folder: string): Promise<Token> {
    const path = pathIn(folder);
    const stored = await storedToken(folder);
    return new Token(path, stored ?? (await saveNew(path)), stored === undefined);
  }

  /** A browser sends a link's fragment to no server, so no log on the way can hold it. */
  linkTo(url: string): string {
    return `${url}#token=${this.#text}`;
  }

  /** Takes an Authorization header. The time that it needs tells nothing of the token. */
  isIn(authorization = ""): boolean {
    const given = /^Bearer +(\S+)$/i.exec(authorization)?.[1] ?? "";
    return timingSafeEqual(sha256([given]), sha256([this.#text]));
  }

  async renew(): Promise<void> {
    this.#text = await saveNew(this.path);
  }
}
