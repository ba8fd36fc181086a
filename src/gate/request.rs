//! What a request to the API server is about, as its method and its path tell.

use fauxlet_formats::{Requests, WriteVerb, Writes};
use http::request::Parts;
use http::{Method, header};

/// A client makes these whatever its work is, so a fault is on them only if it names them.
const ROUTINE: [&str; 2] = ["leases", "events"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// Unset for a watch.
    pub verb: Option<WriteVerb>,
    pub group: String,
    /// As `pods` or `pods/status`.
    pub objects: String,
    pub namespace: String,
    pub name: String,
    /// What `managedFields` calls its writer.
    pub manager: String,
}

impl Request {
    /// Unset unless it is a write or a watch.
    pub fn of(head: &Parts) -> Option<Self> {
        let parameter = |name: &str| {
            let mut pairs = head.uri.query()?.split('&');
            pairs.find_map(|pair| pair.strip_prefix(name)?.strip_prefix('='))
        };
        let verb = match head.method {
            Method::POST => Some(WriteVerb::Create),
            Method::PUT => Some(WriteVerb::Update),
            Method::PATCH => Some(WriteVerb::Patch),
            Method::DELETE => Some(WriteVerb::Delete),
            _ if matches!(parameter("watch")?, "true" | "True" | "1") => None,
            _ => return None,
        };
        let path = Vec::from_iter(head.uri.path().split('/').filter(|it| !it.is_empty()));
        let (group, rest) = match &path[..] {
            ["api", _, rest @ ..] => ("", rest),
            ["apis", group, _, rest @ ..] => (*group, rest),
            _ => return None,
        };
        let (namespace, rest) = match rest {
            ["namespaces", _] | ["namespaces", _, "status" | "finalize"] => ("", rest),
            ["namespaces", namespace, rest @ ..] => (*namespace, rest),
            _ => ("", rest),
        };
        let agent = head.headers.get(header::USER_AGENT);
        let agent = agent.and_then(|it| it.to_str().ok()?.split('/').next());
        Some(Self {
            verb,
            group: group.to_owned(),
            objects: match rest {
                [plural, _, part, ..] => format!("{plural}/{part}"),
                _ => (*rest.first()?).to_owned(),
            },
            namespace: namespace.to_owned(),
            name: rest.get(1).copied().unwrap_or_default().to_owned(),
            manager: (parameter("fieldManager").or(agent).unwrap_or_default()).to_owned(),
        })
    }

    pub fn is_routine(&self) -> bool {
        ROUTINE.contains(&&*self.objects)
            || ["authentication.k8s.io", "authorization.k8s.io"].contains(&&*self.group)
    }

    fn is_among(&self, chosen: &Requests) -> bool {
        (chosen.objects.as_ref()).map_or(!self.is_routine(), |it| *it == self.objects)
    }

    pub fn is_watch_among(&self, chosen: &Requests) -> bool {
        self.verb.is_none() && self.is_among(chosen)
    }

    pub fn is_write_among(&self, chosen: &Writes) -> bool {
        self.verb.is_some()
            && self.is_among(&chosen.requests)
            && chosen.verb.is_none_or(|it| self.verb == Some(it))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<String> {
        let (method, uri) = line.split_once(' ').unwrap();
        let request = http::Request::builder().method(method).uri(uri);
        let request = request.header("user-agent", "op/v1 (linux)").body(());
        let it = Request::of(&request.unwrap().into_parts().0)?;
        let words = [it.group, it.objects, it.namespace, it.name, it.manager];
        Some(format!("{:?} {}", it.verb, words.join(",")))
    }

    #[test]
    fn a_path_gives_its_objects() {
        for (line, wanted) in [
            (
                "PUT /apis/apps/v1/namespaces/a/deployments/b/scale",
                "Some(Update) apps,deployments/scale,a,b,op",
            ),
            (
                "PATCH /api/v1/nodes/n?fieldManager=me",
                "Some(Patch) ,nodes,,n,me",
            ),
            (
                "PUT /api/v1/namespaces/a/finalize",
                "Some(Update) ,namespaces/finalize,,a,op",
            ),
            (
                "GET /api/v1/namespaces/a/pods?watch=true",
                "None ,pods,a,,op",
            ),
        ] {
            assert_eq!(read(line).as_deref(), Some(wanted));
        }
        for line in ["GET /api/v1/pods?watch=false", "POST /", "POST /api/v1"] {
            assert_eq!(read(line), None);
        }
    }
}
