import type { MeshPacket, RadioFrame } from "../../flow/rpl/radio-frame.js";
import { AdaptationLayer } from "./adaptation.js";
import { type ContextSetting, Contexts } from "./contexts.js";
import { Cursor, hashBytes } from "./cursor.js";
import { MOST_BYTES } from "./datagram.js";
import { crc16, FrameCheck, radioSaysSound } from "./frame-check.js";
import { MacHeader } from "./mac-header.js";
import { MeshPacketReader } from "./mesh-packet.js";
import { Repeats } from "./repeats.js";

const ZEP_DATA = 1;
const NOT_DATA = { ack: "wpan_ack", beacon: "wpan_beacon", command: "wpan_command" };
/** Some captures count a checksum that they lack, whatever their link type says. */
const CHECKSUM_BYTES = 2;
const TAP_FCS_TYPE = 0;
const TAP_FCS_BYTES = [0, 2, 4];

export interface RadioOptions {
  /** Header compression contexts, as from `parseContext`. Those not given are learnt from the traffic. */
  readonly contexts?: readonly ContextSetting[];
  /** Hears every sound frame, acknowledgements and repeats included. */
  readonly onFrame?: (frame: RadioFrame) => void;
}

/** Why a frame gives no packet. */
type Skip = string | undefined;

/** An IPv6 packet from offset 0. The next frame overwrites it. */
interface DecodedPacket {
  readonly bytes: Buffer;
  readonly captured: number;
  readonly length: number;
}

/**
 * Decodes IEEE 802.15.4 frames, in the order heard, down to IPv6 and RPL. It never throws.
 * Each method takes the captured bytes from `at` to `end`, and leaves in `packet` what they carry or complete.
 * `length` is the frame's length before the capture cut it, and `time` is in seconds.
 */
export class RadioDecoder {
  /** The last frame was one that its radio had sent before. */
  wasRepeat = false;
  private readonly cursor = new Cursor();
  private readonly header = new MacHeader();
  private readonly check = new FrameCheck();
  private readonly repeats = new Repeats();
  private readonly adaptation: AdaptationLayer;
  private readonly packets: MeshPacketReader;

  /** `report` counts what is odd about the frames that are kept. */
  constructor(
    private readonly options: RadioOptions,
    private readonly report: (oddity: string) => void,
  ) {
    const contexts = new Contexts(options.contexts);
    this.adaptation = new AdaptationLayer(this.cursor, contexts, report);
    this.packets = new MeshPacketReader(contexts, report);
  }

  get packet(): DecodedPacket {
    return this.adaptation;
  }

  /** Link type 195. Some simulators count the two last bytes and do not record them. */
  withChecksum(bytes: Uint8Array, at: number, end: number, length: number, time: number): Skip {
    const isWhole = end - at >= length && length > 2;
    if (isWhole && this.check.isCorrupt(bytes, at, end)) return "wpan_checksum_wrong";
    return this.withoutChecksum(bytes, at, end, length - 2, time);
  }

  /** Link type 283: a header of type-length-value fields, of which one tells how the frame ends. */
  tap(bytes: Uint8Array, at: number, end: number, length: number, time: number): Skip {
    const { cursor } = this;
    cursor.reset(bytes, at, end);
    const version = cursor.littleEndian16() & 0xff;
    const frameAt = at + cursor.littleEndian16();
    if (version !== 0 || frameAt < cursor.at || frameAt > end) return "wpan_tap_malformed";
    let trailer = 0;
    while (cursor.at < frameAt) {
      const type = cursor.littleEndian16();
      const valueBytes = cursor.littleEndian16();
      if (type === TAP_FCS_TYPE) trailer = TAP_FCS_BYTES[cursor.peek()] ?? 0;
      cursor.skip((valueBytes + 3) & ~3);
    }
    const frameLength = length - (frameAt - at);
    if (trailer === 2) return this.withChecksum(bytes, frameAt, end, frameLength, time);
    return this.withoutChecksum(bytes, frameAt, end, frameLength - trailer, time);
  }

