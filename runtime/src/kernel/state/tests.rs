//! What `apply` keeps in order, on states that are built from events.

use planwright_common_spi::Suggestion;
use planwright_engine_api::{DagPlan, Definition, Expansion, Flow, Intent, PlanNode, Template, Timestamp};
use serde_json::{Value, json};

use super::{State, apply};
use crate::kernel::{Due, Event, ItemId, Vote};

const NOW: Timestamp = Timestamp::from_millis(1_000);

fn after(definition: Value, events: Value) -> State {
    let definition: Definition = serde_json::from_value(definition).unwrap();
    let mut state = State::new("c".into());
    let events: Vec<Event> = serde_json::from_value(events).unwrap();
    let started = Event::CaseStarted { definition: definition.into(), nonce: "n".into() };
    [started].iter().chain(&events).for_each(|event| apply(&mut state, event, NOW).unwrap());
    state
}

fn adopted(agent: &str, goal: &str) -> Value {
    json!({ "type": "goal_adopted", "agent": agent, "name": goal, "params": {} })
}

fn planned(item: usize, node: PlanNode) -> Value {
    let expansion = Expansion::from(DagPlan::from_nodes(vec![node]).unwrap());
    json!({ "type": "plan_adopted", "item": item, "expansion": expansion })
}

#[test]
fn an_undo_leaves_the_agenda_although_its_goals_urgency_has_changed() {
    let goals = json!({ "buy": { "demands": { "fe": 1 } }, "chat": {} });
    let agents = json!({ "ann": { "personality": { "te": 1 }, "goals": goals } });
    let mut flow = Flow::default();
    flow.undo = serde_json::from_value(json!({ "do": "pay" })).unwrap();
    let events = json!([
        adopted("ann", "buy"),
        adopted("ann", "chat"),
        planned(0, PlanNode::leaf("pay", "pay").with_flow(flow)),
        { "type": "goal_started", "item": 0 },
        { "type": "step_started", "item": 2, "input": {} },
        { "type": "step_completed", "item": 2, "output": null },
        { "type": "goal_failing", "item": 0, "reason": "", "abandoned": false },
        { "type": "undo_added", "item": 0, "undoes": 2 },
        { "type": "recalled", "item": 1, "recollection": { "personality": { "fe": 1 } } },
        { "type": "step_started", "item": 3, "input": {} },
    ]);
    let state = after(json!({ "name": "test", "capabilities": { "pay": {} }, "agents": agents }), events);
    assert_eq!(Vec::from_iter(state.due(NOW)), [Due::Unplanned(ItemId(1))]);
}

#[test]
fn the_steps_of_an_agent_that_ticks_are_not_counted_against_the_others() {
    let agents = json!({ "ann": { "ticks": true, "goals": { "g": {} } }, "bob": { "goals": { "g": {} } } });
    let step = || PlanNode::leaf("go", "go");
    let events = json!([adopted("ann", "g"), adopted("bob", "g"), planned(0, step()), planned(1, step())]);
    assert_eq!(after(json!({ "name": "test", "capabilities": { "go": {} }, "agents": agents }), events).steps, 1);
}

#[test]
fn a_person_who_must_approve_a_plan_of_intents_is_shown_their_words() {
    let intent = PlanNode::pursuit("find", Intent::new(Template::from("Find the poison.")));
    let plan = Suggestion::plan(None, Expansion::from(DagPlan::from_nodes(vec![intent]).unwrap()));
    let events = json!([
        adopted("default", "g"),
        { "type": "planning_requested", "item": 0 },
        { "type": "voted", "item": 0, "model": "m", "vote": Vote::For(plan) },
        { "type": "proposal_held", "item": 0, "request": "r1", "model": "m", "reason": "no quorum" },
    ]);
    let waiting = json!(after(json!({ "name": "test", "goals": { "g": {} } }), events).waiting());
    assert_eq!(waiting[0]["input"]["steps"][0]["with"], json!({ "intent": "Find the poison." }));
}
