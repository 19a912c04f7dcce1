//! All that is done with a user's text. A [worker](crate::workers) does it, not the server.

use passlens_llvm::{Cancel, Scope};
use serde::{Deserialize, Serialize};

use crate::comparisons::CompareOrder;
use crate::corpus::{self, CorpusFile, Status};
use crate::engines::Compiler;
use crate::http::{Problem, parse};
use crate::links::{NewLink, Record};
use crate::project::SurveyOrder;
use crate::{api, engines, pages};

/// Most come with an input, which is the body of a request.
#[derive(Serialize, Deserialize)]
pub enum Job {
    /// The API's route of this path, which needs only its body.
    Compute(String),
    Explore(Option<CorpusFile>),
    ExploreWithLlvm {
        compiler: Compiler,
        scope: Scope,
        test: Option<CorpusFile>,
    },
    Bundle(Compiler),
    Loops {
        compiler: Compiler,
        fixes: bool,
    },
    Reduce(api::ReduceOrder),
    SurveyFile(SurveyOrder),
    Compare(Box<CompareOrder>),
    MakeRecord,
    OpenRecord(Record),
    ReadText(CorpusFile),
    ReadTest(CorpusFile, Status, Option<Status>),
    DrawSource(pages::SourceRequest),
    /// The input is the text of the test that has this path.
    Describe(String),
    RunTest(CorpusFile),
    RunTestOnLlvm(Compiler, CorpusFile),
}

pub struct Output<B = Vec<u8>> {
    pub bytes: B,
    /// False if it depends on other files, or on a limit that was met.
    pub is_repeatable: bool,
}

impl Output {
    pub fn json(value: &impl Serialize) -> Result<Self, Problem> {
        serde_json::to_vec(value).map(Self::new).map_err(Problem::internal)
    }

    fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self { bytes: bytes.into(), is_repeatable: true }
    }
}

impl Job {
    pub fn uses_llvm(&self) -> bool {
        matches!(
            self,
            Self::ExploreWithLlvm { .. } | Self::Bundle(_) | Self::Loops { .. } | Self::Reduce(_)
        )
    }

    pub fn perform(self, input: Vec<u8>, cancel: &Cancel) -> Result<Output, Problem> {
        match self {
            Self::Compute(path) => api::compute(&path, input),
            Self::Explore(test) => engines::explore_built_in(test.as_ref(), &parse(input)?),
            Self::ExploreWithLlvm { compiler, scope, test } => {
                engines::explore_with_llvm(&compiler, &scope, test.as_ref(), &parse(input)?, cancel)
            }
            Self::Bundle(compiler) => {
                Output::json(&api::make_bundle(&compiler, &parse(input)?, cancel)?)
            }
            Self::Loops { compiler, fixes } => {
                Output::json(&api::survey_loops(&compiler, fixes, &parse(input)?, cancel)?)
            }
            Self::Reduce(order) => Output::json(&order.perform(&parse(input)?, cancel)?),
            Self::SurveyFile(order) => Output::json(&order.perform(cancel)?),
            Self::Compare(order) => order.perform(cancel),
            Self::MakeRecord => Output::json(&parse::<NewLink>(input)?.into_record()?),
            Self::OpenRecord(record) => Output::json(&record.into_link()?),
            Self::ReadText(file) => file.read().map(Output::new),
            Self::ReadTest(file, status, other) => {
                Output::json(&api::TestFile::read(file, status, other)?)
            }
            Self::DrawSource(request) => Ok(Output::new(request.draw()?.0)),
            Self::Describe(path) => {
                Output::json(&corpus::describe_file(&path, &String::from_utf8_lossy(&input)))
            }
            Self::RunTestOnLlvm(compiler, file) => corpus::run_on_llvm(&compiler, &file, cancel),
            Self::RunTest(file) => {
                let (status, is_repeatable) = corpus::run(&file);
                Ok(Output { is_repeatable, ..Output::json(&status)? })
            }
        }
    }
}
