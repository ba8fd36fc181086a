//! The invariants, by what they are about.

mod claims;
mod disruption;
mod endpoints;
mod jobs;
mod nodes;
mod pods;
mod scheduling;
mod volumes;
mod workloads;
mod writes;

use std::sync::LazyLock;

use crate::rule::Rule;

pub static RULES: LazyLock<Vec<&'static Rule>> = LazyLock::new(|| {
    let topics = [
        scheduling::RULES,
        claims::RULES,
        workloads::RULES,
        jobs::RULES,
        pods::RULES,
        nodes::RULES,
        disruption::RULES,
        endpoints::RULES,
        volumes::RULES,
        writes::RULES,
    ];
    topics.into_iter().flatten().collect()
});
