//! The reads and the calls that each step of a volume takes. See `pkg/volume/csi`.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::{Poll, ready};

use fauxlet_formats::{Quantity, Resources};
use fauxlet_proto::csi::{self, Capabilities, NodeCan, VolumeCapability};
use serde_json::json;

use super::failure::{Failure, Step};
use super::source::Source;
use crate::api::{Object, ObjectKind, ObjectRef, Request, SecretRef};
use crate::kubelet::caller::{Caller, Found, Reader, unexpected};
use crate::mount::{Lifecycle, Mount};
use crate::world::{Severity, World};
use crate::{Call, CsiCall, Reply};

type Outcome<T = ()> = Poll<Result<T, Failure>>;
type Texts = BTreeMap<String, String>;

/// What one operation has asked and learnt so far.
#[derive(Default)]
pub struct Operation {
    pub caller: Caller,
    pub reader: Reader,
    capabilities: Option<Capabilities>,
    pub has_published: bool,
    pub must_republish: bool,
}

fn size(resources: &Resources) -> Quantity {
    resources.get("storage").copied().unwrap_or_default()
}

fn capability(source: &Source, can: &Capabilities) -> Option<VolumeCapability> {
    let context = source.pod.spec.security_context.as_ref();
    let group = context
        .and_then(|it| it.fs_group)
        .filter(|_| can.has(NodeCan::SetGroup));
    let mount = csi::MountVolume {
        fs_type: source.csi.fs_type.clone(),
        mount_flags: source.mount_options.clone(),
        volume_mount_group: group.map(|it| it.to_string()).unwrap_or_default(),
    };
    let mount = Some(mount).filter(|_| !source.mount.is_block);
    Some(VolumeCapability::new(
        &source.access,
        can.has(NodeCan::CountWriters),
        mount,
    ))
}

fn staging_path(mount: &Mount, can: &Capabilities) -> String {
    let is_staged = can.has(NodeCan::Stage) && mount.lifecycle == Lifecycle::Persistent;
    if is_staged {
        mount.staging_path()
    } else {
        String::new()
    }
}

fn volume_context(source: &Source, with_pod: bool) -> Texts {
    let (meta, is_inline) = (
        &source.pod.metadata,
        source.mount.lifecycle == Lifecycle::Ephemeral,
    );
    let of_pod = [
        ("pod.name", meta.name.to_string()),
        ("pod.namespace", meta.namespace.to_string()),
        ("pod.uid", meta.uid.to_string()),
        (
            "serviceAccount.name",
            source.pod.spec.service_account_name.to_string(),
        ),
        ("ephemeral", is_inline.to_string()),
    ];
    let of_pod = of_pod.into_iter().filter(|_| with_pod);
    let of_pod = of_pod.map(|(key, value)| (format!("csi.storage.k8s.io/{key}"), value));
    source
        .csi
        .volume_attributes
        .clone()
        .into_iter()
        .chain(of_pod)
        .collect()
}

fn check_lifecycle(mount: &Mount, driver: Option<&Object>) -> Result<(), Failure> {
    let mode = format!("{:?}", mount.lifecycle);
    let why = match driver.map(|it| &it.spec.volume_lifecycle_modes) {
        None if mount.lifecycle == Lifecycle::Ephemeral => "no CSIDriver object".to_owned(),
        Some(modes) if !modes.contains(&mode) => {
            format!("only supports [\"{}\"]", modes.join("\" \""))
        }
        _ => return Ok(()),
    };
    Err(Step::Publish.fails(format!(
        "kubernetes.io/csi: mounter.SetupAt failed to check volume lifecycle mode: \
         volume mode {mode:?} not supported by driver {} ({why})",
        mount.driver
    )))
}

impl Operation {
    fn read(
        &mut self,
        world: &mut World,
        kind: ObjectKind,
        namespace: &str,
        name: &str,
    ) -> Poll<Found> {
        self.reader.poll(
            world,
            ObjectRef {
                kind,
                namespace: namespace.to_owned(),
                name: name.to_owned(),
            },
        )
    }

