//! Reads parts of objects and reports that are held as JSON.

use serde_json::Value;

/// The items of a list, which is empty if it is absent.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// A condition of a Node or a pod, or null.
pub fn condition<'a>(object: &'a Value, kind: &str) -> &'a Value {
    let mut all = items(&object["status"]["conditions"]);
    all.find(|each| each["type"] == kind)
        .unwrap_or(&Value::Null)
}

/// Whether a Node or a pod is Ready.
pub fn is_ready(object: &Value) -> bool {
    condition(object, "Ready")["status"] == "True"
}
