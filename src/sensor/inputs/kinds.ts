import { stat } from "node:fs/promises";
import { InputError } from "../../base/errors.js";
import { isPortTaken } from "../../base/hosts.js";
import { FEATURE_NAMES } from "../../flow/schema.js";
import { EXPORTS } from "../../wire/netflow/kind.js";
import { ZEEK_LOGS } from "../../wire/zeek/kind.js";
import type { Endpoint } from "../setting-kinds.js";
import type { InputKind, Stage } from "./input.js";
import type { InputSettings } from "./settings.js";

const cannotWatch = (name: string) => (error: Error) => {
  throw new InputError(`Cannot watch ${name}: ${error.message}`);
};

async function rehearseUdp(kind: string, place: Endpoint, stage: Stage): Promise<void> {
  const { bindUdp, udpName } = await import("./udp.js");
  await bindUdp(place).then(
    (socket) => stage.hold(() => socket.close()),
    (error) => (isPortTaken(error) && stage.mayHave("udp", place.port)) || cannotWatch(udpName(kind, place))(error),
  );
}

/** What is read from a pipe would be lost to the sensor. */
async function isPipe(path: string): Promise<boolean> {
  const found = await stat(path).catch(() => undefined);
  return path === "-" || (found !== undefined && !found.isFile() && !found.isDirectory());
}

/** Each is loaded only if it is asked for. */
export const INPUT_KINDS: readonly InputKind[] = [
  {
    kind: "interface",
    features: FEATURE_NAMES,
    wanted: ({ interfaces, captureBuffer }) =>
      interfaces.map((name) => ({
        id: `${name} ${captureBuffer}`,
        make: async (context) => new (await import("./interface.js")).InterfaceInput(name, context),
        async rehearse({ note }) {
          const { tryCapture } = await import("./tcpdump.js");
          if (await tryCapture(name, captureBuffer).catch(cannotWatch(`interface ${name}`))) return;
          // The service is given that right, and whoever checks its settings seldom has it.
          note(`This user may not capture on ${name}. The sensor needs root or CAP_NET_RAW, which the service has.`);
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
        rehearse: (stage) => rehearseUdp("netflow", place, stage),
      })),
  },
  {
    kind: "zeek",
    features: ZEEK_LOGS.features,
    wanted: ({ zeek }) =>
      zeek.map((path) => ({
        id: path,
        make: async (context) => new (await import("./zeek.js")).ZeekInput(path, context),
        async rehearse() {
          if (!(await isPipe(path)))
            await (await import("./zeek.js")).checkZeekLog(path).catch(cannotWatch(`zeek ${path}`));
        },
      })),
  },
  {
    kind: "zep",
    features: FEATURE_NAMES,
    wanted: ({ zep }) =>
      zep.map((place) => ({
        id: JSON.stringify(place),
        make: async (context) => new (await import("./zep.js")).ZepInput(place, context),
        rehearse: (stage) => rehearseUdp("zep", place, stage),
      })),
  },
  {
    kind: "recording",
    features: FEATURE_NAMES,
    wanted: ({ read }) =>
      (read === undefined ? [] : [read]).map((path) => ({
        id: path,
        make: async (context) => new (await import("./recording.js")).RecordingInput(path, context),
        async rehearse() {
          if (!(await isPipe(path))) (await (await import("./recording.js")).openRecording(path)).close();
        },
      })),
  },
];

/** The features that every one of these inputs supplies. */
export function suppliedFeatures(settings: InputSettings): string[] {
  const inUse = INPUT_KINDS.filter((kind) => kind.wanted(settings).length > 0);
  return FEATURE_NAMES.filter((name) => inUse.every(({ features }) => features.includes(name)));
}
