//! The secrets of a request to a model.

use percent_encoding::percent_decode_str;
use reqwest::{Request, Url, header::AUTHORIZATION};

use crate::{http::excerpt, secrets::Secrets};

impl Secrets {
    /// The password and the query of `url`, as written and decoded, and the credentials in the request's headers.
    pub(super) fn of(url: &Url, request: &Request) -> Self {
        let values = url.query().into_iter().flat_map(|query| query.split('&'));
        let written = values.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value)).chain(url.password());
        let in_url = written.flat_map(|text| [text.to_owned(), percent_decode_str(text).decode_utf8_lossy().into()]);
        let sensitive = request.headers().iter().filter(|(_, value)| value.is_sensitive());
        let in_headers = sensitive.map(|(name, value)| {
            let value = String::from_utf8_lossy(value.as_bytes());
            let after_scheme = value.split_once(' ').filter(|_| name == AUTHORIZATION);
            after_scheme.map_or(&*value, |(_, credentials)| credentials).to_owned()
        });
        in_url.chain(in_headers).collect()
    }

    /// A server's words, fit for an error and with no secret.
    pub(super) fn quote(&self, text: &str) -> String {
        const CONSIDERED: usize = 64 << 10;
        match text.split_at(text.floor_char_boundary(CONSIDERED)) {
            (whole, "") => excerpt(&self.hide(whole)),
            (start, _) => excerpt(&self.hide(&format!("{start}…"))),
        }
    }
}
