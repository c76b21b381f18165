//! Planwright's engine. It turns goals into checked plans, runs them in parallel so that a crash loses no finished
//! step and repeats no write on a guess, and revises them when the world disagrees.
//!
//! ```
//! use planwright_runtime::{Capability, Engine, Goal, Step, WorkError};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Figures {
//!     rows: Vec<u32>,
//! }
//!
//! async fn total(figures: Figures) -> Result<u32, WorkError> {
//!     Ok(figures.rows.iter().sum())
//! }
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let engine = Engine::builder()
//!     .capability(Capability::new("gather", "Collect the figures.").read_only(), || async { Ok([4, 38]) })
//!     .capability(Capability::new("total", "Add them up."), total)
//!     .build()?;
//!
//! let steps = [Step::new("gather"), Step::new("total").with("rows", "${steps.gather}").save("sum")];
//! let report = engine.run(Goal::new("analysis", "Total the figures.").steps(steps)).await?;
//! assert_eq!(report.context["sum"], 42);
//! # Ok(())
//! # }
//! ```
//!
//! [`Engine`] is the way in, and a [`Scene`] is the way in for a game. The
//! vocabulary of `planwright-engine-api` and the traits of `planwright-common-spi` are re-exported here.
//!
//! The feature `planning`, which is on by default, supplies the default [`GoalDecomposer`]. Without it, an engine runs
//! goals whose `steps` name no task.

mod driver;
mod engine;
mod json_turns;
#[doc(hidden)]
pub mod kernel;
mod lock;
mod record;
mod volatile_journal;
mod volatile_memory;
mod worker_fn;

pub use engine::{
    Advanced, Beat, CaseHandle, Delivery, Engine, EngineBuilder, EngineError, Entry, Executor, History, Inbox,
    InboxEntry, NewCase, Past, Planned, Recovery, Replies, Scene, Scheduler, Why,
};
pub use kernel::why::{Chain, ChainLink, LinkKind};
pub use kernel::{
    Act, AgentReport, Answer, Cancel, Change, Diff, DiffLine, Event, ExternalSignal, Foreseen, ForeseenVerdict,
    GoalReport, GoalStatus, ItemId, MadeWrite, Message, MessageReport, ModelCall, Observation, Opinion, Percept,
    Ranked, Rated, Recollection, Refusal, Reply, ReplyKind, ReplyPart, Report, Say, Setbacks, StepKind, StepReport,
    StepStatus, TaskOffer, Ticket, Usage, Vote, Waiting, WaitingKind,
};
pub use planwright_common_spi::*;
pub use planwright_engine_api::*;
#[cfg(feature = "planning")]
pub use planwright_planning::*;
pub use volatile_journal::VolatileJournal;
pub use volatile_memory::VolatileMemory;
pub use worker_fn::{WorkerFn, worker_fn};
