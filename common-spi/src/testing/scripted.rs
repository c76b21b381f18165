//! A model that says what a test tells it to.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;
use serde_json::Value;

use crate::{Chunk, Model, ModelError, ModelReply, ModelRequest};

/// Gives its replies in order, and keeps what it was asked. Clones share one script.
///
/// It is strict: [`finish`](Self::finish) panics if there was a call too many, or a reply is left.
///
/// ```
/// use planwright_common_spi::testing::ScriptedModel;
/// use serde_json::json;
///
/// let model = ScriptedModel::new().json(json!({ "steps": [{ "do": "gather" }] })).says("Done.");
/// // Give the engine a clone, run the case, and then call `model.finish()`.
/// ```
#[derive(Clone, Debug, Default)]
pub struct ScriptedModel(Arc<Mutex<Script>>);

#[derive(Debug, Default)]
struct Script {
    replies: VecDeque<Result<ModelReply, ModelError>>,
    asked: Vec<ModelRequest>,
    unexpected: Option<String>,
}

impl ScriptedModel {
    /// A model with nothing to say.
    pub fn new() -> Self {
        ScriptedModel::default()
    }

    /// Adds a reply.
    #[must_use]
    pub fn reply(self, reply: ModelReply) -> Self {
        self.script().replies.push_back(Ok(reply));
        self
    }

    /// Adds a reply of these words.
    #[must_use]
    pub fn says(self, text: impl Into<String>) -> Self {
        self.reply(ModelReply::new(text))
    }

    /// Adds a reply of this JSON.
    #[must_use]
    pub fn json(self, value: Value) -> Self {
        self.says(value.to_string())
    }

    /// Adds a reply that calls one tool.
    #[must_use]
    pub fn calls(self, tool: &str, arguments: Value) -> Self {
        self.reply(ModelReply::default().call(tool, arguments))
    }

    /// Adds a call that has no answer.
    #[must_use]
    pub fn fails(self, error: ModelError) -> Self {
        self.script().replies.push_back(Err(error));
        self
    }

    /// What it has been asked so far.
    pub fn asked(&self) -> Vec<ModelRequest> {
        self.script().asked.clone()
    }

    /// What it was asked.
    ///
    /// # Panics
    ///
    /// If it was called more often than it had replies, or less often.
    #[track_caller]
    pub fn finish(&self) -> Vec<ModelRequest> {
        let Script { replies, asked, unexpected } = &*self.script();
        assert!(unexpected.is_none(), "the model had no reply for this call:\n{}", unexpected.as_deref().unwrap_or(""));
        assert!(replies.is_empty(), "the model was never asked for these replies: {replies:#?}");
        asked.clone()
    }

    fn script(&self) -> MutexGuard<'_, Script> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[async_trait]
impl Model for ScriptedModel {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let mut script = self.script();
        script.asked.push(ModelRequest { listener: None, ..request.clone() });
        let reply = script.replies.pop_front().unwrap_or_else(|| {
            script.unexpected.get_or_insert_with(|| request.to_string());
            Err(ModelError::Rejected("the scripted model has no reply left".to_owned()))
        })?;
        if let Some(listener) = &request.listener {
            reply.text.split_inclusive(' ').for_each(|word| listener.hear(Chunk::Text(word)));
        }
        Ok(reply)
    }
}
