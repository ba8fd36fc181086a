//! A pool's `gpus`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::gpu_models::{GpuModel, Profile};
use crate::Object;
use crate::limits::MAX_GPUS;
use crate::schema::{OneOrMore, rule};

const MAX_REPLICAS: u32 = 40;
const DYNAMIC: &str = "dynamic";

/// The GPUs of each node, with what NVIDIA's software publishes of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(transform = rule(Self::check))]
pub struct Gpus {
    pub model: GpuModel,
    #[serde(default = "eight")]
    #[schemars(range(min = 1, max = MAX_GPUS))]
    pub count: u32,
    #[serde(default)]
    pub api: GpuApi,
    /// RDMA NICs, spread over the GPUs' PCIe roots.
    #[serde(default)]
    #[schemars(range(max = MAX_GPUS))]
    pub nics: u32,
    /// The MIG profiles that each GPU is cut into, or `dynamic` for the scheduler to cut them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(with = "OneOrMore<String>")]
    pub mig: Vec<String>,
    /// How the device plugin offers partitions. Default: `single` if all are alike, else `mixed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mig_strategy: Option<MigStrategy>,
    /// The device plugin offers each GPU or partition so many times.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 2, max = MAX_REPLICAS))]
    pub time_slicing: Option<u32>,
    /// Whether their plugins are back before a starting kubelet admits its pods.
    #[serde(default)]
    pub starts_first: bool,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema
)]
#[serde(rename_all = "kebab-case")]
pub enum GpuApi {
    #[default]
    DevicePlugin,
    Dra,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MigStrategy {
    Single,
    Mixed,
}

fn eight() -> u32 {
    8
}

impl Gpus {
    /// So many whole GPUs.
    pub fn new(model: GpuModel, count: u32, api: GpuApi) -> Self {
        Self {
            model,
            count,
            api,
            nics: 0,
            mig: Vec::new(),
            mig_strategy: None,
            time_slicing: None,
            starts_first: false,
        }
    }

    pub fn is_dynamic(&self) -> bool {
        self.mig == [DYNAMIC]
    }

    /// The partitions that each GPU has from the start.
    pub(super) fn layout(&self) -> Vec<(Profile, u32)> {
        self.model.place(&self.mig).unwrap_or_default()
    }

    pub(super) fn is_mixed(&self) -> bool {
        self.mig_strategy
            .map_or(!self.is_uniform(), |it| it == MigStrategy::Mixed)
    }

    fn is_uniform(&self) -> bool {
        self.mig.windows(2).all(|pair| pair[0] == pair[1])
    }

    fn check(&mut self, gpus: &Object) {
        match self.api {
            GpuApi::Dra => gpus.forbid(
                &["migStrategy", "timeSlicing"],
                "is the device plugin's; under DRA, pods share a GPU through one claim",
            ),
            _ if self.is_dynamic() && gpus.is_sound("api") => gpus.report(
                "mig",
                "only a DRA driver can offer partitions that are not made yet; add `api: dra`",
            ),
            _ if !gpus.has("mig") => gpus.forbid(&["migStrategy"], "needs the profiles in `mig`"),
            _ if !self.is_mixed() && !self.is_uniform() => gpus.report(
                "migStrategy",
                "single takes partitions of one profile; write mixed",
            ),
            _ => {}
        }
        if let Some(Err(why)) = (!self.is_dynamic()).then(|| self.model.place(&self.mig)) {
            gpus.report("mig", why);
        }
    }
}
