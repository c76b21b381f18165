//! How new values get into a plan, and when they cannot.

use serde_json::json;

use super::check;

#[tokio::test]
async fn a_value_is_replaced_wherever_it_stands_and_keeps_its_type() {
    let both = |order: u64, sum| json!({ "refund": { "order": order, "amount": sum } });
    let everywhere = |order: u64| {
        json!({
            "find": { "order": order.to_string(), "filter": { "orders": [order] }, "path": format!("/orders/{order}") },
            "say": { "text": format!("Order {order} (order-{order}) is ${{steps.find.state}}.") },
        })
    };
    let route = |from, to| json!({ "move": { "from": from, "to": to } });
    let each = |orders| json!([{ "do": "refund", "for_each": orders, "with": { "order": "${item}" } }]);
    check(json!([
        ["Refund $80 of order 12", both(12, json!(80.0)), "Refund $1,200.50 of order 7", both(7, json!(1200.5))],
        ["Refund $12.50 of order 12", both(12, json!(12.5)), "Refund $9 of order 12", both(12, json!(9))],
        ["Find order 12", everywhere(12), "Find order 345", everywhere(345)],
        ["Go from Paris to Rome", route("Paris", "Rome"), "Go from Rome to Oslo", route("Rome", "Oslo")],
        ["Refund orders 12 and 13", each([12, 13]), "Refund orders 13 and 20", each([13, 20])],
        ["Move 1 box", { "move": { "count": 1 } }, "Move 3 boxes", { "move": { "count": 3 } }],
        [
            "Find 9007199254740993", { "find": { "id": 9_007_199_254_740_993_u64 } },
            "Find 9007199254740992", { "find": { "id": 9_007_199_254_740_992_u64 } },
        ],
    ]))
    .await;
}

#[tokio::test]
async fn a_step_that_is_named_after_an_old_value_is_renamed() {
    let steps = |id: &str, order| {
        json!([
            { "id": id, "do": "find", "with": { "order": order } },
            { "do": "refund", "with": { "amount": format!("${{steps[\"{id}\"].total}}") } },
        ])
    };
    check(json!([["Refund order 12", steps("find-12", 12), "Refund order 34", steps("find-1", 34)]])).await;
}

