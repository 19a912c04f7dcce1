//! Makes one seeded change to IR, which often leaves it well spelled but invalid.

use fastrand::Rng;

/// A word is replaced by another of its line.
const FAMILIES: [&str; 9] = [
    "unordered monotonic acquire release acq_rel seq_cst",
    "i1 i8 i24 i32 i64 float double ptr void token",
    "internal private weak common appending extern_weak available_externally external hidden dllimport",
    "xchg add fadd umax fmin",
    "tail musttail",
    "fastcc coldcc",
    "global constant",
    "0 1 2 3 8",
    "zext trunc bitcast ptrtoint fpext",
];
const VALUE_ATTRIBUTES: [&str; 24] = [
    "align 4",
    "allocalign",
    "byref(i32)",
    "byval(i32)",
    "captures(none)",
    "dereferenceable(4)",
    "elementtype(i32)",
    "immarg",
    "initializes((0, 4))",
    "inreg",
    "nest",
    "noalias",
    "nofpclass(nan)",
    "nonnull",
    "noundef",
    "nounwind",
    "range(i32 0, 4)",
    "readonly",
    "returned",
    "signext",
    "sret(i32)",
    "writable",
    "writeonly",
    "zeroext",
];
const FUNCTION_ATTRIBUTES: [&str; 14] = [
    "allockind(\"alloc,free\")",
    "allocsize(0)",
    "alwaysinline",
    "builtin",
    "jumptable",
    "memory(read)",
    "naked",
    "noinline",
    "nonnull",
    "optnone",
    "optsize",
    "speculatable",
    "vscale_range(3,4)",
    "\"frame-pointer\"=\"some\"",
];
const ATTACHMENTS: [&str; 8] = [
    "!range !{i32 0, i32 4}",
    "!range !{i32 4, i32 4}",
    "!nonnull !{}",
    "!align !{i64 4}",
    "!dereferenceable !{i64 4}",
    "!fpmath !{float 2.5}",
    "!prof !{!\"branch_weights\", i32 1, i32 2}",
    "!invariant.group !{}",
];

pub fn spoil(text: &str, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let code = text.lines().map(|line| line.split(';').next().unwrap_or(line).trim());
    let mut lines: Vec<String> = code.filter(|line| !line.is_empty()).map(Into::into).collect();
    for _ in 0..100 {
        let Some(at) = rng.choice(0..lines.len()) else { break };
        if let Some(changed) = change(&lines, at, &mut rng).filter(|it| *it != lines[at]) {
            lines[at] = changed;
            break;
        }
    }
    lines.join("\n")
}

fn change(lines: &[String], at: usize, rng: &mut Rng) -> Option<String> {
    let line = &lines[at];
    let is_header = line.starts_with("define") || line.starts_with("declare");
    let has_parameters = is_header || line.contains("call ") || line.contains("invoke ");
    let (start, word) = rng.choice(words(line))?;
    let end = start + word.len();
    let splice =
        |from: usize, to: usize, new: &str| format!("{}{new}{}", &line[..from], &line[to..]);
    Some(match rng.u8(0..12) {
        0..=3 => {
            let family = FAMILIES.iter().find(|family| family.split(' ').any(|it| it == word))?;
            let new = rng.choice(family.split(' ').collect::<Vec<_>>())?;
            // Often everywhere in the line, so that the types still agree.
            if rng.bool() { splice(start, end, new) } else { line.replace(word, new) }
        }
        4..=6 if has_parameters && FAMILIES[1].split(' ').any(|it| it == word) => {
            let attribute = rng.choice(VALUE_ATTRIBUTES)?;
            match start < line.find('(')? {
                true => splice(start, start, &format!("{attribute} ")),
                false => splice(end, end, &format!(" {attribute}")),
            }
        }
        7 if has_parameters => {
            let end = line.rfind(')')? + 1;
            splice(end, end, &format!(" {}", rng.choice(FUNCTION_ATTRIBUTES)?))
        }
        8 if !is_header && !line.starts_with(['@', '!', '}', '$']) && !line.ends_with(':') => {
            format!("{line}, {}", rng.choice(ATTACHMENTS)?)
        }
        9 | 10 if word.starts_with(['%', '@', '!']) => {
            let near = &lines[at.saturating_sub(8)..lines.len().min(at + 8)];
            let mut names: Vec<_> = near.iter().flat_map(|line| words(line)).collect();
            names.retain(|(_, name)| name[..1] == word[..1]);
            splice(start, end, rng.choice(names)?.1)
        }
        11 if rng.bool() => splice(start, end, ""),
        _ => return None,
    })
}

fn words(line: &str) -> Vec<(usize, &str)> {
    let parts = line.split(|c: char| !c.is_ascii_alphanumeric() && !"%@!._".contains(c));
    let offset = |word: &str| word.as_ptr().addr() - line.as_ptr().addr();
    parts.filter(|word| !word.is_empty()).map(|word| (offset(word), word)).collect()
}
