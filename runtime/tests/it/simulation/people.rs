//! People who answer what a case waits for. They may say no, but they never lie about what has happened.

use planwright_runtime::{Answer, ExternalSignal, Message, Reply, Waiting, WaitingKind};
use serde_json::json;

use super::{
    process::World,
    workers::{name, output},
};

const PEOPLE: [&str; 3] = ["ada", "ben", "cy"];

impl World {
    /// There is no answer to a timer.
    pub(super) fn answer(&mut self, request: &Waiting) -> Option<Message> {
        let (by, is_contrary) = (self.dice.pick(&PEOPLE), self.dice.chance(self.weather.meddling / 2.0));
        let name = name(&request.input);
        let reply = match request.kind {
            WaitingKind::Approval if is_contrary => Reply::Reject,
            WaitingKind::Approval => {
                self.ledger.approvals.entry(name.to_owned()).or_default().insert(by.to_owned());
                Reply::Approve
            }
            WaitingKind::InDoubt if self.ledger.has_happened(name) => Reply::Output(output(&request.input)),
            WaitingKind::InDoubt if is_contrary != request.reason.starts_with("the undo failed") => Reply::Fail,
            WaitingKind::InDoubt => Reply::Retry,
            WaitingKind::Task if is_contrary => self.dice.pick(&[Reply::Fail, Reply::Release]),
            WaitingKind::Task => self.dice.pick(&[Reply::Claim, Reply::Output(json!(1)), Reply::Output(json!(2))]),
            WaitingKind::Event => return Some(ExternalSignal::new(request.event.clone()?).key(&*request.id).into()),
            _ => return None,
        };
        Some(Answer::new(&request.id, reply).by(by).into())
    }
}
