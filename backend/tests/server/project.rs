//! A served project: what it lists, what its own commands read, and what a browser's do not.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use serde_json::{Value, json};

use crate::llvm::oracle_with;
use crate::support::{Server, Site, eventually, items};

const SECRET: &str = "hush_hush";
const GAIN: &str = "#include \"gain.h\"\nint gain(int a) { return a * GAIN + OFFSET + BIAS; }\n";

/// The project is `suite`. Beside it lie a vendor's kit, which its commands name, and a secret.
fn project() -> Site {
    let site = Site::new(&[
        ("src/gain.c", GAIN),
        ("include/gain.h", "#include <kit.h>\n#define GAIN 3\nint gain(int a);\n"),
        ("notes.txt", "GAIN"),
        (".env", SECRET),
        ("../kit/kit.h", "#define OFFSET 4000\n"),
        ("../kit/kit.c", "int kit(void) { return BIAS; }\n"),
        ("../kit/unused.h", SECRET),
        ("../private/secret.h", SECRET),
        ("../private/flags.rsp", &format!("-{SECRET}")),
    ]);
    set_bias(&site, 1);
    site
}

fn set_bias(site: &Site, bias: u32) {
    let entry = |file: &str| {
        let flags = format!("-DBIAS={bias} -I../include -isystem ../../kit -Xclang -fno-common");
        let command = format!("clang --target=thumbv7m-none-eabi -O1 {flags} -c {file} -o x.o");
        json!({ "directory": site.corpus().join("build"), "file": file, "command": command })
    };
    let entries = json!([entry("../src/gain.c"), entry("../../kit/kit.c")]);
    site.write("build/compile_commands.json", entries.to_string());
}

fn serve(site: &Site, llvm: &Path) -> Server {
    let mut command = crate::support::passlens();
    command.args(["serve", "--listen", "127.0.0.1:0", "--skip-runs", "--llvm"]).arg(llvm);
    command.arg("--project").arg(site.corpus()).env("PASSLENS_DATA", site.data());
    let server = Server::start(&mut command);
    server.wait_until_done();
    server
}

fn request(test: Option<&str>, source: &str, line: Option<&str>) -> Value {
    let pick =
        line.map_or(json!({"kind": "auto"}), |line| json!({"kind": "command", "line": line}));
    json!({ "name": "gain.c", "source": source, "engine": "llvm", "test": test, "pick": pick })
}

fn explore(server: &Server, test: Option<&str>, source: &str, line: Option<&str>) -> Value {
    server.post("/api/v1/explore", &request(test, source, line)).json()
}

#[track_caller]
fn assert_gives(explored: &Value, constant: &str) {
    assert_eq!(explored["diagnostics"], json!([]));
    assert!(explored["trace"].to_string().contains(constant), "no {constant}");
}

#[test]
fn its_sources_are_listed_searched_and_opened_with_their_flags() {
    let Some(llvm) = oracle_with("clang") else { return };
    let site = project();
    let server = serve(&site, &llvm);
    let listed = server.get("/api/v1/tests?folder=suite").json();
    let paths: Vec<_> = items(&listed["tests"]).iter().map(|it| it["path"].as_str()).collect();
    let expected = ["suite/(elsewhere)/kit.c", "suite/include/gain.h", "suite/src/gain.c"];
    assert_eq!((paths, &listed["totals"]["source"]), (expected.map(Some).into(), &json!(3)));
    assert_eq!(server.get("/api/v1/search?q=GAIN&path=suite/").json()["total"]["files"], 2);
    assert!(server.get("/").text().contains("Open suite (3 files)"));
    for path in ["(elsewhere)/unused.h", "(elsewhere)/../private/secret.h", "notes.txt"] {
        assert_eq!(server.get(&format!("/api/v1/files/suite/{path}")).refusal(), "404 not-found");
    }

    let test = Some("suite/src/gain.c");
    let own = explore(&server, test, GAIN, None);
    assert_gives(&own, "#4001");
    let command = format!("{} -UBIAS -DBIAS=2", own["command"].as_str().unwrap());
    assert_gives(&explore(&server, test, GAIN, Some(&command)), "#4002");
    assert_gives(&explore(&server, test, &GAIN.replace("BIAS", "3"), None), "#4003");
    set_bias(&site, 5);
    assert_gives(&explore(&server, test, GAIN, None), "#4005");
    site.write("../kit/kit.h", "#define OFFSET 3000\n");
    assert_gives(&explore(&server, test, GAIN, None), "#3005");
}

