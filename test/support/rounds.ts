// A program's runs are recorded back to back, and then laid out in a file at any pace, so that no test waits for a timer.
import { readFileSync } from "node:fs";
import { CLIENT, type NamespacePair } from "./namespaces.js";

const [FILE_HEADER, RECORD_HEADER] = [24, 16];
const [ETHER_TYPE, IP_SOURCE, TRANSPORT] = [12, 26, 34].map((at) => RECORD_HEADER + at);
const CLIENT_BYTE = Number(CLIENT.split(".")[3]);

const timeOf = (record: Buffer) => record.readUInt32LE(0) + record.readUInt32LE(4) / 1e6;
const isFromServer = (record: Buffer) => record[IP_SOURCE + 3] !== CLIENT_BYTE;
const clientPort = (record: Buffer) => record.readUInt16BE(TRANSPORT + (isFromServer(record) ? 2 : 0));

/** Records `count` calls of `action`, and gives the file's header and each call's IPv4 packets. */
export async function recordRounds(pair: NamespacePair, path: string, count: number, action: (round: number) => void) {
  const starts = [];
  await pair.record(path, () => {
    for (let round = 0; round < count; round++) {
      starts.push(Date.now() / 1000);
      action(round);
    }
  });
  const pcap = readFileSync(path);
  const rounds = starts.map(() => []);
  const roundOfPort = new Map();
  for (let at = FILE_HEADER, end = 0; at < pcap.length; at = end) {
    end = at + RECORD_HEADER + pcap.readUInt32LE(at + 8);
    const record = pcap.subarray(at, end);
    if (record.readUInt16BE(ETHER_TYPE) !== 0x800) continue;
    // A connection's last packets may come after its program has ended.
    const port = clientPort(record);
    if (!roundOfPort.has(port))
      roundOfPort.set(
        port,
        starts.findLastIndex((start) => start <= timeOf(record)),
      );
    rounds[roundOfPort.get(port)]?.push(record);
  }
  return { header: pcap.subarray(0, FILE_HEADER), rounds: rounds.filter((round) => round.length > 0) };
}

/** Only the round that a busy machine held up least. */
export function quickest({ header, rounds }) {
  const secondsOf = (round) => timeOf(round.at(-1)) - timeOf(round[0]);
  return { header, rounds: rounds.toSorted((one, other) => secondsOf(one) - secondsOf(other)).slice(0, 1) };
}

/** The same rounds over a link that takes `seconds` each way. */
export function overSlowLink({ header, rounds }, seconds: number) {
  const slowed = (round) => {
    let turns = 0;
    return round.map((record, place) => {
      turns += +(place > 0 && isFromServer(record) !== isFromServer(round[place - 1]));
      return moved(record, timeOf(record) + turns * seconds, clientPort(record), 0);
    });
  };
  return { header, rounds: rounds.map(slowed) };
}

/** A copy at another time, from another port of the client, to the `server`th of several servers. */
function moved(record: Buffer, time: number, port: number, server: number) {
  const copy = Buffer.from(record);
  const isReply = +isFromServer(record);
  copy.writeUInt32LE(Math.floor(time), 0);
  copy.writeUInt32LE(Math.floor((time % 1) * 1e6), 4);
  copy.writeUInt16BE(port, TRANSPORT + 2 * isReply);
  copy[IP_SOURCE + 4 * (1 - isReply) + 3] += server;
  copy[RECORD_HEADER + 6 * isReply + 5] += server;
  return copy;
}

/** A capture in which the rounds come in turn, `calls` of them to each of `servers` every `period` seconds. */
export function atPace({ header, rounds }, { period, seconds, calls = 1, servers = 1 }) {
  const records = [];
  const start = timeOf(rounds[0][0]);
  for (let beat = 0, turn = 0; beat * period < seconds; beat++) {
    let time = start + beat * period;
    for (let call = 0; call < calls * servers; call++, turn++) {
      const round = rounds[turn % rounds.length];
      const shift = time - timeOf(round[0]);
      const ports = [...new Set(round.map(clientPort))];
      for (const record of round) {
        const port = 32768 + ((turn * ports.length + ports.indexOf(clientPort(record))) % 28000);
        records.push(moved(record, timeOf(record) + shift, port, call % servers));
      }
      time = timeOf(round.at(-1)) + shift + 0.01;
    }
  }
  return Buffer.concat([header, ...records.sort((one, other) => timeOf(one) - timeOf(other))]);
}
