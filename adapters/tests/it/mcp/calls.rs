use std::time::Duration;

use futures_util::future::join_all;
use insta::assert_snapshot;
use planwright_common_spi::{Job, WorkError, WorkerFactory};
use planwright_engine_api::{Capability, WorkerSpec};
use serde_json::{Value, json};

use super::{Rig, lines, skip_waits, stdio, under_shell};
use crate::{peer::eventually, workers::is_dead};

/// A test cannot set a variable, so one that cargo sets stands for a secret.
fn keyed() -> Value {
    let mut server = stdio("");
    server["env"]["KEY"] = "${env.CARGO_PKG_NAME}".into();
    server
}

#[tokio::test]
async fn the_output_is_the_structured_content_or_else_the_text() {
    let rig = Rig::new(keyed());
    let text = |text| json!({ "type": "text", "text": text });
    let image = json!({ "type": "image", "data": "", "mimeType": "image/png" });
    let file = json!({ "type": "resource", "resource": { "uri": "file:///a", "text": "in a file" } });
    let mut outcomes = Vec::new();
    for (tool, input) in [
        ("answer", json!({ "content": [text("shown")], "structuredContent": { "n": 1 } })),
        ("answer", json!({ "content": [text("42")] })),
        ("answer", json!({ "content": [text("look"), image, file] })),
        ("answer", json!({ "content": [text(concat!("bad key ", env!("CARGO_PKG_NAME")))], "isError": true })),
        ("answer", json!({ "content": [], "isError": true })),
        ("answer", json!({ "content": 7 })),
        ("invented", json!({})),
        ("flood", json!({})),
        ("noisy", json!({})),
        ("key", json!({})),
    ] {
        outcomes.push(format!("{:?}", rig.call(tool, input).await.map(|output| output.to_string())));
    }
    assert_snapshot!(outcomes.join("\n"), @r#"
    Ok("{\"n\":1}")
    Ok("\"42\"")
    Ok("\"look\\n[image]\\nin a file\"")
    Err(Failed("bad key [redacted]"))
    Err(Failed("`answer` failed, and did not say why"))
    Err(Unknown("the server `s` gave no usable answer: Unexpected response type"))
    Err(Failed("the server `s` answered error -32601: no such thing"))
    Err(Unknown("the server `s` answered more than the limit of 16 MiB"))
    Ok("{}")
    Ok("\"planwright-adapters\"")
    "#);
    assert_eq!(lines(rig.folder.path(), "ids").len(), 1);
    assert!(!rig.heard().contains(&"tools/list".to_owned()));
}

#[tokio::test]
async fn one_connection_serves_parallel_calls() {
    let rig = Rig::new(stdio("newest"));
    let inputs: Vec<_> = (0..20).map(|n| json!({ "n": n })).collect();
    let outputs = join_all(inputs.iter().map(|input| rig.call("meet", input.clone()))).await;
    assert_eq!(outputs.into_iter().collect::<Result<Vec<_>, _>>(), Ok(inputs));
    assert_eq!(lines(rig.folder.path(), "ids").len(), 1);
}

#[tokio::test]
async fn a_server_is_shared_unless_its_folder_or_a_fact_that_it_names_differs() {
    let mut server = stdio("");
    server["env"]["KEY"] = "${context.repo}".into();
    let mut rig = Rig::of(json!({ "servers": { "s": server }, "context": { "repo": "one" } }));
    let first = rig.process().await;
    rig.definition.context.insert("other".into(), 1.into());
    assert_eq!(rig.process().await, first);

    rig.definition.context.insert("repo".into(), "two".into());
    assert_eq!(rig.call("key", json!({})).await, Ok(json!("two")));

    let elsewhere = tempfile::tempdir().unwrap();
    rig.definition.folder = Some(elsewhere.path().to_owned());
    assert_eq!([rig.process().await][..], lines(elsewhere.path(), "ids"));
}

#[tokio::test]
async fn a_server_that_dies_leaves_its_calls_in_doubt_and_is_started_again() {
    let rig = Rig::new(keyed());
    let first = rig.process().await;
    let die = async {
        rig.hears("meet").await;
        rig.call("die", json!({})).await
    };
    let (bystander, cause) = tokio::join!(rig.call("meet", json!({})), die);
    assert_eq!(cause, Err(WorkError::unknown("the server `s` exited with code 3: last words [redacted]")));
    assert_eq!(bystander, cause);
    assert_ne!(rig.process().await, first);
}

#[tokio::test]
async fn a_server_that_cannot_start_has_done_nothing() {
    let mut reasons = Vec::new();
    for command in [json!(["no-such-server"]), json!(["false"]), json!(["sh", "-c", "echo busy >&2; exit 75"])] {
        reasons.push(format!("{:?}", Rig::new(json!({ "command": command })).call("echo", json!({})).await));
    }
    assert_snapshot!(reasons.join("\n"), @r#"
    Err(Failed("cannot start `no-such-server`: it was not found on the PATH"))
    Err(Failed("the server `s` exited with code 1 as it started"))
    Err(TryAgain { reason: "the server `s` exited with code 75 (try again) as it started: busy", after: None })
    "#);
}

#[tokio::test]
async fn a_dropped_call_is_cancelled_and_a_server_that_still_answers_is_kept() {
    for habit in ["", "newest"] {
        let rig = Rig::new(stdio(habit));
        let first = rig.process().await;
        rig.abandon("ignore").await;
        rig.hears("notifications/cancelled").await;
        assert_eq!(rig.process().await, first);
    }
}

#[tokio::test]
async fn a_server_that_hangs_is_replaced() {
    let rig = Rig::new(stdio(""));
    let first = rig.process().await;
    rig.abandon("hang").await;
    assert_ne!(rig.process().await, first);
    eventually("the first is dead", || is_dead(&first)).await;
}

#[tokio::test]
async fn a_call_that_is_dropped_passes_on_the_servers_last_words() {
    let rig = Rig::new(keyed());
    let job = Job::new("hang", json!({}));
    let worker =
        rig.workers.build(&WorkerSpec::mcp("s", "hang"), &Capability::new("hang", ""), &rig.definition).unwrap();
    let an_hour_passes = async {
        rig.hears("hang").await;
        skip_waits().await;
    };
    let (outcome, ()) =
        tokio::join!(tokio::time::timeout(Duration::from_secs(3600), worker.work(job.clone())), an_hour_passes);
    assert!(outcome.is_err());
    assert_eq!(job.last_words.get().unwrap(), "the server `s` left a call unanswered: last words [redacted]");
}

#[tokio::test]
async fn a_start_outlasts_an_attempt_that_runs_out_of_time() {
    let rig = Rig::new(under_shell(r#"echo >> starts; until [ -e go ]; do sleep 0.05; done; exec "$@""#));
    let outcome = rig.call_as(Capability::new("echo", "").timeout(Duration::from_millis(1)), json!({})).await;
    assert_eq!(outcome, Err(WorkError::try_again("the server `s` did not start within 1ms (`timeout`)")));
    eventually("it has started", || rig.folder.path().join("starts").exists()).await;
    std::fs::write(rig.folder.path().join("go"), "").unwrap();
    rig.process().await;
    assert_eq!(lines(rig.folder.path(), "starts").len(), 1);
}
