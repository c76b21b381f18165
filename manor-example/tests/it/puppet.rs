//! A model that plays several characters, each from a list of actions.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
    time::Duration,
};

use async_trait::async_trait;
use manor_example::Casting;
use planwright_runtime::{Model, ModelError, ModelReply, ModelRequest, ModelSpec};
use serde_json::{Value, json};

/// An action is words such as `use thing=key on=cabinet`. Besides those, `fail` gives no answer, and `dawdle ACTION`
/// takes 90 seconds. Someone with no action left does nothing.
#[derive(Default)]
pub(crate) struct Puppet {
    parts: Mutex<HashMap<String, VecDeque<String>>>,
    pub(crate) asked: Mutex<Vec<ModelRequest>>,
}

impl Puppet {
    /// Each part is an id, and actions with `;` between them.
    pub(crate) fn new(parts: &[(&str, &str)]) -> Arc<Puppet> {
        let actions = |text: &str| text.split_terminator(';').map(|it| it.trim().to_owned()).collect();
        let parts = parts.iter().map(|(who, text)| ((*who).to_owned(), actions(text))).collect();
        Arc::new(Puppet { parts: Mutex::new(parts), ..Puppet::default() })
    }

    pub(crate) fn playing<'a>(self: &Arc<Self>, cast: impl IntoIterator<Item = &'a str>) -> Option<Casting> {
        let plays = cast.into_iter().map(str::to_owned).collect();
        Some(Casting { spec: ModelSpec::named("puppet"), model: self.clone(), plays })
    }

    fn next_action(&self, request: &ModelRequest) -> Option<String> {
        let mut parts = self.parts.lock().unwrap();
        parts.iter_mut().find(|(who, _)| request.system.contains(&format!("You are {who},")))?.1.pop_front()
    }
}

#[async_trait]
impl Model for Puppet {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        self.asked.lock().unwrap().push(request.clone());
        if let Some(schema) = &request.schema {
            return Ok(ModelReply::new(musing(schema, request).to_string()));
        }
        let Some(action) = self.next_action(request) else { return Ok(ModelReply::new("Nothing to do.")) };
        if action.starts_with("dawdle ") {
            tokio::time::sleep(Duration::from_secs(90)).await;
        }
        let mut words = action.trim_start_matches("dawdle ").split(' ');
        let capability = words.next().unwrap();
        let input: Value = words.filter_map(|word| word.split_once('=')).collect();
        match capability {
            "fail" => Err(ModelError::Unavailable("the line is dead".to_owned())),
            _ => Ok(ModelReply::new(format!("I shall {capability}.")).call(capability, input)),
        }
    }
}

/// A plan, or a reflection that yields nothing.
fn musing(schema: &Value, request: &ModelRequest) -> Value {
    match schema["properties"].as_object().and_then(|it| it.keys().next()) {
        Some(key) if key != "steps" => json!({ key: [] }),
        _ if request.to_string().contains("it is locked") => json!({ "steps": ["Find the key", "Unlock it"] }),
        _ => json!({ "steps": ["Open the cabinet", "Take the deed to Penelope"] }),
    }
}
