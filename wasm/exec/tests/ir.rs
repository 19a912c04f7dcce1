use passlens_base::trace::{Language, Snapshot};

use passlens_exec::{
    DifferenceKind, Effort, Input, Pair, Side, Stage, Surroundings, Verdict, Watch,
};

const ARM: &str = "thumbv8.1m.main-none-eabi";

fn pair(surroundings: &Surroundings, texts: [&str; 2]) -> Result<Pair, String> {
    let snapshots =
        texts.map(|it| Snapshot { language: Language::Ir, text: it.into(), instructions: vec![] });
    let [before, after] = snapshots.each_ref().map(|snapshot| Stage {
        name: "f",
        snapshot,
        storage: None,
        module: None,
    });
    Pair::new(surroundings, &before, &after)
}

/// Steps are parted by `;`, and the last one returns.
fn function(parameters: &str, steps: &str) -> String {
    passlens_targets::install();
    let ty = steps.rsplit_once("ret ").unwrap().1.rsplit_once(' ').map_or("void", |it| it.0);
    format!("define {ty} @f({parameters}) {{\n{}\n}}\n", steps.replace(';', "\n"))
}

/// What a function without parameters returns, or why its run shows nothing.
fn outcome_in(triple: &str, module: &str, steps: &str) -> String {
    let surroundings = Surroundings::new(Some(triple), module);
    let pair = pair(&surroundings, [&function("", steps); 2]).unwrap();
    let watch = pair.watch(&surroundings, &Input::default()).unwrap();
    let lanes = watch.sides[0].results.iter().flat_map(|it| &it.lanes).map(|it| &*it.text);
    watch.void.clone().unwrap_or_else(|| lanes.collect::<Vec<_>>().join(" "))
}

#[track_caller]
fn check(steps: &str, expected: &str) {
    assert_eq!(outcome_in(ARM, "", steps).replace("the first side ", ""), expected, "{steps}");
}

/// Whether the second may stand for the first.
fn refines(module: &str, parameters: &str, sides: [&str; 2]) -> bool {
    let surroundings = Surroundings::new(Some(ARM), module);
    let [before, after] = sides.map(|steps| function(parameters, steps));
    let pair = pair(&surroundings, [&before, &after]);
    match Verdict::of(&surroundings, pair, Effort::default()) {
        Verdict::CouldNotExecute { cause } | Verdict::Undecided { cause } => panic!("{cause}"),
        verdict => matches!(verdict, Verdict::NoDifference { .. }),
    }
}

#[test]
fn a_broken_flag_makes_poison() {
    passlens_targets::install();
    for (operation, expected) in [
        ("add nsw i8 127, 1", "?"),
        ("add nuw i8 127, 1", "-128"),
        ("sub nuw i8 1, 2", "?"),
        ("mul nsw i8 -64, 2", "-128"),
        ("mul nsw i8 64, 2", "?"),
        ("shl i8 1, 8", "?"),
        ("shl nsw i8 64, 1", "?"),
        ("lshr exact i8 3, 1", "?"),
        ("sdiv exact i8 -6, 2", "-3"),
        ("or disjoint i8 3, 1", "?"),
        ("trunc nuw i16 256 to i8", "?"),
        ("zext nneg i4 -1 to i8", "?"),
        ("fptosi float 128.0 to i8", "?"),
        ("fptosi float -128.5 to i8", "-128"),
        ("call i8 @llvm.ctlz.i8(i8 0, i1 true)", "?"),
        ("extractelement <2 x i8> zeroinitializer, i32 2", "?"),
    ] {
        check(&format!("%r = {operation}; ret i8 %r"), expected);
    }
}

#[test]
fn poison_spreads_where_undef_does_not() {
    passlens_targets::install();
    check("%r = and i8 undef, 0; ret i8 %r", "0");
    check("%r = and i8 poison, 0; ret i8 %r", "?");
    check("%f = freeze i8 poison; %r = and i8 %f, 0; ret i8 %r", "0");
    check("%r = select i1 true, i8 1, i8 poison; ret i8 %r", "1");
    check("%r = add <2 x i8> <i8 1, i8 poison>, splat (i8 1); ret <2 x i8> %r", "2 ?");
}

