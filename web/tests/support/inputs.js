// Inputs of the tests' own.

import { spawnSync } from "node:child_process";
import { available } from "./environment.js";

const FOLD = `---
name: fold
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $r6, $r7
    %0:gpr = COPY $r6
    %1:gpr = COPY $r7
    %2:gpr = SUB_R %1, %0, 0
    SFSUB_F_RI_LO %2, 0, implicit-def $sr
    %3:gpr = SELECT %0, %1, 7, implicit $sr
    $rv = COPY %3
    RET implicit $rca, implicit $rv
...
`;

const LANAI_COMMAND = "llc -mtriple=lanai -run-pass=peephole-opt";

export const withoutRunLine = { name: "bare.mir", text: FOLD };

export function lanaiTest(checks) {
  const header = [`RUN: ${LANAI_COMMAND} %s -o - | FileCheck %s`, ...checks];
  return { name: "fold.mir", text: header.map((line) => `# ${line}\n`).join("") + FOLD };
}

/** One Lanai function of about so many instructions, with a compare to fold in each block. */
export function longFunction(instructions) {
  const PER_BLOCK = 25;
  const lines = [`# ${LANAI_COMMAND}`, "---", "name: long", "body: |"];
  let value = 0;
  for (let block = 0; block < instructions / PER_BLOCK; block++) {
    lines.push(`  bb.${block}:`, ...(block === 0 ? ["    %0:gpr = COPY $r6"] : []));
    for (let index = 3; index < PER_BLOCK; index++) {
      lines.push(`    %${++value}:gpr = ADD_I_LO %${value - 1}, ${index}`);
    }
    lines.push(
      `    %${++value}:gpr = SUB_R %${value - 1}, %0, 0`,
      `    SFSUB_F_RI_LO %${value}, 0, implicit-def $sr`,
      `    %${++value}:gpr = SCC 7, implicit $sr`,
    );
  }
  lines.push(`    $rv = COPY %${value}`, "    RET implicit $rca, implicit $rv", "...", "");
  return { name: "long.mir", text: lines.join("\n") };
}

export const SUM_IR = `define i32 @sum(ptr %a, i32 %n) {
entry:
  %unused = mul i32 %n, 3
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %s = phi i32 [ 0, %entry ], [ %t, %loop ]
  %p = getelementptr i32, ptr %a, i32 %i
  %v = load i32, ptr %p
  %t = add i32 %s, %v
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %t
}
`;

/** What the real llc prints about each of its passes. */
export function llcLog(flags = []) {
  const args = ["-mtriple=thumbv7m", "-print-before-all", "-print-after-all", ...flags];
  const options = { input: SUM_IR, encoding: "utf8", maxBuffer: 1 << 28 };
  return spawnSync(available.llc, args, options).stderr;
}

/** The built-in engine lacks its pass. */
export const NOT_BUILT_IN = {
  name: "combine.ll",
  text: `; RUN: opt -S -passes=instcombine %s
define i32 @f(i32 %a) {
  %x = add i32 %a, 0
  ret i32 %x
}
`,
};
