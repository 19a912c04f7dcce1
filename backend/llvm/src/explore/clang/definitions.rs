//! Where each function is defined: in the main file, a header of the user's, or a system header.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use passlens_base::trace::{Definition, FunctionTrace, Trace};
use passlens_log::{ir_function_name, unescape};

use super::for_front_end;
use crate::explore::assembly;
use crate::{Compilation, Finished, SCRATCH};

const USER_HEADERS: &str = "user-headers.txt";

pub struct Sources<'a> {
    unit: &'a Compilation,
    main_file: Option<String>,
    /// In the module's order.
    symbols: Vec<String>,
    definitions: HashMap<String, Definition>,
}

impl<'a> Sources<'a> {
    /// They make clang list the headers that it reads, without the system's.
    pub fn flags() -> Vec<String> {
        let file = format!("{SCRATCH}/{USER_HEADERS}");
        for_front_end(["-header-include-file", &file])
    }

    /// `run` had [`Self::flags`].
    pub fn new(unit: &'a Compilation, run: &Finished, module: &str) -> Self {
        let listed = String::from_utf8_lossy(run.files.read(USER_HEADERS).unwrap_or_default());
        let users: HashSet<PathBuf> = listed.lines().map(|path| unit.path_of(path)).collect();
        let (mut headers, mut subprograms, mut files) = (vec![], HashMap::new(), HashMap::new());
        let mut main_file = None;
        for line in module.lines() {
            if line.starts_with("define ") {
                headers.push(line);
            } else if line.starts_with('!')
                && let Some((id, node)) = line.split_once(" = ")
            {
                match node.trim_start_matches("distinct ").split('(').next() {
                    Some("!DISubprogram") => drop(subprograms.insert(id, node)),
                    Some("!DIFile") => files.extend(File::read(node).map(|file| (id, file))),
                    Some("!DICompileUnit") => main_file = field(node, "file"),
                    _ => {}
                }
            }
        }
        let main_file = main_file.and_then(|id| files.get(id));
        let is_main = |file: &File| {
            main_file.is_some_and(|main| main.name == file.name) || unit.is_main(&file.path())
        };
        // `#line` and `-ffile-prefix-map` name files that are not there.
        let is_system = |file: &File| {
            let path = unit.path_of(&file.path());
            !is_main(file) && !users.contains(&path) && path.is_absolute() && path.is_file()
        };
        let system: HashSet<_> = files.iter().filter(|it| is_system(it.1)).map(|it| it.0).collect();
        let definition = |header: &str| {
            let node = subprograms.get(header.rsplit_once(" !dbg ")?.1.split(' ').next()?)?;
            let file = field(node, "file")?;
            Some(Definition {
                file: Some(files.get(file)?.name.clone()),
                line: field(node, "line").and_then(|line| line.parse().ok()),
                system: system.contains(&file),
                emitted: false,
            })
        };
        // The compiler's own functions, and the wrappers of intrinsics, have no location.
        let unlocated = Definition { system: true, ..Definition::default() };
        let symbols: Vec<String> =
            headers.iter().map(|header| ir_function_name(header.as_bytes()).into()).collect();
        let definitions: Vec<_> =
            headers.iter().map(|it| definition(it).unwrap_or(unlocated.clone())).collect();
        // Functions may spell the main file in another way than the compile unit does.
        let mut names = definitions.iter().filter_map(|it| it.file.as_ref());
        let spelled = names.find(|name| files.values().any(|it| it.name == **name && is_main(it)));
        let main_file = spelled.or(main_file.map(|file| &file.name)).cloned();
        let definitions = symbols.iter().cloned().zip(definitions).collect();
        Self { unit, main_file, symbols, definitions }
    }

    /// Those of the module, and those of the assembly that passes have made since.
    pub fn symbols(&self, output: &str) -> Vec<String> {
        let is_new = |name: &&str| {
            !self.definitions.contains_key(*name)
                && !self.definitions.contains_key(&format!("\x01{name}"))
        };
        let made = assembly::functions(output).map(|(name, _)| name).filter(is_new);
        self.symbols.iter().cloned().chain(made.map(Into::into)).collect()
    }

    pub fn is_system(&self, symbol: &str) -> bool {
        self.definitions.get(symbol).is_some_and(|definition| definition.system)
    }

    /// Also sorts the functions: those of the main file first, and those of the system last.
    pub fn locate(&self, trace: &mut Trace, output: &str) {
        let emitted: HashSet<&str> = assembly::functions(output).map(|(name, _)| name).collect();
        trace.source_file = self.main_file.clone().or_else(|| Some(self.unit.file.clone()));
        for function in &mut trace.functions {
            // A pass names its copy of a function `f.specialized.1`, or the like.
            let names = [&function.name, function.name.split('.').next().unwrap_or_default()];
            let known = names.iter().find_map(|name| self.definitions.get(*name));
            let emitted = emitted.contains(function.name.trim_start_matches('\x01'));
            let definition = Definition { emitted, ..known.cloned().unwrap_or_default() };
            function.source_line = definition.line.filter(|_| definition.file == trace.source_file);
            function.definition = Some(definition);
        }
        trace.functions.sort_by_cached_key(|FunctionTrace { source_line, definition, .. }| {
            let place =
                definition.clone().map(|it| (it.system, it.file.is_none(), it.file, it.line));
            (source_line.unwrap_or(u32::MAX), place)
        });
    }
}

struct File {
    /// As the locations of instructions spell it.
    name: String,
    /// What clang took off the name: the part of its path that the working folder shares.
    folder: String,
}

impl File {
    fn read(node: &str) -> Option<Self> {
        let text = |key| {
            let escaped = node.split_once(key)?.1.split('"').next()?;
            Some(String::from_utf8_lossy(&unescape(escaped.as_bytes())).into_owned())
        };
        Some(Self { name: text("filename: \"")?, folder: text("directory: \"")? })
    }

    fn path(&self) -> String {
        PathBuf::from(&self.folder).join(&self.name).to_string_lossy().into_owned()
    }
}

/// Of a node such as `!DISubprogram(name: "f", file: !1, line: 3)`. Its strings come before.
fn field<'t>(node: &'t str, name: &str) -> Option<&'t str> {
    node.split(", ").find_map(|it| it.strip_prefix(name)?.strip_prefix(": "))?.split(')').next()
}
