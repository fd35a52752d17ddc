//! The tests' extension, with every kind of capability.

use outrigger_sdk::insitu::{Diagnostic, Extension, Severity};
use outrigger_sdk::{json, Value};
use serde::Deserialize;

#[derive(Deserialize)]
struct Read {
    from: Vec<String>,
}

#[derive(Deserialize)]
struct Fill {
    bytes: usize,
}

fn main() {
    Extension::new("unruly", "1.0.0")
        .transform("read", |Read { from }, context| {
            println!("a stray print");
            from.iter()
                .map(|each| context.resource::<String>(each))
                .collect()
        })
        .transform("fill", |Fill { bytes }, _| Ok("x".repeat(bytes)))
        .schema("params", json!({"required": ["bytes"]}))
        .transform("panic", |_: Value, _| panic!("as ordered"))
        .resource("motto", |_: Value, context| {
            context.resource::<String>("fs:file:motto.txt")
        })
        .renderer("loud", |text: String, _: Value, _| Ok(text.to_uppercase()))
        .validator("notes", |context| {
            context.report(Diagnostic::new(Severity::Info, "reported"));
            Ok(vec![Diagnostic::new(Severity::Info, "returned")])
        })
        .serve()
}
