// Tests in an old dialect: our own, and the acceptance files where they are at hand.

import { acceptance, testdata } from "./environment.js";

const atHand = (tests) => tests.filter(({ file }) => file !== undefined);

/** `folds` follows `stays[0]`, and has `compare`. Each of `stays` has a cause of its own. */
export const OLD_LANAI = atHand([
  {
    file: testdata("lit/3.9/CodeGen/Lanai/compares.mir"),
    folds: "smaller",
    compare: "SFSUB_F_RI_LO killed %2",
    stays: ["same_or_first", "gap_below_five", "test_later"],
    lastGraph: { blocks: 4, edges: 3 },
  },
  {
    file: acceptance("lanai-peephole-compare.mir"),
    folds: "test1a",
    compare: "SFSUB_F_RI_LO killed %4",
    stays: ["test0b", "test3", "testBB"],
    lastGraph: { blocks: 7, edges: 8 },
  },
]);

export const OLD_MVE = atHand([
  {
    file: testdata("lit/11/CodeGen/Thumb2/LowOverheadLoops/add-arrays.mir"),
    pasted: testdata("pasted/add-arrays.txt"),
  },
  {
    file: acceptance("mve-livereg-no-loop-def.mir"),
    pasted: acceptance("pasted/mve-from-a-web-page.txt"),
  },
]);

export const OLD_NEON = atHand([
  {
    file: testdata("lit/3.9/CodeGen/ARM/blend-rows.ll"),
    pasted: testdata("pasted/blend-rows.txt"),
    header: "define void @blend_rows(",
  },
  {
    file: acceptance("neon-find-edges.ll"),
    pasted: acceptance("pasted/neon-from-a-web-page.txt"),
    header: "define void @findEdges(",
  },
]);
