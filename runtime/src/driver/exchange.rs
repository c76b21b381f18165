//! Where a game and the driver of its case meet. Neither ever waits for the other here.

use std::{
    fmt,
    sync::{Mutex, MutexGuard, PoisonError},
};

use tokio::sync::{Notify, oneshot};

use crate::kernel::{Act, AgentId, Payload, State};

#[derive(Default)]
pub(crate) struct Exchange {
    cues: Mutex<Cues>,
    cued: Notify,
    acts: Mutex<Vec<(Option<AgentId>, Act)>>,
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
        let mut acts = std::mem::take(&mut *lock(&self.acts));
        acts.sort_by_key(|(agent, _)| *agent);
        acts.into_iter().map(|(_, act)| act).collect()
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

    pub(super) fn hand_out(&self, acts: impl Iterator<Item = Act>, state: &State) {
        lock(&self.acts).extend(acts.map(|act| (state.agent_id(&act.agent), act)));
    }
}

impl fmt::Debug for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Exchange")
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
