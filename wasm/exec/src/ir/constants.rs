//! Constants: as operands, and as they lie in the memory of a global.

use std::rc::Rc;

use passlens_ir::{ConstId, Constant, GlobalKind, Inst, constant_text};

use super::decode::Decoder;
use super::frame::Frame;
use super::instruction::{Operand, Slot, Source};
use super::layout::{Form, Layout};
use super::memory::{Base, Byte, Contents, Kind, ObjectId, Place, encode};
use super::poison::POISON;
use super::unit::is_replaceable;
use super::wide;
use crate::surroundings::member_offset;
use crate::{Bits, address};

/// The bytes of a global whose initial value is worked out.
const LARGEST_IMAGE: u64 = 1 << 21;
/// Aliases and expressions nest no deeper, unless they form a cycle.
const DEEPEST: u32 = 200;

/// The initial value of a global.
pub struct Image {
    pub base: Base,
    /// What is not known before a run, each with its offset.
    pub late: Vec<(u64, Operand)>,
}

impl Decoder<'_> {
    pub fn constant(&mut self, id: ConstId) -> Result<Source, String> {
        self.depth += 1;
        let source = match self.depth {
            DEEPEST.. => Err("a constant that refers to itself".into()),
            _ => self.source_of(id),
        };
        self.depth -= 1;
        source
    }

    fn source_of(&mut self, id: ConstId) -> Result<Source, String> {
        let (module, ty) = (self.module, self.module.constants.type_of(id));
        let layout = self.layout(ty)?;
        let refusal = || format!("the constant `{}`", constant_text(module, id));
        let lanes = match &module.constants[id] {
            Constant::Int(bits) if layout.wide.is_some() => {
                wide::parse(&bits.to_string(), &layout).ok_or_else(refusal)?
            }
            Constant::Written(text) => wide::parse(text, &layout).ok_or_else(refusal)?,
            Constant::Int(bits) | Constant::Float(bits) => vec![Bits::of(*bits)],
            Constant::Zero => layout.filled_with(Bits::ZERO),
            Constant::Poison => layout.filled_with(POISON),
            Constant::Undef => return Ok(Source::Constant(undef(&layout))),
            Constant::Bytes(bytes) => bytes.iter().map(|&byte| u32::from(byte).into()).collect(),
            constant @ (Constant::Splat(_) | Constant::Aggregate(_)) => {
                let parts = constant.parts().into_iter().map(|part| self.operand(part.into()));
                return Ok(joined(parts.collect::<Result<_, _>>()?, &layout));
            }
            Constant::Global(id) | Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => {
                return match &module.globals[*id] {
                    global @ passlens_ir::Global { kind: GlobalKind::Alias(target), .. }
                        if !is_replaceable(global) =>
                    {
                        self.constant(*target)
                    }
                    global => Ok(Source::Global(global.name.plain().into())),
                };
            }
            Constant::BlockAddress { function, label } => {
                let function = module.functions.iter().find(|it| it.global == *function);
                let block = function.and_then(|it| it.block_labelled(label)).ok_or_else(refusal)?;
                self.doubt = Some("the address of a block is each side's own".into());
                vec![block_address(block.node().index())]
            }
            Constant::Expr(expr) => {
                let inst = Inst { flags: expr.flags, ..Inst::new(expr.op.clone(), ty) };
                return Ok(Source::Computed(self.instruction(&inst, None)?.into()));
            }
            _ => return Err(refusal()),
        };
        Ok(Source::Constant(Slot::of(lanes, false)))
    }

    pub fn image(&mut self, id: ConstId) -> Option<Image> {
        if self.module.constants.is_zero(id) {
            return Some(Image { base: Base::Zero, late: vec![] });
        }
        let size = self.module.size_of(self.module.constants.type_of(id));
        let (mut bytes, mut late) =
            (vec![Byte::ZERO; size.filter(|&it| it <= LARGEST_IMAGE)? as usize], vec![]);
        self.lay_out(id, 0, (&mut bytes, &mut late))?;
        Some(Image { base: Base::Image(bytes.into()), late })
    }

    fn lay_out(
        &mut self,
        id: ConstId,
        offset: u64,
        (bytes, late): (&mut [Byte], &mut Vec<(u64, Operand)>),
    ) -> Option<()> {
        let (module, ty) = (self.module, self.module.constants.type_of(id));
        let room = bytes.get_mut(offset as usize..(offset + module.store_size_of(ty)?) as usize)?;
        match &module.constants[id] {
            Constant::Zero => {}
            Constant::Undef => room.fill(Byte::Undef),
            Constant::Poison => room.fill(Byte::Poison),
            Constant::Bytes(text) => {
                room.iter_mut().zip(text).for_each(|(it, &byte)| *it = Byte::of(byte))
            }
            Constant::Int(bits) | Constant::Float(bits) if room.len() <= 16 => {
                let width = module.bits_of(ty)? as u32;
                let order = [false, module.layout().big_endian];
                room.copy_from_slice(
                    &encode(Bits::of(*bits), Form::integer(width), width, order)[..room.len()],
                );
            }
            Constant::Aggregate(parts) if module.types.as_vector(ty).is_none() => {
                for (index, &part) in parts.iter().enumerate() {
                    self.lay_out(part, offset + member_offset(module, ty, index)?, (bytes, late))?;
                }
            }
            _ => late.push((offset, self.operand(id.into()).ok()?)),
        }
        Some(())
    }
}

