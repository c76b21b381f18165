//! What the server sends and whom it obeys. These need no browser.

use manor_example::serve::Theatre;
use planwright_browser::client;
use reqwest::{RequestBuilder, Response, StatusCode, Url};
use serde_json::{Value, json};

use super::sketch;

#[tokio::test]
async fn a_late_comer_is_sent_the_earlier_frames_and_then_the_new_ones() {
    let theatre = Theatre::open(0, sketch::setting()).await.unwrap();
    theatre.show(sketch::frame(0));
    theatre.show(sketch::frame(1));

    let mut feed = Feed::open(&theatre.url()).await;
    assert_eq!(feed.expect("setting").await, json!(sketch::setting()));
    assert_eq!(feed.expect("controls").await, json!({ "flow": "paused", "pace": 4000 }));
    assert_eq!(feed.expect("frame").await, json!(sketch::frame(0)));
    assert_eq!(feed.expect("frame").await, json!(sketch::frame(1)));

    theatre.show(sketch::frame(2));
    drop(theatre);
    assert_eq!(feed.expect("frame").await, json!(sketch::frame(2)));
    assert_eq!(feed.next().await, None);
}

#[tokio::test]
async fn a_step_plays_one_tick_and_play_the_rest() {
    let url = sketch::perform(4).await;
    command(&url, json!({ "pace": 1 })).send().await.unwrap();
    let mut feed = Feed::open(&url).await;
    assert_eq!(feed.next_tick().await, 0);

    command(&url, json!("step")).send().await.unwrap();
    assert_eq!(feed.next_tick().await, 1);

    // Had the story gone on, its next frame would come before this answer.
    command(&url, json!({ "pace": 2 })).send().await.unwrap();
    assert_eq!(feed.expect("controls").await, json!({ "flow": "paused", "pace": 2 }));

    command(&url, json!("play")).send().await.unwrap();
    for tick in 2..=4 {
        assert_eq!(feed.next_tick().await, tick);
    }
}

#[tokio::test]
async fn only_its_own_page_is_obeyed() {
    let url = sketch::perform(1).await;
    let port = Url::parse(&url).unwrap().port().unwrap();
    let play = |origin: &str| command(&url, json!("play")).header("origin", origin);

    for origin in ["https://elsewhere.example", "http://127.0.0.1:1", "null"] {
        assert_eq!(status(play(origin)).await, StatusCode::FORBIDDEN, "{origin}");
    }
    let mut feed = Feed::open(&url).await;
    feed.expect("setting").await;
    assert_eq!(feed.expect("controls").await["flow"], "paused");

    for host in [format!("127.0.0.1:{port}"), format!("localhost:{port}")] {
        assert_eq!(status(play(&format!("http://{host}")).header("host", host)).await, StatusCode::NO_CONTENT);
    }
}

#[tokio::test]
async fn nothing_is_served_under_another_name() {
    let url = sketch::perform(1).await;
    for host in ["elsewhere.example", "localhost.elsewhere.example:80"] {
        let same_origin = command(&url, json!("play")).header("origin", format!("http://{host}"));
        for request in [client().get(&url), client().get(format!("{url}story")), same_origin] {
            assert_eq!(status(request.header("host", host)).await, StatusCode::FORBIDDEN, "{host}");
        }
    }
}

#[tokio::test]
async fn a_faulty_command_is_refused() {
    let url = sketch::perform(1).await;
    for faulty in [json!("rewind"), json!({ "pace": 0 }), json!({ "pace": -1 }), json!({ "pace": 1_000_000 })] {
        assert_eq!(status(command(&url, faulty)).await, StatusCode::UNPROCESSABLE_ENTITY);
    }
}

#[tokio::test]
async fn the_page_may_not_be_framed_or_load_from_elsewhere() {
    let page = client().get(sketch::perform(1).await).send().await.unwrap();
    assert_eq!(
        page.headers()["content-security-policy"],
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    );
}

#[tokio::test]
async fn a_port_that_is_taken_is_an_error() {
    let port = Url::parse(&sketch::perform(1).await).unwrap().port().unwrap();
    assert_eq!(Theatre::open(port, sketch::setting()).await.unwrap_err().kind(), std::io::ErrorKind::AddrInUse);
}

fn command(url: &str, command: Value) -> RequestBuilder {
    client().post(format!("{url}controls")).json(&command)
}

async fn status(request: RequestBuilder) -> StatusCode {
    request.send().await.unwrap().status()
}

/// Reads server-sent events.
struct Feed {
    response: Response,
    unread: String,
}

impl Feed {
    async fn open(url: &str) -> Self {
        Feed { response: client().get(format!("{url}story")).send().await.unwrap(), unread: String::new() }
    }

    /// The name and data of the next event, unless the feed has ended.
    async fn next(&mut self) -> Option<(String, Value)> {
        loop {
            if let Some(end) = self.unread.find("\n\n") {
                let event: String = self.unread.drain(..end + 2).collect();
                // One that has no name only keeps the connection alive.
                let Some(named) = event.strip_prefix("event: ") else { continue };
                let (name, data) = named.split_once("\ndata: ").unwrap();
                return Some((name.to_owned(), serde_json::from_str(data).unwrap()));
            }
            self.unread += str::from_utf8(&self.response.chunk().await.unwrap()?).unwrap();
        }
    }

    async fn expect(&mut self, expected: &str) -> Value {
        let (name, data) = self.next().await.expect("the feed has ended");
        assert_eq!(name, expected, "{data}");
        data
    }

    async fn next_tick(&mut self) -> Value {
        loop {
            let (name, data) = self.next().await.expect("the feed has ended");
            if name == "frame" {
                return data["tick"].clone();
            }
        }
    }
}
