//! Absolute paths for `%s` and `%t`, as lit has them.
//!
//! Archivers, symbolisers and readers of debug information resolve paths and print them, so their
//! tests need such. A test of the compiler alone is better off without: `opt` prints its input's
//! path, in which a `CHECK-NOT` might find a word by chance.

use std::io;

use passlens_lit::{RunLine, Script, Status, TestResult};

use crate::TestFile;
use crate::mirror::Home;

const BLIND_TO_PATHS: &str =
    "FileCheck cat count diff grep llc llvm-as llvm-dis opt sed verify-uselistorder";

pub fn matters(test: &TestFile, bytes: &[u8]) -> bool {
    let script = Script::parse(&test.name(), &String::from_utf8_lossy(bytes));
    let mut commands = script.runs.iter().flat_map(RunLine::commands);
    commands.any(|command| !BLIND_TO_PATHS.split(' ').any(|name| name == command.program))
}

/// Its real path, with the home in the place of the root.
pub fn in_home(test: &TestFile, home: &Home) -> io::Result<String> {
    let folder = test.path.with_file_name(".").canonicalize()?;
    Ok(format!("{}{}", home.root, folder.join(test.name()).display()))
}

/// The home is gone by the time that anyone reads the messages.
pub fn forget(root: &str, result: &mut TestResult) {
    let mend = |text: &mut String| *text = text.replace(root, "");
    let of_lines = result.runs.iter_mut().map(|run| {
        mend(&mut run.stderr);
        &mut run.status
    });
    for status in of_lines.chain([&mut result.status]) {
        if let Status::Fail { cause } | Status::Unsupported { cause } = status {
            mend(cause);
        }
    }
}
