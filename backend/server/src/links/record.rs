//! A link as it is sent, stored and given back.

use passlens_base::link::LinkError;
use passlens_engine::{Description, Inputs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::corpus::{describe_file, split};
use crate::digest::digest;
use crate::http::Problem;
use crate::limits;

const TITLE_BYTES: usize = 200;
const PREVIEW_BYTES: usize = 300;

#[derive(Debug, Deserialize, JsonSchema)]
pub struct NewLink {
    /// The file's name.
    pub name: String,
    pub source: String,
    /// A file to compare with.
    pub second: Option<SecondFile>,
    /// The files that the RUN lines read.
    #[serde(default)]
    pub inputs: Inputs,
    /// The explorer's URL parameters, such as `fn=main&tab=graph`. `test` is a test's path.
    #[serde(default)]
    pub view: String,
    /// Without one, it is made from the file and the view.
    #[serde(default)]
    pub title: String,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct SecondFile {
    pub name: String,
    pub source: String,
}

impl From<(String, String)> for SecondFile {
    fn from((name, source): (String, String)) -> Self {
        Self { name, source }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Link {
    pub id: String,
    pub name: String,
    pub source: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second: Option<SecondFile>,
    #[serde(default, skip_serializing_if = "Inputs::is_empty")]
    pub inputs: Inputs,
    pub view: String,
    pub title: String,
    /// What a chat program shows under the title.
    pub preview: String,
}

/// A row of the table `links`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub id: String,
    pub fragment: String,
    pub view: String,
    pub title: String,
    pub preview: String,
}

impl NewLink {
    /// The fragment of the self-contained link to the files, without the view.
    pub fn fragment(&self) -> Result<String, Problem> {
        let fields = [
            ("name", &self.name, limits::LINK_NAME_BYTES),
            ("view", &self.view, limits::LINK_VIEW_BYTES),
            ("title", &self.title, TITLE_BYTES),
        ];
        let second_name =
            self.second.iter().map(|file| ("second name", &file.name, limits::LINK_NAME_BYTES));
        for (field, value, limit) in fields.into_iter().chain(second_name) {
            if value.len() > limit {
                return Err(Problem::too_large(format!(
                    "A link's {field} can have {limit} bytes."
                )));
            }
            if value.contains(char::is_control) {
                let message = format!("A link's {field} cannot hold a control character.");
                return Err(Problem::bad_request(message));
            }
        }
        let mut fragment = passlens_base::link::encode(&self.name, &self.source)?;
        if let Some(SecondFile { name, source }) = &self.second {
            fragment += &passlens_base::link::encode_second(name, source)?;
        }
        if let Some(json) = self.inputs_as_json() {
            fragment += &passlens_base::link::encode_inputs(&json)?;
        }
        Ok(fragment)
    }

    fn inputs_as_json(&self) -> Option<String> {
        serde_json::to_string(&self.inputs).ok().filter(|_| !self.inputs.is_empty())
    }

    pub fn into_record(self) -> Result<Record, Problem> {
        let fragment = self.fragment()?;
        if fragment.len() > limits::LINK_COMPRESSED_BYTES {
            let megabytes = limits::LINK_COMPRESSED_BYTES >> 20;
            let message = format!("A short link holds at most {megabytes} MB once compressed.");
            return Err(Problem::too_large(message));
        }
        let description = describe_file(&self.name, &self.source);
        let inputs = self.inputs_as_json();
        let mut content = vec![&self.name, &self.source, &self.view, &self.title];
        content.extend(self.second.iter().flat_map(|file| [&file.name, &file.source]));
        content.extend(&inputs);
        Ok(Record {
            id: digest(&content.into_iter().map(String::as_bytes).collect::<Vec<_>>()),
            fragment,
            title: one_line(&self.title(&description), TITLE_BYTES),
            preview: one_line(&self.preview(&description), PREVIEW_BYTES),
            view: self.view,
        })
    }

    /// `dot.mir · dot16 · arm-mve-vpt`, as far as the view says.
    fn title(&self, description: &Description) -> String {
        if !self.title.is_empty() {
            return self.title.clone();
        }
        let field = |key: &str| {
            let mut fields = form_urlencoded::parse(self.view.as_bytes());
            fields.find(|(name, value)| name == key && !value.is_empty()).map(|(_, value)| value)
        };
        let file = description.title.as_deref().unwrap_or(split(&self.name).1);
        let function = field("fn").map(|function| format!(" · {function}")).unwrap_or_default();
        let pass = field("pass").map(|pass| format!(" · {pass}")).unwrap_or_default();
        format!("{file}{function}{pass}")
    }

    /// What the test says of itself, or else its first code.
    fn preview(&self, description: &Description) -> String {
        if passlens_log::looks_like_log(self.source.as_bytes()) {
            return "A dump log of LLVM's passes.".into();
        }
        description.about.clone().unwrap_or_else(|| {
            let code =
                passlens_syntax::names::lines(&self.source).filter(|line| line.function.is_some());
            let code: Vec<_> = code.map(|line| line.text).take(12).collect();
            if code.is_empty() { self.source.chars().take(1000).collect() } else { code.join(" ") }
        })
    }
}

pub fn inputs_in(json: Option<String>) -> Result<Inputs, LinkError> {
    json.map_or(Ok(Inputs::default()), |json| {
        serde_json::from_str(&json).or(Err(LinkError::Damaged))
    })
}

fn one_line(text: &str, most_bytes: usize) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    let line = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
    let kept = &line[..line.floor_char_boundary(most_bytes)];
    if kept.len() < line.len() { format!("{kept}…") } else { line }
}

impl Record {
    /// What the link counts for in the quota. The constant stands for the row and its index entry.
    pub fn bytes(&self) -> i64 {
        let texts = [&self.fragment, &self.view, &self.title, &self.preview];
        100 + texts.iter().map(|text| text.len() as i64).sum::<i64>()
    }

    pub fn into_link(self) -> Result<Link, Problem> {
        let Self { id, fragment, view, title, preview } = self;
        let pinned = passlens_base::link::decode(&fragment).map_err(Problem::internal)?;
        let second = pinned.second.map(SecondFile::from);
        let inputs = inputs_in(pinned.inputs)?;
        Ok(Link {
            id,
            name: pinned.name,
            source: pinned.text,
            second,
            inputs,
            view,
            title,
            preview,
        })
    }
}
