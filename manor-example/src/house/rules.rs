//! What each action comes to, and who gets to know of it.

use super::{Action, Deed, House, Mark, Mishap, Remark};
use crate::world::{Id, Kind, Script, Topic};

impl House {
    /// The deeds that an action amounts to. The first is the actor's own outcome. Nothing changes yet but the dice.
    pub(super) fn judge(&mut self, who: &Id, action: &Action) -> Result<Vec<Deed>, Mishap> {
        let deed = match action {
            Action::Move { to } => self.walk(who, to),
            Action::Look {} => return Ok(self.search(who)),
            Action::Take { thing } => self.take(who, thing)?,
            Action::Give { thing, to } => {
                self.holding(who, thing).and(self.beside(who, to))?;
                Deed::Gives { thing: thing.clone(), to: to.clone() }
            }
            Action::Use { thing, on: None } => self.use_alone(who, thing)?,
            Action::Use { thing, on: Some(on) } => self.use_on(who, thing, on)?,
            Action::Steal { thing, from } => self.steal(who, thing, from)?,
            Action::Talk { to, topic, about, words } => {
                self.beside(who, to)?;
                // A model may speak of what the house does not have, which is then only words.
                let about = about.clone().filter(|about| self.script().names().any(|(id, _)| id == about));
                let remark = topic.clone().zip(about).map(|(topic, about)| Remark { topic, about });
                Deed::Talks { to: to.clone(), remark, words: words.clone() }
            }
            Action::Wait {} => Deed::Waits,
        };
        Ok(vec![deed])
    }

    /// Someone who is asked about a thing answers at once, and it does not cost their turn.
    pub(super) fn reply(&self, asker: &Id, deed: &Deed) -> Option<(Id, Deed)> {
        let Deed::Talks { to, remark: Some(Remark { topic, about }), .. } = deed else { return None };
        (topic.as_str() == Topic::ASK && self.script().things.contains_key(about)).then(|| {
            let answer = self.beliefs[to].answer(about, self.script());
            (to.clone(), Deed::Replies { to: asker.clone(), thing: about.clone(), answer })
        })
    }

    /// Those in the room, and in the one that a walker enters. What is done by stealth each may miss, and the hinges of
    /// a cabinet are heard by all.
    pub(super) fn witnesses(&mut self, who: &Id, deed: &Deed) -> Vec<Id> {
        let House { world, truth, dice, .. } = self;
        let is_present = |person: &Id| {
            let room = &truth.whereabouts[person];
            match deed {
                Deed::Unlocks { .. } => true,
                Deed::Moves { to } if to == room => true,
                _ => *room == truth.whereabouts[who],
            }
        };
        let present = world.0.cast.iter().filter(|(id, _)| *id != who && is_present(id));
        let noticing = present.filter(|(id, character)| match deed {
            Deed::Steals { from, .. } if from == *id => false,
            _ => !deed.is_furtive(&world.0) || dice.f64() < character.alertness(),
        });
        noticing.map(|(id, _)| id.clone()).collect()
    }

    /// One room nearer. Two who seek each other would change places for ever, if they never met in the doorway.
    fn walk(&mut self, who: &Id, to: &Id) -> Deed {
        let here = &self.truth.whereabouts[who];
        let Some(&next) = self.world.0.rooms.ways(here).get(to) else { return Deed::Waits };
        let opposite = Deed::Moves { to: here.clone() };
        match self.happenings.iter().find(|it| it.room == *next && it.deed == opposite) {
            Some(oncoming) if self.dice.bool() => Deed::Collides { with: oncoming.who.clone() },
            _ => Deed::Moves { to: next.clone() },
        }
    }

    fn search(&self, who: &Id) -> Vec<Deed> {
        let found = self.truth.things_at(&self.truth.whereabouts[who]).filter(|it| self.hidden.contains(*it));
        let deeds: Vec<_> = found.map(|thing| Deed::Uncovers { thing: thing.clone() }).collect();
        if deeds.is_empty() { vec![Deed::Searches] } else { deeds }
    }

