//! The one source of chance.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

pub(super) struct Dice(fastrand::Rng);

impl Dice {
    /// The same key gives the same throws.
    pub(super) fn new(key: impl Hash) -> Self {
        Dice(fastrand::Rng::with_seed(BuildHasherDefault::<DefaultHasher>::new().hash_one(key)))
    }

    pub(super) fn chance(&mut self, probability: f64) -> bool {
        self.0.f64() < probability
    }

    /// From 0 to `most`.
    pub(super) fn up_to(&mut self, most: u64) -> u64 {
        self.0.u64(..=most)
    }

    pub(super) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.any(choices).expect("there is a choice")
    }

    pub(super) fn any<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        self.0.choice(choices).cloned()
    }
}
