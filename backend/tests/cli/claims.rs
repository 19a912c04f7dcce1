//! passlens says only what happened: a flag is honoured or refused, and the input is never lost.

use std::fs;

use crate::{FOLD, PEEPHOLE, passlens};

const NOT_BUILT_IN: [&str; 2] =
    [include_str!("claims/legacy-flags.ll"), include_str!("claims/partial-pipeline.ll")];
const LOADS_A_GLOBAL: &str = include_str!("claims/pic.ll");
const NEON: &str = "llc -mtriple=armv7-none-linux-gnueabihf -mattr=+neon -o -";
const DOUBLE: &str = "define float @f(float %a) {\n  %b = fadd float %a, %a\n  ret float %b\n}\n";

#[test]
fn a_command_that_is_not_wholly_built_in_runs_nothing() {
    let dce_first = NOT_BUILT_IN[1].replace("instcombine,dce", "dce,instcombine");
    let foreign_flag = FOLD.replace("%s -o -", "-enable-ipra %s -o -");
    let foreign_stop = format!("; RUN: {NEON} -stop-after=greedy %s\n{DOUBLE}");
    for source in NOT_BUILT_IN.into_iter().chain([&*dce_first, &foreign_flag, &foreign_stop]) {
        let verify = passlens("verify - --engine builtin", source);
        assert_eq!(verify.code, 3, "{verify:?}");
        assert!(verify.out.contains("could not execute") && !verify.out.contains("no difference"));
        let trace = passlens("trace -", source);
        assert!(trace.out.contains("there is no pass to show"), "{trace:?}");
        assert!(!trace.out.contains("no pass changed"), "{trace:?}");
        assert_eq!(passlens("trace - --list", source).out, "");
    }
}

#[test]
fn only_static_code_gets_an_absolute_address() {
    assert!(passlens(NEON, LOADS_A_GLOBAL).out.contains(":lower16:g"));
    let apple = "llc -mtriple=armv7-apple-ios -mattr=+neon -o -";
    let models = ["pic", "ropi", "rwpi", "dynamic-no-pic"];
    let lines = models.map(|model| format!("{NEON} -relocation-model={model}"));
    for line in lines.iter().map(String::as_str).chain([apple]) {
        let run = passlens(line, LOADS_A_GLOBAL);
        assert_eq!((run.code, &*run.out), (1, ""), "{line}");
        assert!(run.err.contains("the address of `@g` under the relocation model"), "{run:?}");
        assert_eq!(passlens(line, DOUBLE).code, 0, "{line}");
    }
}

#[test]
fn the_code_generator_honours_the_flags_that_it_takes() {
    let with = |flags: &str| passlens(&format!("{NEON} {flags}"), DOUBLE).out;
    assert!(with("-float-abi=default").contains("vadd.f32\ts0, s0, s0\n\tbx\tlr"));
    assert!(with("-float-abi=soft").contains("vmov\tr0,"));
    assert!(with("-O2").contains("@ %bb.0") && !with("-asm-verbose=false").contains("@ %bb.0"));
    let framed = with("-frame-pointer=all -verify-machineinstrs");
    assert!(framed.contains("\tpush\t{r11, lr}\n\tadd\tr11, sp, #0\n"), "{framed}");
    assert!(framed.contains("\tpop\t{r11, pc}\n"), "{framed}");
    let own = DOUBLE.replace(") {", ") \"frame-pointer\"=\"all\" {");
    assert_eq!(passlens(&format!("{NEON} -frame-pointer=none"), own).out, framed);
}

#[test]
fn a_flag_that_would_be_ignored_is_refused_by_name() {
    let compiling = ["-O0", "-regalloc=fast", "-global-isel", "-fast-isel", "-target-abi=aapcs16"];
    for flag in compiling {
        let run = passlens(&format!("{NEON} {flag}"), DOUBLE);
        assert!(run.code == 1 && run.err.contains(&format!("cannot honour `{flag}`")), "{run:?}");
    }
    assert_eq!(passlens(&format!("{PEEPHOLE} -O0 -regalloc=fast -global-isel"), FOLD).code, 0);
    let invalid = ["-O4", "-code-model=tiny", "-float-abi=softfp", "-x=c", "-simplify-mir=no"];
    for flag in invalid.into_iter().chain(["-stop-after=peephole-opt", "-passes=peephole-opt"]) {
        let run = passlens(&format!("{PEEPHOLE} {flag}"), FOLD);
        assert!(run.code == 1 && run.err.contains(&format!("`{}", &flag[..2])), "{run:?}");
    }
    let pipelines = ["loop(dce)", "repeat<0>(dce)", "function(dce", "dce)", "dce,,dce", "none"];
    let flags = pipelines.map(|pipeline| format!("-passes={pipeline}"));
    for flag in flags.iter().map(String::as_str).chain(["-opaque-pointers"]) {
        assert_eq!(passlens(&format!("opt -S {flag}"), DOUBLE).code, 1, "{flag}");
    }
}

