//! The model that a strategy, a worker or a turn is handed. Each of its calls passes through the kernel, where it is
//! budgeted before it is made, and recorded before its answer is used.

use std::sync::{
    Arc,
    atomic::{AtomicU32, Ordering},
};

use async_trait::async_trait;
use planwright_common_spi::{CancellationToken, Model, ModelError, ModelReply, ModelRequest};
use planwright_engine_api::ModelName;
use tokio::sync::{mpsc, oneshot};
use tracing::Instrument;

use crate::kernel::{ItemId, ModelCall, Payload, Seat};

/// A signal from an effect that is still under way, which waits until what comes of it is durable.
pub(super) struct Errand {
    /// Boxed, since each case has a channel of these, which sets aside room for 32 at once.
    pub(super) payload: Box<Payload>,
    /// What the model is asked, which only observers need.
    pub(super) request: Arc<ModelRequest>,
    /// Gets the reason, if the call counts as failed. It is dropped if the signal was stale.
    pub(super) receipt: oneshot::Sender<Option<String>>,
}

pub(super) struct Recorder {
    pub(super) item: ItemId,
    pub(super) base: u32,
    pub(super) seat: Seat,
    /// The seat's model, and then those that it falls back to.
    pub(super) chain: Vec<(ModelName, Arc<dyn Model>)>,
    pub(super) driver: mpsc::UnboundedSender<Errand>,
    pub(super) calls: AtomicU32,
    /// Fires at the first call.
    pub(super) consulted: CancellationToken,
}

#[async_trait]
impl Model for Recorder {
    async fn complete(&self, request: &ModelRequest) -> Result<ModelReply, ModelError> {
        self.consulted.cancel();
        let ordinal = self.calls.fetch_add(1, Ordering::Relaxed);
        if let Some(recorded) = self.seat.recorded.get(&ordinal) {
            return Ok(ModelReply::clone(recorded));
        }
        let (item, base, mut errors) = (self.item, self.base, Vec::new());
        let request = &Arc::new(request.clone());
        for (name, model) in &self.chain {
            let call = ModelCall::new(self.seat.model.clone(), ordinal, (!errors.is_empty()).then(|| name.clone()));
            if let Some(limit) = self.tell(Payload::Asking { item, base, call: call.clone() }, request).await {
                return Err(ModelError::OverBudget(limit));
            }
            let result = model.complete(request).instrument(tracing::debug_span!("model", %name, ordinal)).await;
            let result = result.and_then(|reply| within_limit(reply, name));
            let reply = result.clone().map(Arc::new).map_err(|error| error.to_string());
            self.tell(Payload::Answered { item, base, call, reply }, request).await;
            match result {
                Ok(reply) => return Ok(reply),
                Err(error) => errors.push((name, error)),
            }
        }
        Err(match errors.as_slice() {
            [(_, only)] => only.clone(),
            all => {
                let causes: Vec<_> = all.iter().map(|(name, error)| format!("`{name}`: {error}")).collect();
                ModelError::Unavailable(format!("no model answered: {}", causes.join("; ")))
            }
        })
    }
}

fn within_limit(reply: ModelReply, model: &ModelName) -> Result<ModelReply, ModelError> {
    /// About a million tokens.
    const MAX_BYTES: usize = 4 << 20;
    let calls = reply.calls.iter().map(|it| size_of_val(it) + it.id.len() + it.name.len() + it.arguments.len());
    if reply.text.len() + reply.reasoning.len() + calls.sum::<usize>() > MAX_BYTES {
        let limit = MAX_BYTES >> 20;
        return Err(ModelError::Rejected(format!("the reply of `{model}` is longer than the limit of {limit} MiB")));
    }
    Ok(reply)
}

impl Recorder {
    /// With no receipt, the effect is about to be dropped. An error would be taken for the model's, so this waits.
    async fn tell(&self, payload: Payload, request: &Arc<ModelRequest>) -> Option<String> {
        let (receipt, received) = oneshot::channel();
        _ = self.driver.send(Errand { payload: Box::new(payload), request: Arc::clone(request), receipt });
        match received.await {
            Ok(failure) => failure,
            Err(_) => std::future::pending().await,
        }
    }
}
