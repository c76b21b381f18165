//! Steps that need and give facts, whichever strategy plans them.

use std::sync::{Arc, Mutex};

use planwright_runtime::{
    AdaptationContext, CaseStatus, DagPlan, Decomposition, DecompositionRequest, DefaultGoalDecomposer, Event, Fact,
    Flow, PlanNode, Repeat,
};
use serde_json::{Value, json};

use crate::world::{Played, and, case, play_with};

/// Plays a case whose first goal gets these plans in turn, and gives the requests for all but the first.
async fn follow(keys: Value, plans: Vec<Vec<PlanNode>>) -> (Played, Vec<DecompositionRequest>) {
    let (plans, asked) = (Mutex::new(plans.into_iter()), Arc::new(Mutex::new(Vec::new())));
    let next = Arc::new(move || match plans.lock().unwrap().next() {
        Some(nodes) => Decomposition::from(DagPlan::from_nodes(nodes).unwrap()),
        None => Decomposition::NoPlan(Vec::new()),
    });
    let (first, record) = (Arc::clone(&next), Arc::clone(&asked));
    let revise = move |request: &DecompositionRequest, _: &AdaptationContext| {
        record.lock().unwrap().push(request.clone());
        next()
    };
    let planner = DefaultGoalDecomposer::new().strategy("given", move |_: &DecompositionRequest| first());
    let keys = and(json!({ "context": { "at": ["a"] }, "goals": { "g": { "strategy": "given" } } }), keys);
    let played = play_with(keys, case(), |builder| builder.decomposer(planner.reviser("given", revise))).await;
    let asked = asked.lock().unwrap().clone();
    (played, asked)
}

fn at(place: &str) -> Fact {
    Fact::new("at", [place])
}

fn drive(id: &str, from: &str, to: &str) -> PlanNode {
    PlanNode::leaf(id, "write").with("from", from).with("to", to).needs([at(from)]).gives([at(from).negated(), at(to)])
}

fn breaks(id: &str, ms: u64) -> PlanNode {
    PlanNode::leaf(id, "write").with("fails", true).with("ms", ms)
}

#[tokio::test(start_paused = true)]
async fn what_a_step_gives_is_stored_as_a_change_and_replayed() {
    let crowd: Vec<String> = (0..1000).map(|n| format!("bystander-{n}")).chain(["A".to_owned()]).collect();
    let noted = PlanNode::bookkeeping("note", "note").needs([at("b")]).gives([Fact::new("arrived", [""; 0])]);
    let plan = vec![drive("go", "a", "b"), noted.after(["go"])];
    let (played, _) = follow(json!({ "context": { "at": crowd } }), vec![plan]).await;

    insta::assert_snapshot!(played.trace().await);
    assert_eq!(played.world.called(), ["go"]);
    assert_eq!(played.report.context["at"].as_array().unwrap()[999..], ["bystander-999", "b"]);
    assert_eq!(played.report.context["arrived"], true);
    assert_eq!(played.engine.report("c").await.unwrap(), played.report);
    let mut history = played.engine.history("c").await.unwrap();
    while let Some(entry) = history.next().await.unwrap() {
        let has_the_list = json!(entry.event).to_string().contains("bystander");
        assert_eq!(has_the_list, matches!(entry.event, Event::CaseStarted { .. }));
    }
}

#[tokio::test(start_paused = true)]
async fn a_need_that_no_longer_holds_fails_the_step_by_name_and_the_plan_may_be_tried_again() {
    let towed = PlanNode::leaf("look", "read").with("out", json!(["pound"])).save("at");
    let steps = [drive("go", "a", "b"), PlanNode::bookkeeping("go", "note").needs([at("a")])];
    for step in steps {
        let plan = vec![towed.clone(), step.after(["look"])];
        let (played, asked) = follow(json!({}), vec![plan.clone(), plan]).await;
        assert_eq!(played.error("go"), "Failed: it needs `at(a)`, which is no longer so");
        assert_eq!(played.world.called(), ["look", "look"]);
        assert_eq!(asked[0].failures[0].error.unmet.as_deref(), Some(&at("a")));
    }
}

