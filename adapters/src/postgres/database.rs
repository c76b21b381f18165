//! The pool, and the bound on every call.

use std::{error::Error, time::Duration};

use deadpool_postgres::{Hook, HookError, Manager, Pool};
use planwright_common_spi::JournalError;
use tokio::sync::OnceCell;
use tokio_postgres::{Row, types::ToSql};

use super::{
    address::{Address, words},
    migrate,
};

const POOLED: usize = 4;
/// A server that has stopped, or a lock that nobody lets go, breaks no connection.
const PATIENCE: Duration = Duration::from_secs(60);

/// What every connection relies on, whatever the database's defaults.
pub(super) const SETTINGS: &str = "SET default_transaction_isolation = 'read committed';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

pub(super) type Fault = Box<dyn Error + Send + Sync>;

pub(super) struct Database {
    pub(super) address: Address,
    pool: Pool,
    migrated: OnceCell<()>,
}

impl Database {
    pub(super) fn new(address: Address) -> Self {
        let set_up = Hook::async_fn(|client, _| {
            Box::pin(async { client.batch_execute(SETTINGS).await.map_err(HookError::Backend) })
        });
        let manager = Manager::new(address.config.clone(), address.tls.clone());
        let pool = Pool::builder(manager).max_size(POOLED).post_create(set_up).build();
        Database { address, pool: pool.expect("only a timeout needs a runtime"), migrated: OnceCell::new() }
    }

    /// Runs one statement, which is a transaction by itself.
    pub(super) async fn query(&self, sql: &str, values: &[&(dyn ToSql + Sync)]) -> Result<Vec<Row>, JournalError> {
        self.attempt(async {
            let client = self.pool.get().await?;
            Ok(client.query(&client.prepare_cached(sql).await?, values).await?)
        })
        .await
    }

    /// Does some work once the tables are there, and puts its fault into words.
    pub(super) async fn attempt<T>(&self, work: impl Future<Output = Result<T, Fault>>) -> Result<T, JournalError> {
        let migrate = || async { migrate::run(&mut *self.pool.get().await?, &self.address.shown).await };
        let whole = async {
            self.migrated.get_or_try_init(migrate).await?;
            work.await
        };
        match tokio::time::timeout(PATIENCE, whole).await {
            Ok(result) => result.map_err(|fault| match fault.downcast::<JournalError>() {
                Ok(error) => *error,
                Err(fault) => self.address.unavailable(&words(&*fault)),
            }),
            Err(_) => Err(self.address.unavailable(&format!("it gave no answer in {PATIENCE:?}"))),
        }
    }
}
