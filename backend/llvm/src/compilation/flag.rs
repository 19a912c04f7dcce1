//! A compiler's flag, together with its value where that may be a word of its own.

use std::fmt;

/// Flags whose value is a folder of headers. Of two that start alike, the longer is first.
const FOLDERS: &str = "-I -F -isystem-after -isystem -iquote -idirafter -isysroot -iframework \
    -cxx-isystem -stdlib++-isystem --sysroot= --gcc-toolchain= --gcc-install-dir=";

const HEADERS: &str = "-include -imacros";

/// The other flags whose value is either joined to them or the next word.
const JOINED_OR_SEPARATE: &str = "-include-pch -D -U -x -MF -MT -MQ -MJ -L -l -T -B --target= \
    -iprefix -iwithprefixbefore -iwithprefix -iwithsysroot -ivfsoverlay -imultilib --config= \
    --param= --specs= --output= --serialize-diagnostics=";

const SEPARATE: &str = "-o -mllvm -Xclang -Xlinker -Xassembler -Xpreprocessor -Xanalyzer -arch \
    -u -z -e -G -meabi -mthread-model -dumpdir -dumpbase -dumpbase-ext -aux-info -wrapper \
    -resource-dir -working-directory -dependency-file -fdebug-compilation-dir -framework \
    -index-store-path -gen-cdb-fragment-path";

const OTHER_SPELLINGS: [(&str, &str); 7] = [
    ("-target", "--target="),
    ("-specs", "--specs="),
    ("-serialize-diagnostics", "--serialize-diagnostics="),
    ("--include-directory", "-I"),
    ("--include", "-include"),
    ("--imacros", "-imacros"),
    ("--define-macro", "-D"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    /// The whole word, unless the flag is one of those listed above.
    pub name: String,
    pub value: Option<String>,
}

impl Flag {
    pub fn plain(word: &str) -> Self {
        Self { name: word.into(), value: None }
    }

    pub fn valued(name: &str, value: impl Into<String>) -> Self {
        Self { name: name.into(), value: Some(value.into()) }
    }

    /// Gives the flags, and the words that name inputs.
    pub fn split(words: &[String]) -> Result<(Vec<Self>, Vec<&str>), String> {
        let (mut flags, mut inputs) = (Vec::new(), Vec::new());
        let mut words = words.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--" {
                inputs.extend(&mut words);
            } else if word == "-" || !word.starts_with(['-', '@']) {
                inputs.push(word);
            } else if let Some((name, joined)) = with_value(word) {
                let value = joined.or_else(|| words.next());
                flags.push(Self::valued(name, value.ok_or(format!("`{word}` needs a value"))?));
            } else {
                flags.push(Self::plain(word));
            }
        }
        Ok((without_xclang(flags), inputs))
    }

    pub fn words(&self) -> Vec<String> {
        let is_joined = self.name.ends_with('=') || is_in("-I -D -U -x", &self.name);
        match &self.value {
            Some(value) if is_joined && !value.is_empty() => vec![format!("{}{value}", self.name)],
            value => [&self.name].into_iter().chain(value).cloned().collect(),
        }
    }

    /// The header, or the folder of headers, that it names.
    pub fn path(&self) -> Option<&str> {
        self.value.as_deref().filter(|_| self.names_folder() || is_in(HEADERS, &self.name))
    }

    pub fn names_folder(&self) -> bool {
        is_in(FOLDERS, &self.name)
    }

    /// Whether it is in a list of names, in which `*` stands for any ending.
    pub fn is_among(&self, list: &str) -> bool {
        list.split(' ').any(|listed| match listed.strip_suffix('*') {
            Some(start) => self.name.starts_with(start),
            None => self.name == listed,
        })
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&super::spell(self.words()))
    }
}

fn is_in(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

/// The name of a flag that takes a value, and that value if it is in the same word.
fn with_value(word: &str) -> Option<(&str, Option<&str>)> {
    let (head, tail) = word.split_once('=').map_or((word, None), |(head, it)| (head, Some(it)));
    if let Some((_, name)) = OTHER_SPELLINGS.iter().find(|(other, _)| *other == head) {
        return Some((name, tail));
    }
    if is_in(SEPARATE, word) {
        return Some((word, None));
    }
    let mut names = [JOINED_OR_SEPARATE, FOLDERS, HEADERS].into_iter().flat_map(|it| it.split(' '));
    names.find_map(|name| match name.strip_suffix('=') {
        Some(bare) => (bare == head).then_some((name, tail)),
        None => word.strip_prefix(name).map(|rest| (name, Some(rest).filter(|it| !it.is_empty()))),
    })
}

/// CMake writes `-Xclang -include -Xclang FILE`, which is `-include FILE`.
fn without_xclang(flags: Vec<Flag>) -> Vec<Flag> {
    const PAIRED: &str = "-include -include-pch -load -plugin -add-plugin";
    let mut all = Vec::new();
    let mut flags = flags.into_iter().peekable();
    while let Some(flag) = flags.next() {
        let inner = flag.value.as_deref().filter(|it| flag.name == "-Xclang" && is_in(PAIRED, it));
        let pair = inner.and_then(|name| Some((name, flags.next_if(|it| it.name == "-Xclang")?)));
        all.push(match pair {
            Some((name, second)) => Flag { name: name.into(), value: second.value },
            None => flag,
        });
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_taken_for_an_input() {
        let line = "-I a -Ib -isystem c -isystemd --sysroot e --sysroot=f -target g -D H=1 x.c \
                    --include=i -include-pch j -Xclang -include -Xclang k -MF l -O2 -- -y.c";
        let words: Vec<String> = line.split(' ').map(String::from).collect();
        let (flags, inputs) = Flag::split(&words).unwrap();
        let flags: Vec<_> = flags.iter().map(Flag::to_string).collect();
        let expected = "-Ia|-Ib|-isystem c|-isystem d|--sysroot=e|--sysroot=f|--target=g|-DH=1|\
                        -include i|-include-pch j|-include k|-MF l|-O2";
        assert_eq!((flags.join("|").as_str(), inputs), (expected, vec!["x.c", "-y.c"]));
        assert_eq!(Flag::split(&["-I".into()]).unwrap_err(), "`-I` needs a value");
    }
}
