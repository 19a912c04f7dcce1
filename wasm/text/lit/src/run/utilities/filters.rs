//! `cat`, `head`, `tail`, `sort`, `uniq`, `tr` and `wc`, as in the C locale.

use super::print::unescape;
use super::{Done, Job, Output, Stop, from_lines, lines};

pub fn cat(job: Job) -> Done {
    job.input(&job.arguments("", "")?.operands).map(Output::success)
}

pub fn head_or_tail(job: Job) -> Done {
    let arguments = job.arguments("", "n")?;
    let given = arguments.values('n').last().unwrap_or("10");
    let count: usize = given.parse().map_err(|_| Stop::Lacks(format!("the count `{given}`")))?;
    let input = job.input(&arguments.operands)?;
    let all: Vec<&[u8]> = input.split_inclusive(|&byte| byte == b'\n').collect();
    let kept = match job.program {
        "head" => &all[..count.min(all.len())],
        _ if given.starts_with('+') => &all[count.saturating_sub(1).min(all.len())..],
        _ => &all[all.len().saturating_sub(count)..],
    };
    Ok(Output::success(kept.concat()))
}

pub fn sort(job: Job) -> Done {
    let arguments = job.arguments("ru", "")?;
    let input = job.input(&arguments.operands)?;
    let mut sorted: Vec<_> = lines(&input).collect();
    sorted.sort_unstable();
    if arguments.has('u') {
        sorted.dedup();
    }
    if arguments.has('r') {
        sorted.reverse();
    }
    Ok(from_lines(sorted))
}

pub fn uniq(job: Job) -> Done {
    let arguments = job.arguments("cdu", "")?;
    let input = job.input(&arguments.operands)?;
    let all: Vec<_> = lines(&input).collect();
    let runs = all.chunk_by(|a, b| a == b);
    let kept = runs.filter(|run| !arguments.has(if run.len() == 1 { 'd' } else { 'u' }));
    Ok(from_lines(kept.map(|run| {
        let count = if arguments.has('c') { format!("{:7} ", run.len()) } else { String::new() };
        [count.as_bytes(), run[0]].concat()
    })))
}

pub fn tr(job: Job) -> Done {
    let arguments = job.arguments("d", "")?;
    let mut table: Vec<Option<u8>> = (0..=u8::MAX).map(Some).collect();
    match (&arguments.operands[..], arguments.has('d')) {
        ([from], true) => {
            members(from)?.into_iter().for_each(|byte| table[usize::from(byte)] = None)
        }
        ([from, to], false) => {
            let to = members(to)?;
            for (index, byte) in members(from)?.into_iter().enumerate() {
                table[usize::from(byte)] = to.get(index).or(to.last()).copied();
            }
        }
        _ => return Err(Stop::Error("wrong number of sets".into())),
    }
    let translated = job.stdin.iter().filter_map(|&byte| table[usize::from(byte)]);
    Ok(Output::success(translated.collect::<Vec<_>>()))
}

fn members(set: &str) -> Done<Vec<u8>> {
    if set.contains("[:") {
        return Err(Stop::Lacks("character classes".into()));
    }
    let (bytes, mut members) = (unescape(set), Vec::new());
    let mut rest = &bytes[..];
    loop {
        let (range, after) = match rest {
            [first, b'-', last, after @ ..] => (*first..=*last, after),
            [only, after @ ..] => (*only..=*only, after),
            [] => return Ok(members),
        };
        members.extend(range);
        rest = after;
    }
}

pub fn wc(job: Job) -> Done {
    let arguments = job.arguments("clw", "")?;
    let input = job.input(&arguments.operands)?;
    let count = match arguments.options[..] {
        [('c', _)] => input.len(),
        [('l', _)] => memchr::memchr_iter(b'\n', &input).count(),
        [_] => input.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count(),
        _ => return Err(Stop::Lacks("a form with several counts".into())),
    };
    Ok(from_lines([format!("{count} {}", arguments.operands.join(" ")).trim_end()]))
}
