//! A process's variables, over the environment that its container was given.

use std::collections::BTreeMap;
use std::sync::Arc;

use smol_str::SmolStr;

/// Some of an environment. Containers share the layers that they have in common.
pub type Layer = Arc<[(SmolStr, SmolStr)]>;

#[derive(Clone, Default)]
pub struct Variable {
    pub value: Option<SmolStr>,
    pub is_exported: bool,
    pub is_read_only: bool,
}

#[derive(Clone, Default)]
pub struct Variables {
    /// Later ones override earlier ones.
    given: Arc<[Layer]>,
    own: BTreeMap<SmolStr, Variable>,
}

impl Variables {
    pub fn new(given: Arc<[Layer]>) -> Self {
        let own = BTreeMap::new();
        Self { given, own }
    }

    fn given(&self) -> impl DoubleEndedIterator<Item = &(SmolStr, SmolStr)> {
        self.given.iter().flat_map(|layer| layer.iter())
    }

    pub fn get(&self, name: &str) -> Variable {
        self.own.get(name).cloned().unwrap_or_else(|| {
            let value = self.given().rfind(|it| it.0 == name).map(|it| it.1.clone());
            Variable {
                is_exported: value.is_some(),
                value,
                is_read_only: false,
            }
        })
    }

    /// Returns what it was.
    pub fn put(&mut self, name: &SmolStr, variable: Variable) -> (SmolStr, Variable) {
        let old = self.get(name);
        if variable.value.is_none() && !variable.is_exported && self.given().all(|it| it.0 != *name)
        {
            self.own.remove(name);
        } else {
            self.own.insert(name.clone(), variable);
        }
        (name.clone(), old)
    }

    /// Undoes some calls of [`Self::put`].
    pub fn restore(&mut self, old: Vec<(SmolStr, Variable)>) {
        for (name, variable) in old.into_iter().rev() {
            self.put(&name, variable);
        }
    }

    /// Those that have a value, by name.
    pub fn list(&self, only_exported: bool) -> BTreeMap<SmolStr, SmolStr> {
        let mut all: BTreeMap<_, _> = self.given().cloned().collect();
        for (name, variable) in &self.own {
            match (variable.value.clone()).filter(|_| variable.is_exported || !only_exported) {
                Some(value) => all.insert(name.clone(), value),
                None => all.remove(name),
            };
        }
        all
    }

    /// What a program that this process starts would get.
    pub fn exported(&self) -> Self {
        match self.own.is_empty() {
            true => self.clone(),
            false => Self::new(Arc::new([self.list(true).into_iter().collect()])),
        }
    }

    /// The number of them, which is what a search or a copy costs.
    pub fn count(&self) -> usize {
        self.own.len() + self.given.iter().map(|layer| layer.len()).sum::<usize>()
    }

    pub fn weight(&self) -> usize {
        self.own.iter().map(weight).sum()
    }
}

pub fn weight((name, variable): (&SmolStr, &Variable)) -> usize {
    64 + name.len() + variable.value.as_ref().map_or(0, SmolStr::len)
}

pub fn is_name(text: &str) -> bool {
    let is_allowed = |it: char| it.is_ascii_alphanumeric() || it == '_';
    text.starts_with(|it: char| !it.is_ascii_digit()) && text.chars().all(is_allowed)
}
