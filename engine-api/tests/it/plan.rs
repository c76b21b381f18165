use planwright_engine_api::{DagPlan, Definition, Likeness, PlanNode, Step};
use serde_json::{Value, json};

fn node(id: &str, after: &[&str]) -> PlanNode {
    PlanNode::leaf(id, "work").after(after.iter().copied())
}

#[test]
fn a_plan_is_linear_only_if_it_has_one_order() {
    let linear = |nodes| matches!(DagPlan::from_nodes(nodes).unwrap(), DagPlan::Linear(_));
    assert!(linear(vec![node("a", &[])]));
    assert!(linear(vec![node("c", &["a", "b"]), node("b", &["a"]), node("a", &[])]));
    assert!(linear(vec![node("a", &[]), node("b", &[]).with("v", "${steps.a}")]));
    assert!(!linear(vec![node("a", &[]), node("b", &[])]));
}

#[test]
fn precedence_follows_edges_and_not_written_order() {
    let plan = vec![node("end", &["left"]), node("start", &[]), node("left", &["start"]), node("right", &["start"])];
    let plan = DagPlan::from_nodes(plan).unwrap();
    let pairs = (0..4).flat_map(|a| (0..4).map(move |b| (a, b))).filter(|&(a, b)| plan.precedes(a, b));
    assert_eq!(pairs.collect::<Vec<_>>(), [(1, 0), (1, 2), (1, 3), (2, 0)]);
}

#[test]
fn every_defect_is_named() {
    let nodes = vec![
        node("a", &["ghost"]),
        node("a", &[]),
        node("hen", &["egg"]),
        node("chick", &["hen"]),
        node("egg", &["chick"]),
        node("self", &[]).with("v", "${steps.self}"),
    ];
    insta::assert_snapshot!(DagPlan::from_nodes(nodes).unwrap_err().to_string().replace("; ", "\n"));
    assert_eq!(DagPlan::from_nodes(Vec::new()).unwrap_err().to_string(), "a plan needs at least one step");
}

#[test]
fn serde_goes_through_the_same_door() {
    let plan = DagPlan::from_nodes(vec![node("a", &[]), node("b", &["a"]).save("b")]).unwrap();
    let mut stored = json!(plan);
    assert_eq!(serde_json::from_value::<DagPlan>(stored.clone()).unwrap(), plan);
    stored[0]["after"] = json!(["b"]);
    assert!(serde_json::from_value::<DagPlan>(stored).unwrap_err().to_string().contains("wait for each other"));
    assert!(serde_json::from_value::<DagPlan>(json!([])).is_err());
}

#[test]
fn written_steps_get_their_default_ids_and_order() {
    let steps = [Step::new("a"), Step::new("b").id("a-2"), Step::new("a"), Step::new("a").at_once()];
    let nodes = PlanNode::from_steps(&steps, &Definition::new("d"));
    let rows: Vec<String> = nodes.iter().map(|node| format!("{} {:?}", node.id, node.after)).collect();
    assert_eq!(rows, ["a []", "a-2 [\"a\"]", "a-3 [\"a-2\"]", "a-4 []"]);
}

#[test]
fn a_long_chain_written_backwards_needs_no_deep_stack() {
    let link = |n: usize| node(&n.to_string(), &[&(n + 1).to_string()]);
    let plan = DagPlan::from_nodes((0..50_000).map(link).chain([node("50000", &[])]).collect()).unwrap();
    assert_eq!((plan.order()[0], matches!(plan, DagPlan::Linear(_))), (50_000, true));
}

fn plan(steps: Value) -> DagPlan {
    let steps: Vec<Step> = serde_json::from_value(steps).unwrap();
    DagPlan::from_nodes(PlanNode::from_steps(&steps, &Definition::new("d"))).unwrap()
}

#[test]
fn a_step_is_optional_if_all_that_it_leads_to_is_a_join_with_another_way() {
    let step = |id, after: &[&str]| json!({ "do": id, "after": after });
    let any = |after: &[&str]| json!({ "do": "join", "after": after, "join": "any" });
    let uses_c = json!({ "do": "join", "after": ["a", "b"], "join": "any", "with": { "v": "${steps.c}" } });
    for (steps, expected) in [
        (json!([step("a", &[]), step("b", &[]), step("all", &["a", "b"])]), ""),
        (json!([step("a", &[]), any(&["a"])]), ""),
        (json!([step("a", &[]), step("b", &["a"]), step("c", &[]), any(&["b", "c"])]), "a b c"),
        (json!([step("root", &[]), step("a", &["root"]), step("b", &["root"]), any(&["a", "b"])]), "a b"),
        (json!([step("a", &[]), step("b", &[]), any(&["a", "b"]), step("also", &["a"])]), "b"),
        (json!([step("a", &[]), step("b", &[]), step("c", &[]), uses_c]), "a b"),
    ] {
        let plan = plan(steps);
        let optional = plan.nodes().iter().enumerate().filter(|(position, _)| plan.is_optional(*position));
        assert_eq!(optional.map(|(_, node)| node.id.as_str()).collect::<Vec<_>>().join(" "), expected);
    }
}

#[test]
fn plans_are_alike_if_they_would_do_the_same() {
    let steps = json!([
        { "id": "a", "do": "find", "with": { "n": 1, "who": "Ada" } },
        { "id": "b", "do": "pay", "for_each": "${steps.a.bills}", "with": { "sum": "${item}" } },
        { "id": "c", "do": "tell" },
    ]);
    let reworded = json!([
        { "id": "z", "do": "tell", "after": ["x", "y"] },
        { "id": "y", "do": "pay", "for_each": "${ steps['x'].bills }", "with": { "sum": "${item}" }, "after": [] },
        { "id": "x", "do": "find", "with": { "who": "Ada", "n": 1.0 }, "after": [] },
    ]);
    let whole = Likeness::of(&plan(steps.clone()));
    assert_eq!(Likeness::of(&plan(reworded)), whole);
    for (step, key, value) in [
        (0, "with", json!({ "n": "1", "who": "Ada" })),
        (1, "for_each", json!("${steps.a.debts}")),
        (2, "do", json!("shout")),
        (2, "after", json!(["a"])),
        (2, "when", json!("context.loud")),
        (2, "save", json!("told")),
    ] {
        let mut changed = steps.clone();
        changed[step][key] = value;
        assert_ne!(Likeness::of(&plan(changed)), whole, "{key}");
    }

    let repeated = |max| Likeness::of(&plan(json!([{ "do": "pay", "repeat": { "until": "output", "max": max } }])));
    let pursued = |turns| Likeness::of(&plan(json!([{ "intent": "Pay.", "max_turns": turns }])));
    assert!(repeated(1) != repeated(2) && pursued(1) != pursued(2), "to raise a bound is to mend a plan");

    let rest = json!([{ "do": "pay", "for_each": "${steps.a.bills}", "with": { "sum": "${item}" } }, { "do": "tell" }]);
    assert_eq!(Likeness::of_part(&plan(steps), |position| position > 0), Likeness::of(&plan(rest)));
}
