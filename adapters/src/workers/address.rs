//! A URL and headers as a definition declares them.

use percent_encoding::utf8_percent_encode;
use planwright_common_spi::WorkError;
use planwright_engine_api::{Context, Scope, Template, TemplateMap};
use reqwest::{
    Url,
    header::{HeaderMap, HeaderName, HeaderValue},
};

use super::discreet::{ENCODED, reads_env};
use crate::http::{parse_url, shown};

pub(crate) struct Address {
    url: Template,
    headers: Vec<(HeaderName, Template)>,
}

impl Address {
    pub(crate) fn new(url: &Template, headers: &TemplateMap) -> Result<Self, String> {
        if url.expressions().next().is_none() {
            let nothing = Context::default();
            parse_url(&url.render_text(&nothing).map_err(|error| error.to_string())?)?;
        }
        let header = |(name, value): (&str, &Template)| match name.parse() {
            Ok(name) => Ok((name, value.clone())),
            Err(_) => Err(format!("{name:?} cannot be the name of a header")),
        };
        Ok(Address { url: url.clone(), headers: headers.iter().map(header).collect::<Result<_, _>>()? })
    }

    /// Values are percent-encoded, except one that begins the URL.
    pub(crate) fn url(&self, scope: &dyn Scope) -> Result<Url, WorkError> {
        let (mut url, mut values) = (String::new(), Vec::new());
        for (index, (text, expression)) in self.url.render_pieces(scope)?.into_iter().enumerate() {
            match expression.filter(|_| index > 0) {
                Some(expression) => {
                    values.push((url.len(), expression));
                    url.extend(utf8_percent_encode(&text, ENCODED));
                }
                None => url.push_str(&text),
            }
        }
        match values.into_iter().find(|(at, _)| in_dot_segment(&url, *at)) {
            Some((_, expression)) => Err(WorkError::Failed(format!(
                "`{expression}` makes `.`, `..` or nothing a part of the URL's path, which would then lead somewhere else"
            ))),
            None => parse_url(&url).map_err(WorkError::Failed),
        }
    }

    pub(crate) fn headers(&self, scope: &dyn Scope) -> Result<HeaderMap, WorkError> {
        let header = |(name, value): &(HeaderName, Template)| {
            let mut value = HeaderValue::from_str(value.render_text(scope)?.trim())
                .map_err(|_| WorkError::Failed(format!("the header `{name}` holds a control character")))?;
            value.set_sensitive(true);
            Ok((name.clone(), value))
        };
        self.headers.iter().map(header).collect()
    }

    /// The URL as an error may show it. Parsing rewrites a URL, after which a secret in it could not be found again.
    pub(crate) fn show(&self, url: &Url) -> String {
        match serde_json::to_value(&self.url) {
            Ok(serde_json::Value::String(written)) if reads_env(&self.url) => written,
            _ => shown(url),
        }
    }
}

/// Encoding is no way to send such a segment, since `%2E` counts as a dot.
fn in_dot_segment(url: &str, at: usize) -> bool {
    const ENDS: [char; 4] = ['/', '\\', '?', '#'];
    let (before, after) = url.split_at(at);
    let segment: String = before.rsplit(ENDS).take(1).chain(after.split(ENDS).take(1)).collect();
    !before.contains(['?', '#']) && matches!(segment.to_ascii_lowercase().replace("%2e", ".").trim(), "." | ".." | "")
}
