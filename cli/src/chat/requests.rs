//! The requests that come up in a conversation.

use planwright_runtime::{Answer, Reply, RequestId, Waiting, WaitingKind};

use super::{Conversation, keyboard};
use crate::{exit::Failure, show};

/// A request, and how many approvals it has. Each is put to the person once, so no refusal can begin a loop.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Question(RequestId, usize);

impl Question {
    pub(super) fn of(waiting: &Waiting) -> Self {
        Question(waiting.id.clone(), waiting.approved_by.len())
    }
}

impl Conversation<'_> {
    /// Asks for an approval. For any other request it shows the commands that answer it.
    pub(super) async fn attend(&mut self, waiting: &Waiting) -> Result<Option<Answer>, Failure> {
        if !self.seen.insert(Question::of(waiting)) || self.input_has_ended {
            return Ok(None);
        }
        if waiting.kind != WaitingKind::Approval {
            self.leave(waiting);
            return Ok(None);
        }
        self.screen.proposal(waiting);
        // Where earlier typing cannot be thrown away, the word that approves is one that nobody could have known.
        let is_fresh = !keyboard::is_terminal() || keyboard::discard_typed_ahead();
        let mut answer = Answer::new(&waiting.id, Reply::Reject);
        if !waiting.quorums.is_empty() {
            let Some(approver) = self.ask_who(waiting).await? else { return Ok(None) };
            answer = answer.by(approver);
        }
        let yes = if is_fresh { "y" } else { waiting.id.as_str() };
        let Some(said) = self.ask(&format!("Approve? [{yes}/N, or why not] ")).await? else { return Ok(None) };
        match said.trim().to_lowercase().as_str() {
            word if word == yes || (is_fresh && word == "yes") => answer.reply = Reply::Approve,
            "" | "n" | "no" => {}
            _ => answer = answer.reason(said.trim()),
        }
        Ok(Some(answer))
    }

    /// One of the approvers who are still awaited. Any other name, or none, leaves the request waiting.
    async fn ask_who(&mut self, waiting: &Waiting) -> Result<Option<String>, Failure> {
        let Some(said) = self.ask("Who answers? [a name, or none to leave it] ").await? else { return Ok(None) };
        match said.trim() {
            name if waiting.is_for(name) => return Ok(Some(name.to_owned())),
            "" => {}
            name => self.screen.error(&format!("it does not wait for `{name}`")),
        }
        self.leave(waiting);
        Ok(None)
    }

    fn leave(&mut self, waiting: &Waiting) {
        self.screen.aside(&show::request(self.id, waiting, self.store).join("\n"));
    }
}
