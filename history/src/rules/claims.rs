//! A device has one holder, and is given back.

use fauxlet_formats::Quantity;
use serde_json::Value;

use crate::json::Json;
use crate::object::Object;
use crate::object::key_in;
use crate::record::Run;
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "devices-are-allocated-once",
        says: "No DRA device is in the allocations of two claims.",
        exceptions: &["admin access", "shares that fit the device's capacity"],
        needs: &["ResourceClaim", "ResourceSlice"],
        by: By::Scheduler,
        look: Look::Change(double_allocation),
    },
    Rule {
        name: "counters-suffice",
        says: "Allocated devices take no more than their counter set has.",
        exceptions: &["the slices have changed since an allocation"],
        needs: &["ResourceClaim", "ResourceSlice"],
        by: By::Scheduler,
        look: Look::Change(overdrawn_counter),
    },
    Rule {
        name: "devices-are-held-once",
        says: "No device is held by running containers of two pods.",
        exceptions: &[
            "a claim that both share",
            "a shared device",
            "a pod that was deleted by force",
            "a lost checkpoint",
        ],
        needs: &["Pod"],
        by: By::Anybody,
        look: Look::Start(second_holder),
    },
    Rule {
        name: "claims-are-released",
        says: "A claim is not kept for a pod that has ended or gone.",
        exceptions: &[
            "a pod that still runs on a silent node",
            "a consumer that is no pod",
            "a claim of your own that is not allocated",
        ],
        needs: &["ResourceClaim", "Pod"],
        by: By::Controller(&["resource-claim-controller", "resourceclaim-controller"]),
        look: Look::Settled(15, kept_claim),
    },
    Rule {
        name: "allocated-claims-are-protected",
        says: "A claim gets its finalizer with its allocation.",
        exceptions: &["somebody strips it later"],
        needs: &["ResourceClaim"],
        by: By::Scheduler,
        look: Look::Change(unprotected_claim),
    },
    Rule {
        name: "claims-are-prepared",
        says: "A container starts only with its claims prepared in this boot.",
        exceptions: &["a boot from before the history"],
        needs: &["Pod"],
        by: By::Anybody,
        look: Look::Start(unprepared_claim),
    },
    Rule {
        name: "claims-are-unprepared",
        says: "A claim that no pod uses is unprepared in the end.",
        exceptions: &["a driver that fails", "a lost checkpoint"],
        needs: &["Node", "Pod"],
        by: By::Anybody,
        look: Look::Settled(75, prepared_for_nobody),
    },
];

fn pool_of(result: &Value) -> String {
    format!("{}/{}", result.text("driver"), result.text("pool"))
}

/// The devices that a claim has just been given, but for those with admin access.
fn new_results<'a>(
    old: Option<&Object>,
    claim: &'a Object,
) -> impl Iterator<Item = &'a Value> + use<'a> {
    let is_new = old.is_none_or(|it| it.results().is_empty());
    claim
        .results()
        .iter()
        .filter(move |it| is_new && !it.is("adminAccess"))
}

/// Every allocation in a pool that a group of claims has, with its claim.
fn allocated<'a>(
    state: &'a State,
    pool: &'a str,
    group: &str,
) -> impl Iterator<Item = (&'a Object, &'a Value)> + Clone + use<'a> {
    let all = state
        .members(group)
        .flat_map(|claim| claim.results().iter().map(move |it| (claim, it)));
    all.filter(move |(_, it)| pool_of(it) == pool && !it.is("adminAccess"))
}

fn device<'a>(state: &'a State, result: &Value) -> &'a Value {
    let mut devices = state
        .members(&format!("slices of {}", pool_of(result)))
        .flat_map(|it| it.list("spec.devices"));
    let found = devices.find(|it| it["name"] == result["device"]);
    found.map_or(&Value::Null, |it| it.get("basic").unwrap_or(it))
}

fn double_allocation(state: &State, old: Option<&Object>, claim: &Object) -> Option<Violation> {
    new_results(old, claim).find_map(|result| {
        let (pool, name) = (pool_of(result), result.text("device"));
        let holders = allocated(state, &pool, &format!("claims on {pool} {name}"))
            .filter(|(_, it)| it["device"] == name);
        let (other, _) = holders.clone().find(|(other, _)| other.key != claim.key)?;
        let is_over = |(amount, _): (&String, &Value)| {
            let taken: Quantity = holders
                .clone()
                .map(|it| it.1["consumedCapacity"][amount].amount())
                .sum();
            device(state, result)["capacity"]
                .get(amount)
                .is_some_and(|it| taken > it["value"].amount())
        };
        (!result.has("shareID") || result.entries("consumedCapacity").any(is_over)).then(|| {
            claim
                .violates(format!("it was given {pool}/{name}, which is taken"))
                .naming(other)
        })
    })
}

