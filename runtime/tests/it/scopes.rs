//! How long a worker's instance and state live, and steps that hold nothing up.

use std::sync::{Arc, Mutex};

use planwright_runtime::{Cancel, CaseStatus, ExternalSignal, Job, Reply, WorkError, Worker, async_trait};
use serde_json::{Value, json};

use crate::world::{World, and, case, flow, play, play_with};

/// Two tasks one after another, each of which counts once, and then twice in a loop.
fn counting(scope: &str) -> Value {
    let count = json!({ "scope": scope, "keeps": "${state == null ? 1 : state + 1}" });
    let steps = json!([{ "do": "count" }, { "do": "count", "for_each": [1, 2], "parallel": 1 }]);
    let keys = json!({ "capabilities": { "count": count }, "tasks": { "t": { "methods": [{ "name": "m", "steps": steps }] } } });
    and(flow(json!([{ "do": "t" }, { "do": "t" }])), keys)
}

/// Writes `(` when it is made, the state that each job has, and `)` when it is dropped.
struct Session(Arc<Mutex<String>>);

impl Session {
    fn open(log: &Arc<Mutex<String>>) -> Session {
        log.lock().unwrap().push('(');
        Session(Arc::clone(log))
    }
}

#[async_trait]
impl Worker for Session {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        *self.0.lock().unwrap() += &job.state.as_u64().unwrap_or(0).to_string();
        Ok(Value::Null)
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.0.lock().unwrap().push(')');
    }
}

#[tokio::test(start_paused = true)]
async fn an_instance_and_its_state_live_for_a_step_a_task_or_the_case() {
    for (scope, expected, instances) in
        [("step", "(0)(01)(0)(01)", 4), ("task", "(012)(012)", 2), ("case", "(012345)", 1)]
    {
        let (log, own) = (Arc::<Mutex<String>>::default(), play(counting(scope)).await.world.ledger().calls);
        let shared = Arc::clone(&log);
        play_with(counting(scope), case(), |it| it.scoped_worker("count", move |_| Session::open(&shared))).await;
        assert_eq!(*log.lock().unwrap(), expected);
        assert_eq!(own.chunk_by(|one, next| one.instance == next.instance).count(), instances);
    }
}

#[tokio::test(start_paused = true)]
async fn state_outlasts_the_instance_when_a_case_is_let_go() {
    let log = Arc::<Mutex<String>>::default();
    let (keys, shared) =
        (and(counting("case"), json!({ "policy": [{ "hold": "action.step == 't-2/count'" }] })), Arc::clone(&log));
    let mut played = play_with(keys, case(), |it| it.scoped_worker("count", move |_| Session::open(&shared))).await;
    played.reply("r1", Reply::Approve).await;
    assert_eq!(*log.lock().unwrap(), "(012)(345)");
}

#[tokio::test(start_paused = true)]
async fn actions_side_by_side_lose_no_state_and_stay_with_one_worker() {
    let add = |scope| json!({ "scope": scope, "keeps": "${(state == null ? 0 : state) + output}", "workers": { "ann": null, "bob": null } });
    let steps = json!([
        { "do": "add", "with": { "out": 1 } }, { "do": "add", "with": { "out": 2 }, "after": [] },
        { "do": "add", "with": { "out": 0 }, "after": ["add", "add-2"] },
    ]);
    let played = play(and(flow(steps.clone()), json!({ "capabilities": { "add": add("task") } }))).await;
    assert_eq!(
        (played.world.workers().join(" "), &*played.world.ledger().calls[2].state),
        ("ann ann ann".to_owned(), &json!(3))
    );
    assert_eq!(
        play(and(flow(steps), json!({ "capabilities": { "add": add("step") } }))).await.world.workers()[..2],
        ["ann", "bob"]
    );
}

/// A task with the step `watch` before its work of 10 ms, and after that task a step of 100 ms.
fn watched(watch: Value, more: Value) -> Value {
    let watch = and(json!({ "id": "watch", "do": "read", "companion": true, "save": "seen" }), watch);
    let steps = json!([watch, { "id": "work", "do": "write", "with": { "ms": 10, "out": "done" } }]);
    let keys = flow(json!([{ "do": "t", "save": "result" }, { "id": "rest", "do": "write", "with": { "ms": 100 } }]));
    and(and(keys, json!({ "tasks": { "t": { "methods": [{ "name": "m", "steps": steps }] } } })), more)
}

#[tokio::test(start_paused = true)]
async fn a_participant_holds_up_its_task_and_a_companion_is_dropped_with_it() {
    let slow = json!({ "with": { "ms": 50 } });
    let companion = play(watched(slow.clone(), json!({ "limits": { "parallel": 1 } }))).await;
    insta::assert_snapshot!(companion.trace().await);
    assert_eq!((companion.started("rest"), companion.report.context.get("seen")), (10, None));
    assert!(companion.world.ledger().calls[0].cancellation.is_cancelled());

    let participant = play(watched(and(slow, json!({ "companion": false })), json!({}))).await;
    assert_eq!(participant.started("rest"), 60);
}