/// The value is unlikely to be the right one by chance.
fn undef(layout: &Layout) -> Slot {
    // With all 128 bits open it would be poison. A first side may take it for that.
    let lanes = layout.forms().map(|form| POISON.low(form.lane.bits));
    Slot { lanes: lanes.collect(), has_undef: true, active: vec![] }
}

/// The parts are repeated to fill the layout.
fn joined(parts: Vec<Operand>, layout: &Layout) -> Source {
    let mut whole = Slot::default();
    for part in &parts {
        let Source::Constant(part) = &part.source else { return Source::Joined(parts) };
        whole.lanes.extend(&part.lanes);
        whole.has_undef |= part.has_undef;
    }
    whole.lanes = whole.lanes.repeat(layout.lane_count() / whole.lanes.len().max(1));
    Source::Constant(whole)
}

pub fn block_address(block: usize) -> Bits {
    (address::CODE + block as u64 * 4).into()
}

impl Frame {
    /// Gives a global that the run has just met what this side's module says of it.
    pub(super) fn initialise(&mut self, id: ObjectId, name: &str) {
        let units = self.setting.units.clone();
        let own = usize::from(self.is_second());
        let found = [own, 1 - own]
            .into_iter()
            .find_map(|it| Some((units[it].clone(), units[it].symbol(name)?)));
        let Some((unit, symbol)) = found else {
            return self.distrust(|| format!("the dump lacks the definition of `@{name}`"));
        };
        let is_known_throughout = symbol.is_local && self.setting.is_of_module;
        if is_known_throughout
            && units.iter().filter_map(|it| it.symbol(name)).any(|it| it.kind == Kind::Variable)
        {
            self.distrust(|| format!("the pass may know what other functions do with `@{name}`"));
        }
        let object = self.object(id);
        (object.kind, object.size) = (symbol.kind, symbol.size);
        let has_value =
            symbol.kind == Kind::Constant || symbol.kind == Kind::Variable && is_known_throughout;
        if !has_value || !symbol.is_final || self.is_flat() {
            return;
        }
        let Some(image): Option<Rc<Image>> = unit.image(&symbol) else {
            return self.distrust(|| format!("passlens cannot work out the value of `@{name}`"));
        };
        self.object(id).contents = Contents::new(image.base.clone());
        let was_watched = std::mem::take(&mut self.is_watched);
        for (offset, operand) in &image.late {
            let value = operand.evaluate(self, &[]).unwrap_or_default();
            self.store_value(
                Place::inside(id, *offset as i64),
                &operand.layout,
                (&value.lanes, value.has_undef),
            );
        }
        self.is_watched = was_watched;
    }
}
