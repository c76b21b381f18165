//! What is made of a reply.

use planwright_common_spi::{ModelReply, Stop, testing::ScriptedModel};
use planwright_planning::LlmDecompositionStrategy as Llm;
use serde_json::{Value, json};

use super::{answering, decompose, last_words, shop};

async fn read(reply: Value) -> String {
    decompose(Llm::default(), shop(json!({ "limits": { "repairs": 0 } })), ScriptedModel::new().json(reply)).await.0
}

#[tokio::test]
async fn the_form_is_read_leniently() {
    for (steps, expected) in [
        (
            json!([{ "do": "tell-all", "with": null }, { "id": "", "do": "tell-all", "with": "", "after": null }]),
            "tell-all=tell-all{}[] tell-all-2=tell-all{}[tell-all]",
        ),
        (
            json!([{ "do": "tell-all", "with": [] }, { "id": "tell-all", "do": "tell-all", "after": [] }]),
            "tell-all-2=tell-all{}[] tell-all=tell-all{}[]",
        ),
        (
            json!([{ "id": 1, "do": "tell-all" }, { "id": 2, "do": "tell-all", "with": { "v": "${steps.1}" }, "after": 1 }]),
            r#"1=tell-all{}[] 2=tell-all{"v":"${steps[\"1\"]}"}[1]"#,
        ),
        (
            json!([{ "do": "find", "with": r#"{"who": "${context.customer}", "state": null}"# }]),
            r#"find=find{"who":"${context.customer}"}[]"#,
        ),
        (
            json!([{ "do": "tell-all" }, { "id": "b", "do": "tell-all", "with": { "v": ["${steps.tell-all.x[0]} $${steps.tell-all}"] } }]),
            r#"tell-all=tell-all{}[] b=tell-all{"v":["${steps[\"tell-all\"].x[0]} $${steps.tell-all}"]}[tell-all]"#,
        ),
        (
            json!([{ "id": "a.b", "do": "tell-all" }, { "do": "pay", "with": { "sum": "${steps.a.b.c}" }, "after": [] }]),
            r#"a.b=tell-all{}[] pay=pay{"sum":"${steps[\"a.b\"].c}"}[]"#,
        ),
        (
            json!([{ "do": "tell-all", "with": { "v": "${context.receipt.number}", "w": null } }]),
            r#"tell-all=tell-all{"v":"${context.receipt.number}","w":null}[]"#,
        ),
    ] {
        assert_eq!(read(json!({ "steps": steps })).await, expected);
        assert_eq!(read(steps).await, expected);
    }
}

#[tokio::test]
async fn a_step_may_run_for_each_item() {
    let find = json!({ "id": "a-b", "do": "find", "with": { "who": "Ada" } });
    for (list, sum, expected) in [
        (json!("${steps.a-b.items}"), json!("${item.price}"), r#"*"${steps[\"a-b\"].items}""#),
        (json!([1, "${steps.a-b.total}"]), json!("${item}"), r#"*[1,"${steps[\"a-b\"].total}"]"#),
        (json!(r#"[{"n": 1}]"#), json!("${item.n}"), r#"*[{"n":1}]"#),
        (json!([]), json!("${item}"), "*[]"),
        (json!([]), json!(1), ""),
        (json!("null"), json!(1), ""),
        (json!(""), json!(1), ""),
    ] {
        let plan = read(json!([find, { "do": "pay", "for_each": list, "with": { "sum": sum } }])).await;
        assert!(plan.ends_with(&format!(r#"pay=pay{{"sum":{sum}}}[a-b]{expected}"#)), "{plan}");
    }
}

#[tokio::test]
async fn each_defect_of_a_loop_is_one_problem() {
    let each = |list: Value, v: &str| json!({ "do": "tell-all", "for_each": list, "with": { "v": v } });
    let defective = json!([
        { "id": "a", "do": "find", "with": { "who": "Ada" } },
        each(json!(null), "${item}"),
        each(json!([1, 2]), "the same"),
        each(json!("every order"), "${item}"),
        each(json!({ "n": "${steps.a.total}" }), "${item}"),
        each(json!("all of ${steps.a.items}"), "${item}"),
        each(json!("${context.customer}"), "${item}"),
        each(json!("${steps.a.total}"), "${item}"),
        each(json!("${steps.a.items.filter(i, i > 1)}"), "${item}"),
        each(json!("${item.parts}"), "${item}"),
        each(json!([1]), "${item + 1}"),
        each(json!([{ "n": 1 }, { "m": 2 }]), "${item.n}"),
        { "id": "all", "do": "find", "for_each": ["Ada"], "with": { "who": "${item}" } },
        { "do": "pay", "with": { "sum": "${steps.all.total}" } },
    ]);
    let (_, asked) =
        decompose(Llm::default(), shop(json!({})), answering([defective, json!([{ "do": "tell-all" }])])).await;
    insta::assert_snapshot!(last_words(&asked[1]));
}

#[tokio::test]
async fn a_capability_may_be_called_by_its_name_as_a_tool() {
    let goals = json!({ "g": { "description": "Look.", "capabilities": ["git.log"] } });
    let request = shop(json!({ "capabilities": { "git.log": {}, "git.push": {} }, "tasks": {}, "goals": goals }));
    let model = answering([json!([{ "do": "git_push" }]), json!([{ "id": "a", "do": "git_log" }])]);
    let (plan, asked) = decompose(Llm::default(), request, model).await;
    assert!(last_words(&asked[1]).contains("`git_push` may not be used for this goal"));
    assert_eq!(plan, "a=git.log{}[]");
}

#[tokio::test]
async fn a_binding_wins() {
    let plan = read(json!([{ "do": "pay", "with": { "sum": 5, "account": "${1 + 1}" } }])).await;
    assert_eq!(plan, r#"pay=pay{"sum":5}[]"#);
}

#[tokio::test]
async fn every_problem_goes_back_at_once() {
    let defective = json!({ "parallel": true, "steps": [
        { "id": "a", "do": "fnid", "save": "paid" },
        { "id": "b", "do": "audit", "with": "who=Ada" },
        { "id": "c", "do": "erase", "after": ["nowhere"] },
        { "id": "d", "do": "find", "with": { "state": "lost" }, "after": [{}] },
        { "id": "e", "do": "pay", "with": { "sum": "${steps.d.items}" } },
        { "id": "e", "do": "tell-all", "with": {
            "sum": "${steps.d.total * 2}", "all": "${context}", "own": "${input.x}", "open": "${steps.d",
            "fact": "${context.client}", "param": "${params.x}", "step": "${steps.no-such.x}", "field": "${steps.d.totl}",
        } },
        "pay",
        { "id": ["f"], "after": ["g"] },
        { "id": "g", "do": "tell-all" },
    ] });
    let model = ScriptedModel::new().json(defective).json(json!({ "steps": [{ "do": "tell-all" }] }));

    let (plan, asked) = decompose(Llm::default(), shop(json!({})), model).await;

    assert_eq!(plan, "tell-all=tell-all{}[]");
    assert!(!last_words(&asked[1]).contains("intent"), "the checker's words for an author reached the model");
    insta::assert_snapshot!(last_words(&asked[1]));
}

#[tokio::test]
async fn a_model_cannot_make_facts_so() {
    let refused = read(json!({ "steps": [{ "do": "tell-all", "gives": [{ "key": "paid" }] }] })).await;
    assert!(refused.contains("a step may not have `gives`"), "{refused}");
}

#[tokio::test]
async fn a_reply_that_is_no_plan_is_refused() {
    let deep = (0..110).fold(json!(1), |inner, _| json!([inner]));
    for (reply, why) in [
        (json!({ "steps": [] }), "the plan has no steps"),
        (json!({ "do": "tell-all" }), "with a list of steps"),
        (json!("tell-all"), "with a list of steps"),
        (json!([{ "do": "tell-all", "with": { "v": deep } }]), "nests too deep"),
        (json!([{ "id": "a/b", "do": "tell-all" }]), "cannot be a name"),
    ] {
        let outcome = read(reply).await;
        assert!(outcome.starts_with("no plan") && outcome.contains(why), "{outcome}");
    }
}

#[tokio::test]
async fn a_plan_may_have_only_so_many_steps() {
    let model = answering([3, 2].map(|count| json!(vec![json!({ "do": "tell-all" }); count])));
    let (_, asked) = decompose(Llm::default().max_steps(2), shop(json!({})), model).await;
    assert!(last_words(&asked[1]).contains("the plan has 3 steps, and may have 2"));
}

#[tokio::test]
async fn repairs_end_and_a_cut_off_reply_is_never_read() {
    let cut = ModelReply::new(r#"{"steps": [{"do": "tell-all"}]}"#).stop(Stop::CutOff);
    let model = ScriptedModel::new().reply(cut).says("No idea.");
    let (outcome, _) = decompose(Llm::default(), shop(json!({ "limits": { "repairs": 1 } })), model).await;
    assert_eq!(outcome, "no plan: the model's reply is defective, on try 2 of 2: the reply holds no JSON");
}
