//! Reads the flat YAML that LLVM writes its remarks in.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Passed,
    Missed,
    #[default]
    Analysis,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Remark<'a> {
    pub kind: Kind,
    /// The name that `-Rpass=` takes, which need not be the pass's id.
    pub pass: &'a str,
    pub name: &'a str,
    pub function: String,
    pub place: Option<Place>,
    pub message: String,
}

/// In the order in which they were made.
pub fn read(yaml: &str) -> impl Iterator<Item = Remark<'_>> {
    let documents = yaml.strip_prefix("--- !").into_iter().flat_map(|it| it.split("\n--- !"));
    documents.map(remark)
}

fn remark(document: &str) -> Remark<'_> {
    let mut lines = document.lines();
    let kind = match lines.next() {
        Some("Passed") => Kind::Passed,
        Some("Missed" | "Failure") => Kind::Missed,
        _ => Kind::Analysis,
    };
    let mut remark = Remark { kind, ..Remark::default() };
    while let Some(line) = lines.next() {
        match line.split_once(':').map(|(key, value)| (key, value.trim())) {
            // The vectoriser leaves out its name where a pragma forces a remark on the user.
            Some(("Pass", "''")) => remark.pass = "loop-vectorize",
            Some(("Pass", pass)) => remark.pass = pass,
            Some(("Name", name)) => remark.name = name.trim_matches('\''),
            Some(("Function", name)) => remark.function = unquoted(name),
            Some(("DebugLoc", start)) => {
                let mut mapping = start.to_owned();
                while let Some(more) = (!mapping.ends_with('}')).then(|| lines.next()).flatten() {
                    mapping += more;
                }
                remark.place = place(&mapping);
            }
            Some((key, piece)) if key.starts_with("  - ") => remark.message += &unquoted(piece),
            _ => {}
        }
    }
    remark
}

/// Reads `{ File: a.c, Line: 7, Column: 3 }`. Line 0 is no place.
fn place(mapping: &str) -> Option<Place> {
    let (rest, column) = mapping.rsplit_once("Column:")?;
    let (rest, line) = rest.rsplit_once("Line:")?;
    let [file, line, column] = [rest.split_once("File:")?.1, line, column]
        .map(|value| value.trim().trim_end_matches([',', '}']).trim_end());
    let place =
        Place { file: unquoted(file), line: line.parse().ok()?, column: column.parse().ok()? };
    (place.line > 0).then_some(place)
}

fn unquoted(scalar: &str) -> String {
    let inside = |quote| scalar.strip_prefix(quote)?.strip_suffix(quote);
    match (inside('\''), inside('"')) {
        (Some(text), _) => text.replace("''", "'"),
        (_, Some(text)) => text.replace("\\x01", "\x01").replace("\\n", " ").replace("\\\"", "\""),
        _ => scalar.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remarks_arguments_make_its_message() {
        let yaml = "--- !Missed\nPass:  loop-vectorize\nName:  N\nDebugLoc:  { File: 'a: b.c', \n    \
                    Line: 7, Column: 3 }\nFunction:  f\nArgs:\n  - String:  'can''t: '\n  - Width:  '4'\n    \
                    DebugLoc:  { File: a.c, Line: 1, Column: 1 }\n...\n";
        let expected = Remark {
            kind: Kind::Missed,
            pass: "loop-vectorize",
            name: "N",
            function: "f".into(),
            place: Some(Place { file: "a: b.c".into(), line: 7, column: 3 }),
            message: "can't: 4".into(),
        };
        assert_eq!(read(yaml).collect::<Vec<_>>(), [expected]);
    }
}
