//! `passlens loops`, on the files of `testdata/loops`. Each says in its comments what is right.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::projects::{Desk, M55};

fn case(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../testdata/loops").join(name))
        .unwrap()
}

fn flags_of(text: &str) -> &str {
    text.lines().next().unwrap().trim_start_matches("// clang ").trim_end()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

impl Desk {
    #[track_caller]
    fn loops(&self, line: &str) -> Vec<Value> {
        let run = self.run(&format!("loops --no-cache --json {line}"));
        assert_eq!(run.code, 0, "{}", run.err);
        list(&serde_json::from_str::<Value>(&run.out).unwrap()["loops"]).to_vec()
    }

    /// Every fix is applied by `patch`, and has to give its verdict in plain clang's assembly.
    fn survey(&self, source: &str) -> Vec<Value> {
        self.write("a.c", source);
        let rows = self.loops(&format!("a.c -- {}", flags_of(source)));
        let predicated = rows.iter().filter(|row| row["verdict"] == "tail-predicated").count();
        let original = self.plain_assembly(flags_of(source));
        assert_eq!(original.matches("\tletp\t").count(), predicated);
        for (row, fix) in
            rows.iter().flat_map(|row| list(&row["fixes"]).iter().map(move |fix| (row, fix)))
        {
            self.write("a.patch", text(&fix["patch"]));
            assert!(
                self.command("patch")
                    .args(["-s", "-F0", "-p0", "-i", "a.patch"])
                    .status()
                    .unwrap()
                    .success()
            );
            let added: Vec<&str> = list(&fix["flags"]).iter().map(text).collect();
            let fixed = self.plain_assembly(&format!("{} {}", flags_of(source), added.join(" ")));
            let marks: &[&str] = if fix["verdict"] == "tail-predicated" {
                &["\tletp\t"]
            } else {
                &["\tq", ", q", "{ v"]
            };
            let count = |assembly: &str| {
                let function =
                    assembly.split(&format!("\n{}:", text(&row["function"]))).nth(1).unwrap();
                let function = function.split(".Lfunc_end").next().unwrap();
                marks.iter().map(|it| function.matches(it).count()).sum::<usize>()
            };
            assert!(count(&fixed) > count(&original), "{fix}");
            self.write("a.c", source);
        }
        rows
    }

    fn plain_assembly(&self, flags: &str) -> String {
        let mut clang = self.command(self.llvm().join("clang"));
        let output = clang
            .args(flags.split_whitespace())
            .args(["-Werror=pass-failed", "-S", "-o-", "a.c"])
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

/// `expected` is `VERDICT RULE WORDS`, and `, fix WORDS` if there is to be one.
#[track_caller]
fn check(row: &Value, expected: &str) {
    let (cause, fix) =
        expected.split_once(", fix ").map_or((expected, None), |it| (it.0, Some(it.1)));
    let [verdict, rule, words] = cause.splitn(3, ' ').collect::<Vec<_>>()[..] else {
        panic!("{expected}")
    };
    assert_eq!((text(&row["verdict"]), text(&row["rule"])), (verdict, rule), "{row:#}");
    assert!(
        format!("{} {}", text(&row["reason"]), text(&row["serves"])).contains(words),
        "{row:#}"
    );
    let fixes = list(&row["fixes"]);
    assert!(
        fix.map_or(fixes.is_empty(), |it| fixes.iter().any(|fix| text(&fix["title"]).contains(it))),
        "{row:#}"
    );
}

const DONE: &str = "tail-predicated loops.done.tail-predicated masks";

#[rustfmt::skip]
const CASES: [(&str, &[&str]); 11] = [
    ("a64-tuple-mov.c", &["vectorised loops.waste.tuple-move st1"]),
    ("a64-unrolled-before-lv.c", &["gone loops.gone.unrolled before the vectoriser, fix unroll(disable)"]),
    ("doubles.c", &["scalar loops.body.type `double`"]),
    ("everyday.c", &[
        DONE,
        "gone loops.gone.unrolled 8 iterations",
        "scalar loops.memory.dependence `o[i-1]` on line 11 reads what `o[i]` wrote",
        "vectorised mve.mask.compare maximum, fix vectorize_predicate",
        "vectorised mve.mask.stride VLD2",
        "scalar loops.cost.stride backwards, fix vectorize(enable)",
        "scalar loops.done.outer line 30",
        DONE,
        "scalar loops.body.type `double`",
        "vectorised mve.mask.wide-type 64",
        "vectorised mve.mask.no-tail no tail",
    ]),
    ("inlined-twice.c", &[
        "tail-predicated loops.done.tail-predicated for the call on line 8",
        "vectorised mve.mask.stride for the call on line 9, fix vectorize_predicate",
    ]),
    ("intrinsics-tail-after.c", &["vectorised mve.mask.tail-after intrinsics"]),
    ("m4-nobuiltin-memcpy.c", &["scalar loops.body.no-builtin `memcpy` on line 7, which `-fno-builtin`"]),
    ("mve-split-tail.c", &["vectorised mve.mask.tail-after `vctp`", DONE]),
    ("neon-xor-cost.c", &["scalar loops.cost.stride `acc` and `row` may overlap, fix restrict"]),
    ("u16-count.c", &[
        "vectorised mve.vctp.trip-count consthoist, fix `taps`",
        "vectorised mve.vctp.trip-count consthoist, fix -disable-constant-hoisting",
    ]),
    ("unswitched-outer.c", &[
        "scalar loops.done.outer when `taps != 0`",
        "tail-predicated loops.waste.overlap-check when `taps == 0`",
        DONE,
    ]),
];

#[test]
fn each_case_gets_its_answer() {
    let Some(desk) = Desk::new() else { return };
    for (name, expected) in CASES {
        let rows = desk.survey(&case(name));
        assert_eq!(rows.len(), expected.len(), "{name}: {rows:#?}");
        rows.iter().zip(expected).for_each(|(row, expected)| check(row, expected));
    }
}

#[test]
fn each_cause_is_named_in_the_users_terms() {
    let Some(desk) = Desk::new() else { return };
    let source = case("causes.c");
    let rows = desk.survey(&source);
    assert_eq!(rows.len(), source.matches("for (").count());
    rows.iter().for_each(|row| check(row, text(&row["source"]).split_once("// ").unwrap().1));
}

#[test]
fn no_fix_promises_away_an_overlap_that_is_there() {
    let Some(desk) = Desk::new() else { return };
    let rows = desk.survey(&case("no-promise.c"));
    assert_eq!(rows.len(), 5);
    assert!(
        rows.iter().all(|row| row["verdict"] == "scalar" && row["fixes"] == json!([])),
        "{rows:#?}"
    );
}

#[test]
fn soft_float_is_the_cause_of_every_loop() {
    let Some(desk) = Desk::new() else { return };
    desk.write("a.c", case("everyday.c"));
    let rows = desk.loops("a.c -- --target=arm-none-eabi -mcpu=cortex-m55 -O2");
    assert!(
        rows.len() >= 11 && rows.iter().all(|row| row["rule"] == "loops.setup.soft-float"),
        "{rows:#?}"
    );
    check(&rows[0], "scalar loops.setup.soft-float vector unit, fix -mfloat-abi=hard");
}

#[test]
fn every_unit_has_verdicts_and_costs() {
    let Some(desk) = Desk::new() else { return };
    desk.write("a.c", case("units.c"));
    for (flags, lanes, scalable) in [
        ("--target=x86_64-linux-gnu -march=x86-64-v3", 8, false),
        ("--target=x86_64-linux-gnu -masm=intel", 4, false),
        ("--target=arm64-apple-macos", 4, false),
        ("--target=aarch64-none-elf -mcpu=neoverse-v1", 4, true),
        ("--target=riscv64-unknown-elf -march=rv64gcv", 4, true),
    ] {
        let rows = desk.loops(&format!("a.c -- -O2 {flags}"));
        assert_eq!(rows[0]["width"], json!({ "lanes": lanes, "scalable": scalable }), "{flags}");
        check(&rows[1], "scalar loops.carried.recurrence `level`");
        // Some units can add floats in order.
        let fix = &rows[2]["fixes"][0];
        let cycles = |side: &str| fix[side]["cyclesPerElement"].as_f64().unwrap();
        assert!(
            rows[2]["verdict"] == "vectorised"
                || cycles("after") < cycles("before") && text(&fix["assumes"]).contains("`total`"),
            "{flags}"
        );
    }
}

#[test]
fn a_callees_tail_calls_are_no_copy_of_the_callers_loop() {
    let Some(desk) = Desk::new() else { return };
    let root = "static int root(const int *up, int i) { return up[i] == i ? i : root(up, up[i]); }";
    desk.write(
        "a.c",
        format!("{root}\nvoid f(int *up, int n) {{ while (n--) up[n] = root(up, n); }}\n"),
    );
    let rows = desk.loops("--no-fixes a.c -- --target=aarch64-none-elf -O2");
    let places: Vec<_> =
        rows.iter().map(|row| (row["line"].as_u64(), text(&row["serves"]))).collect();
    assert_eq!(places, [(Some(1), "for the call on line 2"), (Some(2), "")]);
}

#[test]
fn a_patch_fits_a_file_from_windows() {
    let Some(desk) = Desk::new() else { return };
    let source = case("inlined-twice.c").replace('\n', "\r\n").replace("    ", "\t");
    assert_eq!(list(&desk.survey(source.trim_end())[1]["fixes"]).len(), 1);
}

#[test]
fn a_project_is_cached_by_content_and_held_to_its_baseline() {
    let Some(desk) = Desk::new() else { return };
    let source = "#include \"step.h\"\nvoid f(int *restrict d, int n) {\n  for (int i = 9; i < n; i++)\n    d[i] += STEP;\n}\n";
    desk.write("f.c", source);
    desk.write("step.h", "#define STEP 3\n");
    let entry = |file| json!({ "directory": desk.path(), "file": file, "command": format!("clang -O2 {M55} -c {file}") });
    desk.write("compile_commands.json", json!([entry("broken.c"), entry("f.c")]).to_string());
    desk.write("broken.c", "int f(");
    let first = desk.run("loops -p . --cache cache --json");
    assert!(
        first.code == 2 && first.err.contains("broken.c: error: it does not compile"),
        "{}",
        first.err
    );
    desk.write("old.json", &first.out);

    // What the cache holds is what a second run prints.
    let first_in = |folder| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let kept = first_in(first_in(desk.path().join("cache")));
    fs::write(&kept, fs::read_to_string(&kept).unwrap().replace("The hardware", "The cache"))
        .unwrap();
    assert!(desk.run("loops -p . --cache cache f.c").out.contains("The cache"));

    desk.write("f.c", format!("\n\n{source}"));
    let moved = desk.run("loops -p . --cache cache f.c --baseline old.json");
    assert!(
        moved.code == 0 && moved.out.starts_with("f.c:5:3: remark: loop in `f` is tail-predicated"),
        "{moved:?}"
    );
    desk.write("step.h", "#define STEP d[i - 1]\n");
    let worse = desk.run("loops -p . --cache cache f.c --baseline old.json");
    assert_eq!(
        (worse.code, &*worse.err),
        (1, "f.c:5: error: the loop in `f` was tail-predicated, and is now scalar\n")
    );
}

/// The vectoriser's remark on it is its last word on the loop.
#[test]
fn a_search_through_unknown_memory_is_put_down_to_its_exit() {
    let Some(desk) = Desk::new() else { return };
    desk.write(
        "a.c",
        "int find(const char *p, int n, char c) {\n  for (int i = 0; i < n; i++)\n    \
         if (p[i] == c) return i;\n  return -1;\n}\n",
    );
    let rows = desk.loops(&format!("--no-fixes a.c -- -O2 {M55}"));
    assert_eq!(rows[0]["rule"], "loops.body.early-exit");
}
