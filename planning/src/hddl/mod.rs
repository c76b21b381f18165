//! A planner for HDDL, the standard language of hierarchical planning.
//!
//! A [`Domain`] is read and analysed once. A [`Problem`] is read from text or built in code, and is then
//! [solved](Problem::solve) within [`Bounds`], or given a plan to [verify](Problem::verify).
//!
//! ```
//! use planwright_planning::hddl::{Bounds, Domain, Problem};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let domain = Domain::parse(
//!     "(define (domain house)
//!        (:types room)
//!        (:predicates (in ?r - room) (door ?a ?b - room))
//!        (:task reach :parameters (?r - room))
//!        (:method there :parameters (?r - room) :task (reach ?r) :precondition (in ?r))
//!        (:method by-way-of :parameters (?via ?r - room) :task (reach ?r)
//!          :ordered-subtasks (and (reach ?via) (walk ?via ?r)))
//!        (:action walk :parameters (?from ?to - room)
//!          :precondition (and (in ?from) (door ?from ?to))
//!          :effect (and (not (in ?from)) (in ?to))))",
//! )?;
//! let mut problem = Problem::new(&domain);
//! for room in ["hall", "stairs", "attic"] {
//!     problem.object(room, "room")?;
//! }
//! problem.fact("in", ["hall"])?.fact("door", ["hall", "stairs"])?.fact("door", ["stairs", "attic"])?;
//! problem.task("reach", ["attic"])?;
//!
//! let plan = problem.solve(&Bounds::default())?;
//!
//! let actions: Vec<String> = plan.actions().map(|action| action.to_string()).collect();
//! assert_eq!(actions, ["walk hall stairs", "walk stairs attic"]);
//! assert_eq!(problem.verify(&plan.to_string())?, 2);
//! # Ok(())
//! # }
//! ```

mod analysis;
mod bounds;
mod domain;
mod error;
mod facts;
mod join;
mod model;
mod names;
mod plan;
mod problem;
mod read;
mod search;
pub(crate) mod strategy;
mod types;
mod verify;
mod world;

pub use bounds::Bounds;
pub use domain::Domain;
pub use error::{Bound, Fault, NameError, NoPlan, Rejection, Text};
pub use plan::{GroundAction, Plan};
pub use problem::Problem;
pub use read::MAX_NESTING;
