//! `while` and `until`.

use crate::container::INIT;
use crate::process::{Frame, ON_ERROR, Stream, Turns};
use crate::tree::{Loop, Node, Tree, is_harmless};
use crate::turn::Turn;

/// A loop that has waited for something unknown in so many turns is taken to have seen it come.
const BLIND_TURNS: u8 = 3;

pub fn begin(turn: &mut Turn, tree: &Tree) {
    let Node::Loop(node) = &**tree else { return };
    test(
        turn,
        node,
        Turns {
            tree: tree.clone(),
            is_testing: true,
            status: 0,
            guesses: 0,
            blind: 0,
        },
    );
}

/// After its condition or its body.
pub fn go_on(turn: &mut Turn, mut turns: Turns) {
    let tree = turns.tree.clone();
    let Node::Loop(node) = &*tree else { return };
    // What ends an endless loop is in its body.
    if turns.is_testing != node.is_endless {
        turns.blind = if guesses(turn, node) > turns.guesses {
            turns.blind + 1
        } else {
            0
        };
    }
    if turns.is_testing && (turn.process.status == 0) == node.is_until {
        turn.process.status = turns.status;
    } else if turns.blind >= BLIND_TURNS {
        turn.container.assume(
            turn.now,
            "a loop waits for what is not known: it ends".to_owned(),
        );
        turn.guess(true);
        turn.process.status = 0;
    } else if turns.is_testing {
        turns.is_testing = false;
        turn.process
            .frames
            .extend([Frame::Loop(turns), Frame::Run(node.body.clone())]);
    } else {
        (turns.is_testing, turns.status) = (true, turn.process.status);
        test(turn, node, turns);
        turn.process
            .frames
            .extend(node.update.clone().map(Frame::Run));
    }
}

/// In a container that is meant to last, an endless loop waits for nothing.
fn guesses(turn: &mut Turn, node: &Loop) -> u32 {
    let is_meant_to_last = turn.process.leader == INIT && turn.container.setup.life.is_none();
    match turn.container.session(turn.process.leader) {
        Some(session) if !node.is_endless => session.unknowns,
        Some(session) if !is_meant_to_last && !node.is_quiet => session.guesses,
        _ => 0,
    }
}

fn test(turn: &mut Turn, node: &Loop, mut turns: Turns) {
    turns.guesses = guesses(turn, node);
    let process = &mut *turn.process;
    let is_only_seen =
        |(_, stream): &(u8, Stream)| matches!(stream, Stream::Log(_) | Stream::Null | Stream::Idle);
    process.is_quiet |= node.is_quiet
        && !(process.options.exits_on_error || process.options.refuses_unset)
        && process.signals.is_empty()
        && !process.traps.contains_key(&ON_ERROR)
        && process.streams.0.iter().all(is_only_seen)
        && !process.functions.keys().any(|name| is_harmless(name));
    process
        .frames
        .extend([Frame::Loop(turns), Frame::Run(node.condition.clone())]);
}
