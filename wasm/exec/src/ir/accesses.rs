//! The instructions that allocate, load, store and choose.

use passlens_ir::{
    Atomic, AtomicOp, BinaryOp, CastOp, Flags, Function, Inst, InstId, Module, Op, Ordering, Value,
};
use rustc_hash::FxHashSet;

use super::attributes::{ALL_RIGHTS, READ, Rights, WRITE};
use super::calls::{Access, AccessKind};
use super::decode::Decoder;
use super::frame::Role;
use super::instruction::{Semantics, Slot, does};
use super::integers::{binary, order};
use super::intrinsics::combine;
use super::layout::{Class, Form, Lanes};
use super::memory::{Base, Kind, Life, Place, Provenance};
use super::poison::{is_poison, select};
use super::promises::Promise;
use super::step::Step;
use crate::Bits;

/// A first side tries each value of a frozen lane of up to this many bits.
const FEW_BITS: u32 = 4;
/// Where `landingpad` says that the exception lies, and a selector that is no type's.
const EXCEPTION: u64 = 0x3f00_0000;
const SELECTOR: u32 = 0x5e1;

/// The `alloca`s that are not alive before their `llvm.lifetime.start`.
pub fn marked_allocas(module: &Module, function: &Function) -> FxHashSet<InstId> {
    let source = |id: &InstId| match &function[*id].op {
        Op::Cast { op: CastOp::Bitcast | CastOp::AddrSpaceCast, value } => value.as_inst(),
        Op::Gep { base, indices, .. }
            if indices.iter().all(|&it| module.as_number(it) == Some(0)) =>
        {
            base.as_inst()
        }
        _ => None,
    };
    let calls = function.insts().filter_map(|id| function[id].op.as_call());
    let starts = calls.filter(|call| module.intrinsic(call) == Some("lifetime.start"));
    starts
        .filter_map(|it| {
            std::iter::successors(it.args.last()?.value.as_inst(), source).take(8).last()
        })
        .collect()
}

/// How an access is ordered among others.
#[derive(Clone, Copy)]
struct Manner {
    align: u64,
    ordering: Option<Ordering>,
}

impl Decoder<'_> {
    pub fn effect(&mut self, inst: &Inst, id: Option<InstId>) -> Result<Semantics, String> {
        let align = self.module.alignment(self.function, inst).unwrap_or(1);
        let manner =
            |atomic: Option<&Atomic>| Manner { align, ordering: atomic.map(|it| it.ordering) };
        Ok(match &inst.op {
            Op::Freeze(_) => does(|x| x.freeze()),
            &Op::Alloca { allocated, count, .. } => {
                let size =
                    self.module.size_of(allocated).ok_or_else(|| self.refusal_of(allocated))?;
                let name = self.name.clone().unwrap_or_default();
                let is_dormant = id.is_some_and(|id| self.marked.contains(&id));
                does(move |x| {
                    let count = count.map_or(1, |_: Value| x.frame.known(x.scalar(0), "a size"));
                    let size = u64::try_from(count.saturating_mul(size.into())).unwrap_or(u64::MAX);
                    let pointer = x.frame.allocate(
                        (Kind::Stack, &name),
                        (size, align),
                        x.bits(),
                        Base::Undef,
                    );
                    if is_dormant && x.frame.end.is_none() {
                        x.frame.object(Provenance::of(pointer).object).life = Life::Dormant;
                    }
                    Some(vec![pointer])
                })
            }
            Op::Load { atomic, .. } => {
                let (manner, promise) =
                    (manner(atomic.as_ref()), Promise::of_metadata(self.module, inst).0);
                does(move |x| {
                    let at = x.place(0, x.result.size, manner, READ);
                    let mut value = x.frame.load_value(at, x.result, &promise)?;
                    x.announce(AccessKind::Load, (0, at, x.result.size), manner.ordering);
                    promise.apply(x.frame, x.result, &mut value, "what it loads");
                    x.has_undef = value.has_undef;
                    Some(value.lanes)
                })
            }
            Op::Store { value, atomic, .. } => {
                let (manner, layout) = (manner(atomic.as_ref()), self.layout_of(*value)?);
                does(move |x| {
                    let (at, value) = (x.place(1, layout.size, manner, WRITE), x.input(0));
                    x.frame.store_value(at, &layout, (value.lanes, value.has_undef))?;
                    x.announce(AccessKind::Store, (1, at, layout.size), manner.ordering);
                    Some(vec![])
                })
            }
            Op::CmpXchg { atomic, new, .. } => {
                let (manner, layout) = (manner(Some(atomic)), self.layout_of(*new)?);
                does(move |x| {
                    let mut is_equal = Bits::ZERO;
                    let mut lanes = x.update(&layout, manner, |x, old| {
                        let (old, expected) = (old[0], x.scalar(1));
                        is_equal = (old ^ expected)
                            .low(x.input(1).bits())
                            .is_zero()
                            .tainted_by([old, expected]);
                        Some(vec![select(is_equal, x.scalar(2), old)])
                    })?;
                    lanes.push(is_equal);
                    Some(lanes)
                })
            }
            &Op::AtomicRmw { op, value, ref atomic, .. } => {
                let (manner, layout) = (manner(Some(atomic)), self.layout_of(value)?);
                does(move |x| {
                    x.update(&layout, manner, |x, old| {
                        let values = old.iter().zip(x.input(1).lanes);
                        x.on(vec![x.input(1)], |x| {
                            values.clone().map(|(&a, &b)| modified(op, x, a, b)).collect()
                        })
                    })
                })
            }
            Op::Fence(atomic) => {
                let ordering = Some(atomic.ordering);
                does(move |x| {
                    x.frame.note_access(Access::fence(ordering));
                    Some(vec![])
                })
            }
            Op::VaArg(_) => does(|x| x.next_vararg()),
            Op::LandingPad { .. } => does(|x| {
                let lane = |form: Form| match form.class {
                    Class::Pointer { .. } => x.frame.scene().pointer(EXCEPTION.into(), form),
                    _ => SELECTOR.into(),
                };
                Some(x.result.forms().map(lane).collect())
            }),
            op => return Err(format!("`{}`", op.keyword())),
        })
    }
}

