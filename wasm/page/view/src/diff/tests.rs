use expect_test::{Expect, expect};
use fastrand::Rng;
use passlens_base::trace::{InstId, Snapshot};

use crate::testing::{Program, ir, mir};
use crate::{Change, Counts, Diff, DiffOptions, LineView, Row, RowRange, Selection, Side};

const ALL: RowRange = RowRange { start: 0, end: u32::MAX };

fn check(before: &Snapshot, after: &Snapshot, expected: &Expect) {
    expected.assert_eq(&Diff::new(before, after, DiffOptions::default()).to_text());
}

fn counts(before: &Snapshot, after: &Snapshot, options: DiffOptions) -> Counts {
    Diff::new(before, after, options).counts()
}

fn changed_text(line: &LineView) -> String {
    line.spans.iter().filter(|span| span.changed).map(|span| span.text.as_str()).collect()
}

fn line_of(row: &Row, side: Side) -> Option<&LineView> {
    if side == Side::Before { row.before.as_ref() } else { row.after.as_ref() }
}

#[test]
fn removing_a_numbered_value_changes_one_line() {
    let before =
        ir("define i32 @f(i32 %0) {\n  %2 = add i32 %0, 1\n  %3 = add i32 %0, 2\n  br label %4\n\
                     4:\n  %5 = add i32 %3, 2, !dbg !9\n  ret i32 %5\n}\n");
    let after = ir("define i32 @f(i32 %0) {\n  %2 = add i32 %0, 2\n  br label %3\n\
                    3:\n  %4 = add i32 %2, 2, !dbg !8\n  ret i32 %4\n}\n");
    let expected = Counts { removed: 1, renumbered: 5, ..Counts::default() };
    assert_eq!(counts(&before, &after, DiffOptions::default()), expected);
    let strict = DiffOptions { strict: true, ..DiffOptions::default() };
    assert_eq!(
        counts(&before, &after, strict),
        Counts { removed: 1, changed: 5, ..Counts::default() }
    );
    let diff = Diff::new(&before, &after, DiffOptions::default());
    assert_eq!(diff.mentions(Side::Before, "%3").counterpart.as_deref(), Some("%2"));
    assert_eq!(diff.mentions(Side::Before, "%2").counterpart, None);
}

