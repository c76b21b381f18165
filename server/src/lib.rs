//! Planwright over HTTP: an API, an inspector for the browser, and metrics.
//!
//! A [`Server`] hosts engines that share a store. It can [listen](Server::bind) by itself, or be one part of an axum
//! service:
//!
//! ```
//! use planwright_runtime::{Definition, Engine};
//! use planwright_server::Server;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let engine = Engine::builder().definition(Definition::new("orders")).build()?;
//! let server = Server::builder(engine).token("ada", "a long and random secret").build()?;
//! server.recover().await?;
//!
//! let service: axum::Router = axum::Router::new().nest("/planwright", server.router());
//! // Serve it, and when it is time to stop:
//! server.drain().await;
//! # Ok(())
//! # }
//! ```
//!
//! The router is axum 0.8's. The feature `mcp` adds `GoalTools`, which offers an engine's goals to other agents.

mod access;
mod api;
mod builder;
mod capacity;
mod fault;
mod hub;
mod inspector;
#[cfg(feature = "mcp")]
mod mcp;
mod metrics;
mod origins;
#[doc(hidden)]
pub mod page;
mod server;

pub use access::Identity;
pub use builder::ServerBuilder;
#[cfg(feature = "mcp")]
pub use mcp::GoalTools;
pub use server::{Listening, Server, ServerError};
