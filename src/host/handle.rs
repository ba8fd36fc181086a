//! How the fleet talks to a node's task.

use std::sync::Arc;

use fauxlet_formats::{Action, Strike};
use fauxlet_model::{DeviceUse, GpuReading, LogName, NoLog, Usage};
use tokio::sync::{mpsc, oneshot, watch};

use super::messages::{Answer, Command, LiveLog, NodeReport, NodeState, Question, Silence};
use super::plugins::{ActiveFault, ControllerPort};
use super::task::Host;
use super::{Error, HostContext, NodeSpec};

/// The node runs until it is stopped or its last handle is dropped.
#[derive(Clone)]
pub struct NodeHandle {
    /// Boxed, since a channel sets room for 32 aside.
    commands: mpsc::Sender<Box<Command>>,
    state: watch::Receiver<NodeState>,
    pub controller_port: ControllerPort,
}

impl NodeHandle {
    pub fn spawn(shared: &Arc<HostContext>, spec: &NodeSpec) -> Result<Self, Error> {
        let (commands, inbox) = mpsc::channel(8);
        let (publisher, state) = watch::channel(NodeState::default());
        let host = Host::new(shared, spec, publisher)?;
        let controller_port = host.plugins.controller_port();
        tokio::spawn(host.run(inbox));
        Ok(Self {
            commands,
            state,
            controller_port,
        })
    }

    /// Unset if the node has stopped.
    async fn ask<T>(&self, command: impl FnOnce(oneshot::Sender<T>) -> Command) -> Option<T> {
        let (reply, answer) = oneshot::channel();
        self.commands.send(command(reply).into()).await.ok()?;
        answer.await.ok()
    }

    /// Among how many devices a fault chooses on this node, or why it cannot work here.
    pub async fn fitness(&self, action: Arc<Action>) -> Result<usize, super::plugins::Misfit> {
        let answer = self.ask(|reply| Command::Fitness(action, reply));
        answer.await.unwrap_or(Ok(0))
    }

    /// How many containers or checkpoints a one-shot fault would hit now.
    pub async fn count_hits(&self, action: Arc<Strike>) -> Option<usize> {
        self.ask(|reply| Command::CountHits(action, reply)).await
    }

    /// Carries a one-shot fault out, and returns how many it has hit.
    pub async fn strike(&self, action: Arc<Strike>) -> Option<usize> {
        self.ask(|reply| Command::Strike(action, reply)).await
    }

    /// Begins a fault that lasts. For any kind, it returns once the fault has taken hold.
    pub async fn apply(&self, id: u64, fault: ActiveFault) {
        self.ask(|reply| Command::Apply(id, fault, reply)).await;
    }

    /// Ends a fault. When it returns, the state is not `settled` unless the node has recovered.
    pub async fn heal(&self, id: u64) {
        self.ask(|reply| Command::Heal(id, reply)).await;
    }

    pub fn state(&self) -> watch::Receiver<NodeState> {
        self.state.clone()
    }

    pub async fn report(&self) -> Option<NodeReport> {
        self.ask(Command::Report).await
    }

    /// Unset while it is off or cut off.
    pub async fn read_gpus(&self) -> Option<Vec<GpuReading>> {
        self.ask(Command::ReadGpus).await?
    }

    async fn question<T>(
        &self,
        question: impl FnOnce(Answer<T>) -> Question,
    ) -> Result<T, Silence> {
        let answer = self.ask(|reply| Command::Question(question(reply)));
        answer.await.unwrap_or(Err(Silence::Gone))
    }

    /// Whether its kubelet API answers.
    pub async fn presence(&self) -> Result<(), Silence> {
        self.question(Question::Presence).await
    }

    pub async fn usage(&self) -> Result<Usage, Silence> {
        self.question(Question::Usage).await
    }

    pub async fn log(&self, name: LogName) -> Result<Result<LiveLog, NoLog>, Silence> {
        self.question(|reply| Question::Log(name, reply)).await
    }

    /// A node counts its devices only when asked, and an idle one is asked only once.
    pub async fn device_use(&self) -> Option<DeviceUse> {
        let known = self.state.borrow().device_use;
        match known {
            Some(counts) => Some(counts),
            None => self.ask(Command::CountDevices).await,
        }
    }

    /// Ends the node's task and its plugins, and touches nothing in the cluster.
    pub async fn stop(&self) {
        self.ask(Command::Stop).await;
    }
}
