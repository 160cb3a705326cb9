// TypeScript declares WebAssembly in this library alone.
/// <reference lib="dom" preserve="true" />
import { lazily } from "./base/lazily.js";

export { InputError } from "./base/errors.js";
export type { Observer } from "./base/observer.js";
export type { Parameter, Setting } from "./base/parameters.js";
export type { IncidentClass } from "./detect/classes.js";
export { Detection, type DetectionOptions } from "./detect/detection.js";
export type { Detector, Finding, Party } from "./detect/detector.js";
export { toEve } from "./detect/eve.js";
export type { Incident } from "./detect/incidents.js";
export { flowModels } from "./detect/traffic-models.js";
export type { BinaryMetrics, ClassMetrics, Metrics } from "./evaluate/metrics.js";
export type { HubOptions, RunningHub } from "./fleet/hub/start.js";
export {
  compareOnWorkers,
  forgetSensor,
  hub,
  listSensors,
  makeKeyPair,
  rollBack,
  rollOut,
  watch,
  worker,
} from "./fleet/index.js";
export type { Access } from "./fleet/nats/server-address.js";
export type { RollOutOptions, RollOutResult, SensorSummary } from "./fleet/roll-out/operator.js";
export type { WorkerOptions } from "./fleet/worker.js";
export type { LinkEvent } from "./flow/link-event.js";
export { netflowDatasetToFlows } from "./flow/netflow-datasets.js";
export type { RplEvent } from "./flow/rpl/events.js";
export { NODE_FEATURES } from "./flow/rpl/node-features.js";
export { nodeTable } from "./flow/rpl/node-table.js";
export { FEATURES, type Feature, type FeatureName, FLOW_SCHEMA_VERSION } from "./flow/schema.js";
export { DEFAULT_METER_SETTINGS, type MeterSettings } from "./flow/settings.js";
export { compare } from "./jobs/compare/compare.js";
export type { CompareOptions, MethodChoice } from "./jobs/compare/options.js";
export type { Comparison, MethodResult } from "./jobs/compare/results.js";
export type { Data } from "./jobs/data.js";
export { detect, type RowVerdicts } from "./jobs/detect-rows.js";
export { type DetectTrafficOptions, detectTraffic, type TrafficFindings } from "./jobs/detect-traffic.js";
export { type EvaluateOptions, type Evaluation, evaluate } from "./jobs/evaluate.js";
export { type ExplainOptions, explainModel, explainRow, type ModelExplanation } from "./jobs/explain.js";
export { type ExportResult, exportModel } from "./jobs/export.js";
export { type FlowsOptions, type FlowsResult, flows } from "./jobs/flows.js";
export { type Inspection, inspect } from "./jobs/inspect.js";
export { type LearnOptions, type LearnResult, learn } from "./jobs/learn.js";
export type { RunOptions } from "./jobs/run-options.js";
export { type SimulateOptions, type SimulateResult, simulate } from "./jobs/simulate.js";
export { type TrainOptions, type TrainResult, train } from "./jobs/train.js";
export { type UpdateOptions, update } from "./jobs/update.js";
export { METHODS } from "./methods/methods.js";
export { type AdviceRule, DEFAULT_ADVICE } from "./model/explain/advice.js";
export { readAdvice } from "./model/explain/advice-file.js";
export { type Contribution, Explainer, type Explanation } from "./model/explain/explainer.js";
export { type FeatureImportance, featureImportance } from "./model/explain/importance.js";
export type { Model, Verdict } from "./model/model.js";
export { loadModel, saveModel } from "./model/model-file.js";
export { type OnnxModel, toOnnx } from "./model/onnx/to-onnx.js";
export type { Predictions } from "./model/predict.js";
export { fitToRowBudget } from "./model/row-budget.js";
export { type ReportOptions, reportComparison, reportDetection, reportEvaluation } from "./report/index.js";
export { minimise } from "./search/minimise.js";
export type { BitRule, FoxStep, Iteration, Position, Problem, SearchOptions, SearchResult } from "./search/problem.js";
export { type Axis, integerAxis, linearAxis, logAxis, type SearchSpace, searchSpace } from "./search/space.js";
export type { BackupOptions, BackupResult } from "./sensor/backup.js";
export type { Log } from "./sensor/health.js";
export type { Order } from "./sensor/orders.js";
export type { Output } from "./sensor/outputs/output.js";
export type { IncidentRecord, News } from "./sensor/records.js";
export type { Sensor } from "./sensor/sensor.js";
export type { GivenSettings } from "./sensor/settings/settings.js";
export type { Status } from "./sensor/status.js";
export type { BlocksOptions } from "./server/blocks.js";
export type { Demo, DemoOptions } from "./server/demo.js";
export type { Watch, WatchOptions } from "./server/watch.js";
export { feedFrames } from "./simulate/feed.js";
export {
  attackVariants,
  type KnownHost,
  type NetworkOptions,
  type OverlayOptions,
  type Simulation,
  simulateAttacks,
  simulateNetwork,
} from "./simulate/simulation.js";
export type { AttackLabel, SimulatedFrame } from "./simulate/world.js";
export { tableFromRows } from "./table/from-rows.js";
export { readTable } from "./table/read.js";
export type { LabelOptions } from "./table/roles.js";
export type { Column, NumberColumn, Table, TextColumn } from "./table/table.js";
export { writeTable } from "./table/write.js";
export { isCapture } from "./wire/capture/reader.js";
export { type NodeTraffic, type NodeTrafficOptions, openNodeTraffic } from "./wire/lowpan/node-traffic.js";
export { parseContext } from "./wire/lowpan/parse-context.js";
export { openTraffic, type Traffic } from "./wire/traffic.js";
export type { TrafficOptions } from "./wire/traffic-kind.js";

// These load the store and the server, which a researcher's program has no use for.
export const backup = lazily(async () => (await import("./sensor/backup.js")).backup);
export const demo = lazily(async () => (await import("./server/demo.js")).demo);
/** As `learn`, from the flows that a sensor has sampled in its state folder. The sensor may be running. */
export const learnFromState = lazily(async () => (await import("./sensor/site/models/learn-sample.js")).learnFromState);
export const listBlocks = lazily(async () => (await import("./server/blocks.js")).listBlocks);
export const addBlock = lazily(async () => (await import("./server/blocks.js")).addBlock);
export const liftBlock = lazily(async () => (await import("./server/blocks.js")).liftBlock);
export const askForLink = lazily(async () => (await import("./server/client.js")).askForLink);
export const sendOrder = lazily(async () => (await import("./server/client.js")).sendOrder);
