use planwright_common_spi::{WorkError, WorkerFactory};
use planwright_engine_api::{Capability, WorkerSpec};
use serde_json::json;

use super::{Rig, lines, none_is_left, stdio, under_shell};
use crate::{
    peer::{Peer, eventually},
    workers::is_dead,
};

/// It has a child, and outlives both its stdin and TERM.
const STUBBORN: &str = r#"
    trap '' TERM; sleep 600 & printf '%s\n' $! $$ >> ids
    trap 'echo TERM >> heard' TERM; "$@"; while :; do sleep 0.1; done"#;

#[tokio::test]
async fn closing_ends_stdin_and_a_later_call_starts_the_server_again() {
    let rig = Rig::new(under_shell(r#"sleep 600 & echo $! >> ids; exec "$@""#));
    let first = rig.process().await;
    rig.workers.clone().close().await;
    assert!(is_dead(&first));
    assert_eq!(rig.heard().last().unwrap(), "the end of stdin");
    none_is_left(rig.folder.path()).await;
    assert_ne!(rig.process().await, first);
}

#[tokio::test]
async fn a_server_that_stays_gets_term_and_then_kill() {
    let rig = Rig::new(under_shell(STUBBORN));
    rig.process().await;
    rig.workers.close().await;
    assert!(rig.heard().ends_with(&["the end of stdin".into(), "TERM".into()]), "{:?}", rig.heard());
    none_is_left(rig.folder.path()).await;
}

#[tokio::test]
async fn closing_cuts_a_start_short() {
    let rig = Rig::new(json!({ "command": ["sh", "-c", "echo $$ >> ids; exec sleep 600"], "start_timeout": "1h" }));
    let close = async {
        eventually("it has started", || !lines(rig.folder.path(), "ids").is_empty()).await;
        rig.workers.close().await;
    };
    let (outcome, ()) = tokio::join!(rig.call("echo", json!({})), close);
    assert!(matches!(outcome, Err(WorkError::TryAgain { .. })), "{outcome:?}");
    none_is_left(rig.folder.path()).await;
}

#[tokio::test]
async fn dropping_the_workers_stops_their_servers() {
    let rig = Rig::new(stdio(""));
    rig.process().await;
    drop(rig.workers);
    none_is_left(rig.folder.path()).await;
}

#[tokio::test]
async fn a_server_dies_with_a_driver_that_is_killed() {
    let mut rig = Rig::new(under_shell(STUBBORN));
    if let Some(folder) = Peer::role() {
        rig.definition.folder = Some(folder);
        std::fs::remove_dir(rig.folder.path()).unwrap();
        panic!("{:?}", rig.call("hang", json!({})).await);
    }
    let driver = Peer::start(rig.folder.path());
    rig.hears("hang").await;
    drop(driver);
    assert_eq!(lines(rig.folder.path(), "ids").len(), 3);
    none_is_left(rig.folder.path()).await;
}

#[tokio::test]
async fn the_server_that_has_been_idle_longest_stops_when_there_are_too_many() {
    let mut settings = stdio("");
    settings["env"]["TENANT"] = json!("${context.tenant}");
    let mut rig = Rig::of(json!({ "context": { "tenant": 0 }, "servers": { "s": settings } }));
    let first = rig.process().await;
    for tenant in 1..=33 {
        assert!(!is_dead(&first));
        rig.definition.context.insert("tenant".into(), tenant.into());
        rig.workers.build(&WorkerSpec::mcp("s", "echo"), &Capability::new("echo", ""), &rig.definition).unwrap();
    }
    eventually("it has stopped", || is_dead(&first)).await;
}
