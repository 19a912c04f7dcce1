//! The IR interpreter against `lli`: the same arguments and buffers give the same defined bits.

use anyhow::Result;
use fastrand::Rng;
use passlens_exec::{Bits, Fill, IrBench, Outputs, Stage, Surroundings};
use passlens_ir::{self as ir, Function, Module, Type};

use super::operations;
use crate::conformance::{Case, Figure, Setting, TestFile, compiled, generated, judge_each};
use crate::oracle;

const BUFFER: usize = 512;
/// A pointer starts this far into its buffer.
const MARGIN: usize = 64;
const MOST_BUFFERS: usize = 4;
const TRIALS: usize = 10;
const LEVELS: [&str; 3] = [
    "-O0",
    "-O2",
    "-O2 -mllvm -force-vector-width=8 -mllvm -prefer-predicate-over-epilogue=predicate-dont-vectorize",
];

/// `@prepare` fills the buffers, and `@report` prints a result and the buffers in a line.
const HARNESS: &str = r#"
@format = constant [8 x i8] c"%016llx\00"
@buffers = global [2048 x i8] zeroinitializer, align 64
declare i32 @printf(ptr, ...)
declare i32 @putchar(i32)
define void @g(i32 %ignored) {
  ret void
}
define void @prepare(ptr %data) {
  call void @llvm.memcpy.p0.p0.i64(ptr @buffers, ptr %data, i64 2048, i1 false)
  ret void
}
define void @report(i64 %result, i64 %words) {
entry:
  br label %loop
loop:
  %index = phi i64 [ 0, %entry ], [ %next, %more ]
  %shown = phi i64 [ %result, %entry ], [ %word, %more ]
  call i32 (ptr, ...) @printf(ptr @format, i64 %shown)
  %ends = icmp eq i64 %index, %words
  br i1 %ends, label %end, label %more
more:
  %at = getelementptr i64, ptr @buffers, i64 %index
  %word = load i64, ptr %at
  %next = add i64 %index, 1
  br label %loop
end:
  call i32 @putchar(i32 10)
  ret void
}
"#;

pub fn run(setting: &Setting) -> Result<Vec<Figure>> {
    let file =
        |(name, text): (String, String)| setting.wants(&name).then(|| TestFile::made(name, text));
    let operations = operations::modules().into_iter().filter_map(file).collect();
    let mut kernels = vec![];
    for level in LEVELS {
        let text = compiled::ir_of("testdata/c/loops.c", level)?;
        kernels.extend(file((format!("kernels {level}"), text)));
    }
    let operations = judge_each(&setting.sample(operations, 5), judge)?;
    let functions = generated::judge(setting, &generated::IR, 100, judge)?;
    Ok(vec![
        Figure::new("single operations that agree with lli", operations).of_at_least(200),
        Figure::new("generated functions that agree with lli", functions)
            .of_at_least(50)
            .leaving_out("functions of which no run is defined"),
        Figure::new("clang's kernels that agree with lli", judge_each(&kernels, judge)?)
            .of_at_least(30),
    ])
}

/// A call of which the interpreter knows the outcome.
struct Trial {
    /// The lines of `@main` that make it.
    call: String,
    outputs: Outputs,
}

fn judge(test: &TestFile) -> Result<Vec<Case>> {
    let (module, surroundings) = (ir::read(&test.text).0, Surroundings::new(None, &test.text));
    let mut text = test.text.replace("declare void @g(i32)", "") + HARNESS;
    let data: Vec<Vec<u8>> = (0..TRIALS).map(contents).collect();
    for (bytes, number) in data.iter().zip(0..) {
        text += &format!("@data{number} = constant [2048 x i8] c\"{}\"\n", ir::escape(bytes));
    }
    let trials_of = |function| trials(&surroundings, &module, function, &data);
    let all: Vec<_> = module.functions.iter().map(trials_of).collect();
    let calls = all.iter().flatten().flatten().zip(0..);
    let calls: String = calls.map(|(it, n)| it.call.replace("%r", &format!("%r{n}"))).collect();
    text += &format!("define i32 @main() {{\n{calls}  ret i32 0\n}}\n");
    let answer = oracle::tool("lli")?.run(&["-O1"], &text)?;
    anyhow::ensure!(answer.code == Some(0), "lli fails on {}: {}", test.name, answer.stderr);

    let mut lines = answer.stdout.lines();
    let case = |(function, trials): (&Function, Result<Vec<Trial>, String>)| {
        let name = format!("{} @{}", test.name, function.name);
        let trials = match trials {
            // A generated function may never end, or always shift too far.
            Ok(trials) if trials.is_empty() && test.name.starts_with("generated") => return None,
            Ok(trials) => trials,
            Err(what) => return Some(Case::new(name, Err(format!("no semantics for {what}")))),
        };
        let misses: Vec<_> =
            trials.iter().filter_map(|it| difference(it, lines.next().unwrap_or(""))).collect();
        let miss = if trials.is_empty() {
            Some("no run is defined")
        } else {
            misses.first().map(|it| &**it)
        };
        let text = ir::snapshot(&module, function).text;
        Some(Case::new(name, miss.map_or(Ok(()), |miss| Err(format!("{miss}\n{text}")))))
    };
    Ok(module.functions.iter().zip(all).filter_map(case).collect())
}

