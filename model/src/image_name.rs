//! The names of images.

/// The name as a runtime spells it: `nginx` is `docker.io/library/nginx:latest`.
pub fn full_image_name(image: &str) -> String {
    let (host, path) = split_host(image);
    let host = host.unwrap_or("docker.io");
    let library = if host == "docker.io" && !path.contains('/') {
        "library/"
    } else {
        ""
    };
    let tag = if path.contains(':') { "" } else { ":latest" };
    format!("{host}/{library}{path}{tag}")
}

/// Splits off the registry's host, if the name has one.
pub fn split_host(image: &str) -> (Option<&str>, &str) {
    match image.split_once('/') {
        Some((host, rest))
            if host.contains(['.', ':'])
                || host == "localhost"
                || host.contains(char::is_uppercase) =>
        {
            (Some(host), rest)
        }
        _ => (None, image),
    }
}
