//! `lens-frame`: saves the callee-saved registers, lays out the stack, and addresses it from `sp`.
//!
//! Only after allocation is it known which registers the function overwrites, and how much it
//! spills. It calls nothing and its stack has a fixed size, so it needs no frame pointer.
//!
//! ```text
//! before                      after
//!                             $sp = SUBri $sp, 8
//! VSTRD $d0, %stack.0, 0      VSTRD $d0, $sp, 0
//!                             $sp = ADDri $sp, 8
//! BX_RET                      BX_RET
//! ```
//!
//! 1. Find the registers to save.
//! 2. Give each stack object an offset below them.
//! 3. Replace each use of an object by `sp` and its offset.
//! 4. Write the prologue, and an epilogue at each return.

use crate::arm::ArmSubtarget;
use crate::arm::{class, op, reg};
use passlens_base::trace::Reason;
use passlens_isa::{Opcode, PhysReg, Subtarget};
use passlens_mir::{
    At, Frame, Function, Inst, InstFlags, InstId, Operand, Reg, RegFlags, print_reg,
};
use passlens_pass::{Context, Refusal};

use crate::arm::codegen::modes::{always, by_mode};
use crate::arm::codegen::patterns::immediate::word_offset;

pub mod rules {
    passlens_base::rules! {
        LAYOUT = Applied "frame.layout" {
            checks: "Callee-saved registers that the function writes are pushed, and stack objects \
                get their offsets.",
            why: "The caller expects those registers to be kept.",
            fixture: Some("codegen/absolute-differences.ll"),
        }
    }
}

/// How far from `sp` a `vldr` reaches.
const REACH: u64 = 1020;
/// `r4` to `r11`, `lr`, padding, and `d8` to `d15`.
const MOST_SAVED_BYTES: u64 = 104;

/// Whether some slot may be out of reach, so that `lr` has to be free to address it.
pub fn is_large(frame: &Frame) -> bool {
    let locals: u64 = frame.objects.iter().map(|object| object.size.next_multiple_of(8)).sum();
    let arguments =
        frame.fixed.iter().map(|object| object.offset.unsigned_abs() + object.size).max();
    locals + MOST_SAVED_BYTES + arguments.unwrap_or(0) > REACH
}

pub fn run(function: &mut Function, context: &mut Context) -> Result<(), Refusal> {
    let insts: Vec<_> = function.all_insts().collect();
    let operands = || insts.iter().flat_map(|&id| function[id].reg_operands());
    if operands().any(|operand| operand.reg.virt().is_some()) {
        return Err(Refusal::new("it has virtual registers: run `lens-regalloc` first"));
    }
    if insts.iter().any(|&id| function[id].opcode.is_call()) || function.frame.max_alignment > 8 {
        return Err(Refusal::new("it calls, or needs a stack that is aligned to over 8 bytes"));
    }
    let Some(&entry) = function.blocks().first() else { return Ok(()) };
    let subtarget = context.subtarget;
    let saved = Saved::new(function, subtarget);
    let locals = lay_out(&mut function.frame, saved.bytes());

    for &id in &insts {
        resolve(function, id, subtarget)?;
    }
    let mut prologue = saved.pushes(subtarget);
    prologue.extend(adjust(reg::SP, reg::SP, -locals, subtarget));
    let prologue = prologue.into_iter().rev().map(|inst| inst.with_flags(InstFlags::FRAME_SETUP));
    let mut made: Vec<_> = prologue.map(|inst| function.insert(At::Start(entry), inst)).collect();
    made.reverse();
    function[entry].live_ins.extend(saved.all().map(passlens_mir::LiveIn::from));
    function[entry].sort_live_ins();
    for &id in &insts {
        if function[id].opcode.is_return() {
            made.extend(epilogue(function, id, &saved, locals, subtarget));
        }
    }
    context.reason(explain(function, &saved, locals).about(made));
    Ok(())
}

