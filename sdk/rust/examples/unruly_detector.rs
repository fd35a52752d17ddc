//! The tests' detector, which does what each file tells it to.

use outrigger_sdk::arbitraitor::{serve_detector, Analysis, Artifact, Detector, Finding, Severity};
use outrigger_sdk::{Result, MESSAGE_BYTES};
use std::sync::Barrier;

struct Unruly(Barrier);

impl Detector for Unruly {
    fn max_concurrent_calls(&self) -> usize {
        2
    }

    fn accepts(&self, artifact: &Artifact) -> bool {
        artifact.content_type != "image/png"
    }

    fn analyze(&self, artifact: &Artifact) -> Result<Analysis> {
        let order = std::fs::read_to_string(&artifact.path)?;
        println!("a stray print");
        match order.split(' ').next() {
            Some("panic") => panic!("as ordered"),
            Some("fail") => return Err("failed as ordered".into()),
            Some("overflow") => return Ok(finding("x".repeat(MESSAGE_BYTES))),
            // Returns only when two calls are open at once.
            Some("meet") => {
                self.0.wait();
            }
            _ => {}
        }
        Ok(finding(order))
    }
}

fn finding(title: String) -> Analysis {
    vec![Finding {
        id: "seen".into(),
        severity: Severity::Low,
        title,
        description: String::new(),
        locations: Vec::new(),
    }]
    .into()
}

fn main() {
    serve_detector("unruly", "1.0.0", |_| Ok(Unruly(Barrier::new(2))))
}
