use passlens_base::trace::Language;

use passlens_syntax::listing::{LineKind, Listing, Role, TokenKind};

const DUMP: &str = "\
# Machine code for function f: NoPHIs, TracksLiveness
Jump Tables:
%jump-table.0: %bb.2 %bb.3 %bb.2

0B\tbb.0 (%ir-block.3):
\t  successors: %bb.2(0x60000000), %bb.1(0x20000000); %bb.2(75.00%), %bb.1(25.00%)
\t  liveins: $r0
16B\t  undef %4.dsub_0:qpr = COPY %3:dpr, debug-location !34; s.c:3:48
32B\t  t2Bcc %bb.2, 10, killed $cpsr

48B\tbb.1.pick:
\t; predecessors: %bb.0
\t  successors: %bb.2(0x40000000), %bb.3(0x40000000); %bb.2(50.00%), %bb.3(50.00%)
64B\t  t2BR_JT %5:gpr, %6:rgpr, %jump-table.0
80B\tbb.2:
96B\t  tBL 14, $noreg, @g, <regmask $lr $d8 and 35 more...>, implicit-def dead $lr
112B\tbb.3:

# End machine code for function f.
";

const IR: &str = "\
define i32 @f(i32 %0, %struct.s* byval(%struct.s) %p) personality ptr @g {
  switch i32 %0, label %\"a b\" [
    i32 1, label %3
    i32 -2, label %3
  ]

\"a b\":                                            ; preds = %1
  %2 = invoke i32 @h(ptr blockaddress(@f, %3))
          to label %3 unwind label %cleanup, !dbg !7

