//! The seam for choosing among models' proposals.

use std::sync::Arc;

use planwright_engine_api::{
    CapabilityName, Consensus, Expansion, Likeness, ModelName, StrategyId, with_whole_numbers,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Chooses among the valid proposals of several models, in place of the quorum.
///
/// It is asked again after each model's answer, inside the kernel, so it must be quick and must not block. What it
/// chooses still passes the checker and the policy.
///
/// A function is one:
///
/// ```
/// use planwright_common_spi::Poll;
///
/// fn best_once_all_have_spoken(poll: &Poll<'_>) -> Option<usize> {
///     poll.best().filter(|_| poll.outstanding == 0).map(|best| best.ballot)
/// }
/// # let _: &dyn planwright_common_spi::ConsensusRule = &best_once_all_have_spoken;
/// ```
pub trait ConsensusRule: Send + Sync {
    /// The position in `poll.ballots` of the proposal to take now. With `None`, the poll goes on; or, if every model
    /// has had its say, `otherwise` applies.
    fn choose(&self, poll: &Poll<'_>) -> Option<usize>;
}

/// One question, as far as it has been answered.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Poll<'a> {
    /// The valid proposals so far, in the order in which `consensus.models` lists their models.
    pub ballots: &'a [Ballot],
    /// How many models have yet to answer.
    pub outstanding: usize,
    /// The definition's settings.
    pub settings: &'a Consensus,
}

/// The ballot that leads a poll.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Leader {
    /// Its position among the ballots.
    pub ballot: usize,
    /// How many agree with it.
    pub support: usize,
}

/// One model's valid proposal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ballot {
    /// Whose it is.
    pub model: ModelName,
    /// What it proposes.
    pub suggestion: Suggestion,
}

/// What a planner or a model proposes. It is stored with a vote, so this is a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Suggestion {
    /// To follow a plan.
    #[non_exhaustive]
    Plan {
        /// The strategy that made it.
        strategy: Option<StrategyId>,
        /// The plan.
        expansion: Arc<Expansion>,
    },
    /// To act, and then take another turn.
    #[non_exhaustive]
    Calls {
        /// What it said beside the calls.
        thinking: String,
        /// The actions.
        calls: Vec<Call>,
    },
    /// To end the turns with this answer.
    Answer(String),
}

/// One action that a model asks for in a turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Call {
    /// What the model's server calls the call.
    pub id: String,
    /// The capability; or, if there is none such, what the model named.
    pub capability: CapabilityName,
    /// The input, without bound keys; or, if it is not an object, its text.
    pub input: Value,
    /// Why it cannot run, which is what the model hears as its result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
}

impl<'a> Poll<'a> {
    /// Describes the poll.
    pub fn new(ballots: &'a [Ballot], outstanding: usize, settings: &'a Consensus) -> Self {
        Poll { ballots, outstanding, settings }
    }

    /// How many of the ballots agree with a proposal.
    pub fn support(&self, suggestion: &Suggestion) -> usize {
        self.ballots.iter().filter(|ballot| ballot.suggestion.agrees_with(suggestion)).count()
    }

    /// The ballot with the most support. A tie goes to the first.
    pub fn best(&self) -> Option<Leader> {
        let supported = self.ballots.iter().map(|ballot| self.support(&ballot.suggestion)).enumerate();
        supported.map(|(ballot, support)| Leader { ballot, support }).min_by_key(|it| std::cmp::Reverse(it.support))
    }
}

impl Ballot {
    /// Describes the ballot.
    pub fn new(model: impl Into<ModelName>, suggestion: Suggestion) -> Self {
        Ballot { model: model.into(), suggestion }
    }
}

impl Suggestion {
    /// [`Suggestion::Plan`].
    pub fn plan(strategy: Option<StrategyId>, expansion: impl Into<Arc<Expansion>>) -> Self {
        Suggestion::Plan { strategy, expansion: expansion.into() }
    }

    /// [`Suggestion::Calls`].
    pub fn calls(thinking: impl Into<String>, calls: Vec<Call>) -> Self {
        Suggestion::Calls { thinking: thinking.into(), calls }
    }

    /// Whether both would do the same, whatever their wording, ids or key order. Final answers always agree.
    pub fn agrees_with(&self, other: &Suggestion) -> bool {
        match (self, other) {
            (Suggestion::Answer(_), Suggestion::Answer(_)) => true,
            (Suggestion::Calls { calls: own, .. }, Suggestion::Calls { calls: theirs, .. }) => {
                own.iter().map(Call::action).eq(theirs.iter().map(Call::action))
            }
            (Suggestion::Plan { expansion: own, .. }, Suggestion::Plan { expansion: theirs, .. }) => {
                own.plan.as_ref().map(Likeness::of) == theirs.plan.as_ref().map(Likeness::of)
            }
            _ => false,
        }
    }
}

impl Call {
    /// A call with nothing wrong with it.
    pub fn new(id: impl Into<String>, capability: impl Into<CapabilityName>, input: Value) -> Self {
        Call { id: id.into(), capability: capability.into(), input, fault: None }
    }

    /// What it would do: equal for calls that differ only in their ids, key order and spelling of numbers.
    pub fn action(&self) -> (CapabilityName, Value) {
        (self.capability.clone(), with_whole_numbers(&self.input))
    }
}

impl<F: Fn(&Poll<'_>) -> Option<usize> + Send + Sync> ConsensusRule for F {
    fn choose(&self, poll: &Poll<'_>) -> Option<usize> {
        self(poll)
    }
}
