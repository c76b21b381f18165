//! A model plans a sample of NESTFUL's requests.

use std::{
    fs::File,
    io::Write,
    num::NonZeroU32,
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use async_trait::async_trait;
use clap::Args;
use fastrand::Rng;
use planwright_adapters::HttpModel;
use planwright_runtime::{
    DagPlan, DecompositionRequest, Definition, Goal, Model, ModelError, ModelReply, ModelRequest, ModelSpec, Period,
};

use super::{
    corpora, nestful, read_lines,
    score::{self, Trial},
};

#[derive(Args)]
pub(crate) struct Plans {
    /// The folder that holds NESTFUL's `glaive-data.json`, `glaive-spec.json` and the same for `sgd`.
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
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
    /// How many times a defective plan is sent back.
    #[arg(long, default_value = "2")]
    repairs: u32,
    /// How many requests to plan. A larger sample begins with the smaller one.
    #[arg(long, default_value = "20")]
    sample: usize,
    /// Decides the sample, and the capabilities that are offered.
    #[arg(long, default_value = "1")]
    seed: u64,
    /// How many capabilities a request has to choose from: those of its reference plan, and others at random.
    #[arg(long, default_value = "5")]
    offer: usize,
    /// The file that each trial is added to. Those that it holds already are not run again.
    #[arg(long, value_name = "FILE")]
    results: Option<PathBuf>,
    /// Ask no model, and show the table for the trials so far.
    #[arg(long, requires = "results")]
    so_far: bool,
}

/// A request of the sample, with the capabilities that it is offered.
struct Exercise {
    id: String,
    request: DecompositionRequest,
    reference: DagPlan,
}

impl Plans {
    pub(super) async fn run(self) -> Result<()> {
        let exercises = self.draw(nestful::load(&self.data).await?);
        let mut trials = self.recorded()?;
        // The two trials of a request follow each other, so that a server can reuse the prompt.
        for (exercise, schema) in exercises.iter().flat_map(|it| [(it, true), (it, false)]) {
            if self.so_far || trials.iter().any(|trial| trial.request == exercise.id && trial.schema == schema) {
                continue;
            }
            let trial = self.attempt(exercise, schema).await?;
            let outcome = trial.plan.as_ref().err().map_or("valid", String::as_str);
            eprintln!("{}, schema {schema}, calls {}: {outcome}", trial.request, trial.replies.len());
            self.record(&trial)?;
            trials.push(trial);
        }
        let sampled: Vec<_> = trials.iter().filter(|trial| exercises.iter().any(|it| it.id == trial.request)).collect();
        print!("{}\n\n{}", self.settings(), score::table(&sampled));
        Ok(())
    }

    /// Only requests with a sound reference are drawn, since no valid plan could match another.
    fn draw(&self, mut requests: Vec<nestful::Request>) -> Vec<Exercise> {
        let mut rng = Rng::with_seed(self.seed);
        rng.shuffle(&mut requests);
        let exercises = requests.into_iter().filter_map(|nestful::Request { id, words, tools, reference }| {
            let reference = reference.ok()?;
            let (mut offered, mut others): (Vec<_>, Vec<_>) =
                tools.capabilities.iter().partition(|tool| reference.nodes().iter().any(|it| tool.name == it.target()));
            rng.shuffle(&mut others);
            offered.extend(others.into_iter().take(self.offer.checked_sub(offered.len())?));
            rng.shuffle(&mut offered);

            let mut definition = Definition::new(&id);
            definition.limits.repairs = self.repairs;
            offered.into_iter().for_each(|tool| definition.capabilities.add(Arc::clone(tool)));
            Some(Exercise {
                id,
                request: DecompositionRequest::new(definition, Goal::new("request", words)),
                reference,
            })
        });
        exercises.take(self.sample).collect()
    }

    async fn attempt(&self, exercise: &Exercise, schema: bool) -> Result<Trial> {
        let mut spec = self.model.clone();
        spec.url.clone_from(&self.model_url);
        spec.key_env.clone_from(&self.key_env);
        (spec.timeout, spec.max_tokens) = (Some(self.timeout), Some(self.max_tokens));
        (spec.temperature, spec.schema) = (self.temperature, Some(schema));
        let model = HttpModel::new(&spec).map_err(|why| anyhow!("{why}"))?;
        let witness = Arc::new(Witness { model, answers: Mutex::default() });

        let mut request = exercise.request.clone();
        request.model = Some(witness.clone());
        let plan = corpora::plan(&request).await;

        let mut replies = Vec::new();
        for answer in witness.answers.lock().unwrap_or_else(PoisonError::into_inner).drain(..) {
            match answer {
                Ok(reply) => replies.push(reply),
                Err(ModelError::TooLong(_)) => {}
                // This says nothing about how the model plans, so it is no result.
                Err(error) => bail!("{} had no answer: {error}", exercise.id),
            }
        }
        let (request, reference) = (exercise.id.clone(), exercise.reference.clone());
        Ok(Trial { settings: self.settings(), request, schema, replies, reference, plan })
    }

    fn settings(&self) -> String {
        let Plans { model, seed, offer, repairs, max_tokens, .. } = self;
        let temperature = self.temperature.map_or_else(|| "unset".to_owned(), |it| it.to_string());
        let reply = format!("max tokens {max_tokens}, temperature {temperature}");
        format!("{}, seed {seed}, offer {offer}, repairs {repairs}, {reply}", model.model)
    }

    fn recorded(&self) -> Result<Vec<Trial>> {
        let Some(path) = self.results.as_ref().filter(|path| path.exists()) else { return Ok(Vec::new()) };
        let trials: Vec<Trial> = read_lines(path)?;
        for Trial { settings, .. } in &trials {
            ensure!(*settings == self.settings(), "{} is for other settings ({settings})", path.display());
        }
        Ok(trials)
    }

    fn record(&self, trial: &Trial) -> Result<()> {
        let Some(path) = &self.results else { return Ok(()) };
        let line = serde_json::to_string(trial)? + "\n";
        let file = File::options().create(true).append(true).open(path);
        file.and_then(|mut file| file.write_all(line.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Keeps what a model answers.
struct Witness {
    model: HttpModel,
    answers: Mutex<Vec<Result<ModelReply, ModelError>>>,
}

#[async_trait]
impl Model for Witness {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        let answer = self.model.complete(request).await;
        self.answers.lock().unwrap_or_else(PoisonError::into_inner).push(answer.clone());
        answer
    }
}
