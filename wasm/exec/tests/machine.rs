use passlens_base::trace::{Language, Snapshot};

use passlens_exec::{Effort, Input, Pair, Side, Stage, Surroundings, Verdict};

const MVE: &str = "thumbv8.1m.main-none-eabi";

fn pair(surroundings: &Surroundings, bodies: [&str; 2]) -> Result<Pair, String> {
    let snapshots = bodies.map(|text| Snapshot {
        language: Language::Mir,
        text: text.into(),
        instructions: vec![],
    });
    let [before, after] = snapshots.each_ref().map(|snapshot| Stage {
        name: "f",
        snapshot,
        storage: None,
        module: None,
    });
    Pair::new(surroundings, &before, &after)
}

/// The verdict on `body` against itself with one edit, in a line.
fn verdict(triple: &str, body: &str, (old, new): (&str, &str)) -> String {
    passlens_targets::install();
    assert!(body.contains(old));
    let surroundings = Surroundings::new(Some(triple), "");
    let pair = pair(&surroundings, [body, &body.replacen(old, new, 1)]);
    match Verdict::of(&surroundings, pair, Effort { runs: 80, fuel: 2000 }) {
        Verdict::NoDifference { unreached, .. } => format!("same, without {:?}", unreached[0]),
        Verdict::Differs(found) => {
            let passlens_exec::Difference { subject, before, after, .. } = found.difference;
            format!("{}: {subject}: {before} / {after}", found.input.arguments.join(" "))
        }
        Verdict::CouldNotExecute { cause } | Verdict::Undecided { cause } => cause,
    }
}

const WIDENED: &str = "
bb.0:
  liveins: $w0, $q0
  %0:gpr32 = COPY $w0
  %1:gpr32 = ORRWrs $wzr, %0, 0
  %2:gpr64 = SUBREG_TO_REG 0, %1, %subreg.sub_32
  $x0 = COPY %2
  RET_ReallyLR implicit $x0
";

#[test]
fn only_a_real_write_clears_the_upper_half_of_a_register() {
    let edit = |new| verdict("aarch64", WIDENED, ("ORRWrs $wzr, %0, 0", new));
    assert_eq!(edit("ADDWri %0, 0, 0"), "same, without []");
    assert!(edit("COPY %0").contains("the result in `$x0`"), "{}", edit("COPY %0"));
}

const TWO_KEYS: &str = "
bb.0:
  liveins: $w0, $w1
  dead $wzr = SUBSWri $w0, 1234, 0, implicit-def $nzcv
  Bcc 1, %bb.3, implicit $nzcv
bb.1:
  liveins: $w1
  dead $wzr = SUBSWri $w1, 777, 0, implicit-def $nzcv
  Bcc 1, %bb.3, implicit $nzcv
bb.2:
  $w0 = MOVZWi 5, 0
  RET_ReallyLR implicit $w0
bb.3:
  $w0 = MOVZWi 0, 0
  RET_ReallyLR implicit $w0
";

#[test]
fn a_block_behind_two_constants_is_reached() {
    passlens_targets::install();
    let surroundings = Surroundings::new(Some("aarch64"), "");
    let pair = pair(&surroundings, [TWO_KEYS, &TWO_KEYS.replace("MOVZWi 5", "MOVZWi 6")]);
    let Verdict::Differs(found) = Verdict::of(&surroundings, pair, Effort::default()) else {
        panic!("the edit was not found");
    };
    assert_eq!(found.input.arguments, ["1234", "777"]);
}

#[test]
fn counts_that_come_from_a_structure_are_made_small() {
    let body = "
bb.0:
  liveins: $x0, $x1
  $w2 = LDRHHui $x0, 1
  CBZW $w2, %bb.2
bb.1:
  liveins: $x1, $w2
  $w3 = LDRWui $x1, 64
  $w3 = ADDWri $w3, 3, 0
  STRWui $w3, $x1, 64
  $w2 = SUBSWri $w2, 1, 0, implicit-def $nzcv
  Bcc 1, %bb.1, implicit $nzcv
bb.2:
  RET_ReallyLR
";
    passlens_targets::install();
    let surroundings = Surroundings::new(Some("aarch64"), "");
    let pair = pair(&surroundings, [body, &body.replace("$w3, 3", "$w3, 4")]);
    let Verdict::Differs(found) = Verdict::of(&surroundings, pair, Effort { runs: 4, fuel: 200 })
    else {
        panic!("the edit was not found");
    };
    assert!(found.given[0].starts_with("`$x0` holds"), "{:?}", found.given);
}

