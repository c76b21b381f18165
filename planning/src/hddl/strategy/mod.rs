//! The planner as a strategy: a goal and a context in, a plan of capabilities out.
//!
//! [`library`] finds the goal's domain, [`situation`] reads the context as a problem, and [`revision`] keeps out of it
//! what has failed. [`trace`] says what each action of the solution needs and gives, and [`steps`] makes a graph of them.
//! For an agent with a mind, [`stages`] puts the solution in a few words.

mod check;
mod library;
mod revision;
mod situation;
mod stages;
mod steps;
mod trace;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use async_trait::async_trait;
use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy, PlanRevisionStrategy};
use planwright_engine_api::{AdaptationContext, Context, Definition, DomainName, Expansion, Problem, StepId};
use tokio::runtime::Handle;

use super::{Bound, Bounds, Domain, NoPlan, bounds::Meter};
use library::Library;
use situation::Situation;

/// The `hddl` strategy: plans a goal's `hddl` tasks with an HDDL domain, from the facts in the context.
///
/// The plan is flat. Each step carries the facts that it needs and gives, and waits only for those with which it shares
/// one that either changes. It revises by planning the same tasks from the real facts, without the calls that have
/// failed. Clones share the domains that have been compiled.
///
/// ```
/// use planwright_common_spi::{Decomposition, DecompositionRequest, DecompositionStrategy};
/// use planwright_engine_api::{Capability, Definition, DomainSpec, Goal, HddlGoal};
/// use planwright_planning::HddlStrategy;
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() {
/// let lamps = "(define (domain lamps)
///   (:predicates (dark ?room))
///   (:task brighten)
///   (:method done :task (brighten) :precondition (forall (?room) (not (dark ?room))))
///   (:method next :parameters (?room) :task (brighten) :ordered-subtasks (and (light ?room) (brighten)))
///   (:action light :parameters (?room) :precondition (dark ?room) :effect (not (dark ?room))))";
/// let definition = Definition::new("dusk")
///     .fact("dark", ["hall"])
///     .domain(DomainSpec::new("lamps", lamps).action("light", "switch-on"))
///     .capability(Capability::new("switch-on", "Light a room."));
/// let goal = Goal::new("bright", "Light the house.").hddl(HddlGoal::new([["brighten"]]));
///
/// let answer = HddlStrategy::default().decompose(&DecompositionRequest::new(definition, goal)).await;
///
/// let Decomposition::Planned(expansion) = answer else { panic!("no plan") };
/// let step = &expansion.nodes()[0];
/// assert_eq!((step.id.as_str(), step.target()), ("light-hall", "switch-on"));
/// assert_eq!(step.gives[0].to_string(), "not dark(hall)");
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct HddlStrategy {
    library: Library,
    max_memory: usize,
}

impl HddlStrategy {
    /// What `strategy` calls it.
    pub const ID: &str = "hddl";

    /// What a search may do on the caller's task, which is about half a millisecond's worth.
    const INLINE_WORK: u64 = 20_000;

    /// Gives it a domain that is already read, which goals may name like one of the definition's.
    ///
    /// An entry of that name under `domains` maps its actions, and any text there is not used.
    #[must_use]
    pub fn domain(mut self, name: impl Into<DomainName>, domain: Domain) -> Self {
        self.library.give(name.into(), domain);
        self
    }

    /// Sets how many bytes one planning may take before it gives up. By default 1 GiB.
    #[must_use]
    pub fn max_memory(self, bytes: usize) -> Self {
        HddlStrategy { max_memory: bytes, ..self }
    }

    async fn plan(&self, request: &DecompositionRequest, adaptation: Option<&AdaptationContext>) -> Decomposition {
        let job = match self.job(request, adaptation) {
            Ok(job) => job,
            Err(reason) => return Decomposition::no_plan(reason),
        };
        let (bounds, hindrances) = (Bounds::default().memory(self.max_memory), job.hindrances.clone());
        let answer = match job.run(&bounds.clone().work(Self::INLINE_WORK)) {
            Err(NoPlan::Stopped(Bound::Work)) => job.run_aside(bounds).await,
            quick => quick,
        };
        match answer {
            Ok(Decomposition::Planned(new)) if adaptation.is_some_and(|it| revision::keeps(&new, request, it)) => {
                Decomposition::Keep
            }
            Ok(decomposition) => decomposition,
            Err(NoPlan::Stopped(Bound::Memory)) => {
                Decomposition::no_plan(format!("the search ended at its limit of {} bytes", self.max_memory))
            }
            Err(NoPlan::Stopped(bound)) => Decomposition::no_plan(format!("the search {bound}")),
            Err(NoPlan::Impossible(why)) => Decomposition::NoPlan([why].into_iter().chain(hindrances).collect()),
            Err(NoPlan::PartialOrder(fault)) => Decomposition::no_plan(format!("in the domain, at {fault}")),
        }
    }

    fn job(&self, request: &DecompositionRequest, adaptation: Option<&AdaptationContext>) -> Result<Job, String> {
        let hddl = request.goal.hddl.as_ref().filter(|_| request.depth == 0);
        let hddl = hddl.ok_or_else(|| format!("`{}` has no `hddl`", request.task.name))?;
        let wired = self.library.of_goal(hddl, &request.definition).map_err(|problem| problem.to_string())?;
        let mut situation = Situation::read(wired, hddl, request)?;
        let failures = crate::past::failures(request, adaptation);
        let completed = adaptation.iter().flat_map(|adaptation| &adaptation.completed).map(|done| done.step.clone());
        Ok(Job {
            hindrances: revision::restrict(&mut situation, &request.goal, &failures),
            taken: completed.chain(failures.iter().filter_map(|failure| failure.step.cloned())).collect(),
            definition: Arc::clone(&request.definition),
            context: request.context.clone(),
            is_shown: request.mind.is_some(),
            situation,
        })
    }
}

/// One planning. It owns all that it needs, so that it can move to another thread.
struct Job {
    situation: Situation,
    definition: Arc<Definition>,
    context: Context,
    /// Whether its agent is shown its plans.
    is_shown: bool,
    /// The ids of steps that have ended, whose rows a report should keep.
    taken: Vec<StepId>,
    /// What was kept out of the search, in words.
    hindrances: Vec<String>,
}

impl Job {
    fn run(&self, bounds: &Bounds) -> Result<Decomposition, NoPlan> {
        let solution = self.situation.problem.solve(bounds)?;
        let meter = Meter::start(bounds);
        let trace = trace::Trace::of(&solution, &meter)?;
        if trace.acts.is_empty() {
            return Ok(Decomposition::AlreadySatisfied);
        }
        let mut expansion = match steps::graph(self, &trace, &meter)? {
            Ok(plan) => Expansion::from(plan),
            Err(defects) => return Ok(Decomposition::no_plan(defects.to_string())),
        };
        if self.is_shown {
            expansion.stages = stages::of(self, &solution);
        }
        Ok(Decomposition::Planned(expansion))
    }

    /// Runs on a blocking thread, for as long as this future lives.
    async fn run_aside(self, bounds: Bounds) -> Result<Decomposition, NoPlan> {
        let Ok(runtime) = Handle::try_current() else {
            // Nothing could drop a future that never yields, so the search has to watch the clock itself.
            return self.run(&bounds.timeout(self.definition.limits.planning_timeout.duration()));
        };
        let stop = StopOnDrop(Arc::default());
        let bounds = bounds.stop_on(Arc::clone(&stop.0));
        match runtime.spawn_blocking(move || self.run(&bounds)).await {
            Ok(answer) => answer,
            Err(error) => error.try_into_panic().map_or(Err(Bound::Flag.into()), |it| std::panic::resume_unwind(it)),
        }
    }
}

struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Default for HddlStrategy {
    fn default() -> Self {
        HddlStrategy { library: Library::default(), max_memory: 1 << 30 }
    }
}

#[async_trait]
impl DecompositionStrategy for HddlStrategy {
    fn applies(&self, request: &DecompositionRequest) -> bool {
        request.depth == 0 && request.goal.hddl.is_some()
    }

    fn check(&self, definition: &Definition) -> Vec<Problem> {
        check::problems(&self.library, definition)
    }

    async fn decompose(&self, request: &DecompositionRequest) -> Decomposition {
        self.plan(request, None).await
    }
}

#[async_trait]
impl PlanRevisionStrategy for HddlStrategy {
    async fn revise(&self, request: &DecompositionRequest, adaptation: &AdaptationContext) -> Decomposition {
        self.plan(request, Some(adaptation)).await
    }
}
