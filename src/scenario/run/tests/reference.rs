//! What docs/scenarios.md says of checks on objects, as plainly as can be. It shares no code with
//! the runner, and works on the types below instead of JSON, YAML or JSONPath.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Atom {
    Number(i64),
    Text(&'static str),
    Truth(bool),
}

#[derive(Clone, Debug)]
pub struct Thing {
    /// Whether it has the label that checks select by.
    pub is_chosen: bool,
    pub one: Option<Atom>,
    /// A `None` is a null.
    pub many: Vec<Option<Atom>>,
}

/// The things that exist, by name.
pub type World = BTreeMap<&'static str, Thing>;

#[derive(Clone, Copy, Debug)]
pub enum Get {
    All,
    Chosen,
    Named(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub enum Path {
    One,
    Many,
    EachOfMany,
    FirstOfMany,
    LastOfMany,
    Both,
}

#[derive(Clone, Debug)]
pub enum Demand {
    Equals(Atom),
    NotEquals(Vec<Atom>),
    AtLeast(i64),
    AtMost(i64),
    /// A regular expression of only letters and digits.
    Matches(&'static str),
    NotMatches(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Every,
    Exists(bool),
    Exactly(usize),
    Between(usize, usize),
}

#[derive(Clone, Debug)]
pub enum Claim {
    /// How many things there are, as `count` or `exists`.
    Count(Amount),
    /// The same as a number to compare.
    Number(Demand),
    Values(Path, Vec<Demand>, Amount),
    Sequence(Path, Vec<Atom>),
}

impl Atom {
    fn text(self) -> String {
        match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => text.to_owned(),
            Self::Truth(truth) => truth.to_string(),
        }
    }

    fn is(self, wanted: Self) -> bool {
        match (
            self,
            self.text().to_lowercase().as_str(),
            wanted.text().as_str(),
        ) {
            (Self::Truth(true), _, "yes") | (Self::Truth(false), _, "no") => true,
            (_, truth @ ("true" | "false"), wanted) => truth == wanted.to_lowercase(),
            (_, _, wanted) => self.text() == wanted,
        }
    }

    fn meets(self, demand: &Demand) -> bool {
        let amount = match self {
            Self::Text("1Ki") => Some(1024),
            other => other.text().parse::<i64>().ok(),
        };
        match demand {
            Demand::Equals(wanted) => self.is(*wanted),
            Demand::NotEquals(all) => all.iter().all(|unwanted| !self.is(*unwanted)),
            Demand::AtLeast(bound) => amount.is_some_and(|amount| amount >= *bound),
            Demand::AtMost(bound) => amount.is_some_and(|amount| amount <= *bound),
            Demand::Matches(part) => self.text().contains(part),
            Demand::NotMatches(part) => !self.text().contains(part),
        }
    }
}

fn values(thing: &Thing, path: Path) -> Vec<Atom> {
    let all = match path {
        Path::One => vec![thing.one],
        Path::Many | Path::EachOfMany => thing.many.clone(),
        Path::FirstOfMany => vec![thing.many.first().copied().flatten()],
        Path::LastOfMany => vec![thing.many.last().copied().flatten()],
        Path::Both => [vec![thing.one], thing.many.clone()].concat(),
    };
    all.into_iter().flatten().collect()
}

fn is_right(amount: Amount, number: usize) -> bool {
    match amount {
        Amount::Every | Amount::Exists(true) => number > 0,
        Amount::Exists(false) => number == 0,
        Amount::Exactly(wanted) => number == wanted,
        Amount::Between(least, most) => least <= number && number <= most,
    }
}

pub fn is_true(get: Get, claim: &Claim, world: &World) -> bool {
    let mut things = Vec::new();
    for (name, thing) in world {
        match get {
            Get::Chosen if !thing.is_chosen => {}
            Get::Named(wanted) if wanted != *name => {}
            _ => things.push(thing),
        }
    }
    let all = |path: Path| Vec::from_iter(things.iter().flat_map(|thing| values(thing, path)));
    match claim {
        Claim::Count(amount) => is_right(*amount, things.len()),
        Claim::Number(demand) => Atom::Number(things.len() as i64).meets(demand),
        Claim::Sequence(path, wanted) => {
            let seen = all(*path);
            seen.len() == wanted.len() && seen.iter().zip(wanted).all(|(a, b)| a.is(*b))
        }
        Claim::Values(path, demands, amount) => {
            let mut good = all(*path);
            good.retain(|value| demands.iter().all(|demand| value.meets(demand)));
            let each_has_one = things.iter().all(|thing| !values(thing, *path).is_empty());
            let is_every = each_has_one && good.len() == all(*path).len();
            is_right(*amount, good.len()) && (is_every || !matches!(amount, Amount::Every))
        }
    }
}
