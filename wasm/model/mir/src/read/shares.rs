//! Reads the functions of a large file on several threads.

use passlens_base::parallel;
use rustc_hash::FxHashSet;

use super::{Context, Purpose};
use crate::Function;
use crate::yaml::{Document, Node};

impl<'a> Context<'a> {
    /// `None` where reading in order could give anything else: what a function means can depend on
    /// an old spelling above it, and messages are limited by their number so far.
    pub(super) fn functions_in_shares(
        &mut self,
        documents: &[(Document, Node)],
    ) -> Option<Vec<Function>> {
        let size = parallel::share_size(documents.len());
        if size >= documents.len() || self.purpose != Purpose::Running {
            return None;
        }
        let shares = documents.chunks(size).map(|share| (self.fork(), share));
        let results = parallel::map(shares, |(mut context, share)| {
            let mut names = FxHashSet::default();
            let read = |(document, node): &(_, _)| context.function(document, node, &mut names);
            let functions: Vec<_> = share.iter().map(read).collect::<Option<_>>()?;
            context.diagnostics.is_empty().then_some((functions, context.evidence))
        });
        let (mut functions, mut evidence) = (Vec::with_capacity(documents.len()), self.evidence);
        for result in results {
            let (more, seen) = result?;
            functions.extend(more);
            evidence.add(seen);
        }
        let names: FxHashSet<_> = functions.iter().map(|it| &it.name).collect();
        if names.len() < functions.len() || evidence.is_old() != self.evidence.is_old() {
            return None;
        }
        self.evidence = evidence;
        Some(functions)
    }

    fn fork(&self) -> Self {
        Self {
            lines: self.lines.clone(),
            triple: self.triple.clone(),
            module: self.module.clone(),
            module_span: self.module_span.clone(),
            placeholders: self.placeholders.clone(),
            respellings: vec![],
            diagnostics: vec![],
            ..*self
        }
    }
}
