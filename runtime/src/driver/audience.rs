//! Who listens to the replies of a case's agents. A channel cannot be stored, so the kernel knows only an address.

use std::{
    collections::HashMap,
    sync::{Mutex, MutexGuard},
};

use planwright_common_spi::Chunk;
use planwright_engine_api::CaseId;
use tokio::sync::mpsc;

use crate::{kernel::ReplyPart, lock::lock};

#[derive(Default)]
pub(crate) struct Audience(Mutex<HashMap<CaseId, Vec<Hearer>>>);

struct Hearer {
    /// With none, it hears the replies to all of the case's messages.
    address: Option<String>,
    parts: mpsc::UnboundedSender<ReplyPart>,
}

impl Audience {
    pub(crate) fn join(&self, case: &CaseId, address: Option<String>) -> mpsc::UnboundedReceiver<ReplyPart> {
        let (parts, receiver) = mpsc::unbounded_channel();
        self.cases().entry(case.clone()).or_default().push(Hearer { address, parts });
        receiver
    }

    /// Forgets those who have closed their receivers.
    pub(crate) fn tidy(&self, case: &CaseId) {
        let mut cases = self.cases();
        let hearers = cases.entry(case.clone()).or_default();
        hearers.retain(|hearer| !hearer.parts.is_closed());
        if hearers.is_empty() {
            cases.remove(case);
        }
    }

    pub(super) fn is_there(&self, case: &CaseId, address: &str) -> bool {
        self.cases().get(case).is_some_and(|hearers| hearers.iter().any(|hearer| hearer.is_at(address)))
    }

    pub(super) fn tell(&self, case: &CaseId, address: &str, part: &ReplyPart) {
        for hearer in self.cases().get(case).into_iter().flatten().filter(|hearer| hearer.is_at(address)) {
            _ = hearer.parts.send(part.clone());
        }
    }

    pub(super) fn hear(&self, case: &CaseId, address: &str, chunk: Chunk<'_>) {
        let part = match chunk {
            Chunk::Text(text) => ReplyPart::Text(text.to_owned()),
            Chunk::Reasoning(text) => ReplyPart::Reasoning(text.to_owned()),
            Chunk::Retracted => ReplyPart::Retracted,
            _ => return,
        };
        self.tell(case, address, &part);
    }

    fn cases(&self) -> MutexGuard<'_, HashMap<CaseId, Vec<Hearer>>> {
        lock(&self.0)
    }
}

impl Hearer {
    fn is_at(&self, address: &str) -> bool {
        self.address.as_ref().is_none_or(|own| own == address)
    }
}
