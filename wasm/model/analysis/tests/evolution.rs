//! Scalar evolution of small loops. `./dev conformance scalar-evolution` compares many with LLVM.

use passlens_analysis::{Evolution, IrLoops};
use passlens_ir::{Printer, Value};

/// A loop with the counter `%i`, entered if `guard` holds. `body` defines `%next` and `%more`.
fn function(attributes: &str, guard: &str, body: &str) -> String {
    format!(
        "target datalayout = \"e-p:32:32\"
        define void @f(ptr %p, i32 %n) {attributes} {{
          %low = and i32 %n, 3
          %guard = icmp {guard}
          br i1 %guard, label %loop, label %end
        loop:
          %i = phi i32 [ 0, %0 ], [ %next, %loop ]
          {body}
          br i1 %more, label %loop, label %end
        end:
          ret void
        }}"
    )
}

fn analysed<T>(
    text: &str,
    ask: impl FnOnce(&mut Evolution, &IrLoops, &mut Printer, &[Value]) -> T,
) -> T {
    let (module, faults) = passlens_ir::read(text);
    assert_eq!(faults, []);
    let function = &module.functions[0];
    let (loops, values) =
        (IrLoops::new(function), function.insts().map(Value::Inst).collect::<Vec<_>>());
    let mut evolution = Evolution::new(&module, function, &loops);
    ask(&mut evolution, &loops, &mut Printer::new(&module, function), &values)
}

fn count(attributes: &str, guard: &str, step: &str, test: &str) -> String {
    let body = format!("%next = {step}\n%more = icmp {test}");
    analysed(&function(attributes, guard, &body), |evolution, loops, printer, _| {
        match evolution.trip_count(loops.iter().next().unwrap()).backedges {
            Ok(backedges) => evolution.text(backedges, printer),
            Err(why) => why.cause.into(),
        }
    })
}

#[test]
fn a_guard_takes_the_maximum_out_of_a_count() {
    let behind = |guard| count("", guard, "add nsw i32 %i, 1", "slt i32 %next, %n");
    assert_eq!(behind("sgt i32 %n, 0"), "(-1 + %n)");
    assert_eq!(behind("ne i32 %n, 7"), "(-1 + (1 smax %n))<nsw>");
}

#[test]
fn a_counter_that_may_miss_its_bound_has_a_count_only_on_evidence() {
    let by_four = |attributes, guard| count(attributes, guard, "add i32 %i, 4", "ne i32 %next, %n");
    assert_eq!(
        by_four("", "ne i32 %n, 0"),
        "the counter may step over the value that ends the loop"
    );
    assert_eq!(by_four("", "eq i32 %low, 0"), "((-4 + %n) /u 4)");
    assert_eq!(by_four("mustprogress", "ne i32 %n, 0"), "((-4 + %n) /u 4)");
}

#[test]
fn an_address_has_a_stride_and_a_base() {
    let body = "%back = sub i32 %n, %i
        %at = getelementptr { i8, [3 x i16] }, ptr %p, i32 %back, i32 1, i32 2
        %next = add i32 %i, 2
        %more = icmp ne i32 %next, 100";
    analysed(&function("", "ne i32 %n, 0", body), |evolution, loops, _, values| {
        let (id, address) = (loops.iter().next().unwrap(), evolution.of(values[5]).unwrap());
        let stride = evolution.stride(address, id).unwrap();
        assert_eq!(evolution.as_constant(stride), Some(-16));
        assert_eq!(evolution.base_object(address), Some(Value::Param(0)));
        assert_eq!(evolution.trip_count(id).most_backedges, Some(49));
        assert_eq!(evolution.trip_multiple(id), 50);
    });
}

/// Chains far longer than the stack is deep, each read from its far end.
#[test]
fn long_chains_end_at_a_limit_or_fold() {
    let kinds = [("add i32 X, 1", false), ("udiv i32 X, %n", true), ("mul i32 X, X", true)];
    for (link, meets_limit) in kinds {
        let line = |at: u32| format!("%v{} = {}\n", at + 1, link.replace('X', &format!("%v{at}")));
        let chain: String = (0..5_000).map(line).collect();
        let body = format!(
            "%v0 = add i32 %i, %n\n{chain}%next = add i32 %i, 1\n%more = icmp ne i32 %v5000, 0"
        );
        analysed(&function("", "ne i32 %n, 0", &body), |evolution, loops, _, _| {
            let count = evolution.trip_count(loops.iter().next().unwrap());
            assert_eq!(
                (count.backedges.is_err(), evolution.has_met_limit()),
                (meets_limit, meets_limit),
                "{link}"
            );
        });
    }
}

#[test]
fn a_value_that_uses_itself_is_opaque() {
    let body = "%next = add i32 %next, 1\n%more = icmp ne i32 %next, %n";
    analysed(&function("", "ne i32 %n, 0", body), |evolution, _, printer, values| {
        let next = evolution.of(values[4]).unwrap();
        assert_eq!(evolution.text(next, printer), "%next");
    });
}
