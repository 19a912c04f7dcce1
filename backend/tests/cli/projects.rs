//! C and C++ with their own flags: `FILE -- FLAGS…` and `-p BUILD_DIR`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;

pub const M55: &str = "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard";
const GAIN: &str = "#include \"../common.h\"\n#include \"gain.h\"\n#include <kit.h>\n\
                    int gain(void) { return COMMON + GAIN + KIT + FORCED + sizeof(NAME); }\n";

/// A folder to work in, and an LLVM with clang.
pub struct Desk(TempDir, PathBuf);

impl Desk {
    pub fn new() -> Option<Self> {
        let folders = env::var_os("PASSLENS_ORACLE").unwrap_or_default();
        let Some(llvm) = env::split_paths(&folders).find(|it| it.join("clang").exists()) else {
            assert!(env::var_os("CI").is_none(), "CI needs clang");
            eprintln!("skipped: this test needs clang");
            return None;
        };
        let desk = Self(tempfile::tempdir().unwrap(), llvm);
        desk.write("src/gain.c", GAIN);
        desk.write("common.h", "#define COMMON 1000\n");
        desk.write("my include/gain.h", "#define GAIN 200\n");
        desk.write("root/usr/include/kit.h", "#define KIT 30\n");
        desk.write("forced.h", "#define FORCED 0\n");
        Some(desk)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn llvm(&self) -> &Path {
        &self.1
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(&self.0);
        command
    }

    pub fn run(&self, line: &str) -> Run {
        let mut command = self.command(env!("CARGO_BIN_EXE_passlens"));
        command.args(passlens_lit::split_words(line).unwrap());
        let output = command.env("PASSLENS_LLVM", &self.1).output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Run { code: output.status.code().unwrap(), out, err }
    }

    /// The assembly of each function, and the notices.
    #[track_caller]
    fn trace(&self, arguments: &str) -> (String, String) {
        let Run { code, out, err } = self.run(&format!("trace --json {arguments}"));
        assert_eq!(code, 0, "{err}");
        let trace = &serde_json::from_str::<Value>(&out).unwrap()["trace"];
        let last = |function: &Value| {
            let after = function["steps"].as_array()?.last()?["after"].as_u64()?;
            trace["snapshots"][after as usize]["text"].as_str()
        };
        (trace["functions"].as_array().unwrap().iter().filter_map(last).collect(), err)
    }

    fn files(&self) -> Vec<PathBuf> {
        let all = walkdir::WalkDir::new(&self.0).sort_by_file_name();
        all.into_iter().map(|entry| entry.unwrap().into_path()).collect()
    }

    fn build(&self, mut entry: Value) {
        entry["directory"] = json!(self.0.path().join("build"));
        entry["file"] = json!("../src/gain.c");
        self.write("build/compile_commands.json", json!([entry]).to_string());
    }
}

fn case(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/source");
    passlens_lit::quote(folder.join(name).to_str().unwrap())
}

#[test]
fn flags_follow_two_dashes_and_write_nothing() {
    let Some(desk) = Desk::new() else { return };
    desk.write("outer.rsp", "\u{feff}-I 'my include'\r\n@inner.rsp\r\n");
    desk.write("inner.rsp", r#"-DNAME=\"abc\" -include forced.h"#);
    let before = desk.files();
    let flags = "--target=armv7-linux-gnueabihf -O1 @outer.rsp --sysroot root -c -o gain.o -MD \
                 -MF gain.d -save-temps -ftime-trace -fstack-usage -Wp,-MMD,x.d -gsplit-dwarf";
    assert!(desk.trace(&format!("src/gain.c -- {flags}")).0.contains("#1234"));
    let verified = desk.run(&format!("verify src/gain.c --all --runs 1 -- {flags}"));
    assert!(verified.out.contains("gain") && verified.code != 2, "{verified:?}");
    assert_eq!(desk.files(), before);

    desk.write("inner.rsp", "@outer.rsp");
    let endless = desk.run("trace src/gain.c -- @outer.rsp");
    assert!(endless.code == 1 && endless.err.contains("names itself"), "{endless:?}");
}

#[test]
fn both_forms_of_a_compile_database_give_the_flags() {
    let Some(desk) = Desk::new() else { return };
    let line = format!(
        r#"/usr/bin/ccache /opt/bin/clang-22 {M55} -O1 "-I../my include" -isystem ../root/usr/include
           -include ../forced.h -DNAME=\"abc\" -MD -MT a.o -MF a.d -o a.o -c ../src/gain.c"#
    );
    let words = passlens_lit::split_words(&line).unwrap();
    for entry in [json!({ "command": line }), json!({ "arguments": words })] {
        desk.build(entry);
        let before = desk.files();
        assert!(desk.trace("src/gain.c -p build").0.contains("#1234"));
        assert_eq!(desk.files(), before);
    }
    assert!(desk.trace(r#"src/gain.c -p build -- -UNAME '-DNAME=""'"#).0.contains("#1231"));
    assert!(desk.run("verify -p build src/gain.c --all --runs 1").out.contains("gain"));

    desk.write("src/new.c", "int fresh(void) { return sizeof(NAME) + 1230; }\n");
    let (assembly, notices) = desk.trace("src/new.c -p build");
    assert!(assembly.contains("#1234") && notices.contains("got the flags of `gain.c`"));
    let missing = desk.run("trace src/gain.c -p src");
    assert!(missing.code == 2 && missing.err.contains("cannot read src/compile_commands.json"));
}

#[test]
fn a_gcc_command_is_translated_and_says_what_it_lost() {
    let Some(desk) = Desk::new() else { return };
    desk.write("gcc/bin/arm-none-eabi-gcc", "");
    desk.write("gcc/arm-none-eabi/include/stdio.h", "#define BASE 1233\n");
    desk.write(
        "src/gain.c",
        "#include <stdio.h>\nenum e {A};\nint f(void) { return BASE + sizeof(enum e); }",
    );
    let foreign = "--specs=nano.specs -fno-tree-loop-distribute-patterns -Wlogical-op \
                   -fsingle-precision-constant -Werror -mfpu=auto";
    let gcc = desk.0.path().join("gcc/bin/arm-none-eabi-gcc");
    let flags = "-mcpu=cortex-m4 -mthumb -O2 -Wall -flto -c ../src/gain.c";
    desk.build(json!({ "command": format!("{} {foreign} {flags}", gcc.display()) }));
    let (assembly, notices) = desk.trace("src/gain.c -p build");
    assert!(assembly.contains("#1234"), "{assembly}");
    let notice = notices.lines().find(|it| it.contains("`arm-none-eabi-gcc` was translated"));
    let (_, left_out) = notice.and_then(|it| it.split_once("Left out ")).unwrap();
    assert_eq!(left_out.split(", ").count(), foreign.split(' ').count(), "{left_out}");
    assert!(foreign.split(' ').all(|flag| left_out.contains(&format!("`{flag}`"))), "{left_out}");
    assert!(notices.contains("Left out `-flto`"));
}

#[test]
fn a_file_is_compiled_as_its_bytes_are() {
    let Some(desk) = Desk::new() else { return };
    desk.write("latin.c", b"int f(void) { return sizeof(\"\xe9\") + 1232; }\r\n");
    assert!(desk.trace(&format!("latin.c -- {M55} -O1")).0.contains("#1234"));
}

#[test]
fn the_usual_command_is_hosted_and_has_the_libraries_headers() {
    let Some(desk) = Desk::new() else { return };
    let (assembly, notices) = desk.trace(&case("default-flags.c"));
    assert!(assembly.contains("vabs.f32") && assembly.contains("letp"), "{assembly}");
    assert!(!assembly.contains("fabsf") && !notices.contains("soft float"));
    assert!(desk.trace(&case("libc-headers.c")).0.contains("__aeabi_memclr"));

    desk.write("a.cpp", "#include <cstring>\nint f(char *s) { return std::strlen(s); }\n");
    for target in ["arm-none-eabi", "riscv32-unknown-elf", "aarch64", "aarch64-linux-gnu"] {
        let (assembly, _) = desk.trace(&format!("a.cpp -- clang++ --target={target}"));
        assert!(assembly.contains("strlen"), "{target}");
    }
}

#[test]
fn soft_float_is_named_only_where_it_costs_the_vectors() {
    let Some(desk) = Desk::new() else { return };
    desk.write("a.c", "int a;\n");
    for (flags, unit) in [
        ("-mcpu=cortex-m55", Some("MVE")),
        ("-mcpu=cortex-a9 -mfpu=neon -mfloat-abi=soft", Some("NEON")),
        ("-mcpu=cortex-m55 -mfloat-abi=softfp", None),
        ("-mcpu=cortex-m55+nomve", None),
        ("-mcpu=cortex-m4", None),
    ] {
        let (_, notices) = desk.trace(&format!("a.c -- --target=arm-none-eabi {flags}"));
        let named = notices.split_once(", but soft float").and_then(|it| it.0.rsplit(' ').next());
        assert_eq!(named, unit, "{flags}");
    }
}

#[test]
fn without_llvm_c_gets_one_message() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_passlens"));
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/source/libc-headers.c");
    let output = command.arg("trace").arg(file).env_clear().output().unwrap();
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(said.lines().count() == 1 && said.contains("C and C++ need clang"), "{said}");
}
