//! The stack objects, constants and jump tables that go with a snapshot.

use passlens_base::trace::{StackSlot, Storage};

use crate::{BlockId, FrameIndex, Function};

pub fn storage(function: &Function) -> Storage {
    let frame = &function.frame;
    let fixed = (0..frame.fixed.len() as u32).map(FrameIndex::Fixed);
    let local = (0..frame.objects.len() as u32).map(FrameIndex::Local);
    let slot = |index| StackSlot {
        id: function.frame_id(index),
        size: frame[index].size,
        offset: matches!(index, FrameIndex::Fixed(_)).then_some(frame[index].offset),
        depth: frame[index].local_offset.map(i64::unsigned_abs),
    };
    let numbers =
        |table: &Vec<BlockId>| table.iter().map(|&block| function[block].number).collect();
    Storage {
        stack: fixed.chain(local).map(slot).collect(),
        constants: function.constants.iter().map(|constant| constant.value.clone()).collect(),
        jump_tables: function.jump_tables.tables.iter().map(numbers).collect(),
    }
}

/// Reads the lists above the first block of a machine dump.
pub fn storage_of_dump(dump: &str) -> Storage {
    let mut storage = Storage::default();
    let (mut fixed_count, mut depth) = (0, 0u64);
    let lines = dump.lines().map(str::trim).take_while(|line| !line.contains("bb.0:"));
    for (key, rest) in lines.filter_map(|line| line.split_once(": ")) {
        if let Some(index) = key.strip_prefix("fi#") {
            let is_fixed = index.starts_with('-');
            let id = if is_fixed { fixed_count } else { index.parse().unwrap_or(0) };
            fixed_count += u32::from(is_fixed);
            let offset = is_fixed.then(|| number_after(rest, "[SP").unwrap_or(0));
            let size = number_after(rest, "size=").unwrap_or(0).unsigned_abs();
            // A dump does not say where a local lies. LLVM's `localstackalloc` stacks them in order.
            let alignment =
                number_after(rest, "align=").map_or(1, |it| it.clamp(1, 1 << 20) as u64);
            if !is_fixed {
                depth = (depth + size.min(1 << 32)).next_multiple_of(alignment);
            }
            storage.stack.push(StackSlot { id, size, offset, depth: (!is_fixed).then_some(depth) });
        } else if key.starts_with("cp#") {
            storage.constants.push(with_type(rest));
        } else if key.starts_with("%jump-table.") {
            let blocks = rest.split(' ').filter_map(|word| word.strip_prefix("%bb.")?.parse().ok());
            storage.jump_tables.push(blocks.collect());
        }
    }
    storage
}

fn number_after(text: &str, mark: &str) -> Option<i64> {
    text.split_once(mark)?.1.split([',', ']']).next()?.parse().ok()
}

/// A dump gives a constant's alignment, but not its type.
fn with_type(entry: &str) -> String {
    let (value, alignment) = entry.rsplit_once(", align=").unwrap_or((entry, ""));
    if let Some(lanes) = value.strip_prefix('<') {
        let element = lanes.split(' ').next().unwrap_or_default();
        return format!("<{} x {element}> {value}", lanes.split(", ").count());
    }
    // A short vector is aligned to its size.
    let bits = alignment.parse::<u32>().unwrap_or(0).saturating_mul(8);
    if let Some((element, _)) = value.strip_prefix("splat (").and_then(|it| it.split_once(' ')) {
        let size = match element {
            "half" | "bfloat" => Some(16),
            "float" => Some(32),
            "double" => Some(64),
            _ => element.strip_prefix('i').and_then(|it| it.parse().ok()),
        };
        let count = size.and_then(|size| bits.checked_div(size)).unwrap_or(0);
        return format!("<{count} x {element}> {value}");
    }
    let ty = match (value.contains('.') || value.starts_with("0x"), alignment) {
        _ if value.starts_with('@') => "ptr",
        _ if value.starts_with("0xH") => "half",
        _ if value.starts_with("0xR") => "bfloat",
        _ if value.starts_with("0xL") => "fp128",
        (false, "16") => "i128",
        (true, "8") => "double",
        (true, _) => "float",
        (false, "8") => "i64",
        (false, _) => "i32",
    };
    format!("{ty} {value}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dump_lists_its_storage() {
        let storage = storage_of_dump(
            "Frame Objects:\n  fi#-2: size=4, align=4, fixed, at location [SP+4]\n  \
             fi#-1: size=4, align=8, fixed, at location [SP]\n  fi#0: size=16, align=8\n\
             Jump Tables:\n%jump-table.0: %bb.2 %bb.5\n\
             Constant Pool:\n  cp#0: <i16 1, i16 2>, align=4\n  cp#1: 1.5e+00, align=8\nbb.0:\n",
        );
        let slots: Vec<_> = storage.stack.iter().map(|it| (it.id, it.size, it.offset)).collect();
        assert_eq!(slots, [(0, 4, Some(4)), (1, 4, Some(0)), (0, 16, None)]);
        assert_eq!(storage.constants, ["<2 x i16> <i16 1, i16 2>", "double 1.5e+00"]);
        assert_eq!(storage.jump_tables, [[2, 5]]);
    }
}
