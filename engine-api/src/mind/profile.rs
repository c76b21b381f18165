//! How experience changes a personality.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{MentalFunction, Personality};

/// A personality that adapts: a lasting base, and a passing lean that each outcome adds to. It is a stored format.
///
/// A success strengthens the function that carried the work, and a failure brings out one that makes up for what was
/// lacking. A lean fades, unless it is confirmed often enough to become part of the base.
///
/// ```
/// use planwright_engine_api::{MentalFunction::{Fe, Te}, Personality, Profile};
///
/// let (brisk, soothing) = (Personality::new([(Te, 0.6), (Fe, 0.4)]), Personality::new([(Fe, 1.0)]));
/// let shaken = Profile::new(brisk).after_failure(Some(&soothing), 0.1);
/// assert!(shaken.personality().fit(&soothing) > brisk.fit(&soothing));
/// assert_eq!(shaken.base().dominant(), Some(Te));
///
/// let changed = (0..3).fold(shaken, |profile, _| profile.after_failure(Some(&soothing), 0.1));
/// assert_eq!(changed.base().dominant(), Some(Fe));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Profile {
    base: Personality,
    lean: Personality,
}

impl Profile {
    /// What is left of a lean after each outcome.
    const FADING: f64 = 0.9;
    /// How many outcomes' worth of lean becomes lasting. With the fading, that takes four in a row.
    const LASTING: f64 = 3.0;

    /// A personality to which nothing has happened.
    pub fn new(personality: Personality) -> Self {
        Profile { base: in_shares(|it| personality.weight(it)), lean: Personality::default() }
    }

    /// What it is by nature, and by lasting change. The weights add up to 1.
    pub fn base(&self) -> Personality {
        self.base
    }

    /// What it is now. The weights add up to 1.
    pub fn personality(&self) -> Personality {
        in_shares(|it| self.base.weight(it) + self.lean.weight(it))
    }

    /// Strengthens the function that it has most of among those demanded, or else its dominant.
    #[must_use]
    #[doc(hidden)]
    pub fn after_success(self, demands: Option<&Personality>, plasticity: f64) -> Self {
        let own = self.personality();
        let carrying = demands.and_then(|demands| greatest(|it| own.weight(it) * demands.weight(it)));
        self.lean_on(carrying.or(own.dominant()), plasticity)
    }

    /// Brings out the function in which it falls furthest short of what was demanded, or else the opposite of its
    /// dominant.
    #[must_use]
    #[doc(hidden)]
    pub fn after_failure(self, demands: Option<&Personality>, plasticity: f64) -> Self {
        let (own, demands) = (self.personality(), demands.map(|demands| in_shares(|it| demands.weight(it))));
        let lacking = demands.and_then(|demands| greatest(|it| demands.weight(it) - own.weight(it)));
        self.lean_on(lacking.or(own.dominant().map(opposite)), plasticity)
    }

    fn lean_on(self, function: Option<MentalFunction>, plasticity: f64) -> Self {
        let Some(function) = function else { return self };
        let faded = Personality::new(MentalFunction::ALL.map(|it| (it, self.lean.weight(it) * Profile::FADING)));
        let lean = faded.weight(function) + plasticity;
        if lean < Profile::LASTING * plasticity {
            return Profile { lean: faded.with(function, lean), ..self };
        }
        let base = self.base.with(function, self.base.weight(function) + lean);
        Profile { base: in_shares(|it| base.weight(it)), lean: faded.with(function, 0.0) }
    }
}

fn in_shares(weight: impl Fn(MentalFunction) -> f64) -> Personality {
    let total = MentalFunction::ALL.into_iter().map(&weight).sum::<f64>().max(f64::MIN_POSITIVE);
    Personality::new(MentalFunction::ALL.map(|it| (it, weight(it) / total)))
}

/// What is left by rounding does not count.
fn greatest(measure: impl Fn(MentalFunction) -> f64) -> Option<MentalFunction> {
    Personality::new(MentalFunction::ALL.map(|it| (it, measure(it) - 1e-9))).dominant()
}

/// The other function of the same axis, turned the other way.
fn opposite(function: MentalFunction) -> MentalFunction {
    use MentalFunction::{Fe, Fi, Ne, Ni, Se, Si, Te, Ti};
    match function {
        Ti => Fe,
        Fe => Ti,
        Te => Fi,
        Fi => Te,
        Si => Ne,
        Ne => Si,
        Se => Ni,
        Ni => Se,
    }
}
