//! Generates programs full of what `lens-simplify` looks for, and runs them before and after it.

use std::fmt::Write;

use anyhow::{Context, Result};
use fastrand::Rng;
use passlens_engine::Tool;

use super::shuffles::{mask, pick};
use crate::conformance::machine_pass::builtin;
use crate::conformance::{Case, Setting};
use crate::oracle;

const STEPS: usize = 120;
const VECTOR: &str = "<4 x i32>";

pub fn cases(setting: &Setting) -> Result<Vec<Case>> {
    let run = |text: &str| Ok::<_, anyhow::Error>(oracle::tool("lli")?.run(&["-O0"], text)?.ok());
    let judge = |seed| {
        let (name, before) = (format!("generated/program-{seed}.ll"), program(seed));
        let expected = run(&before)?.with_context(|| format!("`lli` cannot run\n{before}"))?;
        Ok(match builtin(Tool::Opt, &["-S", "-passes=lens-simplify"], &before).result() {
            Ok(after) => Case::same_text(name, &expected, &run(&after)?.unwrap_or(after)),
            Err(why) => Case::new(name, Err(why)),
        })
    };
    (0..if setting.full { 40 } else { 6 }).map(judge).collect()
}

/// It prints every lane of every vector that it computes.
fn program(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let mut text = format!(
        "@format = constant [13 x i8] c\"%x %x %x %x\\0A\\00\"\n@cell = global {VECTOR} <i32 7, i32 -900, i32 65541, i32 -1>\n\
         declare i32 @printf(ptr, ...)\n\
         define void @show({VECTOR} %v) {{\n"
    );
    (0..4)
        .for_each(|lane| _ = writeln!(text, "  %l{lane} = extractelement {VECTOR} %v, i32 {lane}"));
    text += "  call i32 (ptr, ...) @printf(ptr @format, i32 %l0, i32 %l1, i32 %l2, i32 %l3)\n  ret void\n}\n";
    _ = writeln!(text, "define i32 @main() {{\n  %v0 = load volatile {VECTOR}, ptr @cell");
    for step in 1..STEPS {
        text +=
            &computation(&mut random, step).replace('V', VECTOR).replace('#', &step.to_string());
        if random.bool() {
            _ = writeln!(text, "  call void @show({VECTOR} %v{step})");
        }
    }
    text + "  ret i32 0\n}\n"
}

/// Defines `%v#`, of type `V`.
fn computation(random: &mut Rng, step: usize) -> String {
    let [a, b] = [(); 2].map(|()| match random.u8(..12) {
        0 | 1 => format!("splat (i32 {})", pick(random, &[0, 1, -1])),
        2 => format!("<i32 {}, i32 -70000, i32 300, i32 {}>", random.i32(..), random.i8(..)),
        3 => "%v0".into(),
        _ => format!("%v{}", random.usize(step.saturating_sub(3)..step)),
    });
    let [i, j, k, l] = [(); 4].map(|()| random.u32(..4));
    let [first, second] = [(); 2].map(|()| pick(random, &["zext", "sext"]));
    match random.u8(..10) {
        0 | 1 => format!(
            "  %v# = {} V {a}, {b}\n",
            pick(random, &["add", "sub", "mul", "and", "or", "xor"])
        ),
        2 => {
            let op = pick(random, &["shl", "lshr", "ashr", "udiv", "sdiv", "urem", "srem"]);
            format!("  %v# = {op} V {a}, splat (i32 {})\n", i + u32::from(op.ends_with(['v', 'm'])))
        }
        3 | 4 => format!(
            "  %v# = shufflevector V {a}, V {b}, {}\n",
            mask((0..4).map(|_| Some(random.u32(..8))))
        ),
        5 => format!(
            "  %e# = extractelement V {a}, i32 {i}\n  %f# = extractelement V {b}, i32 {j}\n\
             %i# = insertelement V {b}, i32 %e#, i32 {k}\n  %v# = insertelement V %i#, i32 %f#, i32 {l}\n"
        ),
        6 => format!(
            "  %t# = trunc V {a} to <4 x i8>\n  %x# = {first} <4 x i8> %t# to <4 x i16>\n\
             %y# = {second} <4 x i16> %x# to <4 x i64>\n  %v# = trunc <4 x i64> %y# to V\n"
        ),
        7 => format!(
            "  %b# = bitcast V {a} to <2 x i64>\n  %c# = bitcast <2 x i64> %b# to <16 x i8>\n\
             %d# = add <16 x i8> %c#, splat (i8 {i})\n  %v# = bitcast <16 x i8> %d# to V\n"
        ),
        8 => {
            let predicate = pick(random, &["eq", "ne", "ult", "sle", "sgt", "uge"]);
            format!(
                "  %c# = icmp {predicate} V {a}, {b}\n  %v# = select <4 x i1> %c#, V {a}, V %v0\n"
            )
        }
        _ => format!(
            "  %f# = sitofp V {a} to <4 x float>\n  %g# = {} <4 x float> %f#, splat (float {})\n\
             %v# = bitcast <4 x float> %g# to V\n",
            pick(random, &["fadd", "fsub", "fmul"]),
            pick(random, &["0.0", "-0.0", "1.0", "0.75"]),
        ),
    }
}
