//! Instructions and their operands.

use bitflags::bitflags;
use passlens_base::trace::InstId;
use smallvec::SmallVec;

use super::{
    AtomicOp, Attachment, AttrsId, BinaryOp, BlockId, CastOp, ConstId, DebugKind, FloatPredicate,
    IntPredicate, MetadataId, Ordering, Tail, TypeId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Inst(InstId),
    /// A parameter of the function, by position.
    Param(u32),
    Const(ConstId),
    /// An argument of an intrinsic, in [`Function::metadata`](super::Function::metadata).
    Metadata(MetadataId),
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    /// The type of the result: `void` if there is none.
    pub ty: TypeId,
    /// An unnamed result is numbered by the printer.
    pub name: Option<String>,
    pub flags: Flags,
    pub metadata: Vec<Attachment>,
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u64 {
        const INBOUNDS = 1;
        const NUSW = 1 << 1;
        const NUW = 1 << 2;
        const NSW = 1 << 3;
        const EXACT = 1 << 4;
        const DISJOINT = 1 << 5;
        const NNEG = 1 << 6;
        const SAMESIGN = 1 << 7;
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
        const WEAK = 1 << 15;
        const VOLATILE = 1 << 16;
        const INALLOCA = 1 << 17;
        const SWIFTERROR = 1 << 18;
        /// A bit for each word in the module's list of unknown flags.
        const UNKNOWN = !0 << Flags::FIRST_UNKNOWN;
    }
}

impl Flags {
    const FIRST_UNKNOWN: usize = 24;
    pub(crate) const MOST_UNKNOWN: usize = 64 - Self::FIRST_UNKNOWN;

    pub(crate) fn unknown(index: usize) -> Option<Self> {
        let bit = || Self::from_bits_retain(1 << (Self::FIRST_UNKNOWN + index));
        (index < Self::MOST_UNKNOWN).then(bit)
    }

    pub(crate) fn named(word: &str) -> Option<Self> {
        Self::KEYWORDS.iter().find(|(keyword, _)| *keyword == word).map(|(_, flag)| *flag)
    }

    /// In the order that they are printed.
    pub(crate) const KEYWORDS: [(&str, Self); 20] = [
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("weak", Self::WEAK),
        ("volatile", Self::VOLATILE),
        ("inalloca", Self::INALLOCA),
        ("swifterror", Self::SWIFTERROR),
    ];
}

