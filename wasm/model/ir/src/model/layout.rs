//! The data layout: sizes, alignments and offsets, in bytes unless a name says bits.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::{Function, Inst, Module, Op, Type, TypeId, Value};

#[derive(Clone, Copy, Debug)]
struct Alignment {
    abi: u64,
    preferred: u64,
}

#[derive(Clone, Debug)]
pub struct DataLayout {
    pub big_endian: bool,
    pub stack_align: Option<u64>,
    pub program_space: u32,
    pub alloca_space: u32,
    pub global_space: u32,
    /// The input names a target whose layout we do not know, and states none.
    pub is_guess: bool,
    /// `ve`, of LLVM 23: a vector that is not listed aligns like its element.
    pub(crate) aligns_vectors_by_element: bool,
    /// By the letter of the kind of type (`i`, `f`, `v`, `a`), then width.
    alignments: BTreeMap<(u8, u64), Alignment>,
    /// Width and alignment, by address space.
    pointers: BTreeMap<u32, (u32, Alignment)>,
    /// Without these, structs that share their fields' types take exponential time.
    structs: Arc<Mutex<FxHashMap<TypeId, Option<Arc<StructLayout>>>>>,
}

#[derive(Debug)]
struct StructLayout {
    size: u64,
    align: u64,
    offsets: Vec<u64>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let pair = |abi, preferred| Alignment { abi, preferred };
        let natural =
            [(b'i', 8), (b'i', 16), (b'i', 32)].map(|key| (key, pair(key.1 / 8, key.1 / 8)));
        let others = [((b'i', 64), pair(4, 8)), ((b'a', 0), pair(1, 8))];
        Self {
            big_endian: false,
            stack_align: None,
            program_space: 0,
            alloca_space: 0,
            global_space: 0,
            is_guess: false,
            aligns_vectors_by_element: false,
            alignments: natural.into_iter().chain(others).collect(),
            pointers: [(0, (64, pair(8, 8)))].into(),
            structs: Arc::default(),
        }
    }
}

impl DataLayout {
    pub(super) fn guessed() -> Self {
        Self { is_guess: true, ..Self::default() }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let mut layout = Self::default();
        for part in text.split('-').filter(|part| !part.is_empty()) {
            layout.apply(part).ok_or_else(|| format!("`{part}` is no part of a data layout"))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = (part.as_bytes()[0], part.get(1..)?);
        let numbers = || -> Option<Vec<u32>> {
            // An address space may be marked, as in `pu1`, or named, as in `p1(global)`.
            let first = rest.trim_start_matches(['u', 'e', 'z']).split(['(', ':']).next()?;
            let first = if first.is_empty() { "0" } else { first };
            [first].into_iter().chain(rest.split(':').skip(1)).map(|n| n.parse().ok()).collect()
        };
        let alignment = |bits: &[u32]| {
            let bytes =
                |bits: u32| Some(u64::from(bits / 8).max(1)).filter(|n| n.is_power_of_two());
            let abi = bytes(*bits.first()?)?;
            Some(Alignment { abi, preferred: bits.get(1).map_or(Some(abi), |&bits| bytes(bits))? })
        };
        if b"PAGp".contains(&letter) && numbers()?[0] >= 1 << 24 {
            return None;
        }
        match letter {
            b'e' | b'E' => self.big_endian = letter == b'E',
            b'S' => self.stack_align = Some(u64::from(numbers()?[0] / 8)).filter(|&n| n != 0),
            b'P' => self.program_space = numbers()?[0],
            b'A' => self.alloca_space = numbers()?[0],
            b'G' => self.global_space = numbers()?[0],
            b'p' => {
                let numbers = numbers()?;
                let bits = *numbers.get(1).filter(|&&bits| bits != 0)?;
                self.pointers.insert(numbers[0], (bits, alignment(&numbers[2..])?));
            }
            b'v' if rest == "e" => self.aligns_vectors_by_element = true,
            b'i' | b'f' | b'v' | b'a' => {
                let numbers = numbers()?;
                self.alignments.insert((letter, numbers[0].into()), alignment(&numbers[1..])?);
            }
            b'm' | b'n' | b'F' | b's' => {}
            _ => return None,
        }
        Some(())
    }

    fn pointer(&self, space: u32) -> (u32, Alignment) {
        *self.pointers.get(&space).unwrap_or(&self.pointers[&0])
    }

    pub fn pointer_bits(&self, space: u32) -> u32 {
        self.pointer(space).0
    }

    /// An integer aligns like the next wider one that is listed, or else like the widest.
    fn integer(&self, bits: u64) -> Alignment {
        let mut listed = self.alignments.range((b'i', 0)..=(b'i', u64::MAX));
        let widest = listed.clone().next_back();
        let found = listed.find(|((_, width), _)| *width >= bits).or(widest);
        found.map_or(Alignment { abi: 1, preferred: 1 }, |(_, alignment)| *alignment)
    }

    fn listed_or_natural(&self, letter: u8, bits: u64) -> Alignment {
        let natural = bits.div_ceil(8).next_power_of_two();
        let listed = self.alignments.get(&(letter, bits)).copied();
        listed.unwrap_or(Alignment { abi: natural, preferred: natural })
    }
}

/// Each query gives `None` for a type with no fixed size, or a size beyond 64 bits.
impl Module {
    /// The bits that a value has: 1 for `i1`, 4 for `<4 x i1>`.
    pub fn bits_of(&self, ty: TypeId) -> Option<u64> {
        match self.types[ty] {
            Type::Int(bits) | Type::Byte(bits) => Some(bits.into()),
            Type::Float(kind) => Some(kind.bits().into()),
            Type::Ptr { space } => Some(self.layout.pointer_bits(space).into()),
            Type::Vector { len, element, scalable: false } => {
                self.bits_of(element)?.checked_mul(len.into())
            }
            Type::Array { len, element } => self.size_of(element)?.checked_mul(len)?.checked_mul(8),
            _ => self.struct_layout(ty)?.size.checked_mul(8),
        }
    }

