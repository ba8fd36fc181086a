//! Reading Prometheus text.

/// The sum of a metric's series whose labels hold this text.
pub fn total(text: &str, metric: &str, labels: &str) -> f64 {
    let value = |line: &str| {
        let (own, value) = line.strip_prefix(metric)?.rsplit_once(' ')?;
        let is_chosen = (own.is_empty() || own.starts_with('{')) && own.contains(labels);
        value.parse::<f64>().ok().filter(|_| is_chosen)
    };
    text.lines().filter_map(value).fold(0.0, |sum, it| sum + it)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_metric_and_labels_count() {
        let text = "# HELP a 9\na{k=\"x\"} 1\na{k=\"y\"} 2e1\na_sum{k=\"x\"} 400\nb 7\n";
        assert_eq!(total(text, "a", ""), 21.0);
        assert_eq!(total(text, "a", "k=\"x\""), 1.0);
        assert_eq!(total(text, "b", ""), 7.0);
    }
}
