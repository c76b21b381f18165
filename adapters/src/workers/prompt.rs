//! The worker that asks a model.

use std::collections::HashMap;

use async_trait::async_trait;
use planwright_common_spi::{Job, ModelReply, ModelRequest, WorkError, Worker};
use planwright_engine_api::{AgentName, Capability, Definition, Schema, Template, Variable};
use serde_json::Value;

pub(super) struct PromptWorker {
    prompt: Template,
    /// What the reply is held to, unless any words will do.
    output: Option<Schema>,
    instructions: HashMap<AgentName, String>,
    repairs: u32,
}

impl PromptWorker {
    pub(super) fn new(prompt: &Template, capability: &Capability, definition: &Definition) -> Self {
        let instructions = |name: &AgentName| (name.clone(), definition.instructions_of(name.as_str()).to_owned());
        PromptWorker {
            prompt: prompt.clone(),
            output: capability.output.clone().filter(|schema| !is_plain_string(schema.as_value())),
            instructions: definition.agents.iter().map(|agent| instructions(&agent.name)).collect(),
            repairs: definition.limits.repairs,
        }
    }

    /// The schema goes with the instructions, ahead of what changes from job to job, so that providers can cache it.
    fn request(&self, job: &Job) -> Result<ModelRequest, WorkError> {
        let schema = self.output.as_ref().map(Schema::as_value);
        let system = [
            self.instructions.get(&job.agent).cloned(),
            job.personality.map(|personality| personality.to_string()),
            schema.map(|schema| format!(include_str!("prompt.txt"), schema = schema)),
        ];
        let system = Vec::from_iter(system.iter().flatten().map(|part| part.trim()).filter(|part| !part.is_empty()));
        let request = ModelRequest::new(system.join("\n\n"), self.question(job)?);
        Ok(schema.cloned().into_iter().fold(request, ModelRequest::schema))
    }

    /// Memories often quote tools and customers, so each is a JSON string, which cannot pass for more of the prompt.
    fn question(&self, job: &Job) -> Result<String, WorkError> {
        let question = self.prompt.render_text(&job.scope())?;
        if job.memories.is_empty() || self.prompt.expressions().any(|it| it.names(Variable::Memories)) {
            return Ok(question);
        }
        let memories = job.memories.iter().map(|memory| format!("\n- {}", Value::from(memory.text.as_str())));
        Ok(format!("{}\n\nYou remember:{}", question.trim_end(), String::from_iter(memories)))
    }

    fn read(&self, reply: &ModelReply) -> Result<Value, Vec<String>> {
        let Some(schema) = &self.output else { return Ok(reply.words().into()) };
        let output = match reply.json() {
            Ok(output) => output,
            // Asked for a string, models often leave out the quotes.
            Err(_) if wants_string(schema.as_value()) => reply.words().into(),
            Err(problem) => return Err(vec![problem]),
        };
        let problems: Vec<_> = schema.violations(&output).iter().map(ToString::to_string).collect();
        if problems.is_empty() { Ok(output) } else { Err(problems) }
    }
}

#[async_trait]
impl Worker for PromptWorker {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        let model = job.model.as_deref().ok_or_else(|| WorkError::failed("a `prompt` worker needs a model"))?;
        // Never `TryAgain`: the model has already made every attempt that it is allowed.
        self.request(&job)?.insist(model, self.repairs, |reply| self.read(reply)).await.map_err(WorkError::failed)
    }
}

fn is_plain_string(schema: &Value) -> bool {
    let says_no_more = |keyword: &String| matches!(keyword.as_str(), "type" | "title" | "description" | "$schema");
    schema["type"] == "string" && schema.as_object().is_some_and(|keywords| keywords.keys().all(says_no_more))
}

fn wants_string(schema: &Value) -> bool {
    schema["type"] == "string" || schema["enum"].as_array().is_some_and(|values| values.iter().all(Value::is_string))
}
