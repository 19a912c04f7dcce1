//! AArch64 as the interpreter sees it.

use passlens_exec::ir::layout::Lanes;
use passlens_exec::ir::step::Step;
use passlens_exec::lanes::Lane;
use passlens_exec::machine::{Cpu, Semantics, generic};
use passlens_exec::{Bits, Convention, FloatRegisters, Processor, Roles};
use passlens_isa::{PhysReg, SubRegIndex, Triple};
use passlens_mir::Inst;

use crate::aarch64::{AArch64, class, intrinsics, reg, sub};

/// How far above the arguments on the stack the caller keeps its frame pointer and return address.
const CALLERS_FRAME: u64 = 0x8000;

const TUPLES: [&[SubRegIndex]; 4] = [
    &[sub::qsub0, sub::qsub1, sub::qsub2, sub::qsub3],
    &[sub::dsub0, sub::dsub1, sub::dsub2, sub::dsub3],
    &[sub::sube64, sub::subo64],
    &[sub::sube32, sub::subo32],
];

impl Processor for AArch64 {
    fn roles(&self) -> &'static Roles {
        &Roles {
            pointer_bits: 64,
            stack_pointer: reg::SP,
            link_register: reg::LR,
            restores_link: true,
            flags: Some(reg::NZCV),
            fixed: &[reg::XZR, reg::FP],
            hidden: &[reg::XZR, reg::WZR, reg::FPCR, reg::FPSR, reg::FPMR, reg::VG],
            pushed_by_call: 0,
            argument_bias: 0,
        }
    }

    fn conventions(&self, triple: &str, _named: &str) -> Vec<Convention> {
        use reg::*;
        vec![Convention {
            floats: FloatRegisters::OneEach(&[Q0, Q1, Q2, Q3, Q4, Q5, Q6, Q7]),
            by_attribute: &[
                ("sret", X8),
                ("nest", X15),
                ("swiftself", X20),
                ("swifterror", X21),
                ("swiftasync", X22),
            ],
            aligns_pairs: !is_apple(triple),
            packs_stack: is_apple(triple),
            extends_booleans: true,
            ..Convention::in_registers(&[X0, X1, X2, X3, X4, X5, X6, X7])
        }]
    }

    fn decode(&self, name: &str, inst: &Inst) -> Option<Semantics> {
        if self.extension_without_semantics(inst).is_some() {
            return None;
        }
        match name.strip_prefix("G_") {
            Some(name) => super::generic::decode(name, inst).or_else(|| generic::decode(inst)),
            None if inst.opcode.is_generic() => generic::decode(inst),
            None => super::decode(name, inst),
        }
    }

    /// The caller's frame record leads to itself, so that a walk of any depth stays on the stack.
    fn enter(&self, cpu: &mut Cpu) {
        cpu.set_reg(reg::XZR, Bits::ZERO);
        let record = cpu.reg(reg::SP).value as u64 + CALLERS_FRAME;
        cpu.set_reg(reg::FP, record.into());
        cpu.world.memory.preset(record, 8, record.into());
        cpu.world.memory.preset(record + 8, 8, cpu.reg(reg::LR));
    }

    fn runs_bundles_in_order(&self) -> bool {
        true
    }

    /// Thread-local storage starts at zero, so the upper piece of an offset in it is a whole page.
    /// Globals start a page, so the lower piece takes one more: at zero, a fault in it would not show.
    fn address_piece(&self, flag: &str, address: Bits) -> Option<Bits> {
        const PAGE: Bits = Bits::of(1 << 12);
        Some(match flag.strip_prefix("aarch64-")? {
            "page" | "hi12" => ((address >> 12 << 12) - PAGE).low(64),
            "pageoff" => address.low(12) + PAGE,
            piece => address.lane(piece.strip_prefix('g')?.parse().ok()?, 16),
        })
    }

    fn cleared_by_writing(&self, reg: PhysReg) -> Option<PhysReg> {
        let narrow = [class::GPR32all, class::FPR8, class::FPR16, class::FPR32, class::FPR64];
        let is_whole = |it: &PhysReg| class::GPR64all.contains(*it) || class::FPR128.contains(*it);
        let around = if narrow.iter().any(|it| it.contains(reg)) { reg.super_regs() } else { &[] };
        around.iter().copied().chain([reg]).find(is_whole)
    }

    fn members(&self, reg: PhysReg) -> Vec<PhysReg> {
        let members = |indexes: &[SubRegIndex]| -> Vec<_> {
            indexes.iter().map_while(|&index| reg.sub_reg(index)).collect()
        };
        TUPLES.into_iter().map(members).find(|it| it.len() > 1).unwrap_or_default()
    }

    fn lane_read_by(&self, inst: &Inst) -> Option<Lane> {
        super::vectors::lane_read_by(inst)
    }

    fn extension_without_semantics(&self, inst: &Inst) -> Option<&'static str> {
        let classes =
            || inst.opcode.operands().iter().filter_map(|it| Some(it.class()?.llvm_name()));
        let registers = || inst.reg_operands().filter_map(|it| Some(it.reg.phys()?.name()));
        let has_class =
            |starts: &[&str]| classes().any(|it| starts.iter().any(|s| it.starts_with(s)));
        let name = inst.opcode.name();
        let is_named = |parts: &[&str]| parts.iter().any(|part| name.contains(part));
        if has_class(&["MPR", "ZTR", "Matrix"])
            || registers().any(|it| it.starts_with("za") || it.starts_with("zt"))
            || is_named(&["SME", "ZASave", "ZAUse", "ZAPseudo", "ZABuffer", "ZT0", "TPIDR2", "SVL"])
            || is_named(&["svcr", "pstatePseudo", "PStateSM", "ZERO_M"])
        {
            return Some("SME");
        }
        let is_scalable = has_class(&["ZPR", "PPR", "PNR"])
            || registers().any(|it| it.starts_with(['z', 'p']) || it == "ffr")
            || is_named(&["_XPiI", "_WPiI", "_XPiWdI", "_XXI", "RDVL", "CTERM"]);
        is_scalable.then_some("SVE")
    }

    fn intrinsic(&self, name: &str, step: &mut Step) -> Option<Lanes> {
        intrinsics::run(name.strip_prefix("aarch64.")?, step)
    }

    fn obstacle_to_selection(&self, is_big_endian: bool) -> Option<&'static str> {
        is_big_endian.then_some("big-endian AArch64 on the way from IR to machine code")
    }
}

fn is_apple(triple: &str) -> bool {
    Triple(triple).is_darwin() || triple.contains("apple")
}
