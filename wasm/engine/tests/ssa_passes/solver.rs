use expect_test::{Expect, expect};
use passlens_base::trace::SolverMove;

use crate::{read, trace};

fn check(fixture: &str, moves: &Expect) {
    let trace = trace(read(&format!("fixtures/hexagon/{fixture}.mir")), None);
    let line = |step: &SolverMove| match step {
        SolverMove::Edge { from, to, why } => {
            format!("{} > {to}: {why}\n", from.as_deref().unwrap_or("start"))
        }
        SolverMove::Cell { register, cell, why, .. } => {
            let blame = cell.blame.as_ref().map(|input| format!(" (blames {input})"));
            format!("{register} {:?}{}: {why}\n", cell.kind, blame.unwrap_or_default())
        }
    };
    moves.assert_eq(&trace.functions[0].steps[0].solver.iter().map(line).collect::<String>());
}

#[test]
fn a_block_that_cannot_execute_is_never_entered() {
    check(
        "flag-in-loop",
        &expect![[r#"
        start > bb.0: The function starts here.
        %0 Unknown: `%0` comes from `$r0`, and physical registers are not tracked.
        %1 Constant: `%1` is 0, from `A2_tfrsi`.
        bb.0 > bb.1: Control runs off the end of `bb.0`.
        %2 Constant: `%2` is now 0: it takes in `%1` (0) from `bb.0`.
        %4 Unknown (blames %0): `%4` is now unknown: it takes in `%0` (unknown) from `bb.0`.
        %6 Constant: `%6` is true (non-zero): `C2_cmpeqi` of `%2` (0).
        bb.1 > bb.3: `J2_jumpt` in `bb.1` is taken.
        %3 Constant: `%3` is now 0: it takes in `%2` (0) from `bb.1`.
        %5 Unknown: `%5` comes from `A2_addi`, which the pass does not evaluate.
        %8 Unknown (blames %5): `%8` is unknown because `%5` is.
        bb.3 > bb.1: `J2_jumpt` in `bb.3` is not decided, so any successor may follow.
        bb.3 > bb.4: `J2_jumpt` in `bb.3` is not decided, so any successor may follow.
    "#]],
    );
}

#[test]
fn blame_leads_back_to_a_load() {
    check(
        "why-not-constant",
        &expect![[r#"
        start > bb.0: The function starts here.
        %0 Unknown: `%0` comes from `$r0`, and physical registers are not tracked.
        %1 Unknown: `%1` comes from a load, and memory is not tracked.
        %2 Unknown (blames %1): `%2` is unknown because `%1` is.
        %3 Unknown (blames %2): `%3` is unknown because `%2` is.
        %4 Unknown (blames %3): `%4` is unknown because `%3` is.
        bb.0 > bb.2: `J2_jumpt` in `bb.0` is not decided, so any successor may follow.
        bb.0 > bb.1: `J2_jumpt` in `bb.0` is not decided, so any successor may follow.
    "#]],
    );
}
