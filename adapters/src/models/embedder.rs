//! OpenAI's embeddings, as it and the servers like it give them.

use std::sync::Arc;

use async_trait::async_trait;
use planwright_common_spi::{Embedder, MemoryError, ModelError};
use planwright_engine_api::{Embedding, ModelSpec};
use serde_json::{Value, json};

use super::{endpoint::Endpoint, failure::Failure, protocol::items, retry, transport};

/// In bytes. No token is shorter than one, so this is within the 8,192 tokens that OpenAI takes of a text.
const LONGEST_TEXT: usize = 8_000;
/// This many of the longest texts are within the 300,000 tokens that OpenAI takes in a request.
const LARGEST_BATCH: usize = 32;

pub(super) struct HttpEmbedder {
    spec: ModelSpec,
    endpoint: Endpoint,
}

impl HttpEmbedder {
    pub(super) fn new(spec: &ModelSpec) -> Result<Self, String> {
        // It is in no catalog, so errors call it by its place in the definition.
        Ok(HttpEmbedder { endpoint: Endpoint::for_embeddings(spec)?, spec: spec.clone().name("embeddings") })
    }

    async fn call(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, ModelError> {
        let HttpEmbedder { spec, endpoint } = self;
        let headers = endpoint.headers(&spec.name)?;
        let body = json!({ "model": spec.model, "input": texts, "encoding_format": "float" });
        let mut attempt = 1;
        loop {
            let read = |reply: &Value| vectors(reply, texts.len());
            let failure = match transport::fetch(endpoint, &headers, &body, spec.effective_timeout(), read).await {
                Ok(vectors) => return Ok(vectors),
                Err(failure) => failure,
            };
            tracing::debug!(model = %spec.name, attempt, "the server {failure}");
            tokio::time::sleep(retry::next_wait(spec, endpoint, &failure, attempt)?).await;
            attempt += 1;
        }
    }
}

#[async_trait]
impl Embedder for HttpEmbedder {
    async fn embed(&self, texts: &[&str]) -> Result<Vec<Embedding>, MemoryError> {
        let sent: Vec<&str> = texts.iter().copied().filter_map(sendable).collect();
        let mut vectors = Vec::with_capacity(sent.len());
        for batch in sent.chunks(LARGEST_BATCH) {
            vectors.extend(self.call(batch).await.map_err(MemoryError::new)?);
        }
        let (model, mut vectors) = (Arc::<str>::from(self.spec.model.as_str()), vectors.into_iter());
        let vectors = texts.iter().map(|text| sendable(text).and_then(|_| vectors.next()).unwrap_or_default());
        Ok(vectors.map(|vector| Embedding::new(Arc::clone(&model), vector)).collect())
    }
}

/// Servers refuse a blank text, and its whole batch with it. It gets an empty vector, which is like no other.
fn sendable(text: &str) -> Option<&str> {
    Some(&text[..text.floor_char_boundary(LONGEST_TEXT)]).filter(|text| !text.trim().is_empty())
}

/// A reply's vectors, in the order of the texts.
fn vectors(reply: &Value, texts: usize) -> Result<Vec<Vec<f32>>, Failure> {
    let data = reply["data"].as_array().ok_or_else(|| Failure::nonsense(reply))?;
    if data.len() != texts {
        return Err(Failure::nonsense(format!("the number of embeddings is {}, not {texts}", data.len())));
    }
    let mut vectors = vec![Vec::new(); texts];
    for (place, item) in data.iter().enumerate() {
        // Some servers leave out the index.
        let index = item["index"].as_u64().map_or(Some(place), |index| index.try_into().ok());
        let slot = index.and_then(|index| vectors.get_mut(index)).filter(|slot| slot.is_empty());
        let slot = slot.ok_or_else(|| Failure::nonsense("an embedding's `index` is repeated or out of range"))?;
        *slot =
            vector(&item["embedding"]).ok_or_else(|| Failure::nonsense("an embedding is no list of finite numbers"))?;
    }
    if vectors.iter().any(|vector| vector.len() != vectors[0].len()) {
        return Err(Failure::nonsense("the embeddings differ in length"));
    }
    Ok(vectors)
}

fn vector(numbers: &Value) -> Option<Vec<f32>> {
    let float = |number: &Value| Some(number.as_f64()? as f32).filter(|float| float.is_finite());
    items(numbers).iter().map(float).collect::<Option<Vec<_>>>().filter(|vector| !vector.is_empty())
}
