//! One queued attempt, in the process that takes it.
//!
//! A taker first leaves a mark in the case's mailbox, then reads the mailbox and the events, and calls the worker only if
//! it finds no mark but its own. Of two takers at least one finds the other's, so no attempt is made twice. It also
//! holds a claim on the attempt, by which a later taker tells whether an earlier one is still alive.

use std::{convert::Infallible, sync::Arc, time::Duration};

use planwright_common_spi::{CancellationToken, Claim, JournalError};
use planwright_engine_api::CaseId;

use crate::{
    driver::{self, Link, entropy},
    engine::{Engine, EngineError, outage::Outage},
    kernel::{Effect, Message, Outcome, Payload, Receipt, ReceiptKind, Relay, State, Ticket, Work},
    record,
};

/// How often a running attempt looks whether it is still wanted, and a store that is down is tried again.
const CHECKING: Duration = Duration::from_millis(500);
/// How often a running attempt makes sure of its claim.
const RENEWING: Duration = Duration::from_secs(2);
/// How long past its timeout a live taker is given to tell of that itself.
const GRACE: Duration = Duration::from_secs(10);

/// Where an attempt stands, for one taker.
enum Standing {
    /// It has an outcome, or is no longer awaited.
    Over,
    /// Another has come for it, and may have begun.
    Contested,
    /// Nobody has begun it, and nobody may.
    Unwanted,
    Open,
}

struct Taker<'a> {
    engine: &'a Engine,
    ticket: &'a Ticket,
    token: String,
    link: Arc<Link>,
}

impl Engine {
    pub(super) async fn perform(&self, ticket: &Ticket, by: &str) -> Result<(), EngineError> {
        self.take(ticket, by, true).await.map(drop)
    }

    /// Ends those of the attempts that no live process is making, and says whether there were any.
    pub(super) async fn withdraw_any(&self, tickets: &[Ticket]) -> Result<bool, EngineError> {
        let mut any = false;
        for ticket in tickets {
            any |= match self.withdraw(ticket).await {
                Err(EngineError::Store(JournalError::Busy(_))) => false,
                withdrawn => withdrawn?,
            };
        }
        Ok(any)
    }

    /// Ends all the queued attempts of a case, or fails at one that a live process is making.
    pub(in crate::engine) async fn withdraw_all(&self, state: &State) -> Result<(), EngineError> {
        for ticket in state.tickets(0) {
            self.withdraw(&ticket).await?;
        }
        Ok(())
    }

    async fn withdraw(&self, ticket: &Ticket) -> Result<bool, EngineError> {
        self.take(ticket, "the case's driver, to withdraw it", false).await
    }

    /// Says whether it has posted an outcome.
    async fn take(&self, ticket: &Ticket, by: &str, to_work: bool) -> Result<bool, EngineError> {
        // No case has a control character in its id.
        let name = CaseId::from(format!("{}\t{}", ticket.case, ticket.seq));
        let taker = Taker { engine: self, ticket, token: format!("{:016x}", entropy()), link: Arc::default() };
        let taken = async {
            let _duty = self.sign_on(&name, &taker.link)?;
            let claim = match self.0.journal.claim(&name).await {
                Err(JournalError::Busy(_)) if taker.is_overdue().await? => {
                    return taker
                        .post(ReceiptKind::Ended(Outcome::TimedOut(None)))
                        .await
                        .map(|()| true)
                        .map_err(Into::into);
                }
                claim => claim?,
            };
            let attempt = async {
                let Some(outcome) = taker.attempt(by, to_work).await? else { return Ok(false) };
                taker.insist(|| taker.post(ReceiptKind::Ended(outcome.clone()))).await?;
                Ok(true)
            };
            tokio::select! {
                biased;
                posted = attempt => posted,
                never = self.hold(claim) => match never {},
            }
        };
        taken.await.map_err(|error| match error {
            EngineError::Store(JournalError::Busy(_)) => JournalError::Busy(ticket.case.clone()).into(),
            error => error,
        })
    }

    /// A store drops a claim with its connection. For as long as it has not, it refuses this process too.
    async fn hold(&self, mut claim: Claim) -> Infallible {
        loop {
            tokio::time::sleep(RENEWING).await;
            if let Ok(renewed) = self.0.journal.claim(claim.case()).await {
                claim = renewed;
            }
        }
    }
}

