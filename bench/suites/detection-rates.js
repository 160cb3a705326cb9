// The figures of docs/detection.md: what is found on invented sites, and after learning a real one.
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { flowModels, learn } from "../../dist/index.js";
import { simulatedTrial } from "../support/detection-trial.js";
import { printTable } from "../support/markdown.js";
import { WEEK } from "../support/race.js";
import { cutCapture, overlayTrial, quietIncidents, STEALTHY } from "../support/site-trial.js";

const CLASSES = ["scan", "flood", "brute-force", "beacon", "exfiltration", "spoofing", "unknown"];
const METHODS = ["auto", "two-stage", "gwo-vote", "egwo-forest", "fox-rbf", "lsh-knn"];
/** Neither the training sites nor the tests have these seeds. */
const FIRST_SEED = 1001;

const times = (count, make) => Array.from({ length: count }, (_, place) => make(FIRST_SEED + place));
const attacksOf = (trials) => trials.flatMap(({ attacks }) => attacks);
const falseAlarmsOf = (trials) => trials.flatMap(({ falseAlarms }) => falseAlarms).length;
const found = (attacks) => `${attacks.filter((attack) => attack.found).length}/${attacks.length}`;
const byClass = (attacks) => CLASSES.map((name) => found(attacks.filter((attack) => attack.class === name)));

function byPace(models, sites) {
  const trials = times(sites, (seed) => simulatedTrial(models, { seed, nodes: 10 + (seed % 3) * 5 }));
  const attacks = attacksOf(trials);
  const thirds = ["stealthy", "moderate", "loud"].map((pace, third) => [
    pace,
    ...byClass(attacks.filter(({ intensity }) => Math.floor(3 * intensity) === third)),
  ]);
  printTable(["pace", ...CLASSES], [...thirds, ["all", ...byClass(attacks)]]);
  const classes = trials.flatMap(({ falseAlarms }) => falseAlarms.map((incident) => incident.class));
  const counts = CLASSES.map((name) => `${name} ${classes.filter((each) => each === name).length}`);
  console.log(
    `\n${classes.length} false alarms on ${sites} sites of 10 to 20 nodes, in 8 hours each: ${counts.join(", ")}.`,
  );
  const doubted = trials.flatMap(({ falseAlarms }) => falseAlarms).filter(({ inDoubt }) => inDoubt).length;
  console.log(
    `${doubted} of them, and ${attacks.filter(({ isInDoubt }) => isInDoubt).length} of the attacks found, were in doubt.`,
  );
}

function bySize(models, sizes) {
  const rows = sizes.map(([nodes, sites]) => {
    const trials = times(sites, (seed) => simulatedTrial(models, { seed, nodes }));
    return [nodes, sites, ...byClass(attacksOf(trials)), falseAlarmsOf(trials)];
  });
  printTable(["nodes", "sites", ...CLASSES, "false alarms"], rows);
}

async function afterLearning(methods, rounds) {
  const folder = mkdtempSync(join(tmpdir(), "greywatch-"));
  const earlier = join(folder, "four-days.pcap");
  const later = cutCapture(WEEK, 4, earlier);
  const rows = [];
  for (const method of methods) {
    const { model, devices } = await learn([earlier], { method });
    const models = await flowModels(model);
    const trials = (count, options) =>
      times(count, (seed) => overlayTrial(later, models, devices, { seed, ...options }));
    const [any, stealthy] = [trials(rounds), trials(Math.ceil(rounds / 2), STEALTHY)];
    const quiet = quietIncidents(later, models).length;
    rows.push([method, quiet, found(attacksOf(any)), found(attacksOf(stealthy))]);
  }
  rmSync(folder, { recursive: true });
  printTable(["method", "incidents with no attack", "any attack", "the stealthy three"], rows);
}

/** With `methods`, only the real week is run. */
export async function run({ quick, methods }) {
  if (!methods) {
    const models = await flowModels();
    byPace(models, quick ? 6 : 100);
    // biome-ignore format: nodes and sites
    bySize(models, quick ? [[100, 1]] : [[10, 10], [100, 5], [1000, 2]]);
  }
  if (existsSync(WEEK)) await afterLearning(methods ?? (quick ? ["auto"] : METHODS), quick ? 2 : 15);
  else console.log(`The real week is left out: ${WEEK} is absent.`);
}
