//! The tools that a definition gives, and what their arguments mean.

use planwright_runtime::{AgentDescriptor, AgentName, CaseId, Definition, GoalName, NewCase, Report};
use rmcp::model::{JsonObject, Tool, ToolAnnotations, object};
use serde_json::{Value, json};

pub(super) const CASE_ID: &str = "case_id";
/// Models take names of up to 64 characters, and a number may have to be added.
const LONGEST_NAME: usize = 60;

/// One tool.
#[derive(Debug)]
pub(super) struct Offer {
    pub(super) name: String,
    pub(super) purpose: Purpose,
    description: String,
    /// The facts that a caller may set, with their defaults.
    facts: JsonObject,
}

#[derive(Debug, PartialEq)]
pub(super) enum Purpose {
    Goal(AgentName, GoalName),
    Status,
}

impl Purpose {
    /// Whether a case is one that this tool may speak of. Its first goal is the one that it was started for.
    pub(super) fn fits(&self, case: &Report) -> bool {
        match self {
            Purpose::Goal(agent, goal) => case.goals.first().is_some_and(|it| (&it.agent, &it.name) == (agent, goal)),
            Purpose::Status => true,
        }
    }
}

impl Offer {
    /// One for each goal that needs no game to tick, and one that looks at a case.
    pub(super) fn all(definition: &Definition) -> Vec<Offer> {
        let mut offers = Vec::new();
        for agent in definition.all_agents().iter().filter(|agent| !agent.ticks) {
            for goal in agent.goals.iter() {
                let is_default = agent.name == AgentDescriptor::DEFAULT;
                let title = if is_default { goal.name.to_string() } else { format!("{}_{}", agent.name, goal.name) };
                let description = match goal.description.as_str() {
                    "" => format!("Pursues the goal `{}`.", goal.name),
                    description => description.to_owned(),
                };
                let purpose = Purpose::Goal(agent.name.clone(), goal.name.clone());
                offers.push(Offer {
                    name: free_name(&title, &offers),
                    purpose,
                    description,
                    facts: definition.context.clone(),
                });
            }
        }
        let description = "Tells where a case that another of these tools has started stands now.".to_owned();
        let name = free_name("case_status", &offers);
        offers.push(Offer { name, purpose: Purpose::Status, description, facts: JsonObject::new() });
        offers
    }

    pub(super) fn tool(&self) -> Tool {
        let schema_of = |default: &Value| match kind_of(default) {
            Some(kind) => json!({ "type": kind, "default": default }),
            None => json!({}),
        };
        let mut properties: JsonObject = self.facts.iter().map(|(key, it)| (key.clone(), schema_of(it))).collect();
        let is_status = self.purpose == Purpose::Status;
        let (about, required) = match self.purpose {
            Purpose::Status => ("The case, as its result has named it.", json!([CASE_ID])),
            Purpose::Goal(..) => ("An id of your choice. A second call with it starts nothing new.", json!([])),
        };
        properties.insert(CASE_ID.to_owned(), json!({ "type": "string", "description": about }));
        let schema =
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false });
        Tool::new(self.name.clone(), self.description.clone(), object(schema))
            .annotate(ToolAnnotations::new().read_only(is_status))
    }

    /// The id that a call gives, and the case that it asks for. A misspelt fact must not leave its default to run.
    pub(super) fn read(&self, arguments: JsonObject) -> Result<(Option<CaseId>, NewCase), String> {
        let id = match arguments.get(CASE_ID) {
            Some(Value::String(id)) => Some(CaseId::from(id.as_str())),
            None | Some(Value::Null) if self.purpose != Purpose::Status => None,
            _ => return Err(format!("`{CASE_ID}` must be a string")),
        };
        let mut case = id.iter().fold(NewCase::new(), NewCase::id);
        if let Purpose::Goal(agent, goal) = &self.purpose {
            case = case.only(agent, goal);
        }
        for (key, value) in arguments {
            match self.facts.get(&key).map(kind_of) {
                Some(Some(kind)) if kind_of(&value) != Some(kind) => {
                    return Err(format!("`{key}` must be of the type {kind}, or left out"));
                }
                Some(_) => case = case.input(key, value),
                None if key == CASE_ID => {}
                None => {
                    let known = Vec::from_iter(self.facts.keys().map(String::as_str).chain([CASE_ID])).join(", ");
                    return Err(format!("there is no argument `{key}`; there are: {known}"));
                }
            }
        }
        Ok((id, case))
    }
}

fn free_name(title: &str, taken: &[Offer]) -> String {
    let tame = |it: char| if it.is_ascii_alphanumeric() || it == '-' { it } else { '_' };
    let stem: String = title.chars().map(tame).take(LONGEST_NAME).collect();
    let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    names.find(|name| taken.iter().all(|offer| offer.name != *name)).expect("the numbers never run out")
}

/// A default of null says nothing of the type.
fn kind_of(value: &Value) -> Option<&'static str> {
    Some(match value {
        Value::Null => return None,
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    })
}
