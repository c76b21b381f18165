//! The five gates. None of them waits: a question that needs a planner, a model or a person becomes state.

mod consensus;
mod decide;
mod dispatch;
mod finish;
mod human;
mod inbox;
mod neuro;
mod observe;
mod outcome;
mod perceive;
mod policy;
mod rating;
mod rethink;
mod routing;
mod subject;
#[cfg(test)]
mod tests;
mod turn;

use std::{fmt, sync::Arc};

use indexmap::IndexMap;
use planwright_common_spi::{ConsensusRule, Guard, RiskClassifier, RoutingSignal, Suggestion};
use planwright_engine_api::{AdaptationCause, ModelName, StepError};
use serde_json::Value;
use tracing::trace_span;

use super::{Conclusions, Event, ItemId, ModelCall, Signal, State, Vote};
use consensus::consensus;
use decide::decide;
use dispatch::dispatch;
use neuro::neuro;
pub(super) use outcome::unusable_output;
use perceive::perceive;
pub(super) use policy::foresee;

/// The events that a signal gives rise to, with no guards and the usual quorum. There are none for a stale signal.
///
/// Apply them all before the next signal, and make them durable before performing their effects.
pub fn process_signal(state: &State, signal: Signal) -> Vec<Event> {
    Gates::default().process_signal(state, signal)
}

/// The five gates, with the rules that a program adds to them.
#[derive(Clone, Default)]
pub struct Gates {
    guards: Vec<Arc<dyn Guard>>,
    classifiers: IndexMap<String, Arc<dyn RiskClassifier>>,
    signals: IndexMap<String, Arc<dyn RoutingSignal>>,
    rule: Option<Arc<dyn ConsensusRule>>,
}

impl Gates {
    /// Adds a guard to the decide gate.
    #[must_use]
    pub fn guard(mut self, guard: impl Guard + 'static) -> Self {
        self.guards.push(Arc::new(guard));
        self
    }

    /// Adds a classifier to the decide gate, in place of any that was added under that name.
    #[must_use]
    pub fn classifier(mut self, name: impl Into<String>, classifier: impl RiskClassifier + 'static) -> Self {
        self.classifiers.insert(name.into(), Arc::new(classifier));
        self
    }

    /// Adds a routing signal to the decide gate, in place of any of that name.
    #[must_use]
    pub fn routing_signal(mut self, name: impl Into<String>, signal: impl RoutingSignal + 'static) -> Self {
        self.signals.insert(name.into(), Arc::new(signal));
        self
    }

    pub(crate) fn signal_names(&self) -> Vec<&str> {
        self.signals.keys().map(String::as_str).collect()
    }

    /// Gives the consensus gate a rule, in place of the quorum.
    #[must_use]
    pub fn consensus_rule(self, rule: impl ConsensusRule + 'static) -> Self {
        Gates { rule: Some(Arc::new(rule)), ..self }
    }

    /// As [`process_signal`], with these rules.
    pub fn process_signal(&self, state: &State, signal: Signal) -> Vec<Event> {
        let Signal { payload, moment, depth } = signal;
        let _span = trace_span!("signal", case = %state.id, depth).entered();
        let question = match trace_span!("perceive").in_scope(|| perceive(state, payload, moment, depth)) {
            Perception::Stale => return Vec::new(),
            Perception::Facts(events) => return events,
            Perception::Question(question) => question,
        };
        let proposals = trace_span!("neuro").in_scope(|| neuro(state, &question));
        let vote = proposals.as_ref().ok().and_then(|proposals| proposals.newest_vote(question.item));
        let verdict = proposals
            .and_then(|all| {
                trace_span!("consensus").in_scope(|| consensus(state, &question, all, self.rule.as_deref()))
            })
            .map(|chosen| trace_span!("decide").in_scope(|| decide(state, &question, chosen, self, moment.at)))
            .unwrap_or_else(Verdict::Deny);
        let mut events = trace_span!("dispatch").in_scope(|| dispatch(state, &question, verdict, moment.at));
        events.splice(..0, vote);
        events
    }
}