impl Taker<'_> {
    async fn attempt(&self, by: &str, to_work: bool) -> Result<Option<Outcome>, EngineError> {
        if self.look(State::events).await? < self.ticket.seq {
            return Err(EngineError::UnknownCase(self.ticket.case.clone()));
        }
        // Whatever can fail comes before the mark, after which another taker must count the attempt as cut off.
        let hired = match self.standing().await? {
            Standing::Over => return Ok(None),
            Standing::Contested => return Ok(Some(Outcome::Interrupted)),
            Standing::Open if to_work => self.look(|state| self.hire(state)).await?.transpose()?,
            Standing::Open | Standing::Unwanted => None,
        };
        let since = self.engine.clock().now();
        self.insist(|| self.post(ReceiptKind::Taken { by: by.to_owned(), token: self.token.clone(), since })).await?;
        Ok(match (self.insist(|| self.standing()).await?, hired) {
            (Standing::Over, _) => None,
            (Standing::Contested, _) => Some(Outcome::Interrupted),
            (Standing::Open, Some((worker, work))) => {
                let cancellation = work.job.cancellation.clone();
                tokio::select! {
                    biased;
                    outcome = driver::work(Some(worker.into_worker()), work, &self.link) => Some(outcome),
                    () = self.until_unawaited(cancellation) => None,
                }
            }
            (Standing::Open | Standing::Unwanted, _) => Some(Outcome::NotStarted),
        })
    }

    fn hire(&self, state: &State) -> Option<Result<(driver::Hired, Box<Work>), EngineError>> {
        let Effect::Work(work) = state.effect(self.ticket.item)? else { return None };
        let hired = self.engine.0.staff.hire_for(&work, state.definition());
        Some(hired.map(|hired| (hired, work)).map_err(|problem| EngineError::Invalid(vec![problem])))
    }

    /// The letters are read first, so that one that is consumed meanwhile is seen twice, rather than not at all.
    async fn standing(&self) -> Result<Standing, JournalError> {
        let ((receipts, is_cancelled), mut is_contested) = (self.mail().await?, false);
        for receipt in receipts {
            match receipt {
                ReceiptKind::Taken { token, .. } => is_contested |= token != self.token,
                ReceiptKind::Ended(_) => return Ok(Standing::Over),
            }
        }
        self.look(|state| match state.takers(self.ticket) {
            None => Standing::Over,
            Some(takers) if is_contested || takers.iter().any(|token| *token != self.token) => Standing::Contested,
            Some(_) if is_cancelled || state.must_not_begin(self.ticket.item) => Standing::Unwanted,
            Some(_) => Standing::Open,
        })
        .await
    }

    /// A taker that is frozen keeps its claim, and cannot tell of its own timeout.
    async fn is_overdue(&self) -> Result<bool, JournalError> {
        let (receipts, _) = self.mail().await?;
        let since = receipts.iter().find_map(|receipt| match receipt {
            ReceiptKind::Taken { since, .. } => Some(*since),
            ReceiptKind::Ended(_) => None,
        });
        let deadline = self.look(|state| state.deadline(self.ticket.item, since)).await?;
        Ok(deadline.is_some_and(|deadline| deadline + GRACE < self.engine.clock().now()))
    }

    /// The receipts of this attempt in the mailbox, and whether a cancellation is there.
    async fn mail(&self) -> Result<(Vec<ReceiptKind>, bool), JournalError> {
        let Ticket { case, item, attempt, .. } = self.ticket;
        let (mut receipts, mut is_cancelled) = (Vec::new(), false);
        for letter in self.engine.0.journal.letters(Some(case)).await? {
            match record::letter(&letter)? {
                Payload::Relay(Relay::Receipt(it)) if (it.item, it.attempt) == (*item, *attempt) => {
                    receipts.push(it.receipt);
                }
                Payload::Message(Message::Cancel(_)) => is_cancelled = true,
                _ => {}
            }
        }
        Ok((receipts, is_cancelled))
    }

    /// Does what a driver does for its own attempts: it asks the worker to end, and gives up one that was cancelled.
    ///
    /// A doubt is no such reason, since the worker's own word can still settle that.
    async fn until_unawaited(&self, cancellation: CancellationToken) {
        let item = self.ticket.item;
        loop {
            tokio::select! {
                () = tokio::time::sleep(CHECKING) => {}
                () = self.link.stopped(), if !cancellation.is_cancelled() => cancellation.cancel(),
            }
            match self
                .look(|state| (state.wants(self.ticket), state.case_has_halted() && state.must_not_begin(item)))
                .await
            {
                Ok((false, _)) => return,
                Ok((_, true)) => cancellation.cancel(),
                Ok(_) | Err(_) => {}
            }
        }
    }

    async fn post(&self, receipt: ReceiptKind) -> Result<(), JournalError> {
        let Ticket { case, item, attempt, .. } = self.ticket;
        let text = record::encode(&Receipt { item: *item, attempt: *attempt, receipt }, self.engine.clock().now());
        self.engine.0.journal.post(case, text).await
    }

    /// Tries for as long as the store is down, even through a shutdown: to give up would lose an outcome.
    async fn insist<T, F>(&self, call: impl Fn() -> F) -> Result<T, JournalError>
    where
        F: Future<Output = Result<T, JournalError>>,
    {
        let mut outage = Outage::default();
        loop {
            match call().await {
                down @ Err(JournalError::Unavailable(_)) => {
                    let Ticket { case, step, .. } = self.ticket;
                    outage.note(&format!("the step `{step}` of the case `{case}` waits for the store"), down);
                }
                answer => return answer,
            }
            tokio::time::sleep(CHECKING).await;
        }
    }

    async fn look<T>(&self, look: impl FnOnce(&State) -> T) -> Result<T, JournalError> {
        self.engine.0.recent.look(&*self.engine.0.journal, &self.ticket.case, look).await
    }
}
