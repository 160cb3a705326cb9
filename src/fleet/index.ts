// The fleet's jobs. NATS is loaded only once it is needed.
import { InputError } from "../base/errors.js";
import { lazily } from "../base/lazily.js";
import type { Settings } from "../sensor/settings/settings.js";
import type { OpenUplink, Watch, WatchOptions } from "../server/watch.js";

/** Refuses the `fleet` settings that a start would refuse, without connecting. */
export async function checkFleet({ name, fleet }: Settings): Promise<void> {
  if (fleet.nats === undefined) {
    if (fleet.offload) throw new InputError("Offloading needs workers. Name their NATS server with --nats URL.");
    return;
  }
  await (await import("./nats/server-address.js")).natsServer(fleet, name);
  await (await import("./roll-out/directive.js")).readTrustedKeys(fleet.trust);
}

const openUplink: OpenUplink = async (settings, scribe) => {
  const { name, fleet } = settings;
  await checkFleet(settings);
  return fleet.nats === undefined ? undefined : (await import("./uplink/uplink.js")).Uplink.open(name, fleet, scribe);
};

/**
 * Starts a sensor and its page, in a fleet if `fleet.nats` is set.
 * Bad settings, a folder that is in use, or no input that opens are an `InputError`.
 *
 * @example
 * const { sensor, link, close } = await watch({ settings: { inputs: { interfaces: ["eth0"] } } });
 */
export const watch = async (options: WatchOptions): Promise<Watch> =>
  (await import("../server/watch.js")).watch(options, openUplink);

/** Starts a hub and its page. It takes a sensor's settings, of which it needs `fleet.nats`. See docs/fleet.md. */
export const hub = lazily(async () => (await import("./hub/start.js")).hub);

/** Starts to score sensors' flows and to do research jobs. If the server is down, it keeps trying. */
export const worker = lazily(async () => (await import("./worker.js")).worker);

/** As `compare`, with each run as a job for the workers. The scores are the same, and the costs are the workers'. */
export const compareOnWorkers = lazily(async () => (await import("./work/compare-on-workers.js")).compareOnWorkers);

/** Signs a model's file, and has the hub bring it to the sensors. */
export const rollOut = lazily(async () => (await import("./roll-out/operator.js")).rollOut);

/** Undoes each sensor's latest roll-out. */
export const rollBack = lazily(async () => (await import("./roll-out/operator.js")).rollBack);

/** The hub's sensors, and their models. */
export const listSensors = lazily(async () => (await import("./roll-out/operator.js")).listSensors);

/** Has the hub stop expecting a retired sensor. */
export const forgetSensor = lazily(async () => (await import("./roll-out/operator.js")).forgetSensor);

/** Writes a key that signs roll-outs, and its public half beside it. */
export const makeKeyPair = lazily(async () => (await import("./roll-out/directive.js")).makeKeyPair);
