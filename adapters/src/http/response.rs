//! What a server answers: a bounded body, `Retry-After`, and words that fit into an error.

use std::time::{Duration, SystemTime};

use reqwest::{
    Response,
    header::{HeaderMap, RETRY_AFTER},
};

use crate::network::root_cause;

/// A response's body, read up to a bound.
pub(crate) struct Body {
    response: Response,
    room: usize,
}

/// Why a body could not be read to its end.
pub(crate) enum BodyError {
    Broken(reqwest::Error),
    TooLarge,
}

impl Body {
    pub(crate) fn new(response: Response, most_bytes: usize) -> Self {
        Body { response, room: most_bytes }
    }

    /// The bytes that arrive next, or none at the end.
    pub(crate) async fn next(&mut self) -> Result<Option<Vec<u8>>, BodyError> {
        let Some(bytes) = self.response.chunk().await.map_err(BodyError::Broken)? else { return Ok(None) };
        self.room = self.room.checked_sub(bytes.len()).ok_or(BodyError::TooLarge)?;
        Ok(Some(bytes.into()))
    }

    pub(crate) async fn whole(mut self) -> Result<Vec<u8>, BodyError> {
        let mut whole = Vec::new();
        while let Some(bytes) = self.next().await? {
            whole.extend(bytes);
        }
        Ok(whole)
    }
}

/// How long a server asks to be left alone: by `retry-after-ms`, or else `retry-after` in seconds or as a date.
pub(crate) fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name: &str| Some(headers.get(name)?.to_str().ok()?.trim());
    let span = |name, unit: f64| {
        let number = header(name)?.parse().ok().filter(|number: &f64| *number >= 0.0)?;
        Some(Duration::try_from_secs_f64(number * unit).unwrap_or(Duration::MAX))
    };
    span("retry-after-ms", 0.001).or_else(|| span(RETRY_AFTER.as_str(), 1.0)).or_else(|| {
        let date = httpdate::parse_http_date(header(RETRY_AFTER.as_str())?).ok()?;
        Some(date.duration_since(now).unwrap_or_default())
    })
}

/// What a transport error comes down to, such as a refused connection. It leaves out the URL.
pub(crate) fn cause(error: reqwest::Error) -> String {
    root_cause(&error.without_url()).to_string()
}

/// The beginning of a server's words, on one short line.
pub(crate) fn excerpt(text: &str) -> String {
    const LONGEST: usize = 500;
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    let line = words.take(LONGEST).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_is_read_in_each_form() {
        let now = httpdate::parse_http_date("Sun, 06 Nov 1994 08:49:37 GMT").unwrap();
        let wait = |headers: &[(&str, &str)]| {
            let headers = headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            retry_after(&headers.collect(), now)
        };
        assert_eq!(wait(&[("retry-after", "1.5")]), Some(Duration::from_millis(1500)));
        assert_eq!(wait(&[("retry-after", "9"), ("retry-after-ms", "250")]), Some(Duration::from_millis(250)));
        assert_eq!(wait(&[("retry-after", "Sun, 06 Nov 1994 08:50:07 GMT")]), Some(Duration::from_secs(30)));
        assert_eq!(wait(&[("retry-after", "Sun, 06 Nov 1994 08:00:00 GMT")]), Some(Duration::ZERO));
        assert_eq!(wait(&[("retry-after", "1e99")]), Some(Duration::MAX));
        for nonsense in ["-1", "NaN", "soon", ""] {
            assert_eq!(wait(&[("retry-after", nonsense)]), None);
        }
    }
}
