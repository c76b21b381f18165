//! Faulty settings for routing, people, risk, scopes and memory.

use insta::assert_snapshot;

use super::problems;

#[test]
fn an_unknown_key_is_placed_and_mended_at_any_depth() {
    let file = "\
name: desk
embeddings: { provider: ollama, modle: all-minilm, url: 'http://127.0.0.1:1/v1' }
team:
  ana: { grups: [billing], skils: [german], personality: { fee: 1 }, plastisity: 0.1 }
routing: { wieghts: { record: 2 }, signals: { cheap: { scroe: 'true' } } }
classifiers:
  amount: { hihg: 'true' }
policy:
  - { hold: 'true', aprovers: [ana], qourum: 1 }
agents:
  default: { memory: { lastign: true, halflife: 1d }, abandon: { after: 2, fro: 1d } }
capabilities:
  reply:
    wrokers: { quick: { vaule: 1 } }
    scpoe: task
    keep: '${output}'
    recal: '${input}'
    remember: { txt: '${output}', importnace: 3 }
  review:
    worker:
      human: { aks: Well?, group: [billing], dealine: 1h, escalate: [{ groups: [billing], deadlin: 1d }] }
goals:
  help: { steps: [{ do: review }, { do: reply, compainon: true }], abandn: { after: 1 } }
";
    assert_snapshot!(problems(file));
}

#[test]
fn values_of_the_wrong_form() {
    let file = "\
name: desk
embeddings: all-minilm
team:
  ana: { groups: billing, personality: INTJ, plasticity: high }
  ben: [billing]
routing: { weights: [record], window: long }
classifiers: [{ high: 'true' }]
policy:
  - { hold: 'true', approvers: ana }
  - { hold: 'true', approvers: [ana, ben], quorum: 0 }
agents:
  default: { memory: lasting, abandon: 3 }
capabilities:
  reply: { workers: [quick, careful], scope: goal, remember: It worked. }
  review: { worker: { human: Is it fine? } }
  sign: { worker: { human: { deadline: soon, escalate: [leads] } } }
goals:
  help: { steps: [{ do: review, companion: yes }], abandon: { after: 0 } }
  more: { steps: [{ do: review }], abandon: { for: 1d } }
";
    assert_snapshot!(problems(file));
}

#[test]
fn workers_and_routing_that_cannot_be() {
    let file = "\
name: desk
team:
  ana: { plasticity: 0.1, trust: 2 }
  ben: { personality: { fe: -1 }, plasticity: 1.5 }
routing:
  weights: { record: -1 }
  window: 0s
  signals:
    workload: { score: 'true' }
    mute: { reason: none }
    cheap: { score: worker.price }
capabilities:
  both: { worker: { value: 1 }, workers: { quick: { value: 2 } } }
  race: { workers: { slow: { wait: { for: 1h } }, empty: { command: [] }, wise: { prompt: Hello } } }
  reply: { skills: ['${output.language}'], workers: { quick: { value: '${item}' } } }
";
    assert_snapshot!(problems(file));
}

#[test]
fn tasks_that_nobody_could_do() {
    let file = "\
name: desk
team:
  ana: { groups: [billing] }
capabilities:
  slip: { worker: { human: { groups: [biling], deadline: 0s } } }
  stuck: { worker: { human: { groups: [billing], escalate: [{ groups: [leads] }] } } }
  open: { worker: { human: { ask: '${env.SECRET}', deadline: 1h, escalate: [{ groups: [billing] }] } } }
  twice: { workers: { one: { human: {} }, two: { human: {} } } }
  clash: { workers: { ana: { value: 1 }, desk: { human: { groups: [billing] } } } }
";
    assert_snapshot!(problems(file));
}

#[test]
fn classifiers_and_approvers_that_cannot_be() {
    let file = "\
name: desk
capabilities:
  refund: { worker: { value: 1 } }
classifiers:
  amount: { capabilities: [refnud], high: action.input.cents > }
  circular: { critical: action.rating == 'high' }
  idle: { reason: none }
policy:
  - { hold: action.rating == 'hihg', approvers: [ada, ada, ''] }
  - { hold: 'true', approvers: [ada], quorum: 2 }
  - { hold: 'true', quorum: 2 }
  - { deny: 'true', approvers: [ada] }
";
    assert_snapshot!(problems(file));
}

#[test]
fn memories_scopes_and_companions_that_cannot_be() {
    let file = "\
name: desk
embeddings: { provider: ollama, model: all-minilm, url: 'http://127.0.0.1:1/v1' }
agents:
  default: { memory: { half_life: 0s }, plasticity: 0.1, abandon: { after: 2, for: 0s } }
capabilities:
  look: { worker: { value: 1 }, recall: '${output}', remember: { text: '${state}', importance: 11 } }
  pay: { worker: { command: [pay] }, scope: case, keeps: '${item}' }
goals:
  help:
    steps:
      - { do: pay, companion: true }
      - { do: look, companion: true, undo: { do: pay } }
";
    assert_snapshot!(problems(file));
}

#[test]
fn a_setting_that_is_set_aside_is_not_blamed_again() {
    let file = "\
name: desk
team:
  ana: { groups: billing, personality: warm, plasticity: 0.1 }
agents:
  default: { memory: { lasting: yes } }
capabilities:
  review: { worker: { human: { groups: [billing] } }, recall: '${input}' }
";
    assert_snapshot!(problems(file));
}