#[tokio::test(start_paused = true)]
async fn a_completed_step_is_reused_only_while_what_it_gave_stands() {
    let pay = |id| PlanNode::leaf(id, "write").with("pay", 5).gives([Fact::new("paid", ["toll"])]);
    let first = vec![
        pay("pay"),
        drive("there", "a", "b").after(["pay"]),
        drive("back", "b", "a").after(["there"]),
        breaks("fly", 1).after(["back"]),
    ];
    let second = vec![pay("pay-again"), drive("there-again", "a", "b").after(["pay-again"])];
    let (played, _) = follow(json!({}), vec![first, second]).await;
    assert_eq!(played.world.called(), ["pay", "there", "back", "fly", "there-again"]);
    assert_eq!((played.report.status, &played.report.context["at"]), (CaseStatus::Completed, &json!(["b"])));
}

#[tokio::test(start_paused = true)]
async fn a_revision_waits_for_the_running_steps_and_hears_of_all_that_failed() {
    let first = vec![
        breaks("early", 10),
        breaks("late", 20),
        drive("slow", "a", "b").with("ms", 50),
        PlanNode::leaf("queued", "write"),
        drive("next", "b", "c").after(["slow"]),
    ];
    let (played, asked) =
        follow(json!({ "limits": { "parallel": 3 } }), vec![first, vec![drive("on", "b", "d")]]).await;
    assert_eq!(played.world.called(), ["early", "late", "slow", "on"]);
    assert_eq!(asked[0].context.get("at"), Some(&json!(["b"])));
    assert_eq!(Vec::from_iter(asked[0].failures.iter().map(|failure| failure.step.as_str())), ["early", "late"]);
}

#[tokio::test(start_paused = true)]
async fn with_no_revision_the_other_branches_go_on() {
    let plan =
        vec![breaks("early", 10), drive("slow", "a", "b").with("ms", 50), drive("next", "b", "c").after(["slow"])];
    let (played, _) = follow(json!({}), vec![plan]).await;
    assert_eq!(played.rows(), ["early failed", "slow completed", "next completed"]);
}

#[tokio::test(start_paused = true)]
async fn a_look_after_each_step_waits_for_the_running_steps_too() {
    let plan = vec![
        PlanNode::leaf("quick", "write"),
        drive("slow", "a", "b").with("ms", 50),
        PlanNode::leaf("queued", "read"),
    ];
    let goals = json!({ "g": { "strategy": "given", "revise": "after_each_step" } });
    let (played, asked) = follow(json!({ "goals": goals, "limits": { "parallel": 2 } }), vec![plan]).await;
    assert_eq!(asked[0].context.get("at"), Some(&json!(["b"])));
    assert_eq!((played.report.status, played.started("queued")), (CaseStatus::Completed, 50));
}

#[tokio::test(start_paused = true)]
async fn a_step_that_the_policy_denies_is_known_by_its_input() {
    let policy = json!({ "policy": [{ "deny": "action.input.to == 'b'" }] });
    let (played, asked) = follow(policy, vec![vec![drive("go", "a", "b")]]).await;
    assert_eq!(*asked[0].failures[0].input, json!({ "from": "a", "to": "b" }));
    assert_eq!(played.report.context["at"], json!(["a"]));
}

#[tokio::test(start_paused = true)]
async fn a_loop_cannot_have_facts() {
    let mut flow = Flow::default();
    flow.repeat = Some(Repeat::until("true", 2));
    let (played, _) = follow(json!({}), vec![vec![drive("go", "a", "b").with_flow(flow)]]).await;
    assert!(played.report.reason.unwrap().contains("cannot have `needs` or `gives`"));
}
