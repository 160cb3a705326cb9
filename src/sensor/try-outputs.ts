import { existsSync } from "node:fs";
import { InputError } from "../base/errors.js";
import { TemporaryFolder } from "../base/temporary-folder.js";
import { sendTestAlert } from "./follow-order.js";
import { Health, SILENT } from "./health.js";
import { Outputs } from "./outputs/outputs.js";
import { Scribe } from "./scribe.js";
import type { Settings } from "./settings/settings.js";
import { leaveToOwnerOfFolder } from "./state-folder.js";
import { Store } from "./store/store.js";

/** Sends a test alert with no sensor running. It goes through a store of its own, and leaves the sensor's alone. */
export async function tryOutputs(settings: Settings): Promise<string> {
  using folder = new TemporaryFolder();
  using store = new Store(folder.path, { create: true });
  const scribe = new Scribe(store, new Health(SILENT));
  const unmade = settings.outputs.eve.map(({ path }) => path).filter((path) => !existsSync(path));
  const outputs = new Outputs(settings.outputs, { scribe, name: settings.name });
  try {
    if (outputs.status().length === 0) throw new InputError("The settings name no output.");
    return await sendTestAlert(scribe, outputs);
  } finally {
    await outputs.close();
    scribe.close();
    for (const path of unmade) if (existsSync(path)) await leaveToOwnerOfFolder(path);
  }
}
