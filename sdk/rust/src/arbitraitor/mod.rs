//! Arbitraitor plugins: implement [`Detector`] or [`Intelligence`], and serve it from `main`.

mod forms;
mod gate;
mod service;

use crate::Result;
pub use forms::*;
pub use service::{serve_detector, serve_intelligence};

pub trait Detector: Send + Sync + 'static {
    /// How many calls may run at once, each on its own thread.
    fn max_concurrent_calls(&self) -> usize {
        1
    }

    /// Declining a file is no failure.
    fn accepts(&self, _artifact: &Artifact) -> bool {
        true
    }

    fn analyze(&self, artifact: &Artifact) -> Result<Analysis>;

    /// Runs once, before the process exits.
    fn shutdown(&self) {}
}

pub trait Intelligence: Send + Sync + 'static {
    /// How many calls may run at once, each on its own thread.
    fn max_concurrent_calls(&self) -> usize {
        1
    }

    /// Declining an indicator is no failure.
    fn accepts(&self, _indicator: &Indicator) -> bool {
        true
    }

    fn lookup(&self, indicator: &Indicator) -> Result<Vec<Match>>;

    /// Runs once, before the process exits.
    fn shutdown(&self) {}
}
