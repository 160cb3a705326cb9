import { fileURLToPath } from "node:url";
import { InputError } from "../base/errors.js";
import { FEATURE_NAMES, FLOW_SCHEMA_VERSION } from "../flow/schema.js";
import type { Model } from "../model/model.js";
import { loadModel } from "../model/model-file.js";
import { columnFinder } from "../table/names.js";
import { suppliedColumns } from "./flow-columns.js";
import type { FlowModels } from "./flow-detector.js";

/** A model that ships with greywatch. scripts/train-built-in.js makes them. */
export const loadBuiltInModel = (name: "ip" | "rpl" = "ip") =>
  loadModel(fileURLToPath(new URL(`../../models/${name}.gwm`, import.meta.url)));

/** The given model or the built-in one, which also stands behind a site model. */
export async function flowModels(given?: Model): Promise<FlowModels> {
  const rpl = await loadBuiltInModel("rpl");
  if (!given) return { model: await loadBuiltInModel(), rpl };
  return { model: given, rpl, fallback: given.data.traffic?.site && (await loadBuiltInModel()) };
}

function lacking({ features, data }: Model, supplied: readonly string[]): string[] {
  const find = columnFinder([...suppliedColumns(supplied), ...(data.traffic?.optional ?? [])]);
  return features.filter(({ name, type }) => type !== "number" || find(name) < 0).map(({ name }) => name);
}

const TABLE_MODEL_ADVICE =
  'Use it on a table. For traffic leave out --model, or make a model with "train --for-traffic" or "learn".';
/** Whoever trained on a log's own fields has already taken the log for a table. */
export const ZEEK_FIELDS_ADVICE =
  'Here a Zeek log is read as traffic, though "train" and "evaluate" read it as a table. ' +
  "For a verdict on each line, save the log as CSV, or name a folder of .log.labeled files. " +
  'For incidents leave out --model, or train on flows: "flows --labels", then "train --for-traffic".';

/** Refuses a model that reads what an input with these features cannot supply, and names all of that. */
export function checkSupply(model: Model, features: readonly string[], advice = TABLE_MODEL_ADVICE): void {
  if ((model.data.traffic?.schemaVersion ?? 0) > FLOW_SCHEMA_VERSION) {
    throw new InputError("The model reads the flows of a newer greywatch. Upgrade greywatch to use it.");
  }
  const beyondPackets = lacking(model, FEATURE_NAMES);
  if (beyondPackets.length > 0) {
    throw new InputError(`The model reads features that packets cannot supply: ${beyondPackets.join(", ")}. ${advice}`);
  }
  const beyondInput = lacking(model, features);
  if (beyondInput.length > 0) {
    throw new InputError(
      `The model reads features that this input cannot supply: ${beyondInput.join(", ")}. ` +
        "Give it a capture, or train a model on the kind of input that it will read.",
    );
  }
}
