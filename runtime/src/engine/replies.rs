//! Talking to an agent.

use std::fmt;

use planwright_common_spi::JournalError;
use planwright_engine_api::CaseId;
use tokio::sync::mpsc;

use super::{CaseHandle, Delivery, Engine, EngineError, NewCase};
use crate::{Message, ReplyPart, Say, driver::entropy};

/// An agent's reply, part by part: its thinking, its text as it is generated, its actions and its answer.
///
/// Dropping it does not stop the agent. Only the process that drives the case can hear its replies.
pub struct Replies {
    engine: Engine,
    id: CaseId,
    parts: mpsc::UnboundedReceiver<ReplyPart>,
    /// None once no more parts can come.
    driver: Option<CaseHandle>,
    /// Whether it is for one message, whose end is its own.
    is_for_one: bool,
}

impl Engine {
    /// Says something to an agent of the case `id`, which is started if it does not exist, and streams the reply.
    ///
    /// # Errors
    ///
    /// As for [`Engine::send`]; and [`JournalError::Busy`], with nothing stored, if another process is driving the case.
    pub async fn say(&self, id: impl Into<CaseId>, say: impl Into<Say>) -> Result<Replies, EngineError> {
        let (id, mut say) = (id.into(), say.into());
        let key = say.key.get_or_insert_with(|| format!("{:016x}", entropy())).clone();
        let mut replies = Replies::new(self, &id, Some(key));
        match self.summary(&id).await? {
            Some(case) if case.driven && self.0.drivers.link(&id).is_none() => {
                return Err(JournalError::Busy(id).into());
            }
            Some(_) => {}
            None => _ = self.start(NewCase::new().id(&id).say(say.clone())).await?,
        }
        // By its key, this is nothing new to a case that has just begun with it.
        replies.send(say).await?;
        Ok(replies)
    }

    /// Goes on with a stored case, and streams what is left of the replies to its messages.
    pub async fn listen(&self, id: impl Into<CaseId>) -> Result<Replies, EngineError> {
        let mut replies = Replies::new(self, &id.into(), None);
        replies.driver = Some(self.resume(&replies.id).await?);
        Ok(replies)
    }
}

impl Replies {
    fn new(engine: &Engine, id: &CaseId, key: Option<String>) -> Self {
        let is_for_one = key.is_some();
        let parts = engine.0.staff.given.audience.join(id, key);
        Replies { engine: engine.clone(), id: id.clone(), parts, driver: None, is_for_one }
    }

    /// The next part. It is `None` after the last, and when only the outside can move the case; [`send`](Self::send)
    /// then lets it go on. Dropping the future loses no part.
    pub async fn next(&mut self) -> Result<Option<ReplyPart>, EngineError> {
        let Some(driver) = &self.driver else { return Ok(None) };
        let part = tokio::select! {
            biased;
            part = self.parts.recv() => part,
            outcome = driver.outcome() => outcome.map(|_| self.parts.try_recv().ok())?,
        };
        if self.is_for_one && matches!(part, Some(ReplyPart::Answer(_) | ReplyPart::Failed(_))) {
            self.driver = None;
        }
        Ok(part)
    }

    /// Sends the case a message, such as the approval that the reply waits for, and goes on listening.
    pub async fn send(&mut self, message: impl Into<Message>) -> Result<(), EngineError> {
        match self.engine.send(&self.id, message).await? {
            Delivery::Driving(handle) => self.driver = Some(handle),
            Delivery::Posted | Delivery::HandedOver => self.driver = None,
            Delivery::Unstaffed(problems) => return Err(EngineError::Invalid(problems)),
        }
        Ok(())
    }

    /// The case, while the reply is under way.
    pub fn case(&self) -> Option<&CaseHandle> {
        self.driver.as_ref()
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        self.parts.close();
        self.engine.0.staff.given.audience.tidy(&self.id);
    }
}

impl fmt::Debug for Replies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Replies").field(&self.id).finish()
    }
}
