//! Something for each pod of a node, kept so that an input costs nothing for the pods at rest.
//!
//! Whatever is borrowed mutably counts as stirred, until a visit lets it rest. One at rest cannot
//! change, and is stirred again at its deadline.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Deref;

use crate::api::{Time, Uid};

pub(crate) trait Timed {
    fn deadline(&self) -> Option<Time>;

    /// For [`PodMap::count_active`].
    fn is_active(&self) -> bool {
        true
    }
}

pub(crate) struct PodMap<T> {
    all: BTreeMap<Uid, T>,
    stirred: BTreeSet<Uid>,
    /// The deadlines of those at rest, and how many of them are active.
    alarms: BTreeSet<(Time, Uid)>,
    active_at_rest: usize,
}

impl<T> Default for PodMap<T> {
    fn default() -> Self {
        Self {
            all: BTreeMap::new(),
            stirred: BTreeSet::new(),
            alarms: BTreeSet::new(),
            active_at_rest: 0,
        }
    }
}

impl<T> Deref for PodMap<T> {
    type Target = BTreeMap<Uid, T>;

    fn deref(&self) -> &Self::Target {
        &self.all
    }
}

impl<T: Timed> PodMap<T> {
    pub fn get_mut(&mut self, uid: &Uid) -> Option<&mut T> {
        let value = self.all.get_mut(uid)?;
        if self.stirred.insert(uid.clone()) {
            self.active_at_rest -= usize::from(value.is_active());
            value
                .deadline()
                .map(|at| self.alarms.remove(&(at, uid.clone())));
        }
        Some(value)
    }

    pub fn get_or_insert_with(&mut self, uid: &Uid, make: impl FnOnce() -> T) -> &mut T {
        if self.get_mut(uid).is_none() {
            self.stirred.insert(uid.clone());
        }
        self.all.entry(uid.clone()).or_insert_with(make)
    }

    pub fn insert(&mut self, uid: Uid, value: T) {
        self.remove(&uid);
        self.get_or_insert_with(&uid, || value);
    }

    pub fn remove(&mut self, uid: &Uid) {
        self.get_mut(uid);
        self.stirred.remove(uid);
        self.all.remove(uid);
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.stirred = self.all.keys().cloned().collect();
        (self.alarms, self.active_at_rest) = Default::default();
        self.all.values_mut()
    }

    pub fn stirred(&self) -> impl Iterator<Item = &T> {
        self.stirred.iter().filter_map(|uid| self.all.get(uid))
    }

    /// The first of those that are stirred and pass a test.
    pub fn find_stirred(&mut self, mut test: impl FnMut(&mut T) -> bool) -> Option<&mut T> {
        let uid =
            (self.stirred.iter()).find(|uid| self.all.get_mut(*uid).is_some_and(&mut test))?;
        self.all.get_mut(uid)
    }

    /// Shows those that are stirred or due, in order. Each may rest if `visit` says so.
    pub fn visit(&mut self, now: Time, mut visit: impl FnMut(&Uid, &mut T) -> bool) {
        while let Some((_, uid)) = self.alarms.first().filter(|it| it.0 <= now).cloned() {
            self.alarms.pop_first();
            self.get_mut(&uid);
        }
        self.stirred.retain(|uid| {
            let Some(value) = self.all.get_mut(uid) else {
                return false;
            };
            let rests = visit(uid, value) && value.deadline().is_none_or(|at| now < at);
            if rests {
                self.active_at_rest += usize::from(value.is_active());
                self.alarms
                    .extend(value.deadline().map(|at| (at, uid.clone())));
            }
            !rests
        });
    }

    pub fn deadline(&self) -> Option<Time> {
        let of_stirred = self.stirred().filter_map(T::deadline);
        of_stirred.chain(self.alarms.first().map(|it| it.0)).min()
    }

    pub fn count_active(&self) -> usize {
        self.active_at_rest + self.stirred().filter(|it| it.is_active()).count()
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    fn at(seconds: u64) -> Time {
        Time::from_unix(Duration::from_secs(seconds))
    }

    impl Timed for u64 {
        fn deadline(&self) -> Option<Time> {
            Some(at(*self))
        }

        fn is_active(&self) -> bool {
            self.is_multiple_of(2)
        }
    }

    #[test]
    fn it_agrees_with_a_scan_and_visits_only_what_was_touched_or_is_due() {
        let (mut map, mut rng) = (PodMap::<u64>::default(), fastrand::Rng::with_seed(1));
        for now in 0..2000 {
            let (uid, later) = (Uid::from(rng.u8(..20).to_string()), now + rng.u64(1..50));
            match rng.u8(..3) {
                0 => map.insert(uid.clone(), later),
                1 => map.remove(&uid),
                _ => map.get_mut(&uid).into_iter().for_each(|it| *it = later),
            }
            let wanted = map.iter().filter(|it| *it.0 == uid || *it.1 <= now);
            let (wanted, mut visited) = (Vec::from_iter(wanted.map(|it| it.0.clone())), Vec::new());
            map.visit(at(now), |uid, _| {
                visited.push(uid.clone());
                true
            });
            assert_eq!(visited, wanted);
            assert_eq!(map.deadline(), map.values().min().copied().map(at));
            assert_eq!(
                map.count_active(),
                map.values().filter(|it| it.is_active()).count()
            );
        }
    }
}
