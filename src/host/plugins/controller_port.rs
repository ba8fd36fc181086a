//! How calls to a CSI driver's controller meet the faults and the log of the node that they are about.

use std::future::pending;
use std::sync::Weak;
use std::time::Duration;

use fauxlet_formats::{PluginKind, Rpc};
use tonic::{Request, Response, Status};

use super::call_log::Loggable;
use super::context::{Context, send_within};
use super::name::Name;
use super::status;

/// That of Kubernetes' own provisioner and attacher.
const DEADLINE: Duration = Duration::from_secs(15);

/// It works whether or not the node has power. The default is that of no node.
#[derive(Clone, Default)]
pub struct ControllerPort(pub(super) Weak<Context>);

impl ControllerPort {
    pub async fn call<Q: Loggable, R: Loggable, F>(
        &self,
        (driver, rpc): (&str, Rpc),
        message: Q,
        send: impl FnOnce(Request<Q>) -> F,
    ) -> Result<R, String>
    where
        F: Future<Output = Result<Response<R>, Status>>,
    {
        let names = [Name::new(PluginKind::CsiDriver, driver)];
        let answer = match self.0.upgrade() {
            Some(context) => {
                let send = async |request| match context.faults.crashes(&names) {
                    true => Err(status::connection_lost()),
                    false => send(request).await,
                };
                context
                    .invoke((&names[0], rpc), message, Some(DEADLINE), pending(), send)
                    .await
            }
            None => send_within(Some(DEADLINE), message, send).await,
        };
        answer.map_err(|error| status::text(&error))
    }
}