#[test]
fn undefined_behaviour_ends_the_run() {
    passlens_targets::install();
    check("%r = udiv i8 1, 0; ret i8 %r", "divides by zero");
    check("%r = srem i8 -128, -1; ret i8 %r", "overflows a division");
    check("%r = load i8, ptr null; ret i8 %r", "goes through a null pointer");
    check(
        "%p = alloca i16, align 4; %r = load i32, ptr %p; ret i32 %r",
        "reads `%p`, outside the 2 bytes of its object",
    );
    check("call void @llvm.assume(i1 false); ret void", "assumes what is not so");
    check("br i1 undef, label %a, label %a; a: ret void", "branches on an undefined value");
    let wide = "%r = add <2 x i256> poison, poison; ret void";
    check(wide, "passlens has no semantics for a value of type `<2 x i256>`");
}

#[test]
fn a_flag_may_be_dropped_but_not_added() {
    passlens_targets::install();
    let [plain, flagged] = ["%r = add i8 %a, 1; ret i8 %r", "%r = add nsw i8 %a, 1; ret i8 %r"];
    assert!(refines("", "i8 %a", [flagged, plain]));
    assert!(!refines("", "i8 %a", [plain, flagged]));
}

#[test]
fn fast_math_may_reorder_but_not_miscompute() {
    passlens_targets::install();
    let sum = |flag, [x, y, z]: [&str; 3]| {
        format!("%s = fadd {flag} float %{x}, %{y}; %r = fadd {flag} float %s, %{z}; ret float %r")
    };
    let refines = |flag, order| {
        refines(
            "",
            "float %a, float %b, float %c",
            [&sum(flag, ["a", "b", "c"]), &sum(flag, order)],
        )
    };
    assert!(refines("fast", ["b", "c", "a"]));
    assert!(!refines("fast", ["b", "c", "b"]));
    assert!(!refines("", ["b", "c", "a"]));
}

#[test]
fn a_nan_has_no_one_payload_but_stays_a_nan() {
    passlens_targets::install();
    check("%n = fdiv float 0.0, 0.0; ret float %n", "?");
    check("%n = fdiv float 0.0, 0.0; %r = fcmp uno float %n, 1.0; ret i1 %r", "1");
    check("%n = fdiv nnan float 0.0, 0.0; %r = fcmp uno float %n, 1.0; ret i1 %r", "?");
}

#[test]
fn only_a_call_without_side_effects_may_go() {
    passlens_targets::install();
    let module = "declare i32 @pure(i32) nounwind willreturn memory(none)\ndeclare i32 @other(i32)";
    let twice = |g| format!("%x = call i32 @{g}(i32 %a); %y = call i32 @{g}(i32 %a); ret i32 %y");
    let once = |g| format!("%x = call i32 @{g}(i32 %a); ret i32 %x");
    assert!(refines(module, "i32 %a", [&twice("pure"), &once("pure")]));
    assert!(!refines(module, "i32 %a", [&twice("other"), &once("other")]));
}

#[test]
fn only_a_dereferenceable_argument_may_be_read_unasked() {
    passlens_targets::install();
    let sides = ["ret void", "%x = load i32, ptr %p, align 1; ret void"];
    assert!(refines("", "ptr dereferenceable(4) %p", sides));
    assert!(!refines("", "ptr dereferenceable(3) %p", sides));
}

#[test]
fn a_snapshot_gets_types_globals_and_byte_order_from_its_module() {
    passlens_targets::install();
    let module = "%in = type { i8, i16 }\n%out = type { i32, %in }\n\
                  @g = constant %out { i32 1, %in { i8 2, i16 772 } }";
    let steps = "%p = getelementptr %out, %out* @g, i32 0, i32 1, i32 1, !dbg !7; \
                 %q = bitcast i16* %p to <2 x i8>*; %r = load <2 x i8>, <2 x i8>* %q, align 1; \
                 ret <2 x i8> %r";
    assert_eq!(outcome_in(ARM, module, steps), "4 3");
    assert_eq!(outcome_in("lanai", module, steps), "3 4");
    assert_eq!(
        outcome_in("lanai", "", "%r = bitcast <2 x i8> <i8 1, i8 0> to i16; ret i16 %r"),
        "256"
    );
}

