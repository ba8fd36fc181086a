//! Holds fauxlet to what a real kubelet answered. `FAUXLET_CONFORMANCE=admission,dra/health` runs
//! only the cases whose names contain one of those.

use std::io::Write;

use anyhow::{Result, ensure};
use fauxlet_e2e::conformance::{Case, replay};

/// The cases that cannot match, each with its cause. `docs/fidelity.md` lists them too.
const KNOWN_DIFFERENCES: &[(&str, &str)] = &[];

#[tokio::test(flavor = "multi_thread")]
async fn fauxlet_answers_as_the_real_kubelet_did() -> Result<()> {
    let filters = std::env::var("FAUXLET_CONFORMANCE").unwrap_or_default();
    let filters: Vec<_> = filters.split_terminator(',').map(str::to_owned).collect();
    let cases = Case::load(&filters)?;
    // Unlike `eprintln!`, this is shown when the test passes too.
    let mut report = std::io::stderr();
    let (mut matched, mut known, mut failed) = (0, 0, Vec::new());
    for (case, outcome) in cases.iter().zip(replay(&cases).await) {
        let Case { name, about, .. } = case;
        let cause = KNOWN_DIFFERENCES.iter().find(|(listed, _)| listed == name);
        match (outcome, cause) {
            (Ok(()), None) => matched += 1,
            (Err(_), Some((_, cause))) => {
                writeln!(report, "DIFFERS {name}: {cause}")?;
                known += 1;
            }
            (Ok(()), Some(_)) => {
                writeln!(
                    report,
                    "FAILED {name}: it matches, but is listed as a known difference"
                )?;
                failed.push(name);
            }
            (Err(error), None) => {
                writeln!(report, "FAILED {name}: {about}\n{error:#}\n")?;
                failed.push(name);
            }
        }
    }
    writeln!(
        report,
        "conformance: {matched} match, {known} are known to differ, {} failed",
        failed.len()
    )?;
    ensure!(failed.is_empty(), "these cases failed: {failed:?}");
    Ok(())
}

#[test]
fn cases_recordings_and_known_differences_agree() -> Result<()> {
    let cases: Vec<_> = Case::load(&[])?.into_iter().map(|case| case.name).collect();
    assert_eq!(cases, Case::recorded_names()?);
    for (name, _) in KNOWN_DIFFERENCES {
        assert!(
            cases.iter().any(|case| case == name),
            "no case is named {name}"
        );
    }
    Ok(())
}
