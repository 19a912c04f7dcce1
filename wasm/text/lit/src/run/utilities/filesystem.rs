//! `cd`, `mkdir`, `cp`, `mv`, `rm`, `touch` and LLVM's `split-file`.

use std::collections::BTreeSet;

use super::{Done, Job, NO_SUCH_FILE, Output, Stop, check_size};

/// Each command knows its working folder already, so this only asks whether there is one.
pub fn cd(job: Job) -> Done {
    match job.args.iter().find(|folder| !job.files.is_folder(folder)) {
        Some(folder) => Err(Stop::Error(format!("{folder}: {NO_SUCH_FILE}"))),
        None => Ok(Output::default()),
    }
}

pub fn mkdir(job: Job) -> Done {
    job.arguments("p", "")?.operands.iter().for_each(|path| job.files.make_folder(path));
    Ok(Output::default())
}

pub fn copy(job: Job) -> Done {
    let [sources @ .., to] = &job.arguments("f", "")?.operands[..] else {
        return Err(Stop::Error("missing operand".into()));
    };
    let into_folder = job.files.is_folder(to);
    if sources.is_empty() || sources.len() > 1 && !into_folder {
        return Err(Stop::Error(format!("{to}: is no folder")));
    }
    for from in sources {
        let bytes = job.read(from)?.to_vec();
        check_size(job.files.total_size() + bytes.len())?;
        if job.program == "mv" {
            job.files.remove(from);
        }
        let name = from.rsplit('/').next().unwrap_or(from);
        job.files.write(&if into_folder { format!("{to}/{name}") } else { to.to_string() }, bytes);
    }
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
    for path in job.arguments("", "")?.operands {
        if !job.files.is_folder(path) {
            job.files.append(path, &[]);
        }
    }
    Ok(Output::default())
}

/// Writes each part that starts with a line `;--- NAME` to a file of that name.
pub fn split_file(job: Job) -> Done {
    let (flags, operands): (Vec<&String>, _) =
        job.args.iter().partition(|arg| arg.starts_with("--"));
    let keeps_line_numbers = flags.last().is_some_and(|flag| *flag == "--leading-lines");
    let is_known =
        |flag: &&String| matches!(flag.as_str(), "--leading-lines" | "--no-leading-lines");
    let ([input, folder], true) = (&operands[..], flags.iter().all(is_known)) else {
        return Err(Stop::Lacks("a form other than a file and a folder".into()));
    };
    let text = job.read(input)?.to_vec();
    let mut parts: Vec<(&str, Vec<u8>)> = Vec::new();
    let (mut padding, mut names) = (0, BTreeSet::new());
    for (line, number) in text.split_inclusive(|&byte| byte == b'\n').zip(1..) {
        let marked = line.strip_prefix(b"//").or(line.get(1..));
        if let Some(name) = marked.and_then(|rest| rest.strip_prefix(b"--- ")) {
            let name = str::from_utf8(name).unwrap_or_default().trim_end_matches(['\r', '\n']);
            if name.is_empty() || name.trim() != name || !names.insert(name) {
                return Err(Stop::Error(format!(
                    "{input}:{number}: a part needs a name of its own, without spaces around it"
                )));
            }
            let blank_lines = if keeps_line_numbers { number } else { 0 };
            padding += blank_lines;
            check_size(padding)?;
            parts.push((name, vec![b'\n'; blank_lines]));
        } else if let Some((_, part)) = parts.last_mut() {
            part.extend_from_slice(line);
        }
    }
    if parts.is_empty() {
        return Err(Stop::Error(format!("{input}: no part separator was found")));
    }
    // A folder that is there keeps its other files.
    if !job.files.is_folder(folder) {
        job.files.remove(folder);
    }
    parts.into_iter().for_each(|(name, part)| job.files.write(&format!("{folder}/{name}"), part));
    Ok(Output::default())
}
