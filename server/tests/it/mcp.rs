//! Goals as tools, spoken to line by line.

use std::sync::Arc;

use planwright_runtime::{CaseStatus, Engine, Listing};
use planwright_server::GoalTools;
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex, split},
    sync::Semaphore,
};

use crate::desk::staffed;

struct Session {
    engine: Engine,
    stream: BufReader<DuplexStream>,
}

impl Session {
    async fn open() -> Session {
        let goal = |steps: Value| json!({ "steps": steps });
        let keys = json!({
            "context": { "amount": 1, "note": null },
            "goals": {
                "double": { "description": "Doubles it.", "steps": [{ "do": "echo", "with": { "out": "${context.amount * 2}" } }] },
                "break": goal(json!([{ "do": "echo", "with": { "out": "fails" } }])),
                "sleep": goal(json!([{ "do": "nap", "with": { "for": "50s" } }])),
            },
            "agents": { "the clerk": { "goals": { "pay": goal(json!([{ "do": "pay" }])) } } },
        });
        let engine = staffed(keys, &Arc::new(Semaphore::new(0))).build().unwrap();
        let (ours, theirs) = duplex(1 << 16);
        let (input, output) = split(theirs);
        tokio::spawn(GoalTools::new(engine.clone()).serve(input, output));
        let mut session = Session { engine, stream: BufReader::new(ours) };
        let client = json!({ "name": "test", "version": "1" });
        session
            .ask("initialize", json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client }))
            .await;
        session.tell(json!({ "method": "notifications/initialized" })).await;
        session
    }

    async fn tell(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        self.stream.write_all(format!("{message}\n").as_bytes()).await.unwrap();
    }

    async fn hear(&mut self) -> Value {
        let mut line = String::new();
        self.stream.read_line(&mut line).await.unwrap();
        serde_json::from_str(&line).unwrap()
    }

    async fn ask(&mut self, method: &str, params: Value) -> Value {
        self.tell(json!({ "id": 1, "method": method, "params": params })).await;
        loop {
            let answer = self.hear().await;
            if answer["id"] == 1 {
                return answer.get("result").unwrap_or(&answer["error"]).clone();
            }
        }
    }

    async fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments })).await
    }
}

#[tokio::test]
async fn each_goal_is_a_tool_whose_arguments_are_the_facts() {
    let tools = Session::open().await.ask("tools/list", json!({})).await["tools"].take();
    let names = Vec::from_iter(tools.as_array().unwrap().iter().map(|tool| tool["name"].as_str().unwrap()));
    assert_eq!(names, ["double", "break", "sleep", "the_clerk_pay", "case_status"]);
    insta::assert_snapshot!(format!("{:#}", tools[0]));
}

#[tokio::test]
async fn a_call_pursues_its_goal_alone_and_once_for_each_id() {
    let mut session = Session::open().await;
    for amount in [21, 5] {
        let result = session.call("double", json!({ "amount": amount, "case_id": "c" })).await;
        assert_eq!((&result["isError"], &result["structuredContent"]["output"]), (&json!(false), &json!(42)));
    }
    assert_eq!(session.engine.report("c").await.unwrap().goals.len(), 1);
    let clash = session.call("the_clerk_pay", json!({ "case_id": "c" })).await;
    assert!(clash["isError"] == true && clash.to_string().contains("a case with another goal"), "{clash}");

    let waiting = session.call("the_clerk_pay", json!({})).await["structuredContent"].take();
    assert_eq!((&waiting["status"], waiting["waiting"].as_array().unwrap().len()), (&json!("waiting"), 1));
    let id = waiting["case_id"].as_str().unwrap();
    let case = session.engine.resume(id).await.unwrap();
    case.approve("r1").await.unwrap();
    case.ended().await.unwrap();
    assert_eq!(session.call("case_status", json!({ "case_id": id })).await["structuredContent"]["status"], "completed");
}

#[tokio::test]
async fn what_goes_wrong_is_a_result_that_says_why() {
    let mut session = Session::open().await;
    for (tool, arguments, words) in [
        ("double", json!({ "amont": 2 }), "there is no argument `amont`; there are: amount, note, case_id"),
        ("double", json!({ "amount": "2" }), "`amount` must be of the type number"),
        ("double", json!({ "case_id": "" }), "cannot be the id of a case"),
        ("case_status", json!({}), "`case_id` must be a string"),
        ("case_status", json!({ "case_id": "none" }), "there is no case `none`"),
        ("break", json!({ "note": [1] }), "it broke down"),
    ] {
        let result = session.call(tool, arguments).await;
        assert!(
            result["isError"] == true && result["content"][0]["text"].as_str().unwrap().contains(words),
            "{result}"
        );
    }
    assert_eq!(session.call("approve", json!({})).await["code"], -32602);
    assert_eq!(session.engine.cases(&Listing::all()).await.unwrap().len(), 1);
}

#[tokio::test]
async fn a_cancelled_call_cancels_its_case_unless_the_caller_has_named_it() {
    let mut session = Session::open().await;
    for (call, arguments) in [(2, json!({ "case_id": "kept" })), (3, json!({}))] {
        let params = json!({ "name": "sleep", "arguments": arguments, "_meta": { "progressToken": call } });
        session.tell(json!({ "id": call, "method": "tools/call", "params": params })).await;
        while session.hear().await["params"]["progressToken"] != call {}
        session.tell(json!({ "method": "notifications/cancelled", "params": { "requestId": call } })).await;
    }
    let nameless = session.engine.cases(&Listing::all()).await.unwrap().pop().unwrap().id;
    let ended = session.engine.resume(nameless).await.unwrap().ended().await.unwrap();
    assert_eq!(
        (ended.status, session.engine.report("kept").await.unwrap().status),
        (CaseStatus::Cancelled, CaseStatus::Waiting)
    );
}

#[tokio::test]
async fn a_cancel_that_overtakes_the_start_of_its_case_counts() {
    let mut session = Session::open().await;
    session.tell(json!({ "id": 2, "method": "tools/call", "params": { "name": "sleep" } })).await;
    session.tell(json!({ "method": "notifications/cancelled", "params": { "requestId": 2 } })).await;
    let case = loop {
        match session.engine.cases(&Listing::all()).await.unwrap().pop() {
            Some(case) => break session.engine.resume(case.id).await.unwrap(),
            None => tokio::task::yield_now().await,
        }
    };
    assert_eq!(case.ended().await.unwrap().status, CaseStatus::Cancelled);
}
