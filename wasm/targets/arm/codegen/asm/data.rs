//! What stands around the functions of a file: its directives and its variables.

use std::fmt::Write;

use passlens_ir::{self as ir, ConstId, Constant, GlobalKind, Module, Type, Value};
use passlens_isa::Subtarget;
use passlens_pass::Refusal;

use super::names::{Names, symbol};

pub fn file_start(subtarget: &Subtarget) -> String {
    if subtarget.is_mach_o() {
        return "\t.section\t__TEXT,__text,regular,pure_instructions\n\t.syntax\tunified\n".into();
    }
    // Naming a unit would switch off the extensions that came after it.
    let units = [
        ("fullfp16", ""),
        ("dotprod", ""),
        ("aes", ""),
        ("v8.1a", ""),
        ("fp-armv8", "neon-fp-armv8"),
        ("vfp4", "neon-vfpv4"),
        ("fp16", "neon-fp16"),
        ("neon", "neon"),
    ];
    let unit = units.iter().find(|(feature, _)| subtarget.has(feature)).map_or("", |unit| unit.1);
    let unit = if unit.is_empty() || !subtarget.has("neon") {
        String::new()
    } else {
        format!("\t.fpu\t{unit}\n")
    };
    format!("\t.syntax\tunified\n{unit}\t.text\n")
}

pub fn file_end(module: &Module, subtarget: &Subtarget) -> Result<String, Refusal> {
    if !module.assembly.is_empty() {
        return Err(Refusal::new("the module has assembly of its own"));
    }
    let mut text = String::new();
    for global in module.defined_globals().map(|id| &module.globals[id]) {
        let name = global.name.plain();
        let is_section = |it: &ir::Property| matches!(it, ir::Property::Text("section", _));
        let is_placed = global.properties.iter().any(is_section)
            || global.qualifiers.iter().any(|word| word.starts_with("thread_local"));
        let initializer = match &global.kind {
            _ if name.starts_with("llvm.") => continue,
            _ if is_placed => return Err(Refusal(format!("`@{name}` needs a section of its own"))),
            GlobalKind::Variable(ir::Variable { initializer: Some(value), .. }) => *value,
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => {
                return Err(Refusal(format!("`@{name}` is an alias")));
            }
            _ => continue,
        };
        let label = symbol(&name, subtarget);
        let alignment = global.align.or(module.preferred_align_of(global.ty)).unwrap_or(1);
        text += "\n\t.data\n";
        if !global.is_local() {
            let _ = writeln!(text, "\t.globl\t{label}");
        }
        let _ = writeln!(text, "\t.p2align\t{}\n{label}:", alignment.trailing_zeros());
        let size = module.size_of(global.ty);
        size.and_then(|size| write_constant(&mut text, module, initializer, size, subtarget))
            .ok_or_else(|| Refusal(format!("the value of `@{name}` is a constant expression")))?;
    }
    Ok(text
        + if subtarget.is_mach_o() {
            ".subsections_via_symbols\n"
        } else {
            "\t.section\t\".note.GNU-stack\",\"\",%progbits\n"
        })
}

/// Fills `room` bytes.
fn write_constant(
    text: &mut String,
    module: &Module,
    id: ConstId,
    room: u64,
    subtarget: &Subtarget,
) -> Option<()> {
    let ty = module.constants.type_of(id);
    let mut written = module.store_size_of(ty)?;
    let mut directive = |name: &str, value: String| writeln!(text, "\t.{name}\t{value}").ok();
    let bytes = |bytes: &[u8]| bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(", ");
    match &module.constants[id] {
        Constant::Zero | Constant::Undef | Constant::Poison => written = 0,
        Constant::Int(bits) | Constant::Float(bits) => match written {
            2 => directive("short", bits.to_string())?,
            4 => directive("long", bits.to_string())?,
            _ => directive("byte", bytes(bits.to_le_bytes().get(..written as usize)?))?,
        },
        Constant::Bytes(values) => directive("byte", bytes(values))?,
        Constant::Global(global) => {
            directive("long", symbol(&module.globals[*global].name.plain(), subtarget))?
        }
        whole @ (Constant::Splat(_) | Constant::Aggregate(_)) => {
            let (parts, count) = (whole.parts(), module.types.member_count(ty)?);
            let is_packed_bits = matches!(module.types[ty], Type::Vector { .. })
                && module.types.scalar_bits(ty).is_some_and(|bits| bits % 8 != 0);
            let start = |index: u64| match module.types.as_struct(ty) {
                _ if index == count => Some(written),
                Some(_) => module.field_offset(ty, index as usize),
                None => Some(written / count * index).filter(|_| !is_packed_bits),
            };
            for (index, &part) in (0..count).zip(parts.iter().cycle()) {
                write_constant(text, module, part, start(index + 1)? - start(index)?, subtarget)?;
            }
        }
        Constant::Expr(expr) => match expr.op {
            ir::Op::Cast { op: ir::CastOp::Bitcast, value: Value::Const(inner) } => {
                write_constant(text, module, inner, written, subtarget)?;
            }
            _ => return None,
        },
        _ => return None,
    }
    if room > written {
        writeln!(text, "\t.space\t{}", room - written).ok()?;
    }
    Some(())
}

/// The words of a pool entry: `i32 7`, `i64 7` or `ptr @"name"`.
pub fn pool_words(value: &str, names: &Names) -> Vec<String> {
    let (ty, value) = value.split_once(' ').unwrap_or(("i32", value));
    match value.parse::<i64>() {
        Ok(number) if ty == "i64" => {
            vec![(number as u32).to_string(), ((number >> 32) as u32).to_string()]
        }
        Ok(number) => vec![(number as u32).to_string()],
        Err(_) => {
            let name = ir::unescape(value.trim_start_matches('@').trim_matches('"'));
            vec![names.symbol(&String::from_utf8_lossy(&name))]
        }
    }
}
