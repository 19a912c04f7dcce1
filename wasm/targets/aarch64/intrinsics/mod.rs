//! AArch64's intrinsics. Most are named after a mnemonic, and share its kernel.

mod in_ir;

use passlens_exec::Bits;
use passlens_exec::machine::gisel::any_extended;

use super::semantics::kernels::{Kernel, Task, Vector, Widths};
use super::semantics::structures::{Part, Transfer};
pub use in_ir::run;

type Pure = Box<dyn Fn(&Task) -> Option<Bits>>;

pub enum Intrinsic {
    WithoutEffect,
    Pure(Pure),
    Structures {
        is_load: bool,
        part: Part,
        registers: u32,
    },
    /// Of one value or two.
    Exclusive {
        is_load: bool,
        count: usize,
    },
}

/// The name has neither `llvm.aarch64.` nor types.
pub fn named(name: &str) -> Option<Intrinsic> {
    let (family, rest) = name.split_once('.').unwrap_or(("", name));
    let is_load = rest.starts_with("ld");
    Some(match (family, rest) {
        ("", "hint" | "dmb" | "dsb" | "isb" | "clrex" | "prefetch") => Intrinsic::WithoutEffect,
        ("", "ldxr" | "ldaxr" | "stxr" | "stlxr") => Intrinsic::Exclusive { is_load, count: 1 },
        ("", "ldxp" | "ldaxp" | "stxp" | "stlxp") => Intrinsic::Exclusive { is_load, count: 2 },
        ("neon", _) if is_load || rest.starts_with("st") => {
            let (part, registers) = Transfer::of_intrinsic(&rest[2..])?;
            Intrinsic::Structures { is_load, part, registers }
        }
        ("" | "neon" | "sisd" | "crypto", _) => Intrinsic::Pure(pure(rest)?),
        _ => return None,
    })
}

fn pure(name: &str) -> Option<Pure> {
    let name = name.trim_start_matches("scalar.");
    if let Some((mnemonic, degrees)) = name.split_once(".rot") {
        let quarters = degrees.parse::<u32>().ok()? / 90;
        let code = Vector::number(if mnemonic == "vcadd" { quarters / 2 } else { quarters });
        return with_inputs(&mnemonic.replace('v', "f"), move |inputs| {
            Some([inputs, &[code]].concat())
        });
    }
    if let Some((mnemonic, _)) = name.split_once(".lane") {
        return with_inputs(mnemonic, |inputs| {
            let &[a, b, index] = inputs else { return None };
            Some(vec![a, Vector { bits: b.at(index.bits.value as u32), count: 1, ..b }])
        });
    }
    let mnemonic = match name {
        "pmull64" => "pmull",
        "saddv" | "uaddv" => "addv",
        "cls64" => "cls",
        "sqdmulls.scalar" => "sqdmull",
        "vsli" | "vsri" => &name[1..],
        "vcvtfp2fxs" => "fcvtzs",
        "vcvtfp2fxu" => "fcvtzu",
        "vcvtfxs2fp" => "scvtf",
        "vcvtfxu2fp" => "ucvtf",
        "vcvtfp2hf" | "vcvthf2fp" => "fcvt",
        "bcaxs" | "bcaxu" | "eor3s" | "eor3u" => &name[..4],
        _ if name.starts_with("tb") => name.get(..3)?,
        _ => name,
    };
    let (kernel, is_unsigned) = (Kernel::named(mnemonic)?, mnemonic.starts_with('u'));
    let is_comparison = mnemonic.starts_with("fac");
    let doubles = u32::from(mnemonic.ends_with("lv"));
    Some(Box::new(move |task| {
        let (result, own) = (kernel.run(task)?, task.inputs.first()?.lane << doubles);
        // A small scalar comes in a word, and only an unsigned one says what is above it.
        let is_open =
            (kernel.widths == Widths::Reduced || is_comparison) && task.count == 1 && !is_unsigned;
        Some(if is_open { any_extended(result, own) } else { result })
    }))
}

fn with_inputs(
    mnemonic: &str,
    of: impl Fn(&[Vector]) -> Option<Vec<Vector>> + 'static,
) -> Option<Pure> {
    let kernel = Kernel::named(mnemonic)?;
    Some(Box::new(move |task| kernel.run(&Task { inputs: &of(task.inputs)?, ..*task })))
}
