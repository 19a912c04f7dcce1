//! AArch64, x86 and RISC-V: hovers, Compact, overlays and the verifier.

use expect_test::{Expect, expect};
use passlens_base::trace::{Language, Snapshot};
use passlens_engine::{Invocation, Tool, explain, overlay, run_tool};
use passlens_isa::Target;
use passlens_lit::regex::Regex;
use passlens_syntax::listing::Listing;

fn snapshot(text: &str) -> Snapshot {
    passlens_targets::install();
    Snapshot { language: Language::Mir, text: text.into(), instructions: vec![] }
}

/// For each instruction: what Compact shows, what it does, and what each operand means.
fn check_hovers(triple: &str, instructions: &str, expected: Expect) {
    let mut told = String::new();
    for instruction in instructions.lines().map(str::trim) {
        let code = snapshot(&format!("bb.0:\n  {instruction}\n"));
        let listing = Listing::new(&code);
        let shown: Vec<_> = listing.visible_tokens(1).map(|it| listing.text_of(it)).collect();
        told += &format!("{}\n", shown.join(" ").replace(" ,", ","));
        let details = explain(Some(triple), &code, 1, None).unwrap().details;
        let of_operands = details.iter().filter(|detail| detail.starts_with("Operand"));
        details[..1].iter().chain(of_operands).for_each(|detail| told += &format!("  {detail}\n"));
    }
    expected.assert_eq(&told);
}

fn hover(triple: &str, instruction: &str, operand: u16) -> String {
    let code = snapshot(&format!("bb.0:\n  {instruction}\n"));
    explain(Some(triple), &code, 1, Some(operand)).unwrap().details.join(" ")
}