    fn call(
        &mut self,
        world: &mut World,
        step: Step,
        mount: &Mount,
        call: CsiCall,
    ) -> Outcome<Capabilities> {
        let is_preliminary = call == CsiCall::Capabilities;
        let call = Call::Csi {
            driver: mount.driver.clone(),
            call: call.into(),
        };
        Poll::Ready(match ready!(self.caller.poll(world, call)) {
            Ok(Reply::Csi(answer)) => answer.ok_or_else(|| step.lacks_driver(mount)),
            Ok(other) => Err(step.fails(unexpected(&other))),
            Err(error) if is_preliminary => Err(step.fails(error)),
            Err(error) => Err(step.call_fails(error)),
        })
    }

    fn capabilities(
        &mut self,
        world: &mut World,
        step: Step,
        mount: &Mount,
    ) -> Outcome<Capabilities> {
        if self.capabilities.is_none() {
            self.capabilities = Some(ready!(self.call(
                world,
                step,
                mount,
                CsiCall::Capabilities
            ))?);
        }
        Poll::Ready(Ok(self.capabilities.clone().unwrap_or_default()))
    }

    fn secrets(
        &mut self,
        world: &mut World,
        step: Step,
        source: &Source,
        secret: &Option<SecretRef>,
    ) -> Outcome<Texts> {
        let Some(SecretRef { name, namespace }) = secret else {
            return Poll::Ready(Ok(Texts::new()));
        };
        let namespace = if namespace.is_empty() {
            &*source.pod.metadata.namespace
        } else {
            namespace
        };
        let secret =
            ready!(self.read(world, ObjectKind::Secret, namespace, name)).map_err(|error| {
                step.fails(format!(
                    "fetching Node{step:?}SecretRef {namespace}/{name} failed: kubernetes.io/csi: \
                 failed to find the secret {name} in the namespace {namespace} with error: {error}"
                ))
            })?;
        let values = secret.variables(ObjectKind::Secret);
        Poll::Ready(Ok(values
            .map(|(key, value)| (key.clone(), value.into()))
            .collect()))
    }

    /// What the driver's controller has said of the attachment.
    fn publish_context(
        &mut self,
        world: &mut World,
        mount: &Mount,
        attaches: bool,
    ) -> Outcome<Texts> {
        if !attaches {
            return Poll::Ready(Ok(Texts::new()));
        }
        let (name, id) = (mount.attachment(&world.config.name), &mount.handle);
        let cause = match ready!(self.read(world, ObjectKind::VolumeAttachment, "", &name)) {
            Err(error) => {
                format!("volume {id} has GET error for volume attachment {name}: {error}")
            }
            Ok(it) if it.metadata.deletion_timestamp.is_some() => {
                "volume attachment is being deleted".to_owned()
            }
            Ok(it) if !it.status.attached => {
                format!("volume {id} is not attached for volume attachment {name}")
            }
            Ok(it) => return Poll::Ready(Ok(it.status.attachment_metadata.clone())),
        };
        Poll::Ready(Err(Step::Attach.fails(cause)))
    }

    pub fn stage(&mut self, world: &mut World, source: &Source, attaches: bool) -> Outcome {
        let (step, mount) = (Step::Stage, &source.mount);
        let publish_context = ready!(self.publish_context(world, mount, attaches))?;
        let can = ready!(self.capabilities(world, step, mount))?;
        let request = csi::NodeStageVolumeRequest {
            volume_id: mount.handle.clone(),
            publish_context,
            staging_target_path: mount.staging_path(),
            volume_capability: capability(source, &can),
            secrets: ready!(self.secrets(world, step, source, &source.csi.node_stage_secret_ref))?,
            volume_context: volume_context(source, false),
        };
        if can.has(NodeCan::Stage) {
            ready!(self.call(world, step, mount, CsiCall::Stage(request)))?;
        }
        Poll::Ready(Ok(()))
    }

