//! Hands each part of every target to the crate that asks it.

use passlens_isa::{TableSource, Target};

use crate::Toolkit;

macro_rules! rows {
    ($($folder:ident::$backend:ident,)*) => {
        $(pub mod $folder;)*

        /// By place in the registry.
        pub const FOLDERS: &[&str] = &[$(stringify!($folder)),*];

        static TABLES: &[&[u8]] = &[$(include_bytes!(concat!(stringify!($folder), "/tables.bin"))),*];
        static ARCHITECTURES: &[&dyn passlens_isa::Architecture] = &[$(&$folder::$backend),*];
        static SYNTAXES: &[&dyn passlens_syntax::listing::TargetSyntax] = &[$(&$folder::$backend),*];
        static MIR_RULES: &[&dyn passlens_mir::MirRules] = &[$(&$folder::$backend),*];
        static TOOLKITS: &[&dyn Toolkit] = &[$(&$folder::$backend),*];
        static PROCESSORS: &[Option<&dyn passlens_exec::Processor>] =
            &[$(<$folder::$backend as Backend>::PROCESSOR),*];
        static INTRINSICS: &[Option<passlens_exec::Intrinsics>] =
            &[$(<$folder::$backend as Backend>::INTRINSICS),*];
    };
}

pub(crate) use rows;

/// Installs everything, with tables that are part of the program. Calling it again does nothing.
pub fn install() {
    let embedded: TableSource = |place| crate::TABLES[place].into();
    install_for_views(embedded);
    install_for_running(embedded);
}

/// Enough for listings, and so for diffs and graphs.
pub fn install_for_views(tables: TableSource) {
    passlens_isa::install(crate::ARCHITECTURES, tables);
    passlens_syntax::listing::install(crate::SYNTAXES);
}

/// Enough to read, verify and print MIR, and so for the engine.
pub fn install_for_mir(tables: TableSource) {
    passlens_isa::install(crate::ARCHITECTURES, tables);
    passlens_mir::install(crate::MIR_RULES);
}

/// Enough for the interpreter.
pub fn install_for_running(tables: TableSource) {
    install_for_mir(tables);
    passlens_exec::install(crate::PROCESSORS, crate::INTRINSICS);
}

pub fn toolkit(target: Target) -> &'static dyn Toolkit {
    crate::TOOLKITS[target.place()]
}
