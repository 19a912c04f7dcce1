//! What the attributes of a function or of a call say, of it and of what is passed.

use std::ops::Range;

use passlens_ir::{Attribute, Attributes, AttrsId, Call, GlobalId, Module, Tail};

use super::promises::Promise;

/// What may be done to memory, as bits.
pub type Rights = u8;
pub const READ: Rights = 1;
pub const WRITE: Rights = 2;
pub const ALL_RIGHTS: Rights = READ | WRITE;

/// Attributes of LLVM 23 that have semantics here, by how they start.
const DEAD_BYTES: &str = "dead_on_return(";
pub const DENORMAL_MODES: &str = "denormal_fpenv(";

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Effects {
    pub arguments: Rights,
    /// On memory that the module cannot reach.
    pub hidden: Rights,
    pub other: Rights,
}

/// How a function behaves as a whole.
#[derive(Clone, Copy, Default)]
pub struct Manner {
    pub effects: Effects,
    pub never_returns: bool,
    pub will_return: bool,
    pub must_progress: bool,
    pub never_unwinds: bool,
    pub never_frees: bool,
    pub is_speculatable: bool,
    /// It does not touch the `alloca`s of its caller.
    pub is_tail: bool,
    pub allocator: Option<Allocator>,
    /// The parameters whose product is the size of its result.
    pub size_from: Option<(usize, Option<usize>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Allocator {
    Allocates { is_zeroed: bool },
    Reallocates,
    Frees,
}

/// How one argument, or a result, is passed.
#[derive(Clone, Default, PartialEq)]
pub struct Passing {
    pub promise: Promise,
    pub denied: Rights,
    pub is_noalias: bool,
    /// Not even its address is looked at.
    pub is_anonymous: bool,
    /// Nothing that the callee keeps can write through it.
    pub is_not_kept: bool,
    pub is_never_returned: bool,
    pub is_returned: bool,
    /// The offsets that the callee writes to before it reads them.
    pub initialized: Vec<Range<i64>>,
    pub is_writable: bool,
    pub is_dead_on_unwind: bool,
    /// How many of its bytes mean nothing after the return.
    pub dead_on_return: Option<u64>,
    /// The size and the alignment of what `byval` copies.
    pub copy: Option<(u64, u64)>,
    /// Whether it is extended to a word, and if so, with its sign.
    pub extension: Option<bool>,
    pub is_alignment: bool,
    pub is_allocation: bool,
}

#[derive(Clone, Default)]
pub struct Header {
    pub manner: Manner,
    pub result: Passing,
    pub parameters: Vec<Passing>,
}

impl Default for Effects {
    fn default() -> Self {
        Self { arguments: ALL_RIGHTS, hidden: ALL_RIGHTS, other: ALL_RIGHTS }
    }
}

impl Effects {
    pub const NONE: Self = Self { arguments: 0, hidden: 0, other: 0 };

    /// From the text of `memory(…)`, whose default comes first.
    fn parse(text: &str) -> Self {
        let mut effects = Self::NONE;
        for part in text.split(", ") {
            let (location, access) = part.split_once(": ").unwrap_or(("", part));
            let rights = READ * u8::from(access.contains("read"))
                + WRITE * u8::from(access.contains("write"));
            match location {
                "" => effects = Self { arguments: rights, hidden: rights, other: rights },
                "argmem" => effects.arguments = rights,
                "inaccessiblemem" => effects.hidden = rights,
                "errnomem" => {}
                _ => effects.hidden |= rights,
            }
        }
        effects
    }

    pub fn writes(self) -> bool {
        (self.arguments | self.hidden | self.other) & WRITE != 0
    }
}

impl Manner {
    pub fn of(set: &Attributes) -> Self {
        let allocator = set.details("allockind").map(|kind| match kind {
            _ if kind.contains("realloc") => Allocator::Reallocates,
            _ if kind.contains("free") => Allocator::Frees,
            _ => Allocator::Allocates { is_zeroed: kind.contains("zeroed") },
        });
        let size_from = set.details("allocsize").and_then(|text| {
            let mut positions = text.split(',').filter_map(|it| it.parse().ok());
            Some((positions.next()?, positions.next()))
        });
        Self {
            effects: set.details("memory").map(Effects::parse).unwrap_or_default(),
            never_returns: set.has("noreturn"),
            will_return: set.has("willreturn"),
            must_progress: set.has("mustprogress"),
            never_unwinds: set.has("nounwind"),
            never_frees: set.has("nofree"),
            is_speculatable: set.has("speculatable"),
            is_tail: false,
            allocator,
            size_from,
        }
    }

    pub fn add(&mut self, other: Self) {
        self.effects.arguments &= other.effects.arguments;
        self.effects.hidden &= other.effects.hidden;
        self.effects.other &= other.effects.other;
        self.never_returns |= other.never_returns;
        self.will_return |= other.will_return;
        self.must_progress |= other.must_progress;
        self.never_unwinds |= other.never_unwinds;
        self.never_frees |= other.never_frees;
        self.is_speculatable |= other.is_speculatable;
        self.is_tail |= other.is_tail;
        self.allocator = self.allocator.or(other.allocator);
        self.size_from = self.size_from.or(other.size_from);
    }

    /// A function that must make progress and writes nothing has no other way.
    pub fn comes_back(self) -> bool {
        self.will_return || self.is_speculatable || self.must_progress && !self.effects.writes()
    }
}

impl Passing {
    pub fn of(module: &Module, set: AttrsId) -> Self {
        let set = &module.attributes[set];
        let mut passing = Self { promise: Promise::of_attributes(set), ..Self::default() };
        for attribute in &set.0 {
            match attribute {
                Attribute::Flag("readnone") => passing.denied = ALL_RIGHTS,
                Attribute::Flag("readonly") => passing.denied |= WRITE,
                Attribute::Flag("writeonly") => passing.denied |= READ,
                Attribute::Flag("noalias") => passing.is_noalias = true,
                Attribute::Flag("returned") => passing.is_returned = true,
                Attribute::Flag("writable") => passing.is_writable = true,
                Attribute::Flag(word @ ("signext" | "zeroext")) => {
                    passing.extension = Some(*word == "signext")
                }
                Attribute::Flag("allocalign") => passing.is_alignment = true,
                Attribute::Flag("allocptr") => passing.is_allocation = true,
                Attribute::Flag("dead_on_unwind") => passing.is_dead_on_unwind = true,
                Attribute::Flag("dead_on_return") => passing.dead_on_return = Some(u64::MAX),
                Attribute::Detailed("initializes", text) => {
                    let numbers = text.split(['(', ')', ',', ' ']).filter_map(|it| it.parse().ok());
                    let numbers: Vec<i64> = numbers.collect();
                    passing.initialized = numbers.chunks_exact(2).map(|it| it[0]..it[1]).collect();
                }
                Attribute::Detailed("captures", text) => {
                    let (kept, returned) = text.split_once("ret: ").unwrap_or((text, text));
                    let grants = |list: &str| list.split([',', ' ']).any(|it| it == "provenance");
                    passing.is_anonymous = text == "none";
                    passing.is_not_kept = !grants(kept);
                    passing.is_never_returned = !grants(returned);
                }
                Attribute::Unknown(text) => {
                    let size = text.strip_prefix(DEAD_BYTES).map(|it| it.trim_end_matches(')'));
                    passing.dead_on_return = size.and_then(|it| it.parse().ok());
                }
                Attribute::Type("byval", ty) => {
                    let align = set.int("align").or_else(|| module.align_of(*ty));
                    passing.copy = module.size_of(*ty).zip(align);
                    // `align` is that of the copy.
                    passing.promise.align = 0;
                }
                Attribute::Type(word @ ("sret" | "byref" | "inalloca" | "preallocated"), ty) => {
                    let size = module.store_size_of(*ty).unwrap_or(0);
                    passing.promise.readable = passing.promise.readable.max(size);
                    passing.is_writable |= *word != "byref";
                }
                _ => {}
            }
        }
        passing
    }

    pub fn is_initialized(&self) -> bool {
        !self.initialized.is_empty()
    }

    fn add(&mut self, other: &Self) {
        self.promise.add(&other.promise);
        self.denied |= other.denied;
        self.is_noalias |= other.is_noalias;
        self.is_anonymous |= other.is_anonymous;
        self.is_not_kept |= other.is_not_kept;
        self.is_never_returned |= other.is_never_returned;
        self.is_returned |= other.is_returned;
        self.initialized.extend_from_slice(&other.initialized);
        self.is_writable |= other.is_writable;
        self.is_dead_on_unwind |= other.is_dead_on_unwind;
        self.dead_on_return = self.dead_on_return.max(other.dead_on_return);
        self.copy = self.copy.or(other.copy);
        self.extension = self.extension.or(other.extension);
        self.is_alignment |= other.is_alignment;
        self.is_allocation |= other.is_allocation;
    }
}

impl Header {
    pub fn of_function(module: &Module, id: GlobalId) -> Option<Self> {
        let (global, signature) = (&module.globals[id], module.globals[id].signature()?);
        let parameters = signature.param_attributes.iter().map(|&set| Passing::of(module, set));
        Some(Self {
            manner: Manner::of(&module.attributes[global.attributes]),
            result: Passing::of(module, signature.result_attributes),
            parameters: parameters.collect(),
        })
    }

    pub fn of_call(module: &Module, call: &Call) -> Self {
        let is_tail = matches!(call.tail, Some(Tail::May | Tail::Must));
        Self {
            manner: Manner { is_tail, ..Manner::of(&module.attributes[call.attributes]) },
            result: Passing::of(module, call.result_attributes),
            parameters: call.args.iter().map(|it| Passing::of(module, it.attributes)).collect(),
        }
    }

    /// Adds what a callee's declaration says.
    pub fn add(&mut self, other: &Self) {
        self.manner.add(other.manner);
        self.result.add(&other.result);
        self.parameters.iter_mut().zip(&other.parameters).for_each(|(own, other)| own.add(other));
    }
}

/// Whether something that LLVM 22 does not have, as `Module::unknown_in` names it, has semantics.
pub fn is_understood(unknown: &str) -> bool {
    [DEAD_BYTES, DENORMAL_MODES].iter().any(|start| unknown.contains(start))
}

/// Names an attribute in one of these sets that has no semantics.
pub fn unknown_in(module: &Module, sets: impl IntoIterator<Item = AttrsId>) -> Option<String> {
    sets.into_iter().flat_map(|set| &module.attributes[set].0).find_map(|it| match it {
        Attribute::Unknown(text) if !is_understood(text) => Some(format!("the attribute `{text}`")),
        _ => None,
    })
}

/// As [`unknown_in`], for all of a function's header.
pub fn unknown_in_header(module: &Module, id: GlobalId) -> Option<String> {
    let first = module.unknown_in_header(id)?;
    let signature = module.globals[id].signature()?;
    let own = [module.globals[id].attributes, signature.result_attributes];
    let sets = own.into_iter().chain(signature.param_attributes.iter().copied());
    if is_understood(&first) { unknown_in(module, sets) } else { Some(first) }
}
