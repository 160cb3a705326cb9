import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { aLog, connectAs, eventually, serverFor } from "../../../test/support/fleet.js";
import { describeNeeding } from "../../../test/support/needs.js";
import { scratchFolder } from "../../../test/support/scratch.js";
import { scanModel, scannedSite } from "../../../test/support/traffic-model.js";
import { InputError } from "../../base/errors.js";
import { Random } from "../../base/random.js";
import { Detection } from "../../detect/detection.js";
import { loadBuiltInModel } from "../../detect/traffic-models.js";
import { meterSimulation } from "../../detect/training/simulated-flows.js";
import { modelFromBytes } from "../../model/model-file.js";
import { Health } from "../../sensor/health.js";
import { answerParty, answerSensors, fetchModel } from "../nats/requests.js";
import { fromSensor } from "../nats/subjects.js";
import { packBatch, packVerdicts, scoreRows, unpackBatch, unpackVerdicts } from "./batches.js";
import { Offloader } from "./offloader.js";
import { SecondStage } from "./second-stage.js";
import { Stages } from "./stages.js";

const scratch = scratchFolder();
const models = {};
beforeAll(async () => {
  models.gated = await scanModel("two-stage", { trees: 5, mlp: false });
  models.plain = await loadBuiltInModel();
});

function rowsFor({ features }, count: number) {
  const random = new Random(count);
  return Float32Array.from({ length: count * features.length }, () => Math.floor(random.float() ** 4 * 40));
}
const plainly = ({ verdicts, scores }) => ({ verdicts: [...verdicts], scores: [...scores] });
const scored = (offloader, model, rows) =>
  new Promise((resolve) => offloader.score(model.data, rows, resolve)).then(plainly);

it("any bytes are a batch or bad input, and verdicts only if each is possible", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 80, size: "max" }), (bytes) => {
      const data = Buffer.from(bytes);
      const answer = unpackVerdicts(data, Math.floor(data.length / 8), 3);
      for (const verdict of answer?.verdicts ?? []) expect([0, 1, 2]).toContain(verdict);
      try {
        const { digest, rows } = unpackBatch(data);
        expect(packBatch(digest, rows)).toEqual(data);
      } catch (error) {
        expect(error).toBeInstanceOf(InputError);
      }
    }),
    { seed: 1 },
  );
  const answerWith = (verdict, score) =>
    unpackVerdicts(packVerdicts({ verdicts: Int32Array.of(verdict), scores: Float32Array.of(score) }), 1, 3);
  expect([answerWith(2, 1), answerWith(3, 1), answerWith(1, Number.NaN)].map(Boolean)).toEqual([true, false, false]);
});

it("a worker's copy of a model says nothing of the site", async () => {
  const stages = new Stages({ ...models.plain.data, traffic: { site: { home: ["192.168.77.0/24"] } } });
  const bytes = await fetchModel(stages.digest, 1e9, async (request) => stages.piece(JSON.parse(request).offset));
  expect(bytes.includes("192.168.77")).toBe(false);
  expect(modelFromBytes(bytes, "it").features).toEqual(models.plain.features);
});

describeNeeding(["nats-server"], "offloading", () => {
  const server = serverFor(scratch("server"), ["north", "south"]);

  async function fleet({ sensor = "north", timeout = 60, answers = undefined } = {}) {
    const [worker, connection, log] = [await connectAs(server, "scorer"), await connectAs(server, sensor), aLog()];
    if (answers) answerSensors(worker, "workers", "flows", answers);
    else if (answers === undefined) await new SecondStage(1e8, log).start(worker);
    const offloader = new Offloader(sensor, timeout, new Health(log));
    offloader.start(connection);
    await Promise.all([worker.flush(), connection.flush()]);
    /** The first batch is decided at the sensor, while the worker fetches the model. */
    async function introduce(model) {
      await scored(offloader, model, rowsFor(model, 200));
      await eventually(() => log.lines.join()).toContain("Scoring flows for");
      await eventually(() => offloader.isInUse).toBe(true);
      Object.assign(offloader.counts, { released: 0, here: 0 });
    }
    const close = async () => void (await Promise.all([worker.close(), connection.close()]));
    return { offloader, log, worker, connection, introduce, [Symbol.asyncDispose]: close };
  }

  it.each(["gated", "plain"])("gives the verdicts, scores and incidents of a %s model by itself", async (name) => {
    const model = models[name];
    await using site = await fleet();
    const { offloader } = site;
    await site.introduce(model);
    const sent = [];
    site.worker.subscribe(fromSensor("north", "workers", "flows"), {
      callback: (_, { data }) => void sent.push(data.length),
    });
    await site.worker.flush();
    const rows = rowsFor(model, 3000);
    expect(await scored(offloader, model, rows)).toEqual(plainly(scoreRows(model.data, rows)));
    const { released, byWorkers } = offloader.counts;
    expect([released > 0, byWorkers > 0, released + byWorkers]).toEqual([model.hasGate, true, 3000]);
    expect(sent.reduce((bytes, length) => bytes + length - 32, 0)).toBe(4 * byWorkers * model.features.length);

    async function incidentsWith(offload?) {
      const incidents = [];
      using detection = new Detection({ model, offload, onClose: (incident) => incidents.push(incident) });
      for (const batch of meterSimulation(scannedSite(1), {})) {
        detection.flows(batch);
        // As the meter does, once the call is over.
        for (const column of [...batch.features, batch.addresses]) column.fill(0);
        if (offload) await scored(offload, model, new Float32Array());
      }
      detection.finish();
      return incidents;
    }
    const local = await incidentsWith();
    expect(local.map((incident) => incident.class)).toContain("scan");
    expect(await incidentsWith(offloader)).toEqual(local);
    expect(offloader.counts.here).toBe(0);
    expect(offloader.counts.byWorkers).toBeGreaterThan(byWorkers);
  });

  it.each([
    ["is not there", { answers: null, timeout: 0.05 }],
    ["is silent", { answers: () => new Promise(() => {}), timeout: 0.05 }],
    ["talks nonsense", { answers: () => Buffer.from("nonsense") }],
  ])("decides by itself, and then rests, when the worker %s", async (_, options) => {
    await using site = await fleet(options);
    const rows = rowsFor(models.gated, 500);
    expect(await scored(site.offloader, models.gated, rows)).toEqual(plainly(scoreRows(models.gated.data, rows)));
    expect([site.offloader.counts.byWorkers, site.offloader.isInUse]).toEqual([0, false]);
  });

  it("keeps few batches waiting, gives them in order, and can settle all at once", async () => {
    await using site = await fleet({ answers: () => new Promise(() => {}) });
    const order = [];
    for (let batch = 0; batch < 100; batch++)
      site.offloader.score(models.gated.data, rowsFor(models.gated, 200), () => order.push(batch));
    expect(order).toHaveLength(100 - 32);
    site.offloader.settle();
    expect(order).toEqual([...Array(100).keys()]);
  });

  it("takes no model from a sensor under another's digest", async () => {
    await using site = await fleet({ sensor: "south" });
    await using north = await connectAs(server, "north");
    answerParty(north, "north", "workers", "model", () => new Stages(models.gated.data).piece(0));
    await north.request(fromSensor("north", "workers", "flows"), packBatch("ab".repeat(32), new Float32Array()), {
      timeout: 60_000,
    });
    await eventually(() => site.log.lines).toEqual([
      "Cannot get the model of north: The model has been altered: its digest does not match.",
    ]);
  });
});
