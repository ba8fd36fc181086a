//! Questions whose answers come later.
//!
//! Code that needs an answer asks, gets `Pending`, and returns. When the answer has come, the same
//! code runs again from its start, asks the same question, and gets it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::Poll;

use crate::api::{ApiError, Object, ObjectRef, Request};
use crate::world::World;
use crate::{Call, Effect, Reply};

/// Makes one call at a time.
#[derive(Default)]
pub(crate) struct Caller {
    open: Option<Box<OpenCall>>,
}

struct OpenCall {
    id: u64,
    call: Call,
    answer: Option<Result<Reply, String>>,
}

impl Caller {
    /// The answer to `call`. The answer to an earlier, different call is awaited and dropped.
    pub fn poll(&mut self, world: &mut World, call: Call) -> Poll<Result<Reply, String>> {
        if self.is_waiting() {
            return Poll::Pending;
        }
        let same = self.open.take().filter(|open| open.call == call);
        if let Some(answer) = same.and_then(|open| open.answer) {
            return Poll::Ready(answer);
        }
        let id = world.next_id();
        world.effects.push(Effect::Call {
            id,
            call: call.clone(),
        });
        self.open = Some(Box::new(OpenCall {
            id,
            call,
            answer: None,
        }));
        Poll::Pending
    }

    /// Whether `call` has been made, and its answer not yet taken.
    pub fn has_asked(&self, call: &Call) -> bool {
        self.open.as_ref().is_some_and(|open| open.call == *call)
    }

    pub fn is_waiting(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.answer.is_none())
    }

    /// The place for the answer to the call `id`, if it is this caller's.
    pub fn slot(&mut self, id: u64) -> Option<&mut Option<Result<Reply, String>>> {
        self.open
            .as_mut()
            .filter(|open| open.id == id)
            .map(|open| &mut open.answer)
    }
}

pub(crate) type Found = Result<Arc<Object>, ApiError>;

/// Reads objects from the API server, and remembers them until it is cleared.
#[derive(Default)]
pub(crate) struct Reader {
    asked: BTreeMap<ObjectRef, (u64, Option<Found>)>,
}

impl Reader {
    pub fn poll(&mut self, world: &mut World, object: ObjectRef) -> Poll<Found> {
        let (_, answer) = self.asked.entry(object).or_insert_with_key(|object| {
            let id = world.next_id();
            world.request(Request::Read {
                id,
                object: object.clone(),
            });
            (id, None)
        });
        answer.clone().map_or(Poll::Pending, Poll::Ready)
    }

    pub fn is_waiting(&self) -> bool {
        self.asked.values().any(|(_, answer)| answer.is_none())
    }

    /// The place for the answer to the read `id`, if it is this reader's.
    pub fn slot(&mut self, id: u64) -> Option<&mut Option<Found>> {
        self.asked
            .values_mut()
            .find(|(asked, _)| *asked == id)
            .map(|(_, answer)| answer)
    }
}

/// The error for a reply of another kind than its call, which only a broken host could give.
pub(crate) fn unexpected(reply: &Reply) -> String {
    format!("unexpected reply {reply:?}")
}