#[test]
fn a_register_is_owed_to_the_caller_only_once_the_prologue_is_there() {
    let body = "
bb.0:
  liveins: $w0
  CBZW $w0, %bb.2
bb.1:
  $w19 = MOVZWi 1, 0
bb.2:
  RET_ReallyLR
";
    let hoist = ("CBZW", "$w19 = MOVZWi 1, 0\n  CBZW");
    assert_eq!(verdict("aarch64", body, hoist), "same, without []");
    let lost = verdict("aarch64", &body.replace("$w19", "$w9"), hoist);
    assert!(lost.contains("the caller's `$x19`"), "{lost}");
}

#[test]
fn what_a_new_prologue_saves_has_to_come_back() {
    let writes = "$x19 = MOVZXi 1, 0\n  $x20 = MOVZXi 2, 0";
    let body = format!("bb.0:\n  {writes}\n  RET_ReallyLR\n");
    let with_frame = |saved: &str| {
        let frame = format!(
            "$sp = frame-setup STPXpre {saved}, $sp, -2\n  {writes}\n  $sp, $x19, $x20 = LDPXpost $sp, 2"
        );
        verdict("aarch64", &body, (writes, &frame))
    };
    assert_eq!(with_frame("$x19, $x20"), "same, without []");
    assert!(with_frame("$x20, $x19").contains("the caller's `$x19`"));
}

#[test]
fn the_lower_piece_of_an_address_counts() {
    let body = "
bb.0:
  $x0 = ADRP target-flags(aarch64-page) @g
  $x0 = ADDXri $x0, target-flags(aarch64-pageoff, aarch64-nc) @g, 0
  RET_ReallyLR implicit $x0
";
    assert!(verdict("aarch64", body, ("ADDXri", "SUBXri")).contains("the result in `$x0`"));
}

#[test]
fn the_profiler_pops_what_is_pushed_for_it() {
    let body = r#"
bb.0:
  liveins: $lr
  BL_PUSHLR $lr, &"\01__gnu_mcount_nc", csr_aapcs, implicit-def $lr
  BX_RET 14, $noreg
"#;
    let expand = ("BL_PUSHLR $lr,", "$sp = STMDB_UPD $sp, 14, $noreg, $lr\n  BL");
    assert_eq!(verdict("armv7", body, expand), "same, without []");
}

#[test]
fn a_call_of_outlined_code_proves_nothing() {
    let body = "
bb.0:
  $w0 = MOVZWi 1, 0
  TCRETURNdi @OUTLINED_FUNCTION_0, 0, implicit $w0
";
    assert!(verdict("aarch64", body, ("Wi 1", "Wi 2")).contains("the outliner"));
}

#[test]
fn sve_and_sme_are_refused_by_name() {
    let edit =
        |new: &str| verdict("aarch64", WIDENED, ("$x0 = COPY", &format!("{new}\n  $x0 = COPY")));
    assert_eq!(edit("$z1 = ADD_ZZZ_S $z0, $z0"), "passlens has no semantics for SVE (`ADD_ZZZ_S`)");
    assert_eq!(edit("$x1 = RDVLI_XI 1"), "passlens has no semantics for SVE (`RDVLI_XI`)");
    assert_eq!(edit("ZERO_M 255"), "passlens has no semantics for SME (`ZERO_M`)");
}

#[test]
fn a_function_has_to_put_back_its_return_address() {
    let body = "
bb.0:
  liveins: $lr
  $sp = STRXpre $lr, $sp, -16
  BL @g, csr_aarch64_aapcs, implicit-def $lr
  $sp, $lr = LDRXpost $sp, 16
  RET $lr
";
    let found = verdict("aarch64", body, ("$sp, $lr = LDR", "$sp, $x9 = LDR"));
    assert!(found.ends_with("the caller's `$lr`: is kept / is lost"), "{found}");
}

