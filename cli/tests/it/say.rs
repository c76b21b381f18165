//! `run --say`, and intents.

use insta::assert_snapshot;
use serde_json::json;

use crate::{
    model::{Model, Reply},
    sandbox::Sandbox,
};

pub(crate) const DESK: &str = r#"
name: desk
capabilities:
  weather: { description: The weather in a town., worker: { value: "rain in ${input.town}" } }
  pay: { description: Pay somebody., risk: irreversible, worker: { command: [sh, work.sh, pay] } }
agents:
  clerk: { instructions: Be brief. }
  poet: { instructions: Rhyme. }
"#;

pub(crate) const HOSTILE: &str = "a\u{1b}[2Jb\u{1b}]0;c\u{7}d\u{9b}e\u{202e}f\rg";

#[test]
fn a_further_message_goes_on_from_the_first() {
    let model = Model::scripted([
        Reply::text("I will look.").and_call("weather", json!({ "town": "Hull" })),
        Reply::text("It rains."),
        Reply::text("Take a hat, and that is that."),
    ]);
    let sandbox = Sandbox::new(DESK);
    sandbox.run(&format!("run case.yaml --id c --say 'How is Hull?' --agent clerk {}", model.flags())).exits(0);
    sandbox.run("run case.yaml --id c --say 'So?' --agent poet").exits(0);
    sandbox.run("status c").exits(0);
    assert_snapshot!(sandbox.transcript());
    assert!(model.requests()[2].body["messages"][0].to_string().contains("Rhyme."));
}

#[test]
fn a_held_call_is_approved_from_another_process() {
    let model = Model::scripted([Reply::call("pay", json!({ "sum": 5 })), Reply::text("Paid.")]);
    let sandbox = Sandbox::new(DESK);
    sandbox.run(&format!("run case.yaml --id c --say Pay. --quiet {}", model.flags())).exits(3);
    sandbox.run("status c").exits(0);
    sandbox.run("approve c r1 --quiet").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_message_that_nobody_can_answer() {
    let (sandbox, model) = (Sandbox::new(DESK), Model::scripted([Reply::error(400, "not today")]));
    sandbox.run("run case.yaml --say Hello").exits(2);
    sandbox.run(&format!("run case.yaml --say Hello --agent clrek {}", model.flags())).exits(2);
    sandbox.run(&format!("run case.yaml --say ' ' {}", model.flags())).exits(2);
    sandbox.run(&format!("run case.yaml --id c --say Hello {}", model.flags())).exits(1);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_case_that_is_being_driven_takes_no_message() {
    let model = Model::scripted([Reply::call("pay", json!({})), Reply::text("Paid.")]);
    let sandbox = Sandbox::new(&DESK.replace("irreversible", "write"));
    let driver = sandbox.start_until("pay", &format!("run case.yaml --id c --say Pay. {}", model.flags()));
    sandbox.run("run case.yaml --id c --say Again.").exits(4);
    sandbox.run_typing("chat case.yaml --id c", &["Again."]).exits(4);
    sandbox.release("pay");
    assert_eq!(driver.finish().exits(0).stdout, "Paid.\n");
}

#[test]
fn an_intent_has_its_calls_inside_it() {
    let model = Model::scripted([
        Reply::call("wether", json!({ "town": "Hull" })),
        Reply::call("weather", json!({ "town": "Hull" })),
        Reply::text("It rains."),
    ]);
    let sandbox = Sandbox::new(&format!("{DESK}goals: {{ know: {{ steps: [{{ id: ask, intent: How is Hull }}] }} }}"));
    sandbox.run(&format!("run case.yaml --id c --quiet {}", model.flags())).exits(0);
    sandbox.run("status c").exits(0);
    assert_snapshot!(sandbox.transcript());
}

#[test]
fn a_model_cannot_take_over_the_terminal() {
    let input = json!({ HOSTILE: HOSTILE, "town": HOSTILE });
    let calls = Reply::text(HOSTILE).and_call(HOSTILE, input.clone()).and_call("weather", input.clone());
    let plan = Reply::plan(json!([{ "id": "a\u{202e}b", "do": "pay", "with": input }]));
    let model = Model::scripted([calls.and_call("pay", input), Reply::text(HOSTILE), plan]);
    let sandbox = Sandbox::new(DESK);
    sandbox.run(&format!("run case.yaml --id c --say Go. {}", model.flags())).exits(3).is_harmless();
    for arguments in ["status c", "approve c r1", "status c", "log c", "log c --json", "export c"] {
        sandbox.run(arguments).exits(0).is_harmless();
    }
    sandbox.run("why c pay-3").exits(0).is_harmless();
    sandbox.run("why c nothing").exits(2).is_harmless();
    let report = sandbox.run("status c --json");
    report.is_harmless();
    assert_eq!(report.json()["answer"], HOSTILE);

    sandbox.write("case.yaml", &format!("{DESK}goals: {{ pay: {{ description: Pay. }} }}"));
    sandbox.run(&format!("plan case.yaml --out plan.json {}", model.flags())).exits(0).is_harmless();
    assert!(sandbox.read("plan.json").is_ascii());
    sandbox.run("run case.yaml --plan plan.json").exits(3).is_harmless();
}
