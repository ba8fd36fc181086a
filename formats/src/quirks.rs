//! The one table of differences between kubelet releases.
//!
//! The model asks for a quirk by name and never compares versions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Version, shapes, suggestion};

/// The oldest minor version that is modelled. Older kubelets behave like it.
const OLDEST: u32 = 27;

impl Version {
    /// What a node takes for its own version on a cluster of this one.
    pub fn modelled(self) -> Self {
        const NEWEST: u32 = 37;
        match self.minor {
            ..=NEWEST => self,
            _ => Self {
                minor: NEWEST,
                patch: None,
            },
        }
    }
}

/// When a quirk is on.
#[derive(Clone, Copy, Debug)]
enum When {
    /// From this minor version on.
    From(u32),
    /// Before this minor version.
    Before(u32),
    /// Behind a feature gate, with the minor versions that brought it and that turned it on.
    Gate(&'static str, u32, u32),
    /// A bug, from the first release (minor, patch) through the last.
    Bug((u32, u32), (u32, u32)),
}

macro_rules! quirks {
    ($($variant:ident $name:literal $when:expr, $upstream:literal, $what:literal;)*) => {
        /// A way in which some kubelet releases differ from others.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        pub enum Quirk {
            $(#[doc = $what] #[serde(rename = $name)] $variant,)*
        }

        const TABLE: &[Row] = &[$(Row {
            quirk: Quirk::$variant,
            name: $name,
            when: { use When::*; $when },
            #[cfg(test)]
            upstream: $upstream,
            #[cfg(test)]
            what: $what,
        },)*];
    };
}

struct Row {
    quirk: Quirk,
    name: &'static str,
    when: When,
    #[cfg(test)]
    upstream: &'static str,
    #[cfg(test)]
    what: &'static str,
}

quirks! {
    Sidecars "sidecars" Gate("SidecarContainers", 28, 29), "KEP-753",
        "An init container with `restartPolicy: Always` runs beside the others.";
    ReadyToStartContainers "readyToStartContainers" Gate("PodReadyToStartContainersCondition", 28, 29), "KEP-3085",
        "Pods have the condition PodReadyToStartContainers.";
    HostIps "hostIPs" Gate("PodHostIPs", 28, 29), "KEP-2681",
        "Pods have `status.hostIPs`.";
    ImageSizeInEvent "imageSizeInEvent" From(30), "",
        "The Pulled event gives the image's size.";
    SleepHooks "sleepHooks" Gate("PodLifecycleSleepAction", 29, 30), "KEP-3960",
        "Lifecycle hooks may `sleep`.";
    PredicateDetail "predicateDetail" From(31), "",
        "`Predicate X failed` is followed by the cause.";
    VolumeMountStatus "volumeMountStatus" Gate("RecursiveReadOnlyMounts", 30, 31), "KEP-3857",
        "Container statuses list their volume mounts.";
    CreatedEventColon "createdEventColon" From(32), "",
        "The Created event reads `Created container: NAME`.";
    PullSecretEvent "pullSecretEvent" From(28), "",
        "A pull secret that cannot be read gives a Warning.";
    TerseContainerEvents "terseContainerEvents" From(35), "",
        "The Created and Started events do not name the container.";
    PullBackOffCause "pullBackOffCause" From(32), "",
        "ImagePullBackOff gives the last pull's error.";
    RegisterAfterForbidden "registerAfterForbidden" From(32), "",
        "A registration that is forbidden goes on with the Node that exists.";
    InPlaceResize "inPlaceResize" Gate("InPlacePodVerticalScaling", 27, 33), "KEP-1287",
        "Pods are resized in place, and container statuses show their resources.";
    ResizeEvents "resizeEvents" From(34), "KEP-1287",
        "A resize that is done posts ResizeCompleted.";
    ResizePendingEvents "resizePendingEvents" From(35), "KEP-1287",
        "A resize that must wait posts ResizeDeferred or ResizeInfeasible.";
    EmptyKubeProxyVersion "emptyKubeProxyVersion" Gate("DisableNodeKubeProxyVersion", 29, 33), "KEP-4004",
        "`nodeInfo.kubeProxyVersion` is empty.";
    StrictGroupsCheck "strictGroupsCheck" Gate("SupplementalGroupsPolicy", 31, 33), "KEP-3619",
        "`supplementalGroupsPolicy: Strict` is rejected on containerd 1.x.";
    ObservedGeneration "observedGeneration" Gate("PodObservedGenerationTracking", 33, 34), "KEP-5067",
        "Pod statuses and conditions have `observedGeneration`.";
    PodLevelResources "podLevelResources" Gate("PodLevelResources", 32, 34), "KEP-2837",
        "`spec.resources` replaces the sum of the containers' requests.";
    RestartKeepsReadiness "restartKeepsReadiness" From(35), "KEP-4781",
        "Probed containers stay started and ready over a kubelet restart.";
    ContainerRestartRules "containerRestartRules" Gate("ContainerRestartRules", 34, 35), "KEP-5307",
        "A container may have its own restart policy and rules.";
    IgnoreAbsentInitResources "ignoreAbsentInitResources" From(28), "",
        "An extended resource that the node lacks is ignored for init containers too.";
    SidecarsKeepDevices "sidecarsKeepDevices" From(29), "",
        "The devices of a sidecar are not given to later containers.";
    DevicePluginCdi "devicePluginCDI" Gate("DevicePluginCDIDevices", 28, 29), "KEP-4009",
        "Device plugins may answer with CDI devices.";
    WipeAllPluginFiles "wipeAllPluginFiles" Before(33), "",
        "A starting kubelet deletes every file in `device-plugins/` but its checkpoint, not only sockets.";
    RetryFailedRegistration "retryFailedRegistration" From(36), "",
        "The plugin watcher tries again after its register or notify step fails.";
    ResourceHealth "resourceHealth" Gate("ResourceHealthStatus", 31, 36), "KEP-4680",
        "Container statuses show the health of their devices.";
    DraHealth "draHealth" From(34), "KEP-4680",
        "With `resourceHealth`, that includes DRA devices.";
    DraHealthTimeout "draHealthTimeout" From(35), "KEP-4680",
        "A driver may say how long a health report holds.";
    DraHealthMessage "draHealthMessage" From(36), "KEP-4680",
        "A driver's health message shows in the pod's status.";
    DraHealthNeedsSameName "draHealthNeedsSameName" Bug((34, 0), (34, u32::MAX)), "",
        "DRA health shows only if the pod calls the claim by the ResourceClaim's own name.";
    DraNoPrepareAfterReboot "draNoPrepareAfterReboot" Bug((27, 0), (28, 4)), "PRs 120550 and 121748",
        "A claim in the checkpoint counts as prepared, so nothing prepares it after a reboot.";
    DraSkipsLaterClaims "draSkipsLaterClaims" Bug((34, 0), (34, 3)), "PR 135919",
        "Claims that a pod lists after one that is already prepared are skipped.";
    DraRepeatsDevices "draRepeatsDevices" Bug((28, 5), (36, u32::MAX)), "",
        "A claim that is prepared again has its devices twice.";
    DraSingleClaimCalls "draSingleClaimCalls" Before(28), "",
        "Each call carries one claim and may take 10 s, and a failure posts no event.";
    DraSkipsUnusedClaims "draSkipsUnusedClaims" Before(31), "",
        "A claim that no container uses is not prepared.";
    DraReconcile "draReconcile" From(31), "",
        "Claims of pods that are gone are unprepared every 60 s.";
    DraWipeSlices "draWipeSlices" From(31), "",
        "The kubelet deletes ResourceSlices when it starts and when a driver leaves.";
    DraWipeDelay "draWipeDelay" From(33), "",
        "It waits 30 s for the driver to return first.";
    DraWipeOnDisconnect "draWipeOnDisconnect" From(34), "",
        "A driver whose connection is lost counts as having left.";
    DraRefusesSecondDriver "draRefusesSecondDriver" Before(32), "",
        "A second instance of a registered driver is refused.";
    DraDriversCoexist "draDriversCoexist" From(33), "",
        "A second instance joins the first and does not replace it.";
    DraChecksFirst "draChecksFirst" From(34), "",
        "All claims are checked before any is recorded, a stale UID is an error, and errors have today's wording.";
    DraShareId "draShareID" From(35), "KEP-5075",
        "Prepared devices keep their share ID.";
    DraExtendedResource "draExtendedResource" Gate("DRAExtendedResource", 34, 36), "KEP-5004",
        "The claim that backs a pod's extended resources is prepared.";
    DraExtendedZeroRejected "draExtendedZeroRejected" Bug((34, 0), (34, u32::MAX)), "issue 135669",
        "Even so, an extended resource that is 0 in allocatable is rejected, and device plugins are still asked for it.";
    DraExtendedZeroAdmitted "draExtendedZeroAdmitted" Bug((35, 0), (35, u32::MAX)), "PR 135725",
        "An extended resource that is 0 in allocatable is admitted whether or not a claim backs it.";
    DraHealthV1 "draHealthV1" From(37), "PR 139477",
        "DRA health is asked for as v1 if the driver lists that, and not at all if it lists neither version.";
    DraHealthByRequest "draHealthByRequest" From(37), "",
        "A container that names a request shows the health of only that request's devices.";
    DeclaredFeatures "declaredFeatures" Gate("NodeDeclaredFeatures", 35, 36), "KEP-5328",
        "A Node has `status.declaredFeatures`, and rejects a pod that needs another.";
    DeclaresCpuResize "declaresCPUResize" Before(36), "KEP-5328",
        "Those include `GuaranteedQoSPodCPUResize`, unless the CPU manager is static.";
    ChecksHostUsers "checksHostUsers" From(36), "KEP-5607",
        "`hostNetwork` with `hostUsers: false` needs a feature, which the node lacks.";
    ChecksBindOptions "checksBindOptions" From(37), "",
        "So does `bindMountOptions`.";
    WebSockets "webSockets" Gate("ExtendWebSocketsToKubelet", 36, 36), "KEP-4006",
        "The node declares this feature. It still refuses exec, attach and port-forward.";
    RestartAllContainers "restartAllContainers" Gate("RestartAllContainersOnContainerExits", 35, 36), "KEP-5532",
        "A container's exit may start its whole pod anew.";
    PodLevelResize "podLevelResize" Gate("InPlacePodLevelResourcesVerticalScaling", 35, 36), "KEP-5419",
        "Pods have `status.resources` and `status.allocatedResources`.";
    InitContainerResize "initContainerResize" Gate("InPlacePodVerticalScalingInitContainers", 36, 36), "KEP-1287",
        "An init container is resized while it runs.";
    ResizeStartedEvent "resizeStartedEvent" From(35), "PR 134825",
        "A resize that is granted posts ResizeStarted, and each resize event has the pod's generation.";
    ResizeDeferredReason "resizeDeferredReason" From(37), "",
        "ResizeDeferred names what is short, as `OutOfcpu`.";
    SandboxShowsAtOnce "sandboxShowsAtOnce" From(36), "PR 134660",
        "PodReadyToStartContainers turns True before any pull.";
    PulledAccessible "pulledAccessible" Gate("KubeletEnsureSecretPulledImages", 33, 35), "KEP-2535",
        "The Pulled event of an image that is there adds that the pod can access it.";
    NodeEventVersion "nodeEventVersion" From(35), "PR 134545",
        "Events name their Node with its `apiVersion`.";
    NodeEventUid "nodeEventUID" From(37), "PR 139921",
        "They have its real UID, once it is registered.";
    TcpSysctls "tcpSysctls" From(37), "PR 138389",
        "`net.ipv4.tcp_slow_start_after_idle` and `net.ipv4.tcp_notsent_lowat` are safe sysctls.";
    RemovedCeph "removedCeph" From(31), "",
        "No plugin mounts `cephfs` and `rbd` volumes.";
    ShutdownAwaitsUnmount "shutdownAwaitsUnmount" From(32), "PR 125070",
        "A graceful shutdown waits until its pods' volumes are unpublished.";
    PodResourcesGet "podResourcesGet" Gate("KubeletPodResourcesGet", 27, 34), "KEP-3695",
        "The pod-resources API has `Get`.";
    PodResourcesClaims "podResourcesClaims" Gate("KubeletPodResourcesDynamicResources", 27, 34), "KEP-3695",
        "The pod-resources API lists DRA claims.";
    PodResourcesActiveOnly "podResourcesActiveOnly" Gate("KubeletPodResourcesListUseActivePods", 34, 34), "",
        "Its `List` leaves out pods that have ended.";
}

impl Quirk {
    /// Every quirk, in the table's order.
    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(|row| row.quirk)
    }

