//! C and C++, listed and traced a function at a time.

use passlens_base::trace::{Extent, FunctionTrace, Outcome, Replay, Step};
use passlens_llvm::{Depth, Functions, Origin, Scope};

use super::*;

const TEMPLATE: &str = include_str!("../../../../testdata/source/template.cpp");
const CORTEX_M55: &str = "clang --target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard";

fn part(command: &str, source: &str, functions: Functions, depth: Depth) -> Option<Exploration> {
    let (request, scope) = (request(command, source), Scope { functions, depth });
    let (origin, cancel) = (Origin::default(), Cancel::default());
    let explored = engine()?.explore_part(&request, &scope, None, &origin, &|_| None, &cancel);
    Some(explored.unwrap().exploration)
}

fn steps_of(command: &str, source: &str, name: &str) -> Option<Exploration> {
    part(command, source, Functions::Named(name.into()), Depth::Steps)
}

fn only_function(exploration: &Exploration) -> &FunctionTrace {
    let [function] = &exploration.trace.functions[..] else { panic!("{}", messages(exploration)) };
    function
}

/// Each step with a reason of that rule, and the reason's message.
fn remarks<'a>(exploration: &'a Exploration, name: &str) -> Vec<(&'a Step, &'a str)> {
    let steps = only_function(exploration).steps.iter();
    let reasons = steps.flat_map(|step| step.reasons.iter().map(move |reason| (step, reason)));
    let wanted = reasons.filter(|(_, reason)| reason.rule == format!("llvm.remark.{name}"));
    wanted.map(|(step, reason)| (step, &*reason.message)).collect()
}

#[test]
fn the_list_has_inlined_functions_too_and_the_users_first() {
    let source = "#include <new>\nstatic int twice(int a) { return 2 * a; }\n\
                  extern \"C\" int *f(void *p, int a) { return std::launder(new (p) int(twice(a))); }\n";
    let Some(listed) = part("clang++ -std=c++17 -O2", source, Functions::Listed, Depth::Replay)
    else {
        return;
    };
    let rows = listed.trace.functions.iter().map(|function| {
        let definition = function.definition.as_ref().unwrap();
        assert!(function.extent == Extent::Listed && function.steps.is_empty());
        (&*function.name, function.source_line, definition.system, definition.emitted)
    });
    let expected = [
        ("_ZL5twicei", Some(2), false, false),
        ("f", Some(3), false, true),
        ("_ZSt7launderIiEPT_S1_", None, true, false),
    ];
    assert_eq!(rows.collect::<Vec<_>>(), expected, "{}", messages(&listed));
}

#[test]
fn the_inliner_says_what_went_where_and_the_callee_ends_as_deleted() {
    let Some(sum) = steps_of("clang++ -O2", TEMPLATE, "sum") else { return };
    let inlined = remarks(&sum, "Inlined");
    let (step, message) = inlined.iter().find(|(_, it)| it.contains("line 15")).unwrap();
    assert!(message.contains("`_ZN11Accumulator3addEi` inlined into `_Z3sumPKii`"), "{message}");
    assert!(step.pass.is("inliner") && step.changed());

    let all = part(
        "clang++ -O2",
        "static int g(int a) { return a; }\nint f(int a) { return g(a); }",
        Functions::All,
        Depth::Steps,
    );
    for exploration in [all, steps_of("clang++ -O2", TEMPLATE, "Accumulator::add")] {
        let trace = exploration.unwrap().trace;
        let last = trace.functions[0].steps.last().unwrap();
        assert!(trace.snapshots[last.before].text.contains("define"));
        assert_eq!((&*last.pass.id, &*trace.snapshots[last.after].text), ("unused", ""));
    }

    let none = steps_of("clang++ -O2", TEMPLATE, "product").unwrap();
    assert_eq!(messages(&none), "error: this compile makes no function `product`\n");
}

