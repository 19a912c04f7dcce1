//! The processor that each function is compiled for.

use std::collections::BTreeMap;
use std::rc::Rc;

use passlens_base::source::Diagnostic;
use passlens_isa::{Subtarget, Target};

use crate::Invocation;

pub struct Subtargets<'a> {
    call: &'a Invocation,
    triple: Option<String>,
    /// By processor and features.
    known: BTreeMap<(String, String), Option<Rc<Subtarget>>>,
}

impl<'a> Subtargets<'a> {
    pub fn new(call: &'a Invocation, triple: Option<&str>) -> Self {
        Self { call, triple: triple.map(str::to_owned), known: BTreeMap::new() }
    }

    /// As in LLVM, a function's own processor outranks `-mcpu`, and `-mattr` its own features.
    pub fn get<'f>(
        &mut self,
        attribute: impl Fn(&str) -> Option<&'f str>,
    ) -> Option<Rc<Subtarget>> {
        let cpu = attribute("target-cpu").map(str::to_owned);
        let cpu = cpu.or(self.call.value("mcpu").map(str::to_owned)).unwrap_or_default();
        let mut features = attribute("target-features").unwrap_or("").to_owned();
        self.call.list("mattr").for_each(|feature| features.extend([",", feature]));
        let triple = self.triple.as_deref()?;
        let architecture = Target::from_triple(triple)?.architecture();
        let model = self.call.value("relocation-model");
        let implied = model.and_then(|model| architecture.feature_of_relocation_model(model));
        features.extend(implied.into_iter().flat_map(|feature| [",+", feature]));
        let abi = self.call.value("target-abi");
        let make = |(cpu, features): &(String, String)| {
            Some(Rc::new(Subtarget::new(triple, cpu, features)?.with_abi(abi)))
        };
        self.known.entry((cpu, features)).or_insert_with_key(make).clone()
    }

    /// About names on the command line that LLVM would ignore too.
    pub fn warnings(&mut self) -> Vec<Diagnostic> {
        let Some(subtarget) = self.get(|_| None) else { return vec![] };
        let target = subtarget.target().name();
        let warn = |name| format!("{target} has no processor or feature `{name}`; it is ignored");
        subtarget.unknown_names().iter().map(warn).map(Diagnostic::warning).collect()
    }
}
