//! The one connection that writes. It holds the lock on which claims hang, and hears of letters.

use std::{
    future::poll_fn,
    sync::{Arc, Mutex, PoisonError},
};

use planwright_common_spi::Doorbell;
use tokio::task::JoinSet;
use tokio_postgres::{AsyncMessage, Client, Statement};

use super::{
    address::{Address, SILENCE},
    database::{Fault, SETTINGS},
};

pub(super) struct Session {
    pub(super) owner: i32,
    client: Client,
    write: Statement,
    /// To drop it closes the connection at once, even in the middle of a statement.
    _connection: JoinSet<()>,
}

#[derive(Clone, Default)]
pub(super) struct Doorbells(Arc<Mutex<Vec<Doorbell>>>);

impl Session {
    pub(super) async fn open(address: &Address, doorbells: Doorbells) -> Result<Session, Fault> {
        let (client, mut connection) = address.config.connect(address.tls.clone()).await?;
        let mut _connection = JoinSet::new();
        _connection.spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| connection.poll_message(context)).await {
                if let AsyncMessage::Notification(notice) = message {
                    doorbells.lock().retain(|ring| ring(&notice.payload().into()));
                }
            }
        });
        // By default the server would keep the claims of a machine that has vanished for two hours. And a
        // timeout that a database sets for others would cost this session every claim.
        let (idle, silence) = (SILENCE.as_secs() / 2, SILENCE.as_millis());
        let settings = format!(
            "SET tcp_keepalives_idle = {idle}; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 5;
             SET tcp_user_timeout = {silence}; SET idle_session_timeout = 0;
             SET lock_timeout = 0; SET statement_timeout = 0; {SETTINGS}; LISTEN planwright"
        );
        client.batch_execute(&settings).await?;
        let owner = client.query_one("SELECT planwright.enlist()", &[]).await?.try_get(0)?;
        let write = client.prepare("SELECT * FROM planwright.write($1, $2::text::jsonb)").await?;
        Ok(Session { owner, client, write, _connection })
    }

    pub(super) fn is_open(&self) -> bool {
        !self.client.is_closed()
    }

    /// Commits a JSON list of writes, and gives the answer to each.
    pub(super) async fn write(&self, writes: &str) -> Result<Vec<Option<i64>>, Fault> {
        let rows = self.client.query(&self.write, &[&self.owner, &writes]).await?;
        Ok(rows.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?)
    }
}

impl Doorbells {
    pub(super) fn lock(&self) -> std::sync::MutexGuard<'_, Vec<Doorbell>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
