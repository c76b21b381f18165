//! The server, as its clients meet it: on loopback, with workers that a test can hold up.

mod api;
mod desk;
mod events;
mod inspector;
#[cfg(feature = "mcp")]
mod mcp;
mod safety;
