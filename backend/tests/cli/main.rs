//! The command line, as a shell or a RUN line sees it.

mod bad_input;
mod claims;
mod commands;
mod compare;
mod lit;
mod logs;
mod loops;
mod old_tests;
mod projects;
mod reduce;
mod verify;
mod verify_llvm;

use std::io::Write;
use std::process::{Command, Stdio};

const FOLD: &str = "\
# RUN: llc -mtriple=lanai -run-pass=peephole-opt %s -o - | FileCheck %s
# CHECK: SUB_F_R
---
name: differ
tracksRegLiveness: true
body: |
  bb.0:
    liveins: $r6, $r7
    %0:gpr = COPY $r6
    %1:gpr = COPY $r7
    %2:gpr = SUB_R %0, %1, 0
    SFSUB_F_RR %0, %1, implicit-def $sr
    %3:gpr = SCC 7, implicit $sr
    $rv = COPY %3
    RET implicit $rca, implicit $rv, implicit %2
...
";
const PEEPHOLE: &str = "llc -mtriple=lanai -run-pass=peephole-opt -o -";

#[derive(Debug, PartialEq)]
struct Run {
    code: i32,
    out: String,
    err: String,
}

fn passlens(line: &str, input: impl AsRef<[u8]>) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_passlens"));
    command
        .args(line.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // A command that refuses its arguments never reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().unwrap(), out, err }
}
