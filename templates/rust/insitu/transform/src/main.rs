use outrigger_sdk::insitu::Extension;
use serde::Deserialize;

const NAME: &str = "my-plugin";

#[derive(Deserialize)]
struct Options {
    text: String,
}

fn shout(options: Options) -> String {
    options.text.to_uppercase()
}

fn main() {
    Extension::new(NAME, env!("CARGO_PKG_VERSION"))
        .transform(NAME, |options, _context| Ok(shout(options)))
        .serve()
}

#[test]
fn gives_the_text_in_upper_case() {
    assert_eq!(
        shout(Options {
            text: "héllo".into()
        }),
        "HÉLLO"
    );
}
