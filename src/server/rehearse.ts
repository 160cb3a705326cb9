// `watch --check`: the steps of a start, each taken as far as it goes without leaving a trace.
import { InputError } from "../base/errors.js";
import { isPortTaken } from "../base/hosts.js";
import { canRun } from "../sensor/block/program.js";
import type { Stage } from "../sensor/inputs/input.js";
import { INPUT_KINDS } from "../sensor/inputs/kinds.js";
import { causeOf } from "../sensor/outputs/output.js";
import { unstartedOutputs } from "../sensor/outputs/outputs.js";
import { rehearseSummary } from "../sensor/outputs/summary.js";
import { checkSettings } from "../sensor/settings/check.js";
import type { Settings } from "../sensor/settings/settings.js";
import { rehearseStateFolder, SERVICE_STATE_FOLDER } from "../sensor/state-folder.js";
import { askForInputs, askForLink } from "./client.js";
import { portOf, rehearsePage } from "./serve.js";
import { storedToken } from "./token.js";
import { Undoing } from "./undoing.js";
import { stateFolderOf } from "./watch.js";

type Note = Stage["note"];

/** The ports of the sensor that is running on a folder, if one is. */
async function portsInUse(folder: string): Promise<Stage["mayHave"] | undefined> {
  const found = await askForLink(folder, "show");
  if (!found) return undefined;
  // Releases before 0.3.0 do not tell.
  const inputs = await askForInputs(folder).catch(() => undefined);
  const listening = inputs?.filter(({ kind, state }) => state === "running" && (kind === "netflow" || kind === "zep"));
  return (protocol, port) =>
    protocol === "tcp"
      ? port === portOf(found.link)
      : (listening?.some(({ name }) => name.endsWith(`:${port}`)) ?? true);
}

/** Settings that name no folder may be the service's, whose folder only systemd tells it. */
async function portsOfService(folder: string, note: Note): Promise<Stage["mayHave"]> {
  // Only root and its own user can ask it.
  const mayHave = await portsInUse(folder).catch(() => () => true);
  return (protocol, port) => {
    const isExcused = mayHave?.(protocol, port) ?? false;
    if (isExcused) note(`Port ${port} is in use, presumably by the service. A second sensor would need another.`);
    return isExcused;
  };
}

/** For each input, why it does not open, or nothing if it does. */
async function inputFaults({ inputs }: Settings, stage: Stage): Promise<(string | undefined)[]> {
  const faults: (string | undefined)[] = [];
  for (const input of INPUT_KINDS.flatMap((kind) => kind.wanted(inputs))) {
    faults.push(
      await input.rehearse(stage).then(
        () => undefined,
        ({ message }) => message,
      ),
    );
  }
  return faults;
}

/** What would let a sensor start, but keep its alerts from going anywhere until someone mends it. */
async function outputFaults({ name, outputs, blocking }: Settings, folder: string): Promise<string[]> {
  const faults: string[] = [];
  const blame = (part: string) => (error: unknown) => faults.push(`${part}: ${causeOf(error)}.`);
  for (const output of unstartedOutputs(outputs, name)) await output.rehearse?.().catch(blame(`Output ${output.name}`));
  await rehearseSummary(outputs.summary, folder).catch(blame("The summary"));
  const [hook] = blocking.hook;
  if (hook !== undefined && blocking.mode === "on" && !canRun(hook)) {
    faults.push(`The hook ${hook} is not a program that this user can run. Check its path and mode.`);
  }
  return faults;
}

async function rehearse(settings: Settings, serviceFolder: string, note: Note, undoing: Undoing): Promise<void> {
  await checkSettings(settings);
  const folder = stateFolderOf(settings, undoing);
  const running = await portsInUse(folder);
  if (!running) await rehearseStateFolder(folder);
  await storedToken(folder);
  const mayBeService = settings.state === undefined && settings.inputs.read === undefined;
  const mayHave = running ?? (mayBeService ? await portsOfService(serviceFolder, note) : () => false);
  const stage: Stage = { note, mayHave, hold: (release) => undoing.add(release) };
  await rehearsePage(settings.page, folder).catch((error) => {
    if (!isPortTaken(error) || !mayHave("tcp", settings.page.listen.port)) throw error;
  });

  const [ofInputs, ofOutputs] = [await inputFaults(settings, stage), await outputFaults(settings, folder)];
  // A sensor that is running puts up with all of these, and must stay reloadable.
  const refusals = running ? [] : [...(ofInputs.every(Boolean) ? ofInputs : []), ...ofOutputs];
  for (const fault of [...ofInputs, ...ofOutputs]) {
    if (fault && !refusals.includes(fault)) note(`${fault} A sensor keeps trying it.`);
  }
  if (settings.blocking.mode === "on" && !canRun("nft")) note("Only a hook can block, since nft is not installed.");
  if (refusals.length > 0) throw new InputError(refusals.join(" "));
}

/** Throws what would keep this user's sensor from starting, or from writing its alerts. Lesser faults are noted. */
export async function rehearseStart(settings: Settings, note: Note, serviceFolder = SERVICE_STATE_FOLDER) {
  const undoing = new Undoing();
  await rehearse(settings, serviceFolder, note, undoing).finally(() => undoing.run());
}
