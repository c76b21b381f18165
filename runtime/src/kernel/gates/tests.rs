//! Each gate alone, on states that are built from events.

use planwright_common_spi::{Decomposition, WorkError};
use planwright_engine_api::{DagPlan, Definition, ErrorKind, Expansion, PlanNode, Reflection, Timestamp};
use serde_json::json;

use super::{decide::decide as decide_with, *};
use crate::kernel::{Due, Moment, Outcome, Payload, apply};

const NOW: Moment = Moment { at: Timestamp::from_millis(1_000), entropy: 0 };
const GOAL: ItemId = ItemId(0);
const STEP: ItemId = ItemId(1);

fn with(mut state: State, events: impl IntoIterator<Item = Event>) -> State {
    events.into_iter().for_each(|event| apply(&mut state, &event, NOW.at).unwrap());
    state
}

fn plan(capability: &str) -> Expansion {
    DagPlan::from_nodes(vec![PlanNode::leaf("step", capability).with("sum", "${context.sum}")]).unwrap().into()
}

/// A goal that has asked for a plan. `pay` has the keys of its one capability, and `rest` those of the definition.
fn asking(pay: Value, mut rest: Value) -> State {
    rest["name"] = json!("test");
    rest["capabilities"] = json!({ "pay": pay, "other": {} });
    rest["goals"] = json!({ "g": { "description": "Pay.", "capabilities": ["pay"] } });
    let definition: Definition = serde_json::from_value(rest).unwrap();
    let events = [
        Event::CaseStarted { definition: definition.into(), nonce: "n".into() },
        Event::GoalAdopted { agent: "default".into(), name: "g".into(), params: json!({}).into() },
        Event::PlanningRequested { item: GOAL, cause: None },
    ];
    with(State::new("c".into()), events)
}

fn ready(pay: Value, rest: Value) -> State {
    let adopted = Event::PlanAdopted {
        item: GOAL,
        strategy: None,
        passed_over: vec![],
        revision: None,
        writes: vec![],
        expansion: plan("pay").into(),
    };
    with(asking(pay, rest), [adopted, Event::GoalStarted { item: GOAL }])
}

fn running(pay: Value) -> State {
    with(ready(pay, json!({})), [Event::StepStarted { item: STEP, input: Some(json!({}).into()) }])
}

fn step() -> Question {
    Question { item: STEP, topic: Topic::Step }
}

fn planning(cause: Option<AdaptationCause>, heard: Option<Heard>) -> Question {
    Question { item: GOAL, topic: Topic::Next { cause: cause.map(Box::new), heard } }
}

fn decide(state: &State, question: &Question, proposal: Proposal) -> Verdict {
    decide_with(state, question, proposal, &Gates::default(), NOW.at)
}

fn suggest(capability: &str) -> Suggestion {
    Suggestion::plan(None, plan(capability))
}

/// A goal whose plan the models `a`, `b` and `c` vote on.
fn polling(mut consensus: Value) -> State {
    consensus["models"] = json!(["a", "b", "c"]);
    asking(json!({}), json!({ "models": { "a": {}, "b": {}, "c": {} }, "consensus": consensus }))
}

fn act(sum: impl Into<Value>) -> Proposal {
    Proposal::Act { input: json!({ "sum": sum.into() }).into() }
}

fn adopt(capability: &str) -> Proposal {
    Proposal::Heed(suggest(capability))
}

mod perceiving {
    use super::*;

    fn result(state: &State, attempt: u32, outcome: Outcome) -> Value {
        match perceive(state, Payload::Worked { item: STEP, attempt, outcome }, NOW, 0) {
            Perception::Facts(events) => json!(events[0]),
            other => json!({ "type": format!("{other:?}") }),
        }
    }

    fn done() -> Outcome {
        Outcome::Done(json!(7).into())
    }

    #[test]
    fn a_result_updates_the_facts() {
        let state = running(json!({ "save": "paid", "effects": { "twice": "${output * 2}" } }));
        let expected =
            json!({ "type": "step_completed", "item": 1, "output": 7, "effects": { "twice": 14 }, "save": "paid" });
        assert_eq!(result(&state, 1, done()), expected);
    }

