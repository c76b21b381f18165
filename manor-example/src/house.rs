//! The world. It knows nothing of plans: it only changes, or refuses to.

use std::{
    collections::BTreeMap,
    fmt,
    sync::{Arc, Mutex, MutexGuard},
};

use planwright_runtime::{WorkError, WorkerFn};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};

/// The house, shared among the workers that act on it.
#[derive(Clone)]
pub(crate) struct Manor(Arc<Mutex<House>>);

impl Manor {
    pub(crate) fn new(house: House) -> Self {
        Manor(Arc::new(Mutex::new(house)))
    }

    pub(crate) fn house(&self) -> MutexGuard<'_, House> {
        self.0.lock().expect("no deed panics")
    }

    /// A typed async closure that does a deed in this house.
    pub(crate) fn deed<I>(&self, deed: Deed<I>) -> impl WorkerFn<(I,), Input = I, Output = String> + use<I>
    where
        I: DeserializeOwned + Send + 'static,
    {
        let manor = self.clone();
        move |input| {
            let manor = manor.clone();
            async move { deed(&mut manor.house(), input) }
        }
    }
}

type Deed<I> = fn(&mut House, I) -> Outcome;

/// What a deed yields, or what went wrong.
type Outcome = Result<String, WorkError>;

pub(crate) struct House {
    /// In scoops, of which each boiling burns one.
    pub(crate) coal: u32,
    leaves: BTreeMap<Place, &'static str>,
    poisoned: Option<&'static str>,
    trays: Vec<String>,
    pot: Option<String>,
    /// Who is drinking what.
    drinking: Option<(String, String)>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Place {
    Caddy,
    Garden,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Water {
    cups: u32,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Errand {
    from: Place,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Leaves {
    leaves: String,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Guest {
    guest: String,
}

impl House {
    pub(crate) fn new() -> Self {
        let leaves = BTreeMap::from([(Place::Caddy, "Darjeeling"), (Place::Garden, "fresh mint")]);
        House { coal: 3, leaves, poisoned: None, trays: Vec::new(), pot: None, drinking: None }
    }

    pub(crate) fn with_poisoned_caddy() -> Self {
        let house = House::new();
        House { poisoned: house.leaves.get(&Place::Caddy).copied(), ..house }
    }

    pub(crate) fn is_caddy_stocked(&self) -> bool {
        self.leaves.contains_key(&Place::Caddy)
    }

    pub(crate) fn boil(&mut self, Water { cups }: Water) -> Outcome {
        self.coal = self.coal.checked_sub(1).ok_or_else(|| WorkError::failed("the scuttle is empty"))?;
        Ok(format!("hot water for {cups} cups"))
    }

    pub(crate) fn lay(&mut self, Guest { guest }: Guest) -> Outcome {
        self.trays.push(guest.clone());
        Ok(format!("a tray for {guest}"))
    }

    pub(crate) fn fetch(&mut self, Errand { from }: Errand) -> Outcome {
        self.leaves.remove(&from).map(str::to_owned).ok_or_else(|| WorkError::failed("there is none left"))
    }

    pub(crate) fn sniff(&mut self, Leaves { leaves }: Leaves) -> Outcome {
        match self.poisoned == Some(&leaves) {
            true => Err(WorkError::failed(format_args!("the {leaves} smells of bitter almonds"))),
            false => Ok("nothing amiss".to_owned()),
        }
    }

    pub(crate) fn brew(&mut self, Leaves { leaves }: Leaves) -> Outcome {
        Ok(format!("a pot of {}", self.pot.insert(leaves)))
    }

    pub(crate) fn serve(&mut self, Guest { guest }: Guest) -> Outcome {
        let tea = self.pot.take().ok_or_else(|| WorkError::failed("the pot is empty"))?;
        self.drinking = Some((guest.clone(), tea));
        Ok(format!("a cup for {guest}"))
    }
}

impl fmt::Display for House {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.drinking {
            Some((guest, tea)) => write!(f, "{guest} is drinking {tea}.")?,
            None => write!(f, "Nobody has had tea.")?,
        }
        write!(f, " Trays laid: {}. Scoops of coal left: {}.", self.trays.len(), self.coal)
    }
}
