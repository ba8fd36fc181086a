//! Logging in as a service account.

use std::path::Path;

use k8s_openapi::ByteString;
use kube::config::Kubeconfig;
use serde_json::{Value, json};

use crate::Objects;

impl Objects {
    /// The text under the key `token` of a Secret, once there is one.
    pub async fn token_in(&self, secret: &str) -> String {
        let has_token = |secret: &Value| secret["data"]["token"].is_string();
        let token = self.until("secret", secret, has_token).await["data"]["token"].take();
        let token: ByteString = serde_json::from_value(token).expect("base64");
        String::from_utf8(token.0).expect("a token is text")
    }

    /// A token of a service account. Deleting the Secret `secret` revokes it.
    pub async fn log_in(&self, account: &str, secret: &str) -> String {
        let annotations = json!({"kubernetes.io/service-account.name": account});
        self.apply(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "type": "kubernetes.io/service-account-token",
            "metadata": {"name": secret, "annotations": annotations},
        }))
        .await;
        self.token_in(secret).await
    }
}

/// A kubeconfig with another `user` in place of its own.
pub fn kubeconfig_as(kubeconfig: &Path, user: Value) -> Value {
    let mut config = json!(Kubeconfig::read_from(kubeconfig).expect("a kubeconfig"));
    config["users"][0]["user"] = user;
    config
}
