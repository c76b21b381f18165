//! The seam for rating actions in ways that CEL cannot say.

use planwright_engine_api::Rating;

use crate::{Action, BoxError};

/// Rates each action once, from its real input, before the policy sees it.
///
/// It runs inside the kernel, so it must be quick and must not block. The highest rating of all classifiers counts. An
/// error or a panic makes the action wait for approval.
///
/// A function is one:
///
/// ```
/// use planwright_common_spi::{Action, BoxError};
/// use planwright_engine_api::Rating;
///
/// fn by_audience(action: &Action<'_>) -> Result<Option<(Rating, String)>, BoxError> {
///     let Some(readers) = action.input["to"].as_array().map(Vec::len) else { return Ok(None) };
///     Ok(Some((if readers > 50 { Rating::High } else { Rating::Low }, format!("it goes to {readers} people"))))
/// }
/// # let _: &dyn planwright_common_spi::RiskClassifier = &by_audience;
/// ```
pub trait RiskClassifier: Send + Sync {
    /// The rating, and what a person is told of why; or `None` for an action that is not its business.
    fn classify(&self, action: &Action<'_>) -> Result<Option<(Rating, String)>, BoxError>;
}

impl<F> RiskClassifier for F
where
    F: Fn(&Action<'_>) -> Result<Option<(Rating, String)>, BoxError> + Send + Sync,
{
    fn classify(&self, action: &Action<'_>) -> Result<Option<(Rating, String)>, BoxError> {
        self(action)
    }
}
