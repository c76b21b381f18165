//! Which facts and params may differ.

use planwright_engine_api::{Note, Timestamp};
use serde_json::{Value, json};

use super::{check, precedent, recall, request};

/// The one goal, with these facts.
fn on(context: Value) -> Value {
    json!({ "description": "Resolve the ticket", "context": context })
}

fn find(what: impl Into<Value>) -> Value {
    json!({ "find": { "what": what.into() } })
}

#[tokio::test]
async fn a_fact_may_differ_if_the_plan_passes_it_on_or_it_only_identifies() {
    let rows = [
        (json!({ "total": 80 }), find("${context.total}"), json!({ "total": 95.5 })),
        (json!({ "topic": "tidal power" }), find("${context.topic}"), json!({ "topic": "wind" })),
        (json!({ "gift": true }), find("${context.gift}"), json!({ "gift": false })),
        (json!({ "home": { "city": "Oslo" } }), find("${context.home}"), json!({ "home": { "city": "Rome" } })),
        (json!({ "skus": ["a", "b"] }), find("${context.skus}"), json!({ "skus": ["c"] })),
        (json!({ "contact": "ada" }), json!({ "notify": {} }), json!({ "contact": "bob" })),
        (json!({ "weight": 2 }), json!({ "weigh": {} }), json!({ "weight": 30 })),
        (json!({ "ticket_id": 41 }), find("it"), json!({ "ticket_id": 42 })),
        (json!({ "ticket": { "id": "T-1" } }), find("it"), json!({ "ticket": { "id": "T-2" } })),
        (json!({ "customerName": "Ada" }), find("it"), json!({ "customerName": "Bob" })),
        (json!({ "customer": "Ada", "now": 1000 }), find("it"), json!({ "customer": "Bob", "now": 2000 })),
        (json!({}), find("it"), json!({ "trace_id": "f00" })),
        (json!({ "total": 80 }), find("it"), json!({ "total": 80.0 })),
    ];
    check(rows.map(|(then, plan, now)| json!([on(then), plan, on(now), plan])).into()).await;
}

#[tokio::test]
async fn any_other_fact_may_be_why_the_plan_was_chosen() {
    let user = |key: &str, value: Value| json!({ "user": { "id": 7, key: value } });
    let rows = [
        (json!({ "total": 80 }), find("it"), json!({ "total": 8000 })),
        (json!({ "vip": true }), find(true), json!({ "vip": false })),
        (json!({ "error_code": "E4" }), find("it"), json!({ "error_code": "E5" })),
        (json!({ "status_id": 2 }), find("it"), json!({ "status_id": 3 })),
        (json!({ "account": "open" }), find("it"), json!({ "account": "frozen" })),
        (json!({}), find("it"), json!({ "fraud": true })),
        (json!({ "order_id": 12 }), find(12), json!({})),
        (json!({ "order_id": 12 }), find("${context.order_id}"), json!({ "order_id": [12, 13] })),
        (json!({ "wish": "refund" }), find("${context.wish}"), json!({ "wish": "cancel" })),
        (json!({ "skus": ["a"] }), find("${context.skus[0]}"), json!({ "skus": ["b", "c"] })),
        (user("vip", json!(true)), find("${context.user}"), user("vip", json!(false))),
        (user("tier", json!("Gold")), find("${context.user}"), user("tier", json!("Basic"))),
    ];
    check(rows.map(|(then, plan, now)| json!([on(then), plan, on(now), "differs, and may call for"])).into()).await;
}

#[tokio::test]
async fn a_literal_that_was_copied_gets_the_value_that_is_now_at_its_path() {
    let with = |params| json!({ "description": "Resolve the ticket", "params": params });
    let (ada, bob) = (json!({ "user": { "name": "Ada" } }), json!({ "user": { "name": "Bob" } }));
    let two = |one, other| on(json!({ "order_id": one, "ticket_id": other }));
    let refund = |order| json!({ "refund": { "order": order } });
    check(json!([
        [on(ada), find("All about Ada."), on(bob), find("All about Bob.")],
        [with(json!({ "total": 80 })), find(80), with(json!({ "total": 95 })), find(95)],
        [with(json!({ "skus": ["x1"] })), find(["x1"]), with(json!({ "skus": ["x2", "x3"] })), find(["x2", "x3"])],
        [with(json!({ "skus": ["x1", "x2"] })), find("x1"), with(json!({ "skus": ["x3"] })), "`params.skus` differs"],
        [two(12, 40), refund(12), two(13, 41), refund(13)],
        [two(12, 12), refund(12), two(13, 41), "unclear"],
        [two(12, 12), refund(12), two(13, 12), "unclear"],
        [two(12, 1), { "move": { "count": 1 } }, two(12, 2), "unclear"],
    ]))
    .await;
}

