use passlens_source::tidy;

use crate::{Exploration, Request, describe};

pub fn explore(request: &Request) -> Exploration {
    let tidy = tidy(&request.source);
    Exploration {
        format: tidy.format,
        description: describe(&request.name, &tidy.text),
        diagnostics: tidy.diagnostics,
        test: None,
        run: None,
        command: None,
        trace: Default::default(),
        notices: vec![],
    }
}
