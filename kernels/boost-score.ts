// Scores binned rows with small trees. Every split is tried on 16 rows at once, which beats walking down.
// The program of a tree is described in src/learn/boost/program.ts.

const SLOT_BYTES: u32 = 256;
const LEAF_SLOTS: u32 = 256;
const GROUP_BYTES: u32 = 64;
const PARTING_BYTES: u32 = 12;
const EDGES_BYTES: u32 = 4 * 256;
/** How many more splits may be run than passed over, before looking for those to pass over is given up. */
const PATIENCE: i32 = 128;

/** Leaves are numbered from left to right, so a row's leaf is the larger of the left's and, if it goes right, the right's. */
function leafOf(bins: v128, firstRightBin: v128, left: v128, right: v128): v128 {
  return i8x16.max_u(left, v128.and(i8x16.ge_u(bins, firstRightBin), right));
}

function runSplit(split: usize, bins: usize, span: u32, left: usize, right: usize, result: usize): void {
  const cut = v128.load8_splat(split, 4);
  for (let at: u32 = 0; at < span; at += 64) {
    const bin = bins + at;
    const onLeft = left + at;
    const onRight = right + at;
    const to = result + at;
    v128.store(to, inline.always(leafOf(v128.load(bin), cut, v128.load(onLeft), v128.load(onRight))));
    v128.store(to, inline.always(leafOf(v128.load(bin, 16), cut, v128.load(onLeft, 16), v128.load(onRight, 16))), 16);
    v128.store(to, inline.always(leafOf(v128.load(bin, 32), cut, v128.load(onLeft, 32), v128.load(onRight, 32))), 32);
    v128.store(to, inline.always(leafOf(v128.load(bin, 48), cut, v128.load(onLeft, 48), v128.load(onRight, 48))), 48);
  }
}

function runSplits(splits: usize, count: u32, bins: usize, stride: u32, span: u32, slots: usize): usize {
  let result = slots;
  for (let index: u32 = 0; index < count; index++) {
    const split = splits + (index << 4);
    const left = slots + load<u32>(split, 8) * SLOT_BYTES;
    const right = slots + load<u32>(split, 12) * SLOT_BYTES;
    result = slots + (LEAF_SLOTS + index) * SLOT_BYTES;
    inline.always(runSplit(split, bins + load<u32>(split) * stride, span, left, right, result));
  }
  return result;
}

/** Writes the least and the greatest bin of each column. Bins past the last row can only widen a range. */
function findBinRanges(bins: usize, columns: u32, stride: u32, span: u32, ranges: usize): void {
  for (let column: u32 = 0; column < columns; column++, bins += stride) {
    let least = v128.load(bins);
    let most = least;
    for (let at: u32 = 16; at < span; at += 16) {
      least = i8x16.min_u(least, v128.load(bins + at));
      most = i8x16.max_u(most, v128.load(bins + at));
    }
    store<u8>(ranges + 2 * column, ~greatestByte(v128.not(least)));
    store<u8>(ranges + 2 * column, greatestByte(most), 1);
  }
}

function greatestByte(bytes: v128): u8 {
  bytes = i8x16.max_u(bytes, v128.shuffle<u64>(bytes, bytes, 1, 0));
  bytes = i8x16.max_u(bytes, i64x2.shr_u(bytes, 32));
  bytes = i8x16.max_u(bytes, i64x2.shr_u(bytes, 16));
  return i8x16.extract_lane_u(i8x16.max_u(bytes, i64x2.shr_u(bytes, 8)), 0);
}

/** Follows the splits that send all rows the same way, to the slot of a leaf or of a split that may part them. */
function firstParting(slot: u32, splits: usize, ranges: usize): u32 {
  while (slot >= LEAF_SLOTS) {
    const split = splits + ((slot - LEAF_SLOTS) << 4);
    const range = ranges + 2 * load<u32>(split);
    const leastGoesRight = u32(load<u8>(range) >= load<u8>(split, 4));
    if (leastGoesRight !== u32(load<u8>(range, 1) >= load<u8>(split, 4))) break;
    slot = load<u32>(split + 4 * leastGoesRight, 8);
  }
  return slot;
}

