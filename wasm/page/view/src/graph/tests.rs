use std::collections::BTreeSet;

use fastrand::Rng;
use passlens_base::trace::{Language, Snapshot};
use passlens_syntax::listing::Listing;

use crate::testing::{Program, ir, mir, snapshot};
use crate::{BlockLine, Change, Diff, DiffOptions, Folding, GraphOptions, GraphView, Shown, Side};

fn graph(before: &Snapshot, after: &Snapshot) -> GraphView {
    Diff::new(before, after, DiffOptions::default()).graph(GraphOptions::default()).unwrap()
}

fn edges(graph: &GraphView) -> Vec<String> {
    let label = |block: u32| {
        let block = &graph.blocks[block as usize];
        block.after.as_ref().or(block.before.as_ref()).map_or("", |facts| &facts.label)
    };
    graph
        .edges
        .iter()
        .map(|it| format!("{}>{} {:?}", label(it.from), label(it.to), it.change))
        .collect()
}

#[test]
fn a_rotated_loop_is_one_loop() {
    let before =
        ir("define void @f() {\ne:\n  br label %test\ntest:\n  br i1 %c, label %body, label %x\n\
                     body:\n  call void @g()\n  br label %test\nx:\n  ret void\n}\n");
    let after = ir(
        "define void @f() {\ne:\n  br label %body\nbody:\n  call void @g()\n  br i1 %c, label %body, label %x\n\
                    x:\n  ret void\n}\n",
    );
    let graph = graph(&before, &after);
    let changes: Vec<_> = graph.blocks.iter().map(|block| block.change).collect();
    assert_eq!(changes, [Change::Changed, Change::Changed, Change::Same, Change::Removed]);
    assert_eq!(
        graph.loops.iter().map(|it| (it.header, it.change)).collect::<Vec<_>>(),
        [(1, Change::Same)]
    );
    let exit = &graph.blocks[2];
    assert!(exit.y > graph.loops[0].y + graph.loops[0].height);
    assert_eq!(
        [&exit.before, &exit.after].map(|it| it.as_ref().unwrap().dominator),
        [Some(3), Some(1)]
    );
}

#[test]
fn an_inverted_branch_changes_its_edges() {
    let text = |branch| {
        mir(&format!(
            "bb.0:\n  successors: %bb.1(1), %bb.2(3)\n  t2Bcc {branch}\nbb.1:\n  A\nbb.2:\n  B\n"
        ))
    };
    let graph = graph(&text("%bb.1, 0"), &text("%bb.1, 1"));
    assert_eq!(edges(&graph), ["bb.0>bb.1 Changed", "bb.0>bb.2 Changed"]);
    assert_eq!(graph.edges[1].after.as_ref().unwrap().label, "eq 75%");
}

#[test]
fn assembly_has_the_edges_of_its_machine_code() {
    let machine = mir("bb.0:\n  successors: %bb.2\n  BL @g\nbb.1:\nbb.2 (landing-pad):\n  RET\n");
    let assembly =
        snapshot(Language::Assembly, "f:\n@ %bb.0:\n\tbl\tg\n@ %bb.1:\n.LBB0_2:\n\tbx\tlr\n");
    assert_eq!(edges(&graph(&machine, &assembly)), ["bb.0>.LBB0_2 Same"]);
}

#[test]
fn what_runs_before_the_entrys_label_is_part_of_the_entry() {
    let machine = mir("bb.0:\n  successors: %bb.1\n  BCTR8\nbb.1:\n  successors: %bb.1\n  BCTR8\n");
    for start in ["\taddis 2, 12, .TOC.-.Lfunc_gep1@ha\n", "$tmp1:\n$func_begin1 = $tmp1\n"] {
        let text = format!("f:\n{start}# %bb.0:\n\tbctr\n.LBB1_1:\n\tbctr\n");
        let graph = graph(&machine, &snapshot(Language::Assembly, &text));
        assert_eq!(graph.blocks.len(), 2);
        assert_eq!(edges(&graph), ["bb.0>.LBB1_1 Same", ".LBB1_1>.LBB1_1 Same"]);
    }
}

#[test]
fn a_block_without_a_label_is_part_of_the_one_before() {
    let machine = mir("bb.0:\n  successors: %bb.1, %bb.3\nbb.1:\n  successors: %bb.2\n\
                       bb.3:\n  successors: %bb.3\nbb.2:\n");
    let text = ")\n{\n\t@%p1 bra \t$L__BB0_3;\n\tbra.uni \t$L__BB0_2;\n\
                $L__BB0_3:\n\tbra.uni \t$L__BB0_3;\n$L__BB0_2:\n\tret;\n";
    let assembly = snapshot(Language::Assembly, text);
    let expected = ["bb.0>$L__BB0_3 Same", "bb.0>$L__BB0_2 Same", "$L__BB0_3>$L__BB0_3 Same"];
    assert_eq!(edges(&graph(&assembly, &assembly)), expected);

    let mut diff = Diff::new(&assembly, &assembly, DiffOptions::default());
    Side::BOTH.into_iter().for_each(|side| diff.set_machine_code(side, &machine));
    assert_eq!(edges(&diff.graph(GraphOptions::default()).unwrap()), expected);
}