#[test]
fn the_same_number_for_another_value_is_a_change() {
    let before = ir("define i32 @f(i32 %0) {\n  %2 = mul i32 %0, 3\n  ret i32 %2\n}\n");
    let after = ir(
        "define i32 @f(i32 %0) {\n  %2 = call i32 @g()\n  %3 = mul i32 %0, 3\n  ret i32 %2\n}\n",
    );
    check(
        &before,
        &after,
        &expect![[r#"
          define i32 @f(i32 %0) {
        +   %2 = call i32 @g()
            %3 = mul i32 %0, 3
        -   ret i32 %2
        +   ret i32 %2
          }
    "#]],
    );
}

#[test]
fn a_coalesced_register_changes_where_its_name_does() {
    let before = mir("bb.0:\n  %5:gpr = ADD $r0, 1\n  %6:gpr = COPY %5\n  STORE %6\n");
    let after = mir("bb.0:\n  %6:gpr = ADD $r0, 1\n  STORE %6\n");
    check(
        &before,
        &after,
        &expect![[r#"
          bb.0:
        -   %5:gpr = ADD $r0, 1
        +   %6:gpr = ADD $r0, 1
        -   %6:gpr = COPY %5
            STORE %6
    "#]],
    );
}

#[test]
fn hidden_parts_and_the_order_of_live_ins_are_told_apart() {
    let before =
        mir("bb.0:\n  liveins: $r0, $r1\n  $r0 = tMOVr $r1, 14, $noreg\n  DBG_VALUE $r0\n");
    let after = mir("bb.0:\n  liveins: $r1, $r0\n  $r0 = tMOVr killed $r1, 14, $noreg\n");
    let compact = DiffOptions::default();
    assert_eq!(
        counts(&before, &after, compact),
        Counts { hidden: 2, renumbered: 1, ..Counts::default() }
    );
    let whole = DiffOptions { compact: false, strict: true, ..compact };
    assert_eq!(
        counts(&before, &after, whole),
        Counts { changed: 2, removed: 1, ..Counts::default() }
    );
    check(
        &before,
        &after,
        &expect![[r#"
          bb.0:
            liveins: $r1, $r0
        ~   $r0 = tMOVr $r1
    "#]],
    );
}

#[test]
fn hoisted_code_moves_and_its_blocks_stay() {
    let code = "  %a = add i32 %x, 1\n  %b = add i32 %x, 2\n  %c = add i32 %x, 3\n";
    let text = |top: &str, body: &str| {
        ir(&format!(
            "define void @f(i32 %x) {{\ntop:\n{top}  br label %body\nbody:\n{body}  br label %body\n}}\n"
        ))
    };
    check(
        &text("", code),
        &text(code, ""),
        &expect![[r#"
          define void @f(i32 %x) {
          top:
        >   %a = add i32 %x, 1
        >   %b = add i32 %x, 2
        >   %c = add i32 %x, 3
            br label %body
          body:
        <   %a = add i32 %x, 1
        <   %b = add i32 %x, 2
        <   %c = add i32 %x, 3
            br label %body
          }
    "#]],
    );
}

#[test]
fn a_split_block_gains_only_its_new_lines() {
    let before = mir("bb.0:\n  $r0 = A 1\n  $r1 = B 2\n  NOP\n  RET\n");
    let after = mir(
        "bb.0:\n  successors: %bb.1\n  $r0 = A 1\n  $r3 = C 7\nbb.1:\n  $r1 = B 2\n  NOP\n  RET\n",
    );
    check(
        &before,
        &after,
        &expect![[r#"
          bb.0:
        +   successors: %bb.1
            $r0 = A 1
        +   $r3 = C 7
        + bb.1:
            $r1 = B 2
            NOP
            RET
    "#]],
    );
}

#[test]
fn ids_pair_lines_that_look_nothing_alike() {
    let with_ids = |text, ids: [u32; 2]| {
        let instructions =
            [None].into_iter().chain(ids.map(|id| Some(InstId::from_u32(id)))).collect();
        Snapshot { instructions, ..mir(text) }
    };
    let before = with_ids("bb.0:\n  %1 = SUB %0, 4\n  CMP %1, 0\n", [7, 8]);
    let after = with_ids("bb.0:\n  $r9 = OTHER\n  CMP %1, 5\n", [7, 8]);
    let diff = Diff::new(&before, &after, DiffOptions::default());
    assert_eq!(diff.counts(), Counts { changed: 2, ..Counts::default() });
    assert_eq!(diff.find(&Selection::Instruction { id: InstId::from_u32(8) }), [2]);
    assert_eq!(changed_text(diff.rows(ALL)[2].after.as_ref().unwrap()), "5");
    assert_eq!(Diff::across_traces(&before, &after, DiffOptions::default()).counts().added, 1);
}

#[test]
fn a_fragment_has_not_lost_the_rest_of_its_function() {
    let whole = ir("define void @f() {\nfirst:\n  br label %top\ntop:\n  br label %l\n\
                    l:\n  call void @g()\n  br i1 %c, label %l, label %x\nx:\n  br label %y\ny:\n  ret void\n}\n");
    let fragment =
        ir("; Preheader:\ntop:\n  br label %l\n; Loop:\nl:\n  br i1 %c, label %l, label %x\n\
                       ; Exit blocks\nx:\n  br label %y\n");
    let expected = Counts { removed: 1, ..Counts::default() };
    assert_eq!(counts(&whole, &fragment, DiffOptions::default()), expected);
}

#[test]
fn long_unchanged_runs_fold() {
    let text = |last: u32| mir(&format!("bb.0:\n{}  RET {last}\n", "  NOP\n".repeat(20)));
    let outline = Diff::new(&text(1), &text(2), DiffOptions::default()).outline();
    assert_eq!(outline.folds, [RowRange { start: 0, end: 18 }]);
    assert_eq!(outline.changes, [RowRange { start: 21, end: 22 }]);
    check(
        &text(1),
        &text(2),
        &expect![[r#"
          ... 18 unchanged lines, then in bb.0
            NOP
            NOP
            NOP
        -   RET 1
        +   RET 2
    "#]],
    );
}

#[test]
fn symbols_are_drawn_as_readable_names_on_request() {
    let dump = |callee| {
        let text = format!(
            "# Machine code for function ?f@app@@YAHH@Z: NoPHIs\nbb.0:\n  CALL @{callee}, 1\n"
        );
        crate::testing::snapshot(passlens_base::trace::Language::MachineDump, &text)
    };
    let (before, after) = (dump("_Z1gi"), dump("_Z1gf"));
    let text = |readable| {
        Diff::new(&before, &after, DiffOptions { readable, ..DiffOptions::default() }).to_text()
    };
    assert!(text(false).contains("function ?f@app@@YAHH@Z: NoPHIs\n  bb.0:\n-   CALL @_Z1gi, 1\n"));
    assert_eq!(
        text(true),
        "  # Machine code for function app::f(int): NoPHIs\n  bb.0:\n\
         -   CALL @g(int), 1\n+   CALL @g(float), 1\n"
    );
}

#[test]
fn plain_texts_keep_their_blank_lines_and_comments() {
    let diff = Diff::of_texts(
        "# a\n\n  %r7 = COPY _\n",
        "# a\n\n  $r7 = COPY _\nnew\n",
        DiffOptions::default(),
    );
    assert_eq!(diff.to_text(), "  # a\n  \n-   %r7 = COPY _\n+   $r7 = COPY _\n+ new\n");
}

#[test]
fn renumbering_alone_is_never_a_change() {
    for seed in 0..200 {
        let program = Program::random(&mut Rng::with_seed(seed), 1 + seed as usize % 20);
        let counts = counts(&program.snapshot(0), &program.snapshot(3), DiffOptions::default());
        assert!(!counts.any_visible(), "seed {seed}: {counts:?}");
    }
}

#[test]
fn rows_show_every_line_once_and_in_order() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut program = Program::random(&mut random, 1 + seed as usize % 12);
        let before = program.snapshot(0);
        (0..random.usize(..8)).for_each(|_| program.mutate(&mut random));
        let after = program.snapshot(0);
        let options = DiffOptions { strict: true, ..DiffOptions::default() };
        let diff = Diff::new(&before, &after, options);
        let (rows, outline) = (diff.rows(ALL), diff.outline());
        assert_eq!(diff.counts().any_visible(), before != after, "seed {seed}");
        for (side, snapshot) in [(Side::Before, &before), (Side::After, &after)] {
            let text =
                |line: &LineView| line.spans.iter().map(|it| it.text.as_str()).collect::<String>();
            let drawn: Vec<_> =
                rows.iter().filter_map(|row| line_of(row, side)).map(text).collect();
            let lines = snapshot.text.lines().map(str::trim_end).filter(|line| !line.is_empty());
            assert_eq!(drawn, lines.collect::<Vec<_>>(), "seed {seed}");
        }
        for (index, row) in (0..).zip(&rows) {
            let is_folded =
                outline.folds.iter().any(|fold| (fold.start..fold.end).contains(&index));
            assert!(!is_folded || row.change == Change::Same, "seed {seed}");
            let back = row.other_end.and_then(|other| rows[other as usize].other_end);
            assert_eq!(back, (row.change == Change::Moved).then_some(index), "seed {seed}");
        }
    }
}

#[test]
fn a_block_beyond_a_loops_dump_may_be_renumbered() {
    let with_exit_to = |block: u32| {
        ir(&format!(
            "; Loop:\nl:\n  br i1 %c, label %l, label %out\n\n; Exit blocks\nout:\n  br label %{block}\n"
        ))
    };
    let counts = Diff::new(&with_exit_to(5), &with_exit_to(6), DiffOptions::default()).counts();
    assert_eq!((counts.changed, counts.renumbered), (0, 1));
}
