use passlens_source::Format;

use crate::{Invocation, ToolRun};

pub(crate) fn drive(_: &Invocation, _: &str, _: Format, _: bool) -> ToolRun {
    ToolRun { unsupported: Some("no pass is built in".into()), ..ToolRun::default() }
}
