//! Counts tokens roughly, with no tokenizer.

use planwright_common_spi::{ModelReply, ModelRequest, ToolCall};

/// About right for English. JSON, code and most other languages take more tokens than this says.
const BYTES_PER_TOKEN: usize = 4;

pub(super) fn prompt(request: &ModelRequest) -> u64 {
    let tools =
        request.tools.iter().map(|tool| tool.name.len() + tool.description.len() + tool.input.to_string().len());
    let conversation = request.conversation.iter().map(|utterance| utterance.text().len() + size(utterance.calls()));
    tokens(request.system.len() + tools.chain(conversation).sum::<usize>())
}

pub(super) fn reply(reply: &ModelReply) -> u64 {
    tokens(reply.text.len() + reply.reasoning.len() + size(&reply.calls))
}

/// Whether an estimate is over a limit by more than it is likely to be wrong.
pub(super) fn clearly_exceeds(estimate: u64, limit: u64) -> bool {
    estimate > limit + limit / 4
}

fn size(calls: &[ToolCall]) -> usize {
    calls.iter().map(|call| call.name.len() + call.arguments.len()).sum()
}

fn tokens(bytes: usize) -> u64 {
    bytes.div_ceil(BYTES_PER_TOKEN) as u64
}
