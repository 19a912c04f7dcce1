//! What the words of MIR mean in the model, each list in the order of printing.

use std::fmt::Write;

use passlens_syntax::words::mir::{InstFlag, MemFlag, RegFlag};

use crate::dialect::Era;
use crate::{InstFlags, MemFlags, Properties, RegFlags};

pub const INST_FLAGS: &[(&str, InstFlags); InstFlag::WORDS.len()] = &[
    (InstFlag::FrameSetup.keyword(), InstFlags::FRAME_SETUP),
    (InstFlag::FrameDestroy.keyword(), InstFlags::FRAME_DESTROY),
    (InstFlag::NoNans.keyword(), InstFlags::NO_NANS),
    (InstFlag::NoInfs.keyword(), InstFlags::NO_INFS),
    (InstFlag::NoSignedZeros.keyword(), InstFlags::NO_SIGNED_ZEROS),
    (InstFlag::Reciprocal.keyword(), InstFlags::RECIPROCAL),
    (InstFlag::Contract.keyword(), InstFlags::CONTRACT),
    (InstFlag::Approximate.keyword(), InstFlags::APPROXIMATE),
    (InstFlag::Reassociate.keyword(), InstFlags::REASSOCIATE),
    (InstFlag::NoUnsignedWrap.keyword(), InstFlags::NO_UNSIGNED_WRAP),
    (InstFlag::NoSignedWrap.keyword(), InstFlags::NO_SIGNED_WRAP),
    (InstFlag::Exact.keyword(), InstFlags::EXACT),
    (InstFlag::NoFpExcept.keyword(), InstFlags::NO_FP_EXCEPT),
    (InstFlag::NoMerge.keyword(), InstFlags::NO_MERGE),
    (InstFlag::Unpredictable.keyword(), InstFlags::UNPREDICTABLE),
    (InstFlag::NoConvergent.keyword(), InstFlags::NO_CONVERGENT),
    (InstFlag::NonNegative.keyword(), InstFlags::NON_NEGATIVE),
    (InstFlag::Disjoint.keyword(), InstFlags::DISJOINT),
    (InstFlag::NoUnsignedSignedWrap.keyword(), InstFlags::NO_UNSIGNED_SIGNED_WRAP),
    (InstFlag::SameSign.keyword(), InstFlags::SAME_SIGN),
    (InstFlag::InBounds.keyword(), InstFlags::IN_BOUNDS),
    (InstFlag::LiveRangeSplit.keyword(), InstFlags::LIVE_RANGE_SPLIT),
];

/// Those that follow `implicit`, `implicit-def` or `def`.
pub const REG_FLAGS: &[(&str, RegFlags); RegFlag::WORDS.len()] = &[
    (RegFlag::Internal.keyword(), RegFlags::INTERNAL),
    (RegFlag::Dead.keyword(), RegFlags::DEAD),
    (RegFlag::Kill.keyword(), RegFlags::KILL),
    (RegFlag::Undef.keyword(), RegFlags::UNDEF),
    (RegFlag::EarlyClobber.keyword(), RegFlags::EARLY_CLOBBER),
    (RegFlag::Renamable.keyword(), RegFlags::RENAMABLE),
    (RegFlag::Debug.keyword(), RegFlags::DEBUG),
];

/// Those before a target's own flags.
pub const MEM_FLAGS: &[(&str, MemFlags); MemFlag::WORDS.len()] = &[
    (MemFlag::Volatile.keyword(), MemFlags::VOLATILE),
    (MemFlag::NonTemporal.keyword(), MemFlags::NON_TEMPORAL),
    (MemFlag::Dereferenceable.keyword(), MemFlags::DEREFERENCEABLE),
    (MemFlag::Invariant.keyword(), MemFlags::INVARIANT),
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
