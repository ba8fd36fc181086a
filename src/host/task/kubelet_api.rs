//! A node's answers to the kubelet API.

use fauxlet_model::api::Time;
use fauxlet_model::{Input, Log, LogName, NoLog, Power, WhichRun};
use tokio::sync::watch;

use super::Host;
use crate::host::messages::{LiveLog, Question, Silence};
use crate::host::time_of_day;

/// A follower that is further behind than this misses lines.
const LINES_KEPT: usize = 10_000;

pub struct Follower {
    name: LogName,
    log: watch::Sender<Log>,
}

impl Follower {
    pub fn deadline(&self) -> Option<Time> {
        self.log.borrow().next
    }
}

impl Host {
    fn presence(&self) -> Result<(), Silence> {
        match self.life.power() {
            Power::Off | Power::Booting => Err(Silence::Off),
            _ if self.is_partitioned => Err(Silence::CutOff),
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
        self.feed(Input::Tick);
        let log = self.model.log(&name, 0)?;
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
            let seen = log.borrow().count;
            let Some(Ok(mut new)) = is_wanted.then(|| self.model.log(name, seen)) else {
                return false;
            };
            log.send_if_modified(|old| {
                old.lines
                    .drain(..old.lines.len().saturating_sub(LINES_KEPT));
                old.lines.append(&mut new.lines);
                new.lines = std::mem::take(&mut old.lines);
                *old = new;
                old.count > seen
            });
            true
        });
        followers.shrink_to_fit();
        self.followers = followers;
    }
}
