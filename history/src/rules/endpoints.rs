//! A Service leads to its pods, and to no others.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::json::Json;
use crate::object::Object;
use crate::object::key_in;
use crate::placement::has_labels;
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "endpoints-match-pods",
        says: "A Service's Endpoints have its live pods, each as ready or not as the pod is, and no others.",
        exceptions: &[
            "`publishNotReadyAddresses`",
            "a Service with no selector",
            "a named port that the pod lacks",
            "more than 1,000 addresses",
        ],
        needs: &["Service", "Endpoints", "Pod"],
        by: By::Controller(&["endpoint", "endpoints-controller"]),
        look: Look::Settled(15, wrong_endpoints),
    },
    Rule {
        name: "endpoint-slices-match-pods",
        says: "A Service's EndpointSlices have its live pods, each as ready or not as the pod is, and no others but deleted ones.",
        exceptions: &[
            "`publishNotReadyAddresses`",
            "a Service with no selector",
            "a named port that the pod lacks",
            "a slice that another controller manages",
            "an address in two slices",
            "a pod whose Node has gone",
        ],
        needs: &["Service", "EndpointSlice", "Pod", "Node"],
        by: By::Controller(&["endpointslice", "endpointslice-controller"]),
        look: Look::Settled(15, wrong_slices),
    },
];

/// Whether each pod is listed as ready, by its name and address. One that is listed both ways has both.
type Listed<'a> = BTreeMap<(&'a str, &'a str), Vec<bool>>;

fn wrong_endpoints(state: &State, service: &Object) -> Option<Violation> {
    let endpoints = state.get("Endpoints", &service.key)?;
    let mut listed = Listed::new();
    for subset in endpoints.list("subsets") {
        for (list, is_ready) in [("addresses", true), ("notReadyAddresses", false)] {
            let addresses = subset.list(list).iter();
            addresses.for_each(|it| {
                listed
                    .entry((it.text("targetRef.name"), it.text("ip")))
                    .or_default()
                    .push(is_ready)
            });
        }
    }
    let is_cut =
        endpoints.at("metadata.annotations")["endpoints.kubernetes.io/over-capacity"].is_string();
    compare(state, service, endpoints, &listed, |_| is_cut)
}

fn wrong_slices(state: &State, service: &Object) -> Option<Violation> {
    let slices = state.members(&format!("endpoints of {}", service.key));
    let slices = slices.filter(|it| {
        it.labels()["endpointslice.kubernetes.io/managed-by"] == "endpointslice-controller.k8s.io"
    });
    let mut listed = Listed::new();
    for endpoint in slices.clone().flat_map(|it| it.list("endpoints")) {
        let key = (
            endpoint.text("targetRef.name"),
            endpoint["addresses"][0].as_str().unwrap_or_default(),
        );
        listed
            .entry(key)
            .or_default()
            .push(*endpoint.at("conditions.ready") != false);
    }
    compare(
        state,
        service,
        slices.max_by_key(|it| it.changed)?,
        &listed,
        |pod| state.get("Node", pod.node()).is_none(),
    )
}

/// The oldest difference between what `holder` lists and the Service's pods. Some pods `may_differ`.
fn compare(
    state: &State,
    service: &Object,
    holder: &Object,
    listed: &Listed,
    may_differ: impl Fn(&Object) -> bool,
) -> Option<Violation> {
    let (selector, namespace) = (service.at("spec.selector"), service.namespace());
    if selector.is_null() || service.text("spec.type") == "ExternalName" || service.is_deleting() {
        return None;
    }
    let takes_all = service.is("spec.publishNotReadyAddresses");
    let is_member = |pod: &Object| {
        has_labels(selector, pod.labels()) && !pod.is_terminal() && pod.has("status.podIP")
    };
    let is_ready = |pod: &Object| takes_all || pod.is_ready() && !pod.is_deleting();
    let about = |pod: &Object, what: &str| {
        holder
            .violates(format!("it {what}"))
            .with(pod)
            .since(service.spec_changed)
    };
    let stale = listed.iter().filter_map(|((name, address), shown)| {
        let key = key_in(namespace, name);
        match state.get("Pod", &key) {
            None => Some(
                holder
                    .violates(format!("it lists {name}, which has gone"))
                    .since(*state.gone.get(&format!("Pod {key}"))?),
            ),
            Some(pod) if may_differ(pod) => None,
            Some(pod) if !is_member(pod) || pod.text("status.podIP") != *address => Some(about(
                pod,
                &format!("lists {address}, at which the pod no longer serves"),
            )),
            Some(pod) => (!shown.contains(&is_ready(pod))).then(|| {
                about(
                    pod,
                    if is_ready(pod) {
                        "lists the pod as not ready"
                    } else {
                        "lists the pod as ready"
                    },
                )
            }),
        }
    });
    let has_port = |pod: &Object, port: &Value| {
        let mut own = pod
            .list("spec.containers")
            .iter()
            .flat_map(|it| it.list("ports"));
        !port["targetPort"].is_string() || own.any(|it| it["name"] == port["targetPort"])
    };
    let pods = state.members(&state.narrowest(namespace, selector));
    let due = pods.filter(|it| {
        is_member(it)
            && !it.is_deleting()
            && !may_differ(it)
            && service
                .list("spec.ports")
                .iter()
                .all(|port| has_port(it, port))
    });
    let missing = due.filter(|it| !listed.contains_key(&(it.name(), it.text("status.podIP"))));
    let differences = stale.chain(missing.map(|pod| about(pod, "lacks the pod")));
    differences.min_by_key(|it| it.since)
}
