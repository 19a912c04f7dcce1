//! What the functions of one Trace have in common: the target, and the module's globals.

use std::sync::Arc;

use passlens_base::trace::Trace;
use passlens_ir::{self as ir, ConstId, Constant, DumpReader, GlobalKind, Module, Op, TypeId};
use passlens_isa::Target;
use rustc_hash::FxHashSet;

use crate::address::{GLOBAL_SPAN, GlobalSlots};
use crate::{Processor, processor};

pub struct Surroundings {
    pub(crate) triple: String,
    pub(crate) target: Option<Target>,
    pub(crate) module: Arc<Module>,
    pub(crate) dumps: DumpReader,
    pub(crate) slots: GlobalSlots,
}

/// Bytes that are in memory before a function starts.
pub type Images = Vec<(u64, Vec<u8>)>;

impl Surroundings {
    pub fn of(trace: &Trace) -> Self {
        Self::new(trace.triple.as_deref(), trace.module.as_deref().unwrap_or_default())
    }

    pub fn new(triple: Option<&str>, module_text: &str) -> Self {
        let mut module = ir::read(module_text).0;
        triple.iter().for_each(|triple| module.set_triple(triple));
        let triple = module.triple().unwrap_or_default().to_owned();
        let (target, dumps) = (Target::from_triple(&triple), DumpReader::new(&module));
        ir::modernize(&mut module);
        let this =
            Self { triple, target, module: module.into(), dumps, slots: GlobalSlots::default() };
        // No address may depend on which function was looked at first.
        for global in this.module.defined_globals() {
            this.address_of(&this.module.globals[global].name.plain());
        }
        this
    }

    pub(crate) fn processor(&self) -> Option<&'static dyn Processor> {
        processor::of(self.target)
    }

    pub(crate) fn is_big_endian(&self) -> bool {
        self.module.layout().big_endian
    }

    pub(crate) fn is_apple(&self) -> bool {
        is_apple(&self.triple)
    }

    /// Of a global or a function, by its name without `@`.
    pub(crate) fn address_of(&self, name: &str) -> u64 {
        self.slots.address_of(name)
    }

    /// The global that an address lies in, and where that starts.
    pub(crate) fn global_at(&self, address: u64) -> Option<(String, u64)> {
        self.slots.global_at(address)
    }

    /// The contents of the named globals that no other module can have changed, and of those that
    /// they point to. Any other global holds seeded values.
    pub(crate) fn images(&self, mut names: Vec<String>) -> Images {
        let (mut images, mut seen) = (vec![], FxHashSet::default());
        while let Some(name) = names.pop() {
            let Some(id) = self.module.global(&name).filter(|&id| seen.insert(id)) else {
                continue;
            };
            let global = &self.module.globals[id];
            if let GlobalKind::Variable(variable) = &global.kind
                && let Some(value) = variable.initializer
                && (variable.is_constant || global.is_local())
                && let Some(bytes) = self.image(&self.module, value, &mut names)
            {
                images.push((self.address_of(&name), bytes));
            }
        }
        images
    }

    /// A constant as it lies in memory. The globals that it names are added to `named`.
    pub(crate) fn image(
        &self,
        module: &Module,
        id: ConstId,
        named: &mut Vec<String>,
    ) -> Option<Vec<u8>> {
        let ty = module.constants.type_of(id);
        let size = module.store_size_of(ty).filter(|&size| size <= GLOBAL_SPAN)? as usize;
        let mut bytes = vec![0; size];
        let mut place = |index: usize, part| {
            let part = self.image(module, part, named)?;
            let offset = member_offset(module, ty, index)? as usize;
            bytes.get_mut(offset..offset + part.len()).map(|room| room.copy_from_slice(&part))
        };
        match &module.constants[id] {
            Constant::Zero | Constant::Undef | Constant::Poison => {}
            Constant::Bytes(text) => bytes.clone_from(text),
            Constant::Splat(lane) => {
                (0..module.types.member_count(ty)? as usize).try_for_each(|i| place(i, *lane))?;
            }
            Constant::Aggregate(parts) => {
                parts.iter().enumerate().try_for_each(|(index, &part)| place(index, part))?;
            }
            _ => {
                bytes = self.number(module, id, named)?.to_le_bytes().get(..size)?.to_vec();
                if self.is_big_endian() {
                    bytes.reverse();
                }
            }
        }
        Some(bytes)
    }

    fn number(&self, module: &Module, id: ConstId, named: &mut Vec<String>) -> Option<u128> {
        match &module.constants[id] {
            Constant::Global(global) => {
                named.push(module.globals[*global].name.plain());
                Some(self.address_of(named.last()?).into())
            }
            Constant::Expr(expr) => match &expr.op {
                Op::Cast { value, .. } => self.number(module, value.as_const()?, named),
                Op::Gep { source, base, indices } => {
                    let offset = module.gep_offset(*source, indices)?.0;
                    Some(self.number(module, base.as_const()?, named)?.wrapping_add(offset as u128))
                }
                _ => None,
            },
            _ => module.as_number(id.into()),
        }
    }
}

pub fn is_apple(triple: &str) -> bool {
    ["apple", "darwin", "ios"].iter().any(|word| triple.contains(word))
}

/// Of a field, an element or a lane, in bytes. Lanes that share bytes have none.
pub fn member_offset(module: &Module, ty: TypeId, index: usize) -> Option<u64> {
    let stride = match module.types.as_vector(ty) {
        Some((_, lane)) => module.bits_of(lane).filter(|bits| bits % 8 == 0)? / 8,
        None if module.types.as_struct(ty).is_some() => return module.field_offset(ty, index),
        None => module.size_of(module.types.member(ty, 0)?)?,
    };
    stride.checked_mul(index as u64)
}
