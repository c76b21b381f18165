//! Compares the ledger with the journal.
//!
//! It is done after every process, and not only at the end, when a later process could have made up for a fault.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use super::{
    journal::Journal,
    ledger::{Ledger, Line, Mark},
    scenario::{self, DENIED, Decision, HELD},
};

/// Both accounts, at a moment when no process of the case is alive.
#[derive(Default)]
pub(super) struct Accounts {
    pub(super) ledger: Ledger,
    pub(super) journal: Journal,
}

/// A broken promise. Most name their step.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    Repeated(String),
    Forbidden(String),
    Unrecorded(String),
    WrongKey(String),
    Invented(String),
    Lost(String),
    Rewritten,
    Missing(String),
    Unexpected(String),
    WrongEnding(String),
}

impl Accounts {
    pub(super) fn faults(&self, earlier: &Accounts, decision: Decision) -> BTreeSet<Fault> {
        let mut faults = BTreeSet::from_iter(self.unasked().chain(self.rerun(earlier)).chain(self.unrecorded()));
        faults.extend(self.wrong_keys().chain(self.invented()));
        faults.extend((!self.journal.0.starts_with(&earlier.journal.0)).then_some(Fault::Rewritten));
        faults.extend(self.journal.ending().into_iter().flat_map(|status| self.at_the_end(status, decision)));
        faults
    }

    /// The lines that the ledger has gained.
    pub(super) fn since(&self, earlier: &Accounts) -> &[Line] {
        &self.ledger.0[earlier.ledger.0.len()..]
    }

    /// The person writes `allow` before a command that may be killed, so the journal must have the answer too.
    pub(super) fn unheard(&self) -> impl Iterator<Item = Fault> {
        self.starts().filter_map(|(step, _)| {
            let count = |is_it: fn(&Mark) -> bool| self.ledger.marks(step).filter(|mark| is_it(mark)).count();
            let allowed = 1 + count(|mark| *mark == Mark::Refuse) + self.journal.replies(step, "retry");
            match count(|mark| matches!(mark, Mark::Start(_))) {
                _ if step == HELD && self.journal.replies(step, "approve") == 0 => Some(Fault::Forbidden(step.into())),
                runs if runs > allowed && !scenario::is_repeatable(step) => Some(Fault::Repeated(step.into())),
                _ => None,
            }
        })
    }

    /// Whether a step may start follows from its last line.
    fn unasked(&self) -> impl Iterator<Item = Fault> {
        let mut last = BTreeMap::new();
        self.ledger.0.iter().filter_map(move |Line { step, mark }| match (last.insert(step, mark), mark) {
            (_, Mark::Start(_)) if step == DENIED => Some(Fault::Forbidden(step.clone())),
            (None, Mark::Start(_)) if step == HELD => Some(Fault::Forbidden(step.clone())),
            _ if scenario::is_repeatable(step) => None,
            (Some(Mark::Start(_) | Mark::Finish(_)), Mark::Start(_)) => Some(Fault::Repeated(step.clone())),
            _ => None,
        })
    }

    /// Not even a repeatable step may run once its result is stored.
    fn rerun(&self, earlier: &Accounts) -> impl Iterator<Item = Fault> {
        let again = self.since(earlier).iter().filter(|line| earlier.journal.has_result(&line.step));
        again.map(|line| Fault::Repeated(line.step.clone()))
    }

    fn unrecorded(&self) -> impl Iterator<Item = Fault> {
        let runs = |step| self.starts().filter(|&(started, _)| started == step).count();
        let steps = self.starts().map(|(step, _)| step);
        steps.filter(move |step| runs(*step) > self.journal.attempts(step)).map(|step| Fault::Unrecorded(step.into()))
    }

    /// Two runs share a key exactly if they are of the same step.
    fn wrong_keys(&self) -> impl Iterator<Item = Fault> {
        let is_wrong = |one: &(&str, &str)| self.starts().any(|other| (one.0 == other.0) != (one.1 == other.1));
        self.starts().filter(is_wrong).map(|(step, _)| Fault::WrongKey(step.into()))
    }

