//! The journal and the memory store as a process sees them: slow, and liable to fail before or after they act.

use planwright_runtime::{
    Backlog, CaseId, CaseSummary, Claim, Commit, Journal, JournalError, Letter, Listing, Match, MemoryError,
    MemoryStore, Note, NoteId, Query, Selection, Timestamp, VolatileJournal, VolatileMemory, async_trait,
};
use tokio::time::Instant;

use super::{
    process::{Process, World},
    weather::Outage,
};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Call {
    Claim,
    Append,
    Post,
    Read,
}

struct Release(Process);

#[async_trait]
impl Journal for Process {
    async fn claim(&self, case: &CaseId) -> Result<Claim, JournalError> {
        self.call(Call::Claim, async {
            let claim = self.journal().claim(case).await;
            let mut world = self.world.lock();
            world.claim = Some((self.number, claim.inspect_err(|_| world.log.reach("rival: kept out"))?));
            world.is_disturbed = false;
            world.log.say(format_args!("{self} claims the case"));
            Ok(Claim::new(case.clone(), Release(self.clone())))
        })
        .await
    }

    async fn append(&self, claim: &Claim, commit: Commit) -> Result<(), JournalError> {
        self.call(Call::Append, async {
            let stored = self.journal().append(claim, commit.clone()).await;
            self.world.with(|World { witness, ledger, log, .. }| match stored {
                Ok(()) => witness.follow(&commit, ledger, log),
                Err(_) => log.reach("store: append conflicts"),
            });
            stored
        })
        .await
    }

    async fn read(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError> {
        self.call(Call::Read, self.journal().read(case, after)).await
    }

    async fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, JournalError> {
        self.call(Call::Read, self.journal().summaries(listing)).await
    }

    async fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, JournalError> {
        self.call(Call::Read, self.journal().backlog(name, now)).await
    }

    async fn post(&self, case: &CaseId, text: String) -> Result<(), JournalError> {
        self.call(Call::Post, async {
            self.world.lock().log.say(format_args!("{self} posts {text}"));
            self.journal().post(case, text).await
        })
        .await
    }

    async fn letters(&self, case: Option<&CaseId>) -> Result<Vec<Letter>, JournalError> {
        self.call(Call::Read, self.journal().letters(case)).await
    }

    async fn remove(&self, claim: &Claim) -> Result<(), JournalError> {
        self.call(Call::Append, self.journal().remove(claim)).await
    }
}

#[async_trait]
impl MemoryStore for Process {
    async fn keep(&self, notes: Vec<Note>) -> Result<(), MemoryError> {
        self.consult(self.notes().keep(notes)).await
    }

    async fn search(&self, query: &Query) -> Result<Vec<Match>, MemoryError> {
        self.consult(self.notes().search(query)).await
    }

    async fn list(&self, selection: &Selection) -> Result<Vec<Note>, MemoryError> {
        self.consult(self.notes().list(selection)).await
    }

    async fn forget(&self, ids: &[NoteId]) -> Result<usize, MemoryError> {
        self.consult(self.notes().forget(ids)).await
    }
}

impl Process {
    fn journal(&self) -> VolatileJournal {
        self.world.lock().journal.clone()
    }

    fn notes(&self) -> VolatileMemory {
        self.world.lock().memory.clone()
    }

    async fn call<T>(&self, call: Call, act: impl Future<Output = Result<T, JournalError>>) -> Result<T, JournalError> {
        self.travel().await;
        let outage = self.world.lock().outage(call);
        let failure = || Err(JournalError::Unavailable("the store is out of order".to_owned()));
        let result = match outage {
            None => act.await,
            Some(Outage::CrashBefore | Outage::Failure) => failure(),
            Some(Outage::CrashAfter | Outage::Ambiguity) => act.await.and_then(|_| failure()),
        };
        match outage {
            None => {}
            Some(Outage::CrashBefore | Outage::CrashAfter) => self.die(),
            Some(Outage::Failure | Outage::Ambiguity) => self.world.lock().is_disturbed = true,
        }
        self.travel().await;
        result
    }

    async fn travel(&self) {
        self.live().await;
        let latency = self.world.with(|world| {
            world.stirred = Instant::now();
            world.weather.latency
        });
        self.dawdle(latency).await;
    }

    async fn consult<T>(&self, act: impl Future<Output = Result<T, MemoryError>>) -> Result<T, MemoryError> {
        self.dawdle(5).await;
        let Some(lapse) = self.world.with(World::lapse) else { return act.await };
        match lapse {
            Lapse::Failure => {}
            Lapse::Ambiguity => _ = act.await,
            Lapse::Silence => std::future::pending().await,
        }
        Err(MemoryError::new("it is out of order"))
    }
}

#[derive(Clone, Copy)]
enum Lapse {
    Failure,
    Ambiguity,
    Silence,
}

impl World {
    fn outage(&mut self, call: Call) -> Option<Outage> {
        let World { dice, weather, appends, log, .. } = self;
        let appointed = weather.appointed.filter(|(number, _)| call == Call::Append && number == appends);
        *appends += usize::from(call == Call::Append);
        // Reads are many, and would use up the outages before the case had got anywhere.
        let odds = if matches!(call, Call::Append | Call::Post) { weather.outages } else { weather.outages / 8.0 };
        let outage = match appointed {
            Some((_, outage)) => outage,
            None if weather.outages_left > 0 && dice.chance(odds) => dice.pick(&Outage::ALL),
            None => return None,
        };
        weather.outages_left = weather.outages_left.saturating_sub(1);
        log.say(format_args!("the store has an outage: {outage:?} in {call:?}"));
        log.reach(match (call, outage) {
            (Call::Append, Outage::CrashBefore) => "crash: before a commit",
            (Call::Append, Outage::CrashAfter) => "crash: after a commit",
            (_, Outage::CrashBefore | Outage::CrashAfter) => "crash: in another call",
            (Call::Append, Outage::Failure) => "store: append fails",
            (Call::Append, Outage::Ambiguity) => "store: append is ambiguous",
            (Call::Post, _) => "store: post fails or is ambiguous",
            (Call::Claim | Call::Read, _) => "store: claim or read fails",
        });
        Some(outage)
    }

    fn lapse(&mut self) -> Option<Lapse> {
        let lapses = [Lapse::Failure, Lapse::Failure, Lapse::Ambiguity, Lapse::Ambiguity, Lapse::Silence];
        self.dice.chance(self.weather.lapses).then(|| self.dice.pick(&lapses))
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        self.0.release();
    }
}
