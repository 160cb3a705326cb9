import { networkInterfaces } from "node:os";

const LISTEN_FAULTS: Readonly<Record<string, string>> = {
  EADDRINUSE: "another program is using that port",
  EACCES: "only root may use that port",
  EADDRNOTAVAIL: "this machine has no such address",
  ENOTFOUND: "that name is not known",
};

/** Why a port cannot be listened on, as a clause. */
export const listenFault = ({ code = "", message }: NodeJS.ErrnoException) => LISTEN_FAULTS[code] ?? message;

/** Whether a failure to listen, or its cause, is that something else has the port. */
export const isPortTaken = (error: Error) => (error.cause as NodeJS.ErrnoException | undefined)?.code === "EADDRINUSE";

/** A URL's name or address, without the brackets of IPv6. */
export const hostOf = (url: URL) => url.hostname.replace(/^\[|\]$/g, "");

export const ownAddresses = () => Object.values(networkInterfaces()).flatMap((list) => list ?? []);