/// What an instruction or a constant expression does.
///
/// An `align` is `None` where the text has none: [`Module::alignment`](super::Module::alignment)
/// gives the one that holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Binary {
        op: BinaryOp,
        lhs: Value,
        rhs: Value,
    },
    FNeg(Value),
    Freeze(Value),
    /// Converts to the type of the instruction.
    Cast {
        op: CastOp,
        value: Value,
    },
    ICmp {
        predicate: IntPredicate,
        lhs: Value,
        rhs: Value,
    },
    FCmp {
        predicate: FloatPredicate,
        lhs: Value,
        rhs: Value,
    },
    Select {
        condition: Value,
        if_true: Value,
        if_false: Value,
    },
    Phi(Vec<(Value, BlockId)>),

    ExtractElement {
        vector: Value,
        index: Value,
    },
    InsertElement {
        vector: Value,
        element: Value,
        index: Value,
    },
    /// The mask counts through `lhs`, then `rhs`. `None` is a poison lane.
    Shuffle {
        lhs: Value,
        rhs: Value,
        mask: Vec<Option<u32>>,
    },
    ExtractValue {
        aggregate: Value,
        indices: Vec<u32>,
    },
    InsertValue {
        aggregate: Value,
        element: Value,
        indices: Vec<u32>,
    },

    Alloca {
        allocated: TypeId,
        count: Option<Value>,
        align: Option<u64>,
    },
    Load {
        ptr: Value,
        align: Option<u64>,
        atomic: Option<Atomic>,
    },
    Store {
        value: Value,
        ptr: Value,
        align: Option<u64>,
        atomic: Option<Atomic>,
    },
    Gep {
        source: TypeId,
        base: Value,
        indices: Vec<Value>,
    },
    Fence(Atomic),
    CmpXchg {
        ptr: Value,
        expected: Value,
        new: Value,
        align: Option<u64>,
        atomic: Atomic,
        failure: Ordering,
    },
    AtomicRmw {
        op: AtomicOp,
        ptr: Value,
        value: Value,
        align: Option<u64>,
        atomic: Atomic,
    },

    Call(Box<Call>),
    VaArg(Value),
    /// A debug record, such as `#dbg_value`. It computes nothing, and uses no value.
    Debug {
        kind: DebugKind,
        args: Vec<MetadataId>,
    },

    Ret(Option<Value>),
    Br(BlockId),
    CondBr {
        condition: Value,
        if_true: BlockId,
        if_false: BlockId,
    },
    Switch {
        value: Value,
        default: BlockId,
        cases: Vec<(ConstId, BlockId)>,
    },
    IndirectBr {
        address: Value,
        targets: Vec<BlockId>,
    },
    Invoke {
        call: Box<Call>,
        normal: BlockId,
        unwind: BlockId,
    },
    CallBr {
        call: Box<Call>,
        normal: BlockId,
        indirect: Vec<BlockId>,
    },
    Unreachable,

    LandingPad {
        cleanup: bool,
        clauses: Vec<Clause>,
    },
    Resume(Value),
    CatchSwitch {
        parent: Value,
        handlers: Vec<BlockId>,
        unwind: Option<BlockId>,
    },
    CatchPad {
        parent: Value,
        args: Vec<Value>,
    },
    CleanupPad {
        parent: Value,
        args: Vec<Value>,
    },
    CatchRet {
        pad: Value,
        target: BlockId,
    },
    CleanupRet {
        pad: Value,
        unwind: Option<BlockId>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Atomic {
    pub ordering: Ordering,
    pub scope: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub callee: Value,
    /// The function type.
    pub signature: TypeId,
    pub args: Vec<Argument>,
    pub tail: Option<Tail>,
    /// Such as `arm_aapcs_vfpcc`. `None` is C's.
    pub convention: Option<String>,
    pub attributes: AttrsId,
    pub result_attributes: AttrsId,
    pub bundles: Vec<Bundle>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Argument {
    pub value: Value,
    pub attributes: AttrsId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: String,
    pub values: Vec<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clause {
    Catch(ConstId),
    Filter(ConstId),
}

impl From<InstId> for Value {
    fn from(id: InstId) -> Self {
        Self::Inst(id)
    }
}

impl From<ConstId> for Value {
    fn from(id: ConstId) -> Self {
        Self::Const(id)
    }
}

impl Value {
    pub fn as_inst(self) -> Option<InstId> {
        if let Self::Inst(id) = self { Some(id) } else { None }
    }

    pub fn as_const(self) -> Option<ConstId> {
        if let Self::Const(id) = self { Some(id) } else { None }
    }
}

impl Inst {
    pub fn new(op: Op, ty: TypeId) -> Self {
        Self { op, ty, name: None, flags: Flags::empty(), metadata: vec![] }
    }
}

impl Call {
    pub fn new(callee: Value, signature: TypeId, args: impl IntoIterator<Item = Value>) -> Self {
        let attributes = AttrsId::NONE;
        Self {
            callee,
            signature,
            args: args.into_iter().map(|value| Argument { value, attributes }).collect(),
            tail: None,
            convention: None,
            attributes,
            result_attributes: attributes,
            bundles: vec![],
        }
    }

    pub fn values(&self) -> Vec<Value> {
        self.args.iter().map(|argument| argument.value).collect()
    }
}

/// References to an operation's operands in LLVM's order; shared, or mutable given `mut`.
macro_rules! operands {
    ($op:expr $(, $mut:tt)?) => {{
        let mut all: SmallVec<[&$($mut)? Value; 4]> = SmallVec::new();
        match $op {
            Op::FNeg(a) | Op::Freeze(a) | Op::VaArg(a) | Op::Resume(a) | Op::Cast { value: a, .. }
            | Op::ExtractValue { aggregate: a, .. } | Op::Load { ptr: a, .. }
            | Op::CondBr { condition: a, .. } | Op::Switch { value: a, .. }
            | Op::IndirectBr { address: a, .. } | Op::CatchSwitch { parent: a, .. }
            | Op::CatchRet { pad: a, .. } | Op::CleanupRet { pad: a, .. } => all.push(a),
            Op::Ret(a) | Op::Alloca { count: a, .. } => all.extend(a),
            Op::Binary { lhs: a, rhs: b, .. } | Op::ICmp { lhs: a, rhs: b, .. }
            | Op::FCmp { lhs: a, rhs: b, .. } | Op::Shuffle { lhs: a, rhs: b, .. }
            | Op::ExtractElement { vector: a, index: b }
            | Op::InsertValue { aggregate: a, element: b, .. } | Op::Store { value: a, ptr: b, .. }
            | Op::AtomicRmw { ptr: a, value: b, .. } => all.extend([a, b]),
            Op::Select { condition: a, if_true: b, if_false: c }
            | Op::InsertElement { vector: a, element: b, index: c }
            | Op::CmpXchg { ptr: a, expected: b, new: c, .. } => all.extend([a, b, c]),
            Op::Gep { base: first, indices: rest, .. } | Op::CatchPad { parent: first, args: rest }
            | Op::CleanupPad { parent: first, args: rest } => {
                all.push(first);
                all.extend(rest);
            }
            Op::Phi(incoming) => {
                for (value, _) in incoming {
                    all.push(value);
                }
            }
            Op::Call(call) | Op::Invoke { call, .. } | Op::CallBr { call, .. } => {
                let Call { callee, args, bundles, .. } = &$($mut)? **call;
                for Argument { value, .. } in args {
                    all.push(value);
                }
                for Bundle { values, .. } in bundles {
                    all.extend(values);
                }
                all.push(callee);
            }
            Op::Fence(_) | Op::Debug { .. } | Op::Br(_) | Op::Unreachable
            | Op::LandingPad { .. } => {}
        }
        all
    }};
}

impl Op {
    pub fn operands(&self) -> SmallVec<[Value; 4]> {
        operands!(self).into_iter().copied().collect()
    }

    pub fn operands_mut(&mut self) -> SmallVec<[&mut Value; 4]> {
        operands!(self, mut)
    }

    /// The arguments of a debug record, or those of a call that are metadata.
    pub fn metadata_operands(&self) -> Vec<MetadataId> {
        let metadata = |value| if let Value::Metadata(id) = value { Some(id) } else { None };
        match self {
            Self::Debug { args, .. } => args.clone(),
            _ => self.operands().into_iter().filter_map(metadata).collect(),
        }
    }

    /// The call of a `call`, an `invoke` or a `callbr`.
    pub fn as_call(&self) -> Option<&Call> {
        match self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    pub fn as_call_mut(&mut self) -> Option<&mut Call> {
        match self {
            Self::Call(call) | Self::Invoke { call, .. } | Self::CallBr { call, .. } => Some(call),
            _ => None,
        }
    }

    /// The blocks that a terminator leads to; `None` for any other operation.
    pub fn successors(&self) -> Option<Vec<BlockId>> {
        Some(match self {
            Self::Ret(_) | Self::Unreachable | Self::Resume(_) => vec![],
            Self::Br(target) | Self::CatchRet { target, .. } => vec![*target],
            Self::CondBr { if_true, if_false, .. } => vec![*if_true, *if_false],
            Self::Switch { default, cases, .. } => {
                [*default].into_iter().chain(cases.iter().map(|case| case.1)).collect()
            }
            Self::IndirectBr { targets, .. } => targets.clone(),
            Self::Invoke { normal, unwind, .. } => vec![*normal, *unwind],
            Self::CallBr { normal, indirect, .. } => [&[*normal], &indirect[..]].concat(),
            Self::CatchSwitch { handlers, unwind, .. } => [unwind.as_slice(), handlers].concat(),
            Self::CleanupRet { unwind, .. } => unwind.as_slice().to_vec(),
            _ => return None,
        })
    }

    /// Every block that the operation names.
    pub(crate) fn blocks_mut(&mut self) -> Vec<&mut BlockId> {
        match self {
            Self::Phi(incoming) => incoming.iter_mut().map(|(_, block)| block).collect(),
            Self::Br(target) | Self::CatchRet { target, .. } => vec![target],
            Self::CondBr { if_true: a, if_false: b, .. }
            | Self::Invoke { normal: a, unwind: b, .. } => vec![a, b],
            Self::Switch { default, cases, .. } => {
                cases.iter_mut().map(|(_, block)| block).chain([default]).collect()
            }
            Self::IndirectBr { targets, .. } => targets.iter_mut().collect(),
            Self::CallBr { normal, indirect, .. } => indirect.iter_mut().chain([normal]).collect(),
            Self::CatchSwitch { handlers, unwind, .. } => {
                handlers.iter_mut().chain(unwind).collect()
            }
            Self::CleanupRet { unwind, .. } => unwind.iter_mut().collect(),
            _ => vec![],
        }
    }

    pub fn is_terminator(&self) -> bool {
        self.successors().is_some()
    }

    /// Whether an exception lands here.
    pub fn is_pad(&self) -> bool {
        use Op::*;
        matches!(self, LandingPad { .. } | CatchSwitch { .. } | CatchPad { .. } | CleanupPad { .. })
    }

    pub fn keyword(&self) -> &'static str {
        match self {
            Self::Binary { op, .. } => op.keyword(),
            Self::Cast { op, .. } => op.keyword(),
            Self::FNeg(_) => "fneg",
            Self::Freeze(_) => "freeze",
            Self::ICmp { .. } => "icmp",
            Self::FCmp { .. } => "fcmp",
            Self::Select { .. } => "select",
            Self::Phi(_) => "phi",
            Self::ExtractElement { .. } => "extractelement",
            Self::InsertElement { .. } => "insertelement",
            Self::Shuffle { .. } => "shufflevector",
            Self::ExtractValue { .. } => "extractvalue",
            Self::InsertValue { .. } => "insertvalue",
            Self::Alloca { .. } => "alloca",
            Self::Load { .. } => "load",
            Self::Store { .. } => "store",
            Self::Gep { .. } => "getelementptr",
            Self::Fence(_) => "fence",
            Self::CmpXchg { .. } => "cmpxchg",
            Self::AtomicRmw { .. } => "atomicrmw",
            Self::Call(_) => "call",
            Self::VaArg(_) => "va_arg",
            Self::Debug { .. } => "#dbg_",
            Self::Ret(_) => "ret",
            Self::Br(_) | Self::CondBr { .. } => "br",
            Self::Switch { .. } => "switch",
            Self::IndirectBr { .. } => "indirectbr",
            Self::Invoke { .. } => "invoke",
            Self::CallBr { .. } => "callbr",
            Self::Unreachable => "unreachable",
            Self::LandingPad { .. } => "landingpad",
            Self::Resume(_) => "resume",
            Self::CatchSwitch { .. } => "catchswitch",
            Self::CatchPad { .. } => "catchpad",
            Self::CleanupPad { .. } => "cleanuppad",
            Self::CatchRet { .. } => "catchret",
            Self::CleanupRet { .. } => "cleanupret",
        }
    }
}
