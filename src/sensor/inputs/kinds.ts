import { access } from "node:fs/promises";
import { explainFileError } from "../../base/input-file.js";
import { FEATURE_NAMES } from "../../flow/schema.js";
import { EXPORTS } from "../../wire/netflow/kind.js";
import { ZEEK_LOGS } from "../../wire/zeek/kind.js";
import type { InputKind } from "./input.js";
import type { InputSettings } from "./settings.js";

/** Only absence counts: the sensor may run as a user who can read more than this one. */
const absence = (path: string) =>
  access(path).then(
    () => undefined,
    (error) =>
      error.code === "ENOENT" && path !== "-" ? (explainFileError(error, "read", path) as Error).message : undefined,
  );

/** Each is loaded only if it is asked for. */
export const INPUT_KINDS: readonly InputKind[] = [
  {
    kind: "interface",
    features: FEATURE_NAMES,
    wanted: ({ interfaces, captureBuffer }) =>
      interfaces.map((name) => ({
        id: `${name} ${captureBuffer}`,
        make: async (context) => new (await import("./interface.js")).InterfaceInput(name, context),
        async foresee() {
          const fault = await (await import("./tcpdump.js")).captureFault(name);
          return fault && `Cannot watch interface ${name}: ${fault}`;
        },
      })),
  },
  {
    kind: "netflow",
    features: EXPORTS.features,
    wanted: ({ netflow }) =>
      netflow.map((place) => ({
        id: JSON.stringify(place),
        make: async (context) => new (await import("./netflow.js")).NetflowInput(place, context),
      })),
  },
  {
    kind: "zeek",
    features: ZEEK_LOGS.features,
    wanted: ({ zeek }) =>
      zeek.map((path) => ({
        id: path,
        make: async (context) => new (await import("./zeek.js")).ZeekInput(path, context),
        foresee: () => absence(path),
      })),
  },
  {
    kind: "zep",
    features: FEATURE_NAMES,
    wanted: ({ zep }) =>
      zep.map((place) => ({
        id: JSON.stringify(place),
        make: async (context) => new (await import("./zep.js")).ZepInput(place, context),
      })),
  },
  {
    kind: "recording",
    features: FEATURE_NAMES,
    wanted: ({ read }) =>
      (read === undefined ? [] : [read]).map((path) => ({
        id: path,
        make: async (context) => new (await import("./recording.js")).RecordingInput(path, context),
        foresee: () => absence(path),
      })),
  },
];

/** What is wrong with each input, for as much as shows without opening it. */
export const foreseeFaults = (settings: InputSettings) =>
  Promise.all(INPUT_KINDS.flatMap((kind) => kind.wanted(settings)).map(({ foresee }) => foresee?.()));

/** The features that every one of these inputs supplies. */
export function suppliedFeatures(settings: InputSettings): string[] {
  const inUse = INPUT_KINDS.filter((kind) => kind.wanted(settings).length > 0);
  return FEATURE_NAMES.filter((name) => inUse.every(({ features }) => features.includes(name)));
}
