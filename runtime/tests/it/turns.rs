//! Messages and intents: prompt, call, result, answer.

use std::sync::{Arc, Mutex};

use planwright_runtime::{
    Action, Answer, BoxError, CaseStatus, EngineError, Guard, Model, ModelError, ModelReply, ModelRequest, Refusal,
    Reply, ReplyPart, Ruling, Say, Stop, Utterance, async_trait, testing::ScriptedModel,
};
use serde_json::{Value, json};

use crate::world::{Played, World, and, case, flow, play_with};

async fn say(keys: Value, model: &ScriptedModel) -> Played {
    play_with(keys, case().say("Go on."), |builder| builder.model("m", model.clone())).await
}

fn results(request: &ModelRequest) -> Vec<&str> {
    let results = request.conversation.iter().filter_map(|utterance| match utterance {
        Utterance::Result { text, .. } => Some(text.as_str()),
        _ => None,
    });
    results.collect()
}

#[tokio::test(start_paused = true)]
async fn prompt_calls_results_answer() {
    let both = ModelReply::new("Two ports.")
        .call("tide_get", json!({ "out": "12:04", "ms": 9, "account": "theirs" }))
        .call("read", json!({ "out": 7 }));
    let model = ScriptedModel::new().reply(both).says("<think>Easy.</think> High at noon.");
    let input = json!({ "properties": { "account": {}, "out": {} }, "required": ["account"] });
    let tide =
        json!({ "description": "Looks up a tide.", "input": input, "with": { "account": "${context.account}" } });
    let agents = json!({ "clerk": { "instructions": "Be brief." } });
    let played = say(
        json!({ "context": { "account": "mine" }, "capabilities": { "tide.get": tide }, "agents": agents }),
        &model,
    )
    .await;

    insta::assert_snapshot!(format!("{}\n\n{}", model.finish()[1], played.trace().await));
    assert_eq!((played.report.answer.as_deref(), played.given("account")), (Some("High at noon."), json!(["mine"])));
    assert_eq!((played.report.status, played.report.goals.len()), (CaseStatus::Completed, 0));
}

/// Calls a tool with a new input until it has made this many calls, and notes how deep the stack is at the gates.
#[derive(Clone, Default)]
struct Tireless {
    rounds: usize,
    made: Arc<Mutex<usize>>,
    stack: Arc<Mutex<Vec<usize>>>,
}

#[async_trait]
impl Model for Tireless {
    async fn complete(&self, _: &ModelRequest) -> Result<ModelReply, ModelError> {
        let mut made = self.made.lock().unwrap();
        *made += 1;
        Ok(if *made > self.rounds {
            ModelReply::new("Done.")
        } else {
            ModelReply::default().call("read", json!({ "n": *made, "ms": 0 }))
        })
    }
}

impl Guard for Tireless {
    fn judge(&self, _: &Action<'_>) -> Result<Ruling, BoxError> {
        let local = 0_u8;
        self.stack.lock().unwrap().push(std::ptr::from_ref(std::hint::black_box(&local)).addr());
        Ok(Ruling::Allow)
    }
}

#[tokio::test(start_paused = true)]
async fn ten_thousand_rounds_keep_the_stack_at_one_depth() {
    let model = Tireless { rounds: 10_000, ..Tireless::default() };
    let keys = json!({ "limits": { "depth": 10_000, "model_calls": 10_001, "history_bytes": 500 } });
    let played =
        play_with(keys, case().say("Go on."), |builder| builder.model("m", model.clone()).guard(model.clone())).await;
    let stack = model.stack.lock().unwrap();
    assert_eq!((played.report.answer.as_deref(), stack.len()), (Some("Done."), 10_000));
    assert!(stack.iter().all(|address| *address == stack[0]));
}

#[tokio::test(start_paused = true)]
async fn a_runaway_loop_stops_at_depth_ten() {
    let model = Tireless { rounds: usize::MAX, ..Tireless::default() };
    let played = play_with(json!({}), case().say("Go on."), |builder| builder.model("m", model.clone())).await;
    assert_eq!((played.report.status, played.report.usage.model_calls), (CaseStatus::Failed, 11));
    assert_eq!(
        played.report.reason.unwrap(),
        "the actions and results of message 1 went deeper than `limits.depth` (10)"
    );
}

#[tokio::test(start_paused = true)]
async fn whatever_goes_wrong_with_a_call_is_its_result() {
    let calls = ModelReply::default()
        .call("raed", json!({}))
        .call("read", "{\"n\": ")
        .call("read", "[1]")
        .call("typed", json!({ "n": "one" }))
        .call("write", json!({ "fails": true }))
        .call("write", json!({ "sum": 500 }));
    let model = ScriptedModel::new().reply(calls).says("Sorry.");
    let typed = json!({ "input": { "properties": { "n": { "type": "integer" } } } });
    let policy = json!([{ "deny": "has(action.input.sum)", "reason": "over the limit" }]);
    let played = say(json!({ "capabilities": { "typed": typed }, "policy": policy }), &model).await;
    insta::assert_snapshot!(results(&model.finish()[1]).join("\n"));
    assert_eq!((played.report.status, played.world.called().len()), (CaseStatus::Completed, 1));
}