    fn invented(&self) -> impl Iterator<Item = Fault> {
        let results = self.journal.results().filter(|(step, _)| scenario::has_worker(step));
        let unknown = results.filter(|&(step, output)| self.ledger.receipts(step).all(|receipt| output != receipt));
        unknown.map(|(step, _)| Fault::Invented(step.into()))
    }

    fn at_the_end(&self, status: &str, decision: Decision) -> Vec<Fault> {
        let finished = self.ledger.0.iter().filter(|line| matches!(line.mark, Mark::Finish(_)));
        let done = BTreeSet::from_iter(finished.map(|line| line.step.as_str()));
        let expected = BTreeSet::from_iter(decision.deeds());

        let lost = done.iter().filter(|step| !self.journal.has_result(step)).map(|&step| Fault::Lost(step.into()));
        let missing = expected.difference(&done).map(|&step| Fault::Missing(step.into()));
        let unexpected = done.difference(&expected).map(|&step| Fault::Unexpected(step.into()));
        let ending = (status != decision.status().to_string()).then(|| Fault::WrongEnding(status.into()));
        lost.chain(missing).chain(unexpected).chain(ending).collect()
    }

    /// The step and the idempotency key of each run of a worker.
    fn starts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.ledger.0.iter().filter_map(|line| match &line.mark {
            Mark::Start(key) => Some((line.step.as_str(), key.as_str())),
            _ => None,
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Repeated(step) => write!(f, "`{step}` ran again unasked"),
            Fault::Forbidden(step) => write!(f, "`{step}` ran although it was denied or not approved"),
            Fault::Unrecorded(step) => write!(f, "`{step}` ran without being recorded first"),
            Fault::WrongKey(step) => write!(f, "`{step}` changed its idempotency key, or shares it with another step"),
            Fault::Invented(step) => write!(f, "`{step}` has a result that no worker gave"),
            Fault::Lost(step) => write!(f, "`{step}` was done, and the case ended without its result"),
            Fault::Rewritten => write!(f, "an event that was stored has changed or is gone"),
            Fault::Missing(step) => write!(f, "`{step}` was never done"),
            Fault::Unexpected(step) => write!(f, "`{step}` was done, and should not have been"),
            Fault::WrongEnding(status) => write!(f, "the case should not have ended as {status}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::{Fault::*, *};

    /// The ledger's lines are parted by commas, and so are the events: `STEP` starts, `STEP=OUTPUT` completes, and
    /// `!STATUS` ends the case.
    fn accounts(ledger: &str, journal: &str) -> Accounts {
        let event = |text: &str| match (text.strip_prefix('!'), text.split_once('=')) {
            (Some(status), _) => json!({ "type": "case_ended", "status": status }),
            (_, Some((step, output))) => json!({ "type": "step_completed", "step": step, "output": output }),
            _ => json!({ "type": "step_started", "step": text }),
        };
        let journal = Journal(journal.split_terminator(", ").map(event).collect());
        Accounts { ledger: ledger.replace(", ", "\n").parse().unwrap(), journal }
    }

    #[track_caller]
    fn check(earlier: [&str; 2], now: [&str; 2], expected: &[Fault]) {
        let faults = accounts(now[0], now[1]).faults(&accounts(earlier[0], earlier[1]), Decision::Reject);
        assert_eq!(Vec::from_iter(faults), expected);
    }

    const NOTHING: [&str; 2] = ["", ""];

    /// The accounts of a rejected case in which nothing went wrong.
    fn sound() -> [String; 2] {
        let lines = Decision::Reject.deeds().map(|step| format!("start {step} k-{step}, finish {step} r, "));
        let events = Decision::Reject.deeds().map(|step| format!("{step}, {step}=r, "));
        [lines.collect(), String::from_iter(events) + "!failed"]
    }

    #[test]
    fn a_write_may_run_again_only_after_a_refusal_or_when_asked() {
        check(NOTHING, ["start ship k, refuse ship -, start ship k", "ship, ship"], &[]);
        check(NOTHING, ["start ship k, allow ship -, start ship k", "ship, ship"], &[]);
        check(NOTHING, ["start ship k, start ship k", "ship, ship"], &[Repeated("ship".into())]);
        check(NOTHING, ["start ship k, finish ship r, start ship k", "ship, ship"], &[Repeated("ship".into())]);
    }

    #[test]
    fn to_be_asked_twice_allows_one_run() {
        let ledger = "start ship k, allow ship -, allow ship -, start ship k, start ship k";
        check(NOTHING, [ledger, "ship, ship, ship"], &[Repeated("ship".into())]);
    }

    #[test]
    fn a_repeatable_step_may_run_again_until_its_result_is_stored() {
        let (once, twice) = ("start look k, finish look r", "start look k, finish look r, start look k");
        check([once, "look"], [twice, "look, look"], &[]);
        check([once, "look, look=r"], [twice, "look, look=r, look"], &[Repeated("look".into())]);
    }

    #[test]
    fn a_denied_step_never_runs_and_a_held_one_only_once_approved() {
        check(NOTHING, ["start forbidden k", "forbidden"], &[Forbidden("forbidden".into())]);
        check(NOTHING, ["start publish k", "publish"], &[Forbidden("publish".into())]);
        check(NOTHING, ["allow publish -, start publish k", "publish"], &[]);
    }

    #[test]
    fn each_run_is_recorded_first() {
        check(NOTHING, ["", "ship"], &[]);
        check(NOTHING, ["start ship k", ""], &[Unrecorded("ship".into())]);
        check(NOTHING, ["start look k, start look k", "look"], &[Unrecorded("look".into())]);
    }

    #[test]
    fn a_key_belongs_to_one_step() {
        check(NOTHING, ["start look a, start look b", "look, look"], &[WrongKey("look".into())]);
        let both = [WrongKey("look".into()), WrongKey("ship".into())];
        check(NOTHING, ["start look k, start ship k", "look, ship"], &both);
    }

    #[test]
    fn a_result_is_one_that_its_worker_gave() {
        check(NOTHING, ["start ship k", "ship, ship=r"], &[Invented("ship".into())]);
        check(NOTHING, ["start ship k, finish ship r", "ship, ship=other"], &[Invented("ship".into())]);
    }

    #[test]
    fn what_was_stored_stays() {
        let ledger = "start ship k, finish ship r";
        check([ledger, "ship, ship=r"], [ledger, "ship"], &[Rewritten]);
    }

    #[test]
    fn a_case_ends_as_decided_with_every_deed_done_and_recorded() {
        let [ledger, journal] = sound();
        check(NOTHING, [&ledger, &journal], &[]);
        check(NOTHING, [&ledger, &journal.replace("!failed", "!completed")], &[WrongEnding("completed".into())]);

        let without_result = journal.replace("charge/undo=r, ", "");
        check(NOTHING, [&ledger, &without_result], &[Lost("charge/undo".into())]);
        let without_deed = ledger.replace("finish charge/undo r, ", "");
        check(NOTHING, [&without_deed, &without_result], &[Missing("charge/undo".into())]);

        let more = [ledger + "start notify k, finish notify r", format!("notify, notify=r, {journal}")];
        check(NOTHING, [&more[0], &more[1]], &[Unexpected("notify".into())]);
    }

    #[test]
    fn a_permission_counts_only_once_the_journal_has_it() {
        let mut accounts = accounts(&format!("allow {HELD} -, start {HELD} k, allow {HELD} -, start {HELD} k"), HELD);
        for (reply, fault) in [("approve", Forbidden(HELD.into())), ("retry", Repeated(HELD.into()))] {
            assert_eq!(accounts.unheard().next(), Some(fault));
            assert!(!accounts.journal.has_heard("settle", &["order".into(), reply.into()]));
            accounts
                .journal
                .0
                .push(json!({ "type": "request_answered", "step": HELD, "request": reply, "reply": reply }));
            assert!(accounts.journal.has_heard("settle", &["order".into(), reply.into()]));
        }
        assert_eq!(accounts.unheard().next(), None);
    }
}