; <label>:3:                                      ; preds = %1
  %4 = phi i32 [ 0, %1 ], [ %2, %\"a b\" ]
    #dbg_value(i32 %4, !26, !DIExpression(), !31)
  br i1 %c, label %3, label %cleanup, !prof !1 ; !{!\"branch_weights\", i32 3, i32 1}

cleanup:
  %c = landingpad { ptr, i32 }
          cleanup
  ret i32 %4
}
";

const THUMB: &str = "\
f:                                      @ @f
@ %bb.0:                                @ %entry
\t.loc\t0 3 48 prologue_end             @ s.c:3:48
\tit\teq
\tbxeq\tlr
.LBB0_1:
\tbhi\t.LBB0_5
@ %bb.2:
\ttbb\t[pc, r2]
@ %bb.3:
.LJTI0_0:
\t.byte\t(.LBB0_4-(.LCPI0_0+4))/2
\t.byte\t(.LBB0_6-(.LCPI0_0+4))/2
.LBB0_4:
\tbl\tabort
.LBB0_5:
\tpop\t{r4, pc}
.LBB0_6:
\tb\t.LBB0_1
.Lfunc_end0:
";

fn edges(language: Language, text: &str) -> Vec<String> {
    passlens_targets::install();
    let listing = Listing::read(language, text);
    let describe = |edge: &passlens_syntax::listing::Edge| {
        let mut words = vec![format!("{}>{}", listing.label(edge.from), listing.label(edge.to))];
        words.extend(edge.condition.clone());
        words.extend(edge.probability.map(|share| share.to_string()));
        words.join(" ")
    };
    listing.edges.iter().map(describe).collect()
}

/// What Compact shows of one instruction, with a space between all tokens.
fn compact(instruction: &str) -> String {
    passlens_targets::install();
    let listing = Listing::read(Language::MachineDump, &format!("bb.0:\n  {instruction}"));
    let words: Vec<_> = listing.visible_tokens(1).map(|token| listing.text_of(token)).collect();
    words.join(" ").replace(" ,", ",")
}

fn names(listing: &Listing, line: u32, role: Role) -> Vec<&str> {
    listing.symbols_of(line, role).map(|symbol| &*listing.symbols[symbol].name).collect()
}

#[test]
fn a_dump_has_named_and_weighted_edges() {
    let expected =
        ["bb.0>bb.2 ge 0.75", "bb.0>bb.1 lt 0.25", "bb.1>bb.2 [0, 2] 0.5", "bb.1>bb.3 [1] 0.5"];
    assert_eq!(edges(Language::MachineDump, DUMP), expected);
}

#[test]
fn the_oldest_mir_has_edges_and_physical_registers() {
    let text = "bb.0.entry:\n  successors: %bb.1.less(16), %bb.2.exit(48)\n  liveins: %edi\n\
                  JG_1 %bb.2.exit, implicit %eflags\nbb.1.less:\n  %0 = COPY %edi\nbb.2.exit:\n";
    assert_eq!(edges(Language::Mir, text), ["bb.0>bb.1 le 0.25", "bb.0>bb.2 g 0.75"]);
    let listing = Listing::read(Language::Mir, text);
    let kinds: Vec<_> = listing.tokens(5).iter().map(|token| token.kind).collect();
    assert_eq!(kinds, [TokenKind::Value, TokenKind::Plain, TokenKind::Opcode, TokenKind::Register]);
}

#[test]
fn a_phi_names_no_branch_and_a_landing_pad_is_unwound_to() {
    let text = "bb.0:\n  successors: %bb.1, %bb.2\n  %1:gpr = PHI %0, %bb.1\n  B %bb.1\n\
                bb.1:\nbb.2 (landing-pad):\n";
    assert_eq!(edges(Language::Mir, text), ["bb.0>bb.1", "bb.0>bb.2 unwind"]);
}

#[test]
fn operands_are_numbered_with_definitions_first() {
    passlens_targets::install();
    let text = "bb.0:\n  %1:gpr, dead $r2 = nsw OP %0.ssub_0(tied-def 0), 4, implicit-def $cpsr";
    let listing = Listing::read(Language::Mir, text);
    assert_eq!(listing.opcode(1), Some("OP"));
    assert_eq!(names(&listing, 1, Role::Def), ["%1", "$r2", "$cpsr"]);
    assert_eq!(names(&listing, 1, Role::Use), ["%0"]);
    let named = listing.tokens(1).iter().filter(|token| token.symbol.is_some());
    assert_eq!(named.filter_map(|token| token.operand).collect::<Vec<_>>(), [0, 1, 2, 4]);
}

#[test]
fn compact_hides_defaults_and_nothing_else() {
    let cases = [
        ("$r0 = t2ADDri killed renamable $r1, 14, 14, $noreg, $noreg", "$r0 = t2ADDri $r1, 14"),
        ("$r0 = t2ADDri $r1, 1, 0, $cpsr, def $cpsr", "$r0 = t2ADDri $r1, 1, 0, $cpsr, def $cpsr"),
        ("%r0 = t2MOVi 14, 14, _, _", "%r0 = t2MOVi 14"),
        ("tBL 14 /* CC::al */, $noreg, @g, <regmask $lr $d8>", "tBL @g, < regmask >"),
        ("$q0 = MVE_VADDi32 $q1, $q2, 0, $noreg, $noreg, undef $q0", "$q0 = MVE_VADDi32 $q1, $q2"),
        ("$vpr = MVE_VCTP32 $r3, 1, $vpr, $noreg", "$vpr = MVE_VCTP32 $r3, 1, $vpr, $noreg"),
        ("%2 = ADD_R %0:gpr, %1:gpr, 0", "%2 = ADD_R %0, %1"),
        (
            "MOV32mi $rdi, 14, $noreg, debug-location !3 :: (store (s32)); a.c:1:2",
            "MOV32mi $rdi, 14, $noreg",
        ),
        ("BUNDLE implicit $r0 :: (store (s32) into %ir.p) {", "BUNDLE implicit $r0 {"),
        ("INLINEASM &\"a; b, c\", 1", "INLINEASM &\"a; b, c\", 1"),
        ("DBG_VALUE $r0, $noreg", ""),
    ];
    for (instruction, expected) in cases {
        assert_eq!(compact(instruction), expected);
    }
}

#[test]
fn ir_edges_come_from_terminators_over_several_lines() {
    let expected = [
        "1>\"a b\" default",
        "1>3 1, -2",
        "\"a b\">3",
        "\"a b\">cleanup unwind",
        "3>3 true 0.75",
        "3>cleanup false 0.25",
    ];
    assert_eq!(edges(Language::Ir, IR), expected);
}

#[test]
fn ir_tells_values_from_blocks_and_types() {
    let listing = Listing::read(Language::Ir, IR);
    assert_eq!(names(&listing, 0, Role::Def), ["%0", "%p"]);
    assert_eq!(names(&listing, 11, Role::Use), ["1", "%2", "\"a b\""]);
    assert_eq!(listing.blocks_by_symbol()(listing.tokens(11)[7].symbol.unwrap()), Some(0));
    assert_eq!(listing.line(12).kind, LineKind::Debug);
    assert_eq!(listing.line(17).kind, LineKind::Continuation);
    assert_eq!(listing.debug_location(8), Some("!7"));
}

#[test]
fn a_fragment_shows_a_repeated_exit_once() {
    let text = "; Preheader:\n  br label %l\n\n; Loop:\nl:\n  br i1 %c, label %l, label %x\n\n\
                ; Exit blocks\nx:\n  br label %unseen\n\nx:\n  br label %unseen\n";
    assert!(Listing::read(Language::Ir, text).is_fragment);
    assert_eq!(edges(Language::Ir, text), ["entry>l", "l>l true", "l>x false"]);
}

#[test]
fn assembly_edges_follow_branches_tables_and_falling_through() {
    let expected = [
        "bb.0>.LBB0_1",
        ".LBB0_1>.LBB0_5 bhi",
        ".LBB0_1>bb.2",
        "bb.2>.LBB0_4",
        "bb.2>.LBB0_6",
        ".LBB0_6>.LBB0_1",
    ];
    assert_eq!(edges(Language::Assembly, THUMB), expected);
}

#[test]
fn source_locations_come_from_comments_and_directives() {
    passlens_targets::install();
    for (language, text, line) in [(Language::MachineDump, DUMP, 7), (Language::Assembly, THUMB, 4)]
    {
        let listing = Listing::read(language, text);
        let location = listing.source_location(line).unwrap();
        assert_eq!((location.file, location.line, location.column), (Some("s.c"), 3, 48));
    }
}

#[test]
fn tokens_cover_any_text_in_order() {
    passlens_targets::install();
    let mut random = fastrand::Rng::with_seed(1);
    let pieces: Vec<_> = [DUMP, IR, THUMB, "é \" /* ; :: , = { < \r\n"]
        .map(|it| it.split_inclusive([' ', '.', ',', ':', '\n']))
        .into_iter()
        .flatten()
        .collect();
    for _ in 0..400 {
        let mut next = random.usize(..pieces.len());
        let mut piece = || {
            next = if random.u8(..6) == 0 { random.usize(..pieces.len()) } else { next + 1 };
            pieces[next % pieces.len()]
        };
        let text: String = (0..80).map(|_| piece()).collect();
        for language in [Language::Ir, Language::MachineDump, Language::Assembly] {
            let listing = Listing::read(language, &text);
            for line in listing.line_numbers() {
                let words = listing.tokens(line).iter().map(|token| listing.text_of(token));
                let dense = |text: &str| text.split_ascii_whitespace().collect::<String>();
                assert_eq!(dense(&words.collect::<String>()), dense(listing.line_text(line)));
                listing.source_location(line);
            }
        }
    }
}

#[test]
fn no_flag_is_taken_for_the_opcode() {
    passlens_targets::install();
    for flag in passlens_syntax::words::mir::InstFlag::WORDS.iter().chain(&["lr-split"]) {
        let listing = Listing::read(Language::Mir, &format!("bb.0:\n  %1:gpr = {flag} COPY %0"));
        assert_eq!(listing.opcode(1), Some("COPY"), "{flag}");
    }
}

#[test]
fn numbers_types_and_labels_are_those_of_the_ir_reader() {
    let operand_tokens = |rest: &str| {
        let listing = Listing::read(Language::Ir, &format!("ret {rest}"));
        let tokens = listing.tokens(0)[1..].iter();
        tokens.map(|token| (listing.text_of(token).to_owned(), token.kind)).collect::<Vec<_>>()
    };
    for number in ["1.0e+00", "1.5E+3", "0x1.8p+3", "+1.0", "-inf", "+snan(0x1)", "f0x3F800000"] {
        assert_eq!(operand_tokens(number), [(number.to_owned(), TokenKind::Immediate)]);
    }
    assert_eq!(operand_tokens("b8"), [("b8".to_owned(), TokenKind::Type)]);
    assert_eq!(edges(Language::Ir, "a:\n  br label %-b\n-b:\n  ret void\n"), ["a>-b"]);
}

#[test]
fn a_sign_in_a_sum_of_assembly_is_an_operator() {
    let listing = Listing::read(Language::Assembly, "\t.long\ttable+4, table+info");
    let words: Vec<_> = listing.tokens(0).iter().map(|token| listing.text_of(token)).collect();
    assert_eq!(words, [".long", "table", "+", "4", ",", "table", "+", "info"]);
}
