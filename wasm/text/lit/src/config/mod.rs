//! The settings that apply in a folder: those of LLVM's own suite, then each `lit.local.cfg` on
//! the way down to it.
//!
//! Those files are Python, and come with a corpus, so they are never executed. Their usual forms
//! are read instead. One that has any other makes its folder unsupported.

mod expression;
mod lexer;
mod statement;

use std::collections::BTreeMap;

use expression::Value;

use crate::{Features, Sibling, Siblings};

pub(crate) const LOCAL_CONFIG: &str = "lit.local.cfg";
/// They mark the root of a suite, and are taken to say what LLVM's does.
pub const SUITE_CONFIGS: [&str; 2] = ["lit.cfg.py", "lit.cfg"];
const MOST_LEVELS: usize = 10;

const SUFFIXES: [&str; 7] = [".ll", ".c", ".test", ".txt", ".s", ".mir", ".yaml"];
const EXCLUDES: [&str; 4] = ["Inputs", "CMakeLists.txt", "README.txt", "LICENSE.txt"];

/// For a release build without the example plugins. A pattern is replaced as plain text.
const SUBSTITUTIONS: [(&str, &str); 19] = [
    ("%python", "python3"),
    ("%errc_ENOENT", "'No such file or directory'"),
    ("%errc_EISDIR", "'Is a directory'"),
    ("%errc_EINVAL", "'Invalid argument'"),
    ("%errc_EACCES", "'Permission denied'"),
    ("%shlibext", ".so"),
    ("%pluginext", ".so"),
    ("%exeext", ""),
    ("%lli", "lli"),
    ("%llc_dwarf", "llc"),
    ("%llvm-objcopy", "llvm-objcopy"),
    ("%llvm-strip", "llvm-strip"),
    ("%llvm-install-name-tool", "llvm-install-name-tool"),
    ("%llvm-bitcode-strip", "llvm-bitcode-strip"),
    ("%split-file", "split-file"),
    ("%llvmcheckext", "CHECK-NOEXT"),
    ("%{fs-src-root}", "/"),
    ("%{fs-tmp-root}", "/"),
    // FileCheck's tests are often copied without the `lit.local.cfg` that defines it.
    ("%ProtectFileCheckOutput", "env -u FILECHECK_OPTS"),
];

/// As `config.targets` spells them.
const BACK_ENDS: &str = "AArch64 AMDGPU ARC ARM AVR BPF CSKY DirectX Hexagon Lanai LoongArch M68k \
    MSP430 Mips NVPTX PowerPC RISCV SPIRV Sparc SystemZ VE WebAssembly X86 XCore Xtensa";

#[derive(Clone, Debug)]
pub struct Config {
    pub features: Features,
    /// Why no test in the folder runs.
    pub unsupported: Option<String>,
    suffixes: Vec<String>,
    excludes: Vec<String>,
    /// In the order in which they apply.
    pub(crate) substitutions: Vec<(String, String)>,
}

/// By their dotted names.
type Variables = BTreeMap<String, Value>;

impl Config {
    /// For a folder that no `lit.local.cfg` applies to.
    pub fn new(features: Features) -> Self {
        Self {
            features,
            unsupported: None,
            suffixes: SUFFIXES.map(String::from).into(),
            excludes: EXCLUDES.map(String::from).into(),
            substitutions: SUBSTITUTIONS.map(|(from, to)| (from.into(), to.into())).into(),
        }
    }

    /// For the folder that `siblings` looks from.
    pub fn find(siblings: Siblings, features: Features) -> Self {
        let read = |path: &str| match siblings(path) {
            Some(Sibling::File(bytes)) => Some(bytes),
            _ => None,
        };
        let mut found = Vec::new();
        for up in (0..MOST_LEVELS).map(|level| "../".repeat(level)) {
            let path = format!("{up}{LOCAL_CONFIG}");
            found.extend(read(&path).map(|bytes| (path, bytes)));
            if SUITE_CONFIGS.iter().any(|name| read(&format!("{up}{name}")).is_some()) {
                break;
            }
        }
        let mut config = Self::new(features);
        for (path, bytes) in found.iter().rev() {
            if let Err(why) = config.apply(path, &String::from_utf8_lossy(bytes)) {
                config.unsupported = Some(format!("`{path}` is not understood: {why}"));
                break;
            }
        }
        config
    }

