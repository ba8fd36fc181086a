//! What the kubelet API asks of a node, and the node's answers.

use tokio::sync::{oneshot, watch};

use super::task::Host;
use super::{Power, time_of_day};
use crate::kubelet::{Log, LogName, NoLog, Usage, WhichRun};

/// Why a node does not answer.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Silence {
    #[error("is off")]
    Off,
    #[error("is cut off")]
    CutOff,
    #[error("has no kubelet running")]
    NoKubelet,
    #[error("has left the fleet")]
    Gone,
}

pub type Answer<T> = oneshot::Sender<Result<T, Silence>>;

/// A log that the node keeps up to date for as long as it answers and has that container.
pub type LiveLog = watch::Receiver<Log>;

pub enum Question {
    Presence(Answer<()>),
    Usage(Answer<Usage>),
    Log(LogName, Answer<Result<LiveLog, NoLog>>),
}

pub struct Follower {
    name: LogName,
    log: watch::Sender<Log>,
}

impl Host {
    fn presence(&self) -> Result<(), Silence> {
        match self.life.power {
            Power::Off | Power::Booting => Err(Silence::Off),
            _ if self.is_partitioned() => Err(Silence::CutOff),
            _ if self.kubelet.is_none() => Err(Silence::NoKubelet),
            _ => Ok(()),
        }
    }

    pub fn answer(&mut self, question: Question) {
        let (presence, now) = (self.presence(), time_of_day());
        match question {
            Question::Presence(reply) => {
                let _gone = reply.send(presence);
            }
            Question::Usage(reply) => {
                let _gone = reply.send(presence.map(|()| self.model.read_usage(now)));
            }
            Question::Log(name, reply) => {
                let _gone = reply.send(presence.map(|()| self.follow(name)));
            }
        }
    }

    fn follow(&mut self, name: LogName) -> Result<LiveLog, NoLog> {
        let log = self.model.log(&name)?;
        let run = WhichRun::Id(log.container_id.clone());
        let (log, live) = watch::channel(log);
        let name = LogName { run, ..name };
        self.followers.push(Follower { name, log });
        Ok(live)
    }

    pub fn update_followers(&mut self) {
        let mut followers = std::mem::take(&mut self.followers);
        followers.retain(|Follower { name, log }| {
            let is_wanted = !log.is_closed() && self.presence().is_ok();
            let Some(Ok(new)) = is_wanted.then(|| self.model.log(name)) else {
                return false;
            };
            log.send_if_modified(|old| std::mem::replace(old, new) != *old);
            true
        });
        followers.shrink_to_fit();
        self.followers = followers;
    }
}