impl fmt::Debug for Gates {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gates").field("guards", &self.guards.len()).finish_non_exhaustive()
    }
}

/// What `perceive` makes of a signal.
#[derive(Debug, PartialEq)]
enum Perception {
    /// It answers something that is no longer asked.
    Stale,
    /// It tells of what has happened, which is only to be recorded.
    Facts(Vec<Event>),
    /// It calls for a choice.
    Question(Question),
}

#[derive(Debug, PartialEq)]
struct Question {
    item: ItemId,
    topic: Topic,
}

#[derive(Debug, PartialEq)]
enum Topic {
    /// What should this ready step, goal or message do?
    Step,
    /// What should this task, intent or message do next, or with a cause do instead?
    Next { cause: Option<Box<AdaptationCause>>, heard: Option<Heard> },
    /// May this call to a model be made?
    Call(ModelCall),
    /// Who should have this task, now that its deadline has passed?
    Overdue,
    /// Which of these conclusions of a reflection should stand?
    Goals(Result<Conclusions, String>),
}

/// What a planner or a model has just answered.
#[derive(Debug, PartialEq)]
struct Heard {
    /// The model whose word it is, if it is a model's.
    voter: Option<ModelName>,
    vote: Vote,
    /// Why the strategies that were tried first found nothing.
    passed_over: Vec<String>,
}

/// What `neuro` has gathered.
#[derive(Debug, PartialEq)]
enum Proposals {
    One(Proposal),
    /// Each model's say so far, the newest last.
    Poll(Vec<(ModelName, Vote)>),
}

/// One answer to a question, not yet decided on.
#[derive(Clone, Debug, PartialEq)]
enum Proposal {
    /// Give the action to its worker, or begin its wait.
    Act { input: Arc<Value> },
    /// Let what the item holds run.
    Enter { input: Arc<Value> },
    /// Change the facts as a bookkeeping step says, and run nothing.
    Record,
    /// Do nothing: its `when` is false.
    Skip,
    /// Wait for the same action of an earlier plan.
    Follow { leader: ItemId },
    /// Take the result of the action that it followed.
    Take { leader: ItemId, output: Arc<Value> },
    /// Ask the decomposer, or the agent's model.
    Consult,
    /// Make a call to a model.
    Ask(ModelCall),
    /// Do as a planner or a model says.
    Heed(Suggestion),
    /// Change an agent's mind, as its reflection concludes.
    Rethink(Conclusions),
    /// Pass a task on to the next groups.
    Escalate,
    /// Wait for more votes.
    Await,
    /// Leave this model's proposal to a person.
    Refer { model: ModelName, reason: String },
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Allow(Proposal),
    Hold(Arc<Value>, policy::Hold),
    Deny(StepError),
    /// A proposal is allowed in part, or must first be rated, informed or routed, as these events say.
    Amend(Vec<Event>),
}

impl Question {
    /// Whether it is about a plan that could go on as it is, so that no answer is an answer too.
    fn may_keep_plan(&self, state: &State) -> bool {
        let has_trouble = state[self.item].task.as_ref().is_some_and(|task| task.trouble.is_some());
        self.cause().is_some_and(|cause| match cause {
            AdaptationCause::ActionFailed(_) => !has_trouble,
            other => !other.is_setback(),
        })
    }

    fn cause(&self) -> Option<&AdaptationCause> {
        match &self.topic {
            Topic::Next { cause, .. } => cause.as_deref(),
            Topic::Step | Topic::Overdue | Topic::Call(_) | Topic::Goals(_) => None,
        }
    }
}

impl Proposals {
    fn newest_vote(&self, item: ItemId) -> Option<Event> {
        let Proposals::Poll(votes) = self else { return None };
        votes.last().cloned().map(|(model, vote)| Event::Voted { item, model, vote })
    }
}

/// What a user's code gives, unless it panics.
fn unless_it_panics<T>(code: impl FnOnce() -> T) -> Option<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(code)).ok()
}
