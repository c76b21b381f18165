//! Checks what an agent has besides its goals.

use super::definition::{negative, unknown_capabilities, zero};
use crate::{
    Abandon, AgentDescriptor, Definition, Goal, Memory, MentalFunction, Path, Personality, Problem, ProblemCode,
    Reflecting, Trust,
};

impl Definition {
    pub(super) fn check_agents(&self, problems: &mut Vec<Problem>) {
        for agent in self.agents.iter() {
            self.check_agent(agent, &Path::ROOT.join("agents").join(agent.name.as_str()), problems);
        }
        if self.agents.get(AgentDescriptor::DEFAULT).is_none_or(|agent| !agent.ticks) {
            let standing = self.goals.iter().filter(|goal| goal.standing);
            problems.extend(standing.map(|goal| stands_still(goal, &Path::ROOT.join("goals").join(&*goal.name))));
        }
        self.check_lasting(problems);
        if !self.agents.iter().any(|agent| agent.ticks) {
            let of_world = self.capabilities.iter().filter(|capability| capability.is_of_world());
            problems.extend(of_world.map(|capability| {
                let at = Path::ROOT.join("capabilities").join(&*capability.name).join("worker");
                needs_ticks(at, "the world answers with a tick, and no agent ticks")
            }));
        }
    }

    fn check_lasting(&self, problems: &mut Vec<Problem>) {
        let mut users = Vec::from_iter(self.embeddings.as_ref().map(|_| Path::ROOT.join("embeddings")));
        for capability in self.capabilities.iter() {
            let at = Path::ROOT.join("capabilities").join(&*capability.name);
            users.extend(capability.recall.as_ref().map(|_| at.join("recall")));
            users.extend(capability.remember.as_ref().map(|_| at.join("remember")));
            let importance = capability.remember.as_ref().and_then(|it| it.importance);
            if let Some(importance) = importance.filter(|it| !(1..=Memory::MAX_IMPORTANCE).contains(it)) {
                let at = at.join("remember").join("importance");
                let problem = Problem::new(ProblemCode::InvalidValue, at, format!("this cannot be {importance}"));
                problems.push(problem.hint("use a number from 1 to 10"));
            }
        }
        if !self.agents.iter().any(|agent| agent.memory.lasting) {
            problems.extend(users.into_iter().map(|at| {
                Problem::new(ProblemCode::InvalidValue, at, "this is for lasting memories, and no agent has any")
                    .hint("add `agents: { default: { memory: { lasting: true } } }`, or remove this")
            }));
        }
    }

    fn check_agent(&self, agent: &AgentDescriptor, at: &Path, problems: &mut Vec<Problem>) {
        problems.extend(unknown_capabilities(self, agent.capabilities.as_deref(), at));
        problems.extend(unfit_nature(agent.personality.as_ref(), agent.plasticity, at));
        problems.extend(unfit_abandon(agent.abandon, at));
        agent.trust.iter().for_each(|trust| check_trust(trust, &at.join("trust"), problems));
        agent.reflection.iter().for_each(|it| self.check_reflection(agent, it, &at.join("reflection"), problems));
        let (memory, of_memory) = (&agent.memory, at.join("memory"));
        let weights = [("relevance", memory.relevance), ("recency", memory.recency), ("importance", memory.importance)];
        problems.extend(weights.into_iter().filter_map(|(key, weight)| negative(weight, of_memory.join(key))));
        if memory.half_life.duration().is_zero() {
            problems.push(zero(of_memory.join("half_life"), "no memory would ever be recent"));
        }
        if agent.improvises {
            problems.extend(self.absent_model(None, at.join("improvises")));
        }
        if !agent.ticks {
            let set = [("improvises", agent.improvises), ("trust", agent.trust.is_some())];
            let set = set.into_iter().chain([("patience", agent.patience.is_some())]).filter(|(_, is_set)| *is_set);
            problems
                .extend(set.map(|(key, _)| needs_ticks(at.join(key), &format!("`{key}` is for an agent that ticks"))));
            let standing = agent.goals.iter().filter(|goal| goal.standing);
            problems.extend(standing.map(|goal| stands_still(goal, &at.join("goals").join(&*goal.name))));
        }
    }

