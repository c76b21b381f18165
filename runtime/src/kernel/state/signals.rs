//! Signals from outside, and the steps that wait for them. Each signal serves one step, oldest to oldest.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    sync::Arc,
};

use planwright_engine_api::Timestamp;
use serde_json::Value;

use crate::kernel::ItemId;

#[derive(Clone, Debug, Default)]
pub(in crate::kernel) struct Signals {
    queues: HashMap<String, Queue>,
    /// The name and the key of each signal that had a key.
    keys: HashSet<(String, String)>,
}

#[derive(Clone, Debug, Default)]
struct Queue {
    kept: VecDeque<(Timestamp, Arc<Value>)>,
    listeners: VecDeque<ItemId>,
}

impl Signals {
    /// The signal that is there for this step: when it came, and its data.
    pub(in crate::kernel) fn offer(&self, name: &str, step: ItemId) -> Option<&(Timestamp, Arc<Value>)> {
        self.queues.get(name).filter(|queue| queue.listeners.front() == Some(&step))?.kept.front()
    }

    /// The step whose turn it is to take a signal.
    pub(in crate::kernel) fn listener(&self, name: &str) -> Option<ItemId> {
        self.queues.get(name)?.listeners.front().copied()
    }

    pub(in crate::kernel) fn has_had(&self, name: &str, key: &str) -> bool {
        self.keys.contains(&(name.to_owned(), key.to_owned()))
    }

    pub(super) fn keep(&mut self, name: &str, key: Option<&String>, at: Timestamp, data: &Arc<Value>) {
        self.keys.extend(key.map(|key| (name.to_owned(), key.clone())));
        self.queue(name).kept.push_back((at, Arc::clone(data)));
    }

    pub(super) fn take(&mut self, name: &str) {
        self.queue(name).kept.pop_front();
    }

    pub(super) fn listen(&mut self, name: &str, step: ItemId) {
        self.queue(name).listeners.push_back(step);
    }

    pub(super) fn stop_listening(&mut self, name: &str, step: ItemId) {
        let listeners = &mut self.queue(name).listeners;
        listeners.iter().position(|&listener| listener == step).and_then(|place| listeners.remove(place));
    }

    fn queue(&mut self, name: &str) -> &mut Queue {
        self.queues.entry(name.to_owned()).or_default()
    }
}
