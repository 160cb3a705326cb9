import { statSync } from "node:fs";
import { InputError } from "../base/errors.js";
import { checkOutput } from "../base/output-file.js";
import { isNamedLikeData } from "../table/file-endings.js";

/** As `checkOutput`. With the model's name forgotten, as in `-o *.csv`, the first of the data would be replaced. */
export async function checkModelOutput(path: string, inputs: readonly string[]): Promise<void> {
  await checkOutput(path, inputs);
  if (isNamedLikeData(path) && statSync(path, { throwIfNoEntry: false })?.size) {
    throw new InputError(
      `${path} looks like data, and the model would replace it. After -o, name a file for the model.`,
    );
  }
}
