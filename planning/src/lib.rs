//! Planwright's planners: goals in, plans out.
//!
//! [`DefaultGoalDecomposer`] chooses among strategies by id: [`MethodsStrategy`] is the hierarchical planner,
//! [`SearchStrategy`] searches over preconditions and effects, [`HddlStrategy`] plans with an HDDL domain,
//! [`RecallStrategy`] adapts a plan that has worked, and [`LlmDecompositionStrategy`] and [`IntentsStrategy`] ask a
//! model. [`LlmReflectionStrategy`] and [`LlmGoalFormationStrategy`] give an agent new goals. None of them needs an
//! engine:
//!
//! ```
//! use planwright_common_spi::{Decomposition, DecompositionRequest, GoalDecomposer};
//! use planwright_engine_api::{Capability, Definition, Goal, Method, Step, Task};
//! use planwright_planning::DefaultGoalDecomposer;
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() {
//! let definition = Definition::new("door")
//!     .fact("open", false)
//!     .capability(Capability::new("unlock", "Unlock the door.").effect("open", true))
//!     .capability(Capability::new("enter", "Walk in.").requires("context.open"))
//!     .task(
//!         Task::new("get-in")
//!             .method(Method::new("just-walk").steps([Step::new("enter")]))
//!             .method(Method::new("with-key").steps([Step::new("unlock"), Step::new("enter")])),
//!     );
//! let request = DecompositionRequest::new(definition, Goal::new("inside", "Get inside.").task("get-in"));
//!
//! let answer = DefaultGoalDecomposer::new().decompose(&request).await;
//!
//! let Decomposition::Planned(expansion) = answer.decomposition else { panic!("no plan") };
//! assert_eq!(expansion.method, Some("with-key".into()));
//! # }
//! ```

mod decomposer;
pub mod hddl;
mod llm;
mod methods;
mod mind;
mod past;
mod recall;
mod schedule;
mod search;

pub use decomposer::DefaultGoalDecomposer;
pub use hddl::strategy::HddlStrategy;
pub use llm::LlmDecompositionStrategy;
pub use methods::MethodsStrategy;
pub use mind::{IntentsStrategy, LlmGoalFormationStrategy, LlmReflectionStrategy};
pub use recall::RecallStrategy;
pub use search::SearchStrategy;
