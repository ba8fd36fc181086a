//! Pods get a node that has room for them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::json::Json;
use crate::object::Amounts;
use crate::object::Object;
use crate::placement::{allows, barring, is_about, pod_terms};
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "pods-get-scheduled",
        says: "A pod that fits a Ready node does not stay unbound.",
        exceptions: &[
            "a scheduling gate",
            "another scheduler",
            "a scheduler or configuration of yours",
            "room that is held for a nominated pod",
            "a required pod affinity that no node meets",
            "spread constraints, volumes, claims or host ports",
            "a cluster of others",
        ],
        needs: &["Pod", "Node"],
        by: By::Scheduler,
        look: Look::SettledAll(20, unbound_pods),
    },
    Rule {
        name: "bindings-fit",
        says: "The scheduler binds a pod only where its requests fit.",
        exceptions: &[
            "a pod that came with its nodeName",
            "another scheduler's pod has just been bound",
            "allocatable has just shrunk",
            "a pod has just been resized",
            "pods that have ended",
        ],
        needs: &["Pod", "Node"],
        by: By::Scheduler,
        look: Look::Change(overbooking),
    },
    Rule {
        name: "bound-pods-are-admitted",
        says: "A node does not reject for lack of room a pod that the scheduler has bound.",
        exceptions: &[
            "a pod that came with its nodeName",
            "a fault or a restart of the node",
            "the Node has just changed",
            "a pod that was deleted by force still ran",
        ],
        needs: &["Pod", "Node"],
        by: By::Scheduler,
        look: Look::Change(rejection),
    },
];

fn is_for_default_scheduler(pod: &Object) -> bool {
    ["", "default-scheduler"].contains(&pod.text("spec.schedulerName"))
}

/// Whether all that decides where it may go is reckoned here.
fn is_plain(pod: &Object) -> bool {
    let has_port = |it: &Value| it.list("ports").iter().any(|port| port.has("hostPort"));
    let terms = ["podAffinity", "podAntiAffinity"].map(|sort| pod_terms(pod, sort));
    ["schedulingGates", "resourceClaims"]
        .iter()
        .all(|it| pod.at("spec").list(it).is_empty())
        && pod
            .list("spec.topologySpreadConstraints")
            .iter()
            .all(|it| it["whenUnsatisfiable"] != "DoNotSchedule")
        && !pod.has_storage()
        && !pod
            .list("spec.containers")
            .iter()
            .chain(pod.list("spec.initContainers"))
            .any(has_port)
        && terms
            .into_iter()
            .flatten()
            .all(|it| it.entries("namespaceSelector").next().is_none())
}

fn room<'a>(node: &Object, pods: impl Iterator<Item = &'a Object>) -> Amounts {
    let mut room = Amounts::from_iter(
        node.entries("status.allocatable")
            .map(|(name, it)| (name.clone(), it.amount())),
    );
    for (name, amount) in pods
        .filter(|it| !it.is_terminal())
        .flat_map(Object::requests)
    {
        room.get_mut(name)
            .into_iter()
            .for_each(|left| *left -= *amount);
    }
    room
}

fn unbound_pods(state: &State) -> Vec<Violation> {
    let waiting = state
        .members("pods on ")
        .filter(|it| it.is_active() && is_for_default_scheduler(it) && is_plain(it));
    if !state.start.is_whole || state.start.has_own_scheduler || waiting.clone().next().is_none() {
        return Vec::new();
    }
    let promised = BTreeSet::from_iter(
        state
            .members("pods on ")
            .map(|it| it.text("status.nominatedNodeName")),
    );
    let open = state.all("Node").filter(|it| {
        it.is_ready() && !it.is("spec.unschedulable") && !promised.contains(it.name())
    });
    let rooms = Vec::from_iter(open.map(|it| {
        (
            it,
            room(it, state.members(&format!("pods on {}", it.name()))),
        )
    }));
    let placed = Vec::from_iter(
        state
            .all("Pod")
            .filter(|it| !it.is_terminal())
            .filter_map(|it| Some((it, state.get("Node", it.node())?))),
    );
    let repelling = Vec::from_iter(
        placed
            .iter()
            .copied()
            .filter(|it| !pod_terms(it.0, "podAntiAffinity").is_empty()),
    );
    let mut by_shape = BTreeMap::new();
    let violation = |pod: &Object| {
        let spec = pod.at("spec");
        let has_neighbours = !repelling.is_empty() || spec.has("affinity");
        let labels = has_neighbours.then(|| (pod.namespace(), pod.labels()));
        let shape = json!([
            pod.requests(),
            spec["nodeSelector"],
            spec["affinity"],
            spec["tolerations"],
            labels
        ]);
        let node: &Object = (*by_shape.entry(shape.to_string()).or_insert_with(|| {
            state.work.update(|it| {
                it + (rooms.len() + if has_neighbours { placed.len() } else { 0 }) as u64
            });
            let suits = neighbourhood(pod, &placed, &repelling);
            let fitting = rooms.iter().filter(|(node, room)| {
                pod.requests()
                    .iter()
                    .all(|(name, amount)| room.get(name).is_some_and(|left| left >= amount))
                    && allows(spec, node)
                    && barring(spec, node).next().is_none()
                    && suits(node)
            });
            fitting.map(|it| it.0).min_by_key(|it| it.changed)
        }))?;
        let others = state.turnover(&if has_neighbours {
            "pods".into()
        } else {
            format!("pods on {}", node.name())
        });
        // A scheduler that still binds pods may not have come to this one.
        Some(
            pod.violates("it fits the node, and is not bound")
                .with(node)
                .since(others)
                .since(state.last_binding),
        )
    };
    waiting.filter_map(violation).collect()
}

