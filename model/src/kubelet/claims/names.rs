//! Which ResourceClaims a pod and its containers mean.

use fauxlet_formats::{Quirk, Quirks};

use crate::api::{Container, ExtendedClaimStatus, Pod, PodClaim};

/// A container's use of a claim.
#[derive(Clone, Copy)]
pub struct Use<'a> {
    /// The name of the ResourceClaim.
    pub claim: &'a str,
    /// What the pod calls it; unset for the one behind its extended resources.
    pub alias: Option<&'a str>,
    /// Empty for all of its requests.
    pub request: &'a str,
}

/// A claim to prepare.
pub struct Needed<'a> {
    pub name: &'a str,
    /// Whether it was made for this pod, which must then own it.
    pub is_own: bool,
}

/// Unset if the claim was found not to be needed.
fn resolve<'a>(pod: &'a Pod, claim: &'a PodClaim) -> Result<Option<Needed<'a>>, String> {
    if let Some(name) = &claim.resource_claim_name {
        return Ok(Some(Needed {
            name,
            is_own: false,
        }));
    }
    let status = pod
        .status
        .resource_claim_statuses
        .iter()
        .find(|status| status.name == claim.name);
    let status = status
        .ok_or_else(|| format!("pod {:?}: ResourceClaim not created yet", pod.full_name()))?;
    Ok(status
        .resource_claim_name
        .as_deref()
        .map(|name| Needed { name, is_own: true }))
}

fn extended(quirks: Quirks, pod: &Pod) -> Option<&ExtendedClaimStatus> {
    pod.status
        .extended_resource_claim_status
        .as_deref()
        .filter(|_| quirks.has(Quirk::DraExtendedResource))
}

pub fn needed(quirks: Quirks, pod: &Pod) -> Result<Vec<Needed<'_>>, String> {
    let is_used = |claim: &&PodClaim| {
        let mut uses = pod
            .init_and_ordinary()
            .flat_map(|container| &container.resources.claims);
        !quirks.has(Quirk::DraSkipsUnusedClaims) || uses.any(|used| used.name == claim.name)
    };
    let listed = pod
        .spec
        .resource_claims
        .iter()
        .filter(is_used)
        .filter_map(|claim| resolve(pod, claim).transpose());
    let implied = extended(quirks, pod).map(|status| {
        Ok(Needed {
            name: &status.resource_claim_name,
            is_own: false,
        })
    });
    listed.chain(implied).collect()
}

pub fn uses<'a>(quirks: Quirks, pod: &'a Pod, container: &'a Container) -> Vec<Use<'a>> {
    let listed = pod.spec.resource_claims.iter().flat_map(|claim| {
        let name = resolve(pod, claim).ok().flatten().map(|needed| needed.name);
        let uses = container
            .resources
            .claims
            .iter()
            .filter(|used| used.name == claim.name);
        uses.filter_map(move |used| {
            Some(Use {
                claim: name?,
                alias: Some(&used.name),
                request: &used.request,
            })
        })
    });
    let implied = extended(quirks, pod).into_iter().flat_map(|status| {
        let is_asked = |resource: &String| {
            container
                .resources
                .requests
                .get(resource)
                .is_some_and(|amount| !amount.is_zero())
        };
        let mappings = status.request_mappings.iter().filter(move |one| {
            one.container_name == container.name && is_asked(&one.resource_name)
        });
        mappings.map(|one| Use {
            claim: &status.resource_claim_name,
            alias: None,
            request: &one.request_name,
        })
    });
    listed.chain(implied).collect()
}

/// Whether admission knows that a claim stands behind this extended resource of the container.
pub fn is_backed_by_claim(
    quirks: Quirks,
    pod: &Pod,
    container: &Container,
    resource: &str,
) -> bool {
    let mut mappings = extended(quirks, pod)
        .into_iter()
        .flat_map(|status| &status.request_mappings);
    !quirks.has(Quirk::DraExtendedZeroRejected)
        && mappings.any(|one| one.container_name == container.name && one.resource_name == resource)
}