#[tokio::test]
async fn a_value_of_the_description_may_be_carried_by_a_reference_only_if_that_holds_it() {
    let goal = |said, held| json!({ "description": format!("Refund order {said}"), "params": { "order": held } });
    let plan = json!({ "refund": { "order": "${params.order}" } });
    check(json!([
        [goal(12, 12), plan, goal(34, 34), plan],
        [goal(12, 12), plan, goal(34, 12), "no place for `34`"],
        [goal(12, 12), plan, goal(34, 56), "no place for `34`"],
    ]))
    .await;
}

#[tokio::test]
async fn a_text_among_the_facts_is_part_of_what_is_asked() {
    let ticket = |text| on(json!({ "ticket": { "text": text } }));
    let (broken, moved) = (ticket("My order 12 came broken."), ticket("I have moved house."));
    let refund = |order| json!({ "refund": { "order": order } });
    let logged = json!({ "refund": {}, "say": { "text": "${context.ticket.text}" } });
    let to_french = |text| json!({ "description": "Translate it into French", "context": { "text": text } });
    let translate = |tone| json!({ "translate": { "text": "${context.text}", "into": "French", "tone": tone } });
    check(json!([
        [broken, refund(12), ticket("my order 34 came broken"), refund(34)],
        [broken, find("My order 12 came broken."), ticket("My order 12 came broken"), find("My order 12 came broken")],
        [broken, refund(12), moved, "`context.ticket.text` says something else"],
        [broken, refund(12), ticket("My order 12 came late."), "`context.ticket.text` says something else"],
        [broken, logged, moved, "`context.ticket.text` says something else"],
        [ticket("Broken"), logged, ticket("Moved"), "`context.ticket.text` says something else"],
        [to_french("Good day."), translate(None), to_french("It rains."), translate(None)],
        [to_french("Good day."), translate(Some("warm")), to_french("It rains."), "says something else"],
    ]))
    .await;
}

#[tokio::test]
async fn a_table_that_speaks_of_a_changed_value_may_have_shaped_the_plan() {
    let orders = json!([{ "id": 12, "state": "lost", "total": 80 }, { "id": 34, "state": "here", "total": 95 }]);
    let goal = |words| json!({ "description": words, "context": { "orders": orders, "barred": [77] } });
    let refund = |order| json!({ "refund": { "order": order } });
    let paying = |amount: Value| json!({ "refund": { "order": 12, "amount": amount } });
    check(json!([
        [goal("Refund order 12"), refund(12), goal("Refund order 34"), refund(34)],
        [goal("See to order 12"), refund(12), goal("See to order 34"), "what is known of `34`"],
        [goal("Refund order 12"), paying(json!(80)), goal("Refund order 34"), "what is known"],
        [
            goal("Refund order 12"),
            paying(json!("${context.orders[0].total}")),
            goal("Refund order 34"),
            "what is known"
        ],
        [goal("Refund order 12"), refund(12), goal("Refund order 77"), "what is known of `77`"],
    ]))
    .await;
}

#[tokio::test]
async fn so_may_a_memory() {
    for (memory, fits) in [("Bob wants no e-mail.", false), ("Ada likes e-mail.", false), ("Eve has left.", true)] {
        let mut request = request(json!("Get in touch with Bob"));
        request.memories = [Note::memory("desk", "default", memory, Timestamp::default())].into();
        let precedent = precedent("p", "Get in touch with Ada", &json!({ "say": { "to": "Ada" } }));
        assert_eq!(recall([precedent], request).await.is_ok(), fits, "{memory}");
    }
}

#[tokio::test]
async fn what_is_learnt_or_no_longer_recalled_unseats_a_plan_if_it_is_weighty_or_speaks_of_a_value() {
    let memory =
        |text, importance| vec![Note::memory("desk", "default", text, Timestamp::default()).importance(importance)];
    for (then, now, fits) in [
        (vec![], memory("Calls work best.", 7), false),
        (vec![], memory("Calls work best.", 6), true),
        (memory("Calls work best.", 7), memory("Calls work best.", 7), true),
        (memory("Calls work best.", 7), vec![], false),
        (memory("Ada likes e-mail.", 5), vec![], false),
    ] {
        let mut request = request(json!("Get in touch with Bob"));
        let mut precedent = precedent("p", "Get in touch with Ada", &json!({ "say": { "to": "Ada" } }));
        (precedent.memories, request.memories) = (then.clone().into(), now.clone().into());
        assert_eq!(recall([precedent], request).await.is_ok(), fits, "{then:?}, then {now:?}");
    }
}
