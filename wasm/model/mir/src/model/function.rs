//! A machine function: the arenas, and all that the YAML header says.

use super::Unknown;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::{EntityRef, PrimaryMap};
use passlens_base::trace::{InstId, Origin};
use passlens_isa::{Opcode, PhysReg, RegClass, Target};
use rustc_hash::FxHashMap;

use super::def_use::DefUse;
use super::layout::Layout;
use super::{
    Block, BlockId, Constant, Constraint, Frame, FrameIndex, Inst, JumpTables, Names, VReg,
    VRegInfo,
};
use crate::Dialect;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Properties: u32 {
        const EXPOSES_RETURNS_TWICE = 1;
        const LEGALIZED = 1 << 1;
        const REG_BANK_SELECTED = 1 << 2;
        const SELECTED = 1 << 3;
        const FAILED_ISEL = 1 << 4;
        const TRACKS_LIVENESS = 1 << 5;
        const HAS_WIN_CFI = 1 << 6;
        const NO_PHIS = 1 << 7;
        const SSA = 1 << 8;
        const NO_VREGS = 1 << 9;
        const HAS_FAKE_USES = 1 << 10;
        const CALLS_EH_RETURN = 1 << 11;
        const CALLS_UNWIND_INIT = 1 << 12;
        const HAS_EH_CONT_TARGET = 1 << 13;
        const HAS_EH_SCOPES = 1 << 14;
        const HAS_EH_FUNCLETS = 1 << 15;
        const OUTLINED = 1 << 16;
        const DEBUG_INSTR_REF = 1 << 17;
        const FAILS_VERIFICATION = 1 << 18;
        const TRACKS_DEBUG_USER_VALUES = 1 << 19;
        const TRACKS_SUB_REG_LIVENESS = 1 << 20;
        const HAS_INLINE_ASM = 1 << 21;
    }
}

/// The attributes of an IR function. One without a value, such as `optnone`, maps to "".
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Attributes {
    /// Shared, since any number of functions can name one long group.
    of_group: Arc<BTreeMap<String, String>>,
    added: BTreeMap<String, String>,
}

impl FromIterator<(String, String)> for Attributes {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(pairs: I) -> Self {
        Self { of_group: Arc::new(pairs.into_iter().collect()), added: BTreeMap::new() }
    }
}

impl Attributes {
    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.of_group.get(name).or_else(|| self.added.get(name)).map(String::as_str)
    }

    pub fn set_if_absent(&mut self, name: &str, value: &str) {
        self.added.entry(name.into()).or_insert_with(|| value.into());
    }
}

/// What the module says of the stack protector's secret.
#[derive(Clone, Copy, Debug, Default)]
pub struct StackGuard {
    /// It lies at an offset from the thread pointer, and not in the global.
    pub is_in_thread_block: bool,
    /// The global is `dso_local`.
    pub is_local: bool,
    /// This module defines the global.
    pub is_defined: bool,
}

impl StackGuard {
    pub const NAME: &str = "__stack_chk_guard";
}

/// The registers in which a call passes its arguments, for debug information.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallSite {
    pub call: InstId,
    pub arguments: Vec<(u32, PhysReg)>,
    pub callee_type_ids: Vec<u64>,
}

/// Index it with an [`InstId`], a [`BlockId`] or a [`VReg`].
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: String,
    /// `None` for a target that has no tables.
    pub target: Option<Target>,
    /// The line of the input that it starts on.
    pub line: Option<u32>,
    pub attributes: Attributes,
    pub stack_guard: StackGuard,
    pub properties: Properties,
    /// In bytes.
    pub alignment: u64,
    /// Each argument register, and the virtual register that takes its value.
    pub live_ins: Vec<(PhysReg, Option<VReg>)>,
    /// `None` leaves it to the calling convention.
    pub callee_saved: Option<Vec<PhysReg>>,
    pub frame: Frame,
    pub constants: Vec<Constant>,
    pub jump_tables: JumpTables,
    pub call_sites: Vec<CallSite>,
    pub names: Names,
    pub unknown: Unknown,
    /// The spelling that it is printed in.
    pub dialect: Dialect,
    /// Its `name` is the number that it has in the IR.
    pub(crate) is_unnamed: bool,
    /// Sections of the header that no pass looks at, by key, each as it was written.
    pub(crate) verbatim: Vec<(String, String)>,
    /// The values in `machineFunctionInfo`, if the target knows all its keys.
    pub(crate) info: Vec<(&'static str, String)>,
    pub(crate) debug_lines: Arc<FxHashMap<u32, u32>>,
    pub(crate) vregs: PrimaryMap<VReg, VRegInfo>,
    pub(super) inst_data: PrimaryMap<InstId, Inst>,
    pub(super) block_data: PrimaryMap<BlockId, Block>,
    pub(super) layout: Layout,
    pub(super) def_use: RefCell<DefUse>,
    /// How many instructions there were when the origins were last taken.
    settled: usize,
}

impl Function {
    /// An empty function as instruction selection starts it: in SSA form, tracking liveness.
    pub fn new(name: impl Into<String>, target: Option<Target>) -> Self {
        let properties = Properties::SSA | Properties::TRACKS_LIVENESS;
        Self { name: name.into(), target, properties, alignment: 1, ..Self::default() }
    }

    pub fn is_ssa(&self) -> bool {
        self.properties.contains(Properties::SSA)
    }

    /// An instruction of a target with tables whose opcode LLVM 22 no longer has.
    pub fn retired_inst(&self) -> Option<InstId> {
        self.target.filter(|_| !self.names.opcodes.is_empty())?;
        self.all_insts().find(|&inst| self[inst].opcode.foreign_index().is_some())
    }