#[test]
fn a_browser_reads_nothing_outside_it() {
    let Some(llvm) = oracle_with("clang") else { return };
    let site = project();
    let (root, private) = (site.corpus(), site.root().join("private"));
    symlink(private.join("secret.h"), root.join("link.h")).unwrap();
    symlink(private.join("secret.h"), root.join("include/link.h")).unwrap();
    symlink(&private, root.join("linked")).unwrap();
    let server = serve(&site, &llvm);

    let (root, private) = (root.display(), private.display());
    let (denied, outside, unlisted) = ("Permission denied", "reads only the", "not on the list");
    let attempts = [
        (format!("-I{private}"), "secret.h".to_owned(), outside),
        (format!("-I {root}/../private"), "secret.h".into(), outside),
        (format!("-I{root}/linked"), "secret.h".into(), outside),
        (format!("-isystem {private}"), "secret.h".into(), outside),
        (format!("--sysroot={private}"), "secret.h".into(), outside),
        (format!("-include {private}/secret.h"), "stddef.h".into(), outside),
        (format!("-include {root}/link.h"), "stddef.h".into(), outside),
        (format!("-Xclang -include -Xclang {private}/secret.h"), "stddef.h".into(), outside),
        (format!("@{private}/flags.rsp"), "stddef.h".into(), unlisted),
        (format!("-D@{private}/flags.rsp"), "stddef.h".into(), unlisted),
        (format!("--config={private}/flags.rsp"), "stddef.h".into(), unlisted),
        (String::new(), format!("{private}/secret.h"), denied),
        (String::new(), format!("{root}/link.h"), denied),
        (String::new(), format!("{root}/linked/secret.h"), denied),
        (format!("-I{root}/include"), "link.h".into(), denied),
        (String::new(), format!("{root}/.env"), denied),
        // The project's own command names this folder, but never reads this file.
        (String::new(), format!("{root}/../kit/unused.h"), denied),
    ];
    for (flags, header, refusal) in attempts {
        for test in [None, Some("suite/src/gain.c")] {
            let (source, line) = (format!("#include \"{header}\"\n"), format!("clang {flags}"));
            let answer = explore(&server, test, &source, Some(&line)).to_string();
            assert!(!answer.contains(SECRET), "{flags} {header}");
            assert!(answer.contains(refusal), "{flags} {header}: {answer}");
            assert_eq!(answer.contains("A compile for a browser reads"), refusal == denied);
        }
    }
    let linked = request(Some("suite/link.h"), &format!("#include \"{root}/link.h\"\n"), None);
    for route in ["/api/v1/explore", "/api/v1/bundle"] {
        let answer = server.post(route, &linked).body;
        assert!(!answer.contains(SECRET) && answer.contains(denied), "{answer}");
    }
    // The project itself is open to any text.
    let pasted = format!("#define OFFSET 4006\n#define BIAS 0\n{GAIN}");
    site.write("include/kit.h", "");
    assert_gives(
        &explore(&server, None, &pasted, Some(&format!("clang -I{root}/include"))),
        "4006",
    );
}

#[test]
fn a_bundle_compiles_on_a_server_without_the_project() {
    let Some(llvm) = oracle_with("clang") else { return };
    let site = project();
    let bundled = request(Some("suite/src/gain.c"), GAIN, None);
    let bundle = serve(&site, &llvm).post("/api/v1/bundle", &bundled).json();
    let source = bundle["source"].as_str().unwrap();
    assert_eq!(bundle["headers"], json!(["kit/kit.h", "suite/include/gain.h"]));
    assert_eq!(
        (&bundle["leftOut"], &bundle["error"]),
        (&json!(["-Xclang -fno-common"]), &json!(null))
    );
    assert!(source.starts_with(GAIN) && !source.contains(site.root().to_str().unwrap()));
    drop(site);

    let bare = Site::new(&[]);
    let elsewhere = bare.serve(&["--llvm", llvm.to_str().unwrap()]);
    assert_gives(&explore(&elsewhere, None, source, None), "#4001");
    let escaped = bare.root().join("escaped.h");
    for path in [escaped.to_str().unwrap(), &format!("../../../../..{}", escaped.display())] {
        let answer = explore(&elsewhere, None, &source.replace("kit/kit.h", path), None);
        assert!(answer["diagnostics"].to_string().contains("is not allowed") && !escaped.exists());
    }
}