#[test]
fn a_remark_goes_to_the_run_of_its_pass_that_did_it() {
    let source = "void f(int *restrict d, const int *k, int a, int b, int n) {\n\
                  for (int i = 0; i < n; i++)\n d[i] = d[i] * (a ^ b)\n + *k;\n\
                  for (int i = 0; i < 3; i++)\n d[i] >>= n;\n}\n";
    let Some(f) = steps_of("clang --target=riscv32 -O2", source, "f") else { return };
    let hoisted = remarks(&f, "Hoisted");
    for (words, opcode) in
        [("line 3: hoisting xor.", "= xor"), ("line 4: hoisting load.", "ptr %k,")]
    {
        let (step, _) = hoisted.iter().find(|(_, it)| it.ends_with(words)).expect(words);
        // The label of the block that holds the instruction.
        let block = |side| {
            let text: &str = &f.trace.snapshots[side].text;
            let body = text.split_once("{\n").unwrap().1;
            let block = body.split("\n\n").find(|block| block.contains(opcode)).unwrap();
            block.split(':').next().unwrap().to_owned()
        };
        assert_eq!(block(step.before), "for.body");
        assert_ne!(block(step.after), "for.body");
    }
    let [(step, message)] = remarks(&f, "FullyUnrolled")[..] else { panic!("one loop unrolls") };
    assert_eq!(message, "LLVM remarks on line 5: completely unrolled loop with 3 iterations.");
    assert!(step.pass.id == "LoopFullUnrollPass" && step.changed());
}

#[test]
fn spills_are_reasons_of_the_register_allocator() {
    let names = || (0..20).map(|number| format!("v{number}"));
    let loads: String = names().map(|name| format!("int {name} = *p;")).collect();
    let stores: String = names().map(|name| format!("*p = {name};")).collect();
    let source = format!("void f(volatile int *p) {{\n{loads}\n{stores}\n}}\n");
    let Some(f) = steps_of(&format!("{CORTEX_M55} -O2"), &source, "f") else { return };
    let [(step, message)] = remarks(&f, "SpillReloadCopies")[..] else { panic!("one report") };
    assert!(step.pass.id == "greedy" && message.contains(" spills "), "{message}");
    assert_eq!(step.reasons[0].outcome, Outcome::Applied);
}

#[test]
fn a_whole_function_has_its_replays_and_its_modules() {
    let source = "void other(void) {}\nvoid f(int *restrict d, int *a, int n) {\n\
                  for (int i = 0; i < n; i++) d[i] = a[i] + 1;\n}\n";
    let command = format!("{CORTEX_M55} -O2");
    let Some(whole) = part(&command, source, Functions::Symbol("f".into()), Depth::Replay) else {
        return;
    };
    let function = only_function(&whole);
    let step = |pass| function.steps.iter().find(|step| step.pass.is(pass)).unwrap();
    for pass in ["interleaved-access", "mve-tail-predication", "arm-low-overhead-loops"] {
        assert_eq!(step(pass).replay, Some(Replay::Confirmed), "{pass}");
    }
    // These rules read the whole module that the pass was given.
    assert_eq!(step("loop-vectorize").reasons[0].rule, "mve.mask.preferred");
    assert_eq!(step("hardware-loops").reasons[0].rule, "mve.hardware-loop.made");
    assert!(whole.trace.module.as_ref().unwrap().contains("@other("));
    assert_eq!((function.extent, function.source_line), (Extent::Whole, Some(2)));
}

#[test]
fn the_outliner_gets_its_own_change() {
    let body = "{ p[1] = p[2] ^ p[3]; p[4] = p[5] * p[6]; p[7] = p[8] - p[9]; p[0] = N; }";
    let function =
        |number| format!("void f{number}(volatile int *p) {}\n", body.replace('N', number));
    let source = ["1", "2", "3"].map(function).concat();
    let Some(f) = steps_of(&format!("{CORTEX_M55} -Oz"), &source, "f1") else { return };
    let calls = |side| f.trace.snapshots[side].text.contains("OUTLINED_FUNCTION");
    let mut steps = only_function(&f).steps.iter();
    let step = steps.find(|step| calls(step.after)).unwrap();
    assert_eq!((&*step.pass.id, calls(step.before)), ("machine-outliner", false));
}
