//! The C files of `testdata/c` as IR tests: clang compiles each for several machines.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::{Setting, TestFile};
use crate::oracle;

struct Build {
    source: &'static str,
    /// Tells the builds of one source apart.
    label: &'static str,
    /// Where `llvm/test` has tests for that machine.
    folder: &'static str,
    triple: &'static str,
    clang: &'static str,
    /// What `llc` needs beyond the attributes that clang gives each function.
    llc: &'static str,
    is_in_sample: bool,
}

pub const SOURCES: &str = "testdata/c/";
pub const CORTEX_M55: &str = "--target=thumbv8.1m.main-none-eabihf -mcpu=cortex-m55";

const MVE: Build = Build {
    source: "mve.c",
    label: "O2",
    folder: "CodeGen/Thumb2/LowOverheadLoops",
    triple: "thumbv8.1m.main-none-eabihf",
    clang: "-O2 -mcpu=cortex-m55",
    llc: "",
    is_in_sample: true,
};
const MORE_MVE: Build = Build { is_in_sample: false, ..MVE };
const NEON_HARD: Build = Build {
    source: "neon.c",
    label: "hard",
    folder: "CodeGen/ARM",
    triple: "armv7a-none-eabi",
    clang: "-O2 -mfpu=neon -mfloat-abi=hard",
    llc: "-mattr=+neon -float-abi=hard",
    is_in_sample: true,
};
const NEON_SOFT: Build = Build {
    label: "soft",
    clang: "-O2 -mfpu=neon -mfloat-abi=softfp",
    llc: "-mattr=+neon -float-abi=soft",
    ..NEON_HARD
};
const SCALAR: Build = Build { source: "scalar.c", clang: "-O2", llc: "", ..NEON_HARD };
const GUARDED: Build = Build { source: "guarded.c", clang: "-O2 -fstack-protector", ..SCALAR };
const SECURE: Build = Build { source: "secure.c", folder: "CodeGen/Thumb2", ..SCALAR };

#[rustfmt::skip]
const BUILDS: &[Build] = &[
    MVE,
    Build { label: "O1", clang: "-O1 -mcpu=cortex-m55", ..MORE_MVE },
    Build { label: "Os", clang: "-Os -mcpu=cortex-m55", ..MORE_MVE },
    Build { label: "fast-math", clang: "-O3 -ffast-math -mcpu=cortex-m55", ..MORE_MVE },
    Build { label: "debug", clang: "-O2 -g -mcpu=cortex-m55", ..MORE_MVE },
    NEON_HARD,
    NEON_SOFT,
    Build { source: "loops.c", ..NEON_HARD },
    Build { source: "loops.c", ..NEON_SOFT },
    Build { label: "arm", triple: "armv7a-none-eabi", ..SCALAR },
    Build { label: "thumb", triple: "thumbv7m-none-eabi", folder: "CodeGen/Thumb2", ..SCALAR },
    Build { label: "lanai", triple: "lanai", folder: "CodeGen/Lanai", ..SCALAR },
    Build { label: "hexagon", triple: "hexagon", folder: "CodeGen/Hexagon", ..SCALAR },
    Build { label: "arm", triple: "armv7a-linux-gnueabi", clang: "-O2 -fstack-protector -fno-pic -pg -meabi gnu", ..GUARDED },
    Build { label: "armv5", triple: "armv5te-linux-gnueabi", clang: "-O2 -fstack-protector -fno-pic", ..GUARDED },
    Build { label: "pic", triple: "armv7a-linux-gnueabi", clang: "-O2 -fstack-protector -fPIC", llc: "-relocation-model=pic", ..GUARDED },
    Build { label: "thumb", triple: "thumbv7a-linux-gnueabi", clang: "-O2 -fstack-protector -fno-pic -pg -meabi gnu", ..GUARDED },
    Build { label: "thumb1", triple: "thumbv6m-none-eabi", ..GUARDED },
    Build { label: "ios", triple: "armv7-apple-ios9", llc: "-relocation-model=pic", ..GUARDED },
    Build { label: "bti", triple: "thumbv8.1m.main-none-eabi", clang: "-O2 -mbranch-protection=bti", ..GUARDED },
    Build { label: "baseline", triple: "thumbv8m.base-none-eabi", clang: "-O2 -mcmse", ..SECURE },
    Build { label: "m33", triple: "thumbv8m.main-none-eabihf", clang: "-O2 -mcmse -mcpu=cortex-m33", ..SECURE },
    Build { label: "m33-softfp", triple: "thumbv8m.main-none-eabi", clang: "-Oz -mcmse -mcpu=cortex-m33 -mfloat-abi=softfp", ..SECURE },
    Build { label: "m55", triple: "thumbv8.1m.main-none-eabihf", clang: "-O2 -mcmse -mcpu=cortex-m55", ..SECURE },
    Build { label: "m85-pac", triple: "thumbv8.1m.main-none-eabi", clang: "-O2 -mcmse -mcpu=cortex-m85 -mfloat-abi=softfp -mbranch-protection=pac-ret", ..SECURE },
];

/// The builds for the machines whose tests are below `folder`.
pub fn below(folder: &str, setting: &Setting) -> Result<Vec<TestFile>> {
    let is_wanted = |build: &&Build| {
        Path::new(build.folder).starts_with(folder)
            && (build.is_in_sample || setting.takes_all())
            && setting.wants(&build.name())
    };
    BUILDS.par_iter().filter(is_wanted).map(Build::test).collect()
}

impl Build {
    fn name(&self) -> String {
        format!("{SOURCES}{} ({})", self.source, self.label)
    }

    fn test(&self) -> Result<TestFile> {
        let Self { source, triple, clang, llc, .. } = self;
        let ir = ir_of(&format!("{SOURCES}{source}"), &format!("--target={triple} {clang}"))?;
        Ok(TestFile::made(self.name(), format!("; RUN: llc -mtriple={triple} {llc}\n{ir}")))
    }
}

/// The IR of a C file of the repository.
pub fn ir_of(name: &str, flags: &str) -> Result<String> {
    ir_of_text(&TestFile::own(name)?.text, flags).with_context(|| name.to_owned())
}

pub fn ir_of_text(source: &str, flags: &str) -> Result<String> {
    let fixed = "-ffreestanding -S -emit-llvm -x c - -o -";
    let args: Vec<_> = flags.split_whitespace().chain(fixed.split(' ')).collect();
    let answer = oracle::tool("clang")?.run(&args, source)?;
    let complaint = format!("clang {flags} fails: {}", answer.stderr);
    answer.ok().context(complaint)
}
