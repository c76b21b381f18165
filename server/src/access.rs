//! Who is asking.

use std::{fmt, sync::Arc};

use axum::{
    extract::FromRequestParts,
    http::{header::AUTHORIZATION, request::Parts},
};
use subtle::ConstantTimeEq;

use crate::{
    ServerError,
    fault::{Code, Fault},
    hub::Hub,
};

const SHORTEST_SECRET: usize = 16;

/// Somebody whom your own middleware has authenticated.
///
/// A request that has one among its extensions needs no token, and its answers are recorded under this name.
#[derive(Clone, Debug)]
pub struct Identity(String);

impl Identity {
    /// The person or the program of this name.
    pub fn new(name: impl Into<String>) -> Self {
        Identity(name.into())
    }
}

/// Whoever has been admitted. On a server with no tokens that is anyone, with no name.
pub(crate) struct Caller(pub(crate) Option<String>);

impl Caller {
    /// Whom an answer is by. Only a caller with no name is taken at their word.
    pub(crate) fn author(self, claimed: Option<String>) -> Result<Option<String>, Fault> {
        match (self.0, claimed) {
            (Some(name), Some(claimed)) if name != claimed => {
                Err(Code::NotEntitled.because(format!("{name} cannot answer for {claimed}")))
            }
            (name, claimed) => Ok(name.or(claimed)),
        }
    }
}

impl FromRequestParts<Arc<Hub>> for Caller {
    type Rejection = Fault;

    async fn from_request_parts(request: &mut Parts, hub: &Arc<Hub>) -> Result<Self, Fault> {
        if let Some(Identity(name)) = request.extensions.get() {
            return Ok(Caller(Some(name.clone())));
        }
        if hub.tokens.is_empty() {
            return Ok(Caller(None));
        }
        let header = request.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, secret)) = header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return Err(Code::Unauthenticated.because("send a token, as `Authorization: Bearer SECRET`"));
        };
        match hub.tokens.owner_of(secret.trim()) {
            Some(name) => Ok(Caller(Some(name.to_owned()))),
            None => Err(Code::Unauthenticated.because("the server has no such token")),
        }
    }
}

/// Names, each with a secret.
#[derive(Default)]
pub(crate) struct Tokens(Vec<(String, String)>);

impl Tokens {
    pub(crate) fn add(&mut self, name: String, secret: String) {
        self.0.push((name, secret));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn check(&self) -> Result<(), ServerError> {
        for (name, secret) in &self.0 {
            let fault = match self.owner_of(secret) {
                _ if name.trim().is_empty() => "needs a name".to_owned(),
                _ if secret.len() < SHORTEST_SECRET => format!("is shorter than {SHORTEST_SECRET} characters"),
                _ if secret.trim() != secret || secret.contains(|it| !matches!(it, ' '..='~')) => {
                    "does not fit in a header: use ASCII, with no space at either end".to_owned()
                }
                Some(owner) if owner != name => format!("is also that of `{owner}`"),
                _ => continue,
            };
            return Err(ServerError::BadToken { name: name.clone(), fault });
        }
        Ok(())
    }

    fn owner_of(&self, offered: &str) -> Option<&str> {
        let token = self.0.iter().find(|(_, secret)| secret.as_bytes().ct_eq(offered.as_bytes()).into());
        token.map(|(name, _)| name.as_str())
    }
}

impl fmt::Debug for Tokens {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|(name, _)| name)).finish()
    }
}
