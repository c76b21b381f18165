//! Calls to models: those that are out, the answers that a crash must not lose, and what they have cost.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use planwright_common_spi::ModelReply;
use planwright_engine_api::{Limits, ModelName, Timestamp};

use crate::kernel::{ItemId, ModelCall, Usage};

#[derive(Clone, Debug, Default)]
pub(in crate::kernel) struct Spending {
    pub(in crate::kernel) total: Usage,
    /// With `limits.window`, each call that may still count, oldest first.
    recent: VecDeque<(Timestamp, Usage)>,
    /// The calls of each item whose question is open.
    open: HashMap<ItemId, Calls>,
    /// How many of those calls are out.
    out: usize,
}

#[derive(Clone, Debug, Default)]
struct Calls {
    /// Each with the model that is asked in its place, if there is one.
    out: HashMap<(ModelName, u32), Option<ModelName>>,
    answered: HashMap<(ModelName, u32), Arc<ModelReply>>,
    /// Whether the latest has had no answer.
    is_silent: bool,
}

impl Spending {
    /// The limit that one more call would break. Calls that are still out count as if they had been answered.
    pub(in crate::kernel) fn objection(
        &self,
        item: ItemId,
        call: &ModelCall,
        limits: &Limits,
        now: Timestamp,
    ) -> Option<String> {
        let (used, period) = match limits.window {
            Some(window) => {
                let counted = self.recent.iter().filter(|(at, _)| now.since(*at) < window.duration());
                (counted.fold(Usage::default(), |sum, (_, usage)| sum.plus(*usage)), format!(" in {window}"))
            }
            None => (self.total, String::new()),
        };
        let again = self.open.get(&item).is_some_and(|calls| calls.out.contains_key(&key(call)));
        let out = self.out - usize::from(again);
        let (limit, value) = match limits.cost {
            _ if used.model_calls + out as u64 >= limits.model_calls => ("model_calls", limits.model_calls.to_string()),
            _ if used.tokens >= limits.tokens => ("tokens", limits.tokens.to_string()),
            Some(cost) if used.cost.unwrap_or_default() >= cost => ("cost", cost.to_string()),
            _ => return None,
        };
        Some(format!("the case has reached `limits.{limit}` ({value}{period})"))
    }

    /// The replies that a model has given to an item's open question, by ordinal.
    pub(in crate::kernel) fn recorded(&self, item: ItemId, model: &ModelName) -> HashMap<u32, Arc<ModelReply>> {
        let answered = self.open.get(&item).into_iter().flat_map(|calls| &calls.answered);
        answered
            .filter(|((asked, _), _)| asked == model)
            .map(|((_, ordinal), reply)| (*ordinal, Arc::clone(reply)))
            .collect()
    }

    /// Whether a call has been made, and nothing has been heard of it.
    pub(in crate::kernel) fn is_out(&self, item: ItemId, call: &ModelCall) -> bool {
        self.open.get(&item).is_some_and(|calls| calls.out.get(&key(call)) == Some(&call.fallback))
    }

    pub(in crate::kernel) fn is_answered(&self, item: ItemId, call: &ModelCall) -> bool {
        self.open.get(&item).is_some_and(|calls| calls.answered.contains_key(&key(call)))
    }

    /// Whether an item's open question has been left without a model's answer, which says nothing of the question.
    pub(in crate::kernel) fn went_unanswered(&self, item: ItemId) -> bool {
        self.open.get(&item).is_some_and(|calls| calls.is_silent)
    }

    pub(super) fn asked(&mut self, item: ItemId, call: &ModelCall) {
        let calls = self.open.entry(item).or_default();
        self.out += usize::from(calls.out.insert(key(call), call.fallback.clone()).is_none());
        calls.is_silent = true;
    }

    pub(super) fn failed(&mut self, item: ItemId, call: &ModelCall) {
        let calls = self.open.entry(item).or_default();
        self.out -= usize::from(calls.out.remove(&key(call)).is_some());
        calls.is_silent = true;
    }

    pub(super) fn answered(&mut self, item: ItemId, call: &ModelCall, reply: &Arc<ModelReply>) {
        let calls = self.open.entry(item).or_default();
        self.out -= usize::from(calls.out.remove(&key(call)).is_some());
        calls.answered.insert(key(call), Arc::clone(reply));
        calls.is_silent = false;
    }

    pub(super) fn spend(&mut self, usage: Usage, limits: &Limits, now: Timestamp) {
        self.total = self.total.plus(usage);
        if let Some(window) = limits.window {
            self.recent.push_back((now, usage));
            let past = self.recent.partition_point(|(at, _)| now.since(*at) >= window.duration());
            self.recent.drain(..past);
        }
    }

    /// Nobody waits any more for an item's calls to these models.
    pub(super) fn give_up(&mut self, item: ItemId, on: impl Fn(&ModelName) -> bool) {
        if let Some(calls) = self.open.get_mut(&item) {
            self.out -= calls.out.extract_if(|(model, _), _| on(model)).count();
        }
    }

    pub(super) fn close(&mut self, item: ItemId) {
        self.out -= self.open.remove(&item).map_or(0, |calls| calls.out.len());
    }
}

fn key(call: &ModelCall) -> (ModelName, u32) {
    (call.model.clone(), call.ordinal)
}
