import { isIP } from "node:net";
import {
  AuthorizationError,
  type ConnectionOptions,
  connect,
  credsAuthenticator,
  type NatsConnection,
  nkeyAuthenticator,
} from "@nats-io/transport-node";
import { InputError } from "../../base/errors.js";
import { hostOf } from "../../base/hosts.js";
import { readSmallFile } from "../../base/input-file.js";
import { readTls } from "../../base/pem-files.js";
import type { FleetSettings } from "../../sensor/fleet-settings.js";

/** Where a NATS server is, and how to be let in. NATS_USER and NATS_PASSWORD stand in for what the URL leaves out. */
export type Access = Pick<FleetSettings, "nats" | "natsCreds" | "natsCa" | "natsCert" | "natsKey">;

export interface NatsServer {
  /** Its address, without any secret. */
  readonly label: string;
  readonly host: string;
  /** A connection that ends for good at its first break. Refused credentials are an `InputError`. */
  connect(): Promise<NatsConnection>;
}

const PING_MS = 15_000;
const DIAL_MS = 10_000;

/** The error never quotes the text, which may hold a password. */
function parseUrl(text: string) {
  try {
    const url = new URL(text.includes("://") ? text.trim() : `nats://${text.trim()}`);
    const [user, pass] = [url.username, url.password].map((part) => decodeURIComponent(part) || undefined);
    const isPlain = url.hostname && /^\/?$/.test(url.pathname + url.search + url.hash);
    if (isPlain && /^(nats|tls):$/.test(url.protocol)) return { url, user, pass };
  } catch {}
  throw new InputError(
    "Cannot read the NATS URL. Write nats://HOST:PORT or tls://USER:PASSWORD@HOST:PORT, with any of / ? # % in the password percent-encoded.",
  );
}

async function authenticatorOf(path: string | undefined): Promise<ConnectionOptions["authenticator"]> {
  if (path === undefined) return undefined;
  const text = await readSmallFile(path);
  const [seed] = /\bSU[A-Z2-7]{56}\b/.exec(text) ?? [];
  if (!seed) throw new InputError(`${path} holds no NKey seed of a user. Give a .creds or .nk file.`);
  return text.includes("USER JWT") ? credsAuthenticator(Buffer.from(text)) : nkeyAuthenticator(Buffer.from(seed));
}

async function optionsOf(
  access: Access,
  { url, user: given, pass: written }: ReturnType<typeof parseUrl>,
  host: string,
) {
  if (!access.natsCert !== !access.natsKey)
    throw new InputError("A client certificate needs its key. Give --nats-cert and --nats-key.");
  const { ca, cert, key } = await readTls({ ca: access.natsCa, cert: access.natsCert, key: access.natsKey });
  const [user, pass] = [given ?? process.env.NATS_USER, written ?? process.env.NATS_PASSWORD];
  // Without `host`, Node would check the certificate of a server that is known by its address against "localhost".
  const tls = { ca, cert, key, ...(isIP(host) && { host }) };
  return {
    servers: `${url.hostname}:${url.port || 4222}`,
    // As in NATS's own clients, a name without a password is a token.
    ...(pass ? { user, pass } : { token: given }),
    authenticator: await authenticatorOf(access.natsCreds),
    tls: url.protocol === "tls:" || ca || cert ? tls : undefined,
    reconnect: false,
    pingInterval: PING_MS,
    timeout: DIAL_MS,
    noAsyncTraces: true,
  } satisfies ConnectionOptions;
}

function explain(error: Error, label: string): Error {
  if (error instanceof AuthorizationError) {
    return new InputError(`${label} refused the credentials. Check the user and the password, or --nats-creds.`);
  }
  if (/'tls' .*(not available|not supported)|does not support 'tls'/.test(error.message))
    return new InputError(`${label} offers no TLS. Turn it on there.`);
  const advice = /certificate/i.test(error.message)
    ? "Check --nats-ca and the host's name."
    : "Is nats-server running?";
  return new Error(`Cannot reach ${label} (${error.message}). ${advice}`);
}

/** Checks the URL and the files now. They are read again for each connection, so they can be renewed. */
export async function natsServer(access: Access, name: string): Promise<NatsServer> {
  if (access.nats === undefined) throw new InputError("No NATS server was named. Give --nats URL.");
  const parts = parseUrl(access.nats);
  const label = `${parts.url.protocol}//${parts.url.host}`;
  const host = hostOf(parts.url);
  await optionsOf(access, parts, host);
  return {
    label,
    host,
    async connect() {
      const options = { ...(await optionsOf(access, parts, host)), name: `greywatch ${name}` };
      return connect(options).catch((error) => Promise.reject(explain(error, label)));
    },
  };
}
