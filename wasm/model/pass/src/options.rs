//! Command-line flags, as LLVM reads them.

use std::str::FromStr;

use crate::Refusal;

/// Names without their dashes, each with its value, in the order given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a>(pub &'a [(String, Option<String>)]);

impl<'a> Options<'a> {
    pub fn has(self, name: &str) -> bool {
        self.0.iter().any(|(flag, _)| flag == name)
    }

    /// The last value given to a flag.
    pub fn value(self, name: &str) -> Option<&'a str> {
        self.0.iter().rfind(|(flag, _)| flag == name)?.1.as_deref()
    }

    /// A boolean flag: `-name`, `-name=false`, or `default` when it is not given.
    pub fn switch(self, name: &str, default: bool) -> bool {
        let is_off = matches!(self.value(name), Some("0" | "false" | "False" | "FALSE"));
        if self.has(name) { !is_off } else { default }
    }

    pub fn number<T: FromStr>(self, name: &str, default: T) -> Result<T, Refusal> {
        let Some(value) = self.value(name) else { return Ok(default) };
        value.parse().map_err(|_| Refusal(format!("`-{name}` takes a number, not `{value}`")))
    }
}
