//! Takes what settings read from `env` out of errors.

use std::{env, sync::Arc};

use async_trait::async_trait;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use planwright_common_spi::{Job, WorkError, Worker};
use planwright_engine_api::{Scope, Template, Variable};
use serde_json::Value;

use crate::secrets::Secrets;

/// What is percent-encoded in a value that goes into a URL: all but the unreserved characters of RFC 3986.
pub(super) const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The worker, with errors that repeat nothing that `settings` read from `env`.
pub(super) fn discreet(worker: impl Worker + 'static, settings: Vec<&Template>) -> Arc<dyn Worker> {
    let settings: Vec<_> = settings.into_iter().filter(|setting| reads_env(setting)).cloned().collect();
    if settings.is_empty() { Arc::new(worker) } else { Arc::new(Discreet { worker, settings }) }
}

struct Discreet<W> {
    worker: W,
    settings: Vec<Template>,
}

#[async_trait]
impl<W: Worker> Worker for Discreet<W> {
    async fn work(&self, job: Job) -> Result<Value, WorkError> {
        self.worker
            .work(job.clone())
            .await
            .map_err(|error| error.map_reason(|reason| secrets(&self.settings, &job.scope()).hide(reason)))
    }
}

pub(super) fn reads_env(setting: &Template) -> bool {
    setting.expressions().any(|expression| expression.names(Variable::Env))
}

/// The variables that the settings name, and the text that their expressions make of them.
pub(crate) fn secrets<'a>(settings: impl IntoIterator<Item = &'a Template>, scope: &dyn Scope) -> Secrets {
    let mut values = Vec::new();
    for expression in settings.into_iter().flat_map(Template::expressions).filter(|it| it.names(Variable::Env)) {
        let named = expression.references().filter(|reference| reference.variable() == Variable::Env);
        values.extend(named.filter_map(|reference| env::var(reference.key()?).ok()));
        values.extend(expression.evaluate(scope).ok().and_then(|made| made.as_str().map(str::to_owned)));
    }
    values.iter().flat_map(|value| value.lines().chain(parts_of_url(value))).flat_map(spellings).collect()
}

/// How a text may come back: as it is, from a URL, or from between quotes.
fn spellings(text: &str) -> [String; 5] {
    let text = text.trim();
    let inside = |quoted: String| quoted[1..quoted.len() - 1].to_owned();
    [
        text.to_owned(),
        utf8_percent_encode(text, ENCODED).to_string(),
        percent_decode_str(text).decode_utf8_lossy().into_owned(),
        inside(Value::from(text).to_string()),
        inside(format!("{text:?}")),
    ]
}

/// A URL is taken apart before it is echoed. Its short parts, such as `v1` or `orders`, are everyday words.
fn parts_of_url(value: &str) -> impl Iterator<Item = &str> {
    let (_, rest) = value.split_once("://").unwrap_or_default();
    let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let values = query.split('&').filter_map(|pair| pair.rsplit('=').find(|value| !value.is_empty()));
    let named = authority.split([':', '@']).chain(values).filter(|part| part.len() >= 6);
    named.chain(path.split('/').filter(|segment| segment.len() >= 16))
}
