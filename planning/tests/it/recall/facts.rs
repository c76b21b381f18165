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
        (json!({ "skus": ["a1", "b2"] }), find("${context.skus}"), json!({ "skus": ["c3"] })),
        (json!({ "contact": "ada@a.example" }), json!({ "notify": {} }), json!({ "contact": "bob@a.example" })),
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
async fn a_word_a_flag_or_a_class_may_differ_only_as_an_input_of_a_dictated_plan() {
    let facts = [
        (json!({ "topic": "tidal power" }), "${context.topic}", json!({ "topic": "wind" })),
        (json!({ "eligible": true }), "${context.eligible}", json!({ "eligible": false })),
        (json!({ "status": "approved" }), "${context.status}", json!({ "status": "declined" })),
        (json!({ "status_code": 2 }), "${context.status_code}", json!({ "status_code": 3 })),
        (json!({ "home": { "city": "Oslo" } }), "${context.home}", json!({ "home": { "city": "Rome" } })),
        (json!({ "skus": ["a", "b"] }), "${context.skus}", json!({ "skus": ["c"] })),
    ];
    let (goal, differs) = (|words, facts| json!({ "description": words, "context": facts }), "differs, and may call");
    for (then, it, now) in &facts {
        check(json!([
            [goal("Find it", then), find(*it), goal("Find it", now), find(*it)],
            [goal("See to it", then), find(*it), goal("See to it", now), differs],
            [goal("Find it if need be", then), find(*it), goal("Find it if need be", now), differs],
            [goal("Find it", then), { "find": { "reason": it } }, goal("Find it", now), differs],
        ]))
        .await;
    }
    let (damaged, praise) = (on(json!({ "category": "damaged" })), on(json!({ "category": "praise" })));
    check(json!([[damaged, { "refund": { "reason": "damaged" } }, praise, differs]])).await;
}

#[tokio::test]
async fn a_literal_may_have_been_worked_out_from_an_identifier_or_looked_up_by_it() {
    let one = |key: &str, value| json!({ key: value });
    let with_accounts = |id| json!({ "customer_id": id, "accounts": ["DE11", "savings"] });
    let rows = [
        (one("order_id", "ORD4711"), find(4711), one("order_id", "ORD4712")),
        (one("order_id", "004711"), find(4711), one("order_id", "004712")),
        (one("order_id", "ORD-0012"), find(12), one("order_id", "ORD-0099")),
        (one("phone", "0170 1234567"), find("+491701234567"), one("phone", "0171 7654321")),
        (one("email", "alovell@a.example"), find("Dear Ms Lovell"), one("email", "bking@a.example")),
        (one("email", "alovell@a.example"), find("Dr. Lovell"), one("email", "bking@a.example")),
        (with_accounts(7), find("DE11"), with_accounts(8)),
        (with_accounts(7), find("savings"), with_accounts(8)),
    ];
    check(rows.map(|(then, plan, now)| json!([on(then), plan, on(now), "may have been worked out"])).into()).await;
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
