import { cp, open, readdir, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { InputError } from "../base/errors.js";
import { TemporaryFolder } from "../base/temporary-folder.js";
import { presumedStateFolder } from "./state-folder.js";
import { STORE_FILE } from "./store/connect.js";
import { Store } from "./store/store.js";

export interface BackupOptions {
  /** The folder of a sensor or a hub, which may be running. */
  readonly state?: string;
  /** A folder that is not there yet, or is empty. */
  readonly output: string;
}

export interface BackupResult {
  readonly output: string;
  readonly incidents: number;
  readonly devices: number;
  readonly models: number;
}

/** A sensor keeps its models in the first, and a hub in the second. */
const MODEL_FILE = /^(models|rolled-out)[/\\][\da-f]{64}\.gwm$/;

async function sync(path: string): Promise<void> {
  const file = await open(path);
  await file.sync().finally(() => file.close());
}

async function copy(store: Store, draft: string): Promise<Omit<BackupResult, "output">> {
  const [incidents, devices] = [store.incidents.count(), store.devices.list({ limit: 0 }).total];
  // SQLite would make a file that all can read, but fills one that is empty.
  await writeFile(join(draft, STORE_FILE), "", { mode: 0o600 });
  store.copyTo(join(draft, STORE_FILE));
  const models = (await readdir(store.folder, { recursive: true })).filter((name) => MODEL_FILE.test(name));
  for (const name of models) await cp(join(store.folder, name), join(draft, name));
  for (const name of [STORE_FILE, ...models]) await sync(join(draft, name));
  return { incidents, devices, models: models.length };
}

/** Copies the store and the models, but no token or key, to a new private folder that `--state` can be given. */
export async function backup({ state = presumedStateFolder(), output }: BackupOptions): Promise<BackupResult> {
  using store = new Store(state, { isOnlyRead: true });
  const isTaken = await readdir(output).then(
    (names) => names.length > 0,
    ({ code }) => code !== "ENOENT",
  );
  if (isTaken) throw new InputError(`${output} is already there. Name a new folder for the backup.`);
  const target = resolve(output);
  using draft = new TemporaryFolder(join(dirname(target), `.${basename(target)}.part-`), output);
  const counts = await copy(store, draft.path);
  await rename(draft.path, target);
  return { output, ...counts };
}
