//! The task that groups the writes: each group is whatever has queued up during the last.

use std::sync::{
    Arc,
    atomic::{AtomicI32, AtomicUsize, Ordering},
};

use planwright_common_spi::{Commit, Doorbell, JournalError};
use planwright_engine_api::CaseId;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::{
    database::Database,
    session::{Doorbells, Session},
    storable,
};
use crate::stored::{Ticket, integer};

const LARGEST_GROUP: usize = 1_024;
/// A group ends with the write that takes it past this.
const GROUP_BYTES: usize = 8 << 20;

type Verdict = Result<(), JournalError>;

#[derive(Clone)]
pub(super) struct Writer {
    queue: mpsc::UnboundedSender<Request>,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    /// That of the latest session, or 0 before the first.
    owner: AtomicI32,
    /// How many releases are queued or under way.
    releasing: AtomicUsize,
    doorbells: Doorbells,
}

enum Request {
    Write(Write, oneshot::Sender<Verdict>),
    /// Is dropped once all that came before it is done.
    Barrier(oneshot::Sender<()>),
}

pub(super) enum Write {
    Claim(Ticket),
    Release(Ticket),
    Append(Ticket, Commit),
    Post(CaseId, String),
    Remove(Ticket),
}

impl Writer {
    /// The task ends with the last clone, and its session with it.
    pub(super) fn start(database: Arc<Database>) -> Writer {
        let ((queue, requests), shared) = (mpsc::unbounded_channel(), Arc::<Shared>::default());
        tokio::spawn(Task { database, shared: Arc::clone(&shared), session: None }.serve(requests));
        Writer { queue, shared }
    }

    pub(super) async fn write(&self, write: Write) -> Verdict {
        let (reply, verdict) = oneshot::channel();
        _ = self.queue.send(Request::Write(write, reply));
        verdict.await.unwrap_or_else(|_| Err(JournalError::Unavailable("the store's runtime has shut down".to_owned())))
    }

    pub(super) fn release(&self, ticket: Ticket) {
        self.shared.releasing.fetch_add(1, Ordering::SeqCst);
        _ = self.queue.send(Request::Write(Write::Release(ticket), oneshot::channel().0));
    }

    /// Reads take another connection, and must not overtake the end of a claim.
    pub(super) async fn releases_so_far(&self) {
        if self.shared.releasing.load(Ordering::SeqCst) > 0 {
            let (barrier, passed) = oneshot::channel();
            _ = self.queue.send(Request::Barrier(barrier));
            _ = passed.await;
        }
    }

    pub(super) fn owner(&self) -> i32 {
        self.shared.owner.load(Ordering::SeqCst)
    }

    pub(super) fn on_post(&self, ring: Doorbell) {
        self.shared.doorbells.lock().push(ring);
    }
}

struct Task {
    database: Arc<Database>,
    shared: Arc<Shared>,
    session: Option<Session>,
}

impl Task {
    async fn serve(mut self, mut requests: mpsc::UnboundedReceiver<Request>) {
        while let Some(first) = requests.recv().await {
            let (mut group, mut barriers, mut bytes) = (Vec::new(), Vec::new(), 0);
            for request in [first].into_iter().chain(std::iter::from_fn(|| requests.try_recv().ok())) {
                match request {
                    Request::Barrier(barrier) => barriers.push(barrier),
                    Request::Write(write, reply) => {
                        bytes += write.bytes();
                        group.push((write, reply));
                    }
                }
                if group.len() == LARGEST_GROUP || bytes > GROUP_BYTES {
                    break;
                }
            }
            // Two groups that lock their cases in the same order cannot deadlock. One case's writes keep their order.
            group.sort_by(|(one, _), (other, _)| one.case().cmp(other.case()));
            let (writes, replies): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            let verdicts = self.commit(&writes).await.unwrap_or_else(|error| vec![Err(error); writes.len()]);
            self.shared.releasing.fetch_sub(writes.iter().filter(|write| write.is_release()).count(), Ordering::SeqCst);
            replies.into_iter().zip(verdicts).for_each(|(reply, verdict)| _ = reply.send(verdict));
        }
    }

    /// Any failure ends the session, and so every claim: nobody knows which of the group's were made or ended.
    async fn commit(&mut self, writes: &[Write]) -> Result<Vec<Verdict>, JournalError> {
        let session = self.session.take().filter(Session::is_open);
        if writes.is_empty() || session.is_none() && writes.iter().all(Write::is_release) {
            self.session = session;
            return Ok(Vec::new());
        }
        let attempt = self.database.attempt(async {
            let session = match session {
                Some(session) => session,
                None => Session::open(&self.database.address, self.shared.doorbells.clone()).await?,
            };
            self.shared.owner.store(session.owner, Ordering::SeqCst);
            let answers = session.write(&Value::from_iter(writes.iter().map(Write::row)).to_string()).await?;
            Ok((session, answers))
        });
        let (session, answers) = attempt.await?;
        self.session = Some(session);
        Ok(writes.iter().zip(answers).map(|(write, answer)| self.verdict(write, answer)).collect())
    }

    fn verdict(&self, write: &Write, answer: Option<i64>) -> Verdict {
        let (Some(answer), case) = (answer, write.case().clone()) else { return Ok(()) };
        Err(match (write, u64::try_from(answer)) {
            (Write::Append(_, commit), Ok(found)) => JournalError::Conflict { case, expected: commit.expected, found },
            (Write::Claim(_), _) => JournalError::Busy(case),
            _ => self
                .database
                .address
                .unavailable(&format!("the connection was lost, and with it the claim on `{case}`")),
        })
    }
}

impl Write {
    fn case(&self) -> &CaseId {
        match self {
            Write::Claim(it) | Write::Release(it) | Write::Append(it, _) | Write::Remove(it) => &it.case,
            Write::Post(case, _) => case,
        }
    }

    fn is_release(&self) -> bool {
        matches!(self, Write::Release(_))
    }

    fn bytes(&self) -> usize {
        match self {
            Write::Append(_, commit) => commit.events.iter().map(String::len).sum(),
            Write::Post(_, text) => text.len(),
            Write::Claim(_) | Write::Release(_) | Write::Remove(_) => 0,
        }
    }

    /// As `planwright.write` takes it.
    fn row(&self) -> Value {
        let id = storable(self.case());
        match self {
            Write::Claim(ticket) => json!({ "kind": "claim", "id": id, "ticket": ticket.number }),
            Write::Release(ticket) => json!({ "kind": "release", "id": id, "ticket": ticket.number }),
            Write::Remove(ticket) => json!({ "kind": "remove", "id": id, "ticket": ticket.number }),
            Write::Post(_, text) => json!({ "kind": "post", "id": id, "text": text }),
            Write::Append(ticket, commit) => json!({
                "kind": "append",
                "id": id,
                "ticket": ticket.number,
                "text": commit.events.join("\n"),
                "expected": integer(commit.expected),
                "length": integer(commit.expected.saturating_add(commit.events.len() as u64)),
                "consumes": Vec::from_iter(commit.consumes.iter().copied().map(integer)),
                "name": storable(&commit.name),
                "status": commit.status,
                "started": integer(commit.started.millis()),
                "at": integer(commit.at.millis()),
                "due": commit.due.map(|due| integer(due.millis())),
            }),
        }
    }
}
