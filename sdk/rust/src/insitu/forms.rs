//! What the host and an extension say to each other.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::PathBuf;

pub const PROTOCOL: u32 = 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Resource,
    Transform,
    Renderer,
    Validator,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Resource => "resource",
            Self::Transform => "transform",
            Self::Renderer => "renderer",
            Self::Validator => "validator",
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Greeting {
    pub protocol: Option<u32>,
    pub root: PathBuf,
    pub extension: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invocation {
    pub name: String,
    #[serde(default)]
    pub options: Map<String, Value>,
    pub location: Location,
    #[serde(default)]
    pub value: Value,
    #[serde(default)]
    pub trace: Vec<String>,
}

/// The document being rendered. Its path is empty for a validator.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Location {
    pub path: String,
    pub directory: String,
    #[serde(default = "current_folder")]
    pub root: String,
    #[serde(default)]
    pub depth: u32,
}

fn current_folder() -> String {
    ".".into()
}

#[derive(Default, Serialize)]
pub struct Outcome {
    pub content: Option<String>,
    pub value: Value,
    pub diagnostics: Vec<Diagnostic>,
    pub dependencies: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    pub path: Option<String>,
    pub line: Option<u64>,
    pub code: Option<String>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            message: message.into(),
            path: None,
            line: None,
            code: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Info,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResourceRead {
    pub value: Value,
    #[serde(default)]
    pub dependencies: Vec<String>,
}
