//! Deletes the ResourceSlices of drivers that are away. See `dra_plugin_manager.go`.

use std::collections::BTreeMap;
use std::time::Duration;

use fauxlet_formats::Quirk;

use crate::DriverState;
use crate::api::{Request, Time};
use crate::kubelet::backoff::Backoff;
use crate::world::World;

/// How long a driver may be away.
const DELAY: Duration = Duration::from_secs(30);
const FIRST_RETRY: Duration = Duration::from_secs(1);
const LAST_RETRY: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Wiper {
    /// By driver; the one for none is for all.
    wipes: BTreeMap<Option<String>, Wipe>,
}

struct Wipe {
    /// Unset while the request is open.
    due: Option<Time>,
    backoff: Backoff,
}

impl Wiper {
    fn plan(&mut self, world: &World, driver: Option<&str>, due: Time) {
        if world.has(Quirk::DraWipeSlices) {
            self.wipes.entry(driver.map(str::to_owned)).or_insert(Wipe {
                due: Some(due),
                backoff: Backoff::default(),
            });
        }
    }

    pub fn wipe_all(&mut self, world: &World) {
        // Those of an adopted node may be a controller's, which would not publish them again.
        if !world.config.is_adopted() {
            self.plan(world, None, world.now);
        }
    }

    pub fn set_driver(&mut self, world: &World, driver: &str, state: DriverState) {
        match state {
            DriverState::Connected => drop(self.wipes.remove(&Some(driver.to_owned()))),
            DriverState::Disconnected if !world.has(Quirk::DraWipeOnDisconnect) => {}
            _ if world.has(Quirk::DraWipeDelay) => {
                self.plan(world, Some(driver), world.after(DELAY))
            }
            _ => self.plan(world, Some(driver), world.now),
        }
    }

    pub fn is_idle(&self) -> bool {
        !self.wipes.contains_key(&None)
    }

    pub fn deadline(&self) -> Option<Time> {
        self.wipes.values().filter_map(|wipe| wipe.due).min()
    }

    pub fn run(&mut self, world: &mut World) {
        for (driver, wipe) in &mut self.wipes {
            if wipe.due.take_if(|due| world.is_past(*due)).is_some() {
                world.request(Request::DeleteSlices {
                    driver: driver.clone(),
                });
            }
        }
    }

    pub fn answered(&mut self, world: &World, driver: Option<String>, is_done: bool) {
        match self
            .wipes
            .get_mut(&driver)
            .filter(|wipe| wipe.due.is_none())
        {
            Some(wipe) if !is_done => {
                wipe.due = Some(world.after(wipe.backoff.next(FIRST_RETRY, LAST_RETRY)))
            }
            Some(_) => drop(self.wipes.remove(&driver)),
            None => {}
        }
    }
}
