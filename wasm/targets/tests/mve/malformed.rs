//! Input that LLVM's pipeline never makes gets a reason or a refusal.

use fastrand::Rng;
use passlens_mir::{At, Function, Operand, Reg};
use passlens_targets::Toolkit;
use passlens_targets::arm::Arm;

use crate::Fixture;

fn refusal(fixture: &Fixture, damage: impl Fn(&mut Function)) -> String {
    let mut function = fixture.functions().swap_remove(0);
    damage(&mut function);
    fixture.run(&mut function).unwrap_err().0
}

#[test]
fn an_end_without_its_target_is_refused_with_its_line() {
    let fixture = Fixture::named("dot-product.mir");
    let line = 1 + fixture.text.lines().position(|line| line.contains("t2LoopEndDec")).unwrap();
    let cause = refusal(&fixture, |function| {
        let end = function.all_insts().find(|&it| function[it].opcode.name() == "t2LoopEndDec");
        function[end.unwrap()].operands[2] = Operand::Imm(2);
    });
    assert_eq!(cause, format!("`t2LoopEndDec` on line {line} needs a block as operand 2"));
}

#[test]
fn the_late_passes_refuse_virtual_registers() {
    for pass in ["=arm-mve-vpt ", "=arm-low-overhead-loops "] {
        let fixture = Fixture::named("opts-select.mir").edited("=arm-mve-vpt-opts ", pass);
        assert!(refusal(&fixture, |_| {}).contains("runs after register allocation"));
    }
}

#[test]
fn the_early_pass_refuses_a_counter_that_is_defined_twice() {
    let cause = refusal(&Fixture::named("opts-while.mir"), |function| {
        let old = function.all_insts().find(|&it| function[it].opcode.name() == "t2LoopDec");
        function.insert(At::After(old.unwrap()), function.duplicate(old.unwrap()));
    });
    assert!(
        cause.starts_with("`t2LoopDec` on line") && cause.ends_with("needs SSA form"),
        "{cause}"
    );
}

#[test]
fn blocks_are_not_formed_twice() {
    let fixture = Fixture::named("vpt-blocks.mir");
    let cause = refusal(&fixture, |function| drop(fixture.run(function)));
    assert!(cause.ends_with("is in a bundle already"), "{cause}");
}

fn damage(function: &mut Function, rng: &mut Rng) {
    let insts: Vec<_> = function.all_insts().collect();
    let blocks = function.blocks().to_vec();
    let [inst, other] = [(); 2].map(|()| insts[rng.usize(..insts.len())]);
    let [block, target] = [(); 2].map(|()| blocks[rng.usize(..blocks.len())]);
    let index = rng.usize(..function[inst].operands.len().max(1));
    let borrowed = rng.choice(&function[other].operands).cloned();
    match (rng.u8(..9), function[inst].operands.get_mut(index)) {
        (0, _) => function.remove(inst),
        (1, _) => function.move_inst(inst, At::Before(other)),
        (2, _) => drop(function.insert(At::After(other), function.duplicate(inst))),
        (3, _) => function.add_successor(block, target, None),
        (4, _) => drop(function.remove_successor(block, target)),
        (5, _) => function.set_inside_bundle(inst, true),
        (6, Some(Operand::Reg(operand))) => {
            operand.reg = borrowed.and_then(|it| it.reg()).unwrap_or(Reg::None);
        }
        (_, Some(Operand::Imm(value))) => *value = rng.choice([0, 1, 2, -1, i64::MIN]).unwrap(),
        (_, Some(Operand::Block(old))) => *old = target,
        (_, Some(operand)) => *operand = borrowed.unwrap_or(Operand::NO_REG),
        (_, None) => {}
    }
}

#[test]
fn damaged_functions_get_reasons_or_a_refusal() {
    let mut rng = Rng::with_seed(1);
    let (mut ran, mut refused) = (0, 0);
    for fixture in Fixture::all() {
        for whole in fixture.functions().iter().flat_map(|it| std::iter::repeat_n(it, 15)) {
            let mut function = whole.clone();
            (0..rng.u8(1..5)).for_each(|_| damage(&mut function, &mut rng));
            for inst in function.all_insts() {
                let hovers =
                    (0..10).filter_map(|index| Arm.explain_operand(&function, inst, index));
                hovers.for_each(|hover| assert!(hover.ends_with('.'), "{hover}"));
            }
            let Ok(reasons) = fixture.run(&mut function) else {
                refused += 1;
                continue;
            };
            ran += 1;
            for reason in reasons {
                assert!(reason.message.ends_with('.'), "{reason:?}");
            }
        }
    }
    assert!(ran > refused && refused > 0, "{ran} ran, and {refused} were refused");
}
