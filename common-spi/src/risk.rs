//! The seam for rating actions in ways that CEL cannot say.

use std::error::Error;

use planwright_engine_api::Rating;

use crate::Action;

/// Rates each action once, from its real input, before the policy sees it.
///
/// It runs inside the kernel, so it must be quick and must not block. The highest rating of all classifiers counts. An
/// error or a panic makes the action wait for approval.
pub trait RiskClassifier: Send + Sync {
    /// The rating, and what a person is told of why; or `None` for an action that is not its business.
    fn classify(&self, action: &Action<'_>) -> Result<Option<(Rating, String)>, Box<dyn Error + Send + Sync>>;
}

impl<F> RiskClassifier for F
where
    F: Fn(&Action<'_>) -> Result<Option<(Rating, String)>, Box<dyn Error + Send + Sync>> + Send + Sync,
{
    fn classify(&self, action: &Action<'_>) -> Result<Option<(Rating, String)>, Box<dyn Error + Send + Sync>> {
        self(action)
    }
}
