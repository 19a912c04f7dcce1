//! Paths with `*` and `?`.

pub const MOST_MATCHES: usize = 4096;

/// The paths that may match, in order; their names without a wildcard are not looked up. `list`
/// gives the sorted names in a folder. `None` if they are too many.
pub fn expand(pattern: &str, mut list: impl FnMut(&str) -> Vec<String>) -> Option<Vec<String>> {
    let mut paths = vec![String::new()];
    for part in pattern.split_inclusive('/') {
        let name = part.trim_end_matches('/');
        if !is_pattern(name) {
            paths.iter_mut().for_each(|path| *path += part);
            continue;
        }
        let mut longer = Vec::new();
        for folder in &paths {
            let names = list(folder).into_iter().filter(|found| matches(name, found));
            longer.extend(names.map(|found| format!("{folder}{found}{}", &part[name.len()..])));
            if longer.len() > MOST_MATCHES {
                return None;
            }
        }
        paths = longer;
    }
    Some(paths)
}

pub fn is_pattern(word: &str) -> bool {
    word.contains(['*', '?'])
}

fn matches(pattern: &str, name: &str) -> bool {
    if name.starts_with('.') && !pattern.starts_with('.') {
        return false;
    }
    let (pattern, name) = (pattern.as_bytes(), name.as_bytes());
    // Where to go on in both, if the last star has to take one more byte.
    let (mut wanted, mut at, mut retry) = (0, 0, None);
    while at < name.len() {
        match (pattern.get(wanted), retry) {
            (Some(b'*'), _) => (wanted, retry) = (wanted + 1, Some((wanted, at + 1))),
            (Some(&byte), _) if byte == b'?' || byte == name[at] => {
                (wanted, at) = (wanted + 1, at + 1)
            }
            (_, Some(earlier)) => (wanted, at) = earlier,
            (_, None) => return false,
        }
    }
    pattern[wanted..].iter().all(|&byte| byte == b'*')
}
