//! The processors that QEMU stands in for, and how records get to them and back.

use std::fs;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use passlens_isa::Target;
use tempfile::TempDir;

use super::record::Record;
use crate::oracle::{self, Tool};

pub struct Machine {
    pub name: &'static str,
    pub target: Target,
    pub triple: &'static str,
    /// For `llvm-mc` and `llc`.
    pub features: &'static str,
    /// Goes back to the driver.
    pub return_instruction: &'static str,
    /// The driver needs these for itself.
    pub reserved: &'static str,
    compile: &'static str,
    link: &'static str,
    emulate: &'static str,
}

const WITH_AN_ARENA: &str = "--section-start=.arena=0x20000000";

pub const MACHINES: [Machine; 4] = [
    Machine {
        name: "ARM and NEON",
        target: passlens_targets::arm::TARGET,
        triple: "armv8.3a-none-eabi",
        features: "-mattr=+neon,+fullfp16,+dotprod,+aes,+i8mm",
        return_instruction: "ldr pc, [r9, #124]",
        reserved: "r9 pc",
        compile: "-march=armv8-a -mfpu=neon-fp-armv8 -mfloat-abi=softfp",
        link: WITH_AN_ARENA,
        emulate: "qemu-arm -cpu max",
    },
    Machine {
        name: "Thumb and MVE",
        target: passlens_targets::arm::TARGET,
        triple: "thumbv8.1m.main-none-eabi",
        features: "-mattr=+mve.fp,+fp64,+fp-armv8d16,+dsp",
        return_instruction: "ldr pc, [r9, #124]",
        reserved: "r9 pc",
        compile: "-mcpu=cortex-m55 -mfloat-abi=softfp",
        link: "-N --image-base=0 --section-start=.vectors=0 -Ttext=0x1000",
        emulate: "qemu-system-arm -M mps3-an547 -display none -semihosting -kernel",
    },
    Machine {
        name: "Hexagon",
        target: passlens_targets::hexagon::TARGET,
        triple: "hexagon",
        features: "-mcpu=hexagonv67",
        return_instruction: "jumpr r27",
        reserved: "r26 r27 r28 r29 r30 r31",
        compile: "-mv67 -G0",
        link: WITH_AN_ARENA,
        emulate: "qemu-hexagon",
    },
    Machine {
        name: "AArch64",
        target: passlens_targets::aarch64::TARGET,
        triple: "aarch64-none-elf",
        features: "-mattr=+v8.6a,+fullfp16,+fp16fml,+aes,+sha2,+sha3",
        return_instruction: "br x27",
        reserved: "x27 x28",
        compile: "",
        link: WITH_AN_ARENA,
        emulate: "qemu-aarch64 -cpu max,sve=off,sme=off",
    },
];

impl Machine {
    pub fn is_aarch64(&self) -> bool {
        self.target == passlens_targets::aarch64::TARGET
    }

    pub fn is_thumb(&self) -> bool {
        self.triple.starts_with("thumb")
    }
}

pub struct Emulator {
    qemu: Tool,
    flags: Vec<&'static str>,
    driver: PathBuf,
    _folder: TempDir,
}

impl Emulator {
    pub fn new(machine: &Machine) -> Result<Self> {
        let mut words = machine.emulate.split(' ');
        let (qemu, folder) = (oracle::on_path(words.next().unwrap_or(""))?, tempfile::tempdir()?);
        let [object, driver] = ["driver.o", "driver"].map(|name| folder.path().join(name));
        let run = |tool, flags: String, files: &[&PathBuf], stdin| -> Result<()> {
            let files = files.iter().map(|file| file.display().to_string());
            let args: Vec<_> = flags.split_whitespace().map(str::to_owned).chain(files).collect();
            let answer = oracle::tool(tool)?.run_uncached(&args, stdin)?;
            ensure!(answer.code == Some(0), "{}", answer.stderr);
            Ok(())
        };
        let Machine { triple, compile, link, .. } = machine;
        let flags = format!("--target={triple} {compile} -O1 -ffreestanding -fno-pic -c -x c - -o");
        run("clang", flags, &[&object], include_str!("driver.c"))?;
        let flags = format!("-e start {link} -o");
        run("ld.lld", flags, &[&driver, &object], "")?;
        Ok(Self { qemu, flags: words.collect(), driver, _folder: folder })
    }

    pub fn run(&self, records: &[Record]) -> Result<Vec<Record>> {
        let folder = tempfile::tempdir()?;
        let bytes: Vec<u8> = records.iter().flat_map(|record| record.0).collect();
        fs::write(folder.path().join("in"), &bytes)?;
        let driver = self.driver.display().to_string();
        let errors =
            self.qemu.run_in(folder.path(), &[&self.flags[..], &[&driver]].concat(), "")?.stderr;
        let left = fs::read(folder.path().join("out")).unwrap_or_default();
        ensure!(left.len() == bytes.len(), "QEMU stopped: {errors}");
        Ok(left.as_chunks().0.iter().map(|&bytes| Record(bytes)).collect())
    }
}
