//! NVIDIA's GPUs and their MIG profiles, as `nvidia-smi mig -lgip` and `-lgipp` list them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

use crate::{quoted, suggestion};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[derive(EnumString, VariantNames)]
pub enum GpuModel {
    #[serde(rename = "a100-40gb")]
    #[strum(serialize = "a100-40gb")]
    A100Of40,
    #[serde(rename = "a100-80gb")]
    #[strum(serialize = "a100-80gb")]
    A100Of80,
    #[serde(rename = "h100")]
    #[strum(serialize = "h100")]
    H100,
}

pub struct Facts {
    pub product: &'static str,
    pub memory_mib: u32,
    pub architecture: &'static str,
    /// The major version of its compute capability. The minor one is 0.
    pub compute: u32,
    /// The name of each of [`SHAPES`], and what it has of each of [`PARTS`].
    profiles: [(&'static str, [u32; 7]); 7],
}

/// What a partition has, by the names of its DRA capacity, its counter and its label.
pub const PARTS: [[&str; 3]; 7] = [
    ["memory", "memory", "memory"],
    ["multiprocessors", "multiprocessors", "multiprocessors"],
    ["copyEngines", "copy-engines", "engines.copy"],
    ["decoders", "decoders", "engines.decoder"],
    ["encoders", "encoders", "engines.encoder"],
    ["jpegEngines", "jpeg-engines", "engines.jpeg"],
    ["ofaEngines", "ofa-engines", "engines.ofa"],
];

/// A profile's ID, its compute slices, its memory slices, and the memory slices at which it may start.
const SHAPES: [(u32, u32, u32, &[u32]); 7] = [
    (19, 1, 1, &[0, 1, 2, 3, 4, 5, 6]),
    (20, 1, 1, &[0, 1, 2, 3, 4, 5, 6]),
    (15, 1, 2, &[0, 2, 4, 6]),
    (14, 2, 2, &[0, 2, 4]),
    (9, 3, 4, &[0, 4]),
    (5, 4, 4, &[0]),
    (0, 7, 8, &[0]),
];

/// A size of partition.
#[derive(Clone, Copy)]
pub struct Profile {
    pub name: &'static str,
    pub id: u32,
    pub compute_slices: u32,
    pub memory_slices: u32,
    pub starts: &'static [u32],
    /// Of each of [`PARTS`], with memory in MiB.
    pub amounts: [u32; 7],
}

impl GpuModel {
    #[rustfmt::skip]
    pub fn facts(self) -> &'static Facts {
        match self {
            Self::A100Of40 => &Facts {
                product: "NVIDIA A100-SXM4-40GB", memory_mib: 40960, architecture: "Ampere", compute: 8,
                profiles: [
                    ("1g.5gb", [4864, 14, 1, 0, 0, 0, 0]),
                    ("1g.5gb+me", [4864, 14, 1, 1, 0, 1, 1]),
                    ("1g.10gb", [9856, 14, 1, 1, 0, 0, 0]),
                    ("2g.10gb", [9856, 28, 2, 1, 0, 0, 0]),
                    ("3g.20gb", [19968, 42, 3, 2, 0, 0, 0]),
                    ("4g.20gb", [19968, 56, 4, 2, 0, 0, 0]),
                    ("7g.40gb", [40192, 98, 7, 5, 0, 1, 1]),
                ],
            },
            Self::A100Of80 => &Facts {
                product: "NVIDIA A100-SXM4-80GB", memory_mib: 81920, architecture: "Ampere", compute: 8,
                profiles: [
                    // NVIDIA's mock gives it a decoder, but seven fit on a GPU that has five.
                    ("1g.10gb", [9856, 14, 1, 0, 0, 0, 0]),
                    ("1g.10gb+me", [9856, 14, 1, 1, 0, 1, 1]),
                    ("1g.20gb", [19968, 14, 1, 1, 0, 0, 0]),
                    ("2g.20gb", [19968, 28, 2, 1, 0, 0, 0]),
                    ("3g.40gb", [40192, 42, 3, 2, 0, 0, 0]),
                    ("4g.40gb", [40192, 56, 4, 2, 0, 0, 0]),
                    ("7g.80gb", [80384, 98, 7, 5, 0, 1, 1]),
                ],
            },
            Self::H100 => &Facts {
                product: "NVIDIA H100 80GB HBM3", memory_mib: 81559, architecture: "Hopper", compute: 9,
                profiles: [
                    ("1g.10gb", [9984, 16, 1, 1, 0, 1, 0]),
                    ("1g.10gb+me", [9984, 16, 1, 1, 0, 1, 1]),
                    ("1g.20gb", [20096, 26, 1, 1, 0, 1, 0]),
                    ("2g.20gb", [20096, 32, 2, 2, 0, 2, 0]),
                    ("3g.40gb", [40448, 60, 3, 3, 0, 3, 0]),
                    ("4g.40gb", [40448, 64, 4, 4, 0, 4, 0]),
                    ("7g.80gb", [81152, 132, 8, 7, 0, 7, 1]),
                ],
            },
        }
    }

    /// From the smallest to the whole GPU.
    pub fn profiles(self) -> [Profile; 7] {
        std::array::from_fn(|row| {
            let (name, amounts) = self.facts().profiles[row];
            let (id, compute_slices, memory_slices, starts) = SHAPES[row];
            Profile {
                name,
                id,
                compute_slices,
                memory_slices,
                starts,
                amounts,
            }
        })
    }

    /// Puts partitions of these profiles on one GPU, and gives each with its start, in that order.
    pub fn place(self, names: &[String]) -> Result<Vec<(Profile, u32)>, String> {
        let profiles = self.profiles();
        let known = profiles.map(|it| it.name);
        let find = |name: &String| {
            let found = profiles.into_iter().find(|it| it.name == name);
            found.ok_or_else(|| {
                format!(
                    "this model has no profile {}; {}",
                    quoted(name),
                    suggestion(name, &known)
                )
            })
        };
        let wanted = names.iter().map(find).collect::<Result<Vec<_>, _>>()?;
        let [.., whole] = profiles;
        let total = |part: usize| wanted.iter().map(|it| it.amounts[part]).sum::<u32>();
        let has_enough = (0..PARTS.len()).all(|part| total(part) <= whole.amounts[part]);
        let mut placed = has_enough.then(|| fit(&wanted, 0)).flatten().ok_or(
            "these do not fit on one GPU, which has 7 compute slices, 8 memory slices and one +me",
        )?;
        placed.sort_by_key(|(_, start)| *start);
        Ok(placed)
    }
}

/// `taken` has a bit for each memory slice.
fn fit(wanted: &[Profile], taken: u32) -> Option<Vec<(Profile, u32)>> {
    let Some((first, rest)) = wanted.split_first() else {
        return Some(Vec::new());
    };
    first.starts.iter().find_map(|&start| {
        let covered = ((1 << first.memory_slices) - 1) << start;
        let mut placed = (covered & taken == 0).then(|| fit(rest, taken | covered))??;
        placed.push((*first, start));
        Some(placed)
    })
}
