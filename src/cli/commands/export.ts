import type { Command } from "commander";
import { counted } from "../../base/text.js";
import { exportModel } from "../../jobs/export.js";
import { loadModel } from "../../model/model-file.js";
import { checkModelOutput } from "../model-output.js";
import { addCommonOptions } from "../options.js";
import { print, printJson } from "../terminal.js";

async function run(modelPath: string, { output, json }: { output: string; json?: boolean }): Promise<void> {
  await checkModelOutput(output, [modelPath]);
  const result = await exportModel(await loadModel(modelPath), output);
  if (json) return printJson({ ...result, output });
  const inputLines = (["double", "string"] as const).flatMap((type) => {
    const inputs = result.inputs.filter((input) => input.type === type);
    const names = inputs.map(({ name, column }) => (name === column ? name : `${name} (for ${column})`));
    return names.length > 0 ? [`Inputs of ${type} [rows, 1]: ${names.join(", ")}.`] : [];
  });
  print(
    `Wrote ${result.method} to ${output} (${counted(result.bytes, "byte")}).`,
    ...inputLines,
    `Outputs: verdict, score, and probabilities for ${result.classes.join(", ")}.`,
  );
}

export function define(command: Command): void {
  command
    .argument("<model>", "a model file")
    .requiredOption("-o, --output <file>", "the .onnx file to write")
    .action(run);
  addCommonOptions(command, "export flows.gwm -o flows.onnx");
}
