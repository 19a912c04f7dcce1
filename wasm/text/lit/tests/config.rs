use passlens_lit::{Config, Features, Script, Sibling};

/// The files are those of the test's folder, the one above it, and so on.
fn config(files: &[&str]) -> Config {
    let siblings = |path: &str| {
        let text = files.get(path.strip_suffix("lit.local.cfg")?.len() / "../".len())?;
        Some(Sibling::File(text.as_bytes().into()))
    };
    let features = ["arm-registered-target", "target=x86_64-pc-linux-gnu", "zlib"];
    Config::find(&siblings, Features(features.map(String::from).into()))
}

fn is_supported(text: &str) -> bool {
    let cause = config(&[text]).unsupported;
    assert!(cause.iter().all(|cause| cause.contains("marks its folder")), "{cause:?}");
    cause.is_none()
}

#[test]
fn conditions_are_read_as_python_would() {
    let conditions = [
        (r#"not "ARM" in config.root.targets"#, false),
        ("'X86' not in config.root.targets", true),
        ("not ('ARM' in config.targets and\n    'X86' in config.targets)", true),
        ("not 'X86' in set(config.root.targets_to_build.split()) or config.have_ocaml", true),
        (r#""asserts" in config.available_features and config.have_ocaml"#, false),
        ("config.target_triple.startswith(('nvptx', 'x86_64'))", true),
        (r#"re.search(r"-(aix|zos)", config.target_triple)"#, false),
        ("re.match('linux', config.target_triple)", false),
        ("sys.platform in ['win32'] or platform.system() == 'Windows'", false),
        ("not config.target_triple", false),
    ];
    for (condition, holds) in conditions {
        let text = format!("import re  # why\n\nif {condition}:\n    config.unsupported = True\n");
        assert_eq!(is_supported(&text), !holds, "{condition}");
        assert_eq!(is_supported(&text.replace('\n', "\r\n")), !holds, "{condition}");
    }
    assert!(!is_supported("config.unsupported = 'X86' not in config.root.targets"));
    assert!(is_supported(
        "if False:\n  os.system('x')\nelif True: pass\nelse:\n  config.unsupported = True"
    ));
    assert!(!is_supported(
        "if True:\n  if False:\n    pass\n  else:\n    config.unsupported = True"
    ));
}

#[test]
fn a_folder_inherits_from_those_above_it() {
    let inner = "config.suffixes.add('.td')\nconfig.excludes += ['skip.td']";
    let found = config(&[inner, "config.suffixes = {'.ll'}\nconfig.unsupported = True"]);
    assert_eq!(
        ["a.td", "a.ll", "a.s", "skip.td"].map(|it| found.is_test(it)),
        [true, true, false, false]
    );
    assert_eq!(
        found.unsupported.unwrap(),
        "`../lit.local.cfg` marks its folder as unsupported here"
    );
    assert_eq!(
        config(&["config.unsupported = False", "config.unsupported = True"]).unsupported,
        None
    );
}

#[test]
fn substitutions_and_features_reach_the_run_lines() {
    let text = "import lit.formats\nconfig.test_format = lit.formats.ShTest(execute_external=False)\n\
                flags = '-O2 ' + \"%t\"\nconfig.substitutions.append((\"%pipeline\", flags))\n\
                config.substitutions.insert(0, (r'%\\{tool\\}', '%llc_dwarf'))\n\
                config.available_features.add('fast')";
    let script =
        Script::parse_for("a.ll", "RUN: %{tool} %pipeline %if fast %{ -x %}", &config(&[text]));
    assert_eq!(
        script.runs[0].commands().next().unwrap().to_string(),
        "llc -O2 ./Output/a.ll.tmp -x"
    );
}

#[test]
fn what_is_not_understood_is_named() {
    let cause = |text: &str| config(&["config.unsupported = False", text]).unsupported.unwrap();
    let named = "`../lit.local.cfg` is not understood: line 2 has `os.system('touch x')`";
    assert_eq!(cause("import os\nos.system('touch x')"), named);
    let others = [
        "if config.have_ocaml:\n  pass",
        "config.suffixes = suffixes()",
        "config.suffixes = [name for name in names]",
        "config.environment['A'] = 'b'",
        "config.test_format = lit.formats.GoogleTest('.', 'Tests')",
        "config.substitutions.append(('%(a|b)', 'c'))",
        "for name in names:\n  pass",
        "config.suffixes = ['.ll",
        &format!("a = ['a']\n{}", "a = a + a\n".repeat(60)),
        &format!("a = {}", "(".repeat(5000)),
    ];
    others.iter().for_each(|text| assert!(cause(text).contains("is not understood"), "{text}"));
}
