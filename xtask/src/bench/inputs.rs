//! Inputs of any size.

use std::fmt::Write;

use anyhow::Result;
use fastrand::Rng;

use crate::oracle;

pub const LANAI: &str = "-mtriple=lanai -run-pass=peephole-opt";
pub const MVE: &str = "-mtriple=thumbv8.1m.main -mattr=+mve.fp -run-pass=arm-low-overhead-loops";
pub const HEXAGON: &str = "-mtriple=hexagon -run-pass=hexagon-constp";
pub const NEON: &str = "-mtriple=armv7-none-eabihf -mattr=+neon";

const MVE_LOOP: &str = include_str!("../../../fixtures/mve/dot-product.mir");

fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

pub fn mve_functions(count: usize) -> String {
    let code: String = MVE_LOOP.split_inclusive('\n').filter(|it| !it.starts_with('#')).collect();
    repeated(count, |index| code.replace("\nname: ", &format!("\nname: copy{index}_")))
}

fn function(body: String) -> String {
    format!("---\nname: f\ntracksRegLiveness: true\nbody: |\n{body}...\n")
}

/// Each group of three instructions has a compare to fold.
pub fn lanai(blocks: usize, groups_in_a_block: usize) -> String {
    let group = |index: usize| {
        let (last, sum, flag) = (index * 2, index * 2 + 1, index * 2 + 2);
        format!(
            "    %{sum}:gpr = SUB_R %{last}, %0, 0\n    SFSUB_F_RI_LO %{sum}, 0, implicit-def $sr\n    \
             %{flag}:gpr = SCC 7, implicit $sr\n"
        )
    };
    let block = |number: usize| {
        let groups = repeated(groups_in_a_block, |it| group(number * groups_in_a_block + it));
        format!("  bb.{}:\n{groups}", number + 1)
    };
    function(format!(
        "  bb.0:\n    liveins: $r6\n    %0:gpr = COPY $r6\n{}    $rv = COPY %{}\n    \
         RET implicit $rca, implicit $rv\n",
        repeated(blocks, block),
        blocks * groups_in_a_block * 2
    ))
}

/// A chain of branches that constants decide.
pub fn hexagon(blocks: usize) -> String {
    let block = |it: usize| {
        let (value, test, next) = (it * 2, it * 2 + 1, it + 1);
        format!(
            "  bb.{it}:\n    %{value}:intregs = A2_tfrsi {it}\n    \
             %{test}:predregs = C2_cmpeqi %{value}, -1\n    \
             J2_jumpt %{test}, %bb.{blocks}, implicit-def $pc\n    J2_jump %bb.{next}, implicit-def $pc\n"
        )
    };
    let end = format!("  bb.{blocks}:\n    PS_jmpret $r31, implicit-def $pc\n");
    function(repeated(blocks, block).replacen("0:\n", "0:\n    liveins: $r31\n", 1) + &end)
        .replace("tracksRegLiveness: true\n", "")
}

/// Vector loads, sums and stores, with dead code between them.
pub fn ir(functions: usize, blocks: usize, groups_in_a_block: usize) -> String {
    let group = |it: usize| {
        format!(
            "  %p{it} = getelementptr <4 x i32>, ptr %p, i32 {it}\n  %a{it} = load <4 x i32>, ptr %p{it}\n  \
             %d{it} = mul <4 x i32> %a{it}, %a{it}\n  %s{it} = add <4 x i32> %a{it}, %v\n  \
             store <4 x i32> %s{it}, ptr %p{it}\n"
        )
    };
    let block = |number: usize| {
        let groups = repeated(groups_in_a_block, |it| group(number * groups_in_a_block + it));
        format!(
            "b{number}:\n{groups}  %c{number} = icmp eq i32 %n, {number}\n  \
             br i1 %c{number}, label %b{blocks}, label %b{}\n",
            number + 1
        )
    };
    let body = format!("{}b{blocks}:\n  ret void\n", repeated(blocks, block));
    repeated(functions, |it| {
        format!("define void @f{it}(ptr %p, <4 x i32> %v, i32 %n) {{\n{body}}}\n")
    })
}

/// Directives of one kind, and an input that meets them.
pub fn checks(suffix: &str, count: usize) -> [String; 2] {
    let directives =
        repeated(count, |it| format!("CHECK{suffix}: op{it} [[R:r[0-9]+]], {{{{.*}}}}\n"));
    [
        format!("CHECK: start\n{directives}"),
        format!("start\n{}", repeated(count, |it| format!("op{it} r7, r8\n"))),
    ]
}

