//! What the history keeps of a call: never a message, which may hold secrets.

use fauxlet_history::{Call, Json, What};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::history::History;

pub struct CallRecord {
    history: History,
    call: Call,
    began: Instant,
    /// The UID of each claim that it is about.
    claims: Vec<String>,
}

impl CallRecord {
    pub fn begin(history: &History, node: &str, rpc: &str, request: &impl Serialize) -> Self {
        let has_subject =
            rpc == "Allocate" || rpc.ends_with("Resources") || rpc.ends_with("Volume");
        let request = if has_subject {
            json!(request)
        } else {
            Value::Null
        };
        let devices = request
            .list("containerRequests")
            .iter()
            .flat_map(|it| it.list("devicesIds"));
        let named = devices
            .chain([&request["volumeId"]])
            .filter_map(|it| Some(it.as_str()?.to_owned()));
        let claims = request.list("claims").iter();
        let about = claims
            .clone()
            .map(|it| format!("{}/{}", it.text("namespace"), it.text("name")))
            .chain(named);
        Self {
            history: history.clone(),
            call: Call {
                node: node.to_owned(),
                rpc: rpc.to_owned(),
                about: about.collect(),
                ..Call::default()
            },
            began: Instant::now(),
            claims: claims.map(|it| it.text("uid").to_owned()).collect(),
        }
    }

    pub fn set_plugin(&mut self, plugin: &str) {
        self.call.plugin = Some(plugin.to_owned());
    }

    /// A driver answers for each claim, so each gets a record.
    pub fn end(mut self, response: Option<&impl Serialize>, error: Option<String>) {
        (self.call.millis, self.call.error) = (self.began.elapsed().as_millis() as u64, error);
        let Some(response) = response
            .filter(|_| !self.claims.is_empty())
            .map(|it| json!(it))
        else {
            return self.history.record(What::Call(self.call));
        };
        for (claim, uid) in std::mem::take(&mut self.call.about)
            .into_iter()
            .zip(&self.claims)
        {
            let error = match response["claims"].get(uid) {
                Some(answer) => Some(answer.text("error")).filter(|it| !it.is_empty()),
                None => Some("the answer lacks this claim"),
            };
            self.history.record(What::Call(Call {
                about: vec![claim],
                error: error.map(str::to_owned),
                ..self.call.clone()
            }));
        }
    }
}
