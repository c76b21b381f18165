//! Where a game and the driver of its case meet. Neither ever waits for the other here.

use std::{collections::BTreeMap, fmt, sync::Mutex};

use tokio::sync::{Notify, oneshot};

use crate::{
    kernel::{Act, AgentId, ItemId, Payload, State},
    lock::lock,
};

#[derive(Default)]
pub(crate) struct Exchange {
    cues: Mutex<Cues>,
    cued: Notify,
    acts: Mutex<BTreeMap<(AgentId, ItemId), Act>>,
}

/// What a game has asked for.
#[derive(Default)]
pub(crate) struct Cues {
    /// The driver takes these all at once, so that they share a commit.
    pub(crate) observations: Vec<Payload>,
    /// Each is shown the state once all that came before it is durable.
    pub(crate) looks: Vec<Look>,
    /// Each is told when no effect is under way.
    pub(crate) idlers: Vec<oneshot::Sender<()>>,
}

type Look = Box<dyn FnOnce(&State) + Send>;

impl Exchange {
    pub(crate) fn cue(&self, add: impl FnOnce(&mut Cues)) {
        add(&mut lock(&self.cues));
        self.cued.notify_one();
    }

    /// The acts that have not been taken yet, in the order of their agents.
    pub(crate) fn take_acts(&self) -> Vec<Act> {
        std::mem::take(&mut *lock(&self.acts)).into_values().collect()
    }

    pub(super) async fn cued(&self) {
        self.cued.notified().await;
    }

    pub(super) fn take_cues(&self) -> Cues {
        std::mem::take(&mut lock(&self.cues))
    }

    pub(super) fn has_observations(&self) -> bool {
        !lock(&self.cues).observations.is_empty()
    }

    /// Hands out the acts of these steps; or, for a step that has ended, takes back one that the game has not taken.
    pub(super) fn update(&self, steps: impl Iterator<Item = ItemId>, state: &State) {
        let mut acts = lock(&self.acts);
        for (agent, step) in steps.filter_map(|step| Some((state.actor(step)?, step))) {
            match state.act(step) {
                Some(act) => acts.insert((agent, step), act),
                None => acts.remove(&(agent, step)),
            };
        }
    }
}

impl fmt::Debug for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Exchange")
    }
}
