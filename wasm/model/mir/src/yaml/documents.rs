//! Splits a file at its `---` and `...` lines.

use crate::fault::Span;

pub(crate) struct Document {
    /// Without the markers.
    pub span: Span,
    /// Whether a marker follows it.
    pub is_closed: bool,
}

fn is_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker).is_some_and(|rest| rest.bytes().next().is_none_or(|b| b <= b' '))
}

/// Stretches with nothing but comments are left out.
pub(crate) fn documents(text: &str) -> Vec<Document> {
    let mut documents = vec![];
    let (mut start, mut offset, mut has_content) = (0, 0, false);
    let is_content = |line: &str| !matches!(line.trim_start().bytes().next(), None | Some(b'#'));
    let mut is_module = false;
    for line in text.split_inclusive('\n') {
        if is_marker(line, "---") || is_marker(line, "...") {
            if has_content {
                documents.push(Document { span: start..offset, is_closed: true });
            }
            start = offset + 3;
            has_content = is_content(&line[3..]);
            is_module = line[3..].trim() == "|";
        } else if is_module && line.starts_with("name:") {
            // As in `llc`, a function ends the module above it even without a `---`.
            documents.push(Document { span: start..offset, is_closed: true });
            (start, is_module) = (offset, false);
        } else if !has_content {
            has_content = is_content(line);
        }
        offset += line.len();
    }
    if has_content {
        documents.push(Document { span: start..offset, is_closed: false });
    }
    documents
}
