//! bash's `{1..5}` and `{a,b}`, in a word with no quote or expansion in or before the braces.

const WORDS: usize = 10_000;

/// The words that `word` stands for.
pub fn expand(word: &str) -> Result<Vec<String>, &'static str> {
    let (mut words, mut rest) = (vec![String::new()], word);
    while let Some((before, after)) = rest.split_once('{')
        && let Some((inner, after)) = after.split_once('}')
        && !(before.to_owned() + inner).contains(['$', '\'', '"', '`', '\\', '{'])
        && let Some(choices) = choices(inner)
    {
        if words.len() * choices.len() > WORDS || words.len() * choices.len() * word.len() > 1 << 20
        {
            return Err("braces stand for too many words");
        }
        let longer = |word| {
            choices
                .iter()
                .map(move |choice| format!("{word}{before}{choice}"))
        };
        (words, rest) = (words.iter().flat_map(longer).collect(), after);
    }
    Ok(words.into_iter().map(|word| word + rest).collect())
}

fn choices(inner: &str) -> Option<Vec<String>> {
    if inner.contains(',') {
        return Some(inner.split(',').map(str::to_owned).collect());
    }
    let numbers: Option<Vec<i32>> = inner.split("..").map(|it| it.parse().ok()).collect();
    let (first, last, step) = match numbers?[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => (first, last, step.unsigned_abs().max(1) as usize),
        _ => return None,
    };
    let padded = inner.split("..").filter(|it| it.starts_with('0'));
    let width = padded.map(str::len).max().unwrap_or(0).min(16);
    let distances = (0..=i64::from(first.abs_diff(last))).step_by(step);
    let number =
        |distance: i64| i64::from(first) + if first <= last { distance } else { -distance };
    Some(
        distances
            .take(WORDS + 1)
            .map(|it| format!("{:0width$}", number(it)))
            .collect(),
    )
}
