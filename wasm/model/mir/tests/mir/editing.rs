use expect_test::expect;
use passlens_targets::arm::{class, op, reg};

use super::{THUMB, document, read_well};
use passlens_mir::{At, Function, Inst, Operand, Probability, print_inst, snapshot};

#[test]
fn the_builder_adds_what_the_opcode_declares() {
    passlens_targets::install();
    let mut function = Function::new("f", Some(passlens_targets::arm::TARGET));
    let block = function.add_block();
    let store = Inst::new(op::t2STR_POST).def(reg::R0).reg(reg::R1).reg(reg::R0).imm(4);
    let compare = Inst::new(op::t2CMPri).reg(reg::R0).imm(0);
    for inst in [store, compare] {
        function.insert(At::End(block), inst.imm(14).operand(Operand::NO_REG));
    }
    expect![[r#"
        bb.0:
          early-clobber $r0 = t2STR_POST $r1, $r0, 4, 14 /* CC::al */, $noreg
          t2CMPri $r0, 0, 14 /* CC::al */, $noreg, implicit-def $cpsr
    "#]]
    .assert_eq(&snapshot(&function).text);
    let store = &mut function[passlens_mir::InstId::from_u32(0)];
    store.remove_operand(1);
    assert_eq!(store.reg_operand(0).unwrap().tied_to, Some(1));
}

#[test]
fn uses_follow_direct_edits_and_removals() {
    let body = "bb.0:\n %0:gpr = IMPLICIT_DEF\n %1:gpr = COPY %0\n %2:gpr = COPY %0";
    let mut function = read_well(THUMB, &document(body)).functions.remove(0);
    let (insts, regs): (Vec<_>, Vec<_>) = function.all_insts().zip(function.vregs()).unzip();
    assert_eq!((function.def_of(regs[0]), function.uses_of(regs[0]).len()), (Some(insts[0]), 2));
    function[insts[2]].reg_operand_mut(1).unwrap().set_reg(regs[1]);
    assert_eq!(function.only_use_of(regs[0]).map(|it| it.inst), Some(insts[1]));
    function.remove(insts[2]);
    assert!(!function.is_used(regs[1]));
    assert_eq!(function.constrain_class(regs[0], class::tGPR), Some(class::tGPR));
    assert_eq!(print_inst(&function, insts[0]), "%0:tgpr = IMPLICIT_DEF");
}

#[test]
fn origins_skip_what_a_pass_made_and_dropped() {
    let mut function = read_well(THUMB, &document("bb.0:\n t2BTI")).functions.remove(0);
    let first = function.all_insts().next().unwrap();
    assert_eq!(function.take_origins(), []);
    let passing = function.replace(first, Inst::new(op::t2PAC));
    let last = function.replace(passing, Inst::new(op::t2AUT));
    let origins = function.take_origins();
    assert_eq!(origins, [passlens_base::trace::Origin { made: last, from: vec![first] }]);
}

#[test]
fn a_bundle_survives_the_loss_of_its_head() {
    let body = "bb.0:\n t2BTI\n BUNDLE {\n t2BTI\n t2BTI\n }";
    let mut function = read_well(THUMB, &document(body)).functions.remove(0);
    let insts: Vec<_> = function.all_insts().collect();
    function.remove(insts[1]);
    assert_eq!(snapshot(&function).text, "bb.0:\n  t2BTI\n  t2BTI {\n    t2BTI\n  }\n");
}

#[test]
fn merged_edges_add_their_probabilities() {
    let body = "bb.0:\n successors: %bb.1(1), %bb.2(1), %bb.3(2)\n bb.1:\n bb.2:\n bb.3:";
    let mut function = read_well(THUMB, &document(body)).functions.remove(0);
    let blocks = function.blocks().to_vec();
    function.replace_successor(blocks[0], blocks[1], blocks[2]);
    assert_eq!(function[blocks[0]].probabilities(), [Probability::ratio(1, 2); 2]);
    assert_eq!(function[blocks[1]].predecessors(), []);
}
