//! Which crate may depend on which.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::workspace;

const API: &str = "planwright-engine-api";
const SPI: &str = "planwright-common-spi";
const PLANNING: &str = "planwright-planning";
const RUNTIME: &str = "planwright-runtime";
const ADAPTERS: &str = "planwright-adapters";
const SERVER: &str = "planwright-server";
const TEMPORAL: &str = "planwright-temporal";
const CLI: &str = "planwright";
const MANOR: &str = "manor-example";

const LAYERS: &[Layer] = &[
    Layer { shuns: &["async-trait", "futures", "tokio"], ..Layer::new(API, &[]) },
    Layer::new(SPI, &[API]),
    Layer::new(PLANNING, &[API, SPI]),
    Layer { uses_optionally: &[PLANNING], ..Layer::new(RUNTIME, &[API, SPI]) },
    Layer::new(ADAPTERS, &[API, SPI]),
    Layer::new(SERVER, &[RUNTIME]),
    Layer::new(TEMPORAL, &[RUNTIME]),
    Layer::new(CLI, &[API, SPI, PLANNING, RUNTIME, ADAPTERS, SERVER, TEMPORAL]),
    Layer::new("planwright-examples", &[RUNTIME, ADAPTERS]),
    Layer::new(MANOR, &[RUNTIME, ADAPTERS, SERVER]),
    Layer::new("planwright-browser", &[]),
    Layer::new("xtask", &[RUNTIME, ADAPTERS, CLI, MANOR]),
];

struct Layer {
    name: &'static str,
    /// The crates of the workspace that it may depend on.
    uses: &'static [&'static str],
    /// Those that it may depend on only behind a feature.
    uses_optionally: &'static [&'static str],
    /// Outside crates that it must do without, each with its family: `futures` covers `futures-util`.
    shuns: &'static [&'static str],
}

pub(super) fn violations() -> Result<Vec<String>> {
    let mut cargo = workspace::cargo();
    let output = cargo.args(["metadata", "--format-version=1", "--no-deps"]).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "`cargo metadata` failed: {}", String::from_utf8_lossy(&output.stderr));
    let metadata: Metadata = serde_json::from_slice(&output.stdout)?;
    Ok(metadata.packages.iter().flat_map(judge).collect())
}

fn judge(Package { name, dependencies }: &Package) -> Vec<String> {
    let Some(layer) = LAYERS.iter().find(|layer| layer.name == name) else {
        return vec![format!("{name} has no place among the layers; give it one in {}", file!())];
    };
    let shipped = dependencies.iter().filter(|dependency| dependency.kind.as_deref() != Some("dev"));
    shipped.filter_map(|dependency| layer.objection(dependency)).collect()
}

impl Layer {
    const fn new(name: &'static str, uses: &'static [&'static str]) -> Self {
        Layer { name, uses, uses_optionally: &[], shuns: &[] }
    }

    fn objection(&self, Dependency { name, path, optional, .. }: &Dependency) -> Option<String> {
        if self.uses_optionally.contains(&name.as_str()) {
            return (!optional).then(|| format!("{} may depend on {name} only behind a feature", self.name));
        }
        let allowed = match path {
            Some(_) => self.uses.contains(&name.as_str()),
            None => !self.shuns.iter().any(|family| name.starts_with(family)),
        };
        (!allowed).then(|| format!("{} may not depend on {name}", self.name))
    }
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    /// `dev`, `build`, or none for a normal one.
    kind: Option<String>,
    optional: bool,
    /// Only the workspace's own crates have one.
    path: Option<PathBuf>,
}

#[cfg(test)]
mod tests {
    use super::*;

    fn on(name: &str) -> Dependency {
        Dependency { name: name.into(), kind: None, optional: false, path: name.starts_with(CLI).then(PathBuf::new) }
    }

    fn check(name: &str, dependency: Dependency) -> String {
        judge(&Package { name: name.into(), dependencies: vec![dependency] }).concat()
    }

    #[test]
    fn dependencies_point_down() {
        assert_eq!(check(RUNTIME, on(SPI)), "");
        assert_eq!(check(PLANNING, on(RUNTIME)), "planwright-planning may not depend on planwright-runtime");
        assert_ne!(check(PLANNING, Dependency { optional: true, ..on(RUNTIME) }), "");
    }

    #[test]
    fn build_scripts_are_bound_and_tests_are_not() {
        assert_ne!(check(ADAPTERS, Dependency { kind: Some("build".into()), ..on(RUNTIME) }), "");
        assert_eq!(check(ADAPTERS, Dependency { kind: Some("dev".into()), ..on(RUNTIME) }), "");
    }

    #[test]
    fn the_runtime_has_planning_only_as_an_option() {
        assert_eq!(check(RUNTIME, Dependency { optional: true, ..on(PLANNING) }), "");
        assert!(check(RUNTIME, on(PLANNING)).ends_with("only behind a feature"));
    }

    #[test]
    fn the_vocabulary_has_no_async_crates() {
        assert_eq!(check(API, on("serde")), "");
        for name in ["tokio", "async-trait", "futures", "futures-util"] {
            assert_eq!(check(API, on(name)), format!("{API} may not depend on {name}"));
        }
    }

    #[test]
    fn a_new_crate_must_be_given_a_layer() {
        assert!(check("planwright-extras", on(API)).contains("has no place among the layers"));
    }
}
