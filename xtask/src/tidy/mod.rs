//! The rules of the architecture that the compiler cannot hold us to.

mod layers;
mod mentions;
mod purity;

use anyhow::{Result, ensure};

pub(crate) fn check() -> Result<()> {
    let violations = [layers::violations()?, purity::violations()?].concat();
    ensure!(violations.is_empty(), "the architecture's rules are broken:\n  {}", violations.join("\n  "));
    Ok(())
}
