//! The lanes of a constant.

use passlens_ir::{ConstId, Constant, Inst, constant_text};

use super::decode::Decoder;
use super::layout::Lanes;
use super::poison::POISON;
use super::step::Frame;
use crate::world::World;
use crate::{Bits, Fill, address};

impl Decoder<'_> {
    pub fn constant(&mut self, id: ConstId) -> Result<Lanes, String> {
        let (module, ty) = (self.module, self.module.constants.type_of(id));
        let layout = self.layout(ty)?;
        let refusal = || format!("the constant `{}`", constant_text(module, id));
        Ok(match &module.constants[id] {
            Constant::Int(bits) | Constant::Float(bits) => vec![Bits::of(*bits)],
            Constant::Zero => layout.filled_with(Bits::ZERO),
            Constant::Poison => layout.filled_with(POISON),
            Constant::Undef => layout.lanes().map(|lane| POISON.low(lane.bits)).collect(),
            Constant::Splat(lane) => self.constant(*lane)?.repeat(layout.lanes().count()),
            Constant::Bytes(bytes) => bytes.iter().map(|&byte| u32::from(byte).into()).collect(),
            Constant::Aggregate(parts) => {
                let parts = parts.iter().map(|&part| self.constant(part));
                parts.collect::<Result<Vec<_>, _>>()?.concat()
            }
            Constant::Global(id) | Constant::DsoLocalEquivalent(id) | Constant::NoCfi(id) => {
                let address = self.surroundings.address_of(&module.globals[*id].name.plain());
                layout.filled_with(address.into())
            }
            Constant::BlockAddress { function, label } if *function == self.function.global => {
                let block = self.function.block_labelled(label).ok_or_else(refusal)?;
                vec![block_address(block.node().index())]
            }
            Constant::Expr(expr) => {
                let inst = Inst { flags: expr.flags, ..Inst::new(expr.op.clone(), ty) };
                let world = World::new(0, Fill::Zeros, module.layout().big_endian);
                let mut frame = Frame::new(world, Default::default());
                self.instruction(&inst)?.execute(&mut frame, &[]).map_err(|_| refusal())?.lanes
            }
            _ => return Err(refusal()),
        })
    }
}

pub fn block_address(block: usize) -> Bits {
    (address::CODE + block as u64 * 4).into()
}
