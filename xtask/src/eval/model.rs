//! The flags that say which model is evaluated.

use std::num::NonZeroU32;

use anyhow::Result;
use clap::Args;
use planwright_adapters::HttpModel;
use planwright_runtime::{ModelSpec, Period};

#[derive(Args)]
pub(super) struct ModelFlags {
    /// The model.
    #[arg(long, value_name = "PROVIDER:NAME")]
    model: ModelSpec,
    /// Where it is served.
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// The environment variable that holds its key.
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,
    /// How long one attempt at a call may take.
    #[arg(long, default_value = "120s")]
    timeout: Period,
    /// The most tokens that one reply may have.
    #[arg(long, default_value = "4096")]
    max_tokens: NonZeroU32,
    /// By default the server's own.
    #[arg(long)]
    temperature: Option<f64>,
}

impl ModelFlags {
    /// The model, with whatever `adjust` adds to its settings.
    pub(super) fn connect(&self, adjust: impl FnOnce(&mut ModelSpec)) -> Result<(ModelSpec, HttpModel)> {
        let mut spec = self.model.clone();
        (spec.url, spec.key_env) = (self.model_url.clone(), self.key_env.clone());
        (spec.timeout, spec.max_tokens, spec.temperature) =
            (Some(self.timeout), Some(self.max_tokens), self.temperature);
        adjust(&mut spec);
        let model = HttpModel::new(&spec)?;
        Ok((spec, model))
    }

    /// All that could change a result, with an evaluation's `own` settings among them.
    pub(super) fn settings(&self, own: &str) -> String {
        let temperature = self.temperature.map_or_else(|| "unset".to_owned(), |it| it.to_string());
        format!("{}, {own}, max tokens {}, temperature {temperature}", self.model.model, self.max_tokens)
    }
}
