//! The passes of the back end that a command runs, as its compile of an empty function shows them.

use std::collections::BTreeSet;

use passlens_base::trace::{Engine, FunctionTrace, Language, PassName, Snapshots, Step};
use passlens_engine::module_triple;

use super::{Clang, for_llvm};
use crate::explore::dump::{self, ANALYSES, only_looks};

const PROBE_NAME: &str = "passlens_probe";
const PROBE: &str = "#ifdef __cplusplus\nextern \"C\"\n#endif\n__attribute__((used)) void passlens_probe(void) {}\n";

#[derive(Default)]
pub struct Pipeline {
    pub triple: Option<String>,
    pub has_mve: bool,
    /// The ids of the passes on IR, in order.
    pub on_ir: Vec<String>,
    /// Without analyses.
    machine: Vec<MachinePass>,
}

struct MachinePass {
    name: PassName,
    /// As the outliner does, it works on all functions at once, and `-print-changed` misses it.
    is_of_module: bool,
}

impl Pipeline {
    /// Empty if the command has no back end, or fails.
    pub fn of(clang: Clang) -> Self {
        let mut flags: Vec<_> = ["-w", "-Xclang", "-disable-llvm-passes"].map(String::from).into();
        let only_probe = format!("filter-print-funcs={PROBE_NAME}");
        flags.extend(for_llvm(["debug-pass=Arguments", "print-changed", &only_probe]));
        // The module has the triple and the features. Every back end runs this pass.
        flags.extend(for_llvm(["print-before=unreachableblockelim", "print-module-scope"]));
        let run = clang.run_on(&[(&clang.unit.file, PROBE)], &flags);
        let said = String::from_utf8_lossy(&run.output.stderr);
        let trace = passlens_log::read_log(&run.output.stderr).trace;
        let probe = trace.functions.iter().filter(|function| function.name == PROBE_NAME);
        let steps = probe.flat_map(|function| &function.steps);
        let steps = steps.filter(|step| is_on_machine_code(step, &trace.snapshots));
        let reported: Vec<PassName> = steps.map(|step| name_of(&step.pass)).collect();

        let ids = dump::pass_arguments(&said);
        let on_ir = dump::passes_on_ir(&ids).unwrap_or_default();
        let after_selection = ids.iter().skip_while(|id| !dump::is_selector(id));
        let mut ids = after_selection.filter(|id| !ANALYSES.contains(id)).peekable();
        let mut machine = vec![];
        for name in reported.iter().filter(|name| !only_looks(name)) {
            while let Some(id) = ids.next_if(|id| is_registered(name) && **id != name.id) {
                let name = PassName { id: id.to_string(), title: id.to_string() };
                machine.push(MachinePass { name, is_of_module: true });
            }
            ids.next_if(|id| **id == name.id);
            machine.push(MachinePass { name: name.clone(), is_of_module: false });
        }
        Self {
            triple: module_triple(&said).map(Into::into),
            has_mve: said.contains("+mve"),
            on_ir: on_ir.into_iter().map(Into::into).collect(),
            machine,
        }
    }

    pub fn reports_machine_passes(&self) -> bool {
        !self.machine.is_empty()
    }

    /// The passes whose input shows what a pass of the whole module did.
    pub fn after_module_passes(&self) -> BTreeSet<&str> {
        let followers = (0..self.machine.len()).filter(|&at| self.machine[at].is_of_module);
        let followers = followers.filter_map(|at| {
            self.machine[at..].iter().find(|it| !it.is_of_module && is_registered(&it.name))
        });
        followers.map(|pass| pass.name.id.as_str()).collect()
    }

    /// For `-filter-passes`, where the empty id stands for the passes that have none.
    pub fn machine_ids(&self) -> BTreeSet<&str> {
        let names = self.machine.iter().map(|pass| &pass.name);
        names.map(|name| if is_registered(name) { &name.id } else { "" }).collect()
    }

    /// Those of which every run has to be seen, since a change would not say which run made it.
    pub fn repeated(&self) -> BTreeSet<&str> {
        let mut seen = BTreeSet::new();
        let names = self.machine.iter().map(|pass| &pass.name).filter(|name| is_registered(name));
        names.map(|name| name.id.as_str()).filter(|id| !seen.insert(*id)).collect()
    }

    /// Adds the machine passes that printed nothing. Unless `has_ended`, none after the last dump.
    pub fn fill_in(&self, function: &mut FunctionTrace, snapshots: &Snapshots, has_ended: bool) {
        let Some(start) = function.steps.iter().position(|it| is_on_machine_code(it, snapshots))
        else {
            return;
        };
        let mut seen = function.steps.split_off(start);
        seen.retain(|step| step.changed() || !only_looks(&step.pass));
        seen.iter_mut().for_each(|step| step.pass = name_of(&step.pass));
        // A function that the outliner made starts late.
        let first = seen.first().map(|step| step.pass.clone());
        let first = self.machine.iter().position(|pass| Some(&pass.name) == first.as_ref());
        let mut seen = seen.into_iter().peekable();
        for at in first.unwrap_or(self.machine.len())..self.machine.len() {
            let MachinePass { name, is_of_module } = &self.machine[at];
            let is_to_come = |step: &Step| self.machine[at..].iter().any(|it| it.name == step.pass);
            function.steps.extend(std::iter::from_fn(|| seen.next_if(|step| !is_to_come(step))));
            if let Some(step) = seen.next_if(|step| step.pass == *name) {
                // A change of a repeated pass is printed twice.
                seen.next_if(|next| step.changed() && next.pass == *name && !next.changed());
                function.steps.push(step);
            } else if let Some(last) = function.steps.last()
                && (has_ended || seen.peek().is_some())
            {
                let after =
                    seen.peek().filter(|_| *is_of_module).map_or(last.after, |it| it.before);
                function.steps.push(Step::new(name.clone(), Engine::Log, last.after, after));
            }
        }
        function.steps.extend(seen);
    }
}

fn is_on_machine_code(step: &Step, snapshots: &Snapshots) -> bool {
    snapshots[step.after].language == Language::MachineDump
}

/// The others have only a title.
fn is_registered(name: &PassName) -> bool {
    name.id != name.title
}

/// The title of such a pass is followed by `()` where it changed the function, and only there.
fn name_of(PassName { id, title }: &PassName) -> PassName {
    let [id, title] = [id, title].map(|text| text.trim_end_matches(" ()").to_owned());
    PassName { id, title }
}
