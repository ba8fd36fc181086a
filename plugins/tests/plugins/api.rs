//! An API server for one driver on one node, in memory.

use std::collections::BTreeMap;

use fauxlet_plugins::dra::{self, ApiError, DIGEST_ANNOTATION, Slice, View};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::watch;

#[derive(Default)]
pub struct Objects {
    pub node_uid: Option<String>,
    pub claims: BTreeMap<String, Value>,
    pub slices: BTreeMap<String, Value>,
    pub classes: BTreeMap<String, Value>,
    /// How many of the next writes fail.
    pub failures: u32,
    /// How many of the next slices are wiped before the view shows them.
    pub lost: u32,
    pub slice_writes: u32,
}

#[derive(Default)]
pub struct FakeApi {
    pub objects: Mutex<Objects>,
    view: watch::Sender<Option<View>>,
}

impl FakeApi {
    /// Changes the objects, and the view if that shows in it.
    pub fn change(&self, change: impl FnOnce(&mut Objects)) {
        let mut objects = self.objects.lock();
        change(&mut objects);
        let slices = objects.slices.iter().map(|(name, slice)| {
            let digest = slice["metadata"]["annotations"][DIGEST_ANNOTATION].as_str();
            Slice {
                name: name.clone(),
                generation: slice["spec"]["pool"]["generation"].as_i64().unwrap(),
                digest: digest.unwrap_or_default().into(),
            }
        });
        let slices = slices.collect();
        let view = objects.node_uid.clone();
        let view = view.map(|node_uid| View { node_uid, slices });
        self.view
            .send_if_modified(|old| std::mem::replace(old, view) != *old);
    }

    fn write(&self, change: impl FnOnce(&mut Objects)) -> Result<(), ApiError> {
        if count_down(&mut self.objects.lock().failures) {
            return Err("unavailable".into());
        }
        self.change(change);
        Ok(())
    }
}

/// Takes one off, and tells whether there was one.
fn count_down(left: &mut u32) -> bool {
    std::mem::replace(left, left.saturating_sub(1)) > 0
}

#[dra::async_trait]
impl dra::Api for FakeApi {
    fn view(&self) -> watch::Receiver<Option<View>> {
        self.view.subscribe()
    }

    async fn claim(&self, _: &str, name: &str) -> Result<Value, ApiError> {
        let claim = self.objects.lock().claims.get(name).cloned();
        claim.ok_or("not found".into())
    }

    async fn write_slice(&self, name: &str, slice: String) -> Result<(), ApiError> {
        let slice = serde_json::from_str(&slice)?;
        self.write(|objects| {
            objects.slice_writes += 1;
            if !count_down(&mut objects.lost) {
                objects.slices.insert(name.into(), slice);
            }
        })
    }

    async fn delete_slice(&self, name: &str) -> Result<(), ApiError> {
        self.write(|objects| drop(objects.slices.remove(name)))
    }

    async fn ensure_class(&self, name: &str, class: String) -> Result<(), ApiError> {
        let class = serde_json::from_str(&class)?;
        self.write(|objects| drop(objects.classes.insert(name.into(), class)))
    }
}
