use passlens_isa::Subtarget;
use passlens_mir::{Function, InstId, Reg, print_inst, print_reg, read_body};
use passlens_targets::arm::reg::{CPSR, Q0, R0, R1, R7};

use passlens_analysis::*;

fn read(body: &str) -> Function {
    passlens_targets::install();
    let (function, diagnostics) = read_body(body, Some(passlens_targets::arm::TARGET));
    assert_eq!(diagnostics, []);
    function
}

fn thumb() -> Subtarget {
    Subtarget::new("thumbv8.1m.main", "", "+mve").unwrap()
}

fn nth(function: &Function, index: usize) -> InstId {
    function.all_insts().nth(index).unwrap()
}

fn names(function: &Function, regs: impl IntoIterator<Item = Reg>) -> String {
    regs.into_iter().map(|reg| print_reg(function, reg)).collect::<Vec<_>>().join(" ")
}

/// Half of `$q0` is written before the loop, and all of it is read in it.
const LOOP: &str = "
bb.0:
  successors: %bb.1
  $d0 = VMOVDRR $r2, $r3, 14, $noreg
  $r1 = t2MOVi 9, 14, $noreg, $noreg
bb.1:
  successors: %bb.1, %bb.2
  MVE_VSTRWU32 killed $q0, $r0, 0, 0, $noreg, $noreg
  $r1 = t2SUBri $r1, 1, 14, $noreg, def $cpsr
  t2Bcc %bb.1, 1, $cpsr
bb.2:
  $r2 = tMOVr $r1, 14, $noreg
  tBX_RET 14, $noreg
";

fn refreshed_loop() -> Function {
    let (mut function, subtarget) = (read(LOOP), thumb());
    let (reserved, blocks) = (Reserved::new(&function, &subtarget), function.blocks().to_vec());
    recompute_live_ins(&mut function, &reserved, &blocks);
    blocks.iter().for_each(|&block| recompute_flags(&mut function, &reserved, block));
    function
}

#[test]
fn writing_half_a_register_leaves_the_other_half_live() {
    let function = refreshed_loop();
    let budget = Budget::new(1000);
    let liveness = Liveness::new(&function, &budget).unwrap();
    let expected = ["$d1 $r0 $r2 $r3", "$q0 $r0 $r1", "$r1"];
    for (&block, expected) in function.blocks().iter().zip(expected) {
        assert_eq!(names(&function, liveness.on_entry(block)), expected);
        let listed = function[block].live_ins.iter().map(|live_in| live_in.reg.into());
        assert_eq!(names(&function, listed), expected);
    }
    let (_, after_subtraction) = liveness.after_each(function.blocks()[1]).unwrap().swap_remove(1);
    assert_eq!(names(&function, after_subtraction), "$cpsr $q0 $r0 $r1");
}

#[test]
fn flags_are_both_set_and_cleared() {
    let function = refreshed_loop();
    assert!(!function[nth(&function, 2)].kills(Q0));
    assert!(function[nth(&function, 4)].kills(CPSR));
    assert!(print_inst(&function, nth(&function, 5)).starts_with("dead $r2 = tMOVr killed $r1"));
}

#[test]
fn a_phi_reads_each_value_on_its_own_edge() {
    let function = read(
        "bb.0:\n  successors: %bb.1\n  %0:gpr = COPY $r0\n\
         bb.1:\n  successors: %bb.1\n  %1:gpr = PHI %0, %bb.0, %2, %bb.1\n  %2:gpr = COPY %1\n",
    );
    let budget = Budget::new(1000);
    let liveness = Liveness::new(&function, &budget).unwrap();
    let at_end = |block| names(&function, liveness.after_each(block).unwrap().pop().unwrap().1);
    assert_eq!(function.blocks().iter().map(|&it| at_end(it)).collect::<Vec<_>>(), ["%0", "%2"]);
    assert!(liveness.on_entry(function.blocks()[1]).is_empty());
}

