//! `cmp`, `diff` and LLVM's `count`.

use super::{Arguments, Done, Job, Output, Stop, from_lines, lines, with_code};

fn pair<'a>(arguments: &Arguments<'a>) -> Done<[&'a str; 2]> {
    arguments.operands[..].try_into().map_err(|_| Stop::Error("needs two files".into()))
}

pub fn cmp(job: Job) -> Done {
    let [first, second] = pair(&job.arguments("s", "")?)?;
    let (a, b) = (job.read(first)?, job.read(second)?);
    let byte = a.iter().zip(b).take_while(|(a, b)| a == b).count() + 1;
    let report = || from_lines([format!("{first} {second} differ: byte {byte}")]);
    Ok(if a == b { Output::default() } else { with_code(1, report()) })
}

/// Shows all between the first and the last difference as one change.
pub fn diff(job: Job) -> Done {
    let arguments = job.arguments("abquwZ", "")?;
    let [first, second] = pair(&arguments)?;
    let (a, b) = (job.read(first)?, job.read(second)?);
    let comparable = |line: &[u8]| -> Vec<u8> {
        let words = line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        match () {
            () if arguments.has('w') => words.collect::<Vec<_>>().concat(),
            () if arguments.has('b') => {
                let indentation = line.first().filter(|byte| byte.is_ascii_whitespace());
                indentation
                    .map(|_| &[][..])
                    .into_iter()
                    .chain(words)
                    .collect::<Vec<_>>()
                    .join(&b' ')
            }
            () if arguments.has('Z') => line.trim_ascii_end().to_vec(),
            () => line.to_vec(),
        }
    };
    let (old, new): (Vec<_>, Vec<_>) = (lines(a).collect(), lines(b).collect());
    let same = |(a, b): &(&&[u8], &&[u8])| comparable(a) == comparable(b);
    let head = old.iter().zip(&new).take_while(same).count();
    let tail = old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(same).count();
    let (old, new) = (&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let is_exact = !"bwZ".chars().any(|letter| arguments.has(letter));
    if old.is_empty() && new.is_empty() && (a == b || !is_exact) {
        return Ok(Output::default());
    }
    let start = head + 1;
    let header =
        format!("--- {first}\n+++ {second}\n@@ -{start},{} +{start},{} @@", old.len(), new.len());
    let removed = old.iter().map(|line| [b"-", *line].concat());
    let added = new.iter().map(|line| [b"+", *line].concat());
    Ok(with_code(1, from_lines([header.into_bytes()].into_iter().chain(removed).chain(added))))
}

pub fn count(job: Job) -> Done {
    let wanted = match job.args {
        [number] => number.parse::<usize>().ok(),
        _ => None,
    };
    let wanted = wanted.ok_or_else(|| Stop::Error("needs the number of lines".into()))?;
    Ok(match memchr::memchr_iter(b'\n', job.stdin).count() {
        found if found == wanted => Output::default(),
        found => Output::failure(1, format!("Expected {wanted} lines, got {found}.\n")),
    })
}