#[tokio::test(start_paused = true)]
async fn what_a_model_or_a_tool_says_is_never_evaluated() {
    let model = ScriptedModel::new().calls("read", json!({ "out": "${context.secret}" })).says("Done.");
    let played = say(json!({ "context": { "secret": 7 } }), &model).await;
    assert_eq!(played.given("out"), json!(["${context.secret}"]));
}

#[tokio::test(start_paused = true)]
async fn a_repeat_with_nothing_changed_is_pointed_out_and_then_stopped() {
    let look = |model: ScriptedModel| model.calls("read", json!({ "a": 1, "b": 2 }));
    let model = look(look(ScriptedModel::new()).calls("write", json!({}))).calls("read", json!({ "b": 2.0, "a": 1 }));
    let played = say(json!({}), &look(model.clone())).await;
    assert_eq!(played.world.called(), ["read-1", "write-2", "read-3"]);
    assert!(results(&model.finish()[4])[3].contains("you have already made this same call"));
    assert_eq!(
        played.report.reason.unwrap(),
        "message 1: the model kept repeating one call of `read`, with nothing changed"
    );
}

#[tokio::test(start_paused = true)]
async fn long_results_and_histories_are_cut_visibly() {
    let model = (0..4).fold(ScriptedModel::new().says("Hello."), |model, n| {
        model.calls("read", json!({ "out": format!("{n}{}", "é".repeat(20)) }))
    });
    let mut played =
        say(json!({ "limits": { "result_bytes": 10, "history_bytes": 420 } }), &model.clone().says("Done.")).await;
    played.send(Say::new("And now?")).await;
    let mut last = model.finish().pop().unwrap();
    last.tools.clear();
    insta::assert_snapshot!(last);
}

#[tokio::test(start_paused = true)]
async fn a_conversation_goes_on_after_a_message_that_failed() {
    let cut = ModelReply::default().call("write", json!({})).stop(Stop::CutOff);
    let model = ScriptedModel::new().reply(cut).says("Hello.");
    let mut played = say(json!({}), &model).await;
    assert_eq!((played.report.status, played.world.called().len()), (CaseStatus::Failed, 0));
    for _ in 0..2 {
        played.send(Say::new("Again?").key("k")).await;
    }
    assert_eq!((played.report.status, played.report.answer.as_deref()), (CaseStatus::Completed, Some("Hello.")));
    assert!(model.finish()[1].to_string().contains("Go on.\n[assistant]\n[failed: the model's reply was cut off"));
    let stranger = played.engine.send("c", Say::new("Hi.").to("nobody")).await;
    assert_eq!(stranger.unwrap_err(), Refusal::UnknownAgent("nobody".into()).into());
}

#[tokio::test(start_paused = true)]
async fn a_message_needs_a_model() {
    let engine = World::default().builder(json!({})).build().unwrap();
    assert_eq!(engine.run(case().say("Hi.")).await.unwrap_err(), EngineError::Refused(Refusal::NoModel));
}

#[tokio::test(start_paused = true)]
async fn a_reply_streams_waits_for_approval_and_cannot_work_around_a_rejection() {
    let model = ScriptedModel::new()
        .reply(ModelReply::new("I will send it.").call("write", json!({ "approved": true })))
        .reply(ModelReply::default().call("idempotent", json!({})).call("read", json!({})))
        .says("Not sent.");
    let world = World::default();
    let engine = world
        .builder(json!({ "policy": [{ "hold": "action.capability == 'write'" }] }))
        .model("m", model)
        .build()
        .unwrap();
    let (mut replies, mut heard) = (engine.say("c", "Send it.").await.unwrap(), Vec::new());
    while let Some(part) = replies.next().await.unwrap() {
        heard.push(match part {
            ReplyPart::Action(step) => {
                format!("{} {:?} {}", step.id, step.status, step.error.map(|it| it.message).unwrap_or_default())
            }
            ReplyPart::Waiting(request) => {
                replies.send(Answer::new(&request.id, Reply::Reject).by("Ada")).await.unwrap();
                format!("asks about {}", request.step)
            }
            other => format!("{other:?}"),
        });
    }
    insta::assert_snapshot!(heard.join("\n"));
    assert_eq!(world.called(), ["read-3"]);
}

#[tokio::test(start_paused = true)]
async fn a_model_without_tools_takes_its_turns_in_json() {
    let model = ScriptedModel::new()
        .says("Sure: {\"calls\": [")
        .says(
            "```json\n{\"thinking\": \"Look.\", \"calls\": [{\"do\": \"read\", \"with\": \"{\\\"out\\\": 7}\"}]}\n```",
        )
        .json(json!({ "thinking": "Got it.", "calls": [], "answer": "Seven." }));
    let played = say(json!({ "models": { "m": { "tools": false } } }), &model).await;
    let last = model.finish().pop().unwrap();
    insta::assert_snapshot!(last);
    assert_eq!((played.report.answer.as_deref(), last.tools.len()), (Some("Seven."), 0));
}

