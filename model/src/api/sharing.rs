//! Lets objects share the parts that are written alike, as most of a workload's pods are.

use std::any::Any;
use std::cell::RefCell;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// Text that takes no allocation if it is short, and that clones share if it is long.
pub type Text = smol_str::SmolStr;

/// How many parts a thread remembers. A burst of pods has a few dozen for each workload.
const SLOTS: u64 = 256;
/// Longer parts are not remembered, which bounds what the slots keep alive.
const LONGEST: usize = 4096;

struct Part {
    json: Box<RawValue>,
    value: Box<dyn Any>,
}

thread_local! {
    static RECENT: RefCell<Vec<Option<Part>>> = RefCell::new((0..SLOTS).map(|_| None).collect());
}

/// For `deserialize_with`, from JSON only: clones the value that the same text recently gave.
pub(super) fn shared<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: DeserializeOwned + Clone + 'static,
{
    let json = Box::<RawValue>::deserialize(deserializer)?;
    let read = |json: &RawValue| serde_json::from_str::<T>(json.get()).map_err(D::Error::custom);
    if json.get().len() > LONGEST {
        return read(&json);
    }
    let key = (std::any::TypeId::of::<T>(), json.get());
    let slot = (BuildHasherDefault::<DefaultHasher>::new().hash_one(key) % SLOTS) as usize;
    let known = RECENT.with_borrow(|recent| {
        let same = recent[slot]
            .as_ref()
            .filter(|it| it.json.get() == json.get());
        same?.value.downcast_ref::<T>().cloned()
    });
    if let Some(known) = known {
        return Ok(known);
    }
    let fresh = read(&json)?;
    let value = Box::new(fresh.clone());
    RECENT.with_borrow_mut(|recent| recent[slot] = Some(Part { json, value }));
    Ok(fresh)
}

#[cfg(test)]
mod tests {
    use crate::api::Requirements;

    #[test]
    fn only_parts_that_are_written_alike_are_shared() {
        let read = |memory: &str| {
            let text = format!(r#"{{"requests": {{"memory": "{memory}"}}}}"#);
            serde_json::from_str::<Requirements>(&text)
                .unwrap()
                .requests
        };
        let (first, second, equal) = (read("1Ki"), read("1Ki"), read("1024"));
        assert!(std::ptr::eq(&*first, &*second));
        assert_eq!(first, equal);
        assert_eq!(equal["memory"].to_string(), "1024");
    }
}
