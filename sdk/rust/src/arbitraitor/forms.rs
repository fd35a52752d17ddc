//! What the host and a plugin say to each other.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::path::PathBuf;

/// What a plugin is told at its start.
#[derive(Clone, Debug, Deserialize)]
pub struct Setup {
    pub config: Config,
    /// What was really granted, which may be less than the manifest asks for.
    pub capabilities: Capabilities,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Config {
    pub rule_paths: Vec<PathBuf>,
    pub timeout_ms: u64,
    /// The rest of the operator's table for this plugin.
    #[serde(flatten)]
    pub settings: Map<String, Value>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Capabilities {
    pub allow_network: bool,
    pub allow_filesystem_read: Vec<PathBuf>,
    pub allow_environment: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Artifact {
    pub digest: String,
    /// A read-only file that holds exactly the bytes of `digest`, until the call is answered.
    pub path: PathBuf,
    pub content_type: String,
    #[serde(skip)]
    pub nesting: Nesting,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Nesting {
    /// 0 for a file that is not inside an archive.
    pub depth: u32,
    pub parent_digest: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Analysis {
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Value>,
}

impl From<Vec<Finding>> for Analysis {
    fn from(findings: Vec<Finding>) -> Self {
        Self {
            findings,
            metadata: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub id: String,
    pub severity: Severity,
    pub title: String,
    pub description: String,
    pub locations: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Info,
    Low,
    Medium,
    High,
    Critical,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Location {
    /// By default, the artifact.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Indicator {
    /// `url`, `domain`, `ip` or `sha256`.
    #[serde(rename = "type")]
    pub kind: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Match {
    pub indicator_type: String,
    pub indicator_value: String,
    pub source: String,
    pub confidence: Confidence,
    /// In RFC 3339.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_seen: Option<String>,
    pub tags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    Speculative,
    Low,
    Medium,
    High,
    Confirmed,
}
