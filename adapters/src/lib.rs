//! Planwright's ties to the outside world. Each is a cargo feature, and none is on by default.
//!
//! | feature | type | what it does |
//! | --- | --- | --- |
//! | `case-file` | `CaseFile`, `DataFile` | read a definition, or any serde type, from YAML or JSON, and report all its problems by line and column |
//! | `http` | `StandardWorkers` | adds the `http` worker to `workers` |
//! | `mcp` | `StandardWorkers` | adds the tools of MCP servers, on stdio and streamable HTTP, to `http` |
//! | `models` | `StandardModels`, `HttpModel` | a [`ModelFactory`] for `openai`, `ollama` and `anthropic`, with embeddings from the first two |
//! | `otlp` | `Otlp` | an [`Observer`] that sends traces to an OpenTelemetry collector |
//! | `postgres` | `Postgres` | a [`Journal`] and a [`MemoryStore`] in PostgreSQL, which many machines can share |
//! | `replay` | `RecordingModel`, `ReplayModel` | record a model's replies in a file, and play them back in tests |
//! | `sqlite` | `Sqlite` | a [`Journal`] and a [`MemoryStore`] in one file, which several processes can share |
//! | `workers` | `StandardWorkers` | a [`WorkerFactory`] for the `value`, `command` and `prompt` workers |
//!
//! An adapter knows the vocabulary (`planwright-engine-api`) and the seams (`planwright-common-spi`), and nothing of
//! the engine, so one that you write has the same standing as these.
//!
//! `Sqlite` and `ReplayModel` work on any executor. Commands, requests, servers, `Otlp`, `Postgres` and `HttpModel` need a tokio runtime
//! with IO and time enabled. `CaseFile` is synchronous.
//!
//! [`Journal`]: planwright_common_spi::Journal
//! [`MemoryStore`]: planwright_common_spi::MemoryStore
//! [`ModelFactory`]: planwright_common_spi::ModelFactory
//! [`Observer`]: planwright_common_spi::Observer
//! [`WorkerFactory`]: planwright_common_spi::WorkerFactory

#[cfg(feature = "case-file")]
mod case_file;
#[cfg(any(feature = "http", feature = "models", feature = "otlp"))]
mod http;
#[cfg(feature = "mcp")]
mod mcp;
#[cfg(feature = "models")]
mod models;
#[cfg(any(feature = "http", feature = "models", feature = "otlp", feature = "postgres"))]
mod network;
#[cfg(feature = "otlp")]
mod otlp;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "replay")]
mod replay;
#[cfg(any(feature = "models", feature = "workers"))]
mod secrets;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(any(feature = "postgres", feature = "sqlite"))]
mod stored;
#[cfg(feature = "workers")]
mod workers;

#[cfg(feature = "case-file")]
pub use case_file::{CaseFile, DataFile, Diagnostic, LoadError, TextFile};
#[cfg(feature = "models")]
pub use models::{HttpModel, StandardModels};
#[cfg(feature = "otlp")]
pub use otlp::{Otlp, OtlpError};
#[cfg(feature = "postgres")]
pub use postgres::Postgres;
#[cfg(feature = "replay")]
pub use replay::{RecordingModel, ReplayModel};
#[cfg(feature = "sqlite")]
pub use sqlite::Sqlite;
#[cfg(feature = "workers")]
pub use workers::StandardWorkers;
