// One capture as each kind of input that `detect` reads.
import { readFileSync, writeFileSync } from "node:fs";
import { greywatchJson } from "./command.js";
import { softflowdExports } from "./softflowd.js";

/** A conn.log of our own flows, with only the fields that Zeek has. */
export function asZeekLog(capture: string) {
  greywatchJson("flows", capture, "-o", `${capture}.csv`);
  const [names, ...rows] = readFileSync(`${capture}.csv`, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  const lines = rows.map((cells) => {
    const flow = Object.fromEntries(names.map((name, place) => [name, cells[place]]));
    const [isTcp, isAnswered] = [flow.protocol === "6", flow.answered === "1"];
    return JSON.stringify({
      ts: flow.first_seen,
      id: { orig_h: flow.src_ip, orig_p: +flow.src_port, resp_h: flow.dst_ip, resp_p: +flow.dst_port },
      proto: isTcp ? "tcp" : "udp",
      conn_state: isAnswered ? "SF" : isTcp && flow.dst_packets !== "0" ? "REJ" : "S0",
      duration: +flow.duration,
      orig_bytes: +flow.src_payload_bytes,
      resp_bytes: +flow.dst_payload_bytes,
      orig_pkts: +flow.src_packets,
      resp_pkts: +flow.dst_packets,
      orig_ip_bytes: +flow.src_bytes,
      resp_ip_bytes: +flow.dst_bytes,
    });
  });
  writeFileSync(`${capture}.log`, `${lines.join("\n")}\n`);
  return `${capture}.log`;
}

/** softflowd's exports, as NetFlow 5 or 9 or as IPFIX (10). */
export async function asNetflow(capture: string, version: number) {
  const datagrams = await softflowdExports(capture, `${capture}.pid`, ["-v", String(version)]);
  writeFileSync(`${capture}.v${version}`, Buffer.concat(datagrams));
  return `${capture}.v${version}`;
}
