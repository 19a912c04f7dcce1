use expect_test::{Expect, expect};
use passlens_mir::{ReadOptions, read};

use crate::function;

fn check(triple: &str, instructions: &[&str], hovers: &Expect) {
    passlens_targets::install();
    let options = ReadOptions { triple: Some(triple.into()), ..ReadOptions::default() };
    let function = &read(&function(instructions), &options).0.functions[0];
    let mut text = String::new();
    for (inst, source) in function.all_insts().zip(instructions) {
        text += &format!("{source}\n");
        for index in 0..=function[inst].operands.len() {
            text.extend(
                passlens_targets::toolkit(function.target.unwrap())
                    .explain_operand(function, inst, index)
                    .map(|hover| format!("  {index}: {hover}\n")),
            );
        }
    }
    hovers.assert_eq(&text);
}

#[test]
fn lanai_operands() {
    let instructions = [
        "$r3 = SELECT $r0, $r7, 13, implicit $sr",
        "$r3 = ADD_R $r6, $r7, 0",
        "$r3 = LDW_RI $r6, 4, 128",
        "STB_RR $r3, $r6, $r7, 66",
        "$r3 = AND_I_HI $r6, 255",
        "$r3 = SA_I $r6, -3",
    ];
    check(
        "lanai",
        &instructions,
        &expect![[r#"
        $r3 = SELECT $r0, $r7, 13, implicit $sr
          1: The result when the condition holds. `r0` always reads as 0.
          2: The result when the condition fails.
          3: Condition `lt`: signed less than. It tests N and V.
          4: `sr` holds the flags: Z (zero), N (negative), V (overflow) and C (carry).
        $r3 = ADD_R $r6, $r7, 0
          3: Condition `t`: always.
        $r3 = LDW_RI $r6, 4, 128
          0: The value that is loaded.
          1: The base of the address.
          2: The offset; the ALU code after it says how it combines with the base.
          3: ALU code: the address is the base, which then becomes `base + offset`.
        STB_RR $r3, $r6, $r7, 66
          0: The value that is stored.
          1: The base of the address.
          2: The offset; the ALU code after it says how it combines with the base.
          3: ALU code: the base becomes `base - offset`, and that is the address.
        $r3 = AND_I_HI $r6, 255
          2: The upper half of the operand `0x00ffffff`.
        $r3 = SA_I $r6, -3
          2: Shifts right, copying the sign, by 3.
    "#]],
    );
}

#[test]
fn hexagon_operands() {
    let instructions = [
        "$r0 = L2_ploadrif_io $p0, $r29, 256",
        "$r0, $r1 = L2_loadri_pi $r1, 4",
        "S4_storeri_rr $r1, $r2, 2, $r3",
        "S2_storerh_io $r1, -2, $r3",
        "$r0 = C2_muxii $p0, 7, 9",
        "$r0 = S2_extractu $r1, 8, 16",
        "$r0 = A2_paddtnew $p1, $r1, $r2",
    ];
    check(
        "hexagon",
        &instructions,
        &expect![[r#"
        $r0 = L2_ploadrif_io $p0, $r29, 256
          1: The instruction runs only if this predicate is false.
          2: The base of the address. `r29` is the stack pointer.
          3: The offset, in bytes. The encoding holds 0 to 252, in steps of 4; this one takes a constant extender, an extra word in the packet.
        $r0, $r1 = L2_loadri_pi $r1, 4
          1: The incremented address.
          2: The address, before it is incremented.
          3: The increment, in bytes.
        S4_storeri_rr $r1, $r2, 2, $r3
          0: The base of the address.
          1: The index.
          2: How far the index is shifted left.
          3: The value that is stored.
        S2_storerh_io $r1, -2, $r3
          0: The base of the address.
          1: The offset, in bytes. The encoding holds -2048 to 2046, in steps of 2; this one fits.
          2: The value that is stored.
        $r0 = C2_muxii $p0, 7, 9
          1: The predicate that chooses.
          2: The result when the predicate is true. The encoding holds -128 to 127; this one fits.
          3: The result when the predicate is false.
        $r0 = S2_extractu $r1, 8, 16
          1: The source of the field.
          2: The field's width, in bits.
          3: The field's lowest bit.
        $r0 = A2_paddtnew $p1, $r1, $r2
          1: The instruction runs only if this predicate, as set in the same packet, is true.
    "#]],
    );
}