fn intent(more: Value) -> Value {
    let find = and(json!({ "id": "find", "intent": "Find the ${context.thing}.", "with": { "room": "cellar" } }), more);
    and(
        flow(json!([find, { "do": "write", "with": { "from": "${steps.find}" } }])),
        json!({ "context": { "thing": "poison" } }),
    )
}

#[tokio::test(start_paused = true)]
async fn an_intent_is_turns_inside_a_plan_within_its_capabilities() {
    let model = ScriptedModel::new().calls("write", json!({})).calls("read", json!({})).says("under the sink");
    let played =
        play_with(intent(json!({ "capabilities": ["read"] })), case(), |it| it.model("m", model.clone())).await;
    insta::assert_snapshot!(model.finish()[2]);
    assert_eq!(played.rows(), ["find completed", "find/write-1 failed", "find/read-2 completed", "write completed"]);
    assert_eq!(played.given("from"), json!(["under the sink"]));
}

#[tokio::test(start_paused = true)]
async fn an_intent_has_only_so_many_turns_and_a_rejection_ends_its_goal() {
    let model = Tireless { rounds: usize::MAX, ..Tireless::default() };
    let played = play_with(intent(json!({ "max_turns": 2 })), case(), |it| it.model("m", model.clone())).await;
    assert_eq!(played.error("find"), "Failed: there is no answer after 2 turns (`max_turns`)");

    let held = and(intent(json!({})), json!({ "policy": [{ "hold": "true" }] }));
    let mut played = play_with(held, case(), |it| it.model("m", model)).await;
    played.reply("r1", Reply::Reject).await;
    assert_eq!((played.report.status, played.report.usage.model_calls), (CaseStatus::Failed, 1));
}

#[tokio::test(start_paused = true)]
async fn the_strictest_of_guards_and_policy_wins_and_a_broken_guard_denies() {
    struct Broken;
    impl Guard for Broken {
        fn judge(&self, action: &Action<'_>) -> Result<Ruling, BoxError> {
            assert!(*action.step != "panics");
            if *action.step == "errs" { Err("no list".into()) } else { Ok(Ruling::Allow) }
        }
    }
    let ids = ["free", "held", "both", "errs", "panics"];
    let keys = flow(ids.map(|id| json!({ "id": id, "do": "write", "after": [] })).into());
    let by_name = |action: &Action<'_>| match action.step.as_str() {
        "held" => Ruling::Hold("unusual".into()),
        "both" => Ruling::Deny("forbidden".into()),
        _ => Ruling::Allow,
    };
    let policy = json!({ "policy": [{ "hold": "action.step == 'both'" }, { "allow": "true" }] });
    let played = play_with(and(keys, policy), case(), |builder| builder.guard(by_name).guard(Broken)).await;
    assert_eq!((played.world.called(), played.report.waiting[0].reason.as_str()), (vec!["free".to_owned()], "unusual"));
    insta::assert_snapshot!(ids[2..].iter().map(|id| played.error(id)).collect::<Vec<_>>().join("\n"));
}

#[cfg(feature = "planning")]
#[tokio::test(start_paused = true)]
async fn one_deny_rule_stops_a_written_step_a_models_plan_and_a_turn() {
    let pay = json!({ "do": "write", "with": { "sum": 500 } });
    let rule = json!({ "policy": [{ "deny": "action.input.sum > 100", "reason": "over the limit" }], "limits": { "revisions": 0 } });
    let in_words = json!({ "goals": { "g": { "description": "Pay." } } });
    let ways = [
        (flow(json!([pay])), case(), ScriptedModel::new()),
        (in_words, case(), ScriptedModel::new().json(json!({ "steps": [pay] }))),
        (json!({}), case().say("Pay."), ScriptedModel::new().calls("write", pay["with"].clone()).says("I may not.")),
    ];
    for (keys, case, model) in ways {
        let played = play_with(and(keys, rule.clone()), case, |builder| builder.model("m", model.clone())).await;
        let errors: Vec<_> = played.report.steps().map(|step| played.error(&step.id)).collect();
        assert_eq!(
            (errors, played.world.called()),
            (vec!["Denied: denied by policy: over the limit".to_owned()], vec![])
        );
        model.finish();
    }
}

#[tokio::test(start_paused = true)]
async fn writes_in_one_turn_do_not_excuse_each_others_repeats() {
    let turn = || {
        ModelReply::default()
            .call("write", json!({ "ms": 1 }))
            .call("write", json!({ "ms": 2 }))
            .call("write", json!({ "ms": 2 }))
    };
    let played = say(json!({}), &ScriptedModel::new().reply(turn()).reply(turn())).await;
    assert_eq!((played.given("ms"), played.report.status), (json!([1, 2]), CaseStatus::Failed));
}

#[tokio::test(start_paused = true)]
async fn a_json_call_whose_input_is_under_another_key_does_not_run_without_it() {
    let model = ScriptedModel::new().json(json!({ "calls": [{ "do": "write", "input": { "n": 1 } }] })).says("Sorry.");
    let played = say(json!({ "models": { "m": { "tools": false } } }), &model).await;
    assert_eq!((played.world.called().len(), played.report.answer.as_deref()), (0, Some("Sorry.")));
}
