//! The inspector, as a person uses it.

use planwright_browser::{Browser, DOWN, END, ENTER, HOME, RIGHT};
use planwright_runtime::testing::ScriptedModel;
use serde_json::json;

use crate::desk::{BOB, Desk, flow};

const MARKUP: &str = r#"<img src=x onerror="document.title='taken'"></pre><script>alert(1)</script> &amp; <b>bold</b>"#;

async fn has_status(browser: &Browser, step: &str, status: &str) {
    let expression = format!("document.querySelector('[data-step=\"{step}\"]')?.parentElement.dataset.status ?? null");
    browser.finds(&expression, json!(status)).await;
}

async fn has(browser: &Browser, selector: &str, count: usize) {
    browser.finds(&format!("document.querySelectorAll({}).length", json!(selector)), json!(count)).await;
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn a_case_is_started_watched_approved_and_seen_to_end() {
    let steps = json!([
        { "id": "first", "do": "slow", "with": { "out": MARKUP } },
        { "id": "second", "do": "slow" },
        { "do": "pay", "with": { "note": "${steps.first}", "cents": 9_007_199_254_740_993_u64 }, "after": ["second"] },
    ]);
    let desk = Desk::locked(flow(steps)).await;
    let browser = Browser::visit(&desk.url).await;
    has(&browser, ".gate", 1).await;
    browser.press(".gate input", &format!("{BOB}{ENTER}")).await;
    has(&browser, "#start", 1).await;
    browser.click("#start").await;
    browser.press("dialog [name=id]", "c").await;
    browser.click("dialog .primary").await;

    for (step, next) in [("first", "second"), ("second", "pay")] {
        has_status(&browser, step, "running").await;
        has_status(&browser, next, "pending").await;
        desk.gate.add_permits(1);
        has_status(&browser, step, "completed").await;
    }
    has_status(&browser, "pay", "held").await;
    browser.finds("document.querySelector('.request pre').textContent.includes('9007199254740993')", json!(true)).await;
    browser.click("[data-step=first]").await;
    browser.shows("#details .output pre", &[MARKUP]).await;
    has(&browser, ".why [data-kind=attempt]", 1).await;

    browser.click(".request .primary").await;
    browser.shows("h1 .badge", &["completed"]).await;
    assert!(desk.log("c").await.iter().any(|event| event["type"] == "request_answered" && event["by"] == "bob"));

    browser.press("#at", HOME).await;
    browser.shows("h1 .badge", &["was running"]).await;
    has(&browser, ".node", 0).await;
    browser.click("#live").await;
    has_status(&browser, "pay", "completed").await;
    for tab in ["Timeline", "Revisions", "Models", "Agents", "Facts", "Journal"] {
        browser.click(&format!("#tab-{tab}")).await;
        has(&browser, "main :is(img, script)", 0).await;
    }
    assert_eq!(browser.evaluate("document.title").await, "c · Planwright");
    let complaints = browser.complaints().await;
    assert!(
        complaints.as_array().unwrap().iter().all(|it| it["message"].as_str().unwrap().contains("401")),
        "{complaints}"
    );
    browser.close().await;
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn the_inbox_answers_approvals_doubts_and_tasks_and_keeps_what_is_typed() {
    let steps = json!([{ "do": "pay" }, { "do": "echo", "with": { "out": "lost" }, "after": [] }, { "do": "rate", "after": [] }]);
    let desk = Desk::open(flow(steps)).await;
    desk.start("c").await;
    let browser = Browser::visit(&format!("{}/#/inbox", desk.url)).await;
    has(&browser, ".request", 3).await;
    browser.click("[data-kind=task] .primary").await;
    browser.finds("document.querySelector('[data-kind=task] .fault').textContent.includes('stars')", json!(true)).await;
    browser.press("[data-kind=task] input", "9007199254740993").await;
    browser.press("#name", "ann").await;
    browser.click("[data-kind=task] .primary + button").await;
    browser.shows("[data-kind=task] .primary + button", &["Release"]).await;
    for (kind, left) in [("approval", 2), ("in_doubt", 1), ("task", 0)] {
        browser.click(&format!("[data-kind={kind}] .primary")).await;
        has(&browser, ".request", left).await;
    }
    browser.shows(".blank", &["Nothing waits for a person."]).await;
    assert_eq!(
        desk.reaches("c", "completed").await["goals"][0]["output"],
        json!({ "stars": 9_007_199_254_740_993_u64 })
    );
    browser.close().await;
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn revisions_calls_to_models_and_thinking_are_shown() {
    let plan = |out| json!({ "steps": [{ "id": out, "do": "echo", "with": { "out": out } }] });
    let mut thought = planwright_runtime::ModelReply::new(MARKUP).call("echo", "{}");
    (thought.tokens.input, thought.tokens.output) = (1_200, 34);
    let model = ScriptedModel::new().json(plan("fails")).json(plan("works")).reply(thought).says("Done.");
    let keys = json!({ "goals": { "main": { "description": "Echo something.", "strategy": ["llm"] } } });
    let desk = Desk::with(keys, |engine| engine.model("m", model), |server| server).await;
    desk.start("c").await;
    desk.reaches("c", "completed").await;

    let browser = Browser::visit(&format!("{}/#/cases/c?tab=Revisions", desk.url)).await;
    browser.shows(".diff li > :is(:first-child, b)", &["− removed", "fails", "+ added", "works"]).await;
    browser.press("#tab-Revisions", &[RIGHT; 2].concat()).await;
    has(&browser, "[name=message]", 1).await;
    browser.press("[name=message]", &format!("Again, please.{ENTER}")).await;
    browser.shows(".talk p", &["Again, please.", "defaultDone."]).await;
    browser.shows(".thinking", &[MARKUP]).await;
    browser.click("#tab-Models").await;
    browser.shows(".calls tr:nth-child(3) td:is(:nth-child(5), :nth-child(6))", &["1,200", "34"]).await;
    has(&browser, "main :is(img, script)", 0).await;
    assert_eq!(browser.complaints().await, json!([]));
    browser.close().await;
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn a_plan_of_a_thousand_steps_is_drawn_and_walked_by_keyboard() {
    let step = |index: usize| {
        let after = Vec::from_iter([3, 4].iter().filter_map(|back| Some(format!("s{}", index.checked_sub(*back)?))));
        json!({ "id": format!("s{index}"), "do": "echo", "after": after })
    };
    let desk = Desk::open(flow((0..1_000).map(step).collect())).await;
    desk.start("c").await;
    let browser = Browser::visit(&format!("{}/#/cases/c", desk.url)).await;
    has(&browser, ".box[data-status=completed]", 1_000).await;
    has(&browser, ".node[tabindex='0']", 1).await;
    let top_of = |step| format!("document.querySelector('{step}').getBoundingClientRect().top");

    browser.press("[data-step=s0]", DOWN).await;
    browser.finds(&format!("{} > {}", top_of(":focus"), top_of("[data-step=s0]")), json!(true)).await;
    browser.press(":focus", END).await;
    browser.finds("document.activeElement.dataset.step", json!("s999")).await;
    browser.press("#find", &format!("s50{ENTER}")).await;
    browser.finds("document.querySelector('#details h2').firstChild.textContent", json!("s50")).await;
    browser.finds(&format!("Math.floor({} / innerHeight)", top_of("[data-step=s50]")), json!(0)).await;
    browser.click("#tab-Timeline").await;
    has(&browser, ".run", 1_000).await;

    let ground = "getComputedStyle(document.body).backgroundColor";
    let light = browser.evaluate(ground).await;
    browser.click("#theme [value=dark]").await;
    assert_ne!(browser.evaluate(ground).await, light);
    assert_eq!(browser.complaints().await, json!([]));
    browser.close().await;
}

#[tokio::test]
#[ignore = "needs chromium and chromedriver"]
async fn a_chain_that_is_too_deep_for_the_layout_library_is_drawn_all_the_same() {
    let desk = Desk::open(flow(vec![json!({ "do": "echo" }); 1_000].into())).await;
    desk.start("c").await;
    let browser = Browser::visit(&format!("{}/#/cases/c", desk.url)).await;
    has(&browser, ".box[data-status=completed]", 1_000).await;
    browser.press("[data-step=echo-500]", DOWN).await;
    browser.finds("document.activeElement.dataset.step", json!("echo-501")).await;
    let chosen_edges = "document.querySelector('.canvas path:last-child').getAttribute('d').split('M').length - 1";
    browser.finds(chosen_edges, json!(2)).await;
    browser.close().await;
}
