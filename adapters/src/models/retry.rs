//! Whether a failed attempt is followed by another, and when.

use std::time::Duration;

use planwright_common_spi::ModelError;
use planwright_engine_api::{ModelSpec, Period};

use super::{
    endpoint::Endpoint,
    failure::{Failure, Remedy},
};

const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const LONGEST_BACKOFF: Duration = Duration::from_secs(8);
/// Beyond this, another model or a person is a better remedy than waiting.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// How long to wait before the next attempt, or the error that ends the call.
pub(super) fn next_wait(
    spec: &ModelSpec,
    endpoint: &Endpoint,
    failure: &Failure,
    attempt: u32,
) -> Result<Duration, ModelError> {
    let tell = |more: &str| format!("the model `{}` at {endpoint} {failure}{more}", spec.name);
    let attempts = spec.effective_attempts();
    Err(match failure.remedy {
        Remedy::Retry { after: Some(wait) } if wait > LONGEST_WAIT => {
            let (wait, longest) = (wait.as_secs(), Period::from(LONGEST_WAIT));
            ModelError::Unavailable(tell(&format!("; it asks for a wait of {wait}s, and {longest} is the longest")))
        }
        Remedy::Retry { after } if attempt < attempts => return Ok(after.unwrap_or_else(|| backoff(attempt))),
        Remedy::Retry { .. } => ModelError::Unavailable(tell(&format!(" (attempt {attempt} of {attempts})"))),
        Remedy::GiveUp => ModelError::Unavailable(tell("")),
        Remedy::MendKey => ModelError::Unauthorized(tell(&format!("; {}", endpoint.key_hint()))),
        Remedy::SayLess => ModelError::TooLong(tell("; the prompt is too long")),
        Remedy::Rephrase | Remedy::MendSettings => ModelError::Rejected(tell("")),
    })
}

/// Up to a quarter is left to chance, so that calls that failed together do not come back together.
fn backoff(attempt: u32) -> Duration {
    let full = FIRST_BACKOFF.saturating_mul(2u32.saturating_pow(attempt - 1)).min(LONGEST_BACKOFF);
    full.mul_f64(1.0 - fastrand::f64() / 4.0)
}

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use planwright_engine_api::Provider;
    use reqwest::{StatusCode, header::RETRY_AFTER};

    use super::*;

    #[test]
    fn the_wait_is_the_one_that_the_server_asks_for() {
        let headers = [(RETRY_AFTER, 42.into())].into_iter().collect();
        let failure = Failure::refused(StatusCode::TOO_MANY_REQUESTS, &headers, "", UNIX_EPOCH);
        let spec = ModelSpec::new(Provider::Ollama, "m");
        assert_eq!(next_wait(&spec, &Endpoint::new(&spec).unwrap(), &failure, 1), Ok(Duration::from_secs(42)));
    }

    #[test]
    fn the_backoff_doubles_up_to_its_bound() {
        for (attempt, full) in [(1, 500), (2, 1000), (5, 8000), (u32::MAX, 8000)] {
            assert!((full * 3 / 4..=full).contains(&backoff(attempt).as_millis()));
        }
    }
}
