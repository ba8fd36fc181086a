//! Outcomes as JUnit XML.

use quick_junit::{NonSuccessKind, Report, SerializeError, TestCase, TestCaseStatus, TestSuite};

use super::{Cause, Outcome, Verdict};

/// One suite for each file.
pub fn junit(outcomes: &[Outcome], seed: u64) -> Result<String, SerializeError> {
    let mut report = Report::new("fauxlet");
    for cases in outcomes.chunk_by(|a, b| a.file == b.file) {
        let file = cases
            .first()
            .map(|first| xml(&first.file.to_string_lossy()))
            .unwrap_or_default();
        let mut suite = TestSuite::new(&file);
        suite.add_property(("seed", seed.to_string().as_str()));
        suite.set_time(cases.iter().map(|outcome| outcome.took).sum());
        suite.add_test_cases(cases.iter().map(|outcome| test_case(outcome, &file)));
        report.add_test_suite(suite);
    }
    report.set_time(outcomes.iter().map(|outcome| outcome.took).sum());
    report.to_string()
}

fn test_case(outcome: &Outcome, file: &str) -> TestCase {
    let (mut status, message) = match &outcome.verdict {
        Verdict::Passed => (TestCaseStatus::success(), ""),
        Verdict::Skipped(why) => (TestCaseStatus::skipped(), why.as_str()),
        Verdict::Failed(failure) => {
            let kind = match failure.cause {
                Cause::Check | Cause::Step => NonSuccessKind::Failure,
                Cause::File | Cause::Environment | Cause::Interrupted => NonSuccessKind::Error,
            };
            (TestCaseStatus::non_success(kind), failure.message.as_str())
        }
    };
    status.set_message(xml(message.lines().next().unwrap_or_default()));
    status.set_description(xml(message));
    let mut case = TestCase::new(xml(&outcome.title), status);
    case.set_classname(file).set_time(outcome.took);
    if !outcome.notes.is_empty() {
        case.set_system_out(xml(&outcome.notes.join("\n")));
    }
    case
}

/// quick-junit drops the control characters that XML forbids, but not these two.
fn xml(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn each_verdict_is_counted_and_text_stays_text() {
        let hostile = "</failure><x a=\"]]>&\0\u{ffff}";
        let verdicts = [
            Verdict::Passed,
            Verdict::Skipped(hostile.to_owned()),
            Verdict::Failed(Cause::Check.because(hostile)),
            Verdict::Failed(Cause::Environment.because(hostile)),
        ];
        let outcomes = verdicts.map(|verdict| Outcome {
            file: hostile.into(),
            title: hostile.to_owned(),
            verdict,
            notes: vec![hostile.to_owned()],
            took: Duration::ZERO,
            kept: None,
        });
        let xml = junit(&outcomes, 7).unwrap();
        for count in ["tests=\"4\"", "failures=\"1\"", "errors=\"1\"", "<skipped"] {
            assert!(xml.contains(count), "{xml}");
        }
        assert!(
            xml.contains("&lt;x a=") && !xml.contains("<x") && !xml.contains(['\0', '\u{ffff}']),
            "{xml}"
        );
    }
}
