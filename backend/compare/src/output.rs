//! Cuts what a command wrote into its functions and the rest.

use std::collections::BTreeMap;

use passlens_base::trace::{Language, Snapshot};
use passlens_view::Level;

const BEGIN: &str = " -- Begin function ";
const END: &str = " -- End function";

/// One function in one side's output.
#[derive(Clone)]
pub struct Version {
    pub code: Snapshot,
    /// What MIR says of it above its body.
    pub header: String,
}

#[derive(Default)]
pub struct Parts {
    pub functions: BTreeMap<String, Version>,
    pub rest: String,
}

pub fn snapshot(language: Language, text: impl Into<String>) -> Snapshot {
    Snapshot { language, text: text.into(), instructions: vec![] }
}

impl Version {
    pub fn of(code: Snapshot) -> Self {
        Self { code, header: String::new() }
    }

    /// The first level that tells the two apart.
    pub fn level_against(&self, other: &Self) -> Option<Level> {
        let of_headers = (self.header != other.header).then_some(Level::Whole);
        Level::between(&self.code, &other.code).into_iter().chain(of_headers).min()
    }
}

impl Parts {
    pub fn of(text: &str) -> Self {
        let language = match () {
            _ if text.contains(BEGIN) => Language::Assembly,
            _ if text.contains("\nbody:") => Language::Mir,
            _ => Language::Ir,
        };
        let mut parts = Self::default();
        let mut lines = text.split_inclusive('\n').peekable();
        while let Some(line) = lines.next() {
            let comment = (language == Language::Ir && line.starts_with("; Function Attrs:"))
                .then(|| lines.next_if(|next| next.starts_with("define ")))
                .flatten();
            let Some(name) = opened_by(comment.unwrap_or(line), language) else {
                parts.rest += line;
                continue;
            };
            let version = parts.functions.entry(name);
            let version = version.or_insert_with(|| Version::of(snapshot(language, "")));
            let code = &mut version.code.text;
            match language {
                Language::Assembly => {
                    code.extend(lines.by_ref().take_while(|it| !it.contains(END)))
                }
                Language::Ir => {
                    code.extend([line].into_iter().chain(comment));
                    code.extend(lines.by_ref().take_while(|it| it.trim_end() != "}"));
                    code.push_str("}\n");
                }
                Language::Mir | Language::MachineDump => {
                    version.header.extend(lines.by_ref().take_while(|it| !it.starts_with("body:")));
                    let body = lines.by_ref().take_while(|it| !it.starts_with("..."));
                    code.extend(body.map(|it| it.strip_prefix("  ").unwrap_or(it)));
                }
            }
        }
        parts
    }

    pub fn is_module(&self) -> bool {
        self.rest.starts_with("; ModuleID")
    }

    /// Whether data or globals differ. Two releases never write quite the same directives,
    /// declarations and metadata.
    pub fn has_other_data_than(&self, other: &Self) -> bool {
        let language = self.functions.values().next().map(|version| version.code.language);
        let is_ir = language == Some(Language::Ir) || self.is_module();
        let [ours, theirs] = [self, other].map(|parts| match language {
            Some(Language::Mir) => snapshot(Language::Mir, ""),
            _ if is_ir => {
                let globals = parts.rest.split_inclusive('\n').filter(|it| it.starts_with('@'));
                snapshot(Language::Ir, globals.collect::<String>())
            }
            // Debug information names its producer.
            _ => {
                let data = parts.rest.split("\t.section\t.debug_").next().unwrap_or_default();
                let directives = data.split_inclusive('\n').filter(|line| line.starts_with("\t."));
                snapshot(Language::Assembly, directives.collect::<String>())
            }
        });
        Level::between(&ours, &theirs) == Some(Level::Code)
    }
}

/// The function that starts on this line.
fn opened_by(line: &str, language: Language) -> Option<String> {
    let name = match language {
        Language::Assembly => line.split_once(BEGIN)?.1.trim(),
        Language::Ir => {
            let name = line.strip_prefix("define ")?.split_once('@')?.1;
            name.strip_prefix('"').map_or(name.split('(').next(), |name| name.split('"').next())?
        }
        Language::Mir | Language::MachineDump => {
            line.strip_prefix("name:")?.trim().trim_matches(['\'', '"'])
        }
    };
    Some(plain_name(name).to_owned())
}

/// Without the mark that keeps a name from getting the platform's prefix, however that is spelled.
pub fn plain_name(name: &str) -> &str {
    ["\x01", "\\01", "\\x01"].iter().find_map(|mark| name.strip_prefix(mark)).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut(text: &str) -> (Vec<(String, String)>, String) {
        let Parts { functions, rest } = Parts::of(text);
        (functions.into_iter().map(|(name, it)| (name, it.header + &it.code.text)).collect(), rest)
    }

    #[test]
    fn each_language_is_cut_into_functions() {
        let one =
            |name: &str, code: &str, rest: &str| (vec![(name.into(), code.into())], rest.into());
        assert_eq!(
            cut(
                "\t.text\n\t.globl f @ -- Begin function f\nf:\n\tbx lr\n @ -- End function\n.long 1\n"
            ),
            one("f", "f:\n\tbx lr\n", "\t.text\n.long 1\n")
        );
        let function = "; Function Attrs: cold\ndefine void @\"\\01a(b\"() {\n  ret void\n}\n";
        let declaration = "; Function Attrs: hot\ndeclare void @g()\n";
        assert_eq!(cut(&[function, declaration].concat()), one("a(b", function, declaration));
        assert_eq!(
            cut(
                "--- |\n  define void @f() {\n  }\n...\n---\nname: 'f'\nstack: []\nbody: |\n  bb.0:\n...\n"
            ),
            one("f", "stack: []\nbb.0:\n", "--- |\n  define void @f() {\n  }\n...\n---\n")
        );
    }
}
