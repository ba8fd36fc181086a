//! The table under every order of watch events, answers and lists.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::sync::Arc;

use fauxlet_model::api::Pod;

use crate::cluster::table::{Change, Table};

pub fn pod(uid: impl ToString, version: u64) -> Arc<Pod> {
    let mut pod = Pod::default();
    pod.metadata.uid = uid.to_string().into();
    pod.metadata.resource_version = version;
    Arc::new(pod)
}

/// A server, the messages on their way from it, and a table.
#[derive(Default)]
struct World {
    version: u64,
    stored: BTreeMap<u64, Arc<Pod>>,
    /// The flag marks a deletion.
    watch: VecDeque<(Arc<Pod>, bool)>,
    answers: Vec<(Arc<Pod>, bool)>,
    list: Option<(Vec<Arc<Pod>>, u64)>,
    table: Table<Pod>,
    /// The last version that was announced of each pod; the largest there is, once it is gone.
    announced: BTreeMap<Arc<str>, u64>,
}

impl World {
    fn write(&mut self, slot: u64, delete: bool) {
        self.version += 1;
        let old = self.stored.remove(&slot);
        let delete = delete && old.is_some();
        let uid = old.map_or(self.version.to_string(), |it| it.metadata.uid.to_string());
        let new = pod(uid, self.version);
        if !delete {
            self.stored.insert(slot, new.clone());
        }
        self.watch.push_back((new.clone(), delete));
        self.answers.push((new, delete));
    }

    fn start_list(&mut self) {
        self.watch.clear();
        self.list = Some((self.stored.values().cloned().collect(), self.version));
    }

    fn advance_watch(&mut self) {
        let mut changes = Vec::new();
        if let Some((pods, version)) = self.list.take() {
            let uids = pods.iter().map(|pod| pod.metadata.uid.clone()).collect();
            changes.extend(
                pods.into_iter()
                    .flat_map(|it| self.table.listed(it, version)),
            );
            changes.extend(self.table.end_list(&uids, version));
        } else if let Some((pod, deleted)) = self.watch.pop_front() {
            changes.extend(match deleted {
                true => self.table.watched_deletion(&pod),
                false if self.table.watched_known(pod.metadata.resource_version) => None,
                false => self.table.watched(pod),
            });
        }
        changes.into_iter().for_each(|change| self.check(change));
    }

    fn deliver_answer(&mut self, index: usize) {
        let change = match self.answers.swap_remove(index) {
            (pod, true) => self.table.bury(&pod),
            (pod, false) => self.table.answered(pod),
        };
        change.into_iter().for_each(|change| self.check(change));
    }

    fn check(&mut self, change: Change<Pod>) {
        let version = change
            .current()
            .map_or(u64::MAX, |it| it.metadata.resource_version);
        let uid = change.object().metadata.uid.clone();
        let before = self.announced.insert(uid, version);
        assert!(
            before < Some(version),
            "went back from {before:?} to {version}"
        );
    }
}

#[test]
fn it_never_goes_back_and_ends_up_right() {
    for seed in 0..500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut world = World::default();
        world.start_list();
        for _ in 0..100 {
            match rng.u8(..20) {
                0 => world.start_list(),
                1..7 => world.write(rng.u64(..3), rng.u8(..3) == 0),
                7..14 if !world.answers.is_empty() => {
                    world.deliver_answer(rng.usize(..world.answers.len()));
                }
                _ => world.advance_watch(),
            }
        }
        while world.list.is_some() || !world.watch.is_empty() {
            world.advance_watch();
        }
        while !world.answers.is_empty() {
            world.deliver_answer(0);
        }
        let mut stored: Vec<_> = world.stored.values().collect();
        stored.sort_by_key(|pod| pod.metadata.uid.clone());
        assert_eq!(world.table.all().collect::<Vec<_>>(), stored, "seed {seed}");
    }
}

#[test]
fn a_restored_server_is_believed() {
    let mut table = Table::default();
    table.end_list(&HashSet::new(), 10);
    table.watched(pod("kept", 20));
    table.watched(pod("lost", 30));
    table.listed(pod("kept", 12), 15);
    let gone = table.end_list(&["kept".into()].into(), 15);
    assert_eq!(gone, [Change::Gone(pod("lost", 30))]);
    assert_eq!(table.all().collect::<Vec<_>>(), [&pod("kept", 12)]);
}
