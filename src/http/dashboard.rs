//! Serves the files of `dashboard/page`, which are part of the binary.

use axum::Router;
use axum::routing::get;
use http::header;

use super::Api;

/// The page may load its own files and call its own API. It cannot be framed, and no script of it
/// can turn text into HTML.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

struct File {
    path: &'static str,
    media_type: &'static str,
    text: &'static str,
}

macro_rules! files {
    ($($media_type:literal: [$($name:literal),+],)+) => {
        &[
            File {
                path: "/",
                media_type: "text/html; charset=utf-8",
                text: include_str!("../../dashboard/page/index.html"),
            },
            $($(File {
                path: concat!("/dashboard/", $name),
                media_type: $media_type,
                text: include_str!(concat!("../../dashboard/page/", $name)),
            },)+)+
        ]
    };
}

const FILES: &[File] = files! {
    "image/svg+xml": ["icon.svg"],
    "text/css; charset=utf-8": ["base.css", "views.css"],
    "text/javascript; charset=utf-8": [
        "address.js", "api.js", "devices.js", "dialog.js", "dom.js", "fault-forms.js", "fault-view.js", "findings-view.js", "fleet-view.js",
        "grid.js", "layout.js", "live.js", "main.js", "node-view.js", "parts.js", "pods-view.js",
        "states.js", "text.js",
        "timeline-view.js", "token-form.js"
    ],
};

pub fn serves(path: &str) -> bool {
    FILES.iter().any(|file| file.path == path)
}

pub fn routes() -> Router<Api> {
    FILES.iter().fold(Router::new(), |router, file| {
        let headers = [
            (header::CONTENT_TYPE, file.media_type),
            (header::CONTENT_SECURITY_POLICY, POLICY),
        ];
        router.route(file.path, get((headers, file.text)))
    })
}
