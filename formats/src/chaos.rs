//! Random faults: which there are to draw from, and how one is drawn.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::schema::OneOrMore;
use crate::{
    CHOOSERS, Content, DurationRange, DurationText, Fault, FaultKind, Field, Tree, format_duration,
    shapes,
};

/// Nothing undoes these, so they are drawn only when they are listed.
const BEYOND_REPAIR: [&str; 2] = ["checkpoint-loss", "replace"];
const SHORTEST: Duration = Duration::from_millis(500);
const MAX_WEIGHT: u32 = 1_000_000;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub struct Chaos {
    /// How long it goes on.
    #[serde(default, rename = "for", with = "DurationText")]
    pub lasts: Option<Duration>,
    /// Goes on beside the next steps, through the one with this name.
    pub until: Option<String>,
    /// The time between two faults, or a range.
    #[serde(default = "Chaos::usual_pace")]
    pub every: DurationRange,
    /// What it draws from: kinds, or faults with some of their fields and a `weight`. Default: all that fit.
    #[serde(default)]
    #[schemars(with = "Option<OneOrMore<Wish>>")]
    pub faults: Vec<Wish>,
}

/// A kind of fault, with those of its fields that are not to be drawn.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wish {
    pub fields: Map<String, Value>,
    pub weight: u32,
}

/// What a draw depends on.
pub struct Bounds<'a> {
    /// The names of those that have a gate.
    pub programs: &'a [String],
    pub longest: Duration,
    /// Whether etcd and the API server may stop, though no wish names them.
    pub may_stop_api: bool,
}

shapes! {
    impl Wish: json!({"anyOf": [
        {"enum": Vec::from_iter(FaultKind::all().iter().map(|it| it.name))},
        {"type": "object", "required": ["kind"], "properties": {"weight": {"type": "integer", "minimum": 1}}, "additionalProperties": true},
    ]}), Wish::read;
}

impl Chaos {
    pub fn usual_pace() -> DurationRange {
        DurationRange {
            min: Duration::from_secs(2),
            max: Duration::from_secs(10),
        }
    }

    pub fn read(field: &Field) -> Option<Self> {
        let object = field.object::<Self>()?;
        let chaos: Self = object.decode()?;
        if chaos.every.min < crate::SHORTEST_ROUND {
            object.report(
                "every",
                format!("must be at least {:?}", crate::SHORTEST_ROUND),
            );
        }
        object.one_of(&["for", "until"]).and(Some(chaos))
    }

    /// Every kind that can be healed or repaired.
    pub fn every_wish() -> impl Iterator<Item = Wish> {
        let kinds = FaultKind::all()
            .iter()
            .filter(|it| !BEYOND_REPAIR.contains(&it.name));
        kinds.map(|kind| Wish::of(json!({"kind": kind.name}), 1))
    }

    pub fn wishes(&self) -> Vec<Wish> {
        match self.faults.is_empty() {
            true => Self::every_wish().collect(),
            false => self.faults.clone(),
        }
    }
}

impl Wish {
    pub fn of(fields: Value, weight: u32) -> Self {
        let fields = fields.as_object().cloned().unwrap_or_default();
        Self { fields, weight }
    }

    fn read(field: &Field) -> Option<Self> {
        let (kind, mut wish) = match field.tree().content {
            Content::Map(_) => {
                let object = field.open_object()?;
                let weight = object.with("weight", |it| it.integer(1..=MAX_WEIGHT));
                let wish = Self::of(field.json()?, weight.unwrap_or(1));
                (object.require("kind")?.clone(), wish)
            }
            _ => (field.clone(), Self::of(json!({"kind": field.text()?}), 1)),
        };
        kind.keyword(&Vec::from_iter(FaultKind::all().iter().map(|it| it.name)))?;
        wish.fields.remove("weight");
        let bounds = Bounds {
            programs: &[],
            longest: SHORTEST,
            may_stop_api: true,
        };
        // A drawn field may clash with a given one, but not every time.
        let mut draws = (0..50).map(|seed| wish.draw(&mut fastrand::Rng::with_seed(seed), &bounds));
        let first = draws.next()?;
        field.check(draws.find(Result::is_ok).unwrap_or(first))?;
        Some(wish)
    }

    /// The program that it names.
    pub fn program(&self) -> Option<&str> {
        self.fields.get("program")?.as_str()
    }

    /// Draws one of `wishes` by their weights: a fault, and what repairs it if healing does not.
    /// It is empty if the drawn fields do not go together.
    pub fn draw_among(wishes: &[Self], rng: &mut fastrand::Rng, bounds: &Bounds) -> Vec<Fault> {
        let mut lot = rng.u64(
            ..wishes
                .iter()
                .map(|it| u64::from(it.weight))
                .sum::<u64>()
                .max(1),
        );
        let wish = wishes.iter().find(|it| {
            let rest = lot.checked_sub(it.weight.into());
            rest.map(|rest| lot = rest).is_none()
        });
        let Some(Ok(fault)) = wish.map(|it| it.draw(rng, bounds)) else {
            return Vec::new();
        };
        let repair = (fault.action.kind() == "delete-node").then(|| Fault {
            action: crate::Action::Power(crate::PowerFault::KubeletRestart),
            lasts: Some(duration(rng, bounds.longest).into()),
            ..fault.clone()
        });
        [fault].into_iter().chain(repair).collect()
    }

    fn draw(&self, rng: &mut fastrand::Rng, bounds: &Bounds) -> Result<Fault, String> {
        let mut kinds = FaultKind::all().iter();
        let kind = kinds.find(|it| self.fields.get("kind").is_some_and(|own| own == it.name));
        let kind = kind.ok_or("has no kind")?;
        let mut fault = json!(kind.draw(rng).map_err(|it| it.to_string())?);
        let mut set = |name: &str, value: Value| {
            if kind.takes(name) {
                fault[name] = value;
            }
        };
        // The usual status is the one that harms.
        set("status", Value::Null);
        set("program", json!(rng.choice(bounds.programs)));
        set("seed", json!(rng.u32(..)));
        if !bounds.may_stop_api {
            set(
                "component",
                json!(rng.choice(["scheduler", "controllerManager"])),
            );
        }
        if !CHOOSERS.iter().any(|it| self.fields.contains_key(*it)) {
            match rng.u8(..10) {
                0 => set("by", json!("topology.kubernetes.io/zone")),
                1 => set("percent", json!(50)),
                _ => set("count", json!(1)),
            }
        }
        if self.fields.contains_key("deviceCount") {
            set("devices", Value::Null);
        }
        set("for", json!(format_duration(duration(rng, bounds.longest))));
        if kind.name == "write-error" && !fault["times"].is_null() {
            fault["for"].take();
        }
        for (name, value) in &self.fields {
            fault[name] = value.clone();
        }
        let decoded = Tree::from(&fault).decode(|field| field.decode());
        decoded.map_err(|it| it.to_string())
    }
}

/// In tenths of a second. Short times and long ones both come often.
fn duration(rng: &mut fastrand::Rng, longest: Duration) -> Duration {
    let factor = longest.max(SHORTEST).div_duration_f64(SHORTEST);
    let tenths = SHORTEST.mul_f64(factor.powf(rng.f64().sqrt())).as_millis() / 100;
    Duration::from_millis(tenths as u64 * 100)
}