/// The bytes of all buffers. Odd numbers of the `Small` kind have no zero to divide by.
fn contents(trial: usize) -> Vec<u8> {
    let (random, fill) = (&mut Rng::with_seed(trial as u64), Fill::ALL[trial % Fill::ALL.len()]);
    let word = |index: usize| match (fill, trial < Fill::ALL.len()) {
        (Fill::Small, false) => fill.word(random) | 0x0101_0101,
        // Doubles, and wide integers, that are small.
        (Fill::Zeros, true) => Fill::Small.word(random) * u32::from(index.is_multiple_of(4)),
        (Fill::Zeros, false) => Fill::Floats.word(random) * (index % 2) as u32,
        _ => fill.word(random),
    };
    (0..BUFFER * MOST_BUFFERS / 4).map(word).flat_map(u32::to_le_bytes).collect()
}

fn trials(
    surroundings: &Surroundings,
    module: &Module,
    function: &Function,
    data: &[Vec<u8>],
) -> Result<Vec<Trial>, String> {
    let snapshot = ir::snapshot(module, function);
    let stage = Stage { name: &function.name, snapshot: &snapshot, storage: None, module: None };
    let (bench, mut trials) = (IrBench::new(surroundings, &stage)?, vec![]);
    for (number, bytes) in data.iter().enumerate() {
        let (random, mut buffers) = (&mut Rng::with_seed(number as u64), vec![]);
        let (mut values, mut texts) = (vec![], vec![]);
        for param in &function.params {
            let (ty, small) = (ir::type_text(module, param.ty), random.u64(..24));
            let (value, text) = match module.types[param.ty] {
                Type::Ptr { .. } => {
                    let (index, start) = (buffers.len(), buffers.len() * BUFFER);
                    buffers.push(&bytes[start..start + BUFFER]);
                    let place = format!("getelementptr (i8, ptr @buffers, i64 {})", start + MARGIN);
                    (IrBench::buffer(index) + MARGIN as u64, place)
                }
                Type::Float(kind) => {
                    let bits = ir::float::round(kind, small as f64).unwrap_or_default();
                    (bits as u64, format!("{small}.0"))
                }
                Type::Int(1) => (small % 2, (small % 2).to_string()),
                _ => (small, small.to_string()),
            };
            values.push(Bits::from(value));
            texts.push(format!("{ty} {text}"));
        }
        let Some(outputs) = bench.run(&values, &buffers)? else { continue };
        let result = module.result_type(function);
        let (ty, name) = (ir::type_text(module, result), &module.globals[function.global].name);
        let (call, words) =
            (format!("call {ty} @{name}({})", texts.join(", ")), buffers.len() * BUFFER / 8);
        let call = match module.bits_of(result) {
            None => format!("{call}\n  %r = add i64 0, 0"),
            Some(64) => format!("%r.raw = {call}\n  %r = bitcast {ty} %r.raw to i64"),
            Some(bits) => format!(
                "%r.raw = {call}\n  %r.bits = bitcast {ty} %r.raw to i{bits}\n  %r = zext i{bits} %r.bits to i64"
            ),
        };
        let call = format!(
            "  call void @prepare(ptr @data{number})\n  {call}\n  call void @report(i64 %r, i64 {words})\n"
        );
        trials.push(Trial { call, outputs });
    }
    Ok(trials)
}

fn difference(trial: &Trial, line: &str) -> Option<String> {
    let Outputs { results, buffers } = &trial.outputs;
    let words = buffers.concat();
    let words = words.chunks(8).map(|bytes| Bits::join(8, bytes.iter().copied()));
    let ours = [results.first().copied().unwrap_or_default()].into_iter().chain(words);
    ours.enumerate().find_map(|(index, ours)| {
        let theirs = line.get(index * 16..index * 16 + 16).unwrap_or("nothing");
        let agrees = u64::from_str_radix(theirs, 16).is_ok_and(|it| ours.allows(it.into()));
        let place =
            index.checked_sub(1).map_or("the result".into(), |it| format!("byte {}", it * 8));
        (!agrees).then(|| format!("{place}: lli has {theirs}, we have {ours:x?}\n{}", trial.call))
    })
}
