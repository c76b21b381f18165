//! Strict fakes and conformance suites, for your own tests.

mod journal;
mod memory;
mod scripted;

pub use journal::check_journal;
pub use memory::check_memory;
pub use scripted::ScriptedModel;
