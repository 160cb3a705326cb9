import { InputError } from "../../../base/errors.js";
import { identify } from "../../../detect/history.js";
import { HomeNetworks } from "../../../detect/home.js";
import { siftFlows } from "../../../detect/site/replay.js";
import { SiteProfile } from "../../../detect/site/site-profile.js";
import { surveyDevices } from "../../../detect/site/survey.js";
import { type LearnOptions, type LearnResult, learnFlows, type SiteFlows } from "../../../jobs/learn.js";
import type { DeviceProfile, Site } from "../../../model/traffic.js";
import type { DeviceRecord } from "../../records.js";
import { Store } from "../../store/store.js";
import { readSample, type SampleOptions } from "../sample/read.js";

export type Known = Pick<DeviceRecord, "mac" | "addresses">;

export interface OneDevice {
  readonly device: Known;
  /** What the current model knows. */
  readonly earlier: Site;
  /** Others that have drifted, and whose new ways nobody has approved. */
  readonly drifted: readonly Known[];
}

const isProfileOf = (profile: DeviceProfile, { mac, addresses }: Known) =>
  profile.mac && mac ? profile.mac === mac : addresses.includes(profile.address);

/** Only that device gets a new profile, and the new ways of other drifted devices stay out of the training. */
function forOneDevice(site: SiteFlows, { device, earlier, drifted }: OneDevice): SiteFlows {
  const home = new HomeNetworks(site.homeNetworks);
  const own = surveyDevices(site.batches, home).filter((profile) => isProfileOf(profile, device));
  if (own.length === 0) throw new InputError("The sample has too few flows of that device. Try again in a day.");
  const others = earlier.devices.filter((profile) => !isProfileOf(profile, device));
  const distrusted = new Set(
    others.filter((each) => drifted.some((known) => isProfileOf(each, known))).map(({ key }) => key),
  );
  const habits = new SiteProfile(earlier);
  const batches = siftFlows(site.batches, (batch) => {
    const flows = identify(batch, home);
    return (row) => !distrusted.has(flows.keys.device[row]) || habits.isHabit(flows, row);
  });
  return { ...site, batches, profiles: [...others, ...own] };
}

/** As `learn`, from the sample of flows in a sensor's state folder. The sensor may be running. */
export function learnSample(
  folder: string,
  options: LearnOptions & SampleOptions,
  only?: OneDevice,
): Promise<LearnResult> {
  return learnFlows(() => {
    using store = new Store(folder, { isOnlyRead: true });
    const site = readSample(store, options);
    return only ? forOneDevice(site, only) : site;
  }, options);
}

export const learnFromState = (folder: string, options: LearnOptions = {}) => learnSample(folder, options);
