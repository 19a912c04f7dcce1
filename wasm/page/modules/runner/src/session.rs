//! Answers the page's questions, and keeps what the next one will need again.

use passlens_base::trace::Trace;
use passlens_exec::{Effort, Input, Moment, Pair, Role, Side, Surroundings, Verdict, Watch};
use passlens_rpc::{Outcome, from_json};
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Serialize, JsonSchema)]
pub struct Signature {
    parameters: Vec<(String, Role)>,
    /// The input to show first.
    plain: Input,
}

#[derive(Default)]
pub struct Session {
    /// With the triple and the module that they were made of.
    surroundings: Option<([Option<String>; 2], Surroundings)>,
    /// The pair that is being watched, with its excerpt.
    watched: Option<(String, Pair)>,
}

impl Session {
    pub fn verdict(&mut self, excerpt: String) -> Outcome<Verdict> {
        let (surroundings, pair) = self.load(&excerpt)?;
        Ok(Verdict::of(surroundings, pair, Effort::default()))
    }

    pub fn signature(&mut self, excerpt: String) -> Outcome<Signature> {
        let pair = self.watched(excerpt)?.1;
        let parameters = pair.parameters.iter().map(|it| (it.name.clone(), it.role)).collect();
        Ok(Signature { parameters, plain: pair.plain_input() })
    }

    pub fn watch(&mut self, excerpt: String, input: Input) -> Outcome<Watch> {
        let (surroundings, pair) = self.watched(excerpt)?;
        pair.watch(surroundings, &input)
    }

    pub fn moment(
        &mut self,
        excerpt: String,
        input: Input,
        side: Side,
        executed: u32,
        cell_bits: u32,
    ) -> Outcome<Moment> {
        let (surroundings, pair) = self.watched(excerpt)?;
        pair.moment(surroundings, &input, (side, executed), cell_bits)
    }

    /// The inner error names what cannot be executed.
    fn load(&mut self, excerpt: &str) -> Outcome<(&Surroundings, Result<Pair, String>)> {
        let trace: Trace = from_json(excerpt)?;
        let function = trace.functions.first().ok_or("The excerpt has no function.")?;
        let step = function.steps.first().ok_or("The excerpt has no step.")?;
        let source = [trace.triple.clone(), trace.module.clone()];
        if self.surroundings.take_if(|(known, _)| *known != source).is_some() {
            self.watched = None;
        }
        let (_, surroundings) =
            self.surroundings.get_or_insert_with(|| (source, Surroundings::of(&trace)));
        Ok((surroundings, Pair::of_step(surroundings, &trace, function, step)))
    }

    fn watched(&mut self, excerpt: String) -> Outcome<(&Surroundings, &Pair)> {
        if self.watched.as_ref().is_none_or(|(known, _)| *known != excerpt) {
            let pair = self.load(&excerpt)?.1;
            let pair = pair.map_err(|what| format!("passlens has no semantics for {what}."))?;
            self.watched = Some((excerpt, pair));
        }
        let both = self.surroundings.as_ref().zip(self.watched.as_ref());
        Ok(both.map(|(surroundings, pair)| (&surroundings.1, &pair.1)).expect("just loaded"))
    }
}