/** Lists the splits that may part the rows, parents first, each as its slot and those of its sides. Gives the list's end. */
function listPartings(root: u32, splits: usize, ranges: usize, list: usize): usize {
  let end = list + PARTING_BYTES;
  store<u32>(list, root);
  for (let at = list; at < end; at += PARTING_BYTES) {
    const split = splits + ((load<u32>(at) - LEAF_SLOTS) << 4);
    for (let side: u32 = 0; side < 8; side += 4) {
      const slot = inline.always(firstParting(load<u32>(split + side, 8), splits, ranges));
      store<u32>(at + side, slot, 4);
      store<u32>(end, slot);
      end += PARTING_BYTES * u32(slot >= LEAF_SLOTS);
    }
  }
  return end;
}

function runPartings(list: usize, end: usize, splits: usize, bins: usize, stride: u32, span: u32, slots: usize): void {
  for (let at = end; at > list; ) {
    at -= PARTING_BYTES;
    const split = splits + ((load<u32>(at) - LEAF_SLOTS) << 4);
    const left = slots + load<u32>(at, 4) * SLOT_BYTES;
    const right = slots + load<u32>(at, 8) * SLOT_BYTES;
    const result = slots + load<u32>(at) * SLOT_BYTES;
    inline.always(runSplit(split, bins + load<u32>(split) * stride, span, left, right, result));
  }
}

function addOneLeaf(leaf: u32, rows: u32, values: usize, scores: usize): void {
  const first = values + (leaf >> 4) * GROUP_BYTES + (leaf & 15);
  let bits: u32 = 0;
  for (let byte: u32 = 0; byte < 4; byte++) bits |= u32(load<u8>(first + 16 * byte)) << (8 * byte);
  const value = i32x4.splat(bits);
  for (let at = scores; at < scores + (rows << 2); at += 64) {
    v128.store(at, f32x4.add(v128.load(at), value));
    v128.store(at, f32x4.add(v128.load(at, 16), value), 16);
    v128.store(at, f32x4.add(v128.load(at, 32), value), 32);
    v128.store(at, f32x4.add(v128.load(at, 48), value), 48);
  }
}

/** Looks up the values of 16 rows at once, a byte at a time. A lookup outside a group of 16 leaves gives zero. */
function addLeafValues(leaves: usize, rows: u32, values: usize, valuesEnd: usize, scores: usize): void {
  for (let row: u32 = 0, at = scores; row < rows; row += 16, at += 64) {
    let places = v128.load(leaves + row);
    let w = i8x16.swizzle(v128.load(values), places);
    let x = i8x16.swizzle(v128.load(values, 16), places);
    let y = i8x16.swizzle(v128.load(values, 32), places);
    let z = i8x16.swizzle(v128.load(values, 48), places);
    for (let group = values + GROUP_BYTES; group < valuesEnd; group += GROUP_BYTES) {
      places = i8x16.sub(places, i8x16.splat(16));
      w = v128.or(w, i8x16.swizzle(v128.load(group), places));
      x = v128.or(x, i8x16.swizzle(v128.load(group, 16), places));
      y = v128.or(y, i8x16.swizzle(v128.load(group, 32), places));
      z = v128.or(z, i8x16.swizzle(v128.load(group, 48), places));
    }
    inline.always(addHalves(at, firstPairs(w, x), firstPairs(y, z)));
    inline.always(addHalves(at + 32, lastPairs(w, x), lastPairs(y, z)));
  }
}

