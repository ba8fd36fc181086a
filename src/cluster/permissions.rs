//! Everything that fauxlet does in a cluster, and the check that it may.

use futures::future::try_join_all;
use serde_json::{Value, json};

use super::call::{self, ACCESS_REVIEWS, Resource, parse};
use super::{Class, Cluster, Error, lease};

/// The parts of fauxlet that are in use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Needs {
    /// Slices are watched and wiped, and drivers publish them. Ignored where DRA is not served.
    pub dra: bool,
    /// Nodes are created and removed, and not only adopted.
    pub create_nodes: bool,
    /// An edit of the fleet file has changed the taints or the provider ID of Nodes that exist.
    pub edit_nodes: bool,
    /// The callers of the kubelet API are checked.
    pub kubelet_api: bool,
    /// Mirror pods are created.
    pub static_pods: bool,
    /// CSI drivers register, and the built-in one keeps volumes.
    pub volumes: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum When {
    Always,
    CreatingNodes,
    EditingNodes,
    Dra,
    KubeletApi,
    StaticPods,
    Volumes,
    /// For the few scripts that look at Services or annotations. A start does not insist on it.
    Scripts,
}

struct Rule {
    when: When,
    resource: Resource,
    subresource: &'static str,
    verbs: &'static [&'static str],
}

const RULES: &[Rule] = {
    use When::{
        Always, CreatingNodes, Dra, EditingNodes, KubeletApi, Scripts, StaticPods, Volumes,
    };
    &[
        Rule::new(Always, call::NODES, &["get", "list", "watch"]),
        Rule::new(Always, call::NODES, &["patch"]).of_status(),
        Rule::new(CreatingNodes, call::NODES, &["create", "delete"]),
        Rule::new(EditingNodes, call::NODES, &["patch"]),
        Rule::new(
            Always,
            call::LEASES,
            &["get", "list", "create", "update", "delete"],
        ),
        Rule::new(Always, call::CSI_NODES, &["get", "create", "delete"]),
        Rule::new(Always, call::PODS, &["list", "watch", "delete"]),
        Rule::new(Always, call::PODS, &["patch"]).of_status(),
        Rule::new(Always, call::EVENTS, &["create", "patch"]),
        Rule::new(Always, call::CONFIG_MAPS, &["get"]),
        Rule::new(Always, call::SECRETS, &["get"]),
        Rule::new(Always, call::VOLUME_CLAIMS, &["get"]),
        Rule::new(Always, call::VOLUMES, &["get"]),
        Rule::new(Always, call::CSI_DRIVERS, &["get"]),
        Rule::new(Scripts, call::PODS, &["get"]),
        Rule::new(Scripts, call::SERVICES, &["list"]),
        Rule::new(StaticPods, call::PODS, &["create"]),
        Rule::new(Volumes, call::CSI_NODES, &["patch"]),
        Rule::new(Volumes, call::VOLUME_CLAIMS, &["list", "watch", "patch"]),
        Rule::new(Volumes, call::VOLUME_CLAIMS, &["patch"]).of_status(),
        Rule::new(
            Volumes,
            call::VOLUMES,
            &["list", "watch", "create", "patch", "delete"],
        ),
        Rule::new(
            Volumes,
            call::ATTACHMENTS,
            &["get", "list", "watch", "patch", "delete"],
        ),
        Rule::new(Volumes, call::ATTACHMENTS, &["patch"]).of_status(),
        Rule::new(
            Volumes,
            call::STORAGE_CLASSES,
            &["get", "list", "watch", "create", "patch", "delete"],
        ),
        Rule::new(Dra, call::CLAIMS, &["get"]),
        Rule::new(
            Dra,
            call::SLICES,
            &["get", "list", "watch", "create", "update"],
        ),
        Rule::new(Dra, call::SLICES, &["delete", "deletecollection"]),
        Rule::new(
            Dra,
            call::DEVICE_CLASSES,
            &["get", "list", "create", "patch", "delete"],
        ),
        Rule::new(KubeletApi, call::TOKEN_REVIEWS, &["create"]),
        Rule::new(KubeletApi, call::SUBJECT_REVIEWS, &["create"]),
    ]
};

/// What an administrator has. It spares the other questions.
const EVERYTHING: Rule = Rule::new(
    When::Always,
    Resource {
        group: "*",
        plural: "*",
    },
    &["*"],
);

