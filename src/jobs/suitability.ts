// The six criteria by which Saheed and Misra (2024) judge a data set for detecting attacks on IoT networks.

import { sum } from "../base/numbers.js";
import { counted, formatCount, formatPercent } from "../base/text.js";

export interface Criterion {
  criterion: "from IoT" | "holds anomalies" | "labelled" | "close to real traffic" | "varied attacks" | "public";
  /** Null where a table cannot tell. */
  met: boolean | null;
  evidence: string;
}

interface Findings {
  rows: number;
  dataset: string | null;
  benign: string | null;
  classes: Record<string, number>;
  unlabelledRows: number;
  duplicateRows: number;
}

type Answer = [Criterion["met"], string];

const UNSW = { isIot: false, origin: "generated traffic between ordinary computers" };

/** The data sets that their columns identify. NetFlow's and CICFlowMeter's columns serve many, private ones too. */
const ORIGINS = new Map<string | null, { isIot: boolean; origin: string; isSimulated?: boolean }>([
  ["NSL-KDD", { isIot: false, origin: "a simulated military network of 1998", isSimulated: true }],
  ["UNSW-NB15", UNSW],
  ["UNSW-NB15 (raw)", UNSW],
  ["ToN-IoT", { isIot: true, origin: "a test bed of IoT and industrial services" }],
  ["Bot-IoT", { isIot: true, origin: "a test bed with simulated IoT services" }],
  ["IoTID20", { isIot: true, origin: "a test bed of smart-home devices" }],
  ["CICIoT2023 or CICIoMT2024", { isIot: true, origin: "a test bed of smart-home or medical devices" }],
  ["N-BaIoT", { isIot: true, origin: "nine infected consumer devices" }],
  ["Edge-IIoTset", { isIot: true, origin: "a test bed of sensors and industrial services" }],
  ["RT-IoT2022", { isIot: true, origin: "a test bed of IoT devices" }],
  ["X-IIoTID", { isIot: true, origin: "an industrial test bed" }],
  ["WSN-DS", { isIot: true, origin: "a simulated wireless sensor network", isSimulated: true }],
]);

const VARIED_CLASSES = 3;
/** A class with fewer rows can be neither learnt nor scored. */
const USABLE_ROWS = 10;

function originAnswers({ dataset }: Findings): Record<"iot" | "open" | "real", Answer | undefined> {
  const known = ORIGINS.get(dataset);
  const origin = `the columns are those of ${dataset}: ${known?.origin}`;
  return {
    iot: known && [known.isIot, origin],
    open: known && [true, `the columns are those of ${dataset}, which is published`],
    real: known?.isSimulated ? [false, origin] : undefined,
  };
}

function labelAnswers({ rows, benign, classes, unlabelledRows, duplicateRows }: Findings) {
  const labelledRows = rows - unlabelledRows;
  const labelled: Answer = [labelledRows > 0, `${formatCount(labelledRows)} of ${counted(rows, "row")} have a label`];
  if (benign === null) {
    const unknown: Answer = [null, "no class is known to be benign"];
    return { labelled, anomalies: unknown, varied: unknown, real: unknown };
  }
  const attacks = Object.entries(classes).flatMap(([name, count]) => (name === benign ? [] : count));
  const share = sum(attacks) / labelledRows;
  const usable = attacks.filter((count) => count >= USABLE_ROWS).length;
  const mix = `${formatPercent(share)} of the labelled rows are attacks`;
  const anomalies: Answer = [share > 0, mix];
  const varied: Answer =
    attacks.length === 1
      ? [null, "one attack class, which may stand for several kinds"]
      : [
          usable >= VARIED_CLASSES,
          `${counted(usable, "attack class", "attack classes")} of ${USABLE_ROWS} rows or more`,
        ];
  const real: Answer =
    share > 0.5
      ? [false, `${mix}, and real traffic is mostly benign`]
      : [null, `${mix}, and ${formatPercent(duplicateRows / rows)} of all rows are repeats`];
  return { labelled, anomalies, varied, real };
}

export function suitability(findings: Findings): Criterion[] {
  const [origin, labels] = [originAnswers(findings), labelAnswers(findings)];
  const answers: [Criterion["criterion"], Answer][] = [
    ["from IoT", origin.iot ?? [null, "the columns do not say what was recorded"]],
    ["holds anomalies", labels.anomalies],
    ["labelled", labels.labelled],
    ["close to real traffic", origin.real ?? labels.real],
    ["varied attacks", labels.varied],
    ["public", origin.open ?? [null, "the columns do not identify one published data set"]],
  ];
  return answers.map(([criterion, [met, evidence]]) => ({ criterion, met, evidence }));
}
