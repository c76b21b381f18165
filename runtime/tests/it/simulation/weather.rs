//! How much goes wrong in one run.

use super::dice::Dice;

/// Each number is a probability. The default is a run in which nothing goes wrong.
#[derive(Clone, Debug, Default)]
pub(super) struct Weather {
    /// The most milliseconds that a call takes to reach the store, and again to come back.
    pub(super) latency: u64,
    /// That a call to the journal fails, or its process dies in it.
    pub(super) outages: f64,
    /// How many more of those there may be, so that every run comes to an end.
    pub(super) outages_left: u32,
    /// That an attempt or a call to a model goes wrong.
    pub(super) mishaps: f64,
    /// That a call to the memory store does.
    pub(super) lapses: f64,
    /// That somebody does what the case has not asked for, or says no.
    pub(super) meddling: f64,
    /// Whether a second process shares the store.
    pub(super) rival: bool,
    /// An outage in the append of this number, from 0.
    pub(super) appointed: Option<(usize, Outage)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Outage {
    CrashBefore,
    CrashAfter,
    /// The call does nothing, and says so.
    Failure,
    /// The call takes effect, and says that it has failed.
    Ambiguity,
}

impl Outage {
    pub(super) const ALL: [Outage; 4] = [Outage::CrashBefore, Outage::CrashAfter, Outage::Failure, Outage::Ambiguity];
}

impl Weather {
    pub(super) fn rough(dice: &mut Dice) -> Self {
        Weather {
            latency: dice.pick(&[0, 2, 10]),
            outages: dice.pick(&[0.0, 0.1, 0.1, 0.3]),
            outages_left: 5,
            mishaps: dice.pick(&[0.0, 0.15, 0.5]),
            lapses: dice.pick(&[0.0, 0.2]),
            meddling: dice.pick(&[0.0, 0.3, 0.6]),
            rival: dice.chance(0.5),
            appointed: None,
        }
    }
}
