//! Feeds one of fauxlet's parsers, named in `FUZZ_TARGET`. `make fuzz` builds and runs it.
//!
//! Parsers that their crates keep private are included by path.

#![cfg_attr(feature = "libfuzzer", no_main)]
#![allow(
    dead_code,
    unused_imports,
    reason = "the included sources have more than the parsers"
)]

#[path = "../../proto/src/transport/authority/mod.rs"]
mod authority;
#[path = "../../src/scenario/jsonpath/mod.rs"]
mod jsonpath;
#[path = "../../src/scenario/file/quoting.rs"]
mod quoting;

mod checkpoint;
mod targets;

use std::sync::LazyLock;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    match name.as_str() {
        "authority" => targets::authority,
        "checkpoint" => checkpoint::start_from,
        "command" => targets::command,
        "duration" => targets::duration,
        "fleet" => targets::fleet,
        "history" => targets::history,
        "jsonpath" => targets::jsonpath,
        "quantity" => targets::quantity,
        "shell" => targets::shell,
        _ => panic!("FUZZ_TARGET is {name:?}; name one of the files in fuzz/seeds"),
    }
});

#[cfg(feature = "libfuzzer")]
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));

/// Without libFuzzer, it runs the one input that is on standard input.
#[cfg(not(feature = "libfuzzer"))]
fn main() -> std::io::Result<()> {
    let mut bytes = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut bytes)?;
    TARGET(&bytes);
    Ok(())
}
