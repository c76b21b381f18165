//! The seams of planning.

use std::sync::Arc;

use async_trait::async_trait;
use planwright_engine_api::{
    AdaptationContext, AgentDescriptor, AgentName, CompoundTask, Context, DagPlan, Definition, Expansion, FinishedStep,
    Goal, Likeness, Mind, Note, Personality, Precedent, Problem, StepFailure, StrategyId,
};
use serde_json::{Map, Value};

use crate::Model;

/// One way of turning a compound task into a plan.
///
/// A strategy only proposes: the engine checks its plan before any of it runs. It may be dropped at any `await`, when
/// `planning_timeout` passes, so a long search must yield now and then. If the process dies before the answer is
/// recorded it is asked again, so it must not change the world.
///
/// ```
/// use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy, async_trait};
/// use planwright_engine_api::{DagPlan, PlanNode};
///
/// /// Does the capability that has the goal's name.
/// struct Namesake;
///
/// #[async_trait]
/// impl DecompositionStrategy for Namesake {
///     fn applies(&self, request: &DecompositionRequest) -> bool {
///         request.definition.capabilities.get(&request.goal.name).is_some()
///     }
///
///     async fn decompose(&self, request: &DecompositionRequest) -> Decomposition {
///         let plan = DagPlan::from_nodes(vec![PlanNode::leaf("only", request.goal.name.as_str())]);
///         plan.map_or_else(|defects| Decomposition::no_plan(defects.to_string()), Into::into)
///     }
/// }
/// ```
#[async_trait]
pub trait DecompositionStrategy: Send + Sync {
    /// Whether it has anything to work with. Goals that name no strategy get those that apply.
    fn applies(&self, _request: &DecompositionRequest) -> bool {
        true
    }

    /// The problems of the parts of a definition that only this strategy understands. With any, no case starts.
    fn check(&self, _definition: &Definition) -> Vec<Problem> {
        Vec::new()
    }

    /// A plan whose nodes are leaves, or compounds that are expanded or left until they are ready.
    async fn decompose(&self, request: &DecompositionRequest) -> Decomposition;
}

/// One way of mending a plan, under the same contract as [`DecompositionStrategy`].
///
/// ```
/// use planwright_common_spi::{Decomposition, DecompositionRequest, PlanRevisionStrategy, async_trait};
/// use planwright_engine_api::{AdaptationCause, AdaptationContext, DagPlan, PlanNode};
///
/// struct CallForHelp;
///
/// #[async_trait]
/// impl PlanRevisionStrategy for CallForHelp {
///     async fn revise(&self, _: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposition {
///         match (&adaptation.cause, DagPlan::from_nodes(vec![PlanNode::leaf("help", "page-operator")])) {
///             (AdaptationCause::StepFailed(_), Ok(plan)) => plan.into(),
///             _ => Decomposition::no_plan("nobody need be called"),
///         }
///     }
/// }
/// ```
#[async_trait]
pub trait PlanRevisionStrategy: Send + Sync {
    /// The steps that should take the place of what remains of `adaptation.plan`.
    ///
    /// When nothing has gone wrong, as after a completed step, [`Decomposition::Keep`] keeps the plan as it is, and
    /// [`Decomposition::AlreadySatisfied`] drops what remains of it. [`Decomposition::NoPlan`] leaves the question to the
    /// goal's next strategy, and the plan stays if there is none.
    async fn revise(&self, request: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposition;
}

/// Chooses the strategies for a goal, and runs them. It is all that the engine knows of planning.
///
/// The engine calls it for each active goal of each agent when a case starts, side by side and each under its own
/// timeout; for each task that was left until it is ready; and for each revision.
///
/// ```
/// use planwright_common_spi::{Decomposed, Decomposition, DecompositionRequest, GoalDecomposer, async_trait};
/// use planwright_engine_api::{AdaptationContext, StrategyId};
///
/// /// Plans as another does, and gives up at the first failure.
/// struct NoSecondTry<D>(D);
///
/// #[async_trait]
/// impl<D: GoalDecomposer> GoalDecomposer for NoSecondTry<D> {
///     fn strategies(&self) -> Vec<StrategyId> {
///         self.0.strategies()
///     }
///
///     async fn decompose(&self, request: &DecompositionRequest) -> Decomposed {
///         self.0.decompose(request).await
///     }
///
///     async fn revise(&self, _: &DecompositionRequest, _: &AdaptationContext) -> Decomposed {
///         Decomposition::no_plan("plans are not revised here").into()
///     }
/// }
/// ```
#[async_trait]
pub trait GoalDecomposer: Send + Sync {
    /// The ids that a definition may name under `strategy`.
    fn strategies(&self) -> Vec<StrategyId>;

    /// The problems that its strategies find in a definition. With any, no case starts.
    fn check(&self, _definition: &Definition) -> Vec<Problem> {
        Vec::new()
    }

    /// A first plan for the task.
    async fn decompose(&self, request: &DecompositionRequest) -> Decomposed;