    #[test]
    fn results_of_older_attempts_and_of_ended_steps_are_stale() {
        let retried = Event::RetryScheduled {
            item: STEP,
            until: NOW.at,
            reason: String::new(),
            counted: true,
            unsure: false,
            reroute: false,
        };
        let second = with(running(json!({})), [retried, Event::StepStarted { item: STEP, input: None }]);
        assert_eq!(result(&second, 1, done())["type"], "Stale");
        let ended = with(second, [Event::StepCancelled { item: STEP }]);
        assert_eq!(result(&ended, 2, done())["type"], "Stale");
    }

    #[test]
    fn a_late_result_settles_a_doubt() {
        let doubt = Event::StepInDoubt { item: STEP, request: "r1".into(), reason: String::new() };
        assert_eq!(result(&with(running(json!({})), [doubt]), 1, done())["type"], "step_completed");
    }

    #[test]
    fn a_call_to_a_model_is_heard_of_once() {
        let call = |fallback: Option<&str>| ModelCall::new("a".into(), 0, fallback.map(Into::into));
        let answer = |call| Payload::Answered { item: GOAL, base: 0, call, reply: Ok(Arc::default()) };
        let is_stale = |state: &State, payload| perceive(state, payload, NOW, 0) == Perception::Stale;

        let out = with(asking(json!({}), json!({})), [Event::ModelAsked { item: GOAL, call: call(Some("b")) }]);
        assert!(is_stale(&out, answer(call(None))) && !is_stale(&out, answer(call(Some("b")))));
        let reply = Event::ModelAnswered { item: GOAL, call: call(Some("b")), reply: Arc::default(), cost: None };
        let answered = with(out, [reply]);
        assert!(is_stale(&answered, answer(call(Some("b")))));
        assert!(is_stale(&answered, Payload::Asking { item: GOAL, base: 0, call: call(None) }));
    }

    #[test]
    fn only_what_is_safe_to_repeat_is_retried() {
        let error = |make: fn(String) -> WorkError| Outcome::Error(make(String::new()));
        for (outcome, write, read) in [
            (error(WorkError::Failed), "step_failed", "step_failed"),
            (error(WorkError::try_again), "retry_scheduled", "retry_scheduled"),
            (error(WorkError::Unknown), "step_in_doubt", "retry_scheduled"),
            (Outcome::TimedOut(None), "step_in_doubt", "retry_scheduled"),
            (Outcome::Interrupted, "step_in_doubt", "retry_scheduled"),
            (Outcome::NotStarted, "retry_scheduled", "retry_scheduled"),
        ] {
            assert_eq!(result(&running(json!({})), 1, outcome.clone())["type"], write, "{outcome:?}");
            assert_eq!(result(&running(json!({ "risk": "read" })), 1, outcome.clone())["type"], read, "{outcome:?}");
        }
    }

    #[test]
    fn a_plan_for_another_version_of_the_task_is_stale() {
        let state = asking(json!({}), json!({}));
        let answer = |base| {
            perceive(
                &state,
                Payload::Planned { item: GOAL, base, voter: None, answer: Decomposition::AlreadySatisfied.into() },
                NOW,
                0,
            )
        };
        assert!(matches!(answer(0), Perception::Question(_)));
        assert_eq!(answer(1), Perception::Stale);
    }

    #[test]
    fn what_is_not_due_is_stale() {
        let due = |state: &State, item| perceive(state, Payload::Due(Due::Ready(item)), NOW, 0);
        assert_eq!(due(&ready(json!({}), json!({})), STEP), Perception::Question(step()));
        assert_eq!(due(&running(json!({})), STEP), Perception::Stale);
        assert_eq!(due(&running(json!({})), ItemId(99)), Perception::Stale);
    }
}

mod proposing {
    use super::*;

    #[test]
    fn a_ready_step_proposes_itself_with_its_own_input_over_the_binding() {
        let state = ready(json!({ "with": { "sum": 0, "to": "bank" } }), json!({ "context": { "sum": 5 } }));
        assert_eq!(
            neuro(&state, &step()),
            Ok(Proposals::One(Proposal::Act { input: json!({ "sum": 5, "to": "bank" }).into() }))
        );
    }

    #[test]
    fn a_missing_value_is_named() {
        assert_eq!(neuro(&ready(json!({}), json!({})), &step()), Err(StepError::failed("`context.sum` is missing")));
    }

