//! A fleet's `controlPlane`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use super::kubelet::FeatureGate;
use crate::arguments::{Argument, FilePath, Takes, report_splits};
use crate::schema::{Map, rule};
use crate::{Field, Object, Version};

/// The oldest minor version whose control plane `up` can start.
const OLDEST: u32 = 18;

/// The control plane that `up` starts.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema
)]
#[serde(rename_all = "camelCase", default)]
#[schemars(transform = rule(Self::check))]
pub struct ControlPlane {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kubernetes: Option<Version>,
    /// For every component, and for the kubelets unless their pool says otherwise.
    #[schemars(with = "Map<FeatureGate, bool>")]
    pub feature_gates: BTreeMap<String, bool>,
    pub etcd: ComponentSettings,
    pub api_server: ComponentSettings,
    pub scheduler: ComponentSettings,
    pub controller_manager: ComponentSettings,
}

/// Changes to one component. A relative path starts from the file's folder.
#[derive(
    Clone,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    JsonSchema
)]
#[serde(default)]
#[schemars(transform = rule(Self::check))]
pub struct ComponentSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<FilePath>")]
    pub binary: Option<PathBuf>,
    /// Added after fauxlet's own flags, which they override.
    #[schemars(with = "Vec<Argument>")]
    pub args: Vec<String>,
    /// A KubeSchedulerConfiguration; for the scheduler only.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<FilePath>")]
    pub config: Option<PathBuf>,
    /// Leads its requests through a gate, for faults on them; for the scheduler and the controller manager only.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub gate: bool,
}

/// A process of the control plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema, IntoStaticStr, VariantArray)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Component {
    Etcd,
    ApiServer,
    Scheduler,
    ControllerManager,
}

impl Component {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

impl ControlPlane {
    /// The components that are clients of the API server.
    pub fn clients_mut(&mut self) -> [(Component, &mut ComponentSettings); 2] {
        [
            (Component::Scheduler, &mut self.scheduler),
            (Component::ControllerManager, &mut self.controller_manager),
        ]
    }

    fn check(&mut self, plane: &Object) {
        if let Some((version, field)) = self.kubernetes.zip(plane.get("kubernetes"))
            && version.minor < OLDEST
        {
            field.report(format!("{version} is too old; use 1.{OLDEST} or later"));
        }
        for other in Component::VARIANTS
            .iter()
            .filter(|it| **it != Component::Scheduler)
        {
            if let Some(settings) = plane.with(other.name(), Field::open_object) {
                settings.forbid(
                    &["config"],
                    "only the scheduler has a configuration file; use args",
                );
                if *other != Component::ControllerManager {
                    settings.forbid(&["gate"], "only a client of the API server has a gate");
                }
            }
        }
    }
}

impl ComponentSettings {
    fn check(&mut self, settings: &Object) {
        let takes = if settings.has("binary") {
            Takes::Anything
        } else {
            Takes::OnlyFlags
        };
        settings
            .get("args")
            .inspect(|args| report_splits(args, Some(takes)));
    }
}
