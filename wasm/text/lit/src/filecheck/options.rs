//! FileCheck's command line.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dump {
    Never,
    Fail,
    Always,
    Help,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DumpFilter {
    Error,
    Annotation,
    AnnotationFull,
    All,
}

#[derive(Debug, Default)]
pub struct Options {
    pub help: bool,
    pub version: bool,
    pub check_file: Option<String>,
    pub input_file: Option<String>,
    check_prefixes: Vec<String>,
    comment_prefixes: Vec<String>,
    pub definitions: Vec<String>,
    pub implicit_nots: Vec<String>,
    pub strict_whitespace: bool,
    pub match_full_lines: bool,
    pub ignore_case: bool,
    pub allow_empty: bool,
    pub allow_unused_prefixes: bool,
    pub allow_dag_overlap: bool,
    pub scope_variables: bool,
    pub color: bool,
    verbose: bool,
    pub very_verbose: bool,
    dump: Option<Dump>,
    dump_filter: Option<DumpFilter>,
    dump_context: Option<usize>,
}

pub const HELP: &str = include_str!("help.txt");

impl Options {
    pub fn parse<'a>(mut args: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        let mut options = Self::default();
        let mut flags_have_ended = false;
        while let Some(arg) = args.next() {
            let flag = arg.strip_prefix('-').filter(|flag| !flag.is_empty() && !flags_have_ended);
            match flag.map(|flag| flag.strip_prefix('-').unwrap_or(flag)) {
                None if options.check_file.is_none() => options.check_file = Some(arg.into()),
                None => return Err("Too many positional arguments specified!".into()),
                Some("") => flags_have_ended = true,
                Some("D") => return Err("for the -D option: requires a value!".into()),
                Some(flag) if flag.starts_with('D') => options.definitions.push(flag[1..].into()),
                Some(flag) => {
                    let (name, value) =
                        flag.split_once('=').map_or((flag, None), |(n, v)| (n, Some(v)));
                    let known = options.set(name, value, &mut args);
                    if !known.map_err(|fault| format!("for the --{name} option: {fault}"))? {
                        return Err(format!(
                            "Unknown command line argument '{arg}'.  Try: 'FileCheck --help'"
                        ));
                    }
                }
            }
        }
        Ok(options)
    }

    fn switch(&mut self, name: &str) -> Option<&mut bool> {
        Some(match name {
            "h" | "help" | "help-hidden" | "help-list" => &mut self.help,
            "version" => &mut self.version,
            "strict-whitespace" => &mut self.strict_whitespace,
            "match-full-lines" => &mut self.match_full_lines,
            "ignore-case" => &mut self.ignore_case,
            "allow-empty" => &mut self.allow_empty,
            "allow-unused-prefixes" => &mut self.allow_unused_prefixes,
            "allow-deprecated-dag-overlap" => &mut self.allow_dag_overlap,
            "enable-var-scope" => &mut self.scope_variables,
            "color" => &mut self.color,
            "v" => &mut self.verbose,
            "vv" => &mut self.very_verbose,
            _ => return None,
        })
    }

    /// Tells whether there is such an option.
    fn set<'a>(
        &mut self,
        name: &str,
        value: Option<&'a str>,
        rest: &mut impl Iterator<Item = &'a str>,
    ) -> Result<bool, String> {
        if let Some(switch) = self.switch(name) {
            *switch = match value.unwrap_or("") {
                "" | "1" | "true" | "True" | "TRUE" => true,
                "0" | "false" | "False" | "FALSE" => false,
                other => {
                    Err(format!("'{other}' is invalid value for boolean argument! Try 0 or 1"))?
                }
            };
            return Ok(true);
        }
        let mut value = || value.or_else(|| rest.next()).ok_or("requires a value!");
        let unknown = |value| format!("Cannot find option named '{value}'!");
        match name {
            "input-file" => self.input_file = Some(value()?.into()),
            "check-prefix" => self.check_prefixes.push(value()?.into()),
            "check-prefixes" => self.check_prefixes.extend(value()?.split(',').map(Into::into)),
            "comment-prefixes" => self.comment_prefixes.extend(value()?.split(',').map(Into::into)),
            "implicit-check-not" => self.implicit_nots.push(value()?.into()),
            "dump-input" => {
                self.dump = self.dump.max(Some(match value()? {
                    "never" => Dump::Never,
                    "fail" => Dump::Fail,
                    "always" => Dump::Always,
                    "help" => Dump::Help,
                    other => return Err(unknown(other)),
                }));
            }
            "dump-input-filter" => {
                self.dump_filter = self.dump_filter.max(Some(match value()? {
                    "error" => DumpFilter::Error,
                    "annotation" => DumpFilter::Annotation,
                    "annotation-full" => DumpFilter::AnnotationFull,
                    "all" => DumpFilter::All,
                    other => return Err(unknown(other)),
                }));
            }
            "dump-input-context" => {
                let value = value()?;
                let invalid = |_| format!("'{value}' value invalid for uint argument!");
                let lines: u32 = value.parse().map_err(invalid)?;
                self.dump_context = self.dump_context.max(Some(lines as usize));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    pub fn verbose(&self) -> bool {
        self.verbose || self.very_verbose
    }

    pub fn dump(&self) -> Dump {
        self.dump.unwrap_or(Dump::Fail)
    }

    pub fn dump_filter(&self) -> DumpFilter {
        let usual = if self.dump() == Dump::Always { DumpFilter::All } else { DumpFilter::Error };
        self.dump_filter.unwrap_or(usual)
    }

    pub fn dump_context(&self) -> usize {
        self.dump_context.unwrap_or(5)
    }

    pub fn names_check_prefixes(&self) -> bool {
        !self.check_prefixes.is_empty()
    }

    pub fn check_prefixes(&self) -> Vec<&str> {
        given_or(&self.check_prefixes, &["CHECK"])
    }

    pub fn comment_prefixes(&self) -> Vec<&str> {
        given_or(&self.comment_prefixes, &["COM", "RUN"])
    }

    /// With both options, the blanks around a pattern are part of it.
    pub fn keeps_outer_blanks(&self) -> bool {
        self.strict_whitespace && self.match_full_lines
    }

    /// Finds the faults that show without reading any file.
    pub fn validate(&self) -> Result<(), String> {
        let lacking = self.definitions.iter().filter_map(|definition| {
            let what = match definition.find('=') {
                None => "equal sign",
                Some(0) => "variable name",
                Some(_) => return None,
            };
            Some(format!("Missing {what} in command-line definition '-D{definition}'"))
        });
        let faults: Vec<_> = lacking.collect();
        if faults.is_empty() { self.validate_prefixes() } else { Err(faults.join("\n")) }
    }

    fn validate_prefixes(&self) -> Result<(), String> {
        let mut seen = std::collections::BTreeSet::new();
        if self.check_prefixes.is_empty() {
            seen.extend(self.check_prefixes());
        }
        if self.comment_prefixes.is_empty() {
            seen.extend(self.comment_prefixes());
        }
        for (kind, prefixes) in
            [("check", &self.check_prefixes), ("comment", &self.comment_prefixes)]
        {
            for prefix in prefixes {
                let rule = if prefix.is_empty() {
                    "not be the empty string".into()
                } else if !prefix.bytes().all(is_word_byte) {
                    format!(
                        "start with a letter and contain only alphanumeric characters, hyphens, \
                         and underscores: '{prefix}'"
                    )
                } else if !seen.insert(prefix) {
                    format!("be unique among check and comment prefixes: '{prefix}'")
                } else {
                    continue;
                };
                return Err(format!("error: supplied {kind} prefix must {rule}"));
            }
        }
        Ok(())
    }
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

fn given_or<'a>(given: &'a [String], usual: &[&'a str]) -> Vec<&'a str> {
    if given.is_empty() { usual.to_vec() } else { given.iter().map(String::as_str).collect() }
}
