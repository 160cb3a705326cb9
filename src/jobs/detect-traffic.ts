import { Census, type Overview } from "../detect/census.js";
import type { ClassAdvice } from "../detect/class-advice.js";
import { Detection } from "../detect/detection.js";
import type { Incident } from "../detect/incidents.js";
import { checkSupply, flowModels, ZEEK_FIELDS_ADVICE } from "../detect/traffic-models.js";
import type { FlowBatch } from "../flow/batch.js";
import type { Model } from "../model/model.js";
import { openTraffic, type TrafficInputs } from "../wire/traffic.js";
import type { TrafficOptions } from "../wire/traffic-kind.js";
import { ZEEK_LOGS } from "../wire/zeek/kind.js";

export interface DetectTrafficOptions extends TrafficOptions {
  /** By default, the built-in one. Its timeouts and windows override those in `settings`. */
  model?: Model;
  /** The site's networks, as CIDR ranges. By default they are inferred. */
  home?: readonly string[];
  advice?: ClassAdvice;
  /** Also list the devices and count flows over time, as a report needs. */
  overview?: boolean;
}

export interface TrafficFindings {
  /** In their final state, by their start. */
  incidents: Incident[];
  homeNetworks: string[];
  packets: number;
  flows: number;
  /** Seconds since 1970. Absent if there was no flow. */
  firstSeen?: number;
  lastSeen?: number;
  overview?: Overview;
}

/** As `detectTraffic`. `keep` is given each batch of flows, whose memory is then its own. */
export async function readAndDetect(
  inputs: TrafficInputs,
  options: DetectTrafficOptions,
  keep?: (batch: FlowBatch) => void,
) {
  const models = await flowModels(options.model);
  const incidents: Incident[] = [];
  using detection = new Detection({ ...options, ...models, onClose: (incident) => incidents.push(incident) });
  const traffic = await openTraffic(inputs, {
    ...options,
    settings: { ...options.settings, ...models.model.data.traffic?.meter },
    radio: { ...options.radio, onFrame: (frame) => detection.radioFrame(frame) },
    onEvent(event) {
      detection.linkEvent(event);
      options.onEvent?.(event);
    },
  });
  checkSupply(models.model, traffic.features, traffic.kinds.has(ZEEK_LOGS) ? ZEEK_FIELDS_ADVICE : undefined);
  const census = options.overview ? new Census(detection) : undefined;
  let [firstSeen, lastSeen] = [Number.POSITIVE_INFINITY, Number.NEGATIVE_INFINITY];
  for await (const batch of traffic.batches({ reuse: !keep })) {
    detection.flows(batch);
    census?.flows(batch);
    keep?.(batch);
    firstSeen = batch.firstSeen.reduce((least, time) => Math.min(least, time), firstSeen);
    lastSeen = batch.lastSeen.reduce((most, time) => Math.max(most, time), lastSeen);
  }
  detection.finish();
  const { packets, flows } = traffic.counts;
  const findings: TrafficFindings = {
    incidents: incidents.sort((one, other) => one.firstSeen - other.firstSeen),
    homeNetworks: detection.home.networks,
    packets,
    flows,
    ...(flows > 0 && { firstSeen, lastSeen }),
    overview: census?.overview(),
  };
  return { findings, traffic };
}

/**
 * Finds the attacks in captures, NetFlow exports or Zeek logs.
 *
 * @example
 * const { incidents } = await detectTraffic(["home.pcap"]);
 */
export async function detectTraffic(
  inputs: TrafficInputs,
  options: DetectTrafficOptions = {},
): Promise<TrafficFindings> {
  return (await readAndDetect(inputs, options)).findings;
}
