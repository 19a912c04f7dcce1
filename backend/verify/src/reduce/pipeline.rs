//! The passes in what `opt -print-pipeline-passes` prints.

/// A pass inside this finds MemorySSA at hand, which some cannot do without.
const WITH_MEMORY_SSA: &str = "loop-mssa";

/// Each pass as a pipeline of its own: without its parameters, and then with them.
pub fn passes_alone(pipeline: &str) -> Vec<String> {
    let (mut passes, mut open, mut start, mut depth) = (vec![], vec![], 0, 0);
    for (at, mark) in pipeline.char_indices().chain([(pipeline.len(), ',')]) {
        let word = &pipeline[start..at];
        match mark {
            '<' => depth += 1,
            '>' => depth -= 1,
            '(' if depth == 0 => open.push(word),
            ',' | ')' if depth == 0 => {
                let name = word.split('<').next().unwrap_or_default();
                let only_looks = matches!(name, "" | "require" | "invalidate" | "verify" | "print");
                for pass in [name, word].into_iter().filter(|_| !only_looks) {
                    let in_its_loop = format!("{WITH_MEMORY_SSA}({pass})");
                    let pass = if open.last() == Some(&WITH_MEMORY_SSA) {
                        in_its_loop
                    } else {
                        pass.into()
                    };
                    if !passes.contains(&pass) {
                        passes.push(pass);
                    }
                }
                open.truncate(open.len().saturating_sub(usize::from(mark == ')')));
            }
            _ => {}
        }
        if depth == 0 && "(),".contains(mark) {
            start = at + 1;
        }
    }
    passes
}

/// How many letters the name of a pass shares with the start of a class such as `IndVarSimplifyPass`.
pub fn likeness(pass: &str, class: &str) -> usize {
    let name = pass.trim_start_matches(WITH_MEMORY_SSA).split('<').next().unwrap_or_default();
    let letters = |text: &str| text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters(name).chars().zip(letters(class).chars()).take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_pass_stands_alone() {
        let printed =
            "function<eager-inv>(sroa<a;b>,loop-mssa(licm<x>),require<aa>,sroa<a;b>),verify";
        assert_eq!(
            passes_alone(printed),
            ["sroa", "sroa<a;b>", "loop-mssa(licm)", "loop-mssa(licm<x>)"]
        );
        assert!(
            likeness("indvars", "IndVarSimplifyPass") > likeness("inline", "IndVarSimplifyPass")
        );
        assert_eq!(likeness("loop-mssa(licm<x>)", "LICMPass"), 4);
    }
}
