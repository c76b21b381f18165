//! The seams of reflection: memories become insights, and insights become goals.

use std::sync::Arc;

use async_trait::async_trait;
use planwright_engine_api::{Definition, Fact, Goal, GoalName, Memory, Mind};

use crate::{BoxError, Model};

/// One way of drawing insights from what an agent has lived through.
///
/// It is under the same contract as a [`DecompositionStrategy`](crate::DecompositionStrategy): it has
/// `planning_timeout`, may be asked again after a crash, and must not change the world. An error is recorded, and costs
/// the agent only that reflection.
///
/// A function is one:
///
/// ```
/// use planwright_common_spi::{BoxError, Insight, ReflectionRequest};
///
/// fn notice_failures(request: &ReflectionRequest) -> Result<Vec<Insight>, BoxError> {
///     let failures = request.fresh.iter().filter(|memory| memory.text.contains("failed")).count();
///     Ok(Vec::from_iter((failures > 2).then(|| Insight::new("Things keep going wrong."))))
/// }
/// # let _: &dyn planwright_common_spi::ReflectionStrategy = &notice_failures;
/// ```
#[async_trait]
pub trait ReflectionStrategy: Send + Sync {
    /// What the agent now understands, which may be nothing new.
    async fn reflect(&self, request: &ReflectionRequest) -> Result<Vec<Insight>, BoxError>;
}

/// One way of deciding what an agent should want, under the same contract as [`ReflectionStrategy`].
///
/// It only proposes. The engine checks each goal, keeps it within the agent's `capabilities`, and holds the agent to
/// its `max_goals`, `new_goals` and `cooldown`, taking the most urgent first.
///
/// A function is one:
///
/// ```
/// use planwright_common_spi::{BoxError, GoalChange, Insight, ReflectionRequest};
/// use planwright_engine_api::Goal;
///
/// fn look_into(_: &ReflectionRequest, insights: &[Insight]) -> Result<Vec<GoalChange>, BoxError> {
///     let gravest = insights.iter().max_by_key(|insight| insight.importance);
///     Ok(Vec::from_iter(gravest.map(|it| GoalChange::Form(Goal::new("look-into", format!("Find out why: {}", it.text))))))
/// }
/// # let _: &dyn planwright_common_spi::GoalFormationStrategy = &look_into;
/// ```
#[async_trait]
pub trait GoalFormationStrategy: Send + Sync {
    /// The changes to the agent's goals that these insights call for.
    async fn form(&self, request: &ReflectionRequest, insights: &[Insight]) -> Result<Vec<GoalChange>, BoxError>;
}

/// An agent that has stopped to think.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReflectionRequest {
    /// The capabilities and limits.
    pub definition: Arc<Definition>,
    /// The agent, with its goals, plans, facts, memories and trust.
    pub mind: Arc<Mind>,
    /// The memories that are new since it last reflected, oldest first.
    pub fresh: Vec<Arc<Memory>>,
    /// How many goals it could take up now, if it gave up none.
    pub room: usize,
    /// The agent's model, if it has one.
    pub model: Option<Arc<dyn Model>>,
}

/// Something that an agent has come to think. It becomes a memory.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Insight {
    /// What it thinks.
    pub text: String,
    /// How much that matters, from 1 to 10.
    pub importance: u8,
    /// What it takes to be so from now on.
    pub beliefs: Vec<Fact>,
}

/// A change to an agent's goals.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GoalChange {
    /// Take up a goal whose name it does not have.
    Form(Goal),
    /// Put this in the place of its goal of the same name. The plan is reassessed; or, if this says to
    /// achieve it another way, made afresh.
    Revise(Goal),
    /// End a goal as achieved. That is refused for one that stands, or whose `achieved` does not hold.
    Achieve(GoalName),
    /// Give a goal up. What can be undone of it is undone.
    #[non_exhaustive]
    Abandon {
        /// The goal.
        goal: GoalName,
        /// Why.
        reason: String,
    },
}

impl ReflectionRequest {
    /// A request to reflect on these memories, with room for two goals and no model.
    pub fn new(definition: impl Into<Arc<Definition>>, mind: impl Into<Arc<Mind>>, fresh: Vec<Arc<Memory>>) -> Self {
        ReflectionRequest { definition: definition.into(), mind: mind.into(), fresh, room: 2, model: None }
    }
}

impl Insight {
    /// An insight of importance 7, which changes no fact.
    pub fn new(text: impl Into<String>) -> Self {
        Insight { text: text.into(), importance: 7, beliefs: Vec::new() }
    }

    /// Sets how much it matters.
    #[must_use]
    pub fn importance(self, importance: u8) -> Self {
        Insight { importance, ..self }
    }

    /// Adds a fact that the agent takes to be so from now on.
    #[must_use]
    pub fn believing(mut self, fact: Fact) -> Self {
        self.beliefs.push(fact);
        self
    }
}

impl GoalChange {
    /// [`GoalChange::Abandon`].
    pub fn abandon(goal: impl Into<GoalName>, reason: impl Into<String>) -> Self {
        GoalChange::Abandon { goal: goal.into(), reason: reason.into() }
    }

    /// The goal that it concerns.
    pub fn goal(&self) -> &GoalName {
        match self {
            GoalChange::Form(goal) | GoalChange::Revise(goal) => &goal.name,
            GoalChange::Achieve(goal) | GoalChange::Abandon { goal, .. } => goal,
        }
    }
}

#[async_trait]
impl<F: Fn(&ReflectionRequest) -> Result<Vec<Insight>, BoxError> + Send + Sync> ReflectionStrategy for F {
    async fn reflect(&self, request: &ReflectionRequest) -> Result<Vec<Insight>, BoxError> {
        self(request)
    }
}

#[async_trait]
impl<F> GoalFormationStrategy for F
where
    F: Fn(&ReflectionRequest, &[Insight]) -> Result<Vec<GoalChange>, BoxError> + Send + Sync,
{
    async fn form(&self, request: &ReflectionRequest, insights: &[Insight]) -> Result<Vec<GoalChange>, BoxError> {
        self(request, insights)
    }
}
