import { randomUUID } from "node:crypto";
import { constants, fstatSync, rmSync } from "node:fs";
import { access, mkdir, open, realpath, rename, stat } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { BackgroundWriter } from "./background-writer.js";
import { ClosedPipeError, InputError } from "./errors.js";
import { explainFileError } from "./input-file.js";

export type Write = (data: Uint8Array | string) => Promise<void>;

const statIfAny = (path: string) => stat(path).catch(() => undefined);

const NO_ROOM: Record<string, string> = {
  ENOSPC: "the disk is full",
  EDQUOT: "your disk quota is used up",
  EFBIG: "the file would be larger than this system allows",
};

/** As `explainFileError`, and also for a full disk or a closed pipe. */
export function explainWriteError(error: NodeJS.ErrnoException, path: string): unknown {
  const { code = "" } = error;
  if (code === "EPIPE") return new ClosedPipeError(`Nothing reads ${path} any more.`);
  if (!(code in NO_ROOM)) return explainFileError(error, "write", path);
  return Object.assign(new Error(`Cannot write ${path}: ${NO_ROOM[code]}. Make room, or write elsewhere.`), { code });
}

/** Refuses an output that is one of the inputs, under any name. */
export async function checkNotInput(path: string, inputs: readonly string[]): Promise<void> {
  const target = await statIfAny(path);
  if (!target?.isFile()) return;
  for (const input of inputs) {
    // The shell may have connected standard input to the same file.
    const source = input === "-" ? fstatSync(0) : await statIfAny(input);
    if (source?.ino === target.ino && source.dev === target.dev) {
      throw new InputError(`${path} is also an input. Choose another name for the output.`);
    }
  }
}

/** Fails before any work is done if `path` cannot be written, or is one of the inputs. */
export async function checkOutput(path: string, inputs: readonly string[]): Promise<void> {
  if (path === "-") throw new InputError('"-" is no name for an output. Name a file, or /dev/stdout.');
  const target = await statIfAny(path);
  if (target?.isDirectory()) throw explainFileError({ code: "EISDIR" }, "write", path);
  await checkNotInput(path, inputs);
  await access(target ? path : dirname(path), constants.W_OK).catch((error) => {
    throw explainFileError(error, "write", path);
  });
}

/** Fails if this folder, which need not be there, could not be made or have a file made in it. It makes nothing. */
export async function checkFolder(folder: string, purpose = folder): Promise<void> {
  try {
    // With the slash, a file is no folder.
    await access(`${folder}/`, constants.W_OK | constants.X_OK);
  } catch (error) {
    const isToBeMade = (error as NodeJS.ErrnoException).code === "ENOENT" && dirname(folder) !== folder;
    if (!isToBeMade) throw explainFileError(error, "write", purpose);
    await checkFolder(dirname(folder), purpose);
  }
}

/** Makes a folder for outputs, unless it is there. */
export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((error) => {
    if (error.code === "EEXIST") throw new InputError(`${path} is a file. Name a folder.`);
    throw explainWriteError(error, path);
  });
}

/** Runs `fill`, and puts the file in place only if all of it was written. Devices and pipes are written directly. */
export async function writeAtomically<Result>(
  path: string,
  fill: (write: Write) => Promise<Result>,
  mode?: number,
): Promise<Result> {
  const existing = await statIfAny(path);
  const isStream = existing !== undefined && !existing.isFile();
  const target = existing?.isFile() ? await realpath(path) : path;
  const draft = join(dirname(target), `.${basename(target).slice(0, 64)}.${randomUUID()}.part`);
  const discard = () => rmSync(draft, { force: true });
  const fail = (error: Error): never => {
    throw explainWriteError(error, path);
  };
  // Before the draft exists, since a signal may come while it is being opened.
  process.on("exit", discard);
  const handle = await open(isStream ? path : draft, "w", mode ?? existing?.mode).catch((error) => {
    process.off("exit", discard);
    return fail(error);
  });
  try {
    if (isStream) return await fill((data) => handle.writeFile(data).catch(fail));
    const writer = new BackgroundWriter(handle);
    const result = await fill((data) => writer.write(data).catch(fail));
    await writer.finish().catch(fail);
    await rename(draft, target).catch(fail);
    return result;
  } finally {
    process.off("exit", discard);
    await handle.close();
    discard();
  }
}
