import { F } from "../flow/schema.js";
import { type Annotated, H } from "./history.js";

const FEWEST_DEVICES = 3;

/** The site's line to the Internet. While it is down, a device that tries all its servers looks like a scanner. */
export class Line {
  #lastAnswered = Number.NEGATIVE_INFINITY;
  /** Devices that have called out in vain since then. */
  readonly #unanswered = new Set<number>();

  add({ batch: { features, firstSeen }, history, keys }: Annotated, row: number): void {
    if (history[H.outbound][row] !== 1 || firstSeen[row] <= this.#lastAnswered) return;
    if (features[F.answered][row] === 1) {
      this.#lastAnswered = firstSeen[row];
      this.#unanswered.clear();
    } else if (!this.#isDown) this.#unanswered.add(keys.device[row]);
  }

  get #isDown(): boolean {
    return this.#unanswered.size >= FEWEST_DEVICES;
  }

  /** Whether the flow is a call that could not get out. */
  hasFailed({ batch, history }: Annotated, row: number): boolean {
    return this.#isDown && history[H.outbound][row] === 1 && batch.firstSeen[row] > this.#lastAnswered;
  }
}
