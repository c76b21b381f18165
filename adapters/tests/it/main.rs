//! The adapters against real files, processes and sockets.

#[cfg(feature = "case-file")]
mod case_file;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "http")]
mod http_server;
#[cfg(all(unix, feature = "mcp"))]
mod mcp;
#[cfg(feature = "models")]
mod models;
#[cfg(all(unix, any(feature = "sqlite", feature = "workers")))]
mod peer;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "workers")]
mod prompt;
#[cfg(feature = "replay")]
mod replay;
#[cfg(all(unix, feature = "sqlite"))]
mod sqlite;
#[cfg(all(unix, feature = "workers"))]
mod workers;
