//! The text of `-passes=`, such as `module(function(dce,verify))`.

/// These only group passes. Each may stand inside those before it.
const ADAPTORS: [&str; 4] = ["module", "cgscc", "function", "machine-function"];

/// The passes in their order, whatever they are nested in.
pub fn passes(pipeline: &str) -> impl Iterator<Item = &str> {
    let names = pipeline.split(',').filter_map(|item| item.rsplit('(').next());
    names.map(|name| name.trim_end_matches(')').trim())
}

/// Refuses a pipeline whose nesting means more than the list of its passes.
pub fn check(pipeline: &str) -> Result<(), String> {
    let malformed = || format!("the pipeline `{pipeline}` is malformed");
    let mut open: Vec<usize> = vec![];
    for item in pipeline.split(',') {
        let mut parts = item.split('(');
        let pass = parts.next_back().unwrap_or_default();
        for adaptor in parts {
            let level = ADAPTORS.iter().position(|known| *known == adaptor);
            let level = level.ok_or_else(|| format!("`{adaptor}(…)` is not built in"))?;
            if open.last().is_some_and(|&outer| outer > level) {
                return Err(malformed());
            }
            open.push(level);
        }
        let name = pass.trim_end_matches(')');
        let depth = open.len().checked_sub(pass.len() - name.len());
        open.truncate(
            depth.filter(|_| !name.is_empty() || item == pipeline).ok_or_else(malformed)?,
        );
    }
    if open.is_empty() { Ok(()) } else { Err(malformed()) }
}
