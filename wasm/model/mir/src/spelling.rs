//! The words of MIR that the reader and the printer share, each list in the order of printing.

use std::fmt::Write;

use crate::dialect::Era;
use crate::{InstFlags, MemFlags, Properties, RegFlags};

pub const INST_FLAGS: &[(&str, InstFlags)] = &[
    ("frame-setup", InstFlags::FRAME_SETUP),
    ("frame-destroy", InstFlags::FRAME_DESTROY),
    ("nnan", InstFlags::NO_NANS),
    ("ninf", InstFlags::NO_INFS),
    ("nsz", InstFlags::NO_SIGNED_ZEROS),
    ("arcp", InstFlags::RECIPROCAL),
    ("contract", InstFlags::CONTRACT),
    ("afn", InstFlags::APPROXIMATE),
    ("reassoc", InstFlags::REASSOCIATE),
    ("nuw", InstFlags::NO_UNSIGNED_WRAP),
    ("nsw", InstFlags::NO_SIGNED_WRAP),
    ("exact", InstFlags::EXACT),
    ("nofpexcept", InstFlags::NO_FP_EXCEPT),
    ("nomerge", InstFlags::NO_MERGE),
    ("unpredictable", InstFlags::UNPREDICTABLE),
    ("noconvergent", InstFlags::NO_CONVERGENT),
    ("nneg", InstFlags::NON_NEGATIVE),
    ("disjoint", InstFlags::DISJOINT),
    ("nusw", InstFlags::NO_UNSIGNED_SIGNED_WRAP),
    ("samesign", InstFlags::SAME_SIGN),
    ("inbounds", InstFlags::IN_BOUNDS),
    ("lr-split", InstFlags::LIVE_RANGE_SPLIT),
];

/// Those that follow `implicit`, `implicit-def` or `def`.
pub const REG_FLAGS: &[(&str, RegFlags)] = &[
    ("internal", RegFlags::INTERNAL),
    ("dead", RegFlags::DEAD),
    ("killed", RegFlags::KILL),
    ("undef", RegFlags::UNDEF),
    ("early-clobber", RegFlags::EARLY_CLOBBER),
    ("renamable", RegFlags::RENAMABLE),
    ("debug-use", RegFlags::DEBUG),
];

/// Those before a target's own flags.
pub const MEM_FLAGS: &[(&str, MemFlags)] = &[
    ("volatile", MemFlags::VOLATILE),
    ("non-temporal", MemFlags::NON_TEMPORAL),
    ("dereferenceable", MemFlags::DEREFERENCEABLE),
    ("invariant", MemFlags::INVARIANT),
];

pub const ORDERINGS: &[&str] =
    &["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

pub const MEM_METADATA: &[&str] = &["tbaa", "alias.scope", "noalias", "noalias.addrspace", "range"];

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

/// Properties that are worked out from the body, unless the header states them.
pub const COMPUTED: Properties = Properties::NO_PHIS
    .union(Properties::SSA)
    .union(Properties::NO_VREGS)
    .union(Properties::HAS_FAKE_USES);

pub const PROPERTIES: &[(&str, Properties, Era)] = &[
    ("exposesReturnsTwice", Properties::EXPOSES_RETURNS_TWICE, Era::ALWAYS),
    ("hasInlineAsm", Properties::HAS_INLINE_ASM, Era::before(4)),
    ("allVRegsAllocated", Properties::NO_VREGS, Era::before(4)),
    ("isSSA", Properties::SSA, Era::before(4)),
    ("legalized", Properties::LEGALIZED, Era::since(4)),
    ("regBankSelected", Properties::REG_BANK_SELECTED, Era::since(4)),
    ("selected", Properties::SELECTED, Era::since(4)),
    ("failedISel", Properties::FAILED_ISEL, Era::since(7)),
    ("tracksRegLiveness", Properties::TRACKS_LIVENESS, Era::ALWAYS),
    ("tracksSubRegLiveness", Properties::TRACKS_SUB_REG_LIVENESS, Era::before(4)),
    ("hasWinCFI", Properties::HAS_WIN_CFI, Era::since(8)),
    ("noPhis", Properties::NO_PHIS, Era::since(20)),
    ("isSSA", Properties::SSA, Era::since(20)),
    ("noVRegs", Properties::NO_VREGS, Era::since(20)),
    ("hasFakeUses", Properties::HAS_FAKE_USES, Era::since(20)),
    ("callsEHReturn", Properties::CALLS_EH_RETURN, Era::since(15)),
    ("callsUnwindInit", Properties::CALLS_UNWIND_INIT, Era::since(15)),
    ("hasEHCatchret", Properties::HAS_EH_CONT_TARGET, Era(15, 21)),
    ("hasEHContTarget", Properties::HAS_EH_CONT_TARGET, Era::since(21)),
    ("hasEHScopes", Properties::HAS_EH_SCOPES, Era::since(15)),
    ("hasEHFunclets", Properties::HAS_EH_FUNCLETS, Era::since(15)),
    ("isOutlined", Properties::OUTLINED, Era::since(17)),
    ("debugInstrRef", Properties::DEBUG_INSTR_REF, Era::since(16)),
    ("failsVerification", Properties::FAILS_VERIFICATION, Era::since(14)),
    ("tracksDebugUserValues", Properties::TRACKS_DEBUG_USER_VALUES, Era::since(14)),
];

/// The keys of a stack object's debug information, and what they were before LLVM 7.
pub const DEBUG_INFO_KEYS: [(&str, &str); 3] = [
    ("debug-info-variable", "di-variable"),
    ("debug-info-expression", "di-expression"),
    ("debug-info-location", "di-location"),
];

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'$')
}

pub fn lookup<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|row| row.0 == word).map(|row| row.1)
}

/// Appends an IR name, in quotes and with escapes where it needs them.
pub fn push_name(out: &mut String, name: &str) {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._".contains(&byte));
    if is_plain && name.starts_with(|c: char| !c.is_ascii_digit()) {
        out.push_str(name);
    } else {
        push_quoted(out, name);
    }
}

pub fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    for byte in text.bytes() {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte.into()),
            _ => drop(write!(out, "\\{byte:02X}")),
        }
    }
    out.push('"');
}

/// Undoes the escapes of [`push_quoted`].
pub fn unescape(text: &str) -> String {
    let (mut bytes, mut rest) = (vec![], text);
    while let Some((plain, after)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let code = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.push(code.unwrap_or(b'\\'));
        rest = if code.is_some() { &after[2..] } else { after.strip_prefix('\\').unwrap_or(after) };
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}
