mod bounds;
mod generator;
mod language;
mod peers;
mod signals;
mod unread;

use std::sync::Arc;
use std::time::Duration;

use crate::{Mount, Setup, System, Time};

/// 2030-01-01, at midnight.
const START: Time = Duration::from_secs(1_893_456_000);

fn at(seconds: f64) -> Time {
    START + Duration::from_secs_f64(seconds)
}

fn setup(name: &str) -> Setup {
    let shared = Mount {
        path: "/shared".into(),
        volume: "shared".into(),
        sub_path: "".into(),
        is_read_only: false,
    };
    Setup {
        name: name.into(),
        environment: Arc::new([Arc::from([("HOME".into(), "/root".into())])]),
        folder: "/".into(),
        mounts: Box::new([shared]),
        hostname: "box".into(),
        ..Setup::default()
    }
}

fn argv(shell: &str, script: &str) -> Vec<String> {
    [shell, "-c", script].map(str::to_owned).into()
}

fn started(setup: Setup, shell: &str, script: &str) -> System {
    let mut system = System::default();
    system.set_volume("shared", true, Vec::new());
    system.start(START, setup, &argv(shell, script), Vec::new());
    system
}

fn sh(script: &str) -> System {
    started(setup("main"), "sh", script)
}

/// Wakes it as a node would, and only then brings it up to `seconds`.
fn run_to(system: &mut System, seconds: f64) {
    while let Some(next) = system.deadline().filter(|next| *next <= at(seconds)) {
        system.advance(next);
    }
    system.advance(at(seconds));
}

/// The second of its exit, and the code.
fn exit(system: &System) -> Option<(u64, i32)> {
    system
        .exit("main")
        .map(|(time, code)| ((time - START).as_secs(), code))
}

/// Without fauxlet's own lines.
fn output(system: &System) -> String {
    let text = system.log("main").unwrap().text();
    text.split_inclusive('\n')
        .filter(|line| !line.starts_with("[fauxlet] "))
        .collect()
}

fn probe(system: &mut System, seconds: f64, script: &str) -> i32 {
    run_to(system, seconds);
    let id = system
        .exec(at(seconds), "main", &argv("sh", script), false)
        .unwrap();
    system.take_outcome("main", id).unwrap().code
}