/// What `llc` prints around each of its passes, for so many small functions.
pub fn log_of_functions(count: usize) -> Result<String> {
    let args: Vec<_> = NEON.split(' ').chain(["-print-before-all", "-print-after-all"]).collect();
    let one = oracle::tool("llc")?.run(&args, &ir(1, 3, 2))?.stderr;
    Ok(repeated(count, |it| one.replace("f0", &format!("f{it}"))))
}

/// Each pass changes one constant.
pub fn log_of_passes(count: usize) -> String {
    let code = ir(1, 3, 2);
    let changed = |it| code.replace("%n, 0", &format!("%n, {it}"));
    repeated(count, |it| format!("; *** IR Dump After Pass{it} on f0 ***\n{}", changed(it)))
}

/// The successors of each block of nested branches and loops. Every `exit_every`th block also leaves.
pub fn control_flow(blocks: usize, exit_every: usize) -> Vec<Vec<usize>> {
    let (random, last) = (&mut Rng::with_seed(1), blocks - 1);
    let successors = |it: usize| match random.u32(..10) {
        _ if it == last => vec![],
        _ if it % exit_every == exit_every - 1 => vec![it + 1, last],
        0..4 => vec![it + 1, last.min(it + random.usize(2..8))],
        4 => vec![it + 1, it.saturating_sub(random.usize(..12)).max(1)],
        _ => vec![it + 1],
    };
    (0..blocks).map(successors).collect()
}

/// A graph as an IR function, and in the language of `dot` with the same text in its boxes.
pub fn drawings(graph: &[Vec<usize>]) -> Result<[String; 2]> {
    let (mut ir, mut dot) = ("define void @f(i1 %c) {\n".to_owned(), "digraph {\n".to_owned());
    for (block, successors) in graph.iter().enumerate() {
        let end = match successors[..] {
            [only] => format!("br label %b{only}"),
            [first, second] => format!("br i1 %c, label %b{first}, label %b{second}"),
            _ => "ret void".into(),
        };
        let text = format!("b{block}:\n  %v{block} = xor i1 %c, true\n  {end}\n");
        writeln!(dot, "b{block} [shape=box, label=\"{}\"]", text.replace('\n', "\\l"))?;
        successors.iter().try_for_each(|next| writeln!(dot, "b{block} -> b{next}"))?;
        ir += &text;
    }
    Ok([ir + "}\n", dot + "}\n"])
}

/// One function of masked hardware loops. Each has a chain of sums on the way to its element count,
/// which goes on from the last loop's, and as many counters.
pub fn masked_loops(loops: usize, chain: usize) -> String {
    let mut text = "define void @f(ptr %p, i32 %n0.0) {\n  br label %before0\n".to_owned();
    for at in 0..loops {
        let links = |line: &dyn Fn(usize, usize) -> String| -> String {
            (0..chain).map(|link| line(link, link + 1)).collect()
        };
        let sums =
            links(&|link, next| format!("  %n{at}.{next} = add i32 %n{at}.{link}, {next}\n"));
        let phis = links(&|link, _| {
            format!(
                "  %i{at}.{link} = phi i32 [ 0, %before{at} ], [ %next{at}.{link}, %loop{at} ]\n"
            )
        });
        let steps = links(&|link, _| format!("  %next{at}.{link} = add i32 %i{at}.{link}, 4\n"));
        let after = at + 1;
        text += &format!(
            "before{at}:
{sums}  %n{after}.0 = add i32 %n{at}.{chain}, 1
  %raised{at} = add i32 %n{after}.0, 3
  %whole{at} = and i32 %raised{at}, -4
  %last{at} = add i32 %whole{at}, -4
  %back{at} = lshr i32 %last{at}, 2
  %trips{at} = add i32 %back{at}, 1
  %rounds{at} = call i32 @llvm.start.loop.iterations.i32(i32 %trips{at})
  br label %loop{at}
loop{at}:
{phis}  %left{at} = phi i32 [ %rounds{at}, %before{at} ], [ %rest{at}, %loop{at} ]
  %mask{at} = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %i{at}.0, i32 %n{after}.0)
  store <4 x i1> %mask{at}, ptr %p
{steps}  %rest{at} = call i32 @llvm.loop.decrement.reg.i32(i32 %left{at}, i32 1)
  %more{at} = icmp ne i32 %rest{at}, 0
  br i1 %more{at}, label %loop{at}, label %before{after}
"
        );
    }
    text + &format!("before{loops}:\n  ret void\n}}\n")
}
