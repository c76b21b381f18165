//! A country-house story, played on Planwright's public API.

pub mod frame;
pub mod serve;
