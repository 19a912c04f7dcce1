//! The requests, by route.

use passlens_engine::{Pick, Request, explore};
use serde_json::{Value, json};

use super::texts::{
    definitions, diamond, filled, ir_function, live_through, many_definitions, mir_function,
    nested_loops, repeated, run_lines, shuffled, sums, tangle,
};

/// A route with this in it reads the input from the corpus.
pub const FILE: &str = "corpus/large.ll";
/// Leaves room in 16 MB for the rest of the body.
const ALL: usize = 16_600_000;
const HALF: usize = ALL / 2;
const VERIFY: &str = "llc -mtriple=armv7 -run-pass=none -verify-machineinstrs";

pub struct Case {
    pub route: &'static str,
    pub name: &'static str,
    pub input: fn() -> String,
}

fn test(source: &str) -> String {
    json!({ "name": "a", "source": source }).to_string()
}

fn command(engine: &str, line: &str, source: &str) -> String {
    let pick = json!({ "kind": "command", "line": line });
    json!({ "name": "a", "source": source, "pick": pick, "engine": engine }).to_string()
}

fn verified(header: &str, body: &str) -> String {
    command("builtin", VERIFY, &mir_function(header, body))
}

fn snapshot(text: &str) -> Value {
    let language = if text.starts_with("define") { "ir" } else { "mir" };
    json!({ "language": language, "text": text, "instructions": [] })
}

fn on_arm(text: &str) -> String {
    json!({ "triple": "armv7", "snapshot": snapshot(text), "line": 1 }).to_string()
}

fn pair(before: &str, after: &str) -> String {
    json!({ "before": snapshot(before), "after": snapshot(after) }).to_string()
}

/// Its steps go to and fro between two snapshots.
fn trace(bytes: usize, steps: usize, seed: u64) -> Value {
    let pick = Pick::Command { line: "opt -passes=dce".into() };
    let small = explore(&Request { name: "a".into(), source: sums(30), pick }).trace;
    let mut trace = json!(small);
    let step = |it: usize| {
        let mut step = trace["functions"][0]["steps"][0].clone();
        (step["before"], step["after"]) = ((it % 2).into(), (1 - it % 2).into());
        step["reasons"] = json!([]);
        step
    };
    trace["functions"][0]["steps"] = (0..steps).map(step).collect();
    let text = |more| shuffled(bytes / 2, seed + more).replacen(":\n", ":\n $r8 = KEPT\n", 1);
    trace["snapshots"] = json!([snapshot(&text(0)), snapshot(&text(1))]);
    trace
}

fn lineage(trace: Value) -> String {
    let place = json!({ "step": 0, "side": "before", "line": 1 });
    json!({ "trace": trace, "function": "f", "place": place }).to_string()
}

fn noise() -> String {
    let mut random = fastrand::Rng::with_seed(1);
    (0..ALL).map(|_| random.alphanumeric()).collect()
}

fn call_sites() -> String {
    let sites = repeated(350_000, |_| " - { bb: 0, offset: 499999 }\n".into());
    verified(&format!("callSites:\n{sites}"), &format!("bb.0:\n{}", " KILL\n".repeat(500_000)))
}

fn phis() -> String {
    let operands = repeated(30_001, |it| format!(", %0, %bb.{it}"));
    let phi = |it: usize| format!(" %{}:gpr = PHI{}\n", it + 1, &operands[1..]);
    diamond(30_000, &filled(ALL - 1_600_000, phi))
}

fn shared_attributes() -> String {
    let module = repeated(100_000, |it| format!("  define void @f{it}() #0 {{ ret void }}\n"));
    let group = repeated(100_000, |it| format!("\"a{it}\" "));
    let functions = repeated(100_000, |it| format!("---\nname: f{it}\n"));
    command(
        "builtin",
        VERIFY,
        &format!("--- |\n{module}  attributes #0 = {{ {group}}}\n{functions}"),
    )
}

