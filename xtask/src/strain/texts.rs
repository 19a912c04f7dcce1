//! Texts that make a reader, a pass or a view work hard. Each takes about `bytes` as JSON.

/// As many parts as fit, and their number.
pub fn counted(bytes: usize, part: impl Fn(usize) -> String) -> (String, usize) {
    let (mut text, mut size) = (String::new(), 0);
    for count in 0.. {
        let part = part(count);
        size += part.len() + part.matches(['\n', '"']).count();
        if size > bytes {
            return (text, count);
        }
        text += &part;
    }
    unreachable!("the size runs out first")
}

pub fn filled(bytes: usize, part: impl Fn(usize) -> String) -> String {
    counted(bytes, part).0
}

pub fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

pub fn ir_function(body: &str) -> String {
    format!("define void @f(i32 %a, ptr %p) {{\n{body}  ret void\n}}\n")
}

pub fn sums(bytes: usize) -> String {
    ir_function(&filled(bytes, |it| format!("  %v{it} = add i32 %a, {it}\n")))
}

pub fn run_lines(code_bytes: usize) -> String {
    "; RUN: opt -passes=dce -S %s | FileCheck %s\n".repeat(1900)
        + "; CHECK: ret\n"
        + &sums(code_bytes)
}

pub fn definitions(bytes: usize) -> String {
    filled(bytes, |it| format!("; DEFINE: %{{d{it}}} =\n")) + "; RUN: true\n"
}

pub fn mir_function(header: &str, body: &str) -> String {
    let body: String = body.lines().map(|line| format!(" {line}\n")).collect();
    format!("---\nname: f\ntracksRegLiveness: true\n{header}body: |\n{body}...\n")
}

/// As many registers as blocks, each live through all of them.
pub fn live_through(count: usize, flag: &str) -> String {
    format!(
        "bb.0:\n{}{}{}bb.{count}:\n",
        repeated(count, |it| format!(" %{it}:gpr = IMPLICIT_DEF\n")),
        repeated(count - 1, |it| format!("bb.{}:\n", it + 1)),
        repeated(count, |it| format!(" KILL {flag}%{it}\n")),
    )
}

/// One register, which every block defines and may pass on to the next.
pub fn many_definitions(bytes: usize) -> String {
    let (blocks, count) = counted(bytes, |it| {
        let [read, write, next] = [2 * it, 2 * it + 1, 2 * it + 2];
        format!(
            "bb.{read}:\n successors: %bb.{write}, %bb.{next}\n KILL %0\n\
             bb.{write}:\n %0:gpr = IMPLICIT_DEF\n"
        )
    });
    format!("{blocks}bb.{}:\n", 2 * count)
}

/// One block leads to `count`, which all lead to a last one that has `end`.
pub fn diamond(count: usize, end: &str) -> String {
    let (targets, last) = (repeated(count, |it| format!("%bb.{}, ", it + 1)), count + 1);
    let sides = repeated(count, |it| format!("bb.{}:\n successors: %bb.{last}\n", it + 1));
    format!(
        "bb.0:\n successors: {targets}%bb.{last}\n %0:gpr = IMPLICIT_DEF\n{sides}bb.{last}:\n{end}"
    )
}

/// Half of the blocks are headers, and the others their latches.
pub fn nested_loops(depth: usize) -> String {
    let headers = repeated(depth, |it| format!("bb.{it}:\n successors: %bb.{}\n", it + 1));
    let latches = repeated(depth, |it| {
        let (latch, header) = (depth + it, depth - it - 1);
        format!("bb.{latch}:\n successors: %bb.{header}, %bb.{}\n", latch + 1)
    });
    format!("{headers}{latches}bb.{}:\n", 2 * depth)
}

/// Each block leads to the next, and to two others.
pub fn tangle(count: usize, seed: usize) -> String {
    repeated(count, |it| {
        let [next, a, b] = [it + 1, it * 7919 + seed, it * it + seed].map(|to| to % count);
        format!("bb.{it}:\n successors: %bb.{next}, %bb.{a}, %bb.{b}\n")
    })
}

/// Lines of few kinds, in an order that depends on the seed.
pub fn shuffled(bytes: usize, seed: u64) -> String {
    let kind = |it: usize| fastrand::Rng::with_seed(seed << 32 | it as u64).u8(..4);
    "bb.0:\n".to_owned() + &filled(bytes, |it| format!(" $r{} = A\n", kind(it)))
}