    /// The bytes that a store writes.
    pub fn store_size_of(&self, ty: TypeId) -> Option<u64> {
        Some(self.bits_of(ty)?.div_ceil(8))
    }

    /// The distance between the elements of an array.
    pub fn size_of(&self, ty: TypeId) -> Option<u64> {
        self.store_size_of(ty)?.checked_next_multiple_of(self.align_of(ty)?)
    }

    /// The alignment that the ABI demands.
    pub fn align_of(&self, ty: TypeId) -> Option<u64> {
        Some(self.alignments(ty)?.abi)
    }

    pub fn preferred_align_of(&self, ty: TypeId) -> Option<u64> {
        Some(self.alignments(ty)?.preferred)
    }

    fn alignments(&self, ty: TypeId) -> Option<Alignment> {
        Some(match self.types[ty] {
            Type::Int(bits) | Type::Byte(bits) => self.layout.integer(bits.into()),
            Type::Float(kind) => self.layout.listed_or_natural(b'f', kind.bits().into()),
            Type::Ptr { space } => self.layout.pointer(space).1,
            Type::Vector { len, element, .. } => {
                let bits = self.bits_of(element)? * u64::from(len);
                let is_listed = self.layout.alignments.contains_key(&(b'v', bits));
                if self.layout.aligns_vectors_by_element && !is_listed {
                    self.alignments(element)?
                } else {
                    self.layout.listed_or_natural(b'v', bits)
                }
            }
            Type::Array { element, .. } => self.alignments(element)?,
            _ => {
                // A struct of scalable vectors has no layout, but all its fields are alike.
                let of_scalable = || {
                    let first = *self.types.as_struct(ty)?.fields.first()?;
                    self.types.shape(first).and_then(|_| self.align_of(first))
                };
                let own = self.struct_layout(ty).map(|it| it.align).or_else(of_scalable)?;
                let least = self.layout.listed_or_natural(b'a', 0);
                let abi = if self.types.as_struct(ty)?.packed { 1 } else { own.max(least.abi) };
                Alignment { abi, preferred: own.max(least.preferred) }
            }
        })
    }

    pub fn field_offset(&self, ty: TypeId, field: usize) -> Option<u64> {
        self.struct_layout(ty)?.offsets.get(field).copied()
    }

    fn struct_layout(&self, ty: TypeId) -> Option<Arc<StructLayout>> {
        let known = || self.layout.structs.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(layout) = known().get(&ty) {
            return layout.clone();
        }
        let layout = self.lay_out(ty).map(Arc::new);
        known().insert(ty, layout.clone());
        layout
    }

    fn lay_out(&self, ty: TypeId) -> Option<StructLayout> {
        let body = self.types.as_struct(ty)?;
        let (mut size, mut align, mut offsets) = (0u64, 1, vec![]);
        for &field in &body.fields {
            let field_align = if body.packed { 1 } else { self.align_of(field)? };
            let offset = size.checked_next_multiple_of(field_align)?;
            offsets.push(offset);
            size = offset.checked_add(self.size_of(field)?)?;
            align = align.max(field_align);
        }
        Some(StructLayout { size: size.checked_next_multiple_of(align)?, align, offsets })
    }

    /// What a `getelementptr` adds to its base: a constant, and each index that is no constant
    /// (sign-extended) times its scale. The constant wraps.
    pub fn gep_offset(
        &self,
        source: TypeId,
        indices: &[Value],
    ) -> Option<(i64, Vec<(Value, u64)>)> {
        let (mut offset, mut scaled, mut ty) = (0i64, vec![], source);
        for (depth, &index) in indices.iter().enumerate() {
            if depth > 0 && self.types.as_struct(ty).is_some() {
                let field = self.as_number(index)?;
                offset = offset.wrapping_add(self.field_offset(ty, field as usize)? as i64);
                ty = self.types.member(ty, field as u64)?;
                continue;
            }
            if depth > 0 {
                ty = self.types.member(ty, 0)?;
            }
            let scale = self.size_of(ty)?;
            match self.as_signed(index) {
                Some(n) => offset = offset.wrapping_add((n as i64).wrapping_mul(scale as i64)),
                None => scaled.push((index, scale)),
            }
        }
        Some((offset, scaled))
    }

    /// The alignment of an `alloca` or of a memory access: as written, or else as LLVM takes it.
    pub fn alignment(&self, function: &Function, inst: &Inst) -> Option<u64> {
        let type_of = |value| self.type_of(function, value);
        match inst.op {
            Op::Alloca { allocated, align, .. } => {
                align.or_else(|| self.preferred_align_of(allocated))
            }
            Op::Load { align, .. } => align.or_else(|| self.align_of(inst.ty)),
            Op::Store { value, align, .. } => align.or_else(|| self.align_of(type_of(value))),
            Op::CmpXchg { new: value, align, .. } | Op::AtomicRmw { value, align, .. } => {
                align.or_else(|| self.store_size_of(type_of(value)))
            }
            _ => None,
        }
    }
}
