//! Which descriptions are the same goal.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{check, precedent, recall, request};

#[tokio::test]
async fn case_closing_marks_articles_and_politeness_make_no_difference() {
    let row = |now| json!(["Refund order 12.", { "refund": { "order": 12 } }, now, { "refund": { "order": 345 } }]);
    let wordings = [
        "Refund order 345.",
        "refund  order 345",
        "Refund Order 345",
        "REFUND ORDER 345!!",
        "Refund the order #345",
        "Refunding order 345",
        "Please refund order 345",
        "Refund order 345, please.",
        "Hi, could you kindly refund order 345? Thank you!",
    ];
    check(wordings.map(row).into()).await;
}

#[tokio::test]
async fn a_different_goal_in_similar_words_gets_nothing() {
    let pairs = [
        ("Refund order 12", "Do not refund order 12"),
        ("Refund order 12", "Don't refund order 12"),
        ("Refund order 12", "Never refund order 12"),
        ("Refund order 12", "Cancel order 12"),
        ("Refund order 12", "Refund invoice 12"),
        ("Refund order 12", "Refund order 12 and close the account"),
        ("Refund order 12 and close the account", "Refund order 12"),
        ("Refund order 12", "Refund order 12 twice"),
        ("Refund order 12", "Refund orders 12 and 13"),
        ("Refund order 12", "Refund order twelve"),
        ("Refund order 12", "Refunded order 12"),
        ("Refund order 12", "please"),
        ("Refund Order 12", "Cancel Order 12"),
        ("Refund Order 12", "Refund Invoice 12"),
        ("Please Approve Order 12", "Please Reject Order 12"),
        ("Order 12: Approve", "Order 12: Reject"),
        ("Find Order 12 And Refund It", "Find Order 12 And Cancel It"),
        ("Upgrade Ada's account", "Downgrade Ada's account"),
        ("upgrade account 12", "downgrade account 12"),
        ("Call Ada before noon", "Call Ada after noon"),
        ("Call Ada Before Noon", "Call Ada After Noon"),
        ("Turn the alerts on", "Turn the alerts off"),
        ("Move $50 from A to B", "Move $50 from B to A"),
        ("Move $50 from A to B", "Move $50 to A from B"),
        ("Move $50 from account 12 to account 13", "Move $50 from account 13 to account 12"),
        ("Send it to Ada", "Send it to Everyone"),
        ("Send Ada thanks", "Send Ada"),
        ("Close the ticket", "Close the tickets"),
        ("Cancel the booking", "Cancel the book"),
        ("Book 1 plan", "Book 1 plane"),
        ("Credit $50", "Credit €50"),
        ("Credit 50", "Credit 50%"),
        ("Credit 50", "Credit -50"),
        ("Credit $50", "Credit -$50"),
        ("Credit 5", "Credit .5"),
        ("Find rows with n = 5", "Find rows with n != 5"),
        ("Find rows with n < 5", "Find rows with n > 5"),
        (r#"Handle "refund it""#, r#"Handle "cancel it""#),
        ("No, refund order 12.", "No refund order 345."),
        ("Refund order 12. Don't ship order 13.", "Refund order 12? Don't! Ship order 13."),
        ("Refund order 12.", "Refund order 345?"),
        ("Delete ./build", "Delete ../build"),
        ("Delete .", "Delete .."),
        ("Delete /tmp/Data", "Delete /tmp/data"),
        ("Refund order A12", "Refund orders A13/A14"),
        ("Refund order 12", "Refund orders 101,102"),
        ("Refund order A12", "Refund order 101,102"),
        ("Pay 20 euros", "Pay 1.000 euros"),
        ("Refund orders 11 through 12", "Refund orders 20 through 25"),
        ("Refund orders 11 - 12", "Refund orders 11 - 25"),
        ("Refund the larger of 12 and 30", "Refund the larger of 50 and 7"),
        ("退款订单12", "取消订单12"),
    ];
    // The plan repeats the whole goal, so it carries any word that is taken for a particular.
    let row = |(then, now)| json!([then, { "say": { "text": then }, "triage": {} }, now, "for other goals"]);
    check(pairs.map(row).into()).await;
}

#[tokio::test]
async fn each_kind_of_particular_may_differ() {
    let row = |(words, old, new): (&str, &str, &str)| {
        let plan = |value| json!({ "find": { "what": value } });
        json!([words.replace('_', old), plan(old), words.replace('_', new), plan(new)])
    };
    let particulars = [
        ("Find order _.", "12", "345"),
        ("Find order _.", "ORD-12", "ORD-9B"),
        ("Find agent _", "007", "012"),
        ("Find the parcels of _", "2026-03-01", "2026-11-30"),
        ("Find the train at _.", "09:15", "17:40"),
        ("Find _.", "ada@shop.example", "bob+1@mail.example"),
        ("Find _", "notes.txt", "plan.pdf"),
        ("Find _", "https://shop.example/a", "https://mail.example/b/c"),
        ("Find the topic of _", "#sales", "#ops"),
        ("Find _", "Ada", "Grace Hopper"),
        ("Find the address of _, please", "Émile Zola", "O'Brien"),
        ("Find _'s address", "Ada", "Bob"),
        ("_ needs us to find an address", "Ada", "Bob"),
        ("Find the price in _", "EUR", "GBP"),
        ("Find \"_\" in the manual", "paper jam", "it won't start"),
        ("Find '_' in the manual", "paper jam", "it won't start"),
        ("Find “_”", "paper jam", "no ink"),
    ];
    check(particulars.map(row).into()).await;
}

#[tokio::test]
async fn plain_words_may_differ_only_as_members_of_an_enum_or_values_of_params() {
    let triage = |priority| json!({ "triage": { "priority": priority } });
    let topic = |it| json!({ "description": format!("Find out about {it}"), "params": { "topic": it } });
    let by_reference = json!({ "find": { "what": "${params.topic}" } });
    check(json!([
        ["Triage it as low priority", triage("low"), "Triage it as High priority", triage("high")],
        ["Triage it as low priority", triage("low"), "Triage it as very high priority", triage("very_high")],
        ["Triage it as low priority", triage("low"), "Triage it as no priority", "for other goals"],
        ["Triage it as low priority", triage("low"), "Triage it as upgrade priority", "for other goals"],
        ["Triage it as low priority", { "triage": {}, "say": { "text": "It is low" } }, "Triage it as high priority", "no place"],
        ["Do it before lunch", { "triage": { "when": "before" } }, "Do it after lunch", "for other goals"],
        ["Upgrade Ada", { "triage": { "way": "upgrade" } }, "Downgrade Ada", "for other goals"],
        [topic("tidal power"), by_reference, topic("wind"), by_reference],
        [topic("tidal power"), { "find": { "what": "tidal power" } }, topic("wind"), { "find": { "what": "wind" } }],
        ["Find out about tides", { "find": { "what": "tides" } }, "Find out about wind", "for other goals"],
    ]))
    .await;
}

#[tokio::test]
async fn a_word_that_may_have_decided_the_plan_needs_an_input_of_its_own_and_a_dictated_plan() {
    let say = |text| json!({ "say": { "text": text } });
    let why = |reason| json!({ "refund": { "reason": reason } });
    let rated = |priority| json!({ "triage": { "priority": priority }, "refund": {} });
    let find = |what| json!({ "find": { "what": what } });
    check(json!([
        ["Mark Parcel Lost", say("Parcel Lost today"), "Mark Parcel Found", "no place for `Parcel Found`"],
        ["Mark Order 12 Lost", say("It is Lost"), "Mark Order 12 Found", "no place for `Found`"],
        ["Find Parcel 12", say("Parcel 12 is here"), "Find Driver 12", "no place for `Driver`"],
        ["Find it SOON", say("Coming SOON"), "Find it SLOWLY", "no place for `SLOWLY`"],
        ["Handle what is marked Approved", say("It is Approved"), "Handle what is marked Declined", "no place"],
        ["Refund what is marked Approved", why("Approved"), "Refund what is marked Declined", "no place"],
        ["Bitte die Erstattung buchen", why("Erstattung"), "Bitte die Lieferung buchen", "no place"],
        ["Ada says 'money back'", why("money back"), "Ada says 'great kettle'", "no place"],
        ["Handle 'money back'", find("money back"), "Handle 'great kettle'", "because of `money back`"],
        ["Handle it as low", rated("low"), "Handle it as high", "because of `low`"],
        ["Triage it as low and refund it", rated("low"), "Triage it as high and refund it", rated("high")],
        ["Triage it as low or refund it", rated("low"), "Triage it as high or refund it", "because of `low`"],
    ]))
    .await;
}

#[tokio::test]
async fn a_name_is_free_to_differ_only_where_something_shows_that_it_is_one() {
    let hello = |name| json!({ "say": { "text": format!("Hello {name}!") } });
    let at = |key: &str, name| json!({ "say": { key: name } });
    let known = |name| json!({ "description": format!("Greet {name}"), "context": { "customer": name } });
    check(json!([
        ["Greet Ada", hello("Ada"), "Greet Bob", "no place for `Bob`"],
        ["Greet customer Ada", hello("Ada"), "Greet customer Bob", hello("Bob")],
        [known("Ada"), hello("Ada"), known("Bob"), hello("Bob")],
        ["Greet Ada", at("to", "Ada"), "Greet Bob", at("to", "Bob")],
        ["Greet Ada", at("customer", "Ada"), "Greet Bob", at("customer", "Bob")],
        ["Greet Ada", at("what", "Ada"), "Greet Bob", "because of `Ada`"],
    ]))
    .await;
}

#[tokio::test]
async fn the_case_of_a_word_counts_if_the_word_is_an_input() {
    let find = json!({ "find": { "folder": "Data" } });
    check(json!([
        ["Find the folder Data", find, "Find the folder data", "unclear"],
        ["Find the folder Data", find, "find the folder Data", find],
    ]))
    .await;
}

#[tokio::test]
async fn a_long_quotation_may_differ_only_if_the_other_words_dictate_the_plan() {
    let (broken, moved) = ("My new kettle came broken", "I have moved to Oslo");
    let goal = |verb, text| format!("{verb} '{text}'");
    let say = |text| json!({ "say": { "text": text } });
    check(json!([
        [goal("Say", broken), say(broken), goal("Say", moved), say(moved)],
        [goal("Handle", broken), { "refund": { "why": broken } }, goal("Handle", moved), "says something else"],
    ]))
    .await;
}

proptest! {
    #[test]
    fn any_goal_gets_its_own_plan_unchanged(goal in "Go \\PC{0,30}", other in "[A-Ca-c1-3é$#@{}'’\".,:/ -]{0,20}") {
        let steps = json!({ "say": { "text": goal.replace('$', "") } });
        let run = |now: &str, then: &str| {
            let recalled = recall([precedent("p", then, &steps)], request(Value::from(now)));
            tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(recalled)
        };
        prop_assert_eq!(run(&goal, &goal), Ok(super::plan(&steps)));
        // Whatever comes of these, it is no panic.
        let _ = (run(&other, &goal), run(&other, &other.replace('1', "2")));
    }
}
