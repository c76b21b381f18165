//! Cases and notes in PostgreSQL.

mod address;
mod database;
mod memory;
mod migrate;
mod reads;
mod session;
mod tls;
mod writer;

use std::{borrow::Cow, fmt, sync::Arc};

use async_trait::async_trait;
use planwright_common_spi::{
    Backlog, CaseSummary, Claim, Commit, Doorbell, Journal, JournalError, Letter, Listing, MemoryStore,
};
use planwright_engine_api::{CaseId, Timestamp};

use crate::stored::{self, Ticket};
use address::Address;
use database::Database;
use writer::{Write, Writer};

/// A [`Journal`] and a [`MemoryStore`] in the schema `planwright` of a PostgreSQL database. It is cheap to clone.
///
/// Its clones write through one connection, in groups, and read through a pool of up to four more. That connection
/// holds an advisory lock, and claims last as long as the lock. So a driver that loses it can append nothing more, and
/// a pooler between the two must be in session mode.
///
/// It connects when it is first used, and again after any failure. The tables are made then, if need be.
///
/// ```no_run
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), planwright_common_spi::JournalError> {
/// let store = planwright_adapters::Postgres::new("postgres://ada@db.example.com/cases?sslmode=verify-full")?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Postgres {
    database: Arc<Database>,
    writer: Writer,
}

/// Ends a claim when it is dropped, even one whose answer nobody has waited for.
struct Held {
    ticket: Ticket,
    writer: Writer,
}

impl Postgres {
    /// The store at a `postgres://` URL. It must be called in a tokio runtime.
    ///
    /// `sslmode` is `disable`, `prefer` (the default), `require` or `verify-full`, with `sslrootcert` for a certificate
    /// authority of your own. `PGPASSWORD`, `PGSSLMODE` and `PGSSLROOTCERT` fill in what the URL leaves out.
    pub fn new(url: &str) -> Result<Self, JournalError> {
        let database = Arc::new(Database::new(Address::parse(url)?));
        Ok(Postgres { writer: Writer::start(Arc::clone(&database)), database })
    }

    /// A URL with no password, which is safe to show. Text that is no URL comes back as it is.
    #[doc(hidden)]
    pub fn redact(url: &str) -> String {
        address::redact(url)
    }

    /// The database, once it has the end of every claim that was dropped before.
    async fn settled(&self) -> &Database {
        self.writer.releases_so_far().await;
        &self.database
    }

    fn ticket(claim: &Claim) -> Result<Ticket, JournalError> {
        claim.guard::<Held>().map(|held| held.ticket.clone()).ok_or_else(|| JournalError::Busy(claim.case().clone()))
    }
}

#[async_trait]
impl Journal for Postgres {
    async fn claim(&self, case: &CaseId) -> Result<Claim, JournalError> {
        let held = Held { ticket: Ticket::new(case), writer: self.writer.clone() };
        self.writer.write(Write::Claim(held.ticket.clone())).await?;
        Ok(Claim::new(case.clone(), held))
    }

    async fn append(&self, claim: &Claim, commit: Commit) -> Result<(), JournalError> {
        stored::check(claim.case(), &commit)?;
        self.writer.write(Write::Append(Postgres::ticket(claim)?, commit)).await
    }

    async fn read(&self, case: &CaseId, after: u64) -> Result<Vec<String>, JournalError> {
        self.database.events(case, after).await
    }

    async fn summaries(&self, listing: &Listing) -> Result<Vec<CaseSummary>, JournalError> {
        self.settled().await.summaries(listing).await
    }

    async fn backlog(&self, name: Option<&str>, now: Timestamp) -> Result<Backlog, JournalError> {
        self.settled().await.backlog(name, now).await
    }

    async fn post(&self, case: &CaseId, text: String) -> Result<(), JournalError> {
        self.writer.write(Write::Post(case.clone(), text)).await
    }

    async fn letters(&self, case: Option<&CaseId>) -> Result<Vec<Letter>, JournalError> {
        match case {
            Some(case) => self.settled().await.letters_to(case).await,
            None => self.settled().await.letters_for(self.writer.owner()).await,
        }
    }

    async fn remove(&self, claim: &Claim) -> Result<(), JournalError> {
        self.writer.write(Write::Remove(Postgres::ticket(claim)?)).await
    }

    fn on_post(&self, ring: Doorbell) {
        self.writer.on_post(ring);
    }

    fn memory(&self) -> Option<Arc<dyn MemoryStore>> {
        Some(Arc::new(self.clone()))
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.writer.release(self.ticket.clone());
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Postgres").field(&self.database.address.shown).finish()
    }
}

/// PostgreSQL's text cannot hold a NUL. No case's id has a control character, so what stands in for one names no other.
fn storable(name: &str) -> Cow<'_, str> {
    if name.contains('\0') { name.replace('\0', "\u{1}").into() } else { name.into() }
}
