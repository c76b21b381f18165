//! Starting cases, listing them and reading one.

use std::sync::Arc;

use axum::{
    Json,
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use planwright_runtime::{CaseId, CaseStatus, CaseSummary, EngineError, Listing, NewCase, Report, StepId, Why, slips};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    describe::{Api, Described},
    extract::{Body, OfCase, Path, Query},
    messages::Words,
};
use crate::{
    access::Caller,
    fault::{Code, Fault},
    hub::Hub,
};

/// A case to start.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Start {
    /// The name of a hosted definition.
    definition: String,
    /// Up to 200 bytes. If there is a case of this id, it is left as it is. By default a fresh one is made.
    #[schemars(length(min = 1, max = 200), pattern(r"^[^\x00-\x1f\x7f-\x9f]*$"))]
    id: Option<CaseId>,
    /// Facts that replace those of the definition's `context`, key by key.
    #[serde(default)]
    input: Map<String, Value>,
    /// A message to begin with.
    say: Option<Words>,
}

pub(super) enum Started {
    Now(CaseSummary),
    Before(CaseSummary),
}

pub(super) async fn start(_: Caller, State(hub): State<Arc<Hub>>, Body(start): Body<Start>) -> Result<Started, Fault> {
    let Start { definition, id, input, say } = start;
    let Some(engine) = hub.hosting(&definition) else {
        let hosted = Vec::from_iter(hub.engines().iter().map(|it| format!("`{}`", it.definition().name))).join(", ");
        return Err(Code::NotFound.because(format!("there is no definition `{definition}`; the server hosts {hosted}")));
    };
    let of_ours = |case: CaseSummary| match case.name == definition {
        true => Ok(case),
        false => Err(Code::Conflict.because(format!("the id `{}` belongs to a case of `{}`", case.id, case.name))),
    };
    refuse_slips(&input, &engine.definition().context)?;
    let mut case = input.into_iter().fold(NewCase::new(), |case, (key, value)| case.input(key, value));
    if let Some(id) = id {
        if let Some(existing) = engine.summary(&id).await? {
            return of_ours(existing).map(Started::Before);
        }
        case = case.id(id);
    }
    hub.capacity.admit_case(hub.running())?;
    let handle = engine.start(say.into_iter().fold(case, NewCase::say)).await?;
    let started = if handle.inherited() == 0 { Started::Now } else { Started::Before };
    of_ours(hub.summary(handle.id()).await?).map(started)
}

/// A case may be given facts that its definition does not declare, but a misspelt one would leave the default to run.
fn refuse_slips(input: &Map<String, Value>, declared: &Map<String, Value>) -> Result<(), Fault> {
    match slips(input.keys().map(String::as_str), declared.keys().map(String::as_str)).first() {
        Some((key, meant)) => Err(Code::Unfit
            .because(format!("the definition has no fact `{key}`; did you mean `{meant}`? If not, give that one too"))),
        None => Ok(()),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Filter {
    /// Only the cases of this definition.
    definition: Option<String>,
    /// Only those that stand so.
    status: Option<CaseStatus>,
    /// Which come first.
    #[serde(default)]
    order: Order,
    /// The `next` of the page before.
    after: Option<u64>,
    /// How many a page has. By default 100.
    #[serde(default)]
    limit: PageSize,
}

#[derive(Default, Deserialize, JsonSchema, PartialEq)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Order {
    #[default]
    Oldest,
    Newest,
}

#[derive(Deserialize, JsonSchema)]
#[serde(try_from = "usize")]
#[schemars(inline, extend("minimum" = 1, "maximum" = PageSize::LARGEST))]
pub(super) struct PageSize(pub(super) usize);

/// Some of the cases.
#[derive(Serialize, JsonSchema)]
pub(super) struct CasePage {
    cases: Vec<CaseSummary>,
    /// The `after` of the next page. With none, this is the last.
    next: Option<u64>,
}

pub(super) async fn list(
    _: Caller,
    State(hub): State<Arc<Hub>>,
    Query(filter): Query<Filter>,
) -> Result<Json<CasePage>, Fault> {
    let mut listing = Listing::all().limit(filter.limit.0);
    (listing.name, listing.status, listing.after) = (filter.definition, filter.status, filter.after);
    listing.newest_first = filter.order == Order::Newest;
    let cases = hub.reader().cases(&listing).await?;
    Ok(Json(CasePage { next: listing.following(&cases).and_then(|next| next.after), cases }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Moment {
    /// The case as it stood after the event of this number, counting from 1. By default the last.
    at: Option<u64>,
}

pub(super) async fn report(
    _: Caller,
    State(hub): State<Arc<Hub>>,
    Path(OfCase { case }): Path<OfCase>,
    Query(Moment { at }): Query<Moment>,
) -> Result<Json<Report>, Fault> {
    let report: Result<_, EngineError> = match at {
        Some(seq) => hub.reader().report_at(case, seq).await,
        None => hub.reader().report(case).await,
    };
    Ok(Json(report?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct OfStep {
    /// The step, by the id that the report gives it.
    step: StepId,
}

pub(super) async fn why(
    _: Caller,
    State(hub): State<Arc<Hub>>,
    Path(OfCase { case }): Path<OfCase>,
    Query(OfStep { step }): Query<OfStep>,
) -> Result<Json<Why>, Fault> {
    Ok(Json(hub.reader().why(case, step).await?))
}

impl PageSize {
    const LARGEST: usize = 1_000;
}

impl Default for PageSize {
    fn default() -> Self {
        PageSize(100)
    }
}

impl TryFrom<usize> for PageSize {
    type Error = String;

    fn try_from(size: usize) -> Result<Self, String> {
        let fits = (1..=PageSize::LARGEST).contains(&size);
        fits.then_some(PageSize(size)).ok_or_else(|| format!("a page has 1 to {} cases", PageSize::LARGEST))
    }
}

impl IntoResponse for Started {
    fn into_response(self) -> Response {
        match self {
            Started::Now(case) => (StatusCode::CREATED, Json(case)).into_response(),
            Started::Before(case) => Json(case).into_response(),
        }
    }
}

impl Described for Started {
    fn describe(api: &mut Api) {
        api.json::<CaseSummary>("201", "The case is stored, and will go on after a crash.");
        api.json::<CaseSummary>("200", "There was a case of this id already.");
    }
}
