// node scripts/train-built-in.js [ip] [rpl]
// Trains the files in models/ on the simulator's traffic alone. The same code gives the same files.
import { join } from "node:path";
import { Random } from "../dist/base/random.js";
import { inventedMesh, labelledHearings } from "../dist/detect/rpl/training.js";
import { FROM_PACKETS, MODEL_COLUMNS } from "../dist/detect/training/columns.js";
import { inventedSite } from "../dist/detect/training/invented-sites.js";
import { labelledTable } from "../dist/detect/training/row-sampler.js";
import { fitModel } from "../dist/jobs/fit.js";
import { settingsOf } from "../dist/methods/method.js";
import { METHODS } from "../dist/methods/methods.js";
import { Model } from "../dist/model/model.js";
import { saveModel } from "../dist/model/model-file.js";
import { trafficModel } from "../dist/model/traffic.js";
import { ROOT } from "./staleness.js";

const SITES = 240;
const SETTINGS = { rounds: 80, leaves: 31, rate: 0.12, l2: 20, minLeaf: 60, columnShare: 0.4 };
/** The rows hold far more attacks than any network does, so even odds are no reason to flag a flow. */
const THRESHOLD = 0.7;

const MESHES = 400;
const MESH_SETTINGS = { rounds: 150, leaves: 15, rate: 0.08, l2: 10, minLeaf: 40, columnShare: 0.5 };

/** Tests and benchmarks use small seeds, and these are drawn from all 32 bits. */
function rowsOf(networks, invent) {
  const random = new Random(1);
  return Array.from({ length: networks }, () => invent(random.seed())).flat();
}

const RECIPES = {
  ip: () => ({
    examples: labelledTable(MODEL_COLUMNS, rowsOf(SITES, inventedSite)),
    settings: SETTINGS,
    decision: { threshold: THRESHOLD },
    traffic: { ...trafficModel(), optional: FROM_PACKETS },
  }),
  rpl: () => ({ examples: labelledHearings(rowsOf(MESHES, inventedMesh)), settings: MESH_SETTINGS }),
};

const method = METHODS.find(({ name }) => name === "boost");
for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(RECIPES)) {
  const { examples, settings, traffic, decision } = RECIPES[name]();
  const model = await fitModel(examples, { method, settings: settingsOf(method, settings), traffic }, { threads: 1 });
  await saveModel(
    new Model({ ...model.data, decision: { ...model.data.decision, ...decision } }),
    join(ROOT, `models/${name}.gwm`),
  );
  console.log(model.classes.map((each, label) => `${each} ${model.data.training.classRows[label]}`).join(", "));
}
