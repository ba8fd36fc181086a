//! Stand-ins for the files from which a kubelet learns its hardware, so that what it reports does
//! not depend on the host. `machine.sh` mounts them over the real ones.

use std::fs;
use std::path::Path;

use anyhow::Result;

use super::NodeSettings;

/// The machine's memory, in the unit of `/proc/meminfo`.
pub const MEMORY_KIB: u64 = NodeSettings::MEMORY_GIB << 20;

/// Describes a machine in `dir`.
pub fn describe(dir: &Path, settings: &NodeSettings) -> Result<()> {
    let nodes = settings.numa_nodes();
    for node in 0..nodes {
        describe_numa_node(&dir.join(format!("numa/node{node}")), node, settings)?;
    }
    describe_huge_pages(dir, settings.huge_pages * nodes)?;
    set_memory(dir, MEMORY_KIB)
}

/// Sets the memory that the kernel seems to have. A running kubelet keeps the capacity that it
/// read at its start, but reckons available memory from this.
pub fn set_memory(dir: &Path, kib: u64) -> Result<()> {
    let fields = [
        ("MemTotal", kib),
        ("MemFree", kib),
        ("SwapTotal", 0),
        ("SwapFree", 0),
    ];
    write(
        dir,
        "meminfo",
        fields
            .map(|(name, kib)| format!("{name}: {kib} kB"))
            .join("\n"),
    )
}

fn describe_numa_node(dir: &Path, node: u32, settings: &NodeSettings) -> Result<()> {
    let nodes = settings.numa_nodes();
    // The kubelet counts these, but also puts their numbers in a real cpuset. So each NUMA node
    // repeats the first numbers, and the host needs no more processors than one of them has.
    for cpu in 0..NodeSettings::CPUS {
        write(dir, &format!("cpu{cpu}/topology/core_id"), cpu)?;
        write(dir, &format!("cpu{cpu}/topology/physical_package_id"), node)?;
    }
    write(
        dir,
        "meminfo",
        format!("Node {node} MemTotal: {} kB", MEMORY_KIB / u64::from(nodes)),
    )?;
    let distances: Vec<_> = (0..nodes)
        .map(|other| if other == node { "10" } else { "20" })
        .collect();
    write(dir, "distance", distances.join(" "))?;
    describe_huge_pages(dir, settings.huge_pages)
}

fn describe_huge_pages(dir: &Path, small_pages: u32) -> Result<()> {
    write(dir, "hugepages/hugepages-2048kB/nr_hugepages", small_pages)?;
    write(dir, "hugepages/hugepages-1048576kB/nr_hugepages", 0)
}

fn write(dir: &Path, name: &str, content: impl std::fmt::Display) -> Result<()> {
    let path = dir.join(name);
    fs::create_dir_all(path.parent().unwrap_or(dir))?;
    Ok(fs::write(path, format!("{content}\n"))?)
}