    fn take(&self, who: &Id, thing: &Id) -> Result<Deed, Mishap> {
        let here = &self.truth.whereabouts[who];
        match self.truth.places.get(thing) {
            Some(cabinet) if self.truth.has(here, cabinet) && self.truth.is(Mark::Locked, cabinet) => {
                Err(Mishap::Locked { cabinet: cabinet.clone() })
            }
            _ if self.truth.has(who, thing) || self.script().kind(thing).is_some_and(Kind::is_fixed) => {
                Err(Mishap::Useless { thing: thing.clone() })
            }
            _ => self.at_hand(who, thing).map(|()| Deed::Takes { thing: thing.clone() }),
        }
    }

    fn steal(&mut self, who: &Id, thing: &Id, from: &Id) -> Result<Deed, Mishap> {
        self.beside(who, from)?;
        self.holding(from, thing).map_err(|_| Mishap::EmptyPocket { thing: thing.clone(), of: from.clone() })?;
        let victim = &self.world.0.cast[from];
        if !self.world.0.things[thing].kind.is_small() || self.dice.f64() < victim.alertness() / 2.0 {
            return Err(Mishap::Caught { thing: thing.clone(), by: from.clone() });
        }
        Ok(Deed::Steals { thing: thing.clone(), from: from.clone() })
    }

    fn use_alone(&self, who: &Id, thing: &Id) -> Result<Deed, Mishap> {
        self.at_hand(who, thing)?;
        let thing = thing.clone();
        match self.script().kind(&thing) {
            Some(Kind::Cabinet) if self.truth.is(Mark::Locked, &thing) => Err(Mishap::Locked { cabinet: thing }),
            Some(Kind::Tea) if self.truth.is(Mark::Brewed, &thing) => Ok(Deed::Drinks { tea: thing }),
            Some(Kind::Deed) if *who == self.script().heiress => Ok(Deed::Signs { deed: thing }),
            _ => Err(Mishap::Useless { thing }),
        }
    }

    fn use_on(&self, who: &Id, thing: &Id, on: &Id) -> Result<Deed, Mishap> {
        let script = self.script();
        let useless = || Mishap::Useless { thing: thing.clone() };
        if script.cast.contains_key(on) {
            self.at_hand(who, thing)?;
            let is_telephone = script.kind(thing) == Some(Kind::Telephone);
            return is_telephone.then(|| Deed::Reports { person: on.clone() }).ok_or_else(useless);
        }
        self.holding(who, thing).and(self.at_hand(who, on))?;
        match script.kind(thing).zip(script.kind(on)).ok_or_else(useless)? {
            (Kind::Key, Kind::Cabinet) if self.truth.is(Mark::Locked, on) => Ok(Deed::Unlocks { cabinet: on.clone() }),
            (Kind::Poison, Kind::Tea) if self.truth.is(Mark::Brewed, on) => Ok(Deed::Laces { tea: on.clone() }),
            (Kind::Tea, Kind::Stove) => Ok(Deed::Brews { tea: thing.clone() }),
            (Kind::Poison | Kind::Deed, Kind::Stove) => Ok(Deed::Burns { thing: thing.clone() }),
            (_, Kind::Table) => Ok(Deed::Lays { thing: thing.clone() }),
            _ => Err(useless()),
        }
    }

    fn beside(&self, who: &Id, person: &Id) -> Result<(), Mishap> {
        let is_beside = who != person && self.truth.whereabouts.get(person) == self.truth.whereabouts.get(who);
        is_beside.then_some(()).ok_or_else(|| Mishap::NoSuchPerson { person: person.clone() })
    }

    fn holding(&self, who: &Id, thing: &Id) -> Result<(), Mishap> {
        self.truth.has(who, thing).then_some(()).ok_or_else(|| Mishap::NoSuchThing { thing: thing.clone() })
    }

    /// A hidden thing is at hand only for someone who knows where it is.
    fn at_hand(&self, who: &Id, thing: &Id) -> Result<(), Mishap> {
        let here = &self.truth.whereabouts[who];
        let is_found = !self.hidden.contains(thing) || self.beliefs[who].picture.has(here, thing);
        if is_found && self.truth.is_within_reach(thing, here) { Ok(()) } else { self.holding(who, thing) }
    }
}

impl Deed {
    pub(crate) fn is_furtive(&self, script: &Script) -> bool {
        match self {
            Deed::Takes { thing } => script.kind(thing) == Some(Kind::Poison),
            _ => matches!(self, Deed::Steals { .. } | Deed::Laces { .. }),
        }
    }
}
