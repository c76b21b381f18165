//! How the tests that generate their cases are seeded.

use proptest::test_runner::{Config, RngSeed};

/// A fixed seed and this many cases, unless `PROPTEST_CASES` asks for a run on fresh seeds.
pub(crate) fn seeded(cases: u32) -> Config {
    let config = Config { failure_persistence: None, ..Config::default() };
    match std::env::var_os("PROPTEST_CASES") {
        Some(_) => config,
        None => Config { cases, rng_seed: RngSeed::Fixed(2), ..config },
    }
}
