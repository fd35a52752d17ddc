//! Insitu extensions: register capabilities on an [`Extension`], and serve it from `main`.

mod context;
mod extension;
mod forms;
mod service;

pub use context::Context;
pub use extension::Extension;
pub use forms::{Diagnostic, Location, Severity};
