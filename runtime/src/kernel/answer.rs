//! What people say to a request, and who may say it.

use indexmap::IndexSet;
use planwright_engine_api::{Quorum, RequestId, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    ItemId, Refusal, State,
    message::usable,
    state::{Offer, Phase},
};

/// An answer to one request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Answer {
    /// The request, as a report's `waiting` lists it.
    pub request: RequestId,
    /// What is said.
    pub reply: Reply,
    /// Who says so.
    pub by: Option<String>,
    /// Why.
    pub reason: Option<String>,
}

/// What can be said to a request.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reply {
    /// The held action may run, with the input that was shown.
    Approve,
    /// The held action must not run. Unless that is caught, it ends the goal.
    Reject,
    /// This is the answer to the task; or the doubtful action did happen, and this is its output.
    Output(Value),
    /// The doubtful action should run again, under the same idempotency key.
    Retry,
    /// The doubtful action counts as failed; or the task is declined, which fails its step.
    Fail,
    /// The author takes the task, so that nobody else may answer it.
    Claim,
    /// The task is open to all its candidates again. Any of them may say so.
    Release,
}

impl Answer {
    /// An answer with no author and no reason.
    pub fn new(request: impl Into<RequestId>, reply: Reply) -> Self {
        Answer { request: request.into(), reply, by: None, reason: None }
    }

    /// Says who gives it. The engine takes the name on trust, so a service must have checked it.
    #[must_use]
    pub fn by(self, author: impl Into<String>) -> Self {
        Answer { by: Some(author.into()), ..self }
    }

    /// Says why.
    #[must_use]
    pub fn reason(self, reason: impl Into<String>) -> Self {
        Answer { reason: Some(reason.into()), ..self }
    }

    /// The step that waits for this answer.
    pub(super) fn addressee(&self, state: &State, now: Timestamp) -> Result<ItemId, Refusal> {
        let request = self.request.clone();
        let Some(&item) = state.requests.get(&request) else { return Err(Refusal::UnknownRequest(request)) };
        let Some(open) = state[item].request().filter(|open| open.id == request) else {
            return Err(Refusal::Closed(request));
        };
        let fits = match (&state[item].phase, &self.reply) {
            (Phase::Waiting(_), _) if open.offer.is_none() => Err(Refusal::NeedsWaiting(request)),
            _ if open.expires.is_some_and(|at| at <= now) => Err(Refusal::Expired(request)),
            _ if let Some(offer) = &open.offer => self.fits_task(state, item, offer),
            (Phase::InDoubt(_), Reply::Output(output)) => usable(state, item, output),
            (Phase::InDoubt(_), Reply::Retry | Reply::Fail) => Ok(()),
            (Phase::InDoubt(_), _) => Err(Refusal::NeedsSettling(request)),
            (_, Reply::Approve | Reply::Reject) => self.fits_hold(&open.quorums, &state[item].clearance().approved_by),
            _ => Err(Refusal::NeedsApproval(request)),
        };
        fits.map(|()| item)
    }

    fn fits_hold(&self, quorums: &[Quorum], approved_by: &[String]) -> Result<(), Refusal> {
        self.is_by_one_of(quorums.iter().flat_map(|quorum| &quorum.of).map(String::as_str))?;
        let is_enough = quorums.iter().all(|quorum| quorum.is_met(approved_by));
        match self.by.clone().filter(|by| approved_by.contains(by) && self.reply == Reply::Approve && !is_enough) {
            Some(by) => Err(Refusal::AlreadyApproved { request: self.request.clone(), by }),
            None => Ok(()),
        }
    }

    fn fits_task(&self, state: &State, item: ItemId, offer: &Offer) -> Result<(), Refusal> {
        let request = self.request.clone();
        if matches!(self.reply, Reply::Approve | Reply::Reject | Reply::Retry) {
            return Err(Refusal::NeedsDoing(request));
        }
        self.is_by_one_of(offer.candidates.iter().map(|name| name.as_str()))?;
        match (&self.reply, &offer.claimed_by) {
            (Reply::Release, _) => Ok(()),
            (_, Some(by)) if self.by.as_ref() != Some(by) => Err(Refusal::Claimed { request, by: by.clone() }),
            (Reply::Claim, Some(_)) => Err(Refusal::Repeated),
            (Reply::Claim, None) if self.by.as_ref().is_none_or(|by| by.trim().is_empty()) => {
                Err(Refusal::Nameless(request))
            }
            (Reply::Output(output), _) => usable(state, item, output),
            _ => Ok(()),
        }
    }

    /// Where nobody is named, anyone may answer.
    fn is_by_one_of<'a>(&self, names: impl Iterator<Item = &'a str>) -> Result<(), Refusal> {
        let entitled: IndexSet<&str> = names.collect();
        if entitled.is_empty() || self.by.as_deref().is_some_and(|by| entitled.contains(by)) {
            return Ok(());
        }
        let entitled = entitled.into_iter().map(str::to_owned).collect();
        Err(Refusal::NotEntitled { request: self.request.clone(), entitled, by: self.by.clone() })
    }
}