#[rustfmt::skip]
pub fn all() -> Vec<Case> {
    let case = |route, name, input| Case { route, name, input };
    let (explore, overlay) = ("/api/v1/explore", "/api/v1/overlay");
    let (diff, graph) = ("/api/v1/diff", "/api/v1/graph");
    vec![
        case(explore, "one function of IR", || command("builtin", "opt -passes=dce", &sums(ALL))),
        case(explore, "1,900 RUN lines", || test(&run_lines(ALL - 100_000))),
        case(explore, "DEFINE lines", || test(&definitions(ALL))),
        case(explore, "code generation", || {
            let stores = filled(ALL, |it| format!("  store i32 {it}, ptr %p\n"));
            command("builtin", "llc -mtriple=armv7-none-eabihf -mattr=+neon", &ir_function(&stores))
        }),
        case(explore, "MIR: 250,000 registers live through", || verified("", &live_through(250_000, ""))),
        case(explore, "MIR: the same with kills", || verified("", &live_through(250_000, "killed "))),
        case(explore, "MIR: call sites", call_sites),
        case(explore, "MIR: PHIs", || verified("", &phis())),
        case(explore, "MIR: reads after a join", || verified("", &diamond(150_000, &" KILL %0\n".repeat(700_000)))),
        case(explore, "MIR: live-ins after a join", || {
            verified("", &diamond(150_000, &format!(" liveins: {}$r0\n", "$r0, ".repeat(1_500_000))))
        }),
        case(explore, "MIR: undefined operands", || {
            verified("", &format!("bb.0:\n{}", filled(ALL, |_| format!(" KILL {}$r0\n", "$r0,".repeat(60_000)))))
        }),
        case(explore, "MIR: shared attributes", shared_attributes),
        case(explore, "JSON of small arrays", || format!(r#"{{"name":"a","source":"","x":[{}0]}}"#, "[0],".repeat(ALL / 4))),
        case(explore, "LLVM: one function of IR", || command("llvm", "opt -passes=dce", &sums(ALL))),
        case(explore, "LLVM: a huge array in C", || command("llvm", "clang -O1", "int a[] = { [0 ... 200000000] = 1 };")),
        case("/api/v1/upgrade", "IR", || test(&sums(ALL))),
        case("/api/v1/upgrade", "MIR of old registers", || {
            test(&mir_function("", &format!("bb.0:\n{}", filled(ALL - 1_000_000, |_| " %r0 = COPY %r1\n".into()))))
        }),
        case(overlay, "9,000 registers live through", || on_arm(&live_through(9000, ""))),
        case(overlay, "250,000 registers live through", || on_arm(&live_through(250_000, ""))),
        case(overlay, "definitions that all reach", || on_arm(&many_definitions(ALL))),
        case(overlay, "PHIs", || on_arm(&phis())),
        case(overlay, "one block", || on_arm(&shuffled(ALL, 1).replace('A', "KILL")[..ALL - 2_000_000])),
        case("/api/v1/explain", "one block", || on_arm(&shuffled(ALL, 1))),
        case(diff, "lines of four kinds", || pair(&shuffled(HALF, 1), &shuffled(HALF, 2))),
        case(diff, "one line", || pair(&"%a, ".repeat(HALF / 4), &"%b (".repeat(HALF / 4))),
        case(diff, "empty lines", || pair(&"\n".repeat(HALF / 2), &"\n".repeat(HALF / 2))),
        case(diff, "tangled blocks", || pair(&tangle(135_000, 1), &tangle(135_000, 2))),
        case(graph, "tangled blocks", || pair(&tangle(135_000, 1), &tangle(135_000, 2))),
        case(graph, "tangled blocks, below the limit", || pair(&tangle(50_000, 1), &tangle(50_000, 1))),
        case(graph, "nested loops", || pair(&nested_loops(95_000), &nested_loops(95_000))),
        case(graph, "one wide switch", || pair(&diamond(160_000, ""), &diamond(160_000, ""))),
        case("/api/v1/lineage", "two large snapshots", || lineage(trace(ALL, 2, 1))),
        case("/api/v1/lineage", "30,000 steps", || lineage(trace(HALF, 30_000, 1))),
        case("/api/v1/compare", "15,000 steps", || {
            json!({ "left": trace(HALF / 2, 15_000, 1), "right": trace(HALF / 2, 15_000, 3) }).to_string()
        }),
        case("/api/v1/names", "one line", || json!({ "source": "%a ".repeat(ALL / 3), "name": "a" }).to_string()),
        case("/api/v1/links", "noise", || test(&noise())),
        case("/api/v1/links", "DEFINE lines", || test(&definitions(HALF))),
        case("/api/v1/encode", "noise", || test(&noise())),
        case("/api/v1/decode", "view parameters", || {
            let fragment = passlens_base::link::encode("a", &"a".repeat(ALL)).expect("it fits");
            json!({ "path": fragment + &"&a=b".repeat(ALL / 4 - 100_000) }).to_string()
        }),
        case("/api/v1/files/corpus/large.ll", "1,900 RUN lines", || run_lines(ALL)),
        case("/api/v1/tests/corpus/large.ll", "DEFINE lines", || definitions(ALL)),
        case("/api/v1/search?regex=1&q=%5Ba-z%5D.%7B30%7D!&file=corpus/large.ll", "noise", noise),
        case("/source/corpus/large.ll?name=a", "a long function name", || {
            let line = format!("  call void @g({}i32 %a)\n", "i32 %a, ".repeat(200));
            format!("define void @{}() {{\n{}}}\n", "f".repeat(HALF), line.repeat(5000))
        }),
    ]
}