#[test]
fn sources_are_found_for_each_part_and_round_the_loop() {
    let function = read(LOOP);
    let reads = Sources::new(&function, &Budget::new(1000)).of_block(function.blocks()[1]).unwrap();
    let inst = |index| Source::Inst(nth(&function, index));
    let of_store = [(Q0.into(), vec![Source::Entry, inst(0)]), (R0.into(), vec![Source::Entry])];
    assert_eq!(reads[0].1, of_store);
    assert_eq!(reads[1].1, [(R1.into(), vec![inst(1), inst(3)])]);
}

#[test]
fn a_call_is_the_source_of_what_it_clobbers() {
    let function = read(
        "bb.0:\n  tBL 14, $noreg, &f, csr_aapcs\n  $r1 = t2ADDrr $r0, $r4, 14, $noreg, $noreg",
    );
    let (_, reads) = Sources::new(&function, &Budget::new(1000))
        .of_block(function.blocks()[0])
        .unwrap()
        .swap_remove(1);
    let sources: Vec<_> = reads.into_iter().map(|(_, sources)| sources).collect();
    assert_eq!(sources, [[Source::Inst(nth(&function, 0))], [Source::Entry]]);
}

#[test]
fn the_unwinder_sets_what_a_landing_pad_reads_unless_a_call_keeps_it() {
    for call in ["", "tBL 14, $noreg, &f, csr_aapcs"] {
        let function = read(&format!(
            "bb.0:\n  successors: %bb.1\n  {call}\n  t2B %bb.1, 14, $noreg\n\
             bb.1 (landing-pad):\n  $r1 = t2ADDrr $r0, $r4, 14, $noreg, $noreg"
        ));
        let budget = Budget::new(1000);
        let liveness = Liveness::new(&function, &budget).unwrap();
        let (_, before_branch) = &liveness.after_each(function.blocks()[0]).unwrap()[0];
        assert_eq!(names(&function, before_branch.clone()), "$r4");
    }
}

#[test]
fn an_analysis_stops_at_the_end_of_its_budget() {
    let function = read(LOOP);
    assert!(Liveness::new(&function, &Budget::new(10)).is_err());
    assert!(Sources::new(&function, &Budget::new(2)).of_block(function.blocks()[1]).is_err());
}

#[test]
fn llvms_reaching_definitions_follow_the_live_in_lists() {
    let unlisted = read(LOOP);
    assert!(ReachingDefs::new(&unlisted).all_defs(nth(&unlisted, 3), R1).is_empty());

    let function = refreshed_loop();
    let defs = ReachingDefs::new(&function);
    let [first, subtraction, after] = [1, 3, 5].map(|index| nth(&function, index));
    assert_eq!(defs.all_defs(subtraction, R1), [first, subtraction].into());
    assert_eq!(defs.unique_def(subtraction, R1), None);
    assert_eq!(defs.unique_def(after, R1), Some(subtraction));
    assert_eq!(defs.all_uses(subtraction, R1), [subtraction, after].into());
}

#[test]
fn loops_come_in_llvms_orders() {
    let edges = ["%bb.1", "%bb.2", "%bb.2, %bb.3", "%bb.3, %bb.4", "%bb.1, %bb.5", "%bb.5"];
    let blocks =
        edges.iter().zip(0..).map(|(to, from)| format!("bb.{from}:\n  successors: {to}\n"));
    let function = read(&blocks.collect::<String>());
    let flow = Flow::new(&function);
    let headers = |order: Vec<LoopId>| -> Vec<_> {
        order.into_iter().map(|id| function[flow.header(id)].number).collect()
    };
    assert_eq!(headers(flow.loops_outer_first()), [1, 2, 3, 5]);
    assert_eq!(headers(flow.loops_inner_first()), [5, 2, 3, 1]);
    let last = flow.loops_inner_first()[0];
    assert_eq!(flow.preheader(&function, last), None);
    assert_eq!(flow.entering_block(&function, last), Some(function.blocks()[4]));
}

#[test]
fn the_frame_pointer_is_reserved_only_where_it_is_kept() {
    let (mut function, subtarget) = (read(LOOP), thumb());
    assert!(!Reserved::new(&function, &subtarget).contains(R7));
    function.attributes.set_if_absent("frame-pointer", "all");
    assert!(Reserved::new(&function, &subtarget).contains(R7));
}
