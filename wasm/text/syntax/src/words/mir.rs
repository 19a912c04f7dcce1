//! The words of MIR and of machine dumps, each list in the order of printing.

keywords!(
    /// The flags before an opcode.
    InstFlag {
        FrameSetup = "frame-setup",
        FrameDestroy = "frame-destroy",
        NoNans = "nnan",
        NoInfs = "ninf",
        NoSignedZeros = "nsz",
        Reciprocal = "arcp",
        Contract = "contract",
        Approximate = "afn",
        Reassociate = "reassoc",
        NoUnsignedWrap = "nuw",
        NoSignedWrap = "nsw",
        Exact = "exact",
        NoFpExcept = "nofpexcept",
        NoMerge = "nomerge",
        Unpredictable = "unpredictable",
        NoConvergent = "noconvergent",
        NonNegative = "nneg",
        Disjoint = "disjoint",
        NoUnsignedSignedWrap = "nusw",
        SameSign = "samesign",
        InBounds = "inbounds",
        LiveRangeSplit = "lr-split",
    }
);

keywords!(
    /// The flags of a register, which follow its [`RegRole`].
    RegFlag {
        Internal = "internal",
        Dead = "dead",
        Kill = "killed",
        Undef = "undef",
        EarlyClobber = "early-clobber",
        Renamable = "renamable",
        Debug = "debug-use",
    }
);

keywords!(
    /// The flags of a memory operand, before a target's own.
    MemFlag {
        Volatile = "volatile",
        NonTemporal = "non-temporal",
        Dereferenceable = "dereferenceable",
        Invariant = "invariant",
    }
);

keywords!(
    /// The first flag of a register that is not an explicit use or a result before the `=`.
    RegRole { Implicit = "implicit", ImplicitDef = "implicit-def", Def = "def" }
);

/// Flags before an opcode that only older releases print.
pub const RETIRED_INST_FLAGS: &[&str] = &["fpexcept"];

/// What follows the `%` of a stack slot, a constant-pool entry or a jump table.
pub const OBJECT_PREFIXES: &[&str] = &["stack.", "fixed-stack.", "const.", "jump-table."];

/// What follows the `%` of anything else that is no register.
pub const REFERENCE_PREFIXES: &[&str] = &["bb.", "subreg.", "ir.", "ir-block."];

/// The kinds of metadata on a memory operand.
pub const MEM_METADATA: &[&str] = &["tbaa", "alias.scope", "noalias", "noalias.addrspace", "range"];

/// What may follow the operands, each with a value.
pub const ANNOTATIONS: &[&str] = &[
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "mmra",
    "cfi-type",
    "deactivation-symbol",
    "debug-instr-number",
];

pub fn is_inst_flag(word: &str) -> bool {
    InstFlag::parse(word).is_some() || RETIRED_INST_FLAGS.contains(&word)
}

pub fn is_reg_flag(word: &str) -> bool {
    RegRole::parse(word).is_some() || RegFlag::parse(word).is_some()
}

/// Whether a word makes the register after it a definition.
pub fn marks_definition(word: &str) -> bool {
    matches!(RegRole::parse(word), Some(RegRole::Def | RegRole::ImplicitDef))
}
