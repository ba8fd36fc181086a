//! `/openapi.json`: what the routes say of themselves, with what they all have in common.

use axum::Extension;
use axum::response::IntoResponse;
use bytes::Bytes;
use http::header;
use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa::openapi::{ComponentsBuilder, InfoBuilder, OpenApi};

use super::guard::OPEN_PATHS;
use super::problem::{MEDIA_TYPE, Problem};
use super::schema;

/// The refusals that any route can give.
const REFUSALS: [(&str, &str); 5] = [
    ("400", "The request is malformed."),
    ("401", "The token is missing or wrong."),
    ("403", "The Host or the Origin is foreign."),
    ("429", "There are too many connections."),
    (
        "503",
        "The fleet is starting or stopping, or a shard or the cluster that it needs is away.",
    ),
];

/// Those of a route that takes a body.
const BODY_REFUSALS: [(&str, &str); 3] = [
    ("408", "The body was too slow."),
    ("413", "The body is too large."),
    ("415", "The body is not application/json."),
];

/// The finished description, as JSON.
#[derive(Clone)]
pub struct Description(Bytes);

/// Describes this API.
#[utoipa::path(get, path = "/openapi.json", responses((status = OK, description = "An OpenAPI 3.1 document.", body = Object)))]
pub async fn openapi(Extension(description): Extension<Description>) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, "application/json")], description.0)
}

/// Adds the errors, the schemas of requests and the token to what the routes have declared.
pub fn complete(mut routes: OpenApi, has_token: bool) -> Description {
    let info = InfoBuilder::new()
        .title("fauxlet")
        .version(env!("CARGO_PKG_VERSION"));
    routes.info = info
        .description(Some(
            "Looks at, scales and breaks a fleet of emulated nodes.",
        ))
        .build();
    let mut parts = Vec::new();
    Problem::schemas(&mut parts);
    let components = ComponentsBuilder::from(routes.components.take().unwrap_or_default());
    routes.components = Some(
        components
            .schema_from::<Problem>()
            .schemas_from_iter(parts)
            .build(),
    );
    let mut document = json!(routes);
    for (name, schema) in schema::components() {
        document["components"]["schemas"][name] = schema;
    }
    if has_token {
        document["components"]["securitySchemes"] =
            json!({"token": {"type": "http", "scheme": "bearer"}});
    }
    for (path, methods) in members(&mut document["paths"]) {
        for (_, operation) in members(methods) {
            add_refusals(operation);
            if has_token && !OPEN_PATHS.contains(&path.as_str()) {
                operation["security"] = json!([{"token": []}]);
            }
        }
    }
    Description(document.to_string().into())
}

fn add_refusals(operation: &mut Value) {
    let has_body = operation.get("requestBody").is_some();
    for (status, description) in REFUSALS
        .iter()
        .chain(BODY_REFUSALS.iter().filter(|_| has_body))
    {
        operation["responses"][status]["description"] = json!(description);
    }
    for (_, response) in
        members(&mut operation["responses"]).filter(|(status, _)| !status.starts_with('2'))
    {
        response["content"] = json!({MEDIA_TYPE: {"schema": schema::reference("Problem")}});
    }
}

fn members(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_reference_leads_somewhere() {
        let Description(bytes) = complete(crate::http::routes().into_openapi(), true);
        let document: Value = serde_json::from_slice(&bytes).unwrap();
        let text = std::str::from_utf8(&bytes).unwrap();
        let pointers: Vec<_> = text
            .split(r##""$ref":"#"##)
            .skip(1)
            .flat_map(|rest| rest.split('"').next())
            .collect();
        assert!(pointers.contains(&"/components/schemas/Fault"));
        for pointer in pointers {
            assert!(document.pointer(pointer).is_some(), "{pointer}");
        }
    }
}
