// Runs the detectors on simulated traffic, and matches their incidents with the attacks.
import { Detection } from "../../dist/detect/detection.js";
import { AddressRange } from "../../dist/flow/address-range.js";
import { FlowCollector } from "../../dist/flow/collector.js";
import { parseAddress } from "../../dist/flow/parse-address.js";
import { feedFrames } from "../../dist/simulate/feed.js";
import { simulateNetwork } from "../../dist/simulate/simulation.js";
import { PacketMeter } from "../../dist/wire/packet-meter.js";

/** The incidents in some frames. */
export function incidentsIn(simulation, models) {
  const incidents = [];
  const detection = new Detection({ ...models, onClose: (incident) => incidents.push(incident) });
  const collector = new FlowCollector({}, (event) => detection.linkEvent(event));
  const packets = new PacketMeter(collector);
  const judge = (which) => collector.finished.take(which).map((batch) => detection.flows(batch));
  function* frames() {
    let count = 0;
    for (const frame of simulation.frames) {
      yield frame;
      if (++count % 4096 === 0) judge("full");
    }
  }
  feedFrames({ linkType: simulation.linkType, frames: frames() }, packets);
  packets.meter.flush();
  judge("all");
  detection.finish();
  detection[Symbol.dispose]();
  return incidents;
}

function isAmong(party, listed) {
  const words = new Int32Array(4);
  return party && parseAddress(party.address, words, 0) && AddressRange.parse(listed)?.includes(words, 0) === true;
}

/** Whether the incident overlaps the attack in time and names its attacker or, where there is no one attacker, its victim. */
function isAbout(incident, attack) {
  if (incident.firstSeen > attack.end + 1 || incident.lastSeen < attack.start - 1) return false;
  return attack.attacker === "*" ? isAmong(incident.victim, attack.victim) : isAmong(incident.suspect, attack.attacker);
}

/** For each attack whether it was found under its own class, if only in doubt, and under any; and the incidents that match no attack. */
export function scoreTrial(incidents, attacks) {
  return {
    attacks: attacks.map((attack) => {
      const about = incidents.filter((incident) => isAbout(incident, attack));
      const named = about.filter((incident) => incident.class === attack.class);
      const found = named.length > 0;
      return { ...attack, found, isInDoubt: found && named.every(({ inDoubt }) => inDoubt), noticed: about.length > 0 };
    }),
    falseAlarms: incidents.filter((incident) => !attacks.some((attack) => isAbout(incident, attack))),
  };
}

/** By default eight hours of an invented site, with one attack of each class. Every fourth seed is a plant. */
export function simulatedTrial(models, options) {
  const simulation = simulateNetwork({
    network: options.seed % 4 === 0 ? "plant" : "home",
    seconds: 8 * 3600,
    ...options,
  });
  return scoreTrial(incidentsIn(simulation, models), simulation.labels);
}