    /// Its key in `kubelet.quirks`.
    pub fn name(self) -> &'static str {
        TABLE[self as usize].name
    }

    /// The feature gate that turns it on or off.
    pub fn gate(self) -> Option<&'static str> {
        match TABLE[self as usize].when {
            When::Gate(gate, ..) => Some(gate),
            _ => None,
        }
    }
}

/// The quirks that are on for one kubelet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Quirks(u128);

impl Quirks {
    /// The quirks of the `chosen` version with its bugs, or else of the `cluster`'s without them.
    pub fn select(
        chosen: Option<Version>,
        cluster: Version,
        gates: &BTreeMap<String, bool>,
        overrides: &BTreeMap<Quirk, bool>,
    ) -> Self {
        let version = chosen.unwrap_or(cluster);
        let minor = version.minor.max(OLDEST);
        let release = (minor, version.patch.unwrap_or(u32::MAX));
        let is_on = |row: &&Row| match (overrides.get(&row.quirk), row.when) {
            (Some(&on), _) => on,
            (None, When::From(first)) => minor >= first,
            (None, When::Before(end)) => minor < end,
            (None, When::Gate(gate, known, on)) => {
                minor >= known && gates.get(gate).copied().unwrap_or(minor >= on)
            }
            (None, When::Bug(first, last)) => chosen.is_some() && (first..=last).contains(&release),
        };
        Self(
            TABLE
                .iter()
                .filter(is_on)
                .map(|row| 1 << row.quirk as u32)
                .sum(),
        )
    }

