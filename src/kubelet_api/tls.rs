//! The server's certificate, and who a client's certificate stands for.

use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};
use tokio_rustls::TlsAcceptor;
use x509_parser::x509::AttributeTypeAndValue;

use crate::cluster::User;

/// With a self-signed certificate, as a kubelet has by default.
pub fn acceptor(authorities: &str) -> Result<TlsAcceptor, tower::BoxError> {
    #[expect(deprecated, reason = "ring is the only provider in this build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut roots = RootCertStore::empty();
    for authority in CertificateDer::pem_slice_iter(authorities.as_bytes()) {
        roots.add(authority?)?;
    }
    let verifier = if roots.is_empty() {
        WebPkiClientVerifier::no_client_auth()
    } else {
        WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
            .allow_unauthenticated()
            .build()?
    };
    let own = rcgen::generate_simple_self_signed(["fauxlet".to_owned()])?;
    let key = PrivateKeyDer::Pkcs8(own.signing_key.serialize_der().into());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(verifier)
        .with_single_cert(vec![own.cert.der().clone()], key)?;
    Ok(Arc::new(config).into())
}

/// The user of a certificate that has been verified: its common name, in its organizations.
pub fn user_of(certificate: &[u8]) -> Option<User> {
    let (_, certificate) = x509_parser::parse_x509_certificate(certificate).ok()?;
    let text = |part: &AttributeTypeAndValue| part.as_str().ok().map(str::to_owned);
    let groups = certificate.subject().iter_organization().map(text);
    Some(User {
        username: text(certificate.subject().iter_common_name().last()?)
            .filter(|it| !it.is_empty())?,
        groups: groups
            .chain([Some("system:authenticated".to_owned())])
            .collect::<Option<_>>()?,
        ..User::default()
    })
}

#[cfg(test)]
mod tests {
    use rcgen::{CertificateParams, DistinguishedName, DnType, KeyPair};

    use super::*;

    fn user(subject: &[(DnType, &str)]) -> Option<User> {
        let mut params = CertificateParams::default();
        params.distinguished_name = DistinguishedName::new();
        for (kind, value) in subject {
            params.distinguished_name.push(kind.clone(), *value);
        }
        let certificate = params.self_signed(&KeyPair::generate().unwrap()).unwrap();
        user_of(certificate.der())
    }

    #[test]
    fn a_subject_names_a_user_and_groups() {
        let group = (DnType::OrganizationName, "équipe");
        let unit = (DnType::OrganizationalUnitName, "system:masters");
        let found = user(&[group.clone(), unit, (DnType::CommonName, "ada")]).unwrap();
        assert_eq!(found.username, "ada");
        assert_eq!(found.groups, ["équipe", "system:authenticated"]);
        assert_eq!(user(&[group]), None);
        assert_eq!(user_of(b"\x30\x03\x02\x01"), None);
    }
}