fn overdrawn_counter(state: &State, old: Option<&Object>, claim: &Object) -> Option<Violation> {
    new_results(old, claim).find_map(|result| {
        let pool = pool_of(result);
        let (slices, all) = (
            format!("slices of {pool}"),
            allocated(state, &pool, &format!("claims on {pool}")),
        );
        state
            .members(&slices)
            .find(|it| it.has("spec.sharedCounters"))?;
        let own = device(state, result).list("consumesCounters");
        if own.is_empty() || all.clone().any(|it| it.0.changed < state.changed(&slices)) {
            return None;
        }
        let names =
            std::collections::BTreeMap::from_iter(all.map(|(_, it)| (it.text("device"), it)));
        let uses = Vec::from_iter(
            names
                .values()
                .flat_map(|it| device(state, it).list("consumesCounters")),
        );
        let sets = state
            .members(&slices)
            .flat_map(|it| it.list("spec.sharedCounters"));
        sets.filter(|set| own.iter().any(|it| it["counterSet"] == set["name"]))
            .find_map(|set| {
                let taken = |name: &str| {
                    uses.iter()
                        .filter(|it| it["counterSet"] == set["name"])
                        .map(|it| it["counters"][name]["value"].amount())
                        .sum::<Quantity>()
                };
                let (name, _) = set
                    .entries("counters")
                    .find(|(name, it)| taken(name) > it["value"].amount())?;
                Some(claim.violates(format!(
                    "its devices overdraw {name} of {pool}/{}",
                    set.text("name")
                )))
            })
    })
}

fn second_holder(state: &State, run: &Run) -> Option<Violation> {
    let truth = state
        .truth(&run.node)
        .filter(|it| it.lost_disk < 0 && !run.devices.is_empty())?;
    let pod = state.get("Pod", &run.pod)?;
    let may_share = |claim: &str| {
        let claim = state.get("ResourceClaim", &key_in(pod.namespace(), claim));
        claim.is_none_or(|it| {
            it.results()
                .iter()
                .any(|it| it.has("shareID") || it.is("adminAccess"))
        })
    };
    let others = truth
        .pods
        .iter()
        .filter(|(uid, it)| **uid != run.uid && it.is_excused.is_none());
    others
        .flat_map(|(_, it)| it.containers.values())
        .find_map(|other| {
            let holder = state
                .get("Pod", &other.pod)
                .filter(|it| !it.is_terminal())?;
            let clashes = |(id, claim): &&(String, Option<String>)| {
                other.devices.iter().any(|it| {
                    it.0 == *id
                        && (claim.is_none() || it.1 != *claim)
                        && !claim.iter().chain(&it.1).any(|it| may_share(it))
                })
            };
            let (device, _) = run.devices.iter().find(clashes)?;
            Some(
                pod.violates(format!(
                    "it has started with {device}, which the other holds"
                ))
                .naming(holder),
            )
        })
}

fn kept_claim(state: &State, claim: &Object) -> Option<Violation> {
    // Since when a pod has had no more use for it.
    let is_done = |pod: &Value| match state.get("Pod", &key_in(claim.namespace(), pod.text("name")))
    {
        Some(it) if it.uid() == pod.text("uid") => it.is_terminal().then_some(it.changed),
        _ => state.gone.get(pod.text("uid")).copied(),
    };
    let consumers = claim.list("status.reservedFor");
    let mut pods = consumers.iter().filter(|it| it["resource"] == "pods");
    let violation = if let Some((pod, since)) =
        pods.find_map(|it| Some((it.text("name"), is_done(it)?)))
    {
        claim
            .violates(format!("it is still reserved for {pod}, which is over"))
            .since(since)
    } else if consumers.is_empty()
        && claim.has("status.allocation")
        && claim.has_finalizer(PROTECTION)
    {
        claim.violates("it has no consumer, and is still allocated")
    } else {
        let owner = Some(claim.owner()).filter(|it| it["kind"] == "Pod" && !claim.is_deleting())?;
        claim
            .violates("the pod that it was made for is over")
            .since(is_done(owner)?)
    };
    Some(violation.since(claim.changed))
}

const PROTECTION: &str = "resource.kubernetes.io/delete-protection";

fn unprotected_claim(_: &State, old: Option<&Object>, claim: &Object) -> Option<Violation> {
    new_results(old, claim)
        .next()
        .filter(|_| !claim.has_finalizer(PROTECTION))?;
    Some(claim.violates(format!("it was allocated without {PROTECTION}")))
}

fn unprepared_claim(state: &State, run: &Run) -> Option<Violation> {
    let (truth, pod) = (
        state.truth(&run.node).filter(|it| it.is_known)?,
        state.get("Pod", &run.pod)?,
    );
    run.devices.iter().find_map(|(device, claim)| {
        let key = (
            device.split('/').next()?.to_owned(),
            key_in(pod.namespace(), claim.as_ref()?),
        );
        (!truth.prepared.contains_key(&key)).then(|| {
            pod.violates(format!(
                "{} has started, and {} has not prepared its claim",
                run.container, key.0
            ))
            .naming(&format!("ResourceClaim {}", key.1))
        })
    })
}

fn prepared_for_nobody(state: &State, node: &Object) -> Option<Violation> {
    let truth = state
        .truth(node.name())
        .filter(|it| it.is_healthy() && it.lost_disk < 0 && !it.prepared.is_empty())?;
    let group = format!("pods on {}", node.name());
    let used = Vec::from_iter(
        state
            .members(&group)
            .filter(|it| !it.is_terminal())
            .flat_map(Object::claims),
    );
    let ((driver, claim), since) = truth
        .prepared
        .iter()
        .find(|((_, claim), _)| !used.contains(claim))?;
    (!truth.failing.contains("NodeUnprepareResources")).then(|| {
        let violation = node.violates(format!(
            "{driver} still has {claim} prepared, which no pod uses"
        ));
        violation
            .since(*since)
            .since(truth.since)
            .since(truth.last_exit)
            .since(state.turnover(&group))
    })
}
