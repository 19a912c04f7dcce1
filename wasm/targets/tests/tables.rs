use passlens_isa::{Opcode, PhysReg, Subtarget, Target, op};
use passlens_targets::arm::{self, ArmSubtarget, Traits, class, reg, sub};
use passlens_targets::{aarch64, hexagon, lanai, x86};

#[test]
fn every_name_finds_its_id() {
    passlens_targets::install();
    for target in Target::all() {
        assert!(target.opcodes().all(|id| target.opcode(id.name()) == Some(id)));
        assert!(target.regs().all(|id| target.reg(id.name()) == Some(id)));
        assert!(target.classes().all(|id| target.class(id.name()) == Some(id)));
        assert!(target.sub_reg_indexes().all(|id| target.sub_reg_index(id.name()) == Some(id)));
        assert!(target.reg_masks().all(|id| target.reg_mask(id.name()) == Some(id)));
        assert_eq!(target.opcode("COPY"), Some(op::COPY));
        assert_eq!(target.opcode(""), None);
    }
    assert_eq!(lanai::TARGET.opcode("t2LoopEnd"), None);
    assert_ne!(lanai::TARGET.reg("r0"), arm::TARGET.reg("r0"));
}

#[test]
fn a_generic_opcode_leaves_its_registers_renamable() {
    for opcode in [op::COPY, op::INLINEASM] {
        assert!(!opcode.has_extra_def_constraints() && !opcode.has_extra_source_constraints());
    }
}

#[test]
fn a_target_renames_registers_unless_llvm_constrains_all_its_opcodes() {
    passlens_targets::install();
    for target in Target::all() {
        let mut own = target.opcodes().filter(|opcode| opcode.target().is_some());
        let is_any_free = own.any(|opcode| !opcode.has_extra_def_constraints());
        assert_eq!(target.architecture().renames_registers(), is_any_free, "{}", target.name());
    }
}

#[test]
fn triples_name_their_target() {
    passlens_targets::install();
    for triple in ["arm", "armebv7-linux", "armv7eb", "thumbv8.1m.main-none-eabi", "arm--"] {
        assert_eq!(Target::from_triple(triple), Some(arm::TARGET), "{triple}");
    }
    for triple in ["arm64-apple-ios", "arm64_32", "arm64e", "aarch64", "aarch64_be-linux"] {
        assert_eq!(Target::from_triple(triple), Some(aarch64::TARGET), "{triple}");
    }
    for triple in ["x86_64--", "x86_64h-apple-macosx", "amd64", "i386", "i686-pc-win32"] {
        assert_eq!(Target::from_triple(triple), Some(x86::TARGET), "{triple}");
    }
    for triple in ["", "amdgcn", "i286", "powerpc64le-linux"] {
        assert_eq!(Target::from_triple(triple), None, "{triple}");
    }
}

#[test]
fn opcodes_are_described() {
    passlens_targets::install();
    assert!(arm::op::t2LoopEnd.is_conditional_branch());
    assert_eq!(arm::op::tADDi8.size(), 2);
    assert_eq!(arm::op::tADDi8.operands()[2].tied_to(), Some(0));
    assert!(arm::op::tADDi8.operands()[1].is_optional_def());
    assert_eq!(arm::op::t2ADDri.first_predicate_operand(), Some(3));
    assert_eq!(arm::op::t2ADDri.operands()[0].class(), Some(class::rGPR));
    assert_eq!(lanai::op::SFSUB_F_RR.implicit_defs(), [lanai::reg::SR]);
    assert_eq!(hexagon::op::A2_combinew.operands()[0].class(), Some(hexagon::class::DoubleRegs));
}

#[test]
fn mve_traits_are_decoded() {
    passlens_targets::install();
    let add = Traits::of(arm::op::MVE_VADDi32);
    assert!(add.is_mve() && add.valid_for_tail_predication());
    assert_eq!(add.element_size_log2(), 2);
    assert_eq!(arm::vpred_operand(arm::op::MVE_VADDi32), Some(3));
    assert_eq!(arm::op::MVE_VADDi32.operands()[3].kind(), arm::VPRED_R);
    assert!(Traits::of(arm::op::MVE_VADDVu32no_acc).is_horizontal_reduction());
    assert!(Traits::of(arm::op::MVE_VMOVNi32th).retains_previous_half_element());
    assert!(!Traits::of(arm::op::MVE_VREV64_32).valid_for_tail_predication());
}

#[test]
fn overlap_is_sharing_a_unit() {
    passlens_targets::install();
    for target in Target::all() {
        for (a, b) in target.regs().flat_map(|a| target.regs().map(move |b| (a, b))) {
            let shared = a.units().iter().any(|unit| b.units().contains(unit));
            assert_eq!(a.overlaps(b), shared, "{a:?} {b:?}");
        }
    }
}

#[test]
fn parts_and_classes_relate() {
    passlens_targets::install();
    assert_eq!(reg::Q1.sub_reg(sub::dsub_1), Some(reg::D3));
    assert_eq!(sub::dsub_1.compose(sub::ssub_1), Some(sub::ssub_3));
    assert_eq!(class::GPR.common_sub_class(class::tGPR), Some(class::tGPR));
    assert_eq!(class::GPR.common_sub_class(class::SPR), None);
    assert_eq!(class::QPR_VFP2.with_sub_reg(sub::ssub_0), Some(class::QPR_VFP2));
    assert_eq!(class::QPR.with_sub_reg(sub::ssub_0), Some(class::MQPR));
    assert_eq!(class::QPR.matching_super_class(class::DPR_8, sub::dsub_0), Some(class::QPR_8));
    assert_eq!(class::QPR.matching_super_reg(reg::D2, sub::dsub_0), Some(reg::Q1));
    let aapcs = arm::TARGET.reg_mask("csr_aapcs").unwrap();
    assert!(aapcs.preserves(reg::S16) && aapcs.clobbers(reg::R0));
}

#[test]
fn foreign_ids_have_no_facts() {
    passlens_targets::install();
    let (opcode, register) = (Opcode::foreign(3).unwrap(), PhysReg::foreign(0).unwrap());
    assert_eq!((opcode.foreign_index(), opcode.name(), opcode.target()), (Some(3), "", None));
    assert!(opcode.flags().is_empty() && opcode.operands().is_empty());
    assert!(register.overlaps(register) && !class::GPR.contains(register));
    assert_eq!(Opcode::foreign(usize::MAX), None);
}

#[test]
fn features_imply_and_are_removed_with_what_needs_them() {
    passlens_targets::install();
    let mve = Subtarget::new("thumbv8.1m.main-none-eabi", "", "+mve.fp").unwrap();
    assert!(mve.has("mve") && mve.has("lob") && mve.is_thumb2() && !mve.has("neon"));
    assert!(mve.is_reserved(reg::Q8) && mve.is_reserved(reg::SP) && !mve.is_reserved(reg::Q7));
    let without = Subtarget::new("thumbv8.1m.main", "cortex-m55", "-mve,+nothing").unwrap();
    assert!(!without.has("mve.fp") && without.has("fullfp16"));
    assert_eq!(without.unknown_names(), ["+nothing"]);
    assert!(Subtarget::new("armv7-linux", "", "").unwrap().has("neon"));
    assert!(Subtarget::new("arm", "cortex-a8", "").unwrap().has("neon"));
    assert!(Subtarget::new("armv6m", "", "").unwrap().is_thumb1_only());
}