    #[test]
    fn a_planner_is_asked_and_its_plans_are_the_proposals() {
        let state = asking(json!({}), json!({}));
        let propose = |vote: Option<Vote>| {
            neuro(&state, &planning(None, vote.map(|vote| Heard { voter: None, vote, passed_over: vec![] })))
        };
        assert_eq!(propose(None), Ok(Proposals::One(Proposal::Consult)));
        assert_eq!(propose(Some(Vote::For(suggest("pay")))), Ok(Proposals::One(adopt("pay"))));
        assert_eq!(propose(Some(Vote::Void("lost".into()))), Err(StepError::failed("lost")));
    }

    #[test]
    fn an_invalid_proposal_gets_no_vote() {
        let heard = Heard { voter: Some("b".into()), vote: Vote::For(suggest("invented")), passed_over: vec![] };
        let Ok(Proposals::Poll(votes)) = neuro(&polling(json!({})), &planning(None, Some(heard))) else { panic!() };
        assert!(matches!(votes.as_slice(), [(_, Vote::Void(why))] if why.contains("`invented`")));
    }
}

mod agreeing {
    use super::*;

    /// `votes` are those of `a`, `b` and `c` in turn; an empty one is void.
    fn count(settings: Value, votes: &[&str]) -> Result<Proposal, StepError> {
        let vote = |capability: &&str| match *capability {
            "" => Vote::Void("no reply".into()),
            capability => Vote::For(suggest(capability)),
        };
        let votes = ["a", "b", "c"].map(ModelName::from).into_iter().zip(votes.iter().map(vote)).collect();
        consensus(&polling(settings), &planning(None, None), Proposals::Poll(votes), None)
    }

    #[test]
    fn one_proposal_passes_straight_through() {
        assert_eq!(consensus(&polling(json!({})), &planning(None, None), Proposals::One(act(1)), None), Ok(act(1)));
    }

    #[test]
    fn a_proposal_is_taken_as_soon_as_it_has_its_quorum() {
        assert_eq!(count(json!({}), &["pay"]), Ok(Proposal::Await));
        assert_eq!(count(json!({ "quorum": 1 }), &["pay"]), Ok(adopt("pay")));
        assert_eq!(count(json!({}), &["pay", "pay"]), Ok(adopt("pay")));
        assert_eq!(count(json!({}), &["other", "pay", "pay"]), Ok(adopt("pay")));
        assert_eq!(count(json!({ "quorum": 3 }), &["pay", "pay"]), Ok(Proposal::Await));
    }

    #[test]
    fn without_a_quorum_otherwise_applies_and_a_tie_goes_to_the_first() {
        let split = ["", "other", "pay"];
        let reason = "no consensus: at most 1 of 3 models agree, and the quorum is 2; `a` has no vote: no reply";
        assert_eq!(count(json!({}), &split), Err(StepError::failed(reason)));
        assert_eq!(count(json!({ "otherwise": "best" }), &split), Ok(adopt("other")));
        let referred = Proposal::Refer { model: "b".into(), reason: reason.into() };
        assert_eq!(count(json!({ "otherwise": "hold" }), &split), Ok(referred));
        assert!(count(json!({ "otherwise": "best" }), &["", "", ""]).is_err());
    }
}

mod deciding {
    use super::*;

    fn told(verdict: Verdict) -> String {
        match verdict {
            Verdict::Allow(_) => "allow".to_owned(),
            Verdict::Hold(_, policy::Hold { reason, expires, .. }) => {
                format!("hold {:?}: {reason}", expires.map(|it| it.to_string()))
            }
            Verdict::Amend(events) => format!("{events:?}"),
            Verdict::Deny(error) => format!("{:?}: {error}", error.kind),
        }
    }

