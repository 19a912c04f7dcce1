//! The report in the XML that lit writes, and that CI servers read.

use std::time::Duration;

use super::Report;

const SUITE: &str = "passlens";

pub fn write(report: &Report, time: Duration) -> String {
    let (Report { failed, unsupported, tests, .. }, time) = (report, time.as_secs_f64());
    let mut xml = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites time=\"{time:.2}\">\n\
         <testsuite name=\"{SUITE}\" tests=\"{}\" failures=\"{failed}\" skipped=\"{unsupported}\" \
         time=\"{time:.2}\">\n",
        tests.len()
    );
    for test in tests {
        let (folder, name) =
            test.path_in_suite.rsplit_once('/').unwrap_or((SUITE, &test.path_in_suite));
        // A dot would start another level of the class.
        let (folder, name) = (escape(&folder.replace('.', "_")), escape(name));
        let (cause, seconds) = (escape(test.cause.as_deref().unwrap_or_default()), test.seconds);
        xml +=
            &format!(r#"<testcase classname="{SUITE}.{folder}" name="{name}" time="{seconds:.2}""#);
        xml += &match test.status {
            "pass" => "/>\n".into(),
            "fail" => {
                let log = escape(test.log.as_deref().unwrap_or_default());
                format!(">\n  <failure message=\"{cause}\">{log}</failure>\n</testcase>\n")
            }
            _ => format!(">\n  <skipped message=\"{cause}\"/>\n</testcase>\n"),
        };
    }
    xml + "</testsuite>\n</testsuites>\n"
}

/// XML has no spelling for most control characters.
fn escape(text: &str) -> String {
    let is_barred = |c| c < ' ' && !"\t\n\r".contains(c) || matches!(c, '\u{fffe}' | '\u{ffff}');
    let text = text.replace(is_barred, "\u{fffd}").replace('&', "&amp;");
    text.replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
