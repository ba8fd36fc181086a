//! Asks the API server who a caller is and what it may do, as a kubelet does.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::{self, CONFIG_MAPS, SUBJECT_REVIEWS, TOKEN_REVIEWS, parse};
use super::{Class, Cluster, Error};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(default)]
pub struct User {
    pub username: String,
    pub uid: String,
    pub groups: Vec<String>,
    pub extra: BTreeMap<String, Vec<String>>,
}

/// Something to be done with a Node.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct NodeAccess {
    pub user: User,
    pub verb: &'static str,
    pub subresource: &'static str,
    /// Empty for every Node.
    pub node: String,
}

impl Cluster {
    /// Unset if the token is nobody's.
    pub async fn review_token(&self, token: &str) -> Result<Option<User>, Error> {
        let review = json!({"spec": {"token": token}}).to_string();
        let answer = self.ask(TOKEN_REVIEWS.all().post(review)).await;
        let status = &answer.map_err(Error::during("review a token"))?["status"];
        let user = User::deserialize(&status["user"]).ok();
        Ok(user.filter(|_| status["authenticated"] == true))
    }

    pub async fn review_access(&self, access: &NodeAccess) -> Result<bool, Error> {
        let user = &access.user;
        let review = json!({"spec": {
            "user": user.username,
            "uid": user.uid,
            "groups": user.groups,
            "extra": user.extra,
            "resourceAttributes": {
                "verb": access.verb,
                "version": "v1",
                "resource": "nodes",
                "subresource": access.subresource,
                "name": access.node,
            },
        }});
        let answer = self.ask(SUBJECT_REVIEWS.all().post(review.to_string()));
        let answer = answer.await.map_err(Error::during("review access"))?;
        Ok(answer["status"]["allowed"] == true)
    }

    /// The authorities whose client certificates the API server takes, as PEM. Empty for none.
    pub async fn client_authorities(&self) -> Result<String, Error> {
        let maps = CONFIG_MAPS.within("kube-system");
        let get = maps.named("extension-apiserver-authentication").get();
        let map = call::found(self.ask(get).await);
        let map = map.map_err(Error::during("read the cluster's client authorities"))?;
        let map = map.unwrap_or_default();
        let pem = map["data"]["client-ca-file"].as_str();
        Ok(pem.unwrap_or_default().to_owned())
    }

    async fn ask(&self, call: call::Call) -> Result<Value, fauxlet_model::api::ApiError> {
        parse(&self.shared.writer.send(Class::Pod, call).await?)
    }
}
