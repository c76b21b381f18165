//! Why a precedent is not used.

/// Each completes "the plan that worked for … does not fit".
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Miss {
    #[error("it was for another goal")]
    OtherGoal,
    #[error("that goal had another `achieved`")]
    OtherCondition,
    #[error("`{0}` differs, and may call for another plan")]
    OtherFact(String),
    #[error("the text at `{0}` says something else, and may call for another plan")]
    OtherText(String),
    #[error("it has no place for `{0}`")]
    NotCarried(String),
    #[error("it may have been chosen because of `{0}`")]
    Deciding(String),
    #[error("it is unclear what should stand for its `{0}`")]
    Ambiguous(String),
    #[error("something of `{0}` would be left in it")]
    LeftOver(String),
    #[error("its `{0}` may have been worked out from a value that has changed")]
    Derived(String),
    #[error("what is known of `{0}` may call for another plan")]
    Known(String),
    #[error("it was planned with other memories: {0}")]
    OtherMemory(String),
    #[error("it is more than a list of actions, and so holds only for the very same values")]
    Rigid,
    #[error("{}", .0.join("; "))]
    Refused(Vec<String>),
}
