//! Reading the fields of objects.

use fauxlet_formats::Quantity;
use serde_json::Value;

/// Paths are keys with dots between them. What is absent reads as empty.
pub trait Json {
    fn json(&self) -> &Value;

    fn at(&self, path: &str) -> &Value {
        path.split('.').fold(self.json(), |value, key| &value[key])
    }

    fn has(&self, path: &str) -> bool {
        !self.at(path).is_null()
    }

    fn is(&self, path: &str) -> bool {
        self.at(path) == true
    }

    fn text(&self, path: &str) -> &str {
        self.at(path).as_str().unwrap_or_default()
    }

    /// Within what Kubernetes' counts and seconds need, so that sums of them cannot overflow.
    fn number(&self, path: &str) -> i64 {
        self.at(path).as_i64().unwrap_or(0).clamp(-1 << 40, 1 << 40)
    }

    fn list(&self, path: &str) -> &[Value] {
        self.at(path).as_array().map_or(&[], Vec::as_slice)
    }

    fn entries(&self, path: &str) -> impl Iterator<Item = (&String, &Value)> + Clone {
        self.at(path).as_object().into_iter().flatten()
    }

    fn amount(&self) -> Quantity {
        self.json()
            .as_str()
            .and_then(|it| it.parse().ok())
            .unwrap_or_default()
    }

    /// The entry of this type in `status.conditions`.
    fn condition(&self, kind: &str) -> &Value {
        let all = self.list("status.conditions");
        all.iter()
            .find(|it| it["type"] == kind)
            .unwrap_or(&Value::Null)
    }

    fn holds(&self, condition: &str) -> bool {
        self.condition(condition)["status"] == "True"
    }
}

impl Json for Value {
    fn json(&self) -> &Value {
        self
    }
}
