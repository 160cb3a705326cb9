import { type Command, Option } from "commander";
import { counted, formatCount, formatSeconds } from "../../base/text.js";
import { type TrainOptions, type TrainResult, train } from "../../jobs/train.js";
import { update } from "../../jobs/update.js";
import { DEFAULT_METHOD } from "../../methods/methods.js";
import { heldRowsOf } from "../../model/held-rows.js";
import { loadModel, saveModel } from "../../model/model-file.js";
import { expandPaths } from "../../table/paths.js";
import { stopSearchOnInterrupt } from "../interrupt.js";
import { addMethodOptions } from "../method-options.js";
import { checkModelOutput } from "../model-output.js";
import { addCommonOptions, addLabelOptions, numberIn } from "../options.js";
import { choiceLines } from "../print-choices.js";
import { heldRowsLines } from "../print-held-rows.js";
import { headlineLines } from "../print-scores.js";
import { searchLines } from "../print-search.js";
import { print, printJson, terminal } from "../terminal.js";

interface Flags extends TrainOptions {
  method: string;
  output: string;
  update?: string;
  set?: Record<string, string>;
  json?: boolean;
}

const SETTLED_BY_MODEL = ["method", "asPublished", "check", "binary", "fineLabels", "drop", "keep", "forTraffic"];

function printSummary(result: TrainResult, { output, update: old }: Flags) {
  const { method, rows, distinctRows, classes, features, check, search, choices, seconds } = result;
  print(
    `${old ? "Updated" : "Trained"} ${method} on ${counted(rows, "row")} (${formatCount(distinctRows)} distinct) in ${formatSeconds(seconds.fit)}.`,
    `Classes: ${classes.join(", ")}.`,
    `It reads ${counted(features.length, "column")}, and is saved as ${output}.`,
    ...heldRowsLines(heldRowsOf(result.model.data)),
  );
  if (search) print("", ...searchLines(search));
  if (choices) print("", ...choiceLines(choices));
  if (!check) return;
  print(
    "",
    `A trial model, fitted on ${counted(check.trainingRows, "distinct row")}, scored on ${formatCount(check.rows)} others:`,
    ...headlineLines(check),
  );
}

async function run(paths: string[], flags: Flags): Promise<void> {
  await checkModelOutput(flags.output, [...(await expandPaths(paths, {})), flags.update ?? []].flat());
  const options = { ...flags, ...terminal, ...stopSearchOnInterrupt(), settings: flags.set };
  const result = flags.update
    ? await update(await loadModel(flags.update), paths, options)
    : await train(paths, options);
  await saveModel(result.model, flags.output);
  if (flags.json) printJson({ ...result, model: flags.output, heldRows: heldRowsOf(result.model.data) });
  else printSummary(result, flags);
}

export function define(command: Command): void {
  const seconds = numberIn(1, 7 * 86400);
  command
    .argument("<data...>", "labelled tables, or folders of them")
    .requiredOption("-o, --output <model>", "the model file to write")
    .option("--method <name>", "one of the methods below", DEFAULT_METHOD)
    .addOption(
      new Option(
        "--update <model>",
        "teach a fox-rbf or rbf model these rows too; --set takes epochs, samples and rate",
      ).conflicts(SETTLED_BY_MODEL),
    )
    .option("--for-traffic", "read only what the meter gives, so that detect can run the model on traffic")
    .option("--idle-timeout <seconds>", "with --for-traffic: what the table's flows were metered with", seconds)
    .option("--active-timeout <seconds>", "likewise", seconds)
    .option("--check", "first score a trial model on rows set aside (default, unless the method searches)")
    .option("--no-check", "skip the trial")
    .action(run);
  addLabelOptions(addMethodOptions(command));
  addCommonOptions(command, "train flows.csv --method forest --set trees=50 -o flows.gwm");
}
