//! Whole cases: copied from an earlier point, moved between stores, and removed.

use std::time::Duration;

use futures_util::future::try_join_all;
use planwright_common_spi::{CaseSummary, Claim, Commit, JournalError, Listing};
use planwright_engine_api::CaseId;
use serde::{Deserialize, Serialize};

use super::{Engine, EngineError, NewCase};
use crate::{
    kernel::{Event, Moment, Payload, Relay, State, apply},
    record::{self, Fault},
};

/// How many cases are removed at a time, so that a store can give them one transaction.
const PRUNED_TOGETHER: usize = 64;
/// How often an export starts over because the case's driver has read a letter meanwhile.
const EXPORT_TRIES: usize = 8;

impl Engine {
    /// Stores a new case that goes on from event `at_seq` of another, and hands back its id. [`resume`](Self::resume)
    /// runs it; the original is left as it is.
    ///
    /// Events that tell one thing together are never parted, so the fork may have a few more. It has idempotency keys
    /// of its own, and holds for approval each write that the original has made, or begun, since that point.
    ///
    /// # Errors
    ///
    /// [`EngineError::UnknownEvent`], [`EngineError::EndedAt`] and [`EngineError::CaseExists`].
    pub async fn fork(
        &self,
        id: impl Into<CaseId>,
        at_seq: u64,
        new_id: Option<CaseId>,
    ) -> Result<CaseId, EngineError> {
        let (id, new_id) = (id.into(), NewCase::checked_id(new_id)?);
        let mut texts = self.stored(&id).await?;
        let mut original = State::new(id.clone());
        let events = texts.iter().map(|text| record::replay(&mut original, text)).collect::<Result<Vec<_>, _>>()?;
        let Some(cut) = usize::try_from(at_seq).ok().filter(|cut| (1..=events.len()).contains(cut)) else {
            return Err(EngineError::UnknownEvent { case: id, seq: at_seq, events: original.events() });
        };
        let cut = cut + (cut..events.len()).take_while(|&at| events[at].continues(&events[..at])).count();
        texts.truncate(cut);

        let mut fork = State::new(new_id.clone());
        texts.iter().try_for_each(|text| record::replay(&mut fork, text).map(drop))?;
        if fork.status().has_ended() {
            return Err(EngineError::EndedAt { case: id, seq: at_seq });
        }
        let moment = self.0.clock.not_before(original.latest()).moment();
        // If the original was itself forked after this point, the writes of its own original are made all the same.
        let inherited = events.into_iter().skip(cut).filter(|event| matches!(event, Event::CaseForked { .. }));
        for event in inherited.chain([fork.fork_from(&original, moment)]) {
            apply(&mut fork, &event, moment.at).map_err(|fault| EngineError::Internal(fault.to_string()))?;
            texts.push(record::encode(&event, moment.at));
        }
        self.create(&new_id, record::commit(&fork, texts), Vec::new()).await?;
        Ok(new_id)
    }

    /// A case as JSON lines: a header, its events as they are stored, and the letters that it has yet to read.
    pub async fn export(&self, id: impl Into<CaseId>) -> Result<String, EngineError> {
        let (id, journal) = (id.into(), &self.0.journal);
        for _ in 0..EXPORT_TRIES {
            let letters = journal.letters(Some(&id)).await?;
            let events = self.stored(&id).await?;
            // A letter that was read in between would be followed twice.
            if journal.letters(Some(&id)).await?.starts_with(&letters) {
                let header = Header::line(id, events.len(), letters.len());
                let lines = [header].into_iter().chain(events).chain(letters.into_iter().map(|letter| letter.text));
                return Ok(lines.map(|line| line + "\n").collect());
            }
        }
        Err(JournalError::Busy(id).into())
    }

    /// Stores an [exported](Self::export) case, under its own id or a new one, and hands that back. Nothing runs.
    ///
    /// It is the same case, with the same times and idempotency keys, so only one of the two should go on. Its
    /// definition comes with it: resuming it runs whatever commands that names.
    ///
    /// # Errors
    ///
    /// [`EngineError::BadExport`] and [`EngineError::CaseExists`].
    pub async fn import(&self, text: &str, new_id: Option<CaseId>) -> Result<CaseId, EngineError> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let lines: Vec<(usize, &str)> = lines.filter(|(_, line)| !line.is_empty()).collect();
        let header = Header::of(&lines)?;
        let id = NewCase::checked_id(new_id.or(Some(header.id)))?;
        let (events, letters) = lines[1..].split_at(header.events);

