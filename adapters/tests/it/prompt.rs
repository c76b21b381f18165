use std::sync::Arc;

use insta::assert_snapshot;
use planwright_adapters::StandardWorkers;
use planwright_common_spi::{Job, ModelError, ModelReply, Stop, WorkError, WorkerFactory, testing::ScriptedModel};
use planwright_engine_api::{Capability, Definition, WorkerSpec};
use serde_json::{Value, json};

async fn work(output: Option<Value>, agent: &str, model: Option<&ScriptedModel>) -> Result<Value, WorkError> {
    let agents = json!({ "clerk": { "instructions": "You sort the post." } });
    let definition = json!({ "name": "test", "agents": agents, "limits": { "repairs": 1 } });
    let definition: Definition = serde_json::from_value(definition).unwrap();
    let mut capability = Capability::new("sort", "");
    capability.output = output.map(Into::into);
    let spec = WorkerSpec::Prompt { prompt: "Sort for ${context.team}: ${input.text}".into(), model: None };
    let mut job = Job::new("sort", json!({ "text": "it broke" }));
    job.context.insert("team", json!("support"));
    job.agent = agent.into();
    job.model = model.map(|model| Arc::new(model.clone()) as _);
    StandardWorkers::new().build(&spec, &capability, &definition).unwrap().work(job).await
}

fn kind() -> Value {
    json!({ "type": "object", "required": ["kind"], "properties": { "kind": { "enum": ["bug", "idea"] } } })
}

#[tokio::test]
async fn a_reply_that_breaks_the_schema_is_sent_back() {
    let model = ScriptedModel::new().json(json!({ "kind": "rant" })).json(json!({ "kind": "bug" }));
    assert_eq!(work(Some(kind()), "clerk", Some(&model)).await, Ok(json!({ "kind": "bug" })));
    let last = model.finish().pop().unwrap();
    assert_eq!(last.schema, Some(kind()));
    assert_snapshot!(last);
}

#[tokio::test]
async fn with_no_schema_or_a_plain_strings_the_output_is_the_words() {
    for output in [None, Some(json!({ "type": "string", "description": "A verdict." }))] {
        let model = ScriptedModel::new().says("<think>Hm.</think> 42\n");
        assert_eq!(work(output, "default", Some(&model)).await, Ok(json!("42")));
        let asked = model.finish().remove(0);
        assert_eq!(asked.to_string(), "[system]\n\n[user]\nSort for support: it broke");
        assert_eq!(asked.schema, None);
    }
}

#[tokio::test]
async fn a_constrained_string_is_checked_with_or_without_its_quotes() {
    for reply in ["bug", "\"bug\""] {
        let model = ScriptedModel::new().says("rant").says(reply);
        assert_eq!(work(Some(json!({ "enum": ["bug", "idea"] })), "clerk", Some(&model)).await, Ok(json!("bug")));
        model.finish();
    }
}

#[tokio::test]
async fn every_failure_is_final_and_names_its_cause() {
    let cut_off = || ModelReply::new(r#"{"kind": "bug"}"#).stop(Stop::CutOff);
    let failures = [
        (ScriptedModel::new().says("{").json(json!({})), "on try 2 of 2: \"kind\" is a required property"),
        (ScriptedModel::new().reply(cut_off()).reply(cut_off()), "cut off"),
        (ScriptedModel::new().reply(ModelReply::new("No.").stop(Stop::Refused)), "the model refused: No."),
        (ScriptedModel::new().fails(ModelError::Unavailable("it is down".into())), "it is down"),
    ];
    for (model, cause) in failures {
        let outcome = work(Some(kind()), "clerk", Some(&model)).await;
        assert!(matches!(&outcome, Err(WorkError::Failed(message)) if message.contains(cause)), "{outcome:?}");
        model.finish();
    }
    assert_eq!(work(None, "clerk", None).await, Err(WorkError::failed("a `prompt` worker needs a model")));
}