#[test]
fn flags_mean_what_they_mean_to_llvm() {
    let unused = DOUBLE.replace("ret float %b", "ret float %a");
    assert!(passlens("opt -S -passes=dce -passes=verify", &unused).out.contains("fadd"));
    assert!(!passlens("opt -S -passes=cgscc(function(dce))", &unused).out.contains("fadd"));
    assert!(passlens(&format!("{PEEPHOLE} -filetype=null"), FOLD).out.contains("SUB_F_R"));
}

#[test]
fn mir_that_cannot_be_verified_does_not_pass_as_verified() {
    let mir = "---\nname: f\nbody: |\n  bb.0:\n    $r1 = NO_SUCH_OPCODE $r2\n    BLR\n...\n";
    let run = passlens("llc -mtriple=powerpc -run-pass=none -verify-machineinstrs -o -", mir);
    assert!(run.code == 1 && run.err.contains("cannot verify"), "{run:?}");
}

#[test]
fn no_output_overwrites_the_input() {
    let folder = tempfile::tempdir().unwrap();
    let [input, link] = ["f.ll", "f.s"].map(|name| folder.path().join(name));
    fs::write(&input, DOUBLE).unwrap();
    fs::hard_link(&input, &link).unwrap();
    let (file, link) = (input.display(), link.display());
    for line in [
        format!("trace {file} --html {file}"),
        format!("trace {file} --html {link}"),
        format!("opt -S {file} -o {file}"),
        format!("llc -mtriple=armv7-none-eabihf -mattr=+neon {file}"),
    ] {
        let run = passlens(&line, "");
        assert!(run.code != 0 && run.err.contains("is the input"), "{run:?}");
        assert_eq!(fs::read_to_string(&input).unwrap(), DOUBLE);
    }
}

#[test]
fn live_ins_of_an_exchange_are_in_llvms_order() {
    let mir = "---\nname: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    \
        liveins: $r0, $r1, $r2\n    \
        early-clobber $r3, dead early-clobber $r12 = CMP_SWAP_32 $r0, $r1, $r2\n    \
        BX_RET 14, $noreg, implicit $r3\n...\n";
    let out = passlens("llc -mtriple=armv7 -run-pass=arm-pseudo -o -", mir).out;
    let lists: Vec<_> = out.lines().filter_map(|it| it.strip_prefix("    liveins: ")).collect();
    assert_eq!(lists, ["$r0, $r1, $r2", "$r0, $r1, $r2", "$r1, $r2, $r0, $r3", "$r3",]);
}

#[test]
fn what_stands_outside_functions_is_not_dropped() {
    for module in ["module asm \"nop\"\n", "@g = global i32 1, section \".fast\"\n"] {
        let run = passlens(NEON, module);
        assert_eq!((run.code, &*run.out), (1, ""), "{module}");
    }
    let test = format!("; RUN: {NEON} %s | FileCheck %s\n; CHECK: .bss\n@g = global i32 0\n");
    assert!(passlens("trace - --json", test).out.contains(r#""status":{"kind":"unsupported""#));
}

#[test]
fn mir_from_a_later_llvm_is_kept_and_only_a_pass_declines() {
    let none = "llc -mtriple=lanai -run-pass=none -o -";
    for (old, new) in [
        ("= SUB_R", "= nsw later SUB_R"),
        ("%0, %1, 0", "%0, later %1, 0"),
        ("implicit $rca", "implicit later $rca"),
        ("SCC 7, implicit $sr", "LDW_RI %0, 0, 0 :: (later load (s32))"),
        ("SCC 7, implicit $sr", "LDW_RI %0, 0, 0 :: (load (f32))"),
        ("bb.0:", "bb.0 (later 3):"),
        ("body:", "hasLaterThings: true\nbody:"),
    ] {
        let source = FOLD.replacen(old, new, 1);
        let read = passlens(none, &source);
        assert!(read.code == 0 && read.err.contains("warning: LLVM 22 does not have"), "{read:?}");
        assert!(read.out.contains(new.lines().next().unwrap()), "{new}: {read:?}");
        let run = passlens(PEEPHOLE, &source);
        assert!(run.code == 1 && run.err.contains("is not known"), "{new}: {run:?}");
    }
    let idle = FOLD.replace("body:", "laterThings: []\nframeInfo:\n  isLater: false\nbody:");
    assert!(passlens(PEEPHOLE, idle).out.contains("SUB_F_R"));
}
