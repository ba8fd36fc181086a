//! `fauxlet pool`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use fauxlet_formats::limits::MAX_NODES;
use fauxlet_formats::{Dump, Fleet, Imported, Pool, Problem, Tree, names};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::CommandError;
use super::output::{one_line, print};

/// The fields that are printed, in this order.
const FIELDS: [&str; 11] = [
    "name",
    "count",
    "capacity",
    "reserved",
    "labels",
    "annotations",
    "taints",
    "nodeInfo",
    "kubelet",
    "devicePlugins",
    "draDrivers",
];

#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  kubectl get node worker-1 -o yaml | fauxlet pool --count 100 >fleet.yaml
  kubectl get nodes,resourceslices -o yaml | fauxlet pool --node worker-1
  kubectl get nodes,resourceslices -o yaml | fauxlet pool --all >fleet.yaml
  fauxlet pool node.yaml slices.yaml --name gpu")]
pub struct PoolArgs {
    /// Nodes and ResourceSlices, in YAML or JSON [default: standard input, also written as -]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The Node to copy, if there are several
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Copy every Node, with like ones in one pool
    #[arg(long, conflicts_with_all = ["node", "name", "count"])]
    all: bool,
    /// The pool's name
    #[arg(long, default_value = "node", value_parser = pool_name)]
    name: String,
    /// The number of its nodes
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(..=i64::from(MAX_NODES)))]
    count: u32,
}

fn pool_name(text: &str) -> Result<String, String> {
    names::pool_name(text).map(|()| text.to_owned())
}

impl PoolArgs {
    pub fn run(mut self) -> Result<(), CommandError> {
        if self.files.is_empty() {
            if io::stdin().is_terminal() {
                let advice = "name a file, or pipe in `kubectl get node NAME -o yaml`";
                return Err(CommandError::Input(advice.to_owned()));
            }
            self.files.push("-".into());
        }
        let mut dump = Dump::default();
        for file in &self.files {
            let (read, name) = match file == Path::new("-") {
                true => (dump.read(Ok(io::stdin())), Path::new("<stdin>")),
                false => (dump.read(File::open(file)), file.as_path()),
            };
            read.map_err(|problems| problems.in_file(name))?;
        }
        let one = || {
            let mut imported = dump.pool_of(self.node.as_deref())?;
            (imported.pool.name, imported.pool.count) = (self.name, self.count);
            Ok(vec![imported])
        };
        let pools = if self.all { dump.pools() } else { one() };
        print(fleet_file(&pools.map_err(CommandError::Input)?)?.trim_end())
    }
}

/// A fleet file with these pools, under their notes.
fn fleet_file(pools: &[Imported]) -> Result<String, CommandError> {
    let yaml = readable(pools).map_err(|of_all| {
        let of_one = pools.chunks(1).find_map(|it| Some((&it[0].first_node, readable(it).err()?)));
        CommandError::Input(match of_one {
            Some((node, why)) => format!("no pool can match the Node {}: {why}", one_line(node)),
            None => format!(
                "these Nodes make {} pools, which one fleet file cannot hold ({of_all}); copy some, as with `kubectl get nodes -l LABEL`",
                pools.len()
            ),
        })
    })?;
    let notes = BTreeSet::from_iter(pools.iter().flat_map(|it| &it.notes));
    let notes = notes
        .into_iter()
        .map(|note| format!("# {}\n", one_line(note)));
    Ok(notes.chain([yaml]).collect())
}

/// The pools in YAML, or why that would not be read back.
fn readable(pools: &[Imported]) -> Result<String, String> {
    let brief = Vec::from_iter(pools.iter().map(|it| Brief(&it.pool)));
    let yaml = serde_saphyr::to_string(&BTreeMap::from([("pools", brief)]))
        .map_err(|it| it.to_string())?;
    let read = Tree::parse(yaml.as_bytes()).and_then(|it| Fleet::of_file(&it, Path::new("")));
    let placeless = |it| Problem { line: 0, ..it }.to_string();
    read.map_err(|problems| Vec::from_iter(problems.list.into_iter().map(placeless)).join("; "))?;
    Ok(yaml)
}

/// A pool, less what a Node does not tell.
struct Brief<'a>(&'a Pool);

impl Serialize for Brief<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut pool = json!(self.0);
        keep(&mut pool["kubelet"], &["version"]);
        for (list, fields) in [
            ("devicePlugins", &["resource", "count"][..]),
            (
                "draDrivers",
                &[
                    "name",
                    "count",
                    "attributes",
                    "capacity",
                    "sharedCounters",
                    "devices",
                ],
            ),
        ] {
            let plugins = pool[list].as_array_mut().into_iter().flatten();
            plugins.for_each(|plugin| keep(plugin, fields));
        }
        keep(&mut pool, &FIELDS);
        serializer.collect_map(
            FIELDS
                .iter()
                .filter_map(|name| Some((name, pool.get(name)?))),
        )
    }
}

/// Drops an object's other fields, and its empty ones.
fn keep(object: &mut Value, fields: &[&str]) {
    let empty = [Value::Array(Vec::new()), Value::Object(Map::new())];
    if let Some(object) = object.as_object_mut() {
        object.retain(|name, value| fields.contains(&name.as_str()) && !empty.contains(value));
    }
}
