//! Brings a database to the format of this release.

use planwright_common_spi::JournalError;
use tokio_postgres::{Client, GenericClient};

use super::database::Fault;

/// The script at each place makes the next format of the one before. One that has been released never changes.
const MIGRATIONS: &[&str] = &[include_str!("schema.sql")];

/// Of several processes that start together, one migrates while the others wait, and they then find nothing to do.
pub(super) async fn run(client: &mut Client, store: &str) -> Result<(), Fault> {
    if pending(client, store).await?.is_empty() {
        return Ok(());
    }
    let transaction = client.transaction().await?;
    // No owner has the number 0.
    transaction.batch_execute("SELECT pg_advisory_xact_lock(1349285746, 0)").await?;
    let encoding: String = transaction.query_one("SHOW server_encoding", &[]).await?.try_get(0)?;
    if encoding != "UTF8" {
        return Err(format!("its encoding is {encoding}; create the database with `ENCODING 'UTF8'`").into());
    }
    for script in pending(&transaction, store).await? {
        transaction.batch_execute(script).await?;
        transaction.batch_execute("UPDATE planwright.format SET version = version + 1").await?;
    }
    Ok(transaction.commit().await?)
}

async fn pending(client: &impl GenericClient, store: &str) -> Result<&'static [&'static str], Fault> {
    // Unlike `to_regclass`, this sees a table that another process has only just made.
    let sql = "SELECT FROM pg_catalog.pg_tables WHERE schemaname = 'planwright' AND tablename = 'format'";
    if client.query_opt(sql, &[]).await?.is_none() {
        return Ok(MIGRATIONS);
    }
    let format: i32 = client.query_one("SELECT version FROM planwright.format", &[]).await?.try_get(0)?;
    MIGRATIONS.get(usize::try_from(format)?..).ok_or_else(|| {
        let known = MIGRATIONS.len();
        let message = format!(
            "the store `{store}` is of format {format}, and this release reads up to {known}; use a newer release"
        );
        JournalError::NewerFormat(message).into()
    })
}