fn explain(function: &Function, saved: &Saved, locals: i64) -> Reason {
    let names: Vec<_> = saved.all().map(|reg| format!("`{}`", print_reg(function, reg))).collect();
    let stack = if locals == 0 { "no stack".into() } else { format!("{locals} bytes of stack") };
    let saves = if names.is_empty() { "no register".into() } else { names.join(", ") };
    Reason::applied(
        &rules::LAYOUT,
        format!("The function needs {stack}, and saves {saves} for its caller."),
    )
}

struct Saved {
    /// The frame pointer and `lr`, where the function is to keep a frame pointer. They are pushed
    /// first, and the frame pointer then holds their address.
    record: Vec<PhysReg>,
    core: Vec<PhysReg>,
    vector: Vec<PhysReg>,
}

impl Saved {
    fn new(function: &Function, subtarget: &Subtarget) -> Self {
        let is_written = |&reg: &PhysReg| function.all_insts().any(|id| function[id].modifies(reg));
        let range = |class: passlens_isa::RegClass, numbers: std::ops::Range<u16>| {
            let members = class.members().iter().copied();
            members.filter(|reg| numbers.contains(&reg.encoding())).collect::<Vec<_>>()
        };
        let mut core = range(class::GPR, 4..12);
        let has_record = function.attributes.get("frame-pointer") == Some("all");
        let record = if has_record { vec![subtarget.frame_pointer(), reg::LR] } else { vec![] };
        core.retain(|reg| !record.contains(reg));
        let spare = core.iter().copied().rfind(|reg| !is_written(reg));
        core.retain(is_written);
        if !has_record && (!core.is_empty() || is_written(&reg::LR) || is_large(&function.frame)) {
            core.push(reg::LR);
        }
        // An even number keeps `sp` a multiple of 8.
        core.extend((core.len() % 2 == 1).then(|| spare.unwrap_or(reg::R12)));
        core.sort_by_key(|reg| reg.encoding());
        // `vpush` takes consecutive registers only.
        let all = range(class::DPR, 8..16);
        let ends = all.iter().position(is_written).zip(all.iter().rposition(is_written));
        let vector = ends.map_or(vec![], |(first, last)| all[first..=last].to_vec());
        Self { record, core, vector }
    }

    fn all(&self) -> impl Iterator<Item = PhysReg> {
        self.record.iter().chain(&self.core).chain(&self.vector).copied()
    }

    fn bytes(&self) -> i64 {
        (4 * (self.record.len() + self.core.len()) + 8 * self.vector.len()) as i64
    }

    fn pushes(&self, subtarget: &Subtarget) -> Vec<Inst> {
        let push = by_mode(subtarget, op::STMDB_UPD, op::t2STMDB_UPD);
        let mut insts = Vec::from_iter(list(push, &self.record, RegFlags::empty()));
        if let Some(&frame_pointer) = self.record.first() {
            insts.extend(adjust(frame_pointer, reg::SP, 0, subtarget));
        }
        insts.extend(list(push, &self.core, RegFlags::empty()));
        insts.extend(list(op::VSTMDDB_UPD, &self.vector, RegFlags::empty()));
        insts
    }
}

fn list(opcode: Opcode, registers: &[PhysReg], flags: RegFlags) -> Option<Inst> {
    let head = Inst::new(opcode)
        .def(reg::SP)
        .reg(reg::SP)
        .imm(crate::arm::codegen::modes::ALWAYS)
        .reg(Reg::None);
    (!registers.is_empty())
        .then(|| registers.iter().fold(head, |inst, &reg| inst.reg_with(reg, flags)))
}

fn epilogue(
    function: &mut Function,
    leave: InstId,
    saved: &Saved,
    locals: i64,
    subtarget: &Subtarget,
) -> Vec<InstId> {
    let mut insts = adjust(reg::SP, reg::SP, locals, subtarget);
    insts.extend(list(op::VLDMDIA_UPD, &saved.vector, RegFlags::DEF));
    let pop = by_mode(subtarget, op::LDMIA_UPD, op::t2LDMIA_UPD);
    let mut with_lr = &saved.core;
    if !saved.record.is_empty() {
        insts.extend(list(pop, &saved.core, RegFlags::DEF));
        with_lr = &saved.record;
    }
    // Before ARMv5, a pop into `pc` cannot return to a Thumb caller.
    let returns = subtarget.has("v5t") && !with_lr.is_empty();
    if returns {
        let registers = [&with_lr[..with_lr.len() - 1], &[reg::PC]].concat();
        let pop =
            list(by_mode(subtarget, op::LDMIA_RET, op::t2LDMIA_RET), &registers, RegFlags::DEF);
        insts.extend(
            pop.map(|pop| pop.operands(function[leave].implicit_operands()).made_from([leave])),
        );
    } else {
        insts.extend(list(pop, with_lr, RegFlags::DEF));
    }
    let insts = insts.into_iter().map(|inst| inst.with_flags(InstFlags::FRAME_DESTROY));
    let made = insts.map(|inst| function.insert(At::Before(leave), inst)).collect();
    if returns {
        function.remove(leave);
    }
    made
}