    /// Whether [`Self::find`] looks for files of this one's name.
    pub fn is_read_from(path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        name == LOCAL_CONFIG || SUITE_CONFIGS.contains(&name)
    }

    /// Whether the search for tests passes over a file or a folder of this name.
    pub fn excludes(&self, name: &str) -> bool {
        name.starts_with('.') || name == "Output" || self.excludes.iter().any(|it| it == name)
    }

    pub fn is_test(&self, name: &str) -> bool {
        let suffix = name.rfind('.').map(|dot| &name[dot..]);
        !self.excludes(name) && self.suffixes.iter().any(|it| Some(it.as_str()) == suffix)
    }

    pub fn suffixes(&self) -> &[String] {
        &self.suffixes
    }

    fn apply(&mut self, path: &str, text: &str) -> Result<(), String> {
        let mut variables = self.variables();
        statement::run(text, &mut variables)?;
        let texts = |name: &str| {
            variables[name].texts().ok_or_else(|| format!("`{name}` is no list of texts"))
        };
        let features = Features(texts("config.available_features")?);
        let (suffixes, excludes) = (texts("config.suffixes")?, texts("config.excludes")?);
        let pairs = variables["config.substitutions"].items().into_iter().flatten();
        let substitutions = pairs.map(substitution).collect::<Result<_, _>>()?;
        let unsupported = (variables["config.unsupported"].truth() != Some(false)).then(|| {
            let own = || format!("`{path}` marks its folder as unsupported here");
            self.unsupported.take().unwrap_or_else(own)
        });
        *self = Self { features, unsupported, suffixes, excludes, substitutions };
        Ok(())
    }

    /// What a `lit.local.cfg` may read. The rest of a build's settings is not known.
    fn variables(&self) -> Variables {
        let has = |feature: &str| self.features.0.iter().any(|it| it == feature);
        let is_built = |name: &&str| has(&format!("{}-registered-target", name.to_lowercase()));
        let targets: Vec<_> = BACK_ENDS.split(' ').filter(is_built).collect();
        let pairs = self.substitutions.iter().map(|(from, to)| Value::list_of(&[from, to]));
        let mut all = vec![
            ("config.unsupported", Value::Bool(self.unsupported.is_some())),
            ("config.suffixes", Value::list_of(&self.suffixes)),
            ("config.excludes", Value::list_of(&self.excludes)),
            ("config.available_features", Value::list_of(&self.features.0)),
            ("config.substitutions", Value::List(pairs.collect())),
            ("config.targets", Value::list_of(&targets)),
            ("config.targets_to_build", Value::Text(targets.join(" "))),
            ("config.enable_assertions", Value::Bool(has("asserts"))),
            ("config.have_zlib", Value::Bool(has("zlib"))),
            ("config.have_zstd", Value::Bool(has("zstd"))),
            ("config.llvm_use_sanitizer", Value::Text(String::new())),
            ("os.name", Value::Text("posix".into())),
        ];
        for (name, start) in [("config.target_triple", "target="), ("config.host_triple", "host=")]
        {
            let triple = self.features.0.iter().find_map(|it| it.strip_prefix(start));
            all.extend(triple.map(|triple| (name, Value::Text(triple.into()))));
        }
        let system = if has("system-darwin") { "Darwin" } else { "Linux" };
        all.push(("sys.platform", Value::Text(system.to_lowercase())));
        all.extend(
            ["platform.system()", "config.host_os"].map(|it| (it, Value::Text(system.into()))),
        );
        all.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
    }
}

/// lit's patterns are regular expressions. Those in use are plain text, perhaps with escapes.
fn substitution(pair: &Value) -> Result<(String, String), String> {
    let pair = pair.texts().and_then(|texts| <[String; 2]>::try_from(texts).ok());
    let [pattern, replacement] = pair.ok_or("a substitution is no pair of texts")?;
    let not_plain = || format!("the pattern `{pattern}` is more than plain text");
    let (mut plain, mut characters) = (String::new(), pattern.chars());
    while let Some(character) = characters.next() {
        plain.push(match character {
            '\\' => characters.next().filter(|it| "{}.-%/".contains(*it)).ok_or_else(not_plain)?,
            _ if "()[]*+?|^$".contains(character) => return Err(not_plain()),
            _ => character,
        });
    }
    if plain.is_empty() { Err(not_plain()) } else { Ok((plain, replacement)) }
}
