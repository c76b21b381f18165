//! A reply while it is being read.

use std::collections::{HashMap, HashSet};

use planwright_common_spi::{ModelReply, ModelRequest, Stop, Tokens, ToolCall, Utterance};

use super::estimate;

/// Its text and its reasoning only ever grow.
#[derive(Default)]
pub(super) struct Draft {
    pub(super) text: String,
    pub(super) reasoning: String,
    /// Whether any of the text came as a refusal, after which a server still gives an ordinary reason to stop.
    pub(super) refused: bool,
    pub(super) stop: Option<Stop>,
    tokens: Tokens,
    calls: Vec<ToolCall>,
    /// Where in `calls` the pieces go that a stream sends under each index.
    open: HashMap<u64, usize>,
}

impl Draft {
    /// Adds a call, to which later pieces with this index belong.
    pub(super) fn begin_call(&mut self, index: u64, call: ToolCall) {
        self.open.insert(index, self.calls.len());
        self.calls.push(call);
    }

    pub(super) fn open_call(&mut self, index: u64) -> Option<&mut ToolCall> {
        self.calls.get_mut(*self.open.get(&index)?)
    }

    /// A stream's counts are running totals, and any one event may leave some out.
    pub(super) fn count(&mut self, input: u64, output: u64) {
        self.tokens = Tokens::new(self.tokens.input.max(input), self.tokens.output.max(output));
    }

    /// The reply, with whatever a sloppy server left out made up for.
    pub(super) fn finish(self, request: &ModelRequest) -> ModelReply {
        let stop = if self.refused { Stop::Refused } else { self.stop.unwrap_or_default() };
        let mut reply = ModelReply::new(self.text).stop(stop);
        reply.reasoning = self.reasoning;
        reply.calls = self.calls;
        make_ids_unique(&mut reply.calls, &request.conversation);
        for call in reply.calls.iter_mut().filter(|call| call.arguments.trim().is_empty()) {
            call.arguments = "{}".to_owned();
        }
        // A call that counted as nothing would slip past every budget.
        let input = if self.tokens.input > 0 { self.tokens.input } else { estimate::prompt(request) };
        let output = if self.tokens.output > 0 { self.tokens.output } else { estimate::reply(&reply) };
        reply.tokens(input, output)
    }
}

/// Results are matched to calls by id, so no id may be absent, or be used twice in a conversation.
fn make_ids_unique(calls: &mut [ToolCall], conversation: &[Utterance]) {
    let earlier = conversation.iter().flat_map(Utterance::calls);
    let mut taken: HashSet<_> = earlier.map(|call| call.id.clone()).collect();
    let mut number = 0;
    for call in calls {
        while call.id.is_empty() || !taken.insert(call.id.clone()) {
            number += 1;
            call.id = format!("call_{number}");
        }
    }
}
