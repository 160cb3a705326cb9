// node device-servers.js ADDRESS KEY CERTIFICATE: what a camera and a controller serve, for real clients to call.
import { createSocket } from "node:dgram";
import { readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import net from "node:net";

const [address, key, certificate] = process.argv.slice(2);
const LOGIN = `Basic ${btoa("viewer:only-for-this-test")}`;

function serve({ url, headers }, response) {
  if (url === "/health") return response.end("ok");
  if (headers.authorization !== LOGIN) return response.writeHead(401, { "www-authenticate": "Basic" }).end("Refused");
  const status = JSON.stringify({ on: true, watts: Math.random() * 100, uptime: process.uptime() });
  response.end(url === "/snapshot" ? Buffer.alloc(30_000 + Math.floor(3000 * Math.random())) : status);
}

/** Answers any Modbus request with ten registers. */
const control = (socket) =>
  socket.on("data", (asked) => socket.write(Buffer.concat([asked.subarray(0, 4), Buffer.of(0, 23, 1, 3, 20)], 29)));

/** Acknowledges any CoAP request with a reading. */
const coap = createSocket("udp4", (asked, { port, address }) =>
  coap.send([Buffer.of(0x60, 0x45), asked.subarray(2, 4), Buffer.of(255), "21.5"], port, address),
);

coap.bind(5683, address);
http.createServer(serve).listen(80, address);
https.createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, serve).listen(443, address);
net.createServer(control).listen(502, address, () => console.log("ready"));