#[test]
fn values_have_the_names_of_the_snapshot_and_show_their_mask() {
    passlens_targets::install();
    let steps = "%1 = call <4 x i1> @llvm.arm.vctp32(i32 3); \
                 #dbg_value(i32 3, !4, !DIExpression(), !5); \
                 %7 = call <4 x i32> @llvm.masked.load.v4i32.p0v4i32(<4 x i32>* %p, i32 4, \
                 <4 x i1> %1, <4 x i32> undef) #3; ret void";
    let surroundings = Surroundings::new(Some(ARM), "");
    let pair = pair(&surroundings, [&function("<4 x i32>* %p", steps); 2]).unwrap();
    let moment = pair.moment(&surroundings, &pair.plain_input(), (Side::After, 2), 32).unwrap();
    assert_eq!(moment.values.iter().map(|it| &it.name).collect::<Vec<_>>(), ["%p", "%1", "%7"]);
    let active: Vec<_> = moment.values[2].lanes.iter().map(|lane| lane.active).collect();
    assert_eq!(active, [true, true, true, false]);
}

#[test]
fn a_run_declines_what_it_does_not_understand() {
    let plain = function("", "ret i8 0");
    let grouped = plain.replace("() {", "() #0 {");
    let module = format!("{grouped}attributes #0 = {{ shiny(very) }}");
    let refusal = pair(&Surroundings::new(Some(ARM), &module), [&grouped; 2]).err().unwrap();
    assert!(refusal.contains("`shiny(very)`"), "{refusal}");
    assert!(outcome_in(ARM, "", "%a = add shiny i8 1, 2; ret i8 %a").contains("the flag `shiny`"));
}

fn verdict(module: &str, parameters: &str, sides: [&str; 2]) -> (Verdict, Option<Watch>) {
    let texts = sides.map(|steps| function(parameters, steps));
    let surroundings = Surroundings::new(Some(ARM), module);
    let pair = || pair(&surroundings, [&texts[0], &texts[1]]);
    let verdict = Verdict::of(&surroundings, pair(), Effort::default());
    let Verdict::Differs(found) = &verdict else { return (verdict, None) };
    let watch = pair().unwrap().watch(&surroundings, &found.input).unwrap();
    (verdict, Some(watch))
}

#[test]
fn all_inputs_are_tried_where_they_have_few_bits() {
    let tried = |ty: &str| {
        let sides = [
            format!("%r = mul {ty} %a, 2; ret {ty} %r"),
            format!("%r = shl {ty} %a, 1; ret {ty} %r"),
        ];
        match verdict("", &format!("{ty} %a, ptr %unused"), [&sides[0], &sides[1]]).0 {
            Verdict::NoDifference { runs, exhaustive, .. } => exhaustive.then_some(runs),
            other => panic!("{other:?}"),
        }
    };
    // Each number, and poison.
    assert_eq!(tried("i8"), Some(257));
    assert_eq!(tried("i32"), None);
}

#[test]
fn a_counterexample_says_where_the_sides_part_and_can_be_run_again() {
    let side = |flag| {
        format!("%v = load i32, ptr %p; %s = add {flag} i32 %v, 5; %r = xor i32 %s, 1; ret i32 %r")
    };
    let (Verdict::Differs(found), Some(watch)) = verdict("", "ptr %p", [&side(""), &side("nsw")])
    else {
        panic!()
    };
    assert_eq!(found.difference.kind, DifferenceKind::Poison);
    assert!(
        found.given.iter().any(|it| it.starts_with("`%p` holds 0x7ffffff")),
        "{:?}",
        found.given
    );
    let after = found.parting[1].as_ref().unwrap();
    assert_eq!(
        (after.line, &*after.text, after.value.as_deref()),
        (2, "%s = add nsw i32 %v, 5", Some("poison"))
    );
    assert_eq!(watch.difference, Some(found.difference));
}

#[test]
fn a_pointer_into_another_argument_is_written_by_that() {
    let side = |result| {
        format!(
            "store i8 1, ptr %p; %n = getelementptr i8, ptr %q, i32 -4; store i8 2, ptr %n; %v = load i8, ptr %p; ret i8 {result}"
        )
    };
    let (Verdict::Differs(found), Some(watch)) =
        verdict("", "ptr %p, ptr %q", [&side("%v"), &side("1")])
    else {
        panic!()
    };
    assert_eq!(found.input.arguments[1], "%p + 4");
    assert_eq!(watch.difference, Some(found.difference));
}
