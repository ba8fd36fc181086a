//! Random checks against random histories of objects must get the verdicts of a plain reference.

mod random;
mod reference;

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;
use fauxlet_formats::Tree;
use futures::future::join_all;
use serde_json::json;

use self::random::NAMES;
use self::reference::{Claim, Get, Thing, World, is_true};
use super::checks::Checker;
use super::judge::Reading;
use super::observe::Sight;
use super::*;
use crate::scenario::file::Check;

fn check(get: Get, claim: &Claim) -> Check {
    let yaml = random::yaml(get, claim);
    let decoded = Tree::parse(yaml.as_bytes()).and_then(|tree| tree.decode(Check::wait));
    decoded.unwrap_or_else(|all| panic!("{all}\n{yaml}")).0
}

#[test]
fn a_check_of_one_moment_agrees_with_the_reference() {
    let mut passed = 0;
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let (_, claim) = random::claim(rng);
        let check = check(Get::All, &claim);
        for _ in 0..10 {
            let names = &NAMES[..rng.usize(..=NAMES.len())];
            let world: World = names
                .iter()
                .map(|name| (*name, random::thing(rng)))
                .collect();
            let objects = world
                .iter()
                .map(|(name, thing)| Arc::new(random::object(name, thing)));
            let sight = Sight::from(Vec::from_iter(objects));
            let passes = Reading::new(&check, &sight, "").verdict().is_some();
            assert_eq!(
                passes,
                is_true(Get::All, &claim, &world),
                "seed {seed}: {check}, in {world:?}"
            );
            passed += usize::from(passes);
        }
    }
    assert!((5000..25000).contains(&passed), "{passed} passed");
}

/// Makes random changes as fast as it can, and gives each world that there has been.
async fn make_history(stage: &Stage<'_>, rng: &mut Rng, start: World) -> Vec<World> {
    let mut history = vec![start.clone()];
    let mut changes = Vec::new();
    for _ in 0..rng.usize(1..7) {
        let name = NAMES[rng.usize(..NAMES.len())];
        changes.push((name, rng.bool().then(|| random::thing(rng))));
    }
    // No list shows that an object came and went, so each ends where every watch of it sees it.
    for name in BTreeSet::from_iter(changes.iter().map(|(name, _)| *name)) {
        let is_chosen = true;
        changes.push((
            name,
            Some(Thing {
                is_chosen,
                ..random::thing(rng)
            }),
        ));
    }
    let mut world = start;
    for (name, thing) in changes {
        if let Some(thing) = thing {
            stage.apply(random::object(name, &thing)).await.unwrap();
            world.insert(name, thing);
        } else if let Some(thing) = world.remove(name) {
            stage
                .delete_objects(&[random::object(name, &thing)], None)
                .await
                .unwrap();
        }
        history.push(world.clone());
    }
    history
}

#[tokio::test]
async fn waits_and_holds_on_a_real_api_server_agree_with_the_reference() {
    let options = fleet::Options {
        fleet: Fleet {
            pools: Vec::new(),
            ..Fleet::default()
        },
        target: Target::Up {
            kubernetes: None,
            bin_dir: None,
        },
        dir: None,
        taint: false,
        name_prefix: String::new(),
        history: Default::default(),
        seed: 1,
    };
    let running = Running::start(options).await.unwrap();
    running.ready().await;
    let stage = &Stage::new(&running, &[], Isolation::open(), running.dir());
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let definition = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": "things.example.com"},
        "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Thing", "plural": "things"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": schema}]},
    });
    stage.apply(definition).await.unwrap();

    let (mut world, mut by_a_moment) = (World::new(), 0);
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let claims = Vec::from_iter((0..12).map(|_| random::claim(rng)));
        let end = &CancellationToken::new();
        // What is true at first is held, as after a fault, and what is false is waited for.
        let start = async |(get, claim): &(Get, Claim)| {
            let mut checker = Checker::new(stage, check(*get, claim), String::new())
                .await
                .unwrap();
            (checker.watch_early().await.unwrap().is_some(), checker)
        };
        let finish = async |(was_true, checker): (bool, Checker)| {
            let verdict = match was_true {
                true => checker.hold(end.cancelled()).await,
                false => checker.wait(end.cancelled()).await,
            };
            (was_true, verdict.map(drop).map_err(|failure| failure.cause))
        };
        let started = join_all(claims.iter().map(start)).await;
        let checks = join_all(started.into_iter().map(finish));
        let act = async {
            let history = make_history(stage, rng, world.clone()).await;
            end.cancel();
            history
        };
        // Every other time, the checks have to catch up with all of it after their end.
        let (history, verdicts) = match seed % 2 {
            0 => tokio::join!(act, checks),
            _ => (act.await, checks.await),
        };
        for ((get, claim), verdict) in claims.iter().zip(verdicts) {
            let truths = Vec::from_iter(history.iter().map(|world| is_true(*get, claim, world)));
            let passes = if truths[0] {
                !truths.contains(&false)
            } else {
                truths.contains(&true)
            };
            let want = (truths[0], passes.then_some(()).ok_or(Cause::Check));
            assert_eq!(
                verdict,
                want,
                "seed {seed}: {}, in {history:?}",
                check(*get, claim)
            );
            by_a_moment += usize::from(truths.last() != Some(&passes));
        }
        world = history.last().unwrap().clone();
    }
    assert!(
        by_a_moment >= 10,
        "only {by_a_moment} verdicts rested on a passing moment"
    );
    running.shutdown().await.unwrap();
}