#[test]
fn generic_opcodes_run_on_any_target() {
    for (triple, register, leave) in
        [("aarch64", "$w0", "RET_ReallyLR"), ("armv7a", "$r0", "BX_RET 14, $noreg,")]
    {
        let body = format!(
            "
bb.0:
  liveins: {register}
  %0:_(s32) = COPY {register}
  %1:_(s8) = G_TRUNC %0
  %2:_(s32) = G_SEXT %1
  {register} = COPY %2
  {leave} implicit {register}
"
        );
        let edit = |new| verdict(triple, &body, ("G_SEXT %1", new));
        assert_eq!(edit("G_SEXT_INREG %0, 8"), "same, without []");
        assert!(edit("G_ZEXT %1").contains("the result in"));
        assert!(edit("G_ANYEXT %1").contains("the result in"));
    }
}

#[test]
fn a_tail_call_of_a_routine_gives_its_result() {
    let remainder = "%2:_(s64) = G_FREM %0, %1\n  $d0 = COPY %2\n  RET_ReallyLR implicit $d0";
    let body = format!(
        "bb.0:\n  liveins: $d0, $d1\n  %0:_(s64) = COPY $d0\n  %1:_(s64) = COPY $d1\n  {remainder}\n"
    );
    let call = |name| {
        let call = format!("TCRETURNdi &{name}, 0, csr_aarch64_aapcs, implicit $d0, implicit $d1");
        verdict("aarch64", &body, (remainder, &call))
    };
    assert_eq!(call("fmod"), "same, without []");
    assert!(call("fmin").contains("the result in `$d0`"));
}

#[test]
fn memset_takes_its_byte_in_a_narrow_register() {
    let fill = "G_MEMSET %0, %1, %2, 0 :: (store (s8))";
    let body = format!(
        "bb.0:\n  liveins: $x0, $w1\n  %0:_(p0) = COPY $x0\n  %3:_(s32) = COPY $w1\n  \
         %1:_(s8) = G_TRUNC %3\n  %2:_(s64) = G_CONSTANT i64 5\n  {fill}\n  RET_ReallyLR\n"
    );
    let call = |size| {
        let call = format!(
            "$x2 = MOVi64imm {size}\n  \
             BL &memset, csr_aarch64_aapcs, implicit $x0, implicit $w1, implicit $x2"
        );
        verdict("aarch64", &body, (fill, &call))
    };
    assert_eq!(call(5), "same, without []");
    assert!(call(4).contains("the word at `$x0 + 4`"), "{}", call(4));
}

const PICK: &str = "
bb.0:
  liveins: $r6, $r7
  %0:gpr = SLI 20
  %1:gpr = SLI 10
  SFSUB_F_RR $r6, $r7, implicit-def $sr
  $rv = SELECT %1, %0, 13, implicit $sr
  RET implicit $rca, implicit $rv
";

#[test]
fn a_counterexample_is_shrunk() {
    let found = verdict("lanai", PICK, ("$r6, $r7, impl", "$r7, $r6, impl"));
    assert!(
        ["1 2: the result in `$rv`: 10 / 20", "2 1: the result in `$rv`: 20 / 10"]
            .contains(&&*found),
        "{found}"
    );
}

#[test]
fn an_undefined_value_may_be_refined_but_not_made() {
    assert_eq!(
        verdict("lanai", &PICK.replace("SLI 20", "IMPLICIT_DEF"), ("IMPLICIT_DEF", "SLI 3")),
        "same, without []"
    );
    assert!(
        verdict("lanai", PICK, ("SLI 20", "IMPLICIT_DEF")).contains("the result in `$rv`: 20 /")
    );
}

#[test]
fn an_instruction_without_semantics_is_named() {
    assert_eq!(
        verdict("lanai", PICK, ("%0:gpr = SLI 20", "BRR 4, 0, implicit $sr")),
        "passlens has no semantics for `BRR`"
    );
}

#[test]
fn an_endless_loop_proves_nothing() {
    let endless = "bb.0:\n  successors: %bb.0\n  BT %bb.0\n";
    assert!(
        verdict("lanai", endless, ("BT", "BT"))
            .starts_with("no run could be compared: the first side does not end")
    );
}

