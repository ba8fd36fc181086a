//! Gives the scalars of a manifest or a patch the types that kubectl does, which reads YAML 1.1.

use fauxlet_formats::{Content, Field, Scalar};
use serde_json::Value;

/// The JSON that kubectl would send for this value.
pub fn json(field: &Field) -> Option<Value> {
    Some(match &field.tree().content {
        Content::Null => Value::Null,
        Content::Scalar(value) => scalar(value),
        Content::List(_) => field.list(json)?.into(),
        Content::Map(_) => {
            let entry = |(key, field): (&str, Field)| Some((key.to_owned(), json(&field)?));
            Value::Object(field.entries()?.into_iter().filter_map(entry).collect())
        }
    })
}

pub fn scalar(value: &Scalar) -> Value {
    let text = value.text.as_str();
    let typed = match value.quoted {
        true => None,
        false => boolean(text).map(Value::from).or_else(|| number(text)),
    };
    typed.unwrap_or_else(|| value.json())
}

/// The booleans that YAML 1.2 has dropped.
pub fn boolean(text: &str) -> Option<bool> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}

/// A number may have underscores, be binary, and have its base in upper case.
fn number(text: &str) -> Option<Value> {
    let unsigned = text.trim_start_matches(['+', '-', '.']);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let text = text.replace('_', "").to_ascii_lowercase();
    if let Some((sign @ ("" | "+" | "-"), digits)) = text.split_once("0b") {
        let number = i64::from_str_radix(&format!("{sign}{digits}"), 2);
        return number.ok().map(Value::from);
    }
    let quoted = false;
    Some(Scalar { text, quoted }.json()).filter(Value::is_number)
}

#[cfg(test)]
mod tests {
    use fauxlet_formats::Tree;

    /// The JSON is what `kubectl label --local -o json` 1.32 prints for the YAML.
    #[test]
    fn scalars_get_the_types_that_kubectl_gives_them() {
        let yaml = r#"[y, Y, yes, Yes, YES, yEs, on, oN, n, No, OFF, tRue, "no", !!str no, 1_000, 0b101, -0b11,
            0B1, 0X1F, 0x_1f, 0o17, 0O17, 0644, 08, 1e3, 1E3, 1_0.5, .5, ._5, .5_0, _1, 1:30, 2001-01-01, +1, 1., 1.0,
            infinity, +inf, 0x, 1_, 1e400, ~]"#;
        let json = r#"[true,true,true,true,true,"yEs",true,"oN",false,false,false,"tRue","no","no",1000,5,-3,
            1,31,31,15,15,420,8,1000,1000,10.5,0.5,"._5",0.5,"_1","1:30","2001-01-01",1,1,1,
            "infinity","+inf","0x",1,"1e400",null]"#;
        let read = Tree::parse(yaml.as_bytes()).unwrap().decode(super::json);
        assert_eq!(read, Ok(serde_json::from_str(json).unwrap()));
    }
}
