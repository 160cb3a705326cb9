import { featuresFrom } from "../../flow/schema.js";
import { captureStart, isCapture, viewOf } from "../capture/reader.js";
import type { TrafficKind } from "../traffic-kind.js";
import { readHeader } from "./header.js";

export const EXPORTS: TrafficKind = {
  name: "NetFlow or IPFIX exports with --netflow",
  recognises: (head, { netflow }) =>
    netflow === true && (isCapture(head) || readHeader(viewOf(head), 0, head.length) !== undefined),
  startOf: (head) => (isCapture(head) ? captureStart(head) : undefined),
  features: featuresFrom(["src_tcp_flags", "dst_tcp_flags", "icmp_type", "icmp_code"]),
  open: async (collector, options) => new (await import("./files.js")).ExportFiles(collector, options),
};