impl Rule {
    const fn new(when: When, resource: Resource, verbs: &'static [&'static str]) -> Self {
        Self {
            when,
            resource,
            subresource: "",
            verbs,
        }
    }

    const fn of_status(self) -> Self {
        Self {
            subresource: "status",
            ..self
        }
    }

    /// Empty for all namespaces.
    fn namespace(&self) -> &'static str {
        match self.resource {
            call::LEASES => lease::NAMESPACE,
            _ => "",
        }
    }

    /// As `get, create leases.coordination.k8s.io in kube-node-lease`.
    fn describe(&self, verbs: &[&str]) -> String {
        let mut text = format!("{} {}", verbs.join(", "), self.resource.plural);
        let parts = [
            (".", self.resource.group),
            ("/", self.subresource),
            (" in ", self.namespace()),
        ];
        for (joint, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
            text.extend([joint, part]);
        }
        text
    }
}

impl Cluster {
    /// Fails with the name of every permission that is missing.
    pub async fn check_permissions(&self, needs: Needs) -> Result<(), Error> {
        if self.missing(&EVERYTHING).await?.is_none() {
            return Ok(());
        }
        let rules = RULES.iter().filter(|rule| match rule.when {
            When::Always => true,
            When::CreatingNodes => needs.create_nodes,
            When::EditingNodes => needs.edit_nodes,
            When::Dra => needs.dra && self.has_dra(),
            When::KubeletApi => needs.kubelet_api,
            When::StaticPods => needs.static_pods,
            When::Volumes => needs.volumes,
            When::Scripts => false,
        });
        let checks: Vec<_> = rules.map(|rule| self.missing(rule)).collect();
        let missing: Vec<_> = try_join_all(checks).await?.into_iter().flatten().collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::Permissions(missing))
    }

    pub(super) async fn may_list(&self, resource: Resource) -> Result<bool, Error> {
        Ok(self
            .missing(&Rule::new(When::Always, resource, &["list"]))
            .await?
            .is_none())
    }

    /// Describes the part of a rule that is not granted.
    async fn missing(&self, rule: &Rule) -> Result<Option<String>, Error> {
        let mut denied = Vec::new();
        for verb in rule.verbs {
            let review = json!({"spec": {"resourceAttributes": {
                "verb": verb,
                "group": rule.resource.group,
                "resource": rule.resource.plural,
                "subresource": rule.subresource,
                "namespace": rule.namespace(),
            }}});
            let ask = ACCESS_REVIEWS.all().post(review.to_string());
            let answer = self.shared.writer.send(Class::Node, ask).await;
            let answer = answer.and_then(|body| parse::<Value>(&body));
            if answer.map_err(Error::during("check permissions"))?["status"]["allowed"] != true {
                denied.push(*verb);
            }
        }
        Ok((!denied.is_empty()).then(|| rule.describe(&denied)))
    }
}

/// The table as the rules of a ClusterRole.
#[cfg(test)]
pub(super) fn rbac_rules() -> Vec<Value> {
    let rbac = |rule: &Rule| {
        let resource = format!("{}/{}", rule.resource.plural, rule.subresource);
        json!({
            "apiGroups": [rule.resource.group],
            "resources": [resource.trim_end_matches('/')],
            "verbs": rule.verbs,
        })
    };
    RULES.iter().map(rbac).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use k8s_openapi::api::rbac::v1::PolicyRule;

    use super::*;

    /// Each as `SCOPE GROUP RESOURCE VERB`.
    fn grants(scope: &str, rule: &PolicyRule) -> Vec<String> {
        let mut grants = Vec::new();
        for group in rule.api_groups.iter().flatten() {
            for resource in rule.resources.iter().flatten() {
                let grant = |verb| format!("{scope} {group} {resource} {verb}");
                grants.extend(rule.verbs.iter().map(grant));
            }
        }
        grants
    }

    #[test]
    fn the_chart_grants_the_table_and_no_more() {
        let chart = include_str!("../../deploy/chart/rules.yaml");
        let chart: BTreeMap<String, Vec<PolicyRule>> = serde_saphyr::from_str(chart).unwrap();
        let (mut granted, mut needed) = (BTreeSet::new(), BTreeSet::new());
        for (scope, rules) in &chart {
            granted.extend(rules.iter().flat_map(|rule| grants(scope, rule)));
        }
        for (rule, rbac) in RULES.iter().zip(rbac_rules()) {
            let scope = Some(rule.namespace()).filter(|name| !name.is_empty());
            let scope = scope.or((rule.when == When::KubeletApi).then_some("kubeletApi"));
            let scope = scope.or((rule.when == When::StaticPods).then_some("staticPods"));
            let scope = scope.or((rule.when == When::Volumes).then_some("volumes"));
            let rbac = serde_json::from_value(rbac).unwrap();
            needed.extend(grants(scope.unwrap_or("cluster"), &rbac));
        }
        assert_eq!(granted, needed, "see deploy/chart/rules.yaml");
    }
}
