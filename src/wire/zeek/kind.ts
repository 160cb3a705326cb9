import { featuresFrom } from "../../flow/schema.js";
import type { TrafficKind } from "../traffic-kind.js";

const TSV = /^[^\w#]*#(separator|fields)\s/im;
const JSON_LINE = /^[^\w{]*\{.*"(id[._]orig_h|orig_h|uid)"\s*:/m;

export const ZEEK_LOGS: TrafficKind = {
  name: "a Zeek conn log",
  recognises(head) {
    // Without its zero bytes UTF-16 reads like the rest.
    const text = head.toString("latin1", 0, 4096).replaceAll("\0", "");
    return TSV.test(text) || JSON_LINE.test(text);
  },
  startOf: async (head) => (await import("./files.js")).logStart(head),
  features: featuresFrom(["src_payload_bytes", "dst_payload_bytes", "handshake", "icmp_type"]),
  open: async (collector, { observer = {} }) => new (await import("./files.js")).ZeekFiles(collector, observer),
};
