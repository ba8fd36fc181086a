//! A taint, from its fields or from text as for `kubectl taint`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::names::{self, LabelKey, LabelValue};
use crate::{quoted, shapes, suggestion};

const EFFECTS: [&str; 3] = ["NoSchedule", "PreferNoSchedule", "NoExecute"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Taint {
    #[schemars(with = "LabelKey")]
    pub key: String,
    #[serde(default)]
    #[schemars(with = "LabelValue")]
    pub value: String,
    #[schemars(extend("enum" = EFFECTS))]
    pub effect: String,
}

shapes! {
    pub(crate) struct TaintText: names::made_of(&format!("(<domain>/)?<word>(=(<word>)?)?:({})", EFFECTS.join("|"))),
        |field| field.parse("a taint, as key=value:NoSchedule", parse);
}

fn parse(text: &str) -> Result<Taint, String> {
    let no_effect = || {
        format!(
            "{} has no effect; write it as key=value:NoSchedule",
            quoted(text)
        )
    };
    let (pair, effect) = text.rsplit_once(':').ok_or_else(no_effect)?;
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    names::label_key(key)?;
    names::label_value(value)?;
    if !EFFECTS.contains(&effect) {
        let advice = suggestion(effect, &EFFECTS);
        return Err(format!("unknown effect {}; {advice}", quoted(effect)));
    }
    let [key, value, effect] = [key, value, effect].map(str::to_owned);
    Ok(Taint { key, value, effect })
}
