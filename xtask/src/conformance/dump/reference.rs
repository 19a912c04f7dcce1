//! A second reading of a log, slow and plain, which shares no code with the reader.

use std::collections::{HashMap, HashSet};

use passlens_base::trace::{Step, Trace};

/// A banner, and each function or loop under it.
struct Section<'a> {
    banner: &'a str,
    before: Vec<String>,
    after: Vec<String>,
    is_module: bool,
}

/// Each snapshot is a dump of the log, of the right function and on the right side of the right
/// pass; and no dump is lost.
pub fn check(log: &str, trace: &Trace) -> Result<(), String> {
    let sections = sections(log);
    check_snapshots(&sections, trace)?;
    check_results(&sections, trace)?;
    check_inputs(&sections, trace)
}

fn steps(trace: &Trace) -> impl Iterator<Item = (&str, &Step, [&str; 2])> {
    trace.functions.iter().flat_map(move |function| {
        function.steps.iter().map(move |step| {
            let texts = [step.before, step.after].map(|id| trace.snapshots[id].text.as_str());
            (function.name.as_str(), step, texts)
        })
    })
}

fn check_snapshots(sections: &[Section], trace: &Trace) -> Result<(), String> {
    let dumps: HashSet<&str> = sections
        .iter()
        .flat_map(|it| it.before.iter().chain(&it.after))
        .map(String::as_str)
        .collect();
    for (function, step, texts) in steps(trace) {
        for text in texts.into_iter().filter(|text| !text.is_empty()) {
            let header = text.lines().take(2).find(|line| is_header(line) && !line.contains('\\'));
            if !dumps.contains(text) || header.is_some_and(|header| !header.contains(function)) {
                return Err(format!("`{}` on `{function}` has a wrong text\n{text}", step.pass.id));
            }
        }
    }
    Ok(())
}

fn check_results(sections: &[Section], trace: &Trace) -> Result<(), String> {
    let mut results: HashMap<&str, HashMap<&str, usize>> = HashMap::new();
    for (_, step, [_, after]) in steps(trace) {
        *results.entry(&step.pass.title).or_default().entry(after).or_default() += 1;
    }
    let mut in_machine_code = false;
    for section in sections.iter().filter(|section| !section.after.is_empty()) {
        let Some((_, subject)) = section.banner.split_once("Dump After ") else { continue };
        in_machine_code |= section.banner.starts_with('#');
        let mut starts = subject.rmatch_indices(' ').map(|(end, _)| &subject[..end]);
        let counts = starts.find(|it| results.contains_key(it)).and_then(|it| results.get_mut(it));
        let counts = counts.ok_or_else(|| format!("no step has the pass of `{subject}`"))?;
        // A module that is printed for the sake of one function gives no step to the others.
        let is_found = if section.is_module && !subject.contains("[module]") {
            in_machine_code || section.after.iter().any(|text| counts.contains_key(text.as_str()))
        } else {
            section.after.iter().all(|text| {
                counts.get_mut(text.as_str()).filter(|it| **it > 0).map(|it| *it -= 1).is_some()
            })
        };
        if !is_found {
            return Err(format!("a dump after `{subject}` is the result of no step"));
        }
    }
    Ok(())
}

/// A loop may give way to its whole function, and so does a machine function without code.
fn check_inputs(sections: &[Section], trace: &Trace) -> Result<(), String> {
    let snapshots: HashSet<_> = steps(trace).flat_map(|(.., texts)| texts).collect();
    let inputs = sections.iter().filter(|it| !it.is_module).flat_map(|it| &it.before);
    let mut whole = inputs.filter(|text| text.contains("\n  ") && !text.contains("; Loop:"));
    match whole.find(|text| !snapshots.contains(text.as_str())) {
        Some(text) => Err(format!("a dump before a pass is in no step\n{text}")),
        None => Ok(()),
    }
}

fn is_header(line: &str) -> bool {
    line.starts_with("define ") || line.starts_with("# Machine code for")
}

fn sections(log: &str) -> Vec<Section<'_>> {
    let mut raw: Vec<(&str, Vec<&str>)> = vec![];
    for line in log.lines() {
        if line.contains("*** IR for function") {
            raw.push((raw.last().map_or("", |it| it.0), vec![]));
        } else if let Some(stars) = line.rfind(" ***").filter(|_| line.contains("*** IR ")) {
            let (banner, rest) = line.split_at(stars + " ***".len());
            raw.push((banner, if rest.starts_with(['d', ';']) { vec![rest] } else { vec![] }));
        } else if let Some((_, lines)) = raw.last_mut() {
            lines.push(line);
        }
    }
    raw.into_iter().map(|(banner, lines)| section(banner, &lines)).collect()
}

fn section<'a>(banner: &'a str, lines: &[&str]) -> Section<'a> {
    let first = lines
        .first()
        .map_or("", |line| line.trim_start_matches("\x1b[31m").trim_start_matches("\x1b[32m"));
    let is_module = lines.iter().any(|line| line.starts_with("; ModuleID"));
    let (before, after) = if first.starts_with([' ', '+', '-']) && !first.contains("(loop:") {
        (vec![side_of_patch(lines, '+')], vec![side_of_patch(lines, '-')])
    } else if banner.contains("Dump Before") {
        (functions(lines), vec![])
    } else {
        (vec![], functions(lines))
    };
    Section { banner, before, after, is_module }
}

fn side_of_patch(lines: &[&str], other: char) -> String {
    let plain = lines
        .iter()
        .map(|it| it.replace("\x1b[31m", "").replace("\x1b[32m", "").replace("\x1b[0m", ""));
    let kept = plain.take_while(|line| !line.is_empty()).filter(|line| !line.starts_with(other));
    let text: String = kept.map(|line| format!("{}\n", &line[1..])).collect();
    let text = text.trim_matches('\n');
    if text.is_empty() { String::new() } else { format!("{text}\n") }
}

fn functions(lines: &[&str]) -> Vec<String> {
    let mut found = vec![];
    let mut start = None;
    for (index, line) in lines.iter().enumerate() {
        if is_header(line) {
            start = Some(
                index - usize::from(index > 0 && lines[index - 1].starts_with("; Function Attrs")),
            );
        } else if *line == "}" || line.starts_with("# End machine code") {
            found.extend(start.take().map(|start| lines[start..=index].join("\n") + "\n"));
        }
    }
    if found.is_empty()
        && lines.iter().any(|line| line.starts_with("  br ") || line.starts_with("  switch "))
    {
        found.push(lines.join("\n").trim_matches('\n').to_owned() + "\n");
    }
    found
}
