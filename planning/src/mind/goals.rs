//! Goal formation by a language model.

use async_trait::async_trait;
use planwright_common_spi::{BoxError, GoalChange, GoalFormationStrategy, Insight, ReflectionRequest};
use planwright_engine_api::{Goal, Mind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Question, bullets, object, sentence, slug};

/// The `llm` goal-formation strategy: the agent's model is shown its goals and its insights, and says what changes.
///
/// The goals that it forms are in words, with a priority from 1 to 5. Of a goal that it has, it may change those two,
/// and nothing else; one that stands it may not change at all. With no insights it is not asked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct LlmGoalFormationStrategy;

#[derive(Deserialize)]
struct Answer {
    changes: Vec<Proposed>,
}

#[derive(Deserialize)]
struct Proposed {
    change: Verb,
    goal: String,
    #[serde(default)]
    text: String,
    priority: Option<i32>,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Form,
    Revise,
    Achieve,
    Abandon,
}

#[async_trait]
impl GoalFormationStrategy for LlmGoalFormationStrategy {
    async fn form(&self, request: &ReflectionRequest, insights: &[Insight]) -> Result<Vec<GoalChange>, BoxError> {
        let ReflectionRequest { definition, mind, room, .. } = request;
        let open: Vec<&str> = mind.agent.goals.iter().filter(|it| !it.standing).map(|it| it.name.as_str()).collect();
        if insights.is_empty() || (*room == 0 && open.is_empty()) {
            return Ok(Vec::new());
        }
        let ended = mind.ended.iter().rev().take(5).map(|(name, _)| name.as_str());
        let shown = format!(
            "{mind}{}{}\n\nYou may form {room} new goals.",
            bullets("Goals that have ended:", ended),
            bullets("You have just realised:", insights.iter().map(|insight| insight.text.as_str())),
        );
        let read = |Answer { changes }| {
            let read: Vec<_> = changes.into_iter().map(|proposed| proposed.change(mind)).collect();
            let problems: Vec<String> = read.iter().filter_map(|change| change.clone().err()).collect();
            if problems.is_empty() { Ok(read.into_iter().flatten().collect()) } else { Err(problems) }
        };
        let question = Question { definition, mind, model: request.model.as_deref() };
        question.ask(include_str!("prompts/goals.txt"), shown, schema(*room, &open), read).await
    }
}

/// It offers only the changes that could be made, since a small model takes whatever it is offered.
fn schema(room: usize, open: &[&str]) -> Value {
    let priority = json!({ "type": "integer", "enum": [1, 2, 3, 4, 5] });
    let change = |verbs: &[&str], goal: Value| {
        let verbs = json!({ "type": "string", "enum": verbs });
        object(&json!({ "change": verbs, "goal": goal, "text": sentence(), "priority": priority }))
    };
    let forming = (room > 0).then(|| change(&["form"], json!({ "type": "string", "minLength": 2, "maxLength": 40 })));
    let changing = (!open.is_empty())
        .then(|| change(&["revise", "achieve", "abandon"], json!({ "type": "string", "enum": open })));
    let items = json!({ "anyOf": Value::from_iter(forming.into_iter().chain(changing)) });
    object(&json!({ "changes": { "type": "array", "items": items, "maxItems": room + open.len() } }))
}

impl Proposed {
    fn change(self, mind: &Mind) -> Result<GoalChange, String> {
        let (text, priority) = (self.text.trim(), self.priority.map(|priority| priority.clamp(1, 5)));
        match (self.change, mind.agent.goals.get(&self.goal)) {
            (Verb::Form, _) if text.is_empty() || slug(&self.goal).is_empty() => {
                Err("a new goal needs a name in `goal`, and what is wanted in `text`".to_owned())
            }
            (Verb::Form, _) => Ok(GoalChange::Form(Goal::new(slug(&self.goal), text).priority(priority.unwrap_or(3)))),
            (_, None) => Err(format!("you have no goal `{}`", self.goal)),
            (_, Some(goal)) if goal.standing => Err(format!("`{}` stands, and cannot be changed", goal.name)),
            (Verb::Revise, Some(goal)) => {
                let mut goal = Goal::clone(goal).priority(priority.unwrap_or(goal.priority));
                if !text.is_empty() {
                    goal.description = text.to_owned();
                }
                Ok(GoalChange::Revise(goal))
            }
            (Verb::Achieve, Some(goal)) => Ok(GoalChange::Achieve(goal.name.clone())),
            (Verb::Abandon, Some(goal)) => Ok(GoalChange::abandon(goal.name.clone(), text)),
        }
    }
}
