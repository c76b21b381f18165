//! The house. It knows nothing of goals or plans: given a seed and the actions of each tick, it always goes the same
//! way, which is how a stored story is rebuilt.

mod action;
mod beliefs;
mod deed;
mod picture;
mod rules;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use fastrand::Rng;

pub(crate) use action::Action;
pub(crate) use beliefs::Beliefs;
pub(crate) use deed::{Answer, Deed, Happening, Mishap, Remark};
pub(crate) use picture::{Mark, Picture};

use crate::world::{Id, Kind, Outcome, Script, World};

/// How many ticks the constable takes to come.
const BICYCLE_RIDE: u64 = 3;

pub(crate) struct House {
    world: Arc<World>,
    dice: Rng,
    pub(crate) tick: u64,
    pub(crate) truth: Picture,
    pub(crate) beliefs: BTreeMap<Id, Beliefs>,
    /// The things that only a search would reveal.
    pub(crate) hidden: BTreeSet<Id>,
    /// What the last tick brought, in order.
    pub(crate) happenings: Vec<Happening>,
    /// The tick at which the constable arrives, and for whom.
    summons: Option<(u64, Id)>,
    /// How the story has ended, and whom that befell.
    pub(crate) ending: Option<(Outcome, Id)>,
}

impl House {
    /// The seed places things and people, and decides every later chance.
    pub(crate) fn new(world: Arc<World>, seed: u64) -> House {
        let (script, mut dice) = (&world.0, Rng::with_seed(seed));
        // A `usize` would be drawn differently on a 32-bit machine.
        let mut place = |id: &Id, among: &[Id]| (id.clone(), among[dice.u64(..among.len() as u64) as usize].clone());
        let truth = Picture {
            whereabouts: script.cast.iter().map(|(id, character)| place(id, &character.starts)).collect(),
            places: script.things.iter().map(|(id, thing)| place(id, &thing.starts)).collect(),
            marks: script.things_that(|kind| kind == Kind::Cabinet).map(|it| (Mark::Locked, it.clone())).collect(),
            remarks: BTreeSet::new(),
        };
        let small = script.things_that(Kind::is_small);
        let hidden = small.filter(|it| script.rooms.contains_key(&truth.places[*it])).cloned().collect();
        let beliefs = script.cast.keys().map(|id| (id.clone(), Beliefs::at_first(id, &truth, script))).collect();
        let mut house =
            House { world, dice, tick: 0, truth, beliefs, hidden, happenings: Vec::new(), summons: None, ending: None };
        house.let_everyone_look();
        house
    }

    pub(crate) fn script(&self) -> &Script {
        &self.world.0
    }

    /// Plays one tick. Words are quicker than deeds; otherwise the order is that of the cast.
    pub(crate) fn advance(&mut self, mut actions: Vec<(Id, Action)>) {
        self.tick += 1;
        self.happenings.clear();
        let cast = &self.world.0.cast;
        actions.sort_by_key(|(who, action)| (!matches!(action, Action::Talk { .. }), cast.get_index_of(who)));
        for (who, action) in &actions {
            if self.ending.is_some() {
                break;
            }
            for deed in self.judge(who, action).unwrap_or_else(|mishap| vec![Deed::Fails(mishap)]) {
                let reply = self.reply(who, &deed);
                self.enact(who.clone(), deed);
                reply.into_iter().for_each(|(listener, reply)| self.enact(listener, reply));
            }
        }
        if let Some((_, accused)) = self.summons.take_if(|(due, _)| *due == self.tick) {
            let outcome = if accused == self.script().poisoner { Outcome::Unmasked } else { Outcome::Wronged };
            self.ending.get_or_insert((outcome, accused));
        }
        self.let_everyone_look();
    }

    /// What came of someone's action in the last tick. There is nothing if the story ended before their turn.
    pub(crate) fn outcome_for(&self, who: &Id) -> Option<&Happening> {
        self.happenings.iter().find(|it| it.who == *who && !matches!(it.deed, Deed::Replies { .. }))
    }

    /// Ends the story, unless it has ended.
    pub(crate) fn let_night_fall(&mut self) {
        self.ending.get_or_insert((Outcome::Nightfall, self.world.0.heiress.clone()));
    }

    fn enact(&mut self, who: Id, deed: Deed) {
        let (room, witnesses) = (self.truth.whereabouts[&who].clone(), self.witnesses(&who, &deed));
        let happening = Happening { who: who.clone(), room, deed, witnesses };
        let script = &self.world.0;
        self.truth.apply(&happening, script);
        for (_, beliefs) in self.beliefs.iter_mut().filter(|(person, _)| happening.is_known_to(person)) {
            beliefs.witness(&happening, script);
        }
        match &happening.deed {
            Deed::Uncovers { thing } | Deed::Takes { thing } => _ = self.hidden.remove(thing),
            Deed::Reports { person } => _ = self.summons.get_or_insert((self.tick + BICYCLE_RIDE, person.clone())),
            Deed::Drinks { tea } if self.truth.is(Mark::Tainted, tea) => self.ending = Some((Outcome::Poisoned, who)),
            Deed::Signs { .. } => self.ending = Some((Outcome::Inherited, who)),
            Deed::Burns { thing } if script.kind(thing) == Some(Kind::Deed) => {
                self.ending = Some((Outcome::Disinherited, script.heiress.clone()));
            }
            _ => {}
        }
        self.happenings.push(happening);
    }

    fn let_everyone_look(&mut self) {
        for beliefs in self.beliefs.values_mut() {
            beliefs.look_around(&self.truth, &self.hidden, self.tick, &self.world.0);
        }
    }
}
