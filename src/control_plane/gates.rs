//! What the user's feature gates ask of the API server. A component whose gate is on waits for
//! ever for an API that is off, and Kubernetes does not tie the two together.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use fauxlet_formats::{ComponentSettings, ControlPlane};

use super::flags;

/// A gate, the minor versions in which it needs an API that is off by default, and that API. They
/// are those of the informers that each release starts, and of its `pkg/registry/*/rest`.
#[rustfmt::skip]
const NEEDS: &[(&str, RangeInclusive<u32>, &str)] = &[
    ("APIPriorityAndFairness", 18..=19, "flowcontrol.apiserver.k8s.io/v1alpha1"),
    ("APISelfSubjectReview", 26..=26, "authentication.k8s.io/v1alpha1"),
    ("APISelfSubjectReview", 27..=27, "authentication.k8s.io/v1beta1"),
    ("CSIStorageCapacity", 19..=20, "storage.k8s.io/v1alpha1"),
    ("ClusterTrustBundle", 27..=32, "certificates.k8s.io/v1alpha1"),
    ("ClusterTrustBundle", 33..=36, "certificates.k8s.io/v1beta1"),
    ("CompositePodGroup", 37..=37, "scheduling.k8s.io/v1alpha3"),
    ("CoordinatedLeaderElection", 31..=31, "coordination.k8s.io/v1alpha1"),
    ("CoordinatedLeaderElection", 32..=32, "coordination.k8s.io/v1alpha2"),
    ("CoordinatedLeaderElection", 33..=37, "coordination.k8s.io/v1beta1"),
    ("DRADeviceTaintRules", 35..=35, "resource.k8s.io/v1alpha3"),
    ("DRADeviceTaintRules", 36..=36, "resource.k8s.io/v1beta2"),
    ("DRADeviceTaints", 33..=34, "resource.k8s.io/v1alpha3"),
    ("DRAResourcePoolStatus", 36..=37, "resource.k8s.io/v1alpha3"),
    ("DynamicResourceAllocation", 26..=26, "resource.k8s.io/v1alpha1"),
    ("DynamicResourceAllocation", 27..=30, "resource.k8s.io/v1alpha2"),
    ("DynamicResourceAllocation", 31..=31, "resource.k8s.io/v1alpha3"),
    ("DynamicResourceAllocation", 32..=33, "resource.k8s.io/v1beta1"),
    ("EvictionRequestAPI", 37..=37, "lifecycle.k8s.io/v1alpha1"),
    ("GenericWorkload", 35..=35, "scheduling.k8s.io/v1alpha1"),
    ("GenericWorkload", 36..=36, "scheduling.k8s.io/v1alpha2"),
    ("GenericWorkload", 37..=37, "scheduling.k8s.io/v1beta1"),
    ("MultiCIDRRangeAllocator", 25..=28, "networking.k8s.io/v1alpha1"),
    ("MultiCIDRServiceAllocator", 27..=30, "networking.k8s.io/v1alpha1"),
    ("MultiCIDRServiceAllocator", 31..=32, "networking.k8s.io/v1beta1"),
    ("MutatingAdmissionPolicy", 32..=33, "admissionregistration.k8s.io/v1alpha1"),
    ("MutatingAdmissionPolicy", 34..=35, "admissionregistration.k8s.io/v1beta1"),
    ("PodCertificateRequest", 34..=34, "certificates.k8s.io/v1alpha1"),
    ("PodCertificateRequest", 35..=36, "certificates.k8s.io/v1beta1"),
    ("StorageVersionAPI", 20..=37, "internal.apiserver.k8s.io/v1alpha1"),
    ("StorageVersionMigrator", 30..=34, "storagemigration.k8s.io/v1alpha1"),
    ("StorageVersionMigrator", 35..=36, "storagemigration.k8s.io/v1beta1"),
    ("ValidatingAdmissionPolicy", 26..=27, "admissionregistration.k8s.io/v1alpha1"),
    ("ValidatingAdmissionPolicy", 28..=29, "admissionregistration.k8s.io/v1beta1"),
    ("VolumeAttributesClass", 29..=30, "storage.k8s.io/v1alpha1"),
    ("VolumeAttributesClass", 31..=33, "storage.k8s.io/v1beta1"),
];

/// The APIs that the gates of any component need.
pub fn apis(settings: &ControlPlane, minor: u32) -> BTreeSet<&'static str> {
    let components = [
        &settings.api_server,
        &settings.scheduler,
        &settings.controller_manager,
    ];
    let is_needed = |gate: &str, api: &str| {
        // A gate is as mature as the API that it needs.
        let stage = if api.contains("alpha") {
            "AllAlpha"
        } else {
            "AllBeta"
        };
        components.into_iter().any(|component| {
            let value = |gate| value(settings, component, gate);
            value(gate).or(value(stage)) == Some(true)
        })
    };
    let needed = NEEDS
        .iter()
        .filter(|(gate, minors, api)| minors.contains(&minor) && is_needed(gate, api));
    needed.map(|(.., api)| *api).collect()
}

/// What the user has set a gate to for one component.
fn value(settings: &ControlPlane, component: &ComponentSettings, gate: &str) -> Option<bool> {
    let pairs = flags::values_of(&component.args, flags::GATES).flat_map(|list| list.split(','));
    let in_args = pairs.rev().find_map(|pair| {
        let (name, value) = pair.split_once('=')?;
        // As Go reads a boolean.
        let is_on = ["1", "t", "true"].contains(&value.trim().to_lowercase().as_str());
        (name.trim().trim_start_matches(flags::GATE_PREFIX) == gate).then_some(is_on)
    });
    in_args.or(settings.feature_gates.get(gate).copied())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn needed(minor: u32, gates: &[(&str, bool)], scheduler: &str) -> Vec<&'static str> {
        let mut settings = ControlPlane::default();
        let gates = gates.iter().map(|&(name, on)| (name.to_owned(), on));
        settings.feature_gates.extend(gates);
        settings.scheduler.args = scheduler.split(' ').map(String::from).collect();
        Vec::from_iter(apis(&settings, minor))
    }

    #[test]
    fn a_gate_needs_the_api_of_its_version() {
        let gate = [("DynamicResourceAllocation", true)];
        assert_eq!(needed(29, &gate, ""), ["resource.k8s.io/v1alpha2"]);
        assert_eq!(needed(33, &gate, ""), ["resource.k8s.io/v1beta1"]);
        assert!(needed(34, &gate, "").is_empty());
        assert!(needed(29, &[(gate[0].0, false)], "").is_empty());
    }

    #[test]
    fn gates_count_in_every_form() {
        for args in [
            "--feature-gates=A=false,DRADeviceTaints=true --feature-gates=B=true",
            "--feature-gates kube:DRADeviceTaints=1",
        ] {
            assert_eq!(needed(34, &[], args), ["resource.k8s.io/v1alpha3"]);
        }
        let undone = "--feature-gates=DRADeviceTaints=true --feature-gates=DRADeviceTaints=false";
        assert!(needed(34, &[], undone).is_empty());
        let all = [("AllBeta", true), ("ClusterTrustBundle", false)];
        let apis = [
            "admissionregistration.k8s.io/v1beta1",
            "coordination.k8s.io/v1beta1",
        ];
        assert_eq!(needed(34, &all, ""), apis);
    }
}
