//! Strict fakes and conformance suites, for your own tests.

mod journal;
mod scripted;

pub use journal::check_journal;
pub use scripted::ScriptedModel;