    pub fn publish(&mut self, world: &mut World, source: &Source, attaches: bool) -> Outcome {
        let (step, mount) = (Step::Publish, &source.mount);
        let publish_context = ready!(self.publish_context(world, mount, attaches))?;
        let can = ready!(self.capabilities(world, step, mount))?;
        let driver = match ready!(self.read(world, ObjectKind::CsiDriver, "", &mount.driver)) {
            Err(error) if !error.is_not_found() => return Poll::Ready(Err(step.fails(error))),
            found => found.ok(),
        };
        check_lifecycle(mount, driver.as_deref())?;
        let asks = |wish: fn(&Arc<Object>) -> bool| driver.as_ref().is_some_and(wish);
        let request = csi::NodePublishVolumeRequest {
            volume_id: mount.handle.clone(),
            publish_context,
            staging_target_path: staging_path(mount, &can),
            target_path: mount.target_path(),
            volume_capability: capability(source, &can),
            readonly: source.csi.read_only,
            secrets: ready!(self.secrets(
                world,
                step,
                source,
                &source.csi.node_publish_secret_ref
            ))?,
            volume_context: volume_context(source, asks(|it| it.spec.pod_info_on_mount)),
        };
        world.save_mount(mount, true);
        ready!(self.call(world, step, mount, CsiCall::Publish(request)))?;
        (self.has_published, self.must_republish) = (true, asks(|it| it.spec.requires_republish));
        Poll::Ready(Ok(()))
    }

    /// Brings the volume to the size that its controller has given it. `may_grow` keeps what the driver
    /// has last said of that.
    pub fn expand(&mut self, world: &mut World, source: &Source, may_grow: &mut bool) -> Outcome {
        let (step, mount, namespace) =
            (Step::Expand, &source.mount, &source.pod.metadata.namespace);
        if let Some(can) = &self.capabilities {
            *may_grow = can.has(NodeCan::Expand) && source.claim.is_some();
        }
        let Some(name) = source.claim.as_ref().filter(|_| *may_grow) else {
            return Poll::Ready(Ok(()));
        };
        // What cannot be read now is looked at again later.
        let claim = ready!(self.read(world, ObjectKind::PersistentVolumeClaim, namespace, name))
            .unwrap_or_default();
        let (has, status) = (size(&claim.status.capacity), &claim.status);
        if size(&claim.spec.resources.requests) <= has && status.conditions.is_empty() {
            return Poll::Ready(Ok(()));
        }
        let volume = ready!(self.read(world, ObjectKind::PersistentVolume, "", &mount.name))
            .unwrap_or_default();
        let wanted = size(&volume.spec.capacity);
        if wanted <= has {
            return Poll::Ready(Ok(()));
        }
        let can = ready!(self.capabilities(world, step, mount))?;
        let request = csi::NodeExpandVolumeRequest {
            volume_id: mount.handle.clone(),
            volume_path: mount.target_path(),
            capacity_range: Some(csi::CapacityRange {
                required_bytes: wanted.units(),
                limit_bytes: 0,
            }),
            staging_target_path: staging_path(mount, &can),
            volume_capability: capability(source, &can),
            secrets: ready!(self.secrets(world, step, source, &source.csi.node_expand_secret_ref))?,
        };
        ready!(self.call(world, step, mount, CsiCall::Expand(request)))
            .map_err(Failure::of_expander)?;
        let done = format!(
            "MountVolume.NodeExpandVolume succeeded for volume {:?} {}",
            mount.name, world.config.name
        );
        world.pod_event(
            &source.pod,
            Severity::Normal,
            "FileSystemResizeSuccessful",
            done,
        );
        let over = ["Resizing", "FileSystemResizePending"]
            .map(|kind| json!({"type": kind, "$patch": "delete"}));
        let status = json!({"capacity": {"storage": wanted}, "conditions": over, "allocatedResourceStatuses": null});
        world.request(Request::PatchClaim {
            namespace: namespace.clone(),
            name: name.clone(),
            body: json!({"metadata": {"uid": claim.metadata.uid}, "status": status}).to_string(),
        });
        Poll::Ready(Ok(()))
    }

    pub fn unpublish(&mut self, world: &mut World, mount: &Mount) -> Outcome {
        let request = csi::NodeUnpublishVolumeRequest {
            volume_id: mount.handle.clone(),
            target_path: mount.target_path(),
        };
        self.call(world, Step::Unpublish, mount, CsiCall::Unpublish(request))
            .map_ok(drop)
    }

    pub fn unstage(&mut self, world: &mut World, mount: &Mount) -> Outcome {
        if !ready!(self.capabilities(world, Step::Unstage, mount))?.has(NodeCan::Stage) {
            return Poll::Ready(Ok(()));
        }
        let request = csi::NodeUnstageVolumeRequest {
            volume_id: mount.handle.clone(),
            staging_target_path: mount.staging_path(),
        };
        self.call(world, Step::Unstage, mount, CsiCall::Unstage(request))
            .map_ok(drop)
    }
}
