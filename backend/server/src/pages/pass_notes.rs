//! A sentence on each pass of LLVM's usual pipelines. The explorer reads the same file.

use std::collections::HashMap;
use std::sync::LazyLock;

/// By a pass's names, with spaces between them.
static NOTES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../../../web/src/panels/passes.json"))
        .expect("the notes are texts without escapes")
});

/// `id` is a name of the command line or of a log, with or without `<parameters>`.
pub fn sentence(id: &str) -> Option<&'static str> {
    let name = id.split('<').next()?;
    NOTES.iter().find(|(names, _)| names.split(' ').any(|it| it == name)).map(|(_, note)| *note)
}

/// For each pass that has a sentence, the name that a command line knows it by.
pub fn names() -> impl Iterator<Item = &'static str> {
    NOTES.keys().filter_map(|names| names.split(' ').find(|it| !it.contains(char::is_uppercase)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pass_is_found_by_each_of_its_names() {
        assert!(sentence("licm").unwrap().contains("out of a loop"));
        assert_eq!(sentence("LICMPass"), sentence("licm<allowspeculation>"));
        assert_eq!(sentence("lic"), None);
    }
}
