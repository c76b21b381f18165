//! Where a model is served, and the key that it takes.

use std::{env, fmt};

use planwright_common_spi::ModelError;
use planwright_engine_api::{ModelName, ModelSpec, Provider};
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};

use super::{anthropic::Anthropic, openai::OpenAi, protocol::Protocol};
use crate::http::{self, Remote};

pub(super) struct Endpoint {
    pub(super) protocol: &'static dyn Protocol,
    pub(super) remote: Remote,
    key_env: Option<String>,
}

impl Endpoint {
    pub(super) fn new(spec: &ModelSpec) -> Result<Self, String> {
        Endpoint::at(spec, |protocol| protocol.path())
    }

    pub(super) fn for_embeddings(spec: &ModelSpec) -> Result<Self, String> {
        match spec.provider {
            Some(Provider::OpenAi | Provider::Ollama) => Endpoint::at(spec, |_| "/embeddings"),
            Some(Provider::Anthropic) => Err("`anthropic` gives no embeddings; use `openai` or `ollama`".to_owned()),
            _ => Err("it needs a `provider`: `openai` or `ollama`".to_owned()),
        }
    }

    fn at(spec: &ModelSpec, path: fn(&dyn Protocol) -> &'static str) -> Result<Self, String> {
        let (protocol, own_url, own_key_env): (&dyn Protocol, _, _) = match spec.provider {
            Some(Provider::OpenAi) => (&OpenAi, "https://api.openai.com/v1", Some("OPENAI_API_KEY")),
            Some(Provider::Anthropic) => (&Anthropic, "https://api.anthropic.com/v1", Some("ANTHROPIC_API_KEY")),
            Some(Provider::Ollama) => (&OpenAi, "http://127.0.0.1:11434/v1", None),
            _ => return Err("it needs a `provider`: `openai`, `anthropic` or `ollama`".to_owned()),
        };
        if spec.model.is_empty() {
            return Err("it needs a `model`: the name that its server knows it by".to_owned());
        }
        // The name is repeated in errors, so a key that was pasted in its place must not get that far.
        let is_variable = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if spec.key_env.as_deref().is_some_and(|name| !is_variable(name)) {
            return Err("`key_env` is not the name of an environment variable".to_owned());
        }
        let mut url = http::parse_url(spec.url.as_deref().unwrap_or(own_url))?;
        url.set_path(&format!("{}{}", url.path().trim_end_matches('/'), path(protocol)));
        // A provider's key goes to no other server unless the user says so.
        let key_env = spec.key_env.as_deref().or(own_key_env.filter(|_| spec.url.is_none()));
        Ok(Endpoint { protocol, remote: Remote::new(url), key_env: key_env.map(str::to_owned) })
    }

    /// Whether this is OpenAI's own host, and not just a server like it.
    pub(super) fn is_openai(&self) -> bool {
        self.remote.url().domain().is_some_and(|host| host == "api.openai.com" || host.ends_with(".api.openai.com"))
    }

    /// The headers of a call, with the key as it is now.
    pub(super) fn headers(&self, model: &ModelName) -> Result<HeaderMap, ModelError> {
        let mut headers = self.protocol.headers();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let Some(variable) = &self.key_env else { return Ok(headers) };
        let unusable = |why| {
            ModelError::Unauthorized(format!(
                "the model `{model}` needs a key, and the environment variable `{variable}` {why}"
            ))
        };
        let key = env::var_os(variable).ok_or_else(|| unusable("is not set"))?;
        let (name, value) = match key.to_string_lossy().trim() {
            "" => return Err(unusable("is empty")),
            key => self.protocol.credentials(key),
        };
        let value = HeaderValue::from_str(&value).ok().filter(|_| value.is_ascii());
        let mut value = value.ok_or_else(|| unusable("holds characters that no key has"))?;
        value.set_sensitive(true);
        headers.insert(name, value);
        Ok(headers)
    }

    /// What to do when the server refuses the caller.
    pub(super) fn key_hint(&self) -> String {
        match &self.key_env {
            Some(variable) => format!("check the key in `{variable}`"),
            None => "no key was sent: name the variable that holds one in `key_env`".to_owned(),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.remote.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_providers_key_goes_only_to_its_own_host() {
        let of = |spec: ModelSpec| {
            let endpoint = Endpoint::new(&spec).unwrap();
            format!("{endpoint} {}", endpoint.key_env.as_deref().unwrap_or("-"))
        };
        let spec = |provider| ModelSpec::new(provider, "m");
        assert_eq!(of(spec(Provider::OpenAi)), "https://api.openai.com/v1/chat/completions OPENAI_API_KEY");
        assert_eq!(of(spec(Provider::Anthropic)), "https://api.anthropic.com/v1/messages ANTHROPIC_API_KEY");
        assert_eq!(of(spec(Provider::Anthropic).key_env("MINE")), "https://api.anthropic.com/v1/messages MINE");
        assert_eq!(of(spec(Provider::Ollama)), "http://127.0.0.1:11434/v1/chat/completions -");
        assert_eq!(of(spec(Provider::OpenAi).url("http://[::1]:1/")), "http://[::1]:1/chat/completions -");
    }
}
