import { range } from "../base/shared-arrays.js";
import type { Dataset } from "../learn/dataset.js";
import { scatterOf } from "../learn/gaussian/moments.js";
import { linearMap } from "../learn/network/linear-map.js";
import { networkKind } from "../learn/network/network-step.js";
import { type Prepared, prepareWith } from "./prepared.js";

/** Each row costs the square of the width, so a wider table is left as it is. */
const MOST_COLUMNS = 512;
/** Added to every variance, so that what never varies counts ten times as much as what varies freely, and no more. */
const LEAST_VARIANCE = 0.01;

/**
 * Replaces each scaled column by what the earlier ones do not predict of it, in units of that remainder's spread.
 * Distances are then Mahalanobis distances: ten columns that tell one story count once, and a broken link counts much.
 */
export async function decorrelate(data: Dataset): Promise<Prepared> {
  const { rows, width } = data;
  if (width > MOST_COLUMNS) return { data };
  const { CholeskyDecomposition, inverse, Matrix } = await import("ml-matrix");
  const { total, scatter } = scatterOf(data, range(rows));
  const sums = Matrix.from1DArray(width, width, scatter);
  // The decomposition refuses a matrix that rounding has left lopsided.
  const measured = sums.add(sums.transpose()).div(2 * total);
  // Few rows show links that new rows will not keep to.
  const covariance = measured.add(Matrix.eye(width, width, LEAST_VARIANCE + width / rows));
  const forms = inverse(new CholeskyDecomposition(covariance).lowerTriangularMatrix).to2DArray();
  return prepareWith(
    networkKind,
    linearMap(
      forms.map((slopes) => ({ slopes, bias: 0 })),
      false,
    ),
    data,
  );
}
