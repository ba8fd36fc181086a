//! The words that a kubelet and the control plane write, by field. Their schema lists few of them.

use fauxlet_formats::Rpc;
use fauxlet_formats::schema::{schema_of, words};

use crate::fleet::FaultState;

const PHASES: &str = "Pending Running Succeeded Failed Unknown Active Terminating Terminated Available Bound \
    Released Lost";

const TYPES: &str = "Normal Warning Ready ContainersReady Initialized PodScheduled PodReadyToStartContainers \
    DisruptionTarget PodResizePending PodResizeInProgress MemoryPressure DiskPressure PIDPressure \
    NetworkUnavailable Available Progressing ReplicaFailure Complete Failed FailureTarget SuccessCriteriaMet \
    Suspended DisruptionAllowed Established NamesAccepted Hostname InternalIP ExternalIP";

const KUBELET_REASONS: &str = "DNSConfigForming FailedToRetrieveImagePullSecret \
    AppArmor BackOff Completed ContainerCreating ContainerStatusUnknown \
    ContainersNotInitialized ContainersNotReady CrashLoopBackOff CreateContainerConfigError CreateContainerError \
    Created DeadlineExceeded Deferred ErrImageNeverPull ErrImagePull Error Evicted EvictionThresholdMet \
    ExceededGracePeriod Failed FailedCreatePodSandBox FailedKillPod FailedMapVolume FailedMount \
    FailedPostStartHook FileSystemResizeSuccessful VolumeResizeFailed \
    FailedPreStopHook FailedPrepareDynamicResources FailedSync FaultEnded FaultInjected ImagePullBackOff \
    Infeasible InspectFailed InvalidBehavior InvalidImageName Killing KubeletHasDiskPressure \
    KubeletHasInsufficientMemory KubeletHasInsufficientPID KubeletHasNoDiskPressure KubeletHasSufficientMemory \
    KubeletHasSufficientPID KubeletNotReady KubeletReady NetworkNotReady NodeAffinity NodeAllocatableEnforced \
    NodeHasDiskPressure NodeHasInsufficientMemory NodeHasInsufficientPID NodeHasNoDiskPressure \
    NodeHasSufficientMemory NodeHasSufficientPID NodeNotReady NodeNotSchedulable NodePorts NodeReady \
    NodeSchedulable NodeShutdown OOMKilled OutOfcpu OutOfephemeral-storage OutOfmemory OutOfpods PodCompleted \
    PodFailed PodInitializing PodOSNotSupported PodOSSelectorNodeLabelDoesNotMatch PostStartHookError Preempting \
    Pulled Pulling ReadinessGatesNotReady Rebooted ResizeCompleted ResizeDeferred ResizeInfeasible \
    RunContainerError SandboxChanged Shutdown StartError Started Starting SupplementalGroupsPolicyNotSupported \
    SysctlForbidden TaintToleration Terminated TerminationByKubelet TopologyAffinityError \
    UnexpectedAdmissionError Unhealthy Unknown";

const CONTROL_PLANE_REASONS: &str = "BackoffLimitExceeded DeletionByPodGC DeletionByTaintManager \
    EvictionByEvictionAPI FailedCreate FailedDaemonPod FailedDelete FailedScheduling InsufficientPods \
    MinimumReplicasAvailable MinimumReplicasUnavailable NewReplicaSetAvailable NewReplicaSetCreated \
    NodeStatusNeverUpdated NodeStatusUnknown PodFailurePolicy Preempted PreemptionByScheduler \
    ProgressDeadlineExceeded RegisteredNode RemovingNode ReplicaSetUpdated ScalingReplicaSet Scheduled \
    SchedulerError SchedulingGated SuccessfulCreate SuccessfulDelete SufficientPods TaintManagerEviction \
    Unschedulable ExternalProvisioning FailedAttachVolume ProvisioningFailed SuccessfulAttachVolume \
    VolumeFailedDelete WaitForFirstConsumer";

const TAINTS: &str = "node.kubernetes.io/not-ready node.kubernetes.io/unreachable \
    node.kubernetes.io/unschedulable node.kubernetes.io/memory-pressure node.kubernetes.io/disk-pressure \
    node.kubernetes.io/pid-pressure node.kubernetes.io/network-unavailable node.kubernetes.io/out-of-service";

/// The words of a field, in Kubernetes' own kinds and in fauxlet's reports.
pub fn of_kubernetes(field: &str) -> Vec<&'static str> {
    let lists: &[&str] = match field {
        "phase" => &[PHASES],
        "type" => &[TYPES],
        "reason" => &[KUBELET_REASONS, CONTROL_PLANE_REASONS],
        "key" => &[TAINTS],
        "status" => &["True False Unknown"],
        "effect" => &["NoSchedule PreferNoSchedule NoExecute"],
        "qosClass" => &["Guaranteed Burstable BestEffort"],
        "health" => &["Healthy Unhealthy Unknown"],
        "power" => &["on off booting shutting-down"],
        "rpc" => return words(schema_of::<Rpc>()),
        "state" => return words(schema_of::<FaultState>()),
        _ => &[],
    };
    lists
        .iter()
        .flat_map(|list| list.split_whitespace())
        .collect()
}