        let (mut state, mut started) = (State::new(id.clone()), None);
        for &(line, text) in events {
            record::follow(&mut state, text).map_err(|fault| bad(line, fault))?;
            started.get_or_insert(state.latest());
        }
        for &(line, text) in letters {
            record::parse_letter(text).map_err(|fault| bad(line, fault))?;
        }
        let texts = |lines: &[(usize, &str)]| lines.iter().map(|&(_, text)| text.to_owned()).collect();
        let (mut events, moment): (Vec<_>, _) = (texts(events), Moment::new(state.latest(), 0));
        // Or the scheduler of this store would go on with it unasked.
        let taken_back = self.stimulate(&mut state, Payload::Relay(Relay::TakeBack), moment)?;
        events.extend(taken_back.iter().map(|event| record::encode(event, moment.at)));
        self.create(&id, record::commit(&state, events).started(started.unwrap_or_default()), texts(letters)).await?;
        Ok(id)
    }

    /// Removes for good the cases that are [`prunable`](Self::prunable), and hands back their ids.
    pub async fn prune(&self, older_than: Duration) -> Result<Vec<CaseId>, EngineError> {
        let mut removed = Vec::new();
        for batch in self.prunable(older_than).await?.chunks(PRUNED_TOGETHER) {
            let outcomes = try_join_all(batch.iter().map(|id| self.remove_if_stale(id, older_than))).await?;
            removed.extend(outcomes.into_iter().flatten());
        }
        Ok(removed)
    }

    /// The cases that ended at least this long ago, that nobody drives, and that have no unread letter.
    pub async fn prunable(&self, older_than: Duration) -> Result<Vec<CaseId>, EngineError> {
        let mut found = Vec::new();
        for case in self.cases(&Listing::all()).await? {
            if !case.driven && self.is_stale(&case, older_than).await? {
                found.push(case.id);
            }
        }
        Ok(found)
    }

    /// A message may have opened the case again since it was listed, so it is looked at once more under the claim.
    async fn remove_if_stale(&self, id: &CaseId, older_than: Duration) -> Result<Option<CaseId>, EngineError> {
        let claim = match self.0.journal.claim(id).await {
            Err(JournalError::Busy(_)) => return Ok(None),
            claimed => claimed?,
        };
        match self.summary(id).await? {
            Some(case) if self.is_stale(&case, older_than).await? => {
                self.0.journal.remove(&claim).await?;
                Ok(Some(case.id))
            }
            _ => Ok(None),
        }
    }

    async fn is_stale(&self, case: &CaseSummary, older_than: Duration) -> Result<bool, EngineError> {
        let age = self.clock().now().since(case.updated);
        Ok(case.status.has_ended() && age >= older_than && self.0.journal.letters(Some(&case.id)).await?.is_empty())
    }

    /// The letters go first, since they alone make no case: whatever fails, there is the whole case or none.
    async fn create(&self, id: &CaseId, commit: Commit, letters: Vec<String>) -> Result<(), EngineError> {
        let claim = self.claim_unused(id).await?;
        for letter in letters {
            self.0.journal.post(id, letter).await?;
        }
        let Err(error) = self.0.journal.append(&claim, commit).await else { return Ok(()) };
        _ = self.0.journal.remove(&claim).await;
        Err(error.into())
    }

    /// Claims an id that no case has, and throws away any letters that were left for it.
    pub(super) async fn claim_unused(&self, id: &CaseId) -> Result<Claim, EngineError> {
        if self.summary(id).await?.is_none() {
            match self.0.journal.claim(id).await {
                Ok(claim) if self.summary(id).await?.is_none() => {
                    self.0.journal.remove(&claim).await?;
                    return Ok(claim);
                }
                Ok(_) | Err(JournalError::Busy(_)) => {}
                Err(error) => return Err(error.into()),
            }
        }
        Err(EngineError::CaseExists(id.clone()))
    }
}

/// The first line of an export. Its counts are what shows that the rest is whole.
#[derive(Serialize, Deserialize)]
struct Header {
    format: String,
    v: u32,
    id: CaseId,
    events: usize,
    letters: usize,
}

impl Header {
    const FORMAT: &str = "planwright-case";
    const VERSION: u32 = 1;

    fn line(id: CaseId, events: usize, letters: usize) -> String {
        let header = Header { format: Header::FORMAT.to_owned(), v: Header::VERSION, id, events, letters };
        serde_json::json!(header).to_string()
    }

    /// The header of these numbered lines, if the others are as many as it says.
    fn of(lines: &[(usize, &str)]) -> Result<Header, EngineError> {
        let (first, text) = lines.first().copied().unwrap_or((1, ""));
        // A later version may have other fields, so these two are read first.
        let fields: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
        if fields["format"] != Header::FORMAT {
            return Err(bad(first, "is not the header that an exported case begins with"));
        }
        if let Some(v) = fields["v"].as_u64().filter(|&v| v > Header::VERSION.into()) {
            let known = Header::VERSION;
            return Err(bad(
                first,
                format!("is of format {v}, and this release reads up to {known}; use a newer release"),
            ));
        }
        let header = Header::deserialize(fields).map_err(|error| bad(first, Fault::from(error)))?;
        let (promised, found) = (header.events.saturating_add(header.letters), lines.len() - 1);
        match lines[1..].get(promised) {
            _ if header.events == 0 => Err(bad(first, Fault::Damaged("a case has at least one event".to_owned()))),
            Some(&(line, _)) => Err(bad(line, format!("is beyond the {promised} records that the header counts"))),
            None if found < promised => {
                let fault = format!("is its last, with {found} of {promised} records: it has been cut short");
                Err(bad(lines[found].0, fault))
            }
            None => Ok(header),
        }
    }
}

fn bad(line: usize, fault: impl ToString) -> EngineError {
    EngineError::BadExport { line, fault: fault.to_string() }
}