  /** The payload of a UDP datagram from a sniffer that speaks ZEP, version 1 or 2. Its first four bytes are there. */
  zep(bytes: Uint8Array, at: number, end: number, time: number): Skip {
    const isFirstVersion = bytes[at + 2] === 1;
    if (!isFirstVersion && bytes[at + 3] !== ZEP_DATA) return "zep_without_frame";
    const frameAt = at + (isFirstVersion ? 16 : 32);
    if (frameAt > end) return "zep_malformed";
    const length = bytes[frameAt - 1] & 0x7f;
    const frameEnd = Math.min(end, frameAt + length);
    const endsInCrc = bytes[at + (isFirstVersion ? 6 : 7)] !== 0;
    if (endsInCrc) return this.withChecksum(bytes, frameAt, frameEnd, length, time);
    const isCorrupt = frameEnd === frameAt + length && !radioSaysSound(bytes, frameEnd);
    // Some sniffers announce metadata and send the CRC all the same.
    if (isCorrupt && crc16(bytes, frameAt, frameEnd) !== 0) return "wpan_checksum_wrong";
    return this.withoutChecksum(bytes, frameAt, frameEnd, length - 2, time);
  }

  /** Link type 230. */
  withoutChecksum(bytes: Uint8Array, at: number, end: number, length: number, time: number): Skip {
    const { cursor, header, adaptation } = this;
    if (length > MOST_BYTES) return "wpan_too_long";
    const uncaptured = Math.max(0, at + length - end);
    cursor.reset(bytes, at, at + length - uncaptured);
    const fault = header.read(cursor);
    if (fault) return fault;
    const isCut = uncaptured > CHECKSUM_BYTES;
    if (isCut) this.report("wpan_cut_short");
    const repeat = this.isRepeat(time);
    this.wasRepeat = repeat;
    const skip = this.whyUnreadable() ?? adaptation.read(header, uncaptured, repeat, time);
    // Read even when nobody listens: RPL messages teach the prefix.
    const packet =
      !skip && !repeat ? this.packets.read(adaptation.bytes, adaptation.captured, adaptation.routing) : undefined;
    // Under a mesh header the link layer relays, and RPL has no say.
    this.options.onFrame?.(this.describe(time, length, isCut, repeat, adaptation.meshUnder ? undefined : packet));
    return skip;
  }

  /** At the end of input: counts the packets that still lack fragments. */
  finish(): void {
    this.adaptation.fragments.expire(Number.POSITIVE_INFINITY);
  }

  private whyUnreadable(): Skip {
    const { kind, encrypted } = this.header;
    if (kind !== "data") return NOT_DATA[kind];
    if (this.cursor.left === 0) return "wpan_without_payload";
    return encrypted ? "wpan_encrypted" : undefined;
  }

  private isRepeat(time: number): boolean {
    const { cursor, header } = this;
    if (header.kind === "ack" || header.sender.name === undefined || header.sequence === undefined) return false;
    const hop = hashBytes(header.receiver.identifier, 0, 8, (header.sequence + 1) << 16);
    // TSCH encrypts each retry anew.
    const hash = header.encrypted ? hop : hashBytes(cursor.bytes, cursor.at, cursor.end, hop);
    return this.repeats.isRepeat(header.sender.name, hash, time);
  }

  private describe(
    time: number,
    bytes: number,
    isCut: boolean,
    repeat: boolean,
    packet: MeshPacket | undefined,
  ): RadioFrame {
    const { kind, sender, receiver, sequence, wantsAck } = this.header;
    return {
      time,
      kind,
      sender: sender.name,
      receiver: receiver.name,
      sequence,
      wantsAck,
      bytes,
      isCut,
      repeat,
      packet,
    };
  }
}
