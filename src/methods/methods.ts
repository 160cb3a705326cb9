import { LEARNERS } from "../learn/learners.js";
import { auto } from "./auto/auto.js";
import { egwoForest } from "./egwo-forest.js";
import { foxRbf } from "./fox-rbf.js";
import { gwoVote } from "./gwo-vote.js";
import { lshKnn } from "./lsh-knn.js";
import type { Method } from "./method.js";
import { novelty } from "./novelty.js";
import { plainMethod } from "./plain.js";
import { twoStage } from "./two-stage.js";

/** The names that papers and other libraries have for each method, or for its nearest kin. */
const OTHER_NAMES: Readonly<Record<string, string>> = {
  tree: "dtc?|decisiontrees?|cart|c45|j48|id3",
  forest: "rfc?|randomforests?",
  "extra-trees": "etc?|ert|extratrees?|extremelyrandomi[sz]edtrees",
  boost: "xgb|lgbm?|lightgbm|h?gb(c|m|t|dt)?|(xg|cat|ada|(hist)?gradient)?boost(ing|edtrees)?",
  mlp: "[adcr]?nn|lstm|gru|neuralnet(work)?|(multilayer)?perceptron",
  knn: "k?(nearest)?neighbou?rs?",
  bayes: "g?nb|(gaussian)?naivebayes|gaussiannb",
  logistic: "lr|logreg|logit|logisticregression",
  svm: "(linear)?sv[cm]|supportvector(machines?)?",
  lda: "lineardiscriminant(analysis)?",
  qda: "quadraticdiscriminant(analysis)?",
  novelty: "if|iforest|isolationforest|ocsvm|oneclass(svm)?|lof|anomaly",
  autoencoder: "[vd]?ae",
};

const withOtherNames = (method: Method) =>
  method.name in OTHER_NAMES
    ? { ...method, knownAs: new RegExp(`^(${OTHER_NAMES[method.name]})(classifier)?$`) }
    : method;

/** Being listed here puts a method in the help, and under the common tests. */
export const METHODS: readonly Method[] = [
  auto,
  twoStage,
  gwoVote,
  egwoForest,
  foxRbf,
  lshKnn,
  ...LEARNERS.map(plainMethod),
  novelty,
].map(withOtherNames);

export const DEFAULT_METHOD = auto.name;
