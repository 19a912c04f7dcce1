//! Which vectors NEON and MVE can load and store interleaved.

use passlens_base::trace::Reason;
use passlens_ir::{InstId, TypeId};
use passlens_isa::Subtarget;

use super::{Editor, MVE_FACTOR, rules};

#[derive(Clone, Copy)]
pub struct Unit {
    pub neon: bool,
    pub mve: bool,
    pub max_factor: u32,
}

impl Unit {
    pub fn of(subtarget: &Subtarget, mve_factor: u32) -> Self {
        let (neon, mve) = (subtarget.has("neon"), subtarget.has("mve"));
        Self {
            neon,
            mve,
            max_factor: if neon {
                4
            } else if mve {
                mve_factor.min(4)
            } else {
                2
            },
        }
    }

    pub fn check_factor(self, factor: u32) -> Result<(), Box<Reason>> {
        if factor <= self.max_factor {
            return Ok(());
        }
        self.check_presence()?;
        let remedy = match factor {
            4 => format!("Give `-{MVE_FACTOR}=4`."),
            _ => "Interleave 2, 3 or 4 fields on NEON, or 2 or 4 on MVE.".into(),
        };
        Err(Reason::declined(
            &rules::FACTOR,
            format!("The stride is {factor}, and the most allowed here is {}.", self.max_factor),
        )
        .with_remedy(remedy)
        .into())
    }

    fn check_presence(self) -> Result<(), Box<Reason>> {
        if self.neon || self.mve {
            return Ok(());
        }
        Err(Reason::declined(&rules::NO_VECTOR_UNIT, "The processor has neither NEON nor MVE.")
            .into())
    }
}

/// How an access is cut into instructions.
#[derive(Clone, Copy)]
pub struct Plan {
    pub factor: u32,
    /// The instructions, each of which moves one register of each field.
    pub parts: u32,
    /// The lanes of such a register.
    pub lanes: u32,
    /// The element as written, and the integer that stands for it if it is a pointer.
    pub element: TypeId,
    pub moved_element: TypeId,
    pub align: u64,
}

/// Plans an access of `factor` fields with `lanes` lanes each.
pub fn plan(
    editor: &mut Editor,
    access: InstId,
    factor: u32,
    lanes: u32,
    element: TypeId,
) -> Result<Plan, Box<Reason>> {
    let (Unit { neon, mve, .. }, module) = (editor.unit, &mut *editor.module);
    let bits = module.bits_of(element).unwrap_or(0);
    let align = module.alignment(editor.function, &editor.function[access]).unwrap_or(1);
    let size = bits * u64::from(lanes);
    editor.unit.check_presence()?;
    if neon && element == TypeId::HALF {
        return Err(Reason::declined(
            &rules::HALF,
            "NEON could not keep `half` lanes in its registers as they are.",
        )
        .into());
    }
    if mve && factor == 3 {
        return Err(Reason::declined(&rules::FACTOR, "MVE has no `vld3` or `vst3`.")
            .with_remedy("Interleave 2 or 4 fields.")
            .into());
    }
    if !matches!(bits, 8 | 16 | 32) {
        return Err(Reason::declined(
            &rules::ELEMENT_SIZE,
            format!("The elements have {bits} bits."),
        )
        .into());
    }
    if mve && align < bits / 8 {
        let message =
            format!("The access is aligned to {align}, less than the size of an element.");
        return Err(Reason::declined(&rules::ALIGNMENT, message)
            .with_remedy(format!("MVE needs `align {}` or more.", bits / 8))
            .into());
    }
    if !(size.is_multiple_of(128) || neon && size == 64) {
        let remedy =
            format!("Make it {}a multiple of 128 bits.", if neon { "64 bits, or " } else { "" });
        return Err(Reason::declined(
            &rules::VECTOR_SIZE,
            format!("Each field has {size} bits, which fills no whole register."),
        )
        .with_remedy(remedy)
        .into());
    }
    let parts = size.div_ceil(128) as u32;
    let is_pointer = module.types.address_space(element).is_some();
    let moved_element = if is_pointer { module.types.int(bits as u32) } else { element };
    Ok(Plan { factor, parts, lanes: lanes / parts, element, moved_element, align })
}

impl Plan {
    /// Such as "2 `vld3`s".
    pub fn describe(self, stem: &str, unit: Unit) -> String {
        let name = format!("`{stem}{}{}`", self.factor, if unit.neon { "" } else { "q" });
        if self.parts == 1 {
            format!("one {name}")
        } else {
            format!("{} {name}s of 128 bits a field", self.parts)
        }
    }
}
