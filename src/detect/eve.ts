import { INCIDENT_CLASSES } from "./classes.js";
import type { Incident } from "./incidents.js";

/** Those in use today, as Suricata spells them. It writes one that it does not know as three digits. */
const PROTOCOL_NAMES: Readonly<Record<number, string>> = {
  0: "HOPOPT",
  1: "ICMP",
  2: "IGMP",
  4: "IP-in-IP",
  6: "TCP",
  17: "UDP",
  33: "DCCP",
  41: "IPv6",
  47: "GRE",
  50: "ESP",
  51: "AH",
  58: "IPv6-ICMP",
  88: "EIGRP",
  89: "OSPF",
  103: "PIM",
  112: "VRRP",
  115: "L2TP",
  132: "SCTP",
  136: "UDPLite",
};

export const protocolName = (protocol: number) => PROTOCOL_NAMES[protocol] ?? String(protocol).padStart(3, "0");

/** As Suricata writes it: 2025-03-01T10:00:00.000000+0000. */
export function eveTime(seconds: number): string {
  const micros = Math.round(seconds * 1e6);
  const whole = new Date(Math.floor(micros / 1e6) * 1000).toISOString().slice(0, -5);
  return `${whole}.${String(micros % 1e6).padStart(6, "0")}+0000`;
}

/** An incident as an `alert` event of Suricata's EVE format. A port that varies, or does not apply, is 0. */
export function toEve(incident: Incident, action: "allowed" | "blocked" = "allowed") {
  const { id, revision, suspect, victim, protocol, severity, score, flows, packets, bytes } = incident;
  const { signatureId, title, category } = INCIDENT_CLASSES[incident.class];
  return {
    timestamp: eveTime(incident.firstSeen),
    event_type: "alert",
    flow_id: incident.flowId ?? Number.parseInt(id.slice(0, 12), 16),
    src_ip: suspect.address,
    src_port: suspect.port ?? 0,
    dest_ip: victim?.address ?? (suspect.address.includes(":") ? "::" : "0.0.0.0"),
    dest_port: victim?.port ?? 0,
    proto: protocol === undefined ? "IP" : protocolName(protocol),
    alert: { action, gid: 1, signature_id: signatureId, rev: 1, signature: `greywatch: ${title}`, category, severity },
    greywatch: {
      id,
      revision,
      class: incident.class,
      verdict: incident.verdict,
      detector: incident.detector,
      score: Number(score.toFixed(4)),
      flows,
      packets,
      bytes,
      firstSeen: eveTime(incident.firstSeen),
      lastSeen: eveTime(incident.lastSeen),
      suspect,
      victim,
      sourceProven: incident.sourceProven,
      inDoubt: incident.inDoubt,
      reasons: incident.reasons,
      advice: incident.advice,
    },
  };
}
