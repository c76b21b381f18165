//! Workers and models that are code, and give too much.

use planwright_runtime::{
    Capability, Definition, Engine, ExternalSignal, Goal, Job, ModelReply, Report, Say, Step, StepStatus, WorkError,
    Worker, async_trait, testing::ScriptedModel,
};
use serde_json::{Value, json};

use crate::world::{case, flow, play, play_with};

struct Flood(fn() -> Result<Value, WorkError>);

#[async_trait]
impl Worker for Flood {
    async fn work(&self, _: Job) -> Result<Value, WorkError> {
        self.0()
    }
}

/// Runs the worker as a read and as a write, beside a step that is sound.
async fn beside_another(flood: fn() -> Result<Value, WorkError>) -> Report {
    let definition = Definition::new("floods")
        .capability(Capability::new("read", "").read_only())
        .capability(Capability::new("write", ""));
    let engine = Engine::builder().definition(definition).worker("read", Flood(flood)).worker("write", Flood(flood));
    let engine = engine.capability(Capability::new("sound", ""), || async { Ok(1) }).build().unwrap();
    let steps = ["read", "write", "sound"].map(|name| Step::new(name).at_once());
    let report = engine.run(case().goal(Goal::new("g", "").steps(steps))).await.unwrap();
    assert_eq!(report.step("sound").unwrap().status, StepStatus::Completed);
    assert_eq!(engine.report("c").await.unwrap(), report, "what was stored can be read back");
    report
}

#[tokio::test(start_paused = true)]
async fn an_output_past_a_limit_fails_a_read_and_leaves_a_write_in_doubt() {
    let floods: [(fn() -> _, _); 3] = [
        (|| Ok("x".repeat((16 << 20) + 1).into()), "the output has more than the limit of 16 MiB of text"),
        (|| Ok(vec![0; 1_000_000].into()), "the output has more than the limit of 1000000 values"),
        // Dropping this in the usual way would overflow the stack.
        (
            || Ok((0..200_000).fold(Value::Null, |inner, _| Value::Array(vec![inner]))),
            "the output nests more than 100 levels deep",
        ),
    ];
    for (flood, refusal) in floods {
        let report = beside_another(flood).await;
        assert_eq!(report.step("read").unwrap().error.as_ref().unwrap().message, format!("{refusal} (attempt 3 of 3)"));
        let write = report.step("write").unwrap();
        assert_eq!((write.status, write.attempts), (StepStatus::InDoubt, 1));
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_reason_is_cut() {
    let report = beside_another(|| Err(WorkError::failed("x".repeat((64 << 10) + 1)))).await;
    let reason = &report.step("write").unwrap().error.as_ref().unwrap().message;
    assert_eq!(reason.strip_prefix(&"x".repeat(64 << 10)), Some("… (cut at the limit of 64 KiB)"));
}

#[tokio::test(start_paused = true)]
async fn a_reply_past_the_limit_is_neither_used_nor_stored() {
    let long = "x".repeat((4 << 20) + 1);
    for reply in [ModelReply::new(&long), ModelReply::new("").call("write", json!({ "text": long }))] {
        let model = ScriptedModel::new().reply(reply);
        let played = play_with(json!({}), case().say(Say::new("Hello.")), |builder| builder.model("m", model)).await;
        assert!(played.report.reason.as_ref().unwrap().contains("the reply of `m` is longer than the limit of 4 MiB"));
        assert!(played.world.called().is_empty() && played.engine.export("c").await.unwrap().len() < 10_000);
    }
}

#[tokio::test(start_paused = true)]
async fn the_data_of_a_signal_is_held_to_the_limits_whether_or_not_it_is_awaited() {
    let played = play(flow(json!([{ "do": "hook", "with": { "event": "awaited" } }]))).await;
    for name in ["awaited", "early"] {
        let refusal = played.refusal(ExternalSignal::new(name).data(vec![0; 1_000_000])).await;
        assert!(refusal.contains("has more than the limit of 1000000 values"), "{refusal}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_turn_with_too_many_calls_makes_none() {
    let reply = (0..129).fold(ModelReply::new(""), |reply, n| reply.call("write", json!({ "n": n })));
    let model = ScriptedModel::new().reply(reply);
    let played = play_with(json!({}), case().say(Say::new("Hello.")), |builder| builder.model("m", model)).await;
    assert!(played.report.reason.as_ref().unwrap().contains("129 calls in one turn, and the most is 128"));
    assert!(played.world.called().is_empty());
}
