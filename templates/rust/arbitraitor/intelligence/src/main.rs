use outrigger_sdk::arbitraitor::{serve_intelligence, Confidence, Indicator, Intelligence, Match};
use outrigger_sdk::Result;

const ID: &str = "my-plugin";
const BLOCKED: &[&str] = &["bad.example"];

struct Blocklist;

impl Intelligence for Blocklist {
    fn accepts(&self, indicator: &Indicator) -> bool {
        indicator.kind == "domain"
    }

    fn lookup(&self, indicator: &Indicator) -> Result<Vec<Match>> {
        let domain = indicator.value.to_lowercase();
        let covering = BLOCKED
            .iter()
            .filter(|blocked| domain == **blocked || domain.ends_with(&format!(".{blocked}")));
        let matches = covering.map(|blocked| Match {
            indicator_type: "domain".into(),
            indicator_value: blocked.to_string(),
            source: ID.into(),
            confidence: Confidence::High,
            last_seen: None,
            tags: vec!["blocklist".into()],
        });
        Ok(matches.collect())
    }
}

fn main() {
    serve_intelligence(ID, env!("CARGO_PKG_VERSION"), |_setup| Ok(Blocklist))
}

#[test]
fn matches_a_blocked_domain_and_its_subdomains() {
    for (domain, count) in [
        ("bad.example", 1),
        ("www.bad.example", 1),
        ("notbad.example", 0),
    ] {
        let indicator = Indicator {
            kind: "domain".into(),
            value: domain.into(),
        };
        assert_eq!(Blocklist.lookup(&indicator).unwrap().len(), count);
    }
}
