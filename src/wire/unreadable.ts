import { sum } from "../base/numbers.js";
import { counted, formatCount } from "../base/text.js";
import type { TrafficCounts } from "../flow/tally.js";

const HARMLESS_SHARE = 0.01;
/** The counts of frames whose headers or records could not be read, with the cure. The radio has notes of its own. */
const CAUSES: readonly (readonly [RegExp, string])[] = [
  [
    /^(?!lowpan|rpl).*_truncated$|^netflow_.*(cut_short|length_wrong)$/,
    "If a snap length cut them, record whole packets: tcpdump -s 0",
  ],
  [/^wifi_(encrypted|aggregated)$/, "Record on the access point's own interface, or on its wired side"],
];

/** Says so if much of a recording was lost, since "no incidents" then means little. */
export function unreadableNotes({ packets, skipped, oddities }: TrafficCounts): string[] {
  const counts = Object.entries({ ...skipped.toJSON(), ...oddities.toJSON() });
  return CAUSES.flatMap(([pattern, cure]) => {
    const found = counts.filter(([name]) => pattern.test(name));
    if (sum(found.map(([, count]) => count)) <= HARMLESS_SHARE * packets) return [];
    const named = found.map(([name, count]) => `${name} ${formatCount(count)}`).join(", ");
    return `Of ${counted(packets, "frame")}, some could not be read in full (${named}), so attacks may be missed. ${cure}.`;
  });
}