    #[test]
    fn an_action_passes_schema_precondition_and_policy() {
        let (big, broken) = ("action.input.sum > 100", "action.input.absent");
        let irreversible = json!({ "risk": "irreversible" });
        let cases = [
            (json!({}), json!([{ "deny": "action.input.sum > 1000" }])),
            (json!({ "input": { "properties": { "sum": { "maximum": 9 } } } }), json!([])),
            (json!({ "requires": "input.sum < 9" }), json!([])),
            (json!({ "requires": "context.open" }), json!([])),
            (json!({}), json!([{ "hold": big }, { "deny": big, "reason": "too much" }, { "allow": big }])),
            (
                json!({}),
                json!([{ "hold": big, "expires": "2h" }, { "hold": "true", "reason": "always", "expires": "1h" }, { "allow": big }]),
            ),
            (json!({}), json!([{ "deny": broken }])),
            (json!({}), json!([{ "hold": broken }])),
            (irreversible.clone(), json!([])),
            (irreversible.clone(), json!([{ "allow": broken }])),
            (
                irreversible,
                json!([{ "allow": "action.risk == 'irreversible' && action.goal + action.step + action.agent == 'gstepdefault'" }]),
            ),
        ];
        let verdicts =
            cases.map(|(pay, policy)| told(decide(&ready(pay, json!({ "policy": policy })), &step(), act(500))));
        insta::assert_snapshot!(verdicts.join("\n"));
    }

    #[test]
    fn an_approval_lifts_a_hold_and_not_a_denial() {
        let approved = |policy| {
            let held = Event::StepHeld {
                item: STEP,
                request: "r1".into(),
                input: json!({}).into(),
                reason: String::new(),
                expires: None,
                quorums: Vec::new(),
            };
            let reply = crate::kernel::ReplyKind::Approve;
            let answered = Event::RequestAnswered { item: STEP, request: "r1".into(), reply, by: None, reason: None };
            decide(&with(ready(json!({}), json!({ "policy": [policy] })), [held, answered]), &step(), act(1))
        };
        assert_eq!(approved(json!({ "hold": "true" })), Verdict::Allow(act(1)));
        assert!(matches!(approved(json!({ "deny": "true" })), Verdict::Deny(error) if error.kind == ErrorKind::Denied));
    }

    #[test]
    fn a_plan_is_checked_whoever_proposed_it() {
        let verdict =
            |capability| told(decide(&asking(json!({}), json!({})), &planning(None, None), adopt(capability)));
        assert_eq!(verdict("pay"), "allow");
        assert!(verdict("other").contains("may not use `other`"));
        assert!(verdict("invented").contains("no capability or task `invented`"));
    }

    #[test]
    fn revisions_are_budgeted_and_first_plans_are_not() {
        let state = asking(json!({}), json!({ "limits": { "revisions": 0 } }));
        let cause = AdaptationCause::Reflection(Reflection::new(["No."]));
        assert_eq!(told(decide(&state, &planning(None, None), Proposal::Consult)), "allow");
        assert!(told(decide(&state, &planning(Some(cause), None), Proposal::Consult)).contains("limits.revisions"));
    }
}

mod dispatching {
    use planwright_engine_api::CompoundTask;

    use super::*;

    #[test]
    fn each_verdict_on_an_action_is_recorded() {
        let state = ready(json!({}), json!({}));
        let held =
            Verdict::Hold(json!({}).into(), policy::Hold { expires: "1s".parse().ok(), ..policy::Hold::new("why") });
        let verdicts = [Verdict::Allow(act(1)), held, Verdict::Deny(StepError::failed("no"))];
        insta::assert_snapshot!(
            verdicts.map(|verdict| json!(dispatch(&state, &step(), verdict, NOW.at)).to_string()).join("\n")
        );
    }

    #[test]
    fn a_tree_is_recorded_as_one_flat_event_for_each_task() {
        let task = |id: &str, inner: Expansion| PlanNode::compound(id, CompoundTask::inline(id, []).expanded(inner));
        let inner = DagPlan::from_nodes(vec![task("deep", plan("pay"))]).unwrap();
        let tree = DagPlan::from_nodes(vec![task("left", inner.into()), task("right", plan("pay"))]).unwrap();
        let state = asking(json!({}), json!({}));
        let verdict = Verdict::Allow(Proposal::Heed(Suggestion::plan(None, Expansion::from(tree))));

        let events = dispatch(&state, &planning(None, None), verdict, NOW.at);

        assert_eq!(json!(events[0])["writes"], json!(["pay"]));
        assert_eq!(json!(events).to_string().matches("expansion").count(), events.len());
        let ids: Vec<_> = with(state, events).report().goals[0].steps.iter().map(|step| step.id.clone()).collect();
        assert_eq!(ids, ["left", "left/deep", "left/deep/step", "right", "right/step"]);
    }
}
