import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { InputError } from "../base/errors.js";
import { listenFault, ownAddresses } from "../base/hosts.js";
import type { Identity } from "../base/pem-files.js";
import { withPort } from "../base/text.js";
import type { Desk } from "../sensor/desk.js";
import type { Log } from "../sensor/health.js";
import type { PageSettings } from "../sensor/page-settings.js";
import { fingerprintOf, identityFor, type Keeping } from "./certificate.js";
import { answerCommands } from "./control.js";
import { Door } from "./door.js";
import { guard, hasToken } from "./guard.js";
import { isEverywhere, isLoopback, ownNames } from "./names.js";
import { Token } from "./token.js";

export interface Served {
  /** Holds no secret. */
  readonly url: string;
  /** Holds the token: show it to the operator, and never log it. */
  readonly link: string;
  /** The token was made just now. */
  readonly isFirstRun: boolean;
  close(): Promise<void>;
}

const LIMITS = { maxHeaderSize: 16_384, headersTimeout: 10_000, requestTimeout: 30_000, keepAliveTimeout: 15_000 };

function cannotListen(host: string, port: number) {
  return (error: NodeJS.ErrnoException): never => {
    const fault = `Cannot serve the page on ${withPort(host, port)}: ${listenFault(error)}.`;
    throw new InputError(`${fault} Choose another with --listen.`, { cause: error });
  };
}

async function makeServer(identity: Identity | undefined): Promise<Server> {
  if (!identity) return createServer(LIMITS);
  return (await import("node:https")).createServer({ ...LIMITS, ...identity, handshakeTimeout: 10_000 });
}

export function portOf(url: string): number {
  const { port, protocol } = new URL(url);
  return Number(port || (protocol === "https:" ? 443 : 80));
}

/** The host to put in a link. */
function reachableAt(host: string, { hosts }: PageSettings): string {
  if (!isEverywhere(host)) return host;
  return hosts[0] ?? ownAddresses().find((own) => !own.internal && own.family === "IPv4")?.address ?? "127.0.0.1";
}

/** Loads the API and its libraries only when someone asks, since most of a sensor's life nobody does. */
function lazyApp(desk: Desk, log: Log): RequestListener {
  let app: Promise<RequestListener> | undefined;
  return (request, response) => {
    if (hasToken(request)) desk.operatorSeen?.(request.socket.remoteAddress ?? "");
    app ??= import("./app.js").then(({ appFor }) => appFor(desk, log));
    app
      .then((answer) => answer(request, response))
      .catch((error) => {
        log.warn(`page: ${error.message}`);
        response.destroy();
      });
  };
}

/** Listens for the page, under TLS if that is due. Nothing answers yet. */
async function openPort(settings: PageSettings, keeping: Keeping, letIn: (socket: Socket) => void) {
  const { host = "127.0.0.1", port } = settings.listen;
  const { address } = await lookup(host).catch(cannotListen(host, port));
  const names = ownNames([...settings.hosts, ...(isEverywhere(address) ? [] : [host])]);
  const identity = await identityFor(settings.tls, address, names, keeping);
  const server = (await makeServer(identity)).prependListener("connection", letIn);
  await once(server.listen(port, address), "listening").catch(cannotListen(host, port));
  return { server, host, address, names, identity };
}

/** Throws why the page could not be served, and leaves no trace. */
export async function rehearsePage(settings: PageSettings, folder: string): Promise<void> {
  const { server } = await openPort(settings, { folder, isRehearsal: true }, (socket) => socket.destroy());
  await once(server.close(), "close");
}

/** Serves the page and the API, and takes commands, for a desk whose state folder the caller has claimed. */
export async function serve(desk: Desk, settings: PageSettings, log: Log): Promise<Served> {
  const { folder } = desk.store;
  const door = new Door();
  const { server, host, address, names, identity } = await openPort(settings, { folder }, (socket) =>
    door.letIn(socket),
  );
  server.on("error", (error) => log.warn(`page: ${error.message}`));

  // Only now, or a start that failed would use up the one time that the link is shown.
  const token = await Token.open(folder).catch((error) => {
    server.close();
    throw error;
  });
  server.on("request", guard({ door, token, names, hosts: settings.hosts }, lazyApp(desk, log)));
  const place = withPort(reachableAt(host, settings), (server.address() as AddressInfo).port);
  const url = `${identity ? "https" : "http"}://${place}/`;
  if (!identity && !isLoopback(address)) log.warn("page: TLS is off, so the token crosses the network in the clear.");

  const stopCommands = await answerCommands(desk, async (shouldRenew) => {
    if (shouldRenew) await token.renew();
    return { link: token.linkTo(url), fingerprint: identity && fingerprintOf(identity) };
  }).catch((error) => log.warn(`Commands such as "greywatch link" cannot reach this process: ${error.message}`));

  let closed: Promise<void> | undefined;
  const close = (done: () => void) => {
    stopCommands?.();
    server.close(() => done()).closeAllConnections();
    door.close();
  };
  return { url, link: token.linkTo(url), isFirstRun: token.isNew, close: () => (closed ??= new Promise(close)) };
}