/// Gives each object its offset from `sp` on entry, and returns the size of them all. The newest
/// are the spill slots, which end up nearest to `sp`.
fn lay_out(frame: &mut Frame, saved_bytes: i64) -> i64 {
    let mut depth = saved_bytes as u64;
    for object in &mut frame.objects {
        depth = (depth + object.size).next_multiple_of(object.alignment.max(4));
        object.offset = -(depth as i64);
    }
    frame.stack_size = depth.next_multiple_of(8);
    frame.max_call_frame_size = Some(0);
    frame.stack_size as i64 - saved_bytes
}

/// `to = from + bytes`, eight bits of the number at a time.
fn adjust(to: PhysReg, mut from: PhysReg, bytes: i64, subtarget: &Subtarget) -> Vec<Inst> {
    let opcode = match (bytes < 0, to == reg::SP) {
        (true, _) => by_mode(subtarget, op::SUBri, op::t2SUBspImm),
        (false, true) => by_mode(subtarget, op::ADDri, op::t2ADDspImm),
        (false, false) => by_mode(subtarget, op::ADDri, op::t2ADDri),
    };
    let (mut rest, mut insts) = (bytes.abs(), Vec::new());
    while rest != 0 || from != to {
        let chunk = rest & 0xff << (rest.trailing_zeros() & 30);
        insts.push(always(Inst::new(opcode).def(to).reg(from).imm(chunk)));
        (rest, from) = (rest - chunk, to);
    }
    insts
}

fn resolve(function: &mut Function, id: InstId, subtarget: &Subtarget) -> Result<(), Refusal> {
    let inst = &function[id];
    let Some(position) =
        inst.operands.iter().position(|operand| matches!(operand, Operand::Frame(_)))
    else {
        return Ok(());
    };
    let (&Operand::Frame(slot), Some(own), 1) =
        (&inst.operands[position], inst.imm_at(2), position)
    else {
        return Err(Refusal(format!("`{}` cannot address the stack", inst.opcode.name())));
    };
    let start = function.frame[slot].offset + function.frame.stack_size as i64;
    let (offset, in_words) = match (inst.opcode, inst.reg_at(0).phys()) {
        (op::ADDri | op::t2ADDri, Some(result)) => {
            for add in adjust(result, reg::SP, start + own, subtarget) {
                function.insert(At::Before(id), add.made_from([id]));
            }
            function.remove(id);
            return Ok(());
        }
        (op::VLDRD | op::VLDRS | op::VSTRD | op::VSTRS, _) => (start + 4 * own, true),
        (op::LDRi12 | op::t2LDRi12 | op::STRi12 | op::t2STRi12, _) => (start + own, false),
        (opcode, _) => {
            return Err(Refusal(format!("`{}` cannot address the stack", opcode.name())));
        }
    };
    let far = if word_offset(offset).is_some() || !in_words && offset < 4096 {
        0
    } else {
        offset & !0x3ff
    };
    let base = if far == 0 {
        Operand::register(reg::SP, RegFlags::empty())
    } else {
        for add in adjust(reg::LR, reg::SP, far, subtarget) {
            function.insert(At::Before(id), add.made_from([id]));
        }
        Operand::register(reg::LR, RegFlags::KILL)
    };
    function[id].operands[1] = base;
    function[id].operands[2] = Operand::Imm((offset - far) / if in_words { 4 } else { 1 });
    Ok(())
}