#[test]
fn blocks_that_no_run_reached_are_listed() {
    let body = "bb.0:\n  successors: %bb.2\n  BT %bb.2\nbb.1:\n  NOP\nbb.2:\n  RET implicit $rca\n";
    assert_eq!(verdict("lanai", body, ("NOP", "NOP")), "same, without [\"bb.1\"]");
}

#[test]
fn calls_are_compared_with_their_arguments() {
    let body = "bb.0:\n  liveins: $r6\n  $r7 = SLI 1\n  CALL @g, csr, implicit $r6, implicit $r7\n  RET implicit $rca\n";
    assert_eq!(verdict("lanai", body, ("SLI 1", "SLI 2")), "1: `$r7` in call 1, of `@g`: 1 / 2");
    assert_eq!(verdict("lanai", body, ("@g", "@h")), "1: call 1: `@g` / `@h`");
}

const COPY_LOOP: &str = "
bb.0:
  successors: %bb.1
  liveins: $r0, $r1, $r2
  $lr = MVE_DLSTP_32 $r2
bb.1:
  successors: %bb.1, %bb.2
  $r0, $q0 = MVE_VLDRWU32_post $r0, 16, 0, $noreg, $noreg
  $r1 = MVE_VSTRWU32_post $q0, $r1, 16, 0, $noreg, $noreg
  $lr = MVE_LETP $lr, %bb.1
bb.2:
  tBX_RET 14, $noreg
";

#[test]
fn a_buffer_ends_where_the_data_ends() {
    let found = verdict(MVE, COPY_LOOP, ("DLSTP_32", "DLSTP_64"));
    assert_eq!(
        found,
        "0x10000000 0x11000000 1: the byte at `$r0 + 4`, outside the data: is not touched / is read"
    );
}

#[test]
fn the_last_round_over_seven_elements_switches_one_lane_off() {
    passlens_targets::install();
    let surroundings = Surroundings::new(Some(MVE), "");
    let pair = pair(&surroundings, [COPY_LOOP; 2]).unwrap();
    let input = pair.plain_input();
    assert_eq!(input.arguments, ["0x10000000", "0x11000000", "7"]);
    assert_eq!(pair.watch(&surroundings, &input).unwrap().sides[1].lines.len(), 8);
    let active_after = |executed| -> Vec<bool> {
        let moment = pair.moment(&surroundings, &input, (Side::After, executed), 32).unwrap();
        let q0 = moment.values.into_iter().find(|value| value.name == "$q0").unwrap();
        q0.lanes.iter().map(|lane| lane.active).collect()
    };
    assert_eq!(active_after(2), [true; 4]);
    assert_eq!(active_after(5), [true, true, true, false]);
}

#[test]
fn a_bad_argument_is_named() {
    passlens_targets::install();
    let surroundings = Surroundings::new(Some("lanai"), "");
    let pair = pair(&surroundings, [PICK; 2]).unwrap();
    let fault = |first: &str| {
        let input = Input { arguments: vec![first.into(), "1".into()], ..Input::default() };
        pair.watch(&surroundings, &input).unwrap_err()
    };
    assert_eq!(fault("one"), "`$r6`: `one` is not a number.");
    assert_eq!(fault("4294967296"), "`$r6`: 4294967296 does not fit into 32 bits.");
}

#[test]
fn a_count_that_disagrees_with_the_elements_is_named_as_the_cause() {
    passlens_targets::install();
    let twice = COPY_LOOP
        .replace(
            "$lr = MVE_DLSTP_32 $r2",
            "$r2 = t2MOVi 2, 14, $noreg, $noreg\n  $lr = t2DoLoopStart $r2",
        )
        .replace("MVE_LETP", "t2LoopEndDec");
    let surroundings = Surroundings::new(Some(MVE), "");
    let pair = pair(
        &surroundings,
        [
            &twice,
            &twice.replace("t2DoLoopStart", "MVE_DLSTP_32").replace("t2LoopEndDec", "MVE_LETP"),
        ],
    )
    .unwrap();
    let hint = pair.watch(&surroundings, &pair.plain_input()).unwrap().difference.unwrap().hint;
    assert!(hint.unwrap().contains("element count of 2, and so a trip count of 1"));
}
