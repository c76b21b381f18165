//! Spreads the steps of Planwright's cases over machines, with [Temporal](https://temporal.io).
//!
//! Temporal does the queueing, the timers and the failover. The engine's journal stays the only record: Temporal's history
//! has the ids of cases and steps and none of their values, and no step is run twice for anything that it retries.
//!
//! Every process builds the same engine on the same store. One that starts cases gives its builder a [`Temporal`], and
//! one that does the work runs a [`TemporalWorker`].
//!
//! ```no_run
//! use planwright_runtime::{Capability, Engine, Goal, Journal, Step};
//! use planwright_temporal::{Temporal, TemporalWorker};
//!
//! # async fn example(store: impl Journal + 'static) -> Result<(), Box<dyn std::error::Error>> {
//! let temporal = Temporal::connect("localhost:7233").await?;
//! let engine = Engine::builder()
//!     .store(store)
//!     .scheduler(temporal.clone())
//!     .capability(Capability::new("render", "Render a frame.").queue("gpu"), || async { Ok("frame.png") })
//!     .build()?;
//!
//! engine.start(Goal::new("film", "Render the film.").steps([Step::new("render")])).await?;
//!
//! let worker = TemporalWorker::new(temporal, engine).queues([TemporalWorker::DEFAULT_QUEUE, "gpu"]).slots(4);
//! worker.run(std::future::pending()).await?;
//! # Ok(())
//! # }
//! ```

mod activities;
mod connection;
mod worker;
mod workflow;

pub use connection::{Temporal, TemporalError};
pub use worker::TemporalWorker;
