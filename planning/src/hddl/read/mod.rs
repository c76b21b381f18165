//! From HDDL text to the model.
//!
//! [`sexp`] finds the lists, [`forms`] knows the shapes that recur in them, and the rest resolve names as they go.

mod domain;
mod forms;
mod network;
mod problem;
mod scope;
mod sexp;

pub(super) use domain::domain;
pub(super) use problem::problem;

/// How deep lists may nest in a domain or a problem, and how many variables may be quantified around one condition.
pub const MAX_NESTING: usize = 100;
