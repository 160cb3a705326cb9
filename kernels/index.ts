// Every kernel takes pointers into the one shared memory and allocates nothing. See src/base/heap.ts.
export { binColumns, fillMissing, sortFloats } from "./bins";
export { crossEntropy, drawGradients, softmaxColumns, totalPull } from "./boost-gradients";
export { growBoostedTree } from "./boost-grow";
export { countBins, listCells, setUpFilling, setUpHistograms } from "./boost-histograms";
export { countEdgesBelow, fillColumns, runBoostedTrees } from "./boost-score";
export { distancesToListed, radialUnits } from "./distances";
export { growTree, mixedLeafCount, setUpForestData, setUpForestOutput, setUpForestRules } from "./forest-grow";
export { setUpSplits, splitScratchBytes } from "./forest-split";
export { addLeafScores, addLeaves, findLeaves, layOutLeaves, layOutTree, takeMeans, tileRows } from "./forest-walk";
export { buildKdTree, kdNodeBytes } from "./kd-build";
export { findNearest } from "./kd-search";
export { tidyNumbers, transpose } from "./layout";
export { multiply, multiplyScratchBytes } from "./multiply";
export { adamStep, keepWherePositive, softmaxRows } from "./network";
export { buildDictionary, closeNumberGaps, packBits } from "./parquet";
export { scaleRows } from "./scale";
export { clearBlocks, hashShortMessages } from "./sha1";
