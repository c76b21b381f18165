//! Planwright's seams: each trait stands beside its request and error types, with its contract in its docs.
//!
//! | to change | implement |
//! | --- | --- |
//! | how a task becomes a plan | [`DecompositionStrategy`] |
//! | how a plan is mended | [`PlanRevisionStrategy`] |
//! | which strategies a goal gets | [`GoalDecomposer`] |
//! | what an agent makes of its memories | [`ReflectionStrategy`] |
//! | which goals it takes up, changes and ends | [`GoalFormationStrategy`] |
//! | who proposes plans and answers | [`Model`], [`ModelFactory`] |
//! | which proposal wins | [`ConsensusRule`] |
//! | which actions may run | [`Guard`], [`RiskClassifier`] |
//! | which worker gets an action | [`RoutingSignal`] |
//! | who does an action | [`Worker`], [`WorkerFactory`] |
//! | who hears of what has been done | [`Observer`] |
//! | where cases are kept | [`Journal`] |
//! | where what outlasts them is kept | [`MemoryStore`], [`Embedder`] |
//!
//! The feature `testing` adds a scripted model, and the conformance suites for journals and memory stores.

mod consensus;
mod guard;
mod journal;
mod memory;
mod model;
mod observer;
mod planning;
mod reflection;
mod risk;
mod routing;
mod summary;
#[cfg(feature = "testing")]
pub mod testing;
mod worker;

pub use async_trait::async_trait;
pub use consensus::{Ballot, Call, ConsensusRule, Leader, Poll, Suggestion};
pub use guard::{Action, Guard, Ruling};
pub use journal::{Claim, Commit, Doorbell, Journal, JournalError, Letter};
pub use memory::{Embedder, Match, MemoryError, MemoryStore, Query, Selection};
pub use model::{
    Chunk, Listener, Model, ModelError, ModelFactory, ModelReply, ModelRequest, Stop, Tokens, Tool, ToolCall, Unusable,
    Utterance,
};
pub use observer::{Activity, Ending, Observer, Span};
pub use planning::{
    Decomposed, Decomposition, DecompositionRequest, DecompositionStrategy, GoalDecomposer, PlanRevisionStrategy,
};
pub use reflection::{GoalChange, GoalFormationStrategy, Insight, ReflectionRequest, ReflectionStrategy};
pub use risk::RiskClassifier;
pub use routing::{Assessment, Candidate, RoutingSignal, WorkerRecord};
pub use summary::{Backlog, CaseStatus, CaseSummary, Listing};
pub use tokio_util::sync::CancellationToken;
pub use worker::{Job, LastWords, WithEnv, WorkError, Worker, WorkerFactory};

/// Any error. `?` makes one of another error, and `.into()` of a text.
pub type BoxError = Box<dyn std::error::Error + Send + Sync>;
