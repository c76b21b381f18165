use insta::assert_snapshot;
use planwright_adapters::StandardModels;
use planwright_common_spi::ModelFactory;
use planwright_engine_api::{Embedding, ModelSpec, Provider};
use serde_json::{Value, json};

use super::{Answer, Server};

/// A test cannot set a variable, so one that cargo sets stands for a key.
const KEY: &str = env!("CARGO_PKG_NAME");

/// One call of a new embedder, on a new server whose address is left out of any error.
async fn embed(texts: &[&str], script: impl IntoIterator<Item = Answer>) -> (Result<Vec<Embedding>, String>, Server) {
    let server = Server::start(script).await;
    let spec = ModelSpec::new(Provider::Ollama, "m").url(server.url()).key_env("CARGO_PKG_NAME");
    let outcome = StandardModels::new().embedder(&spec).unwrap().embed(texts).await;
    (outcome.map_err(|error| error.to_string().replace(&server.address, "SERVER")), server)
}

fn gives(items: impl IntoIterator<Item = (usize, Value)>) -> Answer {
    let data = items.into_iter().map(|(index, vector)| json!({ "index": index, "embedding": vector }));
    Answer::json(json!({ "data": Value::from_iter(data) }))
}

fn embedding(vector: &[f32]) -> Embedding {
    Embedding::new("m", vector)
}

#[tokio::test]
async fn embeddings_come_in_the_order_of_their_texts() {
    let (outcome, server) = embed(&["tide", " ", "moon"], [gives([(1, json!([0, 1])), (0, json!([0.5, -1]))])]).await;
    assert_eq!(outcome, Ok(vec![embedding(&[0.5, -1.0]), embedding(&[]), embedding(&[0.0, 1.0])]));
    let request = &server.requests()[0];
    assert_eq!(request.target, "/v1/embeddings");
    assert_eq!(request.headers["authorization"], format!("Bearer {KEY}"));
    assert_eq!(request.body, json!({ "model": "m", "input": ["tide", "moon"], "encoding_format": "float" }));

    let unnumbered = Answer::json(json!({ "data": [{ "embedding": [1] }, { "embedding": [2] }] }));
    assert_eq!(embed(&["a", "b"], [unnumbered]).await.0, Ok(vec![embedding(&[1.0]), embedding(&[2.0])]));
    assert_eq!(embed(&[], []).await.0, Ok(vec![]));
}

#[tokio::test]
async fn many_texts_go_in_batches_and_only_one_that_failed_is_sent_again() {
    let long = "潮".repeat(5_000);
    let batch = |from: usize, size: usize| gives((0..size).map(|index| (index, json!([from + index]))));
    let (outcome, server) = embed(&[long.as_str(); 40], [batch(0, 32), Answer::error(503, "busy"), batch(32, 8)]).await;
    assert_eq!(outcome, Ok((0..40_u8).map(|n| embedding(&[n.into()])).collect()));
    let inputs = Vec::from_iter(server.requests().into_iter().map(|request| request.body["input"].clone()));
    assert_eq!(inputs, [32, 8, 8].map(|size| json!(vec!["潮".repeat(2_666); size])));
}

#[tokio::test]
async fn each_error_names_its_cause_and_no_key() {
    let second = |index, vector| gives([(0, json!([1])), (index, vector)]);
    let answers = [
        Answer::error(401, &format!("Bad key: {KEY}")),
        Answer::json(json!({ "echo": KEY })),
        gives([(0, json!([1]))]),
        second(0, json!([1])),
        second(2, json!([1])),
        second(1, json!([1e39])),
        second(1, json!([null])),
        second(1, json!([])),
        second(1, json!([1, 2])),
    ];
    let mut told = Vec::new();
    for answer in answers {
        let error = embed(&["a", "b"], [answer]).await.0.unwrap_err();
        told.push(error.replace("sent something that is no reply in its provider's protocol", "…"));
    }
    assert_snapshot!(told.join("\n"), @r#"
    the model `embeddings` at http://SERVER/v1/embeddings answered 401 Unauthorized: Bad key: [redacted]; check the key in `CARGO_PKG_NAME`
    the model `embeddings` at http://SERVER/v1/embeddings …: {"echo":"[redacted]"}
    the model `embeddings` at http://SERVER/v1/embeddings …: the number of embeddings is 1, not 2
    the model `embeddings` at http://SERVER/v1/embeddings …: an embedding's `index` is repeated or out of range
    the model `embeddings` at http://SERVER/v1/embeddings …: an embedding's `index` is repeated or out of range
    the model `embeddings` at http://SERVER/v1/embeddings …: an embedding is no list of finite numbers
    the model `embeddings` at http://SERVER/v1/embeddings …: an embedding is no list of finite numbers
    the model `embeddings` at http://SERVER/v1/embeddings …: an embedding is no list of finite numbers
    the model `embeddings` at http://SERVER/v1/embeddings …: the embeddings differ in length
    "#);
}

#[test]
fn anthropic_has_no_embedder() {
    let spec = ModelSpec::new(Provider::Anthropic, "m").url("http://127.0.0.1:1/v1");
    let refusal = StandardModels::new().embedder(&spec).err().unwrap();
    assert_eq!(refusal.to_string(), "`anthropic` gives no embeddings; use `openai` or `ollama`");
}
