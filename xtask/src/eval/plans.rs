//! A model plans a sample of NESTFUL's requests.

use std::{
    path::PathBuf,
    sync::{Arc, Mutex, PoisonError},
};

use anyhow::{Result, bail};
use async_trait::async_trait;
use clap::Args;
use fastrand::Rng;
use planwright_adapters::HttpModel;
use planwright_runtime::{
    DagPlan, DecompositionRequest, Definition, Goal, Model, ModelError, ModelReply, ModelRequest,
};

use super::{
    append_line, corpora,
    model::ModelFlags,
    nestful, recorded,
    score::{self, Trial},
};

#[derive(Args)]
pub(crate) struct Plans {
    /// The folder that holds NESTFUL's `glaive-data.json`, `glaive-spec.json` and the same for `sgd`.
    #[arg(long, value_name = "DIR")]
    data: PathBuf,
    #[command(flatten)]
    model: ModelFlags,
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
        let mut trials = recorded(self.results.as_deref(), &self.settings(), |trial: &Trial| &trial.settings)?;
        // The two trials of a request follow each other, so that a server can reuse the prompt.
        for (exercise, schema) in exercises.iter().flat_map(|it| [(it, true), (it, false)]) {
            if self.so_far || trials.iter().any(|trial| trial.request == exercise.id && trial.schema == schema) {
                continue;
            }
            let trial = self.attempt(exercise, schema).await?;
            let outcome = trial.plan.as_ref().err().map_or("valid", String::as_str);
            eprintln!("{}, schema {schema}, calls {}: {outcome}", trial.request, trial.replies.len());
            self.results.iter().try_for_each(|path| append_line(path, &trial))?;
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
        let (_, model) = self.model.connect(|spec| spec.schema = Some(schema))?;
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
        let Plans { seed, offer, repairs, .. } = self;
        self.model.settings(&format!("seed {seed}, offer {offer}, repairs {repairs}"))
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
