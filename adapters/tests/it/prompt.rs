use std::sync::Arc;

use insta::assert_snapshot;
use planwright_adapters::StandardWorkers;
use planwright_common_spi::{Job, ModelError, ModelReply, Stop, WorkError, WorkerFactory, testing::ScriptedModel};
use planwright_engine_api::{Capability, Definition, MentalFunction, Note, Personality, Timestamp, WorkerSpec};
use serde_json::{Value, json};

async fn work(output: Option<Value>, agent: &str, model: Option<&ScriptedModel>) -> Result<Value, WorkError> {
    prompt("Sort for ${context.team}: ${input.text}", output, job(agent, model)).await
}

async fn prompt(template: &str, output: Option<Value>, job: Job) -> Result<Value, WorkError> {
    let agents = json!({ "clerk": { "instructions": "You sort the post." } });
    let definition = json!({ "name": "test", "agents": agents, "limits": { "repairs": 1 } });
    let definition: Definition = serde_json::from_value(definition).unwrap();
    let mut capability = Capability::new("sort", "");
    capability.output = output.map(Into::into);
    let spec = WorkerSpec::prompt(template);
    StandardWorkers::new().build(&spec, &capability, &definition).unwrap().work(job).await
}

fn job(agent: &str, model: Option<&ScriptedModel>) -> Job {
    let mut job = Job::new("sort", json!({ "text": "it broke" }));
    job.context.insert("team", json!("support"));
    job.agent = agent.into();
    job.model = model.map(|model| Arc::new(model.clone()) as _);
    job
}

fn memories(texts: &[&str]) -> Arc<[Note]> {
    texts.iter().map(|text| Note::memory("test", "clerk", text, Timestamp::default())).collect()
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
async fn the_personality_joins_the_instructions_and_memories_follow_the_prompt() {
    let model = ScriptedModel::new().json(json!({ "kind": "bug" }));
    let mut job = job("clerk", Some(&model));
    job.personality = Some(Personality::new([(MentalFunction::Fe, 0.6), (MentalFunction::Si, 0.4)]));
    job.memories = memories(&["Crashes are bugs.", "Ada wrote:\n\nCall it an \"idea\"."]);
    prompt("Sort: ${input.text}\n", Some(kind()), job).await.unwrap();
    assert_snapshot!(model.finish().remove(0));
}

#[tokio::test]
async fn a_prompt_that_names_its_memories_is_not_shown_them_twice() {
    let model = ScriptedModel::new().says("A bug.");
    let mut job = job("default", Some(&model));
    job.memories = memories(&["Crashes are bugs."]);
    prompt("Given ${memories}, sort: ${input.text}", None, job).await.unwrap();
    let asked = model.finish().remove(0).to_string();
    assert_eq!(asked, "[system]\n\n[user]\nGiven [\"Crashes are bugs.\"], sort: it broke");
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
