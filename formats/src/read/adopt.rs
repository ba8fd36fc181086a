//! The `adopt` of a fleet file.

use crate::{ADOPTED_POOL, AdoptRule, AdoptSelector, Content, Field, Pool, nearest, quoted};

/// A selector alone, or a `selector` with a `pool`.
pub fn rule(field: &Field, pools: &[Pool]) -> Option<AdoptRule> {
    let (selector, pool) = if matches!(field.tree().content, Content::Map(_)) {
        let rule = field.object(&["selector", "pool"])?;
        let pool = rule.with("pool", |pool| pool.name(|name| known(name, pools)));
        (selector(rule.require("selector")?)?, pool)
    } else {
        (selector(field)?, None)
    };
    let pool = pool.unwrap_or_else(|| ADOPTED_POOL.to_owned());
    Some(AdoptRule { selector, pool })
}

fn selector(field: &Field) -> Option<AdoptSelector> {
    field.parse("kwok, or a label selector as app=web", str::parse)
}

fn known(name: &str, pools: &[Pool]) -> Result<(), String> {
    let names: Vec<&str> = pools.iter().map(|pool| pool.name.as_str()).collect();
    if name == ADOPTED_POOL || names.contains(&name) {
        return Ok(());
    }
    let advice = nearest(name, names).map(|near| format!("; did you mean {near}?"));
    Err(format!(
        "there is no pool {}{}",
        quoted(name),
        advice.unwrap_or_default()
    ))
}