#[test]
fn aarch64_is_explained() {
    let instructions = "$w0 = CSINCWr $wzr, $wzr, 11, implicit $nzcv
        $x0 = SUBSXri $x0, 1, 0, implicit-def dead $nzcv
        $x0 = ADDXri $x0, 1, 12
        $x0 = EORXrs $x0, $x1, 131
        $x0 = ADDXrx $x0, $w1, 50
        $w0 = ANDWri $w0, 7
        $x0 = UBFMXri $x0, 61, 60
        $q0 = LDRQui $x0, 3
        early-clobber $sp = STPXpre $fp, $lr, $sp, -2
        $w0 = LDRSHWroW $x0, $w1, 1, 1
        $q0_q1 = LD2Twov8h $x0
        $q0 = nofpexcept FMLAv4i32_indexed $q0, $q1, $q2, 3, implicit $fpcr
        $q0 = UMULLv8i8_v8i16 $d0, $d1
        $d0 = FMOVDi 112
        %0:_(s32) = G_UDIV %1, %2";
    check_hovers(
        "aarch64",
        instructions,
        expect![[r#"
        $w0 = CSINCWr $wzr, $wzr, 11, implicit $nzcv
          Gives the first source if the condition holds, and otherwise the second plus one. With zero registers, it is `cset` of the opposite condition.
          Operand 3: The first source is taken on `lt`: signed less (N differs from V).
        $x0 = SUBSXri $x0, 1
          Subtracts, and sets the flags. With the zero register as its result, it is `cmp`.
          Operand 3: The constant before it is not shifted.
        $x0 = ADDXri $x0, 1, 12
          Adds.
          Operand 3: The constant before it is shifted left: `lsl #12`.
        $x0 = EORXrs $x0, $x1, 131
          Exclusive or. The second source is shifted first.
          Operand 3: The register before it is shifted right, with its sign: `asr #3`.
        $x0 = ADDXrx $x0, $w1, 50
          Adds. The second source is extended and shifted first.
          Operand 3: Of the register before it, 32 bits are extended with their sign (`sxtw`), and then shifted left by 2.
        $w0 = ANDWri $w0, 7
          Keeps the bits that both sources have.
          Operand 2: This encodes the mask `0xff`.
        $x0 = UBFMXri $x0, 61, 60
          Moves a field of bits, and clears the rest. Shifts by a constant and `uxtb` are forms of it.
          Operand 2: The source is rotated right by 61. With the next operand, this is `lsl #3`.
          Operand 3: The field ends at bit 60 of the source. With the operand before, this is `lsl #3`.
        $q0 = LDRQui $x0, 3
          Loads a register. A narrow value is extended with zeros. The offset is unsigned, and counts in units of the access.
          Operand 2: The offset: 48 bytes.
        early-clobber $sp = STPXpre $fp, $lr, $sp, -2
          Stores two registers to adjacent places. It first adds the offset to the base register.
          Operand 4: The base register moves by -16 bytes.
        $w0 = LDRSHWroW $x0, $w1, 1, 1
          Loads a narrow value, and extends its sign. The offset is a register.
          Operand 3: The index is extended with its sign.
          Operand 4: The index counts in units of the access.
        $q0_q1 = LD2Twov8h $x0
          Loads structures of 2 elements, and deals the elements out to 2 consecutive registers. Its vectors have 8 lane(s) of 16 bits.
        $q0 = FMLAv4i32_indexed $q0, $q1, $q2, 3
          Adds a product to the first source, or takes it off, with one rounding. One lane of the last source serves for all.
          Operand 4: Lane 3 of the register before it is read.
        $q0 = UMULLv8i8_v8i16 $d0, $d1
          Multiplies into lanes of twice the width, unsigned. It goes from lanes of 8 bits to lanes of 16.
        $d0 = FMOVDi 112
          Moves bits to or from a floating-point register, or sets one to a constant.
          Operand 1: This encodes 1.0.
        %0 :_ ( s32 ) = G_UDIV %1, %2
          Integer division or its remainder, unsigned.
    "#]],
    );
}

#[test]
fn x86_is_explained() {
    let instructions = "$eax = MOV32rm $rdi, 4, $rcx, -8, $noreg
        $rax = MOV64rm $noreg, 1, $noreg, 40, $fs
        $rax = LEA64r $rip, 1, $noreg, @table, $noreg
        $eax = ADD32ri $eax, 1, implicit-def dead $eflags
        $al = SETCCr 12, implicit $eflags
        $xmm0 = PSHUFDri $xmm0, 78
        $ymm0 = nofpexcept VFMADD231PSYr $ymm0, $ymm1, $ymm2, implicit $mxcsr";
    check_hovers(
        "x86_64",
        instructions,
        expect![[r#"
        $eax = MOV32rm $rdi, 4, $rcx, -8
          Copies a value. It works on 32 bits. A source is in memory.
          Operand 2: The scale, by which the index is multiplied in `[$rdi + 4*$rcx - 8]`.
          Operand 4: The displacement, a constant that is added in `[$rdi + 4*$rcx - 8]`.
        $rax = MOV64rm $noreg, 40, $fs
          Copies a value. It works on 64 bits. A source is in memory.
          Operand 2: The scale, by which the index is multiplied in `$fs:[40]`.
          Operand 4: The displacement, a constant that is added in `$fs:[40]`.
        $rax = LEA64r $rip, @table
          Computes an address, and gives it as a number. It touches neither memory nor the flags.
          Operand 2: The scale, by which the index is multiplied in `[$rip + @table]`.
        $eax = ADD32ri $eax, 1
          Adds. It works on 32 bits.
        $al = SETCCr 12, implicit $eflags
          Gives 1 if the flags meet the condition, and otherwise 0.
          Operand 1: The condition `l`: signed less (SF differs from OF).
        $xmm0 = PSHUFDri $xmm0, 78
          Picks lanes, by a constant or by the indexes in a vector.
          Operand 2: In each four lanes, it picks lanes 2, 3, 0 and 1.
        $ymm0 = VFMADD231PSYr $ymm0, $ymm1, $ymm2
          Multiplies and adds or subtracts, with one rounding. `N` negates the product. The second source is multiplied by the third, and the first is the addend. It works on 256 bits.
    "#]],
    );
    let index = hover("i686", "$eax = MOV32rm %stack.0, 8, $ecx, 0, $noreg", 3);
    assert!(index.starts_with("The index, which is scaled and added in `[%stack.0 + 8*$ecx]`."));
}

#[test]
fn risc_v_is_explained() {
    let instructions = "$x15 = PseudoVSETVLI $x12, 87, implicit-def $vl, implicit-def $vtype
        $v8m2 = PseudoVADD_VX_M2 undef $v8m2, $v8m2, $x15, $noreg, 6, 1, implicit $vl, implicit $vtype
        $v8m2 = PseudoVWMUL_VV_M1_MASK $v8m2, $v2, $v3, $v0, -1, 4, 2
        $f10_f = nofpexcept FADD_S $f10_f, $f15_f, 7, implicit $frm
        $x10 = FCVT_WU_D $f10_d, 1
        $x10 = LHU $x2, 12";
    check_hovers(
        "riscv64",
        instructions,
        expect![[r#"
        $x15 = PseudoVSETVLI $x12, 87, implicit-def $vl, implicit-def $vtype
          Sets the vector type and the number of lanes in use, and gives that number.
          Operand 2: The vector type: lanes of 32 bits in half a register (`mf2`). Lanes past the length may be overwritten (`ta`). Masked-off lanes keep their values (`mu`).
        $v8m2 = PseudoVADD_VX_M2 $v8m2, $x15, 6, 1
          Adds lanes. One source is a scalar. It is for groups of 2 registers (`m2`).
          Operand 5: The lanes have 64 bits.
          Operand 6: The policy. Lanes past the length may be overwritten (`ta`). Masked-off lanes keep their values (`mu`).
        $v8m2 = PseudoVWMUL_VV_M1_MASK $v8m2, $v2, $v3, $v0, -1, 4, 2
          Multiplies lanes. The result's lanes are twice as wide. It is for one register (`m1`). It works only on the lanes that `$v0` enables.
          Operand 5: It asks for as many lanes as there are (VLMAX).
          Operand 6: The lanes have 16 bits.
          Operand 7: The policy. Lanes past the length keep their values (`tu`). Masked-off lanes may be overwritten (`ma`).
        $f10_f = FADD_S $f10_f, $f15_f
          Floating-point arithmetic, on 32 bits.
          Operand 3: It rounds as `$frm` says (`dyn`).
        $x10 = FCVT_WU_D $f10_d, 1
          Converts a float of 64 bits to an unsigned 32-bit integer.
          Operand 2: It rounds towards zero (`rtz`).
        $x10 = LHU $x2, 12
          Loads 16 bits, and extends them with zeros.
          Operand 2: The offset: 12 bytes.
    "#]],
    );
    assert!(hover("riscv32", "$x10 = ADDI $x18, 0", 1).starts_with("In assembly: `s2`."));
}

#[test]
fn every_row_of_a_guide_has_a_pattern_and_names_only_tables_that_it_has() {
    passlens_targets::install();
    let decoders = ["value", "hex", "logical", "float", "bytes", "bitfield", "address"];
    for guide in Target::all().map(Target::guide) {
        for row in guide.lines().filter(|row| !row.starts_with("== ")) {
            let (pattern, text) = row.split_once(' ').unwrap_or((row, ""));
            assert!(Regex::new(pattern.as_bytes(), false).is_ok(), "{row}");
            for how in text.split('{').skip(1).filter_map(|rest| rest.split([' ', '}']).next()) {
                assert!(decoders.contains(&how) || guide.contains(&format!("== {how}\n")), "{row}");
            }
        }
    }
}

#[test]
fn compact_keeps_operands_of_arm_that_look_like_an_address_of_x86() {
    let listing =
        Listing::new(&snapshot("bb.0:\n  $q0, $r0 = VLD1q8wb_register $r0, 8, $r1, 14, $noreg\n"));
    let shown: String = listing.visible_tokens(1).map(|it| listing.text_of(it)).collect();
    assert_eq!(shown, "$q0,$r0=VLD1q8wb_register$r0,8,$r1");
}

#[test]
fn writing_a_w_register_writes_its_x_register() {
    let file = include_str!("../../../testdata/cases/subreg-liveness.mir");
    let body = snapshot(file.split("body: |\n").nth(1).unwrap().trim_end_matches("...\n"));
    for triple in [Some("aarch64"), None] {
        let facts = overlay(triple, &body).unwrap();
        let at = |line: usize| facts[line].as_ref().unwrap();
        assert_eq!(at(0).live, ["$x1"]);
        assert_eq!(at(3).reaching, [("$x0".into(), vec![2]), ("$x1".into(), vec![0])]);
        assert_eq!(at(5).reaching[0], ("$w2".into(), vec![4]));
    }
}

/// The first message of the built-in `llc`, without the instruction.
fn complaint(triple: &str, body: &str) -> String {
    passlens_targets::install();
    let text =
        format!("---\nname: f\nbody: |\n  bb.0:\n    {}\n...\n", body.replace("; ", "\n    "));
    let args = [&format!("-mtriple={triple}"), "-x=mir", "-run-pass=none"];
    let run = run_tool(&Invocation::new(Tool::Llc, &args), &text, false);
    let message = run.diagnostics.first().map_or("", |diagnostic| &diagnostic.message);
    message.trim_start_matches("Bad machine code: ").split(", in `").next().unwrap().into()
}

/// `llc` 22 refuses each of those that have a message.
#[test]
fn the_verifier_knows_each_targets_rules() {
    let cases = [
        ("aarch64", "$x0 = LDRXui $x0, 4095", ""),
        ("aarch64", "$x0 = LDRXui $x0, 4096", "the offset has to be from 0 to 4095"),
        ("aarch64", "$x0 = ADDXri $xzr, 1, 0", "operand 1 has to be of class `gpr64sp`"),
        (
            "arm64-apple-ios",
            "renamable $x18 = COPY $x0",
            "operand 0 is reserved, and so cannot be `renamable`",
        ),
        ("aarch64-linux", "renamable $x18 = COPY $x0", ""),
        (
            "aarch64",
            "%0:_(s32) = COPY $w0; %1:_(s64) = G_ADD %0, %0",
            "operand 1 differs in its type from an earlier one",
        ),
        (
            "aarch64",
            "%0:_(s32) = COPY $w0; %1:_(s16) = G_ZEXT %0",
            "the result has to be wider than the source",
        ),
        (
            "aarch64",
            "%0:_(p0) = COPY $x0; %1:_(s32) = G_LOAD %0 :: (load (s64))",
            "the access is wider than the value",
        ),
        ("aarch64", "%0:_(s32) = COPY $w0; %1:_(<2 x s32>) = G_BUILD_VECTOR %0, %0", ""),
        (
            "aarch64",
            "%0:_(s32) = COPY $w0; %1:_(<4 x s16>) = G_BUILD_VECTOR %0, %0",
            "it makes a vector of its lanes",
        ),
        (
            "aarch64",
            "%0:_(s32) = COPY $w0; %1:_(<2 x s32>) = G_MERGE_VALUES %0, %0",
            "it takes no vectors",
        ),
        (
            "aarch64",
            "%0:_(s32) = COPY $w0; %1:_(<2 x s32>) = G_CONCAT_VECTORS %0, %0",
            "it joins two vectors or more",
        ),
        (
            "aarch64",
            "%0:gpr(s32) = COPY $w0; $w0 = ADDWrr %0, %0",
            "operand 1 has to be of class `gpr32`",
        ),
        ("aarch64", "ADJCALLSTACKUP 0, 0, implicit-def $sp, implicit $sp", "no call frame is open"),
        (
            "x86_64",
            "$eax = MOV32rm $rax, 3, $rbx, 0, $noreg",
            "the scale of an index is 1, 2, 4 or 8",
        ),
        (
            "x86_64",
            "$eax = MOV32rm $eax, 1, $noreg, 0, $noreg",
            "operand 1 has to be of class `gr64`",
        ),
        ("i686", "$eax = MOV32rm $eax, 1, $noreg, 0, $noreg", ""),
        ("x86_64", "RETQ $eax", "LLVM 22 does not have the opcode `RETQ`"),
        ("riscv64", "$x1 = SLLI $x1, 32", ""),
        ("riscv32", "$x1 = SLLI $x1, 32", "operand 2 has to be from 0 to 31"),
    ];
    for (triple, body, expected) in cases {
        assert_eq!(complaint(triple, body), expected, "{triple}: {body}");
    }
}

#[test]
fn what_llc_writes_and_cannot_read_is_printed_back() {
    passlens_targets::install();
    let body = "bb.0:\n  frame-setup CFI_INSTRUCTION def_cfa_offset <mcsymbol >64
  CFI_INSTRUCTION <unserializable cfi directive>\n";
    let pasted = body.replace('\n', " \n");
    let (function, complaints) = passlens_mir::read_body(&pasted, Target::from_triple("aarch64"));
    assert_eq!((&*passlens_mir::snapshot(&function).text, complaints), (body, vec![]));
    let (function, _) = passlens_mir::read_body("bb.0.two words (align 4):\n", None);
    assert_eq!(function[function.blocks()[0]].name.as_deref(), Some("two words"));
}

#[test]
fn a_function_with_an_opcode_of_another_release_does_not_pass_as_verified() {
    passlens_targets::install();
    let args = ["-mtriple=x86_64", "-x=mir", "-run-pass=none", "-verify-machineinstrs"];
    let text = "---\nname: f\nbody: |\n  bb.0:\n    RETQ $eax\n...\n";
    let run = run_tool(&Invocation::new(Tool::Llc, &args), text, false);
    assert!(run.unsupported.is_some_and(|cause| cause.contains("`RETQ`")));
}