impl Step<'_> {
    /// A value that is not known, but stays as it is.
    fn freeze(&mut self) -> Option<Lanes> {
        let (input, role) = (self.input(0), self.frame.role);
        let frozen = |(&lane, form): (&Bits, Form)| {
            let (width, frame) = (form.lane.bits, &mut *self.frame);
            let open = if is_poison(lane) { Bits::UNDEFINED.low(width) } else { lane };
            match role {
                _ if lane.is_defined() => lane,
                Role::Second if is_poison(lane) && frame.choose(2) == 1 => {
                    frame.sample_undef(width)
                }
                Role::First if width <= FEW_BITS && input.lanes.len() <= 2 => {
                    let choice = u128::from(frame.choose(1 << width));
                    Bits::of(open.value ^ choice & open.undefined)
                }
                // With all 128 bits open it would be poison.
                Role::First if is_poison(open) => (open >> 1) | Bits::from(frame.choose(2)) << 127,
                Role::Second if is_poison(lane) => Bits::ZERO,
                _ => open,
            }
        };
        let lanes = input.lanes.iter().zip(self.result.forms()).map(frozen).collect();
        self.has_undef = false;
        Some(lanes)
    }

    /// Where an access through this input goes.
    fn place(&mut self, input: usize, size: u64, manner: Manner, rights: Rights) -> Place {
        let (pointer, mut form) = (self.scalar(input), self.input(input).form);
        if size == 0 {
            return Place::default();
        }
        // A device may lie at address zero.
        if self.flags.contains(Flags::VOLATILE) {
            form.class = Class::Pointer { space: 1 };
        }
        self.frame.access((pointer, form), (size, manner.align), rights)
    }

    /// Makes an event of a volatile or ordered access through this input.
    pub(super) fn announce(
        &mut self,
        kind: AccessKind,
        (input, at, size): (usize, Place, u64),
        ordering: Option<Ordering>,
    ) {
        let is_volatile = self.flags.contains(Flags::VOLATILE);
        let ordering = ordering.filter(|&it| it != Ordering::Unordered);
        if (is_volatile || ordering.is_some()) && self.frame.end.is_none() && !self.frame.is_flat()
        {
            let stored =
                if kind == AccessKind::Load { vec![] } else { self.frame.read_bytes(at, size) };
            let pointer = (self.scalar(input), self.input(input).form);
            self.frame.note_access(Access { kind, pointer, size, is_volatile, ordering, stored });
        }
    }

    /// With one thread, an atomic operation is a load and a store. Gives what was there.
    fn update(
        &mut self,
        layout: &super::layout::Layout,
        manner: Manner,
        new: impl FnOnce(&mut Self, &[Bits]) -> Option<Lanes>,
    ) -> Option<Lanes> {
        let at = self.place(0, layout.size, manner, ALL_RIGHTS);
        let Slot { lanes: mut old, has_undef, .. } =
            self.frame.load_value(at, layout, &Promise::default())?;
        let mut new = new(self, &old)?;
        if self.frame.is_second() {
            old.iter_mut().chain(&mut new).for_each(|lane| *lane = super::poison::settled(*lane));
        }
        self.has_undef = (self.has_undef || has_undef) && !self.frame.is_second();
        self.frame.store_value(at, layout, (&new, self.has_undef))?;
        self.announce(AccessKind::Update, (0, at, layout.size), manner.ordering);
        Some(old)
    }
}

/// One lane of what an `atomicrmw` stores.
fn modified(op: AtomicOp, x: &Step, old: Bits, value: Bits) -> Option<Bits> {
    use AtomicOp::*;
    let (width, one) = (x.bits(), Bits::of(1));
    let is_below = Bits::derive([old, value], |it| order(it, width, false).is_lt().into());
    let is_above = Bits::derive([old, value], |it| order(it, width, false).is_gt().into());
    let with = |name| combine(name, x, [old, value]);
    let new = match op {
        Xchg => return Some(value),
        Nand => !(old & value),
        Max => with("smax")?,
        Min => with("smin")?,
        UMax | UMin | FAdd => with(op.keyword())?,
        FSub => combine("fadd", x, [old, value ^ x.sign_bits()])?,
        FMax => with("maxnum")?,
        FMin => with("minnum")?,
        FMaximum | FMinimum | FMaximumNum | FMinimumNum => with(&op.keyword()[1..])?,
        UIncWrap => select(is_below, old + one, Bits::ZERO),
        UDecWrap => select(old.is_zero() | is_above, value, old - one),
        USubCond => select(is_below, old, old - value),
        USubSat => select(is_below, Bits::ZERO, old - value),
        _ => binary(BinaryOp::parse(op.keyword())?, Flags::empty(), width, [old, value]),
    };
    Some(super::poison::poison_if(is_poison(old) || is_poison(value), new.low(width)))
}