function firstPairs(even: v128, odd: v128): v128 {
  return v128.shuffle<u8>(even, odd, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}

function lastPairs(even: v128, odd: v128): v128 {
  return v128.shuffle<u8>(even, odd, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

/** Adds eight floats, given as their low and their high halves. */
function addHalves(at: usize, low: v128, high: v128): void {
  v128.store(at, f32x4.add(v128.load(at), v128.shuffle<u16>(low, high, 0, 8, 1, 9, 2, 10, 3, 11)));
  v128.store(at, f32x4.add(v128.load(at, 16), v128.shuffle<u16>(low, high, 4, 12, 5, 13, 6, 14, 7, 15)), 16);
}

/** The bins of 16 values. A comparison that holds is -1. */
function edgesBelow(values: usize, edges: usize, end: usize): v128 {
  const w = v128.load(values);
  const x = v128.load(values, 16);
  const y = v128.load(values, 32);
  const z = v128.load(values, 48);
  let a = i32x4.splat(0);
  let b = a;
  let c = a;
  let d = a;
  for (let at = edges; at < end; at += 4) {
    const edge = v128.load32_splat(at);
    a = i32x4.sub(a, f32x4.lt(edge, w));
    b = i32x4.sub(b, f32x4.lt(edge, x));
    c = i32x4.sub(c, f32x4.lt(edge, y));
    d = i32x4.sub(d, f32x4.lt(edge, z));
  }
  return i8x16.narrow_i16x8_u(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d));
}

/** As `binColumns`, by trying every edge, for values that lie column after column, `valueStep` bytes apart. */
export function countEdgesBelow(
  values: usize,
  valueStep: u32,
  rows: u32,
  width: u32,
  edges: usize,
  binCounts: usize,
  bins: usize,
  stride: u32,
): void {
  for (let column: u32 = 0; column < width; column++, values += valueStep, edges += EDGES_BYTES, bins += stride) {
    const end = edges + ((load<u32>(binCounts + (column << 2)) - 1) << 2);
    for (let row: u32 = 0; row < rows; row += 16) {
      v128.store(bins + row, inline.always(edgesBelow(values + (row << 2), edges, end)));
    }
  }
}

/** Starts each column of scores at its own value. */
export function fillColumns(values: usize, columns: u32, rows: u32, scores: usize, stride: u32): void {
  for (let column: u32 = 0; column < columns; column++) {
    const value = v128.load32_splat(values + (column << 2));
    for (let at: u32 = 0; at < rows << 2; at += 16) v128.store(scores + column * stride + at, value);
  }
}

/**
 * Adds each tree of a program to its class's column of scores. Rows that are alike, as in a flood, need few of the
 * splits. To look for that, give the number of `columns`, and two bytes for each at `ranges`.
 */
export function runBoostedTrees(
  program: usize,
  programEnd: usize,
  bins: usize,
  stride: u32,
  rows: u32,
  slots: usize,
  scores: usize,
  scoreStride: u32,
  columns: u32,
  ranges: usize,
): void {
  const list = slots + 2 * LEAF_SLOTS * SLOT_BYTES;
  for (let first: u32 = 0; first < rows; first += SLOT_BYTES) {
    const span = min(SLOT_BYTES, rows - first);
    findBinRanges(bins + first, columns, stride, span, ranges);
    let patience = columns > 0 ? PATIENCE : 0;
    for (let tree = program; tree < programEnd; ) {
      const count = load<u32>(tree);
      const splits = tree + 8;
      const values = splits + (count << 4);
      const own = scores + load<u32>(tree, 4) * scoreStride + (first << 2);
      tree = values + ((count >> 4) + 1) * GROUP_BYTES;
      if (patience <= 0 || count === 0) {
        addLeafValues(runSplits(splits, count, bins + first, stride, span, slots), span, values, tree, own);
        continue;
      }
      const root = firstParting(LEAF_SLOTS + count - 1, splits, ranges);
      patience += count;
      if (root < LEAF_SLOTS) {
        addOneLeaf(root, span, values, own);
        continue;
      }
      const end = listPartings(root, splits, ranges, list);
      runPartings(list, end, splits, bins + first, stride, span, slots);
      addLeafValues(slots + root * SLOT_BYTES, span, values, tree, own);
      patience -= 2 * i32((end - list) / PARTING_BYTES);
    }
  }
}
