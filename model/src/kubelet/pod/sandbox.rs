//! What a pod needs before any container can start: the network, volumes, claims and a sandbox.

use std::task::{Poll, ready};
use std::time::Duration;

use fauxlet_formats::Quirk;

use super::{ERROR_RETRY, PodSync, Retry};
use crate::kubelet::caller::Reader;
use crate::kubelet::claims::PrepareError;
use crate::kubelet::node::NETWORK_NOT_READY;
use crate::world::Severity;

/// The period of a worker's syncs, which is all that repeats a failed prepare.
const RESYNC: Duration = Duration::from_secs(60);

/// How long a new Node is expected to get a podCIDR, before its pods take spare addresses.
const RANGE_PATIENCE: Duration = Duration::from_secs(30);

impl PodSync<'_> {
    pub(super) fn ensure_sandbox(&mut self) -> Poll<()> {
        ready!(self.await_retry());
        let network_ready = self.world.machine.network_ready;
        if !self.pod.spec.host_network && !self.world.is_past(network_ready) {
            self.warn(
                "NetworkNotReady",
                format!("network is not ready: {NETWORK_NOT_READY}"),
            );
            self.worker.retry = Some(Retry {
                at: network_ready,
                wants_driver: false,
            });
            return self.await_retry();
        }
        ready!(self.mount_volumes());
        if self.sandbox().is_some_and(|sandbox| sandbox.is_ready) {
            return Poll::Ready(());
        }
        if self.sandbox().is_some() && !std::mem::replace(&mut self.worker.has_lost_sandbox, true) {
            let message = "Pod sandbox changed, it will be killed and re-created.";
            self.world.pod_event(
                &self.pod,
                Severity::Normal,
                "SandboxChanged",
                message.into(),
            );
            self.publish();
        }
        if self.node.spec.pod_cidr.is_empty()
            && !self.pod.spec.host_network
            && self.world.config.addresses.are_ranges_given()
        {
            ready!(self.until(self.world.machine.registered + RANGE_PATIENCE));
        }
        ready!(self.prepare_claims());
        match self.create_sandbox() {
            Ok(()) => Poll::Ready(()),
            Err(error) => {
                self.warn(
                    "FailedCreatePodSandBox",
                    format!("Failed to create pod sandbox: {error}"),
                );
                self.retry_after(ERROR_RETRY, false)
            }
        }
    }

    pub(super) fn await_retry(&mut self) -> Poll<()> {
        if let Some(retry) = self.worker.retry {
            ready!(self.until(retry.at));
        }
        self.worker.retry = None;
        Poll::Ready(())
    }

    pub(super) fn retry_after(&mut self, wait: Duration, wants_driver: bool) -> Poll<()> {
        self.worker.retry = Some(Retry {
            at: self.world.after_jittered(&self.pod, wait),
            wants_driver,
        });
        self.await_retry()
    }

    fn prepare_claims(&mut self) -> Poll<()> {
        let worker = &mut *self.worker;
        let claims = &mut self.managers.claims;
        let result = ready!(claims.prepare(
            self.world,
            &self.pod,
            &mut worker.batches,
            &mut worker.reader,
            &mut worker.caller
        ));
        worker.reader = Reader::default();
        match result {
            Ok(()) => Poll::Ready(()),
            Err(PrepareError::Busy) => self.retry_after(Duration::from_secs(1), false),
            Err(failure) => {
                self.world
                    .note("prepare-failed", Some(&self.pod), failure.to_string());
                if !self.world.has(Quirk::DraSingleClaimCalls) {
                    let step = if self.world.has(Quirk::DraChecksFirst) {
                        "prepare dynamic resources: "
                    } else {
                        ""
                    };
                    let message = format!("Failed to prepare dynamic resources: {step}{failure}");
                    self.warn("FailedPrepareDynamicResources", message);
                }
                self.retry_after(RESYNC, failure.wants_driver())
            }
        }
    }

    fn create_sandbox(&mut self) -> Result<(), String> {
        self.check_dns();
        if let Some(error) = self.sandbox_error() {
            return Err(error);
        }
        let machine = &mut self.world.machine;
        let address = if self.pod.spec.host_network {
            None
        } else {
            let (config, cidr) = (&self.world.config, &self.node.spec.pod_cidr);
            let free = config
                .addresses
                .for_pod(cidr, config.is_adopted(), &mut machine.ip_cursor);
            Some(free.ok_or("rpc error: code = Unknown desc = no IP addresses available")?)
        };
        let sandbox = machine
            .pods
            .get_or_insert_with(self.worker.uid(), Default::default);
        sandbox.attempt += 1;
        sandbox.is_ready = true;
        sandbox.last_ip = address.as_ref().map(|address| address.ip);
        sandbox.address = address;
        Ok(())
    }
}
