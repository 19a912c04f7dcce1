//! The headers of the C and C++ libraries, for targets that clang finds none for by itself.
//!
//! They lie as Debian's packages lay them out, either below `/` or below the folder of
//! `--headers`. They are looked for at each compile, so they may arrive while a server runs.

use std::env;
use std::path::{Path, PathBuf};

use super::Installation;

/// Where clang looks by itself. It finds libstdc++ by listing GCC's folders.
const SYSTEM: [&str; 5] =
    ["/usr/include", "/usr/local/include", "/usr/lib/gcc", "/usr/lib64/gcc", "/usr/lib/gcc-cross"];

const BARE_METAL: &str = "usr/include/newlib";

/// The starts of architectures, and the start of Debian's name for them where it is another.
const DEBIAN_ARCHITECTURES: [(&str, &str); 6] = [
    ("arm64", "aarch64"),
    ("arm", "arm"),
    ("thumb", "arm"),
    ("i386", "i686"),
    ("ppc64le", "powerpc64le"),
    ("amd64", "x86_64"),
];

/// Architectures whose byte order newlib's headers have to be told.
const BYTE_ORDERS: [(&str, &str); 2] =
    [("hexagon", "-D__IEEE_LITTLE_ENDIAN"), ("lanai", "-D__IEEE_BIG_ENDIAN")];

const NO_SYSTEM: [&str; 5] = ["none", "unknown", "elf", "eabi", "eabihf"];

/// Where `./dev` puts them.
pub fn usual_folder() -> Option<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    Some(cache.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("passlens/headers"))
}

impl Installation {
    /// The folders that any compile may read, without symbolic links.
    pub fn toolchain_headers(&self) -> Result<Vec<PathBuf>, String> {
        let clang = self.program("clang")?;
        let prefix = clang.path.parent().and_then(Path::parent).unwrap_or(Path::new("/"));
        let own = ["include/c++", "lib/clang-runtimes"].map(|folder| prefix.join(folder));
        let is_triple = |folder: &PathBuf| folder.to_string_lossy().contains('-');
        let cross = folders_in(Path::new("/usr")).filter(is_triple).map(|it| it.join("include"));
        let resources = clang.readable().iter().filter(|path| path.ends_with("include")).cloned();
        let all = SYSTEM.map(PathBuf::from).into_iter().chain(own).chain(cross).chain(resources);
        Ok(all.chain(self.headers.clone()).filter_map(|it| it.canonicalize().ok()).collect())
    }

    pub fn header_flags(&self, triple: &str, is_cxx: bool) -> Vec<String> {
        let (architecture, rest) = triple.split_once('-').unwrap_or((triple, ""));
        let parts: Vec<&str> = rest.split('-').filter(|part| !part.is_empty()).collect();
        let mut flags = Vec::new();
        let below_root = if parts.contains(&"linux") {
            let is_host = self.default_triple.split('-').next() == Some(architecture);
            let needed = if is_cxx { "/usr/include/c++" } else { "/usr/include/stdio.h" };
            if is_host && Path::new(needed).exists() {
                return flags;
            }
            let renamed = DEBIAN_ARCHITECTURES.iter().find(|it| architecture.starts_with(it.0));
            let environment = parts.last().filter(|it| **it != "linux").unwrap_or(&"gnu");
            format!("usr/{}-linux-{environment}/include", renamed.map_or(architecture, |it| it.1))
        } else if parts.iter().all(|part| NO_SYSTEM.contains(part)) {
            // For a triple that names nothing but a processor, clang would take this machine's.
            flags.extend(parts.iter().all(|it| *it == "unknown").then(|| "-nostdlibinc".into()));
            let order = BYTE_ORDERS.iter().find(|(known, _)| *known == architecture);
            flags.extend(order.map(|(_, flag)| flag.to_string()));
            BARE_METAL.into()
        } else {
            return flags;
        };
        let roots = self.headers.iter().map(PathBuf::as_path).chain([Path::new("/")]);
        let mut places = roots.map(|root| root.join(&below_root));
        let Some(include) = places.find(|it| it.join("stdio.h").is_file()) else { return vec![] };
        for folder in header_folders(&include, is_cxx) {
            flags.extend(["-idirafter".into(), folder.display().to_string()]);
        }
        flags
    }
}

/// Those of a GNU toolchain, in the order of search: `c++/VERSION`, its `TRIPLE`, and C's.
pub fn header_folders(include: &Path, is_cxx: bool) -> Vec<PathBuf> {
    let library = is_cxx.then(|| folders_in(&include.join("c++")).max()).flatten();
    let has_settings = |folder: &PathBuf| folder.join("bits/c++config.h").is_file();
    let settings = library.as_deref().and_then(|it| folders_in(it).find(has_settings));
    library.into_iter().chain(settings).chain([include.to_owned()]).collect()
}

fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path())
}
