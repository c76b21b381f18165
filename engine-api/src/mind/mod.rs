//! What is in an agent's mind: its goals (what), its plans (how) and its thinking (what now), with all that feeds them.

mod keywords;
mod memory;
mod note;
mod personality;
mod profile;
mod trust;

use std::{collections::BTreeMap, fmt, sync::Arc};

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::{AgentDescriptor, AgentName, Context, GoalName};
pub use keywords::{keywords, stems};
pub use memory::{Memories, Memory, Remembering};
pub use note::{Embedding, Note, NoteKind, Shelf};
pub use personality::{MentalFunction, Personality};
pub use profile::Profile;
pub use trust::Trust;

/// One agent's mind at one moment. It displays as its model is shown it.
///
/// ```
/// use planwright_engine_api::{AgentDescriptor, Goal, Mind, Outline};
///
/// let mut mind = Mind::new(AgentDescriptor::new("maud").goal(Goal::new("protect-penelope", "Keep her alive.")));
/// mind.plans = vec![Outline::new("protect-penelope", [("Find the poison", true), ("Dispose of it", false)])];
/// mind.thinking = "The sink is next door.".to_owned();
///
/// assert_eq!(mind.to_string(), "\
/// Goal: protect-penelope → Keep her alive.
/// Plan: protect-penelope → [DONE] Find the poison, [PENDING] Dispose of it
/// Your Current Thinking → The sink is next door.");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Mind {
    /// Who it is, with the goals that it has now.
    pub agent: Arc<AgentDescriptor>,
    /// Its latest tick. For an agent that does not tick, how many of its actions have ended.
    pub tick: u64,
    /// What it takes to be so.
    pub context: Context,
    /// What its latest observation said in words.
    pub view: Arc<str>,
    /// A plan for each of its goals, most urgent first.
    pub plans: Vec<Outline>,
    /// The scratchpad of its latest turn.
    pub thinking: String,
    /// What it remembers.
    pub memories: Memories,
    /// Its trust in each of those of whom it has an opinion, from 0 to 1.
    pub trust: BTreeMap<AgentName, f64>,
    /// The last hundred of its goals that have ended, oldest first.
    pub ended: Vec<(GoalName, Fate)>,
}

/// A plan in a few words.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Outline {
    /// The goal that it is for.
    pub goal: GoalName,
    /// Its steps. There are none while the goal has no plan.
    pub steps: Vec<OutlineStep>,
}

/// One step of an [`Outline`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct OutlineStep {
    /// What it is for.
    pub words: String,
    /// Whether it is done.
    pub done: bool,
}

/// How a goal has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fate {
    /// It was reached.
    Achieved,
    /// No way to it was left.
    Failed,
    /// It was given up.
    Abandoned,
}

impl Mind {
    /// The mind of an agent to which nothing has happened.
    pub fn new(agent: impl Into<Arc<AgentDescriptor>>) -> Self {
        let agent = agent.into();
        let plans =
            agent.goals_by_priority().into_iter().map(|it| Outline { goal: it.name.clone(), steps: Vec::new() });
        let trust = agent.trust.iter().flat_map(|trust| trust.of.clone()).collect();
        Mind { plans: plans.collect(), trust, agent, ..Mind::default() }
    }

    /// The plan of one of its goals.
    pub fn plan(&self, goal: &str) -> Option<&Outline> {
        self.plans.iter().find(|plan| plan.goal == goal)
    }

    /// How a goal of that name has ended, if one has.
    pub fn fate(&self, goal: &str) -> Option<Fate> {
        self.ended.iter().find(|(name, _)| *name == goal).map(|(_, fate)| *fate)
    }

    /// The memories that bear most on `cue` and on what it sees, oldest first.
    pub fn recall(&self, cue: &str) -> Vec<&Memory> {
        self.memories.recall(&format!("{cue} {}", self.view), self.tick, &self.agent.memory)
    }

    /// What its model is told of who it is. It does not change from turn to turn.
    pub fn character(&self) -> String {
        let nature = self.agent.personality.as_ref().map(Personality::to_string).unwrap_or_default();
        [self.agent.instructions.trim(), &nature].join("\n").trim().to_owned()
    }

    /// All that its model is shown when it thinks about `cue`: the mind, the memories that this calls up, and last what
    /// it sees. An observation with no words is shown as its facts.
    pub fn briefing(&self, cue: &str) -> String {
        let recalled: String = self.recall(cue).iter().map(|memory| format!("\n- {}", memory.text)).collect();
        let now = match &*self.view {
            "" if self.context.iter().next().is_none() => String::new(),
            "" => format!("Known facts: {}", Value::Object(self.context.to_map())),
            view => format!("Now: {view}"),
        };
        let recalled = if recalled.is_empty() { recalled } else { format!("You remember:{recalled}") };
        let mut parts = vec![self.to_string(), recalled, now];
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }
}

impl fmt::Display for Mind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = Vec::new();
        for plan in &self.plans {
            let goal = self.agent.goals.get(&plan.goal).filter(|goal| !goal.description.is_empty());
            let words = goal.map(|goal| format!(" → {}", goal.description)).unwrap_or_default();
            lines.push(format!("Goal: {}{words}", plan.goal));
            lines.extend((!plan.steps.is_empty()).then(|| plan.to_string()));
        }
        for (verb, names) in Trust::sides(&self.trust).into_iter().filter(|(_, names)| !names.is_empty()) {
            lines.push(format!("You {}: {}", verb.trim_end_matches('s'), names.join(", ")));
        }
        lines.extend((!self.thinking.is_empty()).then(|| format!("Your Current Thinking → {}", self.thinking)));
        f.write_str(&lines.join("\n"))
    }
}

impl Outline {
    /// The outline of a goal's plan, from the words of each step and whether it is done.
    pub fn new(goal: impl Into<GoalName>, steps: impl IntoIterator<Item = (impl Into<String>, bool)>) -> Self {
        let steps = steps.into_iter().map(|(words, done)| OutlineStep { words: words.into(), done });
        Outline { goal: goal.into(), steps: steps.collect() }
    }
}

/// As in `Plan: protect-penelope → [DONE] Find the poison, [PENDING] Dispose of it`.
impl fmt::Display for Outline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = |step: &OutlineStep| format!("[{}] {}", if step.done { "DONE" } else { "PENDING" }, step.words);
        write!(f, "Plan: {} → {}", self.goal, Vec::from_iter(self.steps.iter().map(step)).join(", "))
    }
}
