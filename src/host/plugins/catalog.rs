//! Makes the built-in device plugins and DRA drivers of a node from its pool's hardware.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use fauxlet_formats::{Attribute, Device, Identity, NUMA_NODE, Pool, published_counters};
use fauxlet_model::api::FLEET_LABEL;
use fauxlet_plugins::dra::{self, Catalog, Class};
use fauxlet_plugins::{DevicePlugin, DraDriver, device_plugin};
use serde_json::Value;

/// The machine that a node's plugins run on, which a fault may replace under them.
#[derive(Debug)]
pub struct Machine {
    pub pool: Arc<Pool>,
    pub node: String,
    pub index: u32,
    pub generation: AtomicU32,
}

/// The devices of the driver at this place among the pool's.
#[derive(Debug)]
struct Listing(Arc<Machine>, usize);

impl Machine {
    pub fn identity(&self) -> Identity<'_> {
        Identity {
            node: &self.node,
            index: self.index,
            generation: self.generation.load(Ordering::Relaxed),
        }
    }

    pub fn device_ids(&self, plugin: &fauxlet_formats::DevicePlugin) -> Vec<String> {
        Vec::from_iter(
            plugin
                .listed
                .iter()
                .map(|it| self.identity().fill(&it.name).into_owned()),
        )
    }

    pub fn device_plugin(&self, settings: &fauxlet_formats::DevicePlugin) -> DevicePlugin {
        let numa_node = |device: &Device| match device.attributes.get(NUMA_NODE)?.first()? {
            Attribute::Int(node) => Some(*node),
            _ => None,
        };
        let plugin = DevicePlugin::new(device_plugin::Config {
            resource: settings.resource.clone(),
            count: settings.count,
            numa_nodes: settings.numa_nodes,
            pre_start: settings.pre_start,
            preferred_allocation: settings.preferred_allocation,
            placement: settings.listed.iter().filter_map(numa_node).collect(),
        });
        plugin.devices().rename(self.device_ids(settings));
        plugin
    }

    pub fn dra_driver(
        self: &Arc<Self>,
        settings: &fauxlet_formats::DraDriver,
        fleet: &str,
        server_minor: u32,
        cdi: PathBuf,
    ) -> DraDriver {
        let place = self
            .pool
            .hardware()
            .drivers()
            .position(|it| it.name == settings.name);
        let listing = Listing(self.clone(), place.unwrap_or_default());
        let class = |it: fauxlet_formats::DeviceClass| Class {
            name: it.name,
            selector: it.selector,
            extended_resource: it.extended_resource,
        };
        DraDriver::new(dra::Config {
            classes: settings.classes().into_iter().map(class).collect(),
            server_minor,
            labels: [(FLEET_LABEL.to_owned(), fleet.to_owned())].into(),
            rewrite_cdi: settings.rewrite_cdi,
            ..dra::Config::new(&settings.name, &self.node, listing, cdi)
        })
    }
}

/// The ResourceSlices of a pool's first node, of those drivers whose devices differ.
pub fn sample_slices(pool: &Pool, fleet: &str, server_minor: u32) -> Vec<Value> {
    let (node, generation) = (pool.node_name(0), AtomicU32::default());
    let machine = Arc::new(Machine {
        pool: Arc::new(pool.clone()),
        node,
        index: 0,
        generation,
    });
    let mut plain = pool
        .dra_drivers
        .iter()
        .map(|it| it.settings().is_none_or(|it| it.devices.is_empty()));
    let others = pool
        .hardware()
        .dra_drivers
        .iter()
        .filter(|_| plain.next() != Some(true));
    let drivers = others.filter_map(|it| {
        Some(machine.dra_driver(it.settings()?, fleet, server_minor, PathBuf::new()))
    });
    drivers.flat_map(|it| it.slices()).collect()
}

impl Listing {
    fn driver(&self) -> Option<&fauxlet_formats::DraDriver> {
        self.0.pool.hardware().drivers().nth(self.1)
    }

    fn devices(&self) -> &[Device] {
        self.driver().map_or(&[], |it| &it.devices)
    }
}

impl Catalog for Listing {
    fn names(&self) -> Vec<String> {
        self.devices().iter().map(|it| it.name.clone()).collect()
    }

    fn device(&self, index: u32) -> Value {
        self.devices()[index as usize].published(&self.0.identity())
    }

    fn sets_of(&self, index: u32) -> Vec<&str> {
        self.devices()[index as usize]
            .counters
            .keys()
            .map(String::as_str)
            .collect()
    }

    fn counter_sets(&self) -> Vec<Value> {
        self.driver().map_or_else(Vec::new, |it| {
            published_counters(&it.shared_counters, "name")
        })
    }

    fn digest(&self) -> String {
        format!(
            "{}/{}",
            self.0.pool.hardware().digest,
            self.0.identity().generation
        )
    }
}
