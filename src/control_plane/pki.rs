//! The cluster's certificates and keys, all ECDSA P-256, and kubeconfigs made from them.

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType,
    ExtendedKeyUsagePurpose, IsCa, KeyPair, KeyUsagePurpose,
};

use super::Error;
use super::folder::Folder;

/// A certificate and its key, stored as `NAME.crt` and `NAME.key`.
#[derive(Clone, Copy)]
pub struct Identity {
    name: &'static str,
    authority: &'static str,
    pub user: &'static str,
    group: Option<&'static str>,
    hosts: &'static [&'static str],
}

pub const CLUSTER_CA: &str = "ca";
pub const FRONT_PROXY_CA: &str = "front-proxy-ca";
/// A key pair without a certificate, which signs service account tokens.
pub const SERVICE_ACCOUNTS: &str = "service-accounts";

const fn administrator(name: &'static str, user: &'static str) -> Identity {
    Identity {
        name,
        authority: CLUSTER_CA,
        user,
        group: Some("system:masters"),
        hosts: &[],
    }
}

pub const ADMIN: Identity = administrator("admin", "fauxlet-admin");
/// With full rights, so that a user's own scheduler can read its custom resources.
pub const SCHEDULER: Identity = administrator("scheduler", "system:kube-scheduler");
/// With full rights, which spares it a service account for each controller at every start.
pub const CONTROLLER_MANAGER: Identity =
    administrator("controller-manager", "system:kube-controller-manager");
pub const KUBELET_CLIENT: Identity =
    administrator("kubelet-client", "kube-apiserver-kubelet-client");
pub const SERVING: Identity = Identity {
    name: "serving",
    authority: CLUSTER_CA,
    user: "kube-apiserver",
    group: None,
    hosts: &[
        "127.0.0.1",
        "localhost",
        "10.96.0.1",
        "kubernetes",
        "kubernetes.default",
        "kubernetes.default.svc",
        "kubernetes.default.svc.cluster.local",
    ],
};
pub const FRONT_PROXY: Identity = Identity {
    name: "front-proxy-client",
    authority: FRONT_PROXY_CA,
    user: "front-proxy-client",
    group: None,
    hosts: &[],
};

const IDENTITIES: [Identity; 6] = [
    ADMIN,
    SCHEDULER,
    CONTROLLER_MANAGER,
    KUBELET_CLIENT,
    SERVING,
    FRONT_PROXY,
];

impl AsRef<str> for Identity {
    fn as_ref(&self) -> &str {
        self.name
    }
}

/// A folder of credentials.
pub struct Pki {
    pub dir: PathBuf,
}

impl Pki {
    /// Uses the credentials in `folder`, which are made if it has none.
    pub fn open(folder: &Folder) -> Result<Self, Error> {
        let dir = folder.join("pki");
        if !dir.exists() {
            // The folder appears whole or not at all.
            let draft = Self {
                dir: dir.with_extension("new"),
            };
            fs::create_dir_all(&draft.dir).map_err(Error::file(&draft.dir))?;
            draft.generate(folder)?;
            fs::rename(&draft.dir, &dir).map_err(Error::file(&dir))?;
            folder.sync(folder.path())?;
        }
        Ok(Self { dir })
    }

    pub fn certificate(&self, name: impl AsRef<str>) -> PathBuf {
        self.dir.join(name.as_ref()).with_extension("crt")
    }

    pub fn key(&self, name: impl AsRef<str>) -> PathBuf {
        self.dir.join(name.as_ref()).with_extension("key")
    }

    pub fn public_key(&self, name: &str) -> PathBuf {
        self.dir.join(name).with_extension("pub")
    }

    /// A kubeconfig that refers to no other file.
    pub fn kubeconfig(&self, identity: Identity, port: u16) -> Result<String, Error> {
        let authority = encoded(&self.certificate(identity.authority))?;
        let certificate = encoded(&self.certificate(identity))?;
        let key = encoded(&self.key(identity))?;
        Ok(format!(
            "\
apiVersion: v1
kind: Config
current-context: fauxlet
contexts:
- name: fauxlet
  context:
    cluster: fauxlet
    user: fauxlet
clusters:
- name: fauxlet
  cluster:
    server: https://127.0.0.1:{port}
    certificate-authority-data: {authority}
users:
- name: fauxlet
  user:
    client-certificate-data: {certificate}
    client-key-data: {key}
"
        ))
    }

    fn generate(&self, folder: &Folder) -> Result<(), Error> {
        let store = |name: &str, certificate: &str, key: &KeyPair| {
            folder.write(&self.certificate(name), certificate)?;
            folder.write(&self.key(name), &key.serialize_pem())
        };
        for name in [CLUSTER_CA, FRONT_PROXY_CA] {
            let issuer = CertifiedIssuer::self_signed(authority(name), new_key()?)?;
            store(name, &issuer.pem(), issuer.key())?;
            for identity in IDENTITIES.iter().filter(|it| it.authority == name) {
                let key = new_key()?;
                let certificate = leaf(identity)?.signed_by(&key, &issuer)?;
                store(identity.name, &certificate.pem(), &key)?;
            }
        }
        let key = new_key()?;
        folder.write(&self.key(SERVICE_ACCOUNTS), &key.serialize_pem())?;
        folder.write(&self.public_key(SERVICE_ACCOUNTS), &key.public_key_pem())
    }
}

fn authority(name: &str) -> CertificateParams {
    let mut params = CertificateParams::default();
    params.distinguished_name = subject(&format!("fauxlet-{name}"), None);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    params.key_usages = vec![
        KeyUsagePurpose::KeyCertSign,
        KeyUsagePurpose::DigitalSignature,
    ];
    params
}

/// The API server checks a client's certificate on every request. With rcgen's default, P-384, that is half of an older release's work.
fn new_key() -> Result<KeyPair, rcgen::Error> {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
}

fn leaf(identity: &Identity) -> Result<CertificateParams, rcgen::Error> {
    let hosts: Vec<_> = identity.hosts.iter().map(ToString::to_string).collect();
    let mut params = CertificateParams::new(hosts)?;
    params.distinguished_name = subject(identity.user, identity.group);
    params.is_ca = IsCa::ExplicitNoCa;
    // Strict verifiers, such as Python's, insist on it.
    params.use_authority_key_identifier_extension = true;
    params.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    params.insert_extended_key_usage(ExtendedKeyUsagePurpose::ClientAuth);
    if !identity.hosts.is_empty() {
        params.insert_extended_key_usage(ExtendedKeyUsagePurpose::ServerAuth);
    }
    Ok(params)
}

fn subject(user: &str, group: Option<&str>) -> DistinguishedName {
    let mut name = DistinguishedName::new();
    if let Some(group) = group {
        name.push(DnType::OrganizationName, group);
    }
    name.push(DnType::CommonName, user);
    name
}

fn encoded(path: &Path) -> Result<String, Error> {
    let bytes = fs::read(path).map_err(Error::file(path))?;
    Ok(BASE64_STANDARD.encode(bytes))
}
