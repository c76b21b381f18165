//! Both protocols against a real server that speaks them, such as Ollama. The model may be a very small one.
//!
//! ```sh
//! PLANWRIGHT_TEST_MODEL_URL=http://127.0.0.1:11434/v1 PLANWRIGHT_TEST_MODEL=smollm2:135m \
//!     cargo test -p planwright-adapters --features models --test it models::real -- --ignored
//! ```

use std::env;

use planwright_common_spi::{ModelReply, ModelRequest, Stop};
use planwright_engine_api::Schema;
use serde_json::json;

use super::{listen, model, question};

const PROVIDERS: [&str; 2] = ["openai", "anthropic"];

async fn ask(provider: &str, max_tokens: u32, request: &ModelRequest) -> ModelReply {
    let setting = |name| env::var(name).unwrap_or_else(|_| panic!("set {name}"));
    let name = setting("PLANWRIGHT_TEST_MODEL");
    let settings = json!({ "provider": provider, "model": name, "max_tokens": max_tokens, "temperature": 0 });
    model(&setting("PLANWRIGHT_TEST_MODEL_URL"), settings).complete(request).await.unwrap()
}

#[tokio::test]
#[ignore = "needs a model's server"]
async fn a_plain_question_is_answered() {
    for provider in PROVIDERS {
        let reply = ask(provider, 200, &ModelRequest::new("Be brief.", "What is the capital of France?")).await;
        assert!(reply.stop == Stop::Finished && reply.words().contains("Paris"), "{provider}: {reply:?}");
    }
}

#[tokio::test]
#[ignore = "needs a model's server"]
async fn a_reply_is_held_to_a_schema() {
    let schema =
        json!({ "type": "object", "properties": { "cause": { "enum": ["moon", "wind"] } }, "required": ["cause"] });
    let request = question().schema(schema.clone());
    let reply = ask("openai", 60, &request).await;
    assert_eq!(Schema::from(schema).violations(&reply.json().unwrap()), [], "{reply:?}");
    // Ollama ignores `output_config`, so all that can be asked of this protocol is that a schema does no harm.
    assert_ne!(ask("anthropic", 20, &request).await.words(), "");
}

#[tokio::test]
#[ignore = "needs a model's server"]
async fn a_stream_adds_up_to_its_reply() {
    for provider in PROVIDERS {
        let mut request = question();
        let heard = listen(&mut request);
        let reply = ask(provider, 12, &request).await;
        assert!(heard().len() > 1, "{provider}: {reply:?}");
        assert_eq!(heard().concat(), reply.text, "{provider}");
        assert_eq!((reply.stop, reply.tokens.output), (Stop::CutOff, 12), "{provider}");
    }
}

#[tokio::test]
#[ignore = "needs a model's server"]
async fn a_reply_is_cut_off_at_its_cap() {
    for provider in PROVIDERS {
        let reply = ask(provider, 3, &question()).await;
        assert_eq!((reply.stop, reply.tokens.output), (Stop::CutOff, 3), "{provider}: {reply:?}");
    }
}