    /// A plan to take the place of one that went wrong.
    async fn revise(&self, request: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposed;
}

/// A task to plan, and all that is known around it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DecompositionRequest {
    /// The capabilities, tasks and limits.
    pub definition: Arc<Definition>,
    /// Whose goal it is.
    pub agent: AgentName,
    /// The goal that the task serves.
    pub goal: Arc<Goal>,
    /// The goal's own task, or a task inside its plan.
    pub task: CompoundTask,
    /// How many tasks enclose this one: 0 for the goal's own.
    pub depth: usize,
    /// The task's `with`, as an object.
    pub params: Arc<Value>,
    /// The facts, as they are now.
    pub context: Context,
    /// The ways in which this task has been tried and has failed, oldest first, without their inner expansions.
    pub failed: Vec<Arc<Expansion>>,
    /// What was left to do of each of those when it failed. To propose just that again is to repeat the plan.
    pub remainders: Vec<Likeness>,
    /// The plans by methods that ran to their end and left the goal unmet, with their inner expansions. Their methods
    /// may yet do, with other choices inside.
    pub unmet: Vec<Expansion>,
    /// The steps that have failed in this task so far, oldest first.
    pub failures: Vec<StepFailure>,
    /// Writes of abandoned plans. A step with the same capability and input takes such a result, and does not run.
    pub reusable: Vec<FinishedStep>,
    /// The agent's mind, if it ticks or reflects.
    pub mind: Option<Arc<Mind>>,
    /// The agent's lasting memories that bear on the goal, best first. If it has a mind, they are in that too.
    pub memories: Arc<[Note]>,
    /// For a goal's first plan: plans in good standing that have worked for goals in like words, nearest first.
    pub precedents: Arc<[Precedent]>,
    /// The agent's personality, as experience has left it.
    pub personality: Option<Personality>,
    /// The agent's model, if it has one.
    pub model: Option<Arc<dyn Model>>,
}

impl DecompositionRequest {
    /// A request to plan a goal of the agent `default` from a definition's starting facts, with no params.
    pub fn new(definition: impl Into<Arc<Definition>>, goal: impl Into<Arc<Goal>>) -> Self {
        let (definition, goal) = (definition.into(), goal.into());
        let context = definition.context.clone().into_iter().collect();
        DecompositionRequest::with_context(definition, goal, context)
    }

    /// The same, from other facts.
    pub fn with_context(definition: Arc<Definition>, goal: Arc<Goal>, context: Context) -> Self {
        DecompositionRequest {
            agent: AgentDescriptor::DEFAULT.into(),
            task: goal.compound_task(),
            depth: 0,
            params: Arc::new(Value::Object(Map::new())),
            failed: Vec::new(),
            remainders: Vec::new(),
            unmet: Vec::new(),
            failures: Vec::new(),
            reusable: Vec::new(),
            mind: None,
            memories: Arc::default(),
            precedents: Arc::default(),
            personality: None,
            model: None,
            definition,
            goal,
            context,
        }
    }

    /// Whether its agent lives by a game's clock.
    pub fn ticks(&self) -> bool {
        self.mind.as_ref().is_some_and(|mind| mind.agent.ticks)
    }

    /// Whether a plan repeats one that has failed: by its method if it has one, and otherwise by what it would do.
    pub fn has_failed(&self, proposed: &Expansion) -> bool {
        match (&proposed.method, &proposed.plan) {
            _ if self.unmet.iter().any(|unmet| proposed.follows(unmet)) => true,
            _ if self.failed.is_empty() => false,
            (Some(_), _) | (_, None) => self
                .failed
                .iter()
                .any(|failed| failed.method == proposed.method && failed.plan == proposed.shallow().plan),
            (None, Some(plan)) => {
                let proposed = Likeness::of(plan);
                let mut whole = self.failed.iter().filter_map(|failed| failed.plan.as_ref());
                self.remainders.contains(&proposed) || whole.any(|failed| Likeness::of(failed) == proposed)
            }
        }
    }
}

/// A strategy's answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decomposition {
    /// This is how to do it.
    Planned(Expansion),
    /// There is nothing left to do.
    AlreadySatisfied,
    /// Nothing has gone wrong, and the plan should stay as it is. At any other time it counts as no plan.
    Keep,
    /// It found no way, for these reasons.
    NoPlan(Vec<String>),
}

impl Decomposition {
    /// No plan, for one reason.
    pub fn no_plan(reason: impl Into<String>) -> Self {
        Decomposition::NoPlan(vec![reason.into()])
    }
}

impl From<DagPlan> for Decomposition {
    fn from(plan: DagPlan) -> Self {
        Decomposition::Planned(plan.into())
    }
}

/// A decomposer's answer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decomposed {
    /// What came of it.
    pub decomposition: Decomposition,
    /// The strategy that found it, if one did.
    pub strategy: Option<StrategyId>,
    /// Why the strategies that were tried before it found nothing.
    pub passed_over: Vec<String>,
}

impl Decomposed {
    /// An answer that a strategy found.
    pub fn by(strategy: impl Into<StrategyId>, decomposition: Decomposition) -> Self {
        Decomposed { decomposition, strategy: Some(strategy.into()), passed_over: Vec::new() }
    }
}

impl From<Decomposition> for Decomposed {
    fn from(decomposition: Decomposition) -> Self {
        Decomposed { decomposition, strategy: None, passed_over: Vec::new() }
    }
}

#[async_trait]
impl<F: Fn(&DecompositionRequest) -> Decomposition + Send + Sync> DecompositionStrategy for F {
    async fn decompose(&self, request: &DecompositionRequest) -> Decomposition {
        self(request)
    }
}

#[async_trait]
impl<F: Fn(&DecompositionRequest, &AdaptationContext) -> Decomposition + Send + Sync> PlanRevisionStrategy for F {
    async fn revise(&self, request: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposition {
        self(request, adaptation)
    }
}
