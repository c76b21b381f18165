//! The kernel: pure and synchronous. It decides everything, and does nothing.
//!
//! ```text
//! signal ──▶ perceive ──▶ neuro ──▶ consensus ──▶ decide ──▶ dispatch ──▶ events
//! ```
//!
//! [`process_signal`] turns a signal into events, [`apply`] folds an event into the [`State`], and the state says what
//! is [due](State::due), which [effects](State::awaited) it awaits, and what it needs of the [memory store](State::trip).
//! Time and chance arrive on the signal. Replay
//! uses `apply` alone, so a change to a gate cannot break a stored case.
//!
//! [`Engine`](crate::Engine) drives this. It is reachable only for the sake of the simulation, and is no part of the API.
//!
//! ```
//! use planwright_runtime::kernel::{Event, Moment, Payload, State, apply, inject_stimulus, process_signal};
//! use planwright_runtime::{CaseStatus, Definition, Goal, Timestamp};
//!
//! let definition = Definition::new("dry").fact("done", true).goal(Goal::new("g", "").achieved("context.done"));
//! let now = Moment::new(Timestamp::from_millis(0), 7);
//! let mut state = State::new("case".into());
//!
//! let mut signal = Some(inject_stimulus(Payload::Start(definition.into()), now));
//! while let Some(next) = signal {
//!     for event in process_signal(&state, next) {
//!         apply(&mut state, &event, now.at)?;
//!     }
//!     signal = state.due(now.at).next().map(|due| state.signal(Payload::Due(due), now));
//! }
//! assert_eq!(state.status(), CaseStatus::Completed);
//! # Ok::<(), planwright_runtime::kernel::Inconsistent>(())
//! ```

mod answer;
mod briefing;
mod conversation;
mod diff;
mod effect;
mod event;
mod fork;
mod gates;
mod introspection;
mod judgement;
pub(crate) mod memory;
mod message;
mod narrate;
mod observation;
mod phrases;
mod relay;
mod report;
mod signal;
mod spans;
mod state;
pub(crate) mod why;

pub use answer::{Answer, Reply};
pub use diff::{Change, Diff, DiffLine};
pub use effect::{Effect, Panel, Planning, Reflect, Seat, Turn, Work};
pub use event::{Event, ItemId, MadeWrite, ModelCall, ReplyKind, Vote};
pub use gates::{Gates, process_signal};
pub use judgement::{Opinion, Ranked, Rated};
pub use memory::{Amendment, Inquiry, Lesson, Recollection, Setbacks, Trip};
pub use message::{Cancel, ExternalSignal, Message, Refusal, Say};
pub use observation::{Act, Observation, Percept};
pub use relay::{Receipt, ReceiptKind, Relay, Ticket};
pub use report::{
    AgentReport, Foreseen, ForeseenVerdict, GoalReport, GoalStatus, MessageReport, ReplyPart, Report, StepKind,
    StepReport, StepStatus, TaskOffer, Usage, Waiting, WaitingKind,
};
pub use signal::{Conclusions, Due, Moment, Outcome, Payload, Signal, inject_stimulus};
pub use state::{AgentId, Inconsistent, State, apply};
