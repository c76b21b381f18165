//! Tells an engine's observers of what one driver sees end.

use std::{
    collections::HashMap,
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, PoisonError, RwLock},
};

use planwright_common_spi::{Activity, Ending, ModelRequest, Observer, Span};
use planwright_engine_api::{StepError, Timestamp};

use crate::kernel::{Event, ItemId, ModelCall, State};

/// The observers of an engine and its clones.
#[derive(Clone, Default)]
pub(crate) struct Observers(Arc<RwLock<Vec<Arc<dyn Observer>>>>);

/// With no observers it does nothing.
pub(super) struct Tracer {
    observers: Vec<Arc<dyn Observer>>,
    /// The calls that are out. Requests are not stored, and no call outlives its driver.
    calls: HashMap<(ItemId, ModelCall), (Timestamp, Arc<ModelRequest>)>,
    /// Those whose events are not yet stored.
    ended: Vec<Span>,
}

impl Observers {
    pub(crate) fn add(&self, observer: Arc<dyn Observer>) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).push(observer);
    }

    pub(super) fn tracer(&self) -> Tracer {
        let observers = self.0.read().unwrap_or_else(PoisonError::into_inner).clone();
        Tracer { observers, calls: HashMap::new(), ended: Vec::new() }
    }
}

impl Tracer {
    /// Takes note of an event that has just been applied, and of the request if it came of a call to a model.
    pub(super) fn note(&mut self, state: &State, event: &Event, request: Option<&Arc<ModelRequest>>) {
        if self.observers.is_empty() {
            return;
        }
        let heard = match event {
            Event::ModelAsked { item, call } => {
                self.calls.extend(request.map(|it| ((*item, call.clone()), (state.latest(), Arc::clone(it)))));
                None
            }
            Event::ModelAnswered { item, call, reply, .. } => Some((item, call, Some(reply), Ending::Completed)),
            Event::ModelFailed { item, call, reason } => {
                Some((item, call, None, Ending::Failed(StepError::failed(reason))))
            }
            _ => None,
        };
        if let Some((&item, call, reply, ending)) = heard
            && let Some((asked, request)) = self.calls.remove(&(item, call.clone()))
        {
            let activity = Activity::model(call.asked().clone(), request, reply.cloned());
            self.ended.push(state.span_within(item, activity, asked, ending));
        }
        self.ended.extend(state.spans(event));
    }

    /// The events so far are stored.
    pub(super) fn publish(&mut self, state: &State) {
        self.calls.retain(|(item, _), _| !state.has_ended(*item));
        for span in self.ended.drain(..) {
            for observer in &self.observers {
                // The panic has been reported, and is no reason to stop a case.
                _ = catch_unwind(AssertUnwindSafe(|| observer.observe(&span)));
            }
        }
    }
}
