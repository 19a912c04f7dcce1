//! Runs LLVM IR, as the Language Reference defines it. `docs/semantics.md` has the rules.
//!
//! A value is a list of lanes: one for each scalar in it.

mod accesses;
mod activation;
mod attributes;
mod bench;
mod body;
mod calls;
mod constants;
mod control;
mod decode;
pub mod floats;
mod frame;
mod instruction;
mod integers;
pub mod intrinsics;
pub mod layout;
mod likeness;
mod long_floats;
mod memory;
pub mod poison;
mod promises;
mod run;
mod scalable;
mod scene;
pub mod step;
mod text;
mod unit;
mod wide;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use passlens_ir::{Function, Module, Printer};

pub(crate) use attributes::Passing;
pub use bench::{IrBench, Outputs};
pub(crate) use body::{Body, Line};
pub(crate) use frame::{Blame, Choices, Doubt, Frame, Objection, Role};
pub(crate) use instruction::Source;
pub(crate) use memory::{Placement, Provenance};
pub(crate) use run::{Entry, GAVE_FALSE, GAVE_TRUE, Interpreter, Trace};
pub(crate) use scene::{Draw, Origin, Scene, Setting, Want, buffer};
use unit::Unit;

use crate::address::GlobalSlots;
use crate::program::Runner;
use crate::surroundings::Images;
use crate::world::World;
use crate::{Bits, Fill, Stage, Surroundings};

/// Against machine code, whoever runs it counts the instructions. This only bounds the bytes moved.
const FLAT_FUEL: u32 = 1 << 19;

pub struct Program {
    pub module: Arc<Module>,
    pub function: Function,
    pub(crate) body: Rc<Body>,
    unit: Rc<Unit>,
    /// The snapshot.
    pub(crate) text: String,
    labels: Vec<String>,
    slots: GlobalSlots,
    /// What machine code finds in the globals that the function names.
    images: Images,
}

impl Program {
    pub fn load(surroundings: &Surroundings, stage: &Stage) -> Result<Self, String> {
        let whole = stage.module.map(|text| passlens_ir::read(&scalable::fixed(text)).0);
        let whole = whole.filter(|it| !it.functions.is_empty());
        let stale = whole.is_none().then(|| surroundings.module.clone());
        let mut module = whole
            .map_or_else(|| surroundings.dumps.read(&scalable::fixed(&stage.snapshot.text)), Ok)?;
        if module.triple().is_none() && !surroundings.triple.is_empty() {
            module.set_triple(&surroundings.triple);
        }
        let mut printer = Printer::new(&module, &module.functions[0]);
        let labels = module.functions[0].blocks.keys().map(|it| printer.block_text(it)).collect();
        passlens_ir::modernize(&mut module);
        let named = module.globals.values().map(|global| global.name.plain()).collect();
        let unit = Rc::new(Unit::new(module, stale, &surroundings.triple));
        let (module, text) = (unit.module.clone(), stage.snapshot.text.clone());
        let function = module.functions[0].clone();
        scalable::check(&unit, &function, stage.module.unwrap_or(&text))?;
        let body = Body::new(&unit, &module, &function, &text.lines().collect::<Vec<_>>())?.into();
        let (slots, images) = (surroundings.slots.clone(), surroundings.images(named));
        Ok(Self { module, function, body, unit, text, labels, slots, images })
    }

    pub fn labels(&self) -> Vec<String> {
        self.labels.clone()
    }

    pub fn callees(&self) -> Vec<String> {
        let calls = self.function.insts().filter_map(|id| self.function[id].op.as_call());
        let callees = calls.filter_map(|call| self.module.callee(call));
        let callees = callees.filter(|&id| self.module.reserved_name(id).is_none());
        callees.map(|id| format!("@{}", self.module.globals[id].name.plain())).collect()
    }

    /// It was dumped by itself, so the rest of its module is only known as it was at the start.
    pub(crate) fn is_stale(&self) -> bool {
        self.unit.stale.is_some()
    }

    /// Why a pass may know more of it than its body shows.
    pub(crate) fn foreknowledge(&self, is_of_module: bool) -> Option<&'static str> {
        if is_of_module && self.module.globals[self.function.global].is_local() {
            return Some(
                "the function is local to its module, so the pass may rely on how it is called",
            );
        }
        let reason = "LLVM knows a library routine of this name, and may rely on that";
        (is_of_module && calls::is_known_to_llvm(&self.function.name)).then_some(reason)
    }

    pub(crate) fn obstacle_to_selection(&self) -> Option<&'static str> {
        if scalable::is_used_in(&self.text) {
            return Some("scalable vectors on the way from IR to machine code");
        }
        let mut passed = self.body.parameters.iter().chain([&self.body.result]);
        passed.any(|it| it.wide.is_some()).then_some("passing an integer of over 128 bits")
    }

    /// What the runs of these two sides have in common.
    pub(crate) fn setting(sides: [&Self; 2], is_strict: bool, is_of_module: bool) -> Setting {
        let layout = sides[0].module.layout();
        let mut setting = Setting {
            units: sides.map(|it| it.unit.clone()),
            is_big_endian: layout.big_endian,
            address_form: layout::Form::integer(layout.pointer_bits(0).min(64)),
            is_strict,
            is_of_module,
            palette: scene::Palette::default(),
            slots: sides[0].slots.clone(),
        };
        for side in sides.iter().filter(|_| !std::ptr::eq(sides[0], sides[1])) {
            setting.palette.add(&side.module);
            for name in side.module.globals.values().map(|it| it.name.plain()) {
                let is_public = side.unit.symbol(&name).is_some_and(|it| !it.is_local);
                if is_public && name != side.function.name && !name.starts_with("llvm.") {
                    let address = setting.address_of(&name, 64);
                    setting.palette.globals.push(address);
                }
            }
        }
        setting
    }

    /// A run to be compared with machine code, on the world's memory.
    pub fn start(&self, arguments: &[Bits], world: World) -> Box<dyn Runner + '_> {
        Box::new(self.on_flat_memory(arguments, world))
    }

    fn on_flat_memory(&self, arguments: &[Bits], mut world: World) -> Interpreter<'_> {
        self.images.iter().for_each(|(at, bytes)| world.memory.preset_bytes(*at, bytes));
        let setting = Self::setting([self; 2], false, false).into();
        let scene = Rc::new(RefCell::new(Scene::new(&setting, 0, Fill::Zeros, &[])));
        self.interpreter(Frame { world, ..Frame::new(Role::Flat, &scene, FLAT_FUEL) }, arguments)
    }
}