#[tokio::test(start_paused = true)]
async fn a_companion_harms_nothing_however_it_fares() {
    let of_case = json!({ "capabilities": { "read": { "risk": "read", "scope": "case" } } });
    let held = json!({ "policy": [{ "hold": "action.capability == 'read'" }] });
    for (watch, more, status) in [
        (json!({ "with": { "ms": 5 } }), json!({}), "completed"),
        (json!({ "with": { "fails": true } }), json!({}), "failed"),
        (json!({ "with": { "first": ["again"] } }), json!({}), "cancelled"),
        (json!({ "when": "false" }), json!({}), "skipped"),
        (json!({}), json!({ "policy": [{ "deny": "action.capability == 'read'" }] }), "failed"),
        (json!({}), held, "cancelled"),
        (json!({ "do": "hook", "with": { "event": "never" } }), json!({}), "cancelled"),
        (json!({ "repeat": { "until": "false", "max": 99, "every": "3ms" } }), json!({}), "cancelled"),
        (json!({ "repeat": { "until": "false", "max": 2 } }), json!({}), "failed"),
        (json!({ "for_each": [1, 2], "with": { "ms": 50 } }), json!({}), "cancelled"),
        (json!({ "with": { "ms": 50 } }), of_case.clone(), "completed"),
        (json!({ "with": { "ms": 500 } }), of_case, "cancelled"),
    ] {
        let played = play(watched(watch.clone(), more)).await;
        assert_eq!((played.report.status, played.started("rest")), (CaseStatus::Completed, 10), "{watch}");
        assert_eq!(played.report.context["result"], "done");
        assert_eq!(played.rows()[1], format!("t/watch {status}"), "{watch}");
        assert!(played.rows().iter().all(|row| !row.ends_with("running") && !row.ends_with("pending")), "{watch}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_companion_goes_with_its_plan_and_with_a_cancel() {
    let method = |name, fails| {
        let steps = json!([{ "do": "read", "companion": true, "with": { "ms": 50 } }, { "do": "write", "with": { "fails": fails } }]);
        json!({ "name": name, "steps": steps })
    };
    let tasks = json!({ "t": { "methods": [method("first", true), method("second", false)] } });
    let played = play(json!({ "tasks": tasks, "goals": { "main": { "task": "t" } } })).await;
    assert_eq!(played.report.status, CaseStatus::Completed);
    assert_eq!(played.world.ledger().done.len(), 1, "neither companion got to its end");

    let wait = |event| json!({ "do": "hook", "with": { "event": event } });
    let waiting = flow(json!([and(wait("aside"), json!({ "companion": true, "save": "heard" })), wait("main")]));
    let mut played = play(waiting.clone()).await;
    played.send(ExternalSignal::new("aside").data(7)).await;
    assert_eq!((played.report.status, &played.report.context["heard"]), (CaseStatus::Waiting, &json!(7)));
    let mut played = play(waiting).await;
    played.send(Cancel::new()).await;
    assert_eq!(played.rows(), ["hook cancelled", "hook-2 cancelled"]);
}

#[tokio::test(start_paused = true)]
async fn a_companion_s_list_runs_no_wider_than_the_case_may() {
    let played = play(watched(
        json!({ "for_each": [1, 2, 3, 4], "with": { "ms": 50 } }),
        json!({ "limits": { "parallel": 2 } }),
    ));
    assert_eq!(played.await.world.called(), ["t/watch/0", "t/watch/1", "t/work", "rest"]);
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_taken_over_counts_once_in_each_scope() {
    let method = |name, fails| {
        let steps = json!([{ "do": "inner" }, { "do": "write", "with": { "fails": fails } }]);
        json!({ "name": name, "steps": steps })
    };
    let inner = json!([{ "do": "count" }, { "do": "count", "with": { "at": "${context.seen}" }, "save": "seen" }]);
    for (scope, state) in [("task", 1), ("case", 2)] {
        let played = play(json!({
            "context": { "seen": 0 },
            "capabilities": counting(scope)["capabilities"],
            "tasks": { "inner": { "methods": [{ "name": "m", "steps": inner }] }, "t": { "methods": [method("a", true), method("b", false)] } },
            "goals": { "g": { "task": "t" } },
        }));
        let calls = played.await.world.ledger().calls;
        assert_eq!(*calls.iter().rfind(|job| job.capability == "count").unwrap().state, state, "{scope}");
    }
}

#[test]
fn only_what_may_be_stopped_can_be_a_companion() {
    let error = World::default().builder(watched(json!({ "do": "write" }), json!({}))).build().unwrap_err();
    assert!(error.to_string().contains("its capability must be `read` and repeatable"), "{error}");
}