/// Whether required pod affinities allow a node. The other pods come with their nodes.
fn neighbourhood<'a>(
    pod: &'a Object,
    placed: &[(&'a Object, &'a Object)],
    repelling: &[(&'a Object, &'a Object)],
) -> impl Fn(&Object) -> bool + 'a {
    let domain = |term: &'a Value, node: &'a Object| {
        Some((
            term.text("topologyKey"),
            node.labels()[term.text("topologyKey")].as_str()?,
        ))
    };
    let mut barred = BTreeMap::<_, BTreeSet<_>>::new();
    let mut bar = |it: Option<(&'a str, &'a str)>| {
        it.map(|(key, value)| barred.entry(key).or_default().insert(value))
    };
    for (other, node) in repelling {
        let terms = pod_terms(other, "podAntiAffinity").iter();
        terms
            .filter(|term| is_about(term, other, pod))
            .for_each(|term| _ = bar(domain(term, node)));
    }
    for term in pod_terms(pod, "podAntiAffinity") {
        placed
            .iter()
            .filter(|it| is_about(term, pod, it.0))
            .for_each(|it| _ = bar(domain(term, it.1)));
    }
    let wishes = pod_terms(pod, "podAffinity");
    let is_liked = |other: &Object| wishes.iter().all(|term| is_about(term, pod, other));
    let liked = placed
        .iter()
        .take_while(|_| !wishes.is_empty())
        .filter(|it| is_liked(it.0));
    let wanted = BTreeSet::from_iter(
        liked.flat_map(|it| wishes.iter().filter_map(|term| domain(term, it.1))),
    );
    // The first of pods that want only each other may go anywhere.
    let is_first = wanted.is_empty() && is_liked(pod);
    move |node| {
        let value = |key: &str| node.labels()[key].as_str();
        let is_near = |key| value(key).is_some_and(|it| is_first || wanted.contains(&(key, it)));
        barred
            .iter()
            .all(|(key, values)| value(key).is_none_or(|it| !values.contains(it)))
            && wishes.iter().all(|term| is_near(term.text("topologyKey")))
    }
}

/// Whether the scheduler may not have known of it at that time.
fn is_news(other: &Object, time: i64) -> bool {
    let is_resized = other.spec_changed > other.bound() && other.spec_changed > time - 10_000;
    is_resized
        || (other.scheduled.is_none() || !is_for_default_scheduler(other))
            && other.bound() > time - 5000
}

fn overbooking(state: &State, old: Option<&Object>, pod: &Object) -> Option<Violation> {
    let node = state
        .get("Node", pod.node())
        .filter(|it| !state.is_within(10, it.shrunk))?;
    if !old?.node().is_empty() || !is_for_default_scheduler(pod) {
        return None;
    }
    let pods = state.members(&format!("pods on {}", node.name()));
    let room = room(
        node,
        pods.filter(|it| !is_news(it, state.now) && !it.holds("PodResizePending")),
    );
    // A claim may back a resource of which the node has none.
    let is_short = |name: &&String| {
        let [allocatable, capacity] =
            ["allocatable", "capacity"].map(|it| node.at("status")[it][name].amount());
        // The Node's news of a device that has recovered may come after the binding.
        let may_have_grown = name.contains('/') && allocatable < capacity;
        !allocatable.is_zero() && !may_have_grown && room[*name] < Default::default()
    };
    let resource = pod.requests().keys().find(is_short)?;
    Some(
        pod.violates(format!(
            "it was bound to a node that has too little {resource} left"
        ))
        .naming(node),
    )
}

fn rejection(state: &State, old: Option<&Object>, pod: &Object) -> Option<Violation> {
    let (reason, bound) = (pod.text("status.reason"), pod.scheduled?);
    if old?.is_terminal()
        || !(reason.starts_with("OutOf") || ["NodeAffinity", "NodePorts"].contains(&reason))
    {
        return None;
    }
    let (node, truth) = (state.get("Node", pod.node())?, state.truth(pod.node())?);
    let disturbed = [
        truth.since,
        truth.had_orphan,
        node.shrunk,
        node.spec_changed,
    ]
    .into_iter()
    .max()?;
    let has_stranger = truth.pods.values().any(|it| it.is_excused.is_some())
        || state
            .members(&format!("pods on {}", node.name()))
            .any(|it| is_news(it, bound));
    (truth.is_healthy() && disturbed < bound - 10_000 && !has_stranger).then(|| {
        pod.violates(format!("the node has rejected it with {reason}"))
            .naming(node)
    })
}