#[tokio::test]
async fn each_change_must_be_carried_and_leave_nothing_behind() {
    let with_text = |text| json!({ "refund": { "order": 12 }, "say": { "text": text } });
    check(json!([
        ["Refund order 12", { "find": {} }, "Refund order 34", "no place for `34`"],
        ["Refund half of 80", { "refund": { "amount": 40 } }, "Refund half of 90", "no place for `90`"],
        ["Ship on March 3", { "move": { "day": "2026-03-03" } }, "Ship on April 3", "no place for `April`"],
        ["Refund order 12", with_text("See ORD0012"), "Refund order 34", "something of `12` would be left"],
        ["Refund order 12", with_text("Due 2026-12-01"), "Refund order 34", "something of `12`"],
        ["Refund order 12", with_text(r#"${context.orders["12"]}"#), "Refund order 34", "something of `12`"],
        ["Find order 12", { "find": { "order": 12, "parts": { "12": true } } }, "Find order 34", "something of `12`"],
        ["Write to Ada", { "say": { "user": "Ada", "to": "ada@shop.example" } }, "Write to Bob", "something of `Ada`"],
        ["Write to Ada Byron", { "say": { "to": "Ada Byron", "text": "Dear Ada" } }, "Write to Bob", "something of"],
        ["Mail ada@a.example", { "say": { "to": "ada@a.example", "text": "Hi Ada" } }, "Mail b@a.example", "left"],
    ]))
    .await;
}

#[tokio::test]
async fn a_literal_that_could_be_either_of_two_things_is_not_replaced() {
    let both = |order, amount| json!({ "refund": { "order": order, "amount": amount } });
    let twice = |order| json!({ "find": { "order": order, "order_id": order } });
    let late = json!({ "refund": { "order": 30 }, "say": { "text": "It comes within 30 days." } });
    check(json!([
        ["Refund $12 of order 12", both(12, 12), "Refund $15 of order 12", "unclear"],
        ["Refund $12 of order 12", both(12, 12), "Refund $15 of order 16", "unclear"],
        ["Refund $12 of order 12", both(12, 12), "Refund $15 of order 15", "unclear"],
        ["Refund $12 of order 13", both(13, 12), "Refund $15 of order 15", both(15, 15)],
        ["Find order 1", { "find": { "order": 1, "page": 1 } }, "Find order 2", "unclear"],
        ["Find order 30", { "find": { "order": 30, "days": 30 } }, "Find order 31", "unclear"],
        ["Move 1 lid", { "move": { "priority": 1 } }, "Move 5 lids", "unclear"],
        ["Move 10 lids", { "move": { "priority": 10 } }, "Move 50 lids", "unclear"],
        ["Find order 1", { "find": { "count": 1 } }, "Find order 2", "unclear"],
        ["Find order 1", twice(1), "Find order 2", twice(2)],
        ["Refund order 30", late, "Refund order 31", "unclear"],
    ]))
    .await;
}

#[tokio::test]
async fn a_literal_that_may_have_been_worked_out_from_a_change_is_not_trusted() {
    let halved = json!({ "refund": { "amount": 40 }, "say": { "text": "We refund half of $80." } });
    let paged = |order| json!({ "find": { "order": order, "limit": 10 } });
    check(json!([
        ["Refund half of $80", halved, "Refund half of $90", "its `40` may have been worked out"],
        ["Refund half of $80", halved, "Refund half of $80", halved],
        ["Split $80", { "say": { "sum": 80, "text": "Each gets $40" } }, "Split $90", "`$40` may have been"],
        ["Fly to Paris", { "move": { "to": "Paris", "airport": "CDG" } }, "Fly to Rome", "`CDG` may have been"],
        ["Find order 12", paged(12), "Find order 34", "`10` may have been"],
        ["Find ORD-0012", { "find": { "order": 12, "code": "ORD-0012" } }, "Find ORD-0099", "`12` may have been"],
    ]))
    .await;
}

#[tokio::test]
async fn a_new_value_is_never_evaluated() {
    let say = |text| json!({ "say": { "text": text } });
    check(json!([
        ["Say 'hi'", say("hi"), "Say '${context.key}'", say("$${context.key}")],
        ["Say 'hi'", say("I say hi"), "Say '${context.key}'", "unclear"],
        ["Say 'hi'", say("I say $hi"), "Say '{context.key}'", "unclear"],
    ]))
    .await;
}

#[tokio::test]
async fn the_plan_is_checked_against_the_definition_and_the_goal_as_they_are_now() {
    let refund = json!({ "refund": { "amount": 80 } });
    let stocked = |stock| json!({ "description": "Ship it", "context": { "stock": stock } });
    let ship = json!({ "ship": { "count": "${context.stock}" } });
    check(json!([
        ["Refund $80", refund, "Refund $9000", "5000"],
        ["Refund $80", refund, { "description": "Refund $90", "capabilities": ["find"] }, "`refund`"],
        ["Refund $80", { "repay": { "amount": 80 } }, "Refund $90", "`repay`"],
        ["Refund order 12", { "refund": { "order": 12 } }, "Refund order 1.5", "integer"],
        [stocked(3), ship, stocked(2), ship],
        [stocked(3), ship, stocked(0), "context.stock > 0"],
    ]))
    .await;
}

#[tokio::test]
async fn a_key_that_is_now_bound_is_left_to_the_binding() {
    let goal =
        |who: &str, contact| json!({ "description": format!("Notify {who}"), "context": { "contact": contact } });
    let (then, bound) = (json!({ "notify": { "to": "Ada" } }), json!({ "notify": {} }));
    check(json!([
        [goal("Ada", "Ada"), then, goal("Bob", "Bob"), bound],
        [goal("Ada", "Eve"), then, goal("Bob", "Eve"), "no place for `Bob`"],
    ]))
    .await;
}

#[tokio::test]
async fn achieved_must_be_the_same_but_for_the_new_values() {
    let goal = |order, achieved| json!({ "description": format!("Refund order {order}"), "achieved": achieved });
    let (then, refund) = (goal(12, "context.paid == 12"), |order| json!({ "refund": { "order": order } }));
    check(json!([
        [then, refund(12), goal(34, "context.paid  == 34"), refund(34)],
        [goal(12, "context.done"), refund(12), goal(34, "context.done"), refund(34)],
        [then, refund(12), goal(34, "context.paid != 34"), "another `achieved`"],
        [then, refund(12), goal(34, "context.paid == 56"), "another `achieved`"],
        [then, refund(12), "Refund order 34", "another `achieved`"],
    ]))
    .await;
}

#[tokio::test]
async fn a_plan_with_guards_holds_only_for_the_very_same_values() {
    let guarded = json!([{ "do": "refund", "with": { "order": 12 }, "when": "12 > 10" }]);
    check(json!([
        ["Refund order 12", guarded, "Please refund order 12", guarded],
        ["Refund order 12", guarded, "Refund order 9", "only for the very same values"],
    ]))
    .await;
}
