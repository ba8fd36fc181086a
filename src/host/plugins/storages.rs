//! What the nodes of a fleet share of the built-in CSI driver.

use std::collections::BTreeMap;
use std::sync::Arc;

use fauxlet_formats::{CsiDriver, Plugin, Pool};
use fauxlet_model::api::Node;
use fauxlet_plugins::csi::Storage;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

/// Takes a node's name, and what has gone wrong there.
type OnMisuse = Arc<dyn Fn(&str, String) + Send + Sync>;

pub struct Storages {
    /// The driver that every node has on demand, if the fleet has its default class.
    default: Option<CsiDriver>,
    by_driver: Mutex<BTreeMap<String, Storage>>,
    on_misuse: OnMisuse,
    /// Cancelled when the first node has a driver.
    pub are_used: CancellationToken,
}

impl Storages {
    pub fn new(has_default: bool, on_misuse: OnMisuse) -> Self {
        Self {
            default: has_default.then(CsiDriver::default),
            by_driver: Mutex::default(),
            on_misuse,
            are_used: CancellationToken::new(),
        }
    }

    pub fn default_driver(&self) -> Option<&CsiDriver> {
        self.default.as_ref()
    }

    /// The settings of the driver of this name on the nodes of a pool, if it is built in there.
    pub fn settings<'a>(&'a self, pool: &'a Pool, driver: &str) -> Option<&'a CsiDriver> {
        let own = pool.csi_drivers.iter().filter_map(Plugin::settings);
        own.chain(&self.default).find(|it| it.name == driver)
    }

    pub fn find(&self, driver: &str) -> Option<Storage> {
        self.by_driver.lock().get(driver).cloned()
    }

    pub(super) fn open(&self, driver: &str) -> Storage {
        let on_misuse = Arc::clone(&self.on_misuse);
        let new = || Storage::new(driver, move |node, what| on_misuse(node, what));
        let storage = self
            .by_driver
            .lock()
            .entry(driver.to_owned())
            .or_insert_with(new)
            .clone();
        self.are_used.cancel();
        storage
    }
}

/// Where the driver says that a node is. A key that is no label of the Node has the value of the well-known
/// one that ends alike, as `topology.ebs.csi.aws.com/zone` has the zone, or else the node's name.
pub fn topology(settings: &CsiDriver, node: &Node) -> BTreeMap<String, String> {
    let labels = &node.metadata.labels;
    let value = |key: &String| {
        let well_known = format!(
            "topology.kubernetes.io/{}",
            key.rsplit('/').next().unwrap_or_default()
        );
        let value = labels.get(key).or(labels.get(&well_known));
        (
            key.clone(),
            value
                .cloned()
                .unwrap_or_else(|| node.metadata.name.to_string()),
        )
    };
    settings.topology_keys.iter().map(value).collect()
}
