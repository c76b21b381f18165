//! Records a model's exchanges once, and plays them back in tests.

mod difference;

use std::{
    fmt,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use async_trait::async_trait;
use planwright_common_spi::{Chunk, Model, ModelError, ModelReply, ModelRequest};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// One line of a recording.
#[derive(Debug, Serialize, Deserialize)]
struct Exchange {
    request: Value,
    reply: ModelReply,
}

/// Gives the replies that a [`RecordingModel`] wrote down, with no network. Clones share one recording.
///
/// A request gets the first unused reply that was recorded for an equal request, so calls may come in any order. If
/// there is none, the call ends as [`ModelError::Rejected`], which shows where it differs from the nearest one.
///
/// ```
/// use planwright_adapters::{RecordingModel, ReplayModel};
/// use planwright_common_spi::{Model, ModelRequest, testing::ScriptedModel};
///
/// # #[tokio::main(flavor = "current_thread")]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// # let (path, real) = (folder.path().join("tides.jsonl"), ScriptedModel::new().says("The moon."));
/// let request = ModelRequest::new("Be brief.", "Why are there tides?");
/// let reply = RecordingModel::create(&path, real)?.complete(&request).await?;
///
/// let model = ReplayModel::open(&path)?;
/// assert_eq!(model.complete(&request).await?, reply);
/// assert_eq!(model.unused(), 0);
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct ReplayModel {
    path: PathBuf,
    entries: Arc<Mutex<Vec<Entry>>>,
}

#[derive(Debug)]
struct Entry {
    line: usize,
    exchange: Exchange,
    used: bool,
}

impl ReplayModel {
    /// Reads a recording. The error names the file, and the line if one is at fault.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let text = fs::read_to_string(path).map_err(|error| at(path, error.kind(), error))?;
        let lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
        let entries = lines.map(|(line, text)| match serde_json::from_str(text) {
            Ok(exchange) => Ok(Entry { line, exchange, used: false }),
            Err(error) => Err(at(path, io::ErrorKind::InvalidData, format!("line {line} is no exchange ({error})"))),
        });
        Ok(ReplayModel { path: path.to_owned(), entries: Arc::new(Mutex::new(entries.collect::<Result<_, _>>()?)) })
    }

    /// How many recorded replies have not been asked for.
    pub fn unused(&self) -> usize {
        lock(&self.entries).iter().filter(|entry| !entry.used).count()
    }

    fn take(&self, request: &Value) -> Result<ModelReply, String> {
        let mut entries = lock(&self.entries);
        if let Some(entry) = entries.iter_mut().find(|entry| !entry.used && entry.exchange.request == *request) {
            entry.used = true;
            return Ok(entry.exchange.reply.clone());
        }
        let compared = entries.iter().map(|entry| (entry, difference::between(&entry.exchange.request, request)));
        Err(match compared.min_by_key(|(entry, differences)| (differences.len(), entry.used)) {
            None => "it is empty".to_owned(),
            Some((Entry { line, .. }, differences)) => match differences.first() {
                None => format!("it is asked more often than it was recorded, first on line {line}"),
                Some(first) => format!("the nearest is on line {line}, and first differs {first}"),
            },
        })
    }
}

#[async_trait]
impl Model for ReplayModel {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let reply = self.take(&json!(request)).map_err(|why| {
            ModelError::Rejected(format!("the recording {} has no reply to this request: {why}", self.path.display()))
        })?;
        if let Some(listener) = &request.listener {
            let chunks = [Chunk::Reasoning(&reply.reasoning), Chunk::Text(&reply.text)];
            let said = chunks.into_iter().filter(|chunk| !matches!(chunk, Chunk::Reasoning("") | Chunk::Text("")));
            said.for_each(|chunk| listener.hear(chunk));
        }
        Ok(reply)
    }
}

/// Passes each call to another model, and writes the request and its reply as a line of JSON, for a [`ReplayModel`].
///
/// A call that has no answer is not recorded. The file holds whole prompts, but no key, URL or name of a model.
pub struct RecordingModel {
    model: Box<dyn Model>,
    path: PathBuf,
    file: Mutex<File>,
}

impl RecordingModel {
    /// Begins a recording of `model`, in place of any that is at `path`.
    pub fn create(path: impl AsRef<Path>, model: impl Model + 'static) -> io::Result<Self> {
        let path = path.as_ref();
        let file = File::create(path).map_err(|error| at(path, error.kind(), error))?;
        Ok(RecordingModel { model: Box::new(model), path: path.to_owned(), file: Mutex::new(file) })
    }
}

#[async_trait]
impl Model for RecordingModel {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let exchange = Exchange { request: json!(request), reply: self.model.complete(request).await? };
        lock(&self.file).write_all(format!("{}\n", json!(exchange)).as_bytes()).map_err(|error| {
            ModelError::Rejected(format!("the reply could not be recorded in {}: {error}", self.path.display()))
        })?;
        Ok(exchange.reply)
    }
}

impl fmt::Debug for RecordingModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RecordingModel").field("path", &self.path).finish_non_exhaustive()
    }
}

fn at(path: &Path, kind: io::ErrorKind, error: impl fmt::Display) -> io::Error {
    io::Error::new(kind, format!("{}: {error}", path.display()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