    /// The value that `machineFunctionInfo` gives a key.
    pub fn stated_info(&self, key: &str) -> Option<&str> {
        self.info.iter().find(|entry| entry.0 == key).map(|entry| entry.1.as_str())
    }

    /// The most bytes that the arguments of a call take on the stack, by its pseudos.
    pub fn largest_call_frame(&self) -> u64 {
        let pseudos = self.all_insts().filter(|&inst| self[inst].opens_call_frame().is_some());
        pseudos.filter_map(|inst| self[inst].imm_at(0)?.try_into().ok()).max().unwrap_or(0)
    }

    pub fn tracks_liveness(&self) -> bool {
        self.properties.contains(Properties::TRACKS_LIVENESS)
    }

    /// The line of the source program in an instruction's debug location; 0 if that has none.
    pub fn debug_line(&self, inst: InstId) -> Option<u32> {
        let location = self[inst].debug_location.as_deref()?;
        match location.split_once("line:") {
            Some((_, rest)) => rest.split([',', ')']).next()?.trim().parse().ok(),
            None => self.debug_lines.get(&location.get(1..)?.parse().ok()?).copied(),
        }
    }

    /// The number that a stack object is printed with.
    pub fn frame_id(&self, index: FrameIndex) -> u32 {
        self.names.frame_ids.get(&index).copied().unwrap_or(match index {
            FrameIndex::Fixed(index) => self.frame.fixed.len() as u32 - 1 - index,
            FrameIndex::Local(index) => index,
        })
    }

    /// Starts an instruction that comes from `origin` and has its debug location.
    pub fn derive(&self, origin: InstId, opcode: Opcode) -> Inst {
        let debug_location = self[origin].debug_location.clone();
        Inst { debug_location, origins: vec![origin], ..Inst::new(opcode) }
    }

    /// A copy to insert elsewhere, which comes from the original.
    pub fn duplicate(&self, origin: InstId) -> Inst {
        Inst { origins: vec![origin], line: None, ..self[origin].clone() }
    }

    /// Leaves the ids below `limit` to the IR that this function is made from, so that its
    /// instructions can be origins.
    pub fn start_ids_at(&mut self, limit: usize) {
        while self.inst_data.len() < limit {
            self.inst_data.push(Inst::bare(passlens_isa::op::KILL));
        }
        self.settled = self.inst_data.len();
    }

    /// Every id is below this.
    pub fn inst_id_limit(&self) -> usize {
        self.inst_data.len()
    }

    /// The surviving instructions made since the last call, each with those that it came from.
    /// An origin that was itself made since then stands for its own origins.
    pub fn take_origins(&mut self) -> Vec<Origin> {
        let settled = std::mem::replace(&mut self.settled, self.inst_data.len());
        let mut made: Vec<Origin> = vec![];
        for id in (settled..self.settled).map(InstId::new) {
            let mut from = vec![];
            for &origin in &self[id].origins {
                match origin.index().checked_sub(settled) {
                    Some(newer) => from.extend(made.get(newer).into_iter().flat_map(|o| &o.from)),
                    None => from.push(origin),
                }
            }
            from.sort();
            from.dedup();
            made.push(Origin { made: id, from });
        }
        made.retain(|origin| self.contains(origin.made) && !origin.from.is_empty());
        made
    }

    pub fn vregs(&self) -> impl DoubleEndedIterator<Item = VReg> + ExactSizeIterator + use<> {
        self.vregs.keys()
    }

    pub fn new_vreg(&mut self, class: RegClass) -> VReg {
        self.vregs.push(VRegInfo { constraint: Constraint::Class(class), ..VRegInfo::default() })
    }

    /// Forgets all virtual registers, once no operand names one.
    pub fn clear_vregs(&mut self) {
        self.vregs.clear();
        self.live_ins.iter_mut().for_each(|live_in| live_in.1 = None);
        self.properties |= Properties::NO_VREGS;
    }

    pub fn class_of(&self, reg: VReg) -> Option<RegClass> {
        if let Constraint::Class(class) = self[reg].constraint { Some(class) } else { None }
    }

    /// Narrows a register's class to lie within `class`. `None`, and no change, if it cannot.
    pub fn constrain_class(&mut self, reg: VReg, class: RegClass) -> Option<RegClass> {
        let common = self.class_of(reg)?.common_sub_class(class)?;
        self[reg].constraint = Constraint::Class(common);
        Some(common)
    }
}

impl Index<InstId> for Function {
    type Output = Inst;

    fn index(&self, inst: InstId) -> &Inst {
        &self.inst_data[inst]
    }
}

impl IndexMut<InstId> for Function {
    fn index_mut(&mut self, inst: InstId) -> &mut Inst {
        self.def_use.get_mut().invalidate(inst);
        &mut self.inst_data[inst]
    }
}

impl Index<BlockId> for Function {
    type Output = Block;

    fn index(&self, block: BlockId) -> &Block {
        &self.block_data[block]
    }
}

impl IndexMut<BlockId> for Function {
    fn index_mut(&mut self, block: BlockId) -> &mut Block {
        &mut self.block_data[block]
    }
}

impl Index<VReg> for Function {
    type Output = VRegInfo;

    fn index(&self, reg: VReg) -> &VRegInfo {
        &self.vregs[reg]
    }
}

impl IndexMut<VReg> for Function {
    fn index_mut(&mut self, reg: VReg) -> &mut VRegInfo {
        &mut self.vregs[reg]
    }
}
