import { formatPercent, formatScore } from "../base/text.js";
import type { Choices } from "../model/model-data.js";
import { alignCells } from "./terminal.js";

export function choiceLines({ candidates, macroF1, falsePositiveRate, released }: Choices): string[] {
  return [
    "Cross-validated on the training rows, with identical rows kept together:",
    ...alignCells([
      ["", "macro-F1", "share"],
      ...candidates.map((tried) => [tried.name, formatScore(tried.macroF1), formatPercent(tried.share)]),
      ["the whole model", formatScore(macroF1)],
    ]),
    `The whole model flags ${formatPercent(falsePositiveRate)} of benign rows. It was tuned on the same folds, so its score is a little optimistic.`,
    ...(released > 0 ? [`${formatPercent(released)} of benign rows leave through the gate.`] : []),
  ];
}
