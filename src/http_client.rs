//! What the clients of HTTP servers have in common.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, PercentEncode, utf8_percent_encode};
use reqwest::{Client, ClientBuilder, redirect};

/// For downloads: no redirect leaves HTTPS, and `HTTPS_PROXY` counts.
pub fn secure() -> ClientBuilder {
    #[expect(deprecated, reason = "ring is the only provider in this build")]
    let _had_one = rustls::crypto::ring::default_provider().install_default();
    Client::builder().https_only(true)
}

/// For a fauxlet's own API: plain HTTP, straight to its address.
pub fn direct() -> ClientBuilder {
    // With no roots, since it must work on a machine that has no certificates.
    let builder = secure().tls_certs_only([]).https_only(false);
    builder.no_proxy().redirect(redirect::Policy::none())
}

/// The first cause of an error. The client's own message, "error sending request", says little.
pub fn explain(error: reqwest::Error) -> String {
    let first: &dyn std::error::Error = &error;
    let chain = std::iter::successors(Some(first), |error| error.source());
    chain.last().unwrap_or(first).to_string()
}

/// Text as one segment of a path or one value of a query.
pub fn encode(text: &str) -> PercentEncode<'_> {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'-')
        .remove(b'.')
        .remove(b'_')
        .remove(b'~');
    utf8_percent_encode(text, RESERVED)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_download_never_leaves_https() {
        let client = secure().tls_certs_only([]).build().unwrap();
        let error = client.get("http://127.0.0.1:1/").send().await.unwrap_err();
        assert_eq!(explain(error), "URL scheme is not allowed");
    }

    #[test]
    fn a_name_stays_one_segment() {
        assert_eq!(encode("gpu-0/../é?").to_string(), "gpu-0%2F..%2F%C3%A9%3F");
    }
}
