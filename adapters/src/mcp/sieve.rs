//! Keeps from rmcp the answers that would fill the memory as it read them. It bounds their bytes, and not their values.

use planwright_engine_api::Excess;
use rmcp::model::{ErrorCode, RequestId};
use serde_json::json;
use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

/// Marks the error that stands in for such an answer. JSON-RPC and MCP give it no meaning.
pub(super) const REFUSED: ErrorCode = ErrorCode(i32::MIN);
/// More than rmcp takes of a line, so that one which is passed on in pieces is refused there.
const LONGEST_PIECE: u64 = 17 << 20;

/// What rmcp is to read, and the work of passing a server's lines on to it.
pub(super) fn sieve(stdout: impl AsyncRead + Unpin) -> (DuplexStream, impl Future<Output = io::Result<()>>) {
    let (reader, mut writer) = io::duplex(64 << 10);
    let pass_on = async move {
        let mut stdout = BufReader::new(stdout);
        loop {
            let mut line = Vec::new();
            if (&mut stdout).take(LONGEST_PIECE).read_until(b'\n', &mut line).await? == 0 {
                return Ok(());
            }
            writer.write_all(&stand_in(&line).map_or(line, String::into_bytes)).await?;
        }
    };
    (reader, pass_on)
}

/// Depth is left alone, since a list of tools is of use even if one schema in it is too deep.
fn stand_in(line: &[u8]) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Message {
        id: RequestId,
    }

    let excess = Excess::of_json(str::from_utf8(line).ok()?).filter(|excess| *excess != Excess::Depth)?;
    let error = json!({ "code": REFUSED, "message": format!("gave an answer that {excess}") });
    // Nothing waits for a message with no id, so it is dropped.
    let answer =
        serde_json::from_slice(line).map(|Message { id }| json!({ "jsonrpc": "2.0", "id": id, "error": error }));
    Some(answer.map(|answer| format!("{answer}\n")).unwrap_or_default())
}
