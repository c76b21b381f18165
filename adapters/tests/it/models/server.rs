//! An HTTP server on loopback that answers from a script, and keeps what it was sent.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use serde_json::Value;
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

pub(super) struct Server {
    pub(super) address: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

#[derive(Clone, Debug)]
pub(super) struct Request {
    pub(super) target: String,
    pub(super) headers: HashMap<String, String>,
    pub(super) body: Value,
}

#[derive(Clone)]
pub(super) enum Answer {
    /// Sends these bytes, and closes the connection.
    Send(String),
    /// Keeps the connection open, and says nothing.
    Hang,
}

impl Server {
    /// It lives as long as the test's runtime. A request that the script has no answer for gets a 418.
    pub(super) async fn start(script: impl IntoIterator<Item = Answer>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let server = Server { address: listener.local_addr().unwrap().to_string(), requests: Arc::default() };
        let requests = Arc::clone(&server.requests);
        let mut script = Vec::from_iter(script).into_iter();
        tokio::spawn(async move {
            let mut hanging = Vec::new();
            loop {
                let mut stream = BufReader::new(listener.accept().await.unwrap().0);
                let Some(request) = read(&mut stream).await else { continue };
                requests.lock().unwrap().push(request);
                match script.next().unwrap_or_else(|| Answer::new(418, "text/plain", "the script has ended")) {
                    // A client may leave before it has read everything.
                    Answer::Send(bytes) => drop(stream.write_all(bytes.as_bytes()).await),
                    Answer::Hang => hanging.push(stream),
                }
            }
        });
        server
    }

    pub(super) fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    pub(super) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }

    /// Whether each request's body had this key.
    pub(super) fn sent(&self, key: &str) -> Vec<bool> {
        self.requests().iter().map(|request| request.body.get(key).is_some()).collect()
    }
}

async fn read(stream: &mut BufReader<TcpStream>) -> Option<Request> {
    let mut lines = (&mut *stream).lines();
    let target = lines.next_line().await.ok()??.split(' ').nth(1)?.to_owned();
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines.next_line().await.ok()??.split_once(": ") {
        headers.insert(name.to_owned(), value.to_owned());
    }
    let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
    stream.read_exact(&mut body).await.ok()?;
    Some(Request { target, headers, body: serde_json::from_slice(&body).ok()? })
}

impl Answer {
    pub(super) fn new(status: u16, kind: &str, body: impl ToString) -> Self {
        let body = body.to_string();
        Answer::Send(format!("HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-type: {kind}\r\n\r\n{body}"))
    }

    pub(super) fn json(body: Value) -> Self {
        Answer::new(200, "application/json", body)
    }

    /// An error as both protocols send it. It asks for no wait, so that tests do none.
    pub(super) fn error(status: u16, message: &str) -> Self {
        let body = serde_json::json!({ "error": { "message": message } });
        Answer::new(status, "application/json", body).header("retry-after", "0")
    }

    /// Server-sent events with this data. A string is sent without its quotes.
    pub(super) fn stream(events: impl IntoIterator<Item = Value>) -> Self {
        let data = events.into_iter().map(|event| event.as_str().map_or_else(|| event.to_string(), str::to_owned));
        let body: String = data.map(|data| format!("data: {data}\n\n")).collect();
        Answer::new(200, "text/event-stream; charset=utf-8", body)
    }

    /// Adds a header, ahead of any of the same name.
    pub(super) fn header(self, name: &str, value: &str) -> Self {
        let Answer::Send(bytes) = self else { panic!("silence has no headers") };
        Answer::Send(bytes.replacen("\r\n", &format!("\r\n{name}: {value}\r\n"), 1))
    }
}