#[test]
fn a_server_without_clang_says_so_and_finds_one_that_arrives() {
    let Some(llvm) = oracle_with("clang") else { return };
    let site = Site::new(&[]);
    let bin = site.root().join("bin");
    let headers = site.root().join("headers");
    let mut command = site.command(&["--skip-runs", "--headers", headers.to_str().unwrap()]);
    let server = Server::start(command.env("PATH", &bin));
    let source = "int f(void)\n{\n  return 4007;\n}\n";
    let built_in = server.post("/api/v1/explore", &json!({"name": "a", "source": source})).json();
    let [only] = items(&built_in["diagnostics"]) else { panic!("{built_in}") };
    assert!(only["message"].as_str().unwrap().contains("`./dev serve` installs"), "{only}");
    let refusal = server.post("/api/v1/explore", &request(None, source, None)).refusal();
    assert_eq!(refusal, "404 no-engine");

    let staged = site.root().join("staged");
    fs::create_dir(&staged).unwrap();
    for program in ["llc", "clang"] {
        symlink(llvm.join(program), staged.join(program)).unwrap();
    }
    fs::rename(staged, bin).unwrap();
    assert_gives(&explore(&server, None, source, None), "4007");

    let source = "#include <late.h>\nint f(void) { return LATE; }\n";
    let compile = || explore(&server, None, source, Some("clang --target=thumbv7m-none-eabi"));
    assert!(compile()["diagnostics"].to_string().contains("'late.h' file not found"));
    site.write("../headers/usr/include/newlib/late.h", "#define LATE 4008\n");
    site.write("../headers/usr/include/newlib/stdio.h", "");
    assert_gives(&compile(), "4008");
}

#[test]
fn a_project_without_one_clear_build_is_refused() {
    let site = Site::new(&[]);
    let complaint = || {
        let mut command = site.command(&["--project", site.corpus().to_str().unwrap()]);
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    assert!(complaint().contains("has no compile_commands.json; name its build folder with -p"));
    site.write("debug/compile_commands.json", "[{]");
    assert!(complaint().contains("debug/compile_commands.json: key must be a string at line 1"));
    site.write("release/compile_commands.json", "[]");
    assert!(complaint().contains("are both builds of the project"));
}

#[test]
fn one_table_has_all_loops_with_the_commonest_cause_first() {
    let Some(llvm) = oracle_with("clang") else { return };
    let calls =
        |name: &str| format!("void {name}(int n) {{\n  for (int i = 0; i < n; i++) g(i);\n}}\n");
    let site = Site::new(&[
        ("calls.c", &format!("void g(int);\n{}{}", calls("once"), calls("again"))),
        (
            "sum.c",
            "float sum(float *x, int n) {\n  float s = 0;\n  for (int i = 0; i < n; i++) s += x[i];\n  return s;\n}\n",
        ),
        (
            "add.c",
            "void add(int *restrict d, int *s, int n) {\n  for (int i = 0; i < n; i++) d[i] += s[i]; // <b>\n}\n",
        ),
        ("broken.c", "#include \"absent.h\"\n"),
    ]);
    let flags = "--target=arm-none-eabi -mcpu=cortex-m55 -mfloat-abi=hard -O2 -flto";
    let entries = ["calls.c", "sum.c", "add.c", "broken.c"].map(|file| {
        json!({ "directory": site.corpus(), "file": file, "command": format!("clang {flags} {file}") })
    });
    site.write("compile_commands.json", json!(entries).to_string());
    let server = serve(&site, &llvm);
    let table = |query: &str| server.get(&format!("/api/v1/project/loops?{query}")).json();
    eventually("all files are surveyed", || table("")["progress"].is_null());
    let column = |query: &str, list: &str, field: &str| {
        let cell = |row: &Value| row[field].to_string().replace('"', "");
        items(&table(query)[list]).iter().map(cell).collect::<Vec<_>>().join(" ")
    };

    assert_eq!(column("", "loops", "function"), "once again sum add");
    assert_eq!(column("", "loops", "verdict"), "scalar scalar scalar tail-predicated");
    assert_eq!(column("", "causes", "rule"), "loops.body.call loops.carried.float-reduction");
    assert_eq!(column("", "causes", "loops"), "2 1");
    assert!(column("", "failures", "cause").contains("'absent.h' file not found"));
    assert_eq!(column("sort=function&reverse=true", "loops", "function"), "sum once again add");
    assert_eq!(column("rule=loops.body.call", "loops", "line"), "3 6");
    assert_eq!(column("verdict=tail-predicated", "loops", "file"), "add.c");
    assert_eq!(column("q=SUM.C&missed=true", "loops", "test"), "suite/sum.c");
    assert_eq!(column("", "notices", "id"), "flags-left-out");
    let page = server.get("/loops").text();
    assert!(page.contains("explore?test=suite/sum.c#tab=loops") && !page.contains("<b>"));
}