#[test]
fn a_long_block_keeps_its_ends_and_its_changes() {
    let text = |middle| mir(&format!("bb.0:\n{0}  {middle}\n{0}  RET\n", "  NOP\n".repeat(40)));
    let diff = Diff::new(&text("MOV 1"), &text("MOV 23456789"), DiffOptions::default());
    let options = GraphOptions { max_lines: 6, max_columns: 10, ..GraphOptions::default() };
    let text = |line| match line {
        BlockLine::Line(line) => line.spans.iter().map(|span| span.text.as_str()).collect(),
        BlockLine::Skipped { count } => count.to_string(),
    };
    let lines: Vec<String> =
        diff.block_lines(0, Shown::Both, options).into_iter().map(text).collect();
    assert_eq!(lines, ["bb.0:", "40", "  MOV 1", "  MOV 234…", "40", "  RET"]);
}

#[test]
fn each_side_has_exactly_its_own_edges() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut program = Program::random(&mut random, 1 + seed as usize % 14);
        let before = program.snapshot(0);
        (0..random.usize(..6)).for_each(|_| program.mutate(&mut random));
        let after = program.snapshot(0);
        let graph = graph(&before, &after);
        for (is_after, snapshot) in [(false, &before), (true, &after)] {
            let listing = Listing::new(snapshot);
            let expected =
                listing.edges.iter().map(|it| [it.from, it.to].map(|it| listing.label(it)));
            let label = |block: u32| {
                let block = &graph.blocks[block as usize];
                if is_after { &block.after } else { &block.before }.as_ref().unwrap().label.as_str()
            };
            let drawn = graph
                .edges
                .iter()
                .filter(|it| if is_after { &it.after } else { &it.before }.is_some());
            let drawn: BTreeSet<_> = drawn.map(|it| [it.from, it.to].map(label)).collect();
            assert_eq!(drawn, expected.collect(), "seed {seed}");
        }
    }
}

#[test]
fn edges_that_leave_too_many_loops_are_refused() {
    let (depth, exits) = (24, 21_000);
    let block = |number: usize, targets: &[usize]| {
        let targets: Vec<_> = targets.iter().map(|target| format!("%bb.{target}")).collect();
        format!("bb.{number}:\n  successors: {}\n", targets.join(", "))
    };
    // Block 1 to `depth` are headers, and as many latches follow, the innermost first.
    let outside: Vec<_> = (2 * depth + 1..2 * depth + exits).collect();
    let mut text: String = (0..depth).map(|it| block(it, &[it + 1])).collect();
    text += &block(depth, &[&[depth + 1], &outside[..]].concat());
    text.extend((1..=depth).map(|it| block(depth + it, &[depth + it + 1, depth + 1 - it])));
    text.extend(outside.iter().map(|number| format!("bb.{number}:\n")));
    let snapshot =
        Snapshot { language: passlens_base::trace::Language::Mir, text, instructions: vec![] };
    let diff = Diff::new(&snapshot, &snapshot, DiffOptions::default());
    assert_eq!(diff.graph(GraphOptions::default()).err(), Some(crate::TooLarge::Graph));
}

/// Forty blocks in a row, with a loop from `b5` to `b7` and one from `b18` to `b30`.
fn long_row(changed_callee: &str) -> Snapshot {
    let block = |at: usize| {
        let callee = if at == 20 { changed_callee } else { "g" };
        let branch = match at {
            7 => "i1 %c, label %b5, label %b8".to_owned(),
            30 => "i1 %c, label %b18, label %b31".to_owned(),
            _ => format!("label %b{}", at + 1),
        };
        format!("b{at}:\n  call void @{callee}(i32 {at})\n  br {branch}\n")
    };
    ir(&format!(
        "define void @f() {{\n{}b39:\n  ret void\n}}\n",
        (0..39).map(block).collect::<String>()
    ))
}

fn folds_of(folding: &Folding) -> (Vec<(u32, usize, Option<u32>)>, GraphView) {
    let diff = Diff::new(&long_row("g"), &long_row("h"), DiffOptions::default());
    let graph = diff.folded_graph(GraphOptions::default(), folding).unwrap();
    (graph.folds.iter().map(|it| (it.blocks[0], it.blocks.len(), it.header)).collect(), graph)
}

#[test]
fn regions_far_from_a_change_fold_within_their_loop() {
    let (folds, graph) = folds_of(&Folding { unchanged: true, ..Folding::default() });
    assert_eq!(folds, [(0, 18, None), (18, 10, None), (31, 9, None)]);
    assert_eq!(graph.loops.iter().map(|it| it.header).collect::<Vec<_>>(), [18]);
    let ends: Vec<_> = graph.edges.iter().map(|it| (it.from, it.to)).collect();
    assert_eq!(ends, [(17, 18), (18, 19), (19, 20), (20, 21), (21, 22), (30, 31)]);
}

#[test]
fn a_region_opens_and_a_loop_folds_on_request() {
    let (folds, graph) =
        folds_of(&Folding { unchanged: true, opened: vec![3], loops: vec![5, 18] });
    assert_eq!(folds, [(5, 3, Some(5)), (18, 13, Some(18)), (31, 9, None)]);
    assert_eq!(graph.loops, []);
}

#[test]
fn any_folding_keeps_each_block_in_one_box_and_boxes_apart() {
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let mut some = || (0..rng.usize(..4)).map(|_| [3, 5, 18, 25, 35][rng.usize(..5)]).collect();
        let (_, graph) =
            folds_of(&Folding { loops: some(), opened: some(), unchanged: seed % 2 == 0 });
        let boxes: BTreeSet<_> = graph.blocks.iter().map(|it| [it.x as i32, it.y as i32]).collect();
        let hidden: usize = graph.folds.iter().map(|it| it.blocks.len() - 1).sum();
        assert_eq!(boxes.len(), graph.blocks.len() - hidden, "seed {seed}");
    }
}