    pub fn has(self, quirk: Quirk) -> bool {
        self.0 & (1 << quirk as u32) != 0
    }
}

shapes! {
    impl Quirk: json!({"type": "string", "enum": Vec::from_iter(Self::all())}), |field| {
        let (name, known) = (field.text()?, Vec::from_iter(Self::all().map(Self::name)));
        let quirk = Self::all().find(|quirk| quirk.name() == name);
        quirk.or_else(|| field.fail(format!("unknown quirk; {}", suggestion(name, &known))))
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    fn version((minor, patch): (u32, u32)) -> String {
        match patch {
            u32::MAX => format!("1.{minor}"),
            _ => format!("1.{minor}.{patch}"),
        }
    }

    fn line(row: &Row) -> String {
        let when = match row.when {
            When::From(minor) => format!("from 1.{minor}"),
            When::Before(minor) => format!("before 1.{minor}"),
            When::Gate(gate, known, on) if known == on => format!("from 1.{on}; gate `{gate}`"),
            When::Gate(gate, known, on) => format!("from 1.{on}; gate `{gate}` from 1.{known}"),
            When::Bug(first, last) => format!("**bug**, {} to {}", version(first), version(last)),
        };
        let Row {
            name,
            what,
            upstream,
            ..
        } = row;
        format!("| `{name}` | {when} | {what} | {upstream} |\n")
    }

    /// `FAUXLET_UPDATE_DOCS=1` rewrites the table.
    #[test]
    fn the_manual_shows_the_table() {
        const HEAD: &str = "| Quirk | On | When it is on | Upstream |\n|---|---|---|---|\n";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/quirks.md");
        let page = std::fs::read_to_string(path).unwrap();
        let (prose, _) = page.split_once(HEAD).unwrap();
        let wanted = format!("{prose}{HEAD}{}", String::from_iter(TABLE.iter().map(line)));
        if std::env::var_os("FAUXLET_UPDATE_DOCS").is_some() {
            std::fs::write(path, wanted).unwrap();
        } else {
            assert!(page == wanted, "run this test with FAUXLET_UPDATE_DOCS=1");
        }
    }

    #[test]
    fn a_version_selects_features_and_bugs() {
        let select = |chosen: Option<&str>, gates: &[(&str, bool)], overrides: &[(Quirk, bool)]| {
            Quirks::select(
                chosen.map(|text| text.parse().unwrap()),
                "1.28.4".parse().unwrap(),
                &gates.iter().map(|&(gate, on)| (gate.into(), on)).collect(),
                &overrides.iter().copied().collect(),
            )
        };
        let bug = Quirk::DraNoPrepareAfterReboot;
        assert!(!select(None, &[], &[]).has(bug));
        assert!(select(Some("1.28.4"), &[], &[]).has(bug));
        assert!(!select(Some("1.28.5"), &[], &[]).has(bug));
        assert!(!select(Some("1.28"), &[], &[]).has(bug));
        assert!(!select(Some("1.28.4"), &[], &[(bug, false)]).has(bug));
        let modelled = |text: &str| text.parse::<Version>().unwrap().modelled().to_string();
        assert_eq!(["1.37.2", "1.40.1"].map(modelled), ["1.37.2", "1.37"]);
        let gate = [("SidecarContainers", true)];
        assert!(!select(None, &[], &[]).has(Quirk::Sidecars));
        assert!(select(None, &gate, &[]).has(Quirk::Sidecars));
        assert!(!select(Some("1.27"), &gate, &[]).has(Quirk::Sidecars));
        assert!(select(Some("1.29"), &[], &[]).has(Quirk::Sidecars));
    }
}
