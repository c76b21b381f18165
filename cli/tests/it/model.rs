//! A scripted model on loopback, which speaks OpenAI's protocol.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use serde_json::{Value, json};

/// It fails its test on a request that it has no reply for, and on a reply that is left unused.
pub(crate) struct Model {
    address: SocketAddr,
    script: Arc<Mutex<Script>>,
}

#[derive(Default)]
struct Script {
    replies: VecDeque<Reply>,
    requests: Vec<Request>,
    unexpected: usize,
    closed: bool,
}

#[derive(Clone)]
pub(crate) struct Request {
    pub(crate) authorization: Option<String>,
    pub(crate) body: Value,
}

/// Each one that is not an error counts 100 tokens.
#[derive(Default)]
pub(crate) struct Reply {
    chunks: Vec<String>,
    calls: Vec<(String, Value)>,
    status: Option<u16>,
}

impl Model {
    /// Gives the replies in order, one for each request.
    pub(crate) fn scripted(replies: impl IntoIterator<Item = Reply>) -> Model {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let script = Arc::new(Mutex::new(Script { replies: replies.into_iter().collect(), ..Script::default() }));
        let model = Model { address: listener.local_addr().unwrap(), script: Arc::clone(&script) };
        thread::spawn(move || {
            for stream in listener.incoming().take_while(|_| !script.lock().unwrap().closed) {
                // A client that a test has killed is no fault of the server's.
                _ = stream.and_then(|stream| serve(&stream, &script));
            }
        });
        model
    }

    /// For `url` in a case file, or for `--model-url`.
    pub(crate) fn url(&self) -> String {
        format!("http://{}/v1", self.address)
    }

    /// The flags that make it the model of any case file.
    pub(crate) fn flags(&self) -> String {
        format!("--model openai:mock --model-url {}", self.url())
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.script.lock().unwrap().requests.clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        let Script { replies, unexpected, .. } =
            std::mem::replace(&mut *self.script.lock().unwrap(), Script { closed: true, ..Script::default() });
        // Wakes the server's thread, so that it ends.
        _ = TcpStream::connect(self.address);
        if !thread::panicking() {
            assert_eq!((replies.len(), unexpected), (0, 0), "replies left unused, and requests with no reply");
        }
    }
}

impl Reply {
    pub(crate) fn text(text: impl ToString) -> Reply {
        Reply::chunks([text])
    }

    /// Text that is streamed in just these pieces.
    pub(crate) fn chunks(chunks: impl IntoIterator<Item = impl ToString>) -> Reply {
        Reply { chunks: chunks.into_iter().map(|chunk| chunk.to_string()).collect(), ..Reply::default() }
    }

    pub(crate) fn plan(steps: Value) -> Reply {
        Reply::text(json!({ "steps": steps }))
    }

    pub(crate) fn call(tool: &str, input: Value) -> Reply {
        Reply::default().and_call(tool, input)
    }

    /// Adds a call, which makes its text the model's thinking.
    pub(crate) fn and_call(mut self, tool: &str, input: Value) -> Reply {
        self.calls.push((tool.to_owned(), input));
        self
    }

    pub(crate) fn error(status: u16, message: &str) -> Reply {
        Reply { status: Some(status), ..Reply::text(message) }
    }

    /// The content type and the body of the answer to the request of this number.
    fn render(&self, number: usize, streamed: bool) -> (&'static str, String) {
        let call = |(index, (name, input)): (usize, &(String, Value))| {
            let function = json!({ "name": name, "arguments": input.to_string() });
            json!({ "index": index, "id": format!("call-{number}-{index}"), "type": "function", "function": function })
        };
        let calls: Value = self.calls.iter().enumerate().map(call).collect();
        let whole = |key: &str, content: String| {
            let finish = if self.calls.is_empty() { "stop" } else { "tool_calls" };
            let choice = json!({ key: { "content": content, "tool_calls": calls }, "finish_reason": finish });
            json!({ "choices": [choice], "usage": { "prompt_tokens": 70, "completion_tokens": 30 } })
        };
        match (self.status, streamed) {
            (Some(_), _) => ("application/json", json!({ "error": { "message": self.chunks.concat() } }).to_string()),
            (None, false) => ("application/json", whole("message", self.chunks.concat()).to_string()),
            (None, true) => {
                let chunks = self.chunks.iter().map(|chunk| json!({ "choices": [{ "delta": { "content": chunk } }] }));
                let events = chunks.chain([whole("delta", String::new())]).map(|event| format!("data: {event}\n\n"));
                ("text/event-stream", events.collect::<String>() + "data: [DONE]\n\n")
            }
        }
    }
}

fn serve(mut stream: &TcpStream, script: &Mutex<Script>) -> io::Result<()> {
    let request = read_request(stream)?;
    let streamed = request.body["stream"] == true;
    let mut script = script.lock().unwrap();
    script.requests.push(request);
    script.unexpected += usize::from(script.replies.is_empty());
    let reply = script.replies.pop_front().unwrap_or_else(|| Reply::error(400, "the script has no reply left"));
    let (status, (kind, body)) = (reply.status.unwrap_or(200), reply.render(script.requests.len(), streamed));
    let head = format!("content-type: {kind}\r\ncontent-length: {}\r\nconnection: close", body.len());
    stream.write_all(format!("HTTP/1.1 {status} Scripted\r\n{head}\r\n\r\n{body}").as_bytes())
}

fn read_request(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_owned())
    };
    let length = header("content-length").and_then(|length| length.parse().ok()).unwrap_or_default();
    Ok(Request { authorization: header("authorization"), body: serde_json::from_reader(reader.take(length))? })
}
