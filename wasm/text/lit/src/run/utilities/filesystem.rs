//! `cp`, `mv`, `rm`, `touch` and LLVM's `split-file`.

use super::{Done, Job, NO_SUCH_FILE, Output, Stop, check_size};

pub fn copy(job: Job) -> Done {
    let [from, to] = job.arguments("f", "")?.operands[..] else {
        return Err(Stop::Lacks("a form with other than two files".into()));
    };
    let bytes = job.read(from)?.to_vec();
    if job.program == "mv" {
        job.files.remove(from);
    }
    job.files.write(to, bytes);
    Ok(Output::default())
}

pub fn rm(job: Job) -> Done {
    let arguments = job.arguments("frR", "")?;
    for path in &arguments.operands {
        if !job.files.remove(path) && !arguments.has('f') {
            return Err(Stop::Error(format!("{path}: {NO_SUCH_FILE}")));
        }
    }
    Ok(Output::default())
}

pub fn touch(job: Job) -> Done {
    job.arguments("", "")?.operands.iter().for_each(|path| job.files.append(path, &[]));
    Ok(Output::default())
}

/// Writes each part that starts with a line `;--- NAME` to a file of that name.
pub fn split_file(job: Job) -> Done {
    let (flags, operands): (Vec<&String>, _) =
        job.args.iter().partition(|arg| arg.starts_with("--"));
    let keeps_line_numbers = flags.last().is_some_and(|flag| *flag == "--leading-lines");
    let [input, folder] = operands[..] else {
        return Err(Stop::Error("needs a file and a folder".into()));
    };
    let text = String::from_utf8_lossy(job.read(input)?).into_owned();
    let mut parts: Vec<(&str, Vec<u8>)> = Vec::new();
    let mut padding = 0;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let marked = line.strip_prefix("//").or(line.get(1..));
        if let Some(name) = marked.and_then(|rest| rest.strip_prefix("--- ")) {
            let blank_lines = if keeps_line_numbers { number } else { 0 };
            padding += blank_lines;
            check_size(padding)?;
            parts.push((name.trim(), vec![b'\n'; blank_lines]));
        } else if let Some((_, part)) = parts.last_mut() {
            part.extend_from_slice(line.as_bytes());
        }
    }
    job.files.remove(folder);
    parts.into_iter().for_each(|(name, part)| job.files.write(&format!("{folder}/{name}"), part));
    Ok(Output::default())
}
