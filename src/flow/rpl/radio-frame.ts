/** The rank of a node that has left its DODAG (RFC 6550, 8.2.2.5). */
export const INFINITE_RANK = 0xffff;

/** A DODAG Information Object: a node's offer to be a parent. */
export interface Dio {
  readonly type: "dio";
  readonly instance: number;
  readonly version: number;
  readonly rank: number;
  /** Raised to make the nodes below send their routes again. */
  readonly dtsn: number;
  /** The root's IPv6 address. */
  readonly dodagId: string;
  /** The same, as words: see ../address.ts. */
  readonly dodagAddress: Int32Array;
  /** The node name that the DODAG id stands for. It need not be the root's link address. */
  readonly dodagOwner: string;
  /** MinHopRankIncrease, if the DIO carries the DODAG's configuration. */
  readonly rankStep: number | undefined;
  /** The upper 64 bits of the network's addresses, if the DIO carries them. */
  readonly prefix: Uint8Array | undefined;
}

/** A Destination Advertisement Object: routes offered to a parent, or in non-storing mode to the root. */
export interface Dao {
  readonly type: "dao";
  /** Names of the nodes to which routes are offered. */
  readonly targets: readonly string[];
  /** In non-storing mode, the name of the targets' parent. */
  readonly parent: string | undefined;
  /** A No-Path DAO takes its routes back. */
  readonly withdraws: boolean;
}

export type RplMessage = Dio | Dao | { readonly type: "dis" } | { readonly type: "dao-ack" };

/** What routing makes of an IPv6 packet. Addresses are given as the node names that they stand for. */
export interface MeshPacket {
  readonly source: string;
  /** The end of the route, not the next hop of a source route. */
  readonly destination: string;
  /** False for link-local and multicast packets, which nobody has to pass on. */
  readonly routed: boolean;
  readonly hopLimit: number;
  /** A hash of what stays the same from hop to hop. */
  readonly digest: number;
  /** From the RPL option (RFC 6553), where there is one. */
  readonly route: RouteInformation | undefined;
  /** The packet is on its way from the root: it says so, or has a source route. */
  readonly downward: boolean;
  readonly message: RplMessage | undefined;
}

export interface RouteInformation {
  readonly downward: boolean;
  readonly rankError: boolean;
  readonly senderRank: number;
}

/** One IEEE 802.15.4 frame. Nodes are named by link address: `00:12:74:01:00:01:01:01` or `0x002a`. */
export interface RadioFrame {
  /** Seconds since 1970. */
  readonly time: number;
  readonly kind: "beacon" | "data" | "ack" | "command";
  readonly sender: string | undefined;
  /** Undefined for a broadcast. */
  readonly receiver: string | undefined;
  /** TSCH may leave it out. */
  readonly sequence: number | undefined;
  readonly wantsAck: boolean;
  /** Without the frame check sequence. */
  readonly bytes: number;
  /** A snap length took some of it, so its packet cannot be recognised on another hop. */
  readonly isCut: boolean;
  /** The radio sent this very frame before. */
  readonly repeat: boolean;
  /** The packet that this frame carries or completes, if it can be read. A repeat has none. */
  readonly packet: MeshPacket | undefined;
}
