//! A volume is attached where it is used, and only there.

use crate::json::Json;
use crate::object::Object;
use crate::object::key_in;
use crate::rule::{By, Look, Rule, Violation};
use crate::state::State;

pub const RULES: &[Rule] = &[
    Rule {
        name: "volumes-attach-once",
        says: "A volume for one node is attached to one node.",
        exceptions: &[
            "an access mode for many nodes",
            "the first is being detached",
        ],
        needs: &["VolumeAttachment", "PersistentVolume"],
        by: By::Controller(&["attachdetach", "persistentvolume-attach-detach-controller"]),
        look: Look::Change(second_attachment),
    },
    Rule {
        name: "mounted-volumes-stay-attached",
        says: "A volume is not detached while a Ready node has it staged.",
        exceptions: &["a node that is not Ready", "a node that is out of service"],
        needs: &["VolumeAttachment", "PersistentVolume", "Node"],
        by: By::Controller(&["attachdetach", "persistentvolume-attach-detach-controller"]),
        look: Look::ChangeTwice(early_detach),
    },
    Rule {
        name: "attachments-go",
        says: "No VolumeAttachment outlives the pods that need it.",
        exceptions: &[
            "a volume that the Node still has in use",
            "an attacher that is down",
            "a Node that has not changed since the controller started",
        ],
        needs: &["VolumeAttachment", "PersistentVolume", "Pod", "Node"],
        by: By::Controller(&["attachdetach", "persistentvolume-attach-detach-controller"]),
        look: Look::Settled(20, leaked_attachment),
    },
];

fn volume<'a>(state: &'a State, attachment: &Object) -> Option<&'a Object> {
    state.get(
        "PersistentVolume",
        attachment.text("spec.source.persistentVolumeName"),
    )
}

fn second_attachment(state: &State, old: Option<&Object>, new: &Object) -> Option<Violation> {
    let volume = volume(state, new)
        .filter(|_| new.is("status.attached") && !old.is_some_and(|it| it.is("status.attached")))?;
    let is_for_one = volume
        .list("spec.accessModes")
        .iter()
        .all(|it| it.as_str().is_some_and(|it| !it.ends_with("Many")));
    let mut others = state.members(&format!("attachments of {}", volume.name()));
    let other = others.find(|it| {
        is_for_one && it.node() != new.node() && it.is("status.attached") && !it.is_deleting()
    })?;
    Some(
        new.violates(format!(
            "the volume is attached to {} and to {}",
            other.node(),
            new.node()
        ))
        .naming(other)
        .naming(volume),
    )
}

fn early_detach(state: &State, old: &Object, new: &Object) -> Option<Violation> {
    let volume = volume(state, new).filter(|_| new.is_deleting() && !old.is_deleting())?;
    let truth = state
        .truth(new.node())
        .filter(|it| it.staged.contains(volume.text("spec.csi.volumeHandle")))?;
    let node = state
        .get("Node", new.node())
        .filter(|it| it.is_ready() && it.readiness_changed < new.changed - 10_000)?;
    (truth.machine.is_heard && !node.is_out_of_service()).then(|| {
        new.violates("it is deleted while the node has the volume staged")
            .naming(node)
            .naming(volume)
    })
}

fn leaked_attachment(state: &State, attachment: &Object) -> Option<Violation> {
    let volume = volume(state, attachment)
        .filter(|_| attachment.is("status.attached") && !attachment.is_deleting())?;
    let (node, claim) = (
        state.get("Node", attachment.node())?,
        volume.at("spec.claimRef"),
    );
    let group = format!("pods on {}", node.name());
    let is_used_by = |pod: &Object| {
        pod.list("spec.volumes").iter().any(|it| {
            let made = || format!("{}-{}", pod.name(), it.text("name"));
            let name = if it.has("ephemeral") {
                made()
            } else {
                it.text("persistentVolumeClaim.claimName").to_owned()
            };
            key_in(pod.namespace(), &name) == key_in(claim.text("namespace"), claim.text("name"))
        })
    };
    let handle = format!("^{}", volume.text("spec.csi.volumeHandle"));
    let is_in_use = node
        .list("status.volumesInUse")
        .iter()
        .any(|it| it.as_str().is_some_and(|it| it.ends_with(&handle)));
    // A controller that has just started takes what it finds for mounted, until the Node next changes.
    let restart = state
        .outages
        .get(&fauxlet_formats::Component::ControllerManager)
        .copied()
        .flatten();
    (!is_in_use
        && restart.is_none_or(|it| node.changed > it)
        && !state.members(&group).any(is_used_by))
    .then(|| {
        attachment
            .violates("no pod on the node uses its volume")
            .with(node)
            .naming(volume)
            .since(attachment.changed)
            .since(state.turnover(&group))
    })
}
