//! Findings in words.

use fauxlet_history::{Finding, Time};
use k8s_openapi::jiff::Timestamp;

pub fn clock(time: Time) -> String {
    Timestamp::from_millisecond(time)
        .unwrap_or_default()
        .strftime("%H:%M:%S%.3fZ")
        .to_string()
}

pub fn describe_unjudged(rules: &[&str]) -> String {
    format!(
        "not judged, since the history lacks their objects or their component is off: {}",
        rules.join(", ")
    )
}

pub fn describe(finding: &Finding) -> String {
    let Finding {
        rule,
        says,
        message,
        objects,
        ..
    } = finding;
    let (first, others) = objects.split_at(objects.len().min(1));
    let faults = Vec::from_iter(finding.faults.iter().map(ToString::to_string));
    let facts = [
        ("rule:", says.to_string()),
        ("also:", others.join(", ")),
        ("since:", clock(finding.time)),
        ("after faults:", faults.join(", ")),
        ("last writer:", finding.last_writer.clone()),
    ];
    let lines = facts
        .iter()
        .filter(|it| !it.1.is_empty())
        .map(|(name, fact)| format!("\n  {name:<14}{fact}"));
    format!(
        "{rule}: {}: {}{}",
        first.concat(),
        message.replace('\n', " "),
        String::from_iter(lines)
    )
}
