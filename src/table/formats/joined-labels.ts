import type { TextFile } from "./text.js";

/** IoT-23 joined its labels to Zeek's last field with three spaces, and CSV copies of it have kept them. */
export function withLabelsApart(text: TextFile, separator: string): TextFile {
  if (!text.head.includes("tunnel_parents   label   ")) return text;
  async function* pieces() {
    for await (const piece of text.pieces) yield piece.replaceAll("   ", separator);
  }
  return { ...text, pieces: pieces() };
}
