use std::{
    fs,
    sync::{Arc, Mutex},
};

use insta::assert_snapshot;
use planwright_adapters::{RecordingModel, ReplayModel};
use planwright_common_spi::{Listener, Model, ModelError, ModelReply, ModelRequest, Utterance, testing::ScriptedModel};
use serde_json::json;
use tempfile::NamedTempFile;

fn about(topic: &str) -> ModelRequest {
    ModelRequest::new("Be brief.", format!("Tell me this.\nWhy are there {topic}?"))
}

async fn record(model: ScriptedModel, requests: &[ModelRequest]) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    let recording = RecordingModel::create(&file, model.clone()).unwrap();
    for request in requests {
        let _ = recording.complete(request).await;
    }
    model.finish();
    file
}

#[tokio::test]
async fn replies_are_matched_by_request_and_equal_requests_in_order() {
    let call = ModelReply::new("Let me look.").call("gauge", json!({})).tokens(7, 3);
    let down = ModelError::Unavailable("down".into());
    let script = ScriptedModel::new().says("The moon.").fails(down).reply(call.clone()).says("The sun too.");
    let file = record(script, &["tides", "winds", "winds", "tides"].map(about)).await;
    assert_snapshot!(fs::read_to_string(&file).unwrap());

    let model = ReplayModel::open(&file).unwrap();
    assert_eq!(model.complete(&about("winds")).await, Ok(call));
    assert_eq!(model.clone().complete(&about("tides")).await.unwrap().text, "The moon.");
    assert_eq!(model.unused(), 1);

    let (mut request, heard) = (about("tides"), Arc::new(Mutex::new(Vec::new())));
    let log = Arc::clone(&heard);
    request.listener = Some(Listener::new(move |chunk| log.lock().unwrap().push(format!("{chunk:?}"))));
    model.complete(&request).await.unwrap();
    assert_eq!(*heard.lock().unwrap(), [r#"Text("The sun too.")"#]);
}

#[tokio::test]
async fn an_unmatched_request_is_shown_beside_the_nearest() {
    let long = |word| ModelRequest::new("", format!("{0}{word}{0}", " and so on".repeat(20)));
    let file = record(ScriptedModel::new().says("1").says("2"), &[long("ebb"), about("tides")]).await;
    let model = ReplayModel::open(&file).unwrap();
    model.complete(&about("tides")).await.unwrap();
    let mut longer = about("tides");
    longer.conversation.push(Utterance::User("Well?".into()));
    let mut messages = Vec::new();
    for request in [about("waves"), long("flow"), longer, about("tides").schema(json!(true)), about("tides")] {
        messages.push(model.complete(&request).await.unwrap_err().to_string());
    }
    assert_snapshot!(messages.join("\n").replace(file.path().to_str().unwrap(), "FILE"));
}

#[tokio::test]
async fn a_faulty_recording_is_named() {
    let file = record(ScriptedModel::new(), &[]).await;
    let error = ReplayModel::open(&file).unwrap().complete(&about("tides")).await.unwrap_err();
    assert!(error.to_string().ends_with("it is empty"));
    fs::write(&file, "\n{\"request\":").unwrap();
    assert!(ReplayModel::open(&file).unwrap_err().to_string().contains("line 2 is no exchange"));
    assert!(ReplayModel::open(file.path().join("absent.jsonl")).unwrap_err().to_string().contains("absent.jsonl"));
}