    fn check_reflection(&self, agent: &AgentDescriptor, it: &Reflecting, at: &Path, problems: &mut Vec<Problem>) {
        if it.strategy == Reflecting::BY_MODEL || *it.effective_formation() == Reflecting::BY_MODEL {
            problems.extend(self.absent_model(None, at.clone()));
        }
        let thresholds = [("memories", it.memories == 0), ("importance", it.importance == 0)];
        let zeros = thresholds.into_iter().filter(|(_, is_zero)| *is_zero);
        problems.extend(zeros.map(|(key, _)| zero(at.join(key), "it would never stop reflecting")));
        let top_level = self.goals.iter().filter(|_| agent.name == AgentDescriptor::DEFAULT);
        let goals = agent.goals.iter().chain(top_level).count();
        if goals > it.max_goals {
            let message = format!("`{}` starts with {goals} goals, and may have {}", agent.name, it.max_goals);
            let problem = Problem::new(ProblemCode::InvalidValue, at.join("max_goals"), message);
            problems.push(problem.hint("raise `max_goals`, or take a goal away"));
        }
    }

    /// The problems of a goal that an agent would take up while its case runs.
    #[doc(hidden)]
    pub fn check_new_goal(&self, agent: &AgentDescriptor, goal: &Goal) -> Vec<Problem> {
        let mut problems = Vec::from_iter(super::definition::unfit_name(&goal.name, &Path::ROOT));
        self.check_goal(goal, &crate::Context::default(), &Path::ROOT, &mut problems);
        problems.extend((goal.standing && !agent.ticks).then(|| stands_still(goal, &Path::ROOT)));
        problems
    }
}

pub(super) fn unfit_weights(personality: &Personality, at: Path) -> Vec<Problem> {
    let weights = MentalFunction::ALL.into_iter().filter_map(|it| negative(personality.weight(it), at.join(it.key())));
    let mut problems = Vec::from_iter(weights);
    if problems.is_empty() && personality.dominant().is_none() {
        let problem = Problem::new(ProblemCode::InvalidValue, at, "no function has any weight");
        problems.push(problem.hint("give at least one a weight, as in `{ fe: 0.8, si: 0.5 }`"));
    }
    problems
}

fn check_trust(trust: &Trust, at: &Path, problems: &mut Vec<Problem>) {
    let values = trust.of.iter().map(|(name, value)| (at.join("of").join(name.as_str()), *value));
    problems.extend(values.chain([(at.join("rate"), trust.rate)]).filter_map(|(at, value)| unfit_share(value, at)));
}

pub(super) fn unfit_share(value: f64, at: Path) -> Option<Problem> {
    let problem = || Problem::new(ProblemCode::InvalidValue, at, format!("this cannot be {value}"));
    (!(0.0..=1.0).contains(&value)).then(|| problem().hint("use a number from 0 to 1"))
}

/// The problems of the keys `personality` and `plasticity` under `at`.
pub(super) fn unfit_nature(personality: Option<&Personality>, plasticity: f64, at: &Path) -> Vec<Problem> {
    let mut problems = personality.map(|it| unfit_weights(it, at.join("personality"))).unwrap_or_default();
    problems.extend(unfit_share(plasticity, at.join("plasticity")));
    if personality.is_none() && plasticity > 0.0 {
        let problem = Problem::new(ProblemCode::MissingKey, at.join("plasticity"), "there is no personality to change");
        problems.push(problem.hint("add `personality`, as in `{ fe: 0.8, si: 0.5 }`"));
    }
    problems
}

/// The problem of the key `abandon` under `at`.
pub(super) fn unfit_abandon(abandon: Option<Abandon>, at: &Path) -> Option<Problem> {
    let period = abandon?.period?;
    period.duration().is_zero().then(|| zero(at.join("abandon").join("for"), "no setback would be remembered"))
}

fn stands_still(goal: &Goal, at: &Path) -> Problem {
    needs_ticks(at.join("standing"), &format!("`{}` would stand for ever, and its agent does not tick", goal.name))
}

fn needs_ticks(at: Path, message: &str) -> Problem {
    Problem::new(ProblemCode::InvalidValue, at, message).hint("give the agent `ticks: true`, or remove this")
}
