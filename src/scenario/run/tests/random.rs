//! Draws things and claims about them, and writes them as a user would.

use fastrand::Rng;
use serde_json::{Value, json};

use super::reference::{Amount, Atom, Claim, Demand, Get, Path, Thing};

pub const NAMES: [&str; 3] = ["a", "b", "c"];

/// The last two are the same as floating-point numbers.
const NUMBERS: [i64; 6] = [-1, 0, 1, 2, 1 << 53, (1 << 53) + 1];
const TEXTS: [&str; 9] = [
    "", "1", "1Ki", "Ready", "ready", "NotReady", "True", "yes", "no",
];

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn some<T>(rng: &mut Rng, least: usize, draw: impl Fn(&mut Rng) -> T) -> Vec<T> {
    (0..rng.usize(least..=2)).map(|_| draw(rng)).collect()
}

fn atom(rng: &mut Rng) -> Atom {
    match rng.u8(..5) {
        0 => Atom::Truth(rng.bool()),
        1 | 2 => Atom::Number(pick(rng, &NUMBERS)),
        _ => Atom::Text(pick(rng, &TEXTS)),
    }
}

pub fn thing(rng: &mut Rng) -> Thing {
    let maybe = |rng: &mut Rng| (rng.u8(..5) > 0).then(|| atom(rng));
    Thing {
        is_chosen: rng.bool(),
        one: maybe(rng),
        many: some(rng, 0, maybe),
    }
}

pub fn claim(rng: &mut Rng) -> (Get, Claim) {
    use Path::*;
    let name = pick(rng, &NAMES);
    let get = pick(rng, &[Get::All, Get::Chosen, Get::Named(name)]);
    let path = pick(
        rng,
        &[One, One, Many, EachOfMany, FirstOfMany, LastOfMany, Both],
    );
    let (least, bound) = (rng.usize(..3), rng.i64(0..3));
    let amounts = [
        Amount::Exists(rng.bool()),
        Amount::Exactly(least),
        Amount::Between(least, least + 1),
    ];
    let amount = pick(rng, &amounts);
    let mut demands = vec![
        Demand::AtLeast(bound),
        Demand::AtMost(rng.i64(0..2000)),
        Demand::Equals(atom(rng)),
        Demand::NotEquals(some(rng, 1, atom)),
        Demand::Matches(pick(rng, &["1", "Ready", "ru"])),
        Demand::NotMatches(pick(rng, &["1", "Ready", "ru"])),
    ];
    rng.shuffle(&mut demands);
    demands.truncate(rng.usize(1..=2));
    let claim = match rng.u8(..10) {
        0 if !matches!(get, Get::Named(_)) => {
            let all = [
                Demand::AtLeast(bound),
                Demand::AtMost(bound),
                Demand::Equals(Atom::Number(bound)),
            ];
            Claim::Number(pick(rng, &all))
        }
        0 | 1 => Claim::Count(amount),
        2 => Claim::Sequence(path, some(rng, 0, atom)),
        3 => Claim::Values(path, Vec::new(), amount),
        4..7 => Claim::Values(path, demands, amount),
        _ => Claim::Values(path, demands, Amount::Every),
    };
    (get, claim)
}

fn json(atom: &Atom) -> Value {
    match atom {
        Atom::Number(number) => json!(number),
        Atom::Text(text) => json!(text),
        Atom::Truth(truth) => json!(truth),
    }
}

pub fn object(name: &str, thing: &Thing) -> Value {
    let many = Vec::from_iter(thing.many.iter().map(|item| item.as_ref().map(json)));
    let mut spec = json!({"many": many});
    if let Some(one) = &thing.one {
        spec["one"] = json(one);
    }
    let metadata = json!({"name": name, "labels": {"chosen": thing.is_chosen.to_string()}});
    json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": metadata, "spec": spec})
}

/// The fields of a `wait`. Absence is meant, so that only the comparison decides.
pub fn yaml(get: Get, claim: &Claim) -> String {
    let list = |atoms: &[Atom]| Value::from_iter(atoms.iter().map(json));
    let path = |path: &Path| {
        let text = match path {
            Path::One => ".spec.one",
            Path::Many => ".spec.many",
            Path::EachOfMany => "{.spec.many[*]}",
            Path::FirstOfMany => ".spec.many[0]",
            Path::LastOfMany => ".spec.many[-1:]",
            Path::Both => ".spec['one','many']",
        };
        format!("path: {text:?}\n")
    };
    let demand = |demand: &Demand| match demand {
        Demand::Equals(atom) => format!("equals: {}\n", json(atom)),
        Demand::NotEquals(atoms) => format!("notEquals: {}\n", list(atoms)),
        Demand::AtLeast(bound) => format!("atLeast: {bound}\n"),
        Demand::AtMost(bound) => format!("atMost: {bound}\n"),
        Demand::Matches(part) => format!("matches: {part}\n"),
        Demand::NotMatches(part) => format!("notMatches: {part}\n"),
    };
    let amount = |amount: &Amount| match amount {
        Amount::Every => String::new(),
        Amount::Exists(truth) => format!("exists: {truth}\n"),
        Amount::Exactly(number) => format!("count: {number}\n"),
        Amount::Between(least, most) => format!("count: {{atLeast: {least}, atMost: {most}}}\n"),
    };
    let subject = match get {
        Get::All => "things".to_owned(),
        Get::Chosen => "things\nselector: chosen=true".to_owned(),
        Get::Named(name) => format!("thing/{name}"),
    };
    let rest = match claim {
        Claim::Count(wanted) => amount(wanted),
        Claim::Number(wanted) => demand(wanted),
        Claim::Sequence(at, atoms) => format!("{}equals: {}", path(at), list(atoms)),
        Claim::Values(at, demands, wanted) => {
            path(at) + &String::from_iter(demands.iter().map(demand)) + &amount(wanted)
        }
    };
    format!("neverSeen: true\nget: {subject}\n{rest}")
}
