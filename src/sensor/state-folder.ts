import { existsSync } from "node:fs";
import { chmod, lchown, readdir, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { InputError } from "../base/errors.js";
import { explainFileError } from "../base/input-file.js";
import { checkFolder, makeFolder } from "../base/output-file.js";
import { rehearseStore, STORE_FILE } from "./store/connect.js";
import { Database } from "./store/database.js";

/** That of deploy/greywatch.service. */
export const SERVICE_STATE_FOLDER = "/var/lib/greywatch";

/** The folder that systemd gives the service, or else the user's own by the XDG rules. */
export function defaultStateFolder(): string {
  const { STATE_DIRECTORY, XDG_STATE_HOME } = process.env;
  return STATE_DIRECTORY || join(XDG_STATE_HOME || join(homedir(), ".local/state"), "greywatch");
}

/** The socket by which commands reach the process that is running on a folder. */
export const CONTROL_FILE = "control";

/** The folder that a command means if it is given none: the user's own, unless only the service runs or has a store. */
export function presumedStateFolder(service = SERVICE_STATE_FOLDER): string {
  const own = defaultStateFolder();
  const has = (folder: string, name: string) => existsSync(join(folder, name));
  if (process.env.STATE_DIRECTORY || has(own, CONTROL_FILE)) return own;
  return has(service, CONTROL_FILE) || (!has(own, STORE_FILE) && existsSync(service)) ? service : own;
}

const [STICKY, WRITABLE, OPEN_TO_OTHERS] = [0o1000, 0o200, 0o077];

/** A folder such as /tmp or /var/lib, which making private would break for everyone else. */
async function isShared(folder: string, mode: number): Promise<boolean> {
  if (mode & STICKY) return true;
  if (!(mode & OPEN_TO_OTHERS)) return false;
  const names = (await readdir(folder)).filter((name) => name !== "lost+found");
  return names.length > 0 && !names.includes(STORE_FILE);
}

async function refuseAnothers(folder: string): Promise<void> {
  const { uid, mode } = await stat(folder);
  // Root too is refused: the owner's sensor could not read the files that it would leave.
  if (uid !== (process.geteuid?.() ?? uid)) {
    throw new InputError(
      `${folder} belongs to another user (uid ${uid}). Run this as that user, change its owner with "chown -R", or name another with --state.`,
    );
  }
  if (await isShared(folder, mode)) {
    throw new InputError(
      `${folder} is in other use, and a state folder is made private. Name one of its own, such as ${join(folder, "greywatch-state")}.`,
    );
  }
}

/** Throws what `claimStateFolder` and opening the store would, unless that is the lock. It changes nothing. */
export async function rehearseStateFolder(folder: string): Promise<void> {
  if (!(await stat(folder).catch(() => undefined))?.isDirectory()) return checkFolder(folder);
  await refuseAnothers(folder);
  // A mode that forbids writing is put right when the folder is claimed.
  const { mode } = await stat(folder);
  if (!(mode & WRITABLE) && !existsSync(join(folder, STORE_FILE))) return;
  rehearseStore(folder);
}

/** Makes the folder, private to its user, and holds it against a second sensor or hub until disposed. */
export async function claimStateFolder(folder: string): Promise<Disposable> {
  await makeFolder(folder);
  await refuseAnothers(folder);
  await chmod(folder, 0o700).catch((error) => {
    throw explainFileError(error, "write", folder);
  });
  return lockStateFolder(folder);
}

/** A private file that root has made in a sensor's folder would be closed to the sensor. */
export async function leaveToOwnerOfFolder(path: string): Promise<void> {
  const { uid, gid } = await stat(dirname(path));
  if (uid !== 0 && process.geteuid?.() === 0) await lchown(path, uid, gid);
}

/** The lock is SQLite's on an empty file: the kernel drops it when the process dies, however that happens. */
export async function lockStateFolder(folder: string): Promise<Disposable> {
  const path = join(folder, "lock");
  const lock = new Database(path, 0);
  try {
    lock.script("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    await leaveToOwnerOfFolder(path);
    return lock;
  } catch (error) {
    lock[Symbol.dispose]();
    if ((error as { code?: string }).code !== "SQLITE_BUSY") throw error;
    throw new InputError(
      `Another greywatch is using ${folder}. Stop it, or give this one its own folder with --state.`,
    );
  }
}
