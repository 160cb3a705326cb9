// The operator's hand on the blocks, whether the sensor is running or dead.

import { wallTime } from "../base/clock.js";
import { HomeNetworks } from "../detect/home.js";
import { Countermeasures, REMEMBERED, type Remembered } from "../sensor/block/countermeasures.js";
import { BLOCKING_SETTINGS } from "../sensor/block/settings.js";
import { describeBlock } from "../sensor/block/wording.js";
import { Health, SILENT } from "../sensor/health.js";
import type { Order } from "../sensor/orders.js";
import type { BlockRecord } from "../sensor/records.js";
import { Scribe } from "../sensor/scribe.js";
import { lockStateFolder, presumedStateFolder } from "../sensor/state-folder.js";
import { Store } from "../sensor/store/store.js";
import { sendOrder } from "./client.js";

export interface BlocksOptions {
  /** The sensor's state folder. */
  readonly state?: string;
}

/** Those in force, the one that ends last first. `all` adds those that have run out or were lifted. */
export function listBlocks({
  state = presumedStateFolder(),
  all,
}: BlocksOptions & { all?: boolean } = {}): BlockRecord[] {
  using store = new Store(state, { isOnlyRead: true });
  return store.blocks.list({ after: all ? undefined : wallTime() }).items;
}

/** Does what the sensor would have done, by the settings that it last ran with. */
async function standIn(order: Order & { do: "block" | "lift" }, state: string): Promise<string> {
  using store = new Store(state);
  using _lock = await lockStateFolder(state);
  const health = new Health(SILENT);
  const scribe = new Scribe(store, health);
  const { settings, hosts = [] } = store.memory.get<Remembered>(REMEMBERED) ?? {};
  const home = new HomeNetworks();
  const measures = new Countermeasures(BLOCKING_SETTINGS.parse(settings), { scribe, isHome: (each) => home.has(each) });
  measures.spare(hosts);
  await measures.start({ areSessionsOld: false });
  try {
    const block = await (order.do === "lift" ? measures.lift(order.block) : measures.block(order, order.seconds));
    if (scribe.flush()) return describeBlock(block);
    throw new Error(`${describeBlock(block)} But the store in ${state} could not record that.`);
  } finally {
    await measures.close();
    scribe.close();
  }
}

async function give(order: Order & { do: "block" | "lift" }, state = presumedStateFolder()): Promise<string> {
  return (await sendOrder(state, order)) ?? standIn(order, state);
}

/** Blocks an address, a range or a hardware address, and says in a sentence what was done. */
export function addBlock(target: string, { state, seconds }: BlocksOptions & { seconds?: number } = {}) {
  return give({ do: "block", target, seconds }, state);
}

/** Lifts a block by its id, or all those on a target, and says in a sentence what was done. */
export function liftBlock(idOrTarget: string, { state }: BlocksOptions = {}) {
  return give({ do: "lift", block: idOrTarget }, state);
}
