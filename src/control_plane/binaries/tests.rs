//! Installs, against a local server and a scripted conda.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::sync::Arc;

use axum::response::{IntoResponse, Redirect};
use http::{StatusCode, Uri};
use parking_lot::Mutex;
use ring::digest::{SHA256, digest};
use tempfile::TempDir;
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use super::download::{ETCD_VERSION, hex};
use super::*;
use crate::control_plane::testing::write_program;

const RELEASE: &str = "/k8s/v1.30.2/bin/linux/amd64";
const PROGRAM: &str = "#!/bin/sh\necho Kubernetes v1.30.2\n";

/// Has kubectl only within a range of versions, and the servers only at 1.30.
const CONDA: &str = r#"
for arg; do prefix=$spec; spec=$arg; done
echo "$spec" >> "$0.calls"
case $spec in
  kubernetes-server=1.30*) programs="kube-apiserver kube-scheduler kube-controller-manager" ;;
  kubernetes-client\>*) programs=kubectl ;;
  etcd*) programs=etcd ;;
  *) echo "nothing provides $spec"; exit 1 ;;
esac
mkdir -p "$prefix/bin"
for program in $programs; do ln -s "$0.program" "$prefix/bin/$program"; done
"#;

fn version(text: &str) -> Version {
    text.parse().unwrap()
}

fn sum(bytes: &[u8]) -> String {
    hex(digest(&SHA256, bytes).as_ref())
}

fn etcd_archive() -> Vec<u8> {
    let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(
        Vec::new(),
        Default::default(),
    ));
    for (name, text) in [("release/etcdctl", "other"), ("release/etcd", "the etcd")] {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        tar.append_data(&mut header, name, text.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

#[derive(Default)]
struct Site {
    files: Mutex<BTreeMap<String, Vec<u8>>>,
    requests: Mutex<Vec<String>>,
    /// A file whose request gets no answer.
    hangs: Mutex<Option<String>>,
    hanging: Notify,
}

impl Site {
    fn with_releases() -> Self {
        let site = Self::default();
        site.put("/k8s/stable-1.30.txt", "v1.30.2\n");
        for name in SERVERS.into_iter().chain([KUBECTL]) {
            site.put(&format!("{RELEASE}/{name}"), PROGRAM);
            site.put(&format!("{RELEASE}/{name}.sha256"), sum(PROGRAM.as_bytes()));
        }
        let (name, archive) = (
            format!("etcd-{ETCD_VERSION}-linux-amd64.tar.gz"),
            etcd_archive(),
        );
        let sums = format!("{}  other.zip\n{}  {name}\n", sum(b""), sum(&archive));
        site.put(&format!("/etcd/{ETCD_VERSION}/SHA256SUMS"), sums);
        site.put(&format!("/etcd/{ETCD_VERSION}/{name}"), archive);
        site
    }

    fn put(&self, path: &str, content: impl Into<Vec<u8>>) {
        self.files.lock().insert(path.into(), content.into());
    }

    /// Like the real hosts, it redirects every request first.
    async fn answer(self: Arc<Self>, uri: Uri) -> axum::response::Response {
        let Some(path) = uri.path().strip_prefix("/cdn") else {
            return Redirect::temporary(&format!("/cdn{uri}")).into_response();
        };
        self.requests.lock().push(path.into());
        if self.hangs.lock().as_deref() == Some(path) {
            self.hanging.notify_one();
            std::future::pending::<()>().await;
        }
        let file = self.files.lock().get(path).cloned();
        file.ok_or(StatusCode::NOT_FOUND).into_response()
    }
}

struct Rig {
    installer: Installer,
    site: Arc<Site>,
    dir: TempDir,
    _server: AbortOnDropHandle<io::Result<()>>,
}

impl Rig {
    async fn new() -> Self {
        let (site, dir) = (Arc::new(Site::with_releases()), TempDir::new().unwrap());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        let served = site.clone();
        let app = axum::Router::new().fallback(move |uri| served.answer(uri));
        let server = tokio::spawn(axum::serve(listener, app).into_future());
        let installer = Installer {
            cache: Cache {
                root: dir.path().join("cache"),
            },
            conda: None,
            downloads: Some(Downloads {
                kubernetes: format!("{base}/k8s"),
                etcd: format!("{base}/etcd"),
                arch: Some("amd64"),
                is_macos: false,
            }),
        };
        Self {
            installer,
            site,
            dir,
            _server: AbortOnDropHandle::new(server),
        }
    }

    fn with_conda(mut self, script: &str) -> Self {
        let client = self.dir.path().join("conda");
        write_program(&client, &format!("#!/bin/sh\n{script}"));
        write_program(&client.with_extension("program"), PROGRAM);
        self.installer.conda = Some(Conda { client });
        self
    }

    async fn get(&self, wanted: &str) -> Result<Binaries, String> {
        let found = self.installer.get(version(wanted)).await;
        found.map_err(|error| error.to_string())
    }

    fn conda_calls(&self) -> String {
        fs::read_to_string(self.dir.path().join("conda.calls")).unwrap()
    }
}

#[tokio::test]
async fn downloads_happen_once_however_many_ask() {
    let rig = Rig::new().await;
    let (first, second) = tokio::join!(rig.get("1.30"), rig.get("1.30"));
    for binaries in [first, second, rig.get("1.30.2").await].map(Result::unwrap) {
        assert_eq!(binaries.version(), version("1.30.2"));
        assert!(binaries.kubectl().is_some());
        let etcd = binaries.path(Component::Etcd);
        assert_eq!(fs::read_to_string(etcd).unwrap(), "the etcd");
    }
    assert_eq!(rig.site.requests.lock().len(), rig.site.files.lock().len());
}

#[tokio::test]
async fn a_file_that_fails_its_checksum_is_not_kept() {
    let rig = Rig::new().await;
    rig.site.put(&format!("{RELEASE}/kubectl"), "tampered");
    let error = rig.get("1.30").await.unwrap_err();
    assert!(error.contains("/kubectl has the SHA-256"), "{error}");
    let left = fs::read_dir(&rig.installer.cache.root).unwrap();
    let left: Vec<_> = left.map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["lock"]);
}

#[tokio::test]
async fn a_missing_checksum_is_no_pass() {
    let rig = Rig::new().await;
    rig.site.put(&format!("{RELEASE}/kubectl.sha256"), "<html>");
    let error = rig.get("1.30").await.unwrap_err();
    assert!(error.contains("does not hold a SHA-256"), "{error}");
}

#[tokio::test]
async fn an_interrupted_install_is_done_again() {
    let rig = Rig::new().await;
    *rig.site.hangs.lock() = Some(format!("{RELEASE}/kubectl"));
    tokio::select! {
        _ = rig.get("1.30") => panic!("the download should hang"),
        () = rig.site.hanging.notified() => {}
    }
    assert_eq!(rig.installer.cache.kubernetes(version("1.30")), None);
    // A killed install also leaves its files behind.
    let staging = rig.installer.cache.root.join(super::cache::STAGING);
    fs::create_dir_all(staging.join("1/kubectl")).unwrap();
    *rig.site.hangs.lock() = None;
    assert!(rig.get("1.30").await.unwrap().kubectl().is_some());
}

#[tokio::test]
async fn an_entry_that_lost_a_program_is_replaced() {
    let rig = Rig::new().await;
    let scheduler = rig.get("1.30").await.unwrap().path(Component::Scheduler);
    fs::remove_file(&scheduler).unwrap();
    rig.get("1.30").await.unwrap();
    assert!(is_executable(&scheduler));
}

#[tokio::test]
async fn an_install_spares_what_else_the_folder_holds() {
    let rig = Rig::new().await;
    let files =
        ["staging/notes", "etcd/notes", "lock"].map(|name| rig.installer.cache.root.join(name));
    for file in &files {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "mine").unwrap();
    }
    let error = rig.get("1.30").await.unwrap_err();
    assert!(error.contains("etcd/notes is in the way"), "{error}");
    for file in &files {
        assert_eq!(fs::read_to_string(file).unwrap(), "mine");
    }
}

#[tokio::test]
async fn conda_gives_kubernetes_and_the_nearest_kubectl_but_etcd_is_downloaded() {
    let rig = Rig::new().await.with_conda(CONDA);
    for _ in 0..2 {
        let binaries = rig.get("1.30").await.unwrap();
        assert_eq!(binaries.version(), version("1.30.2"));
        assert!(binaries.kubectl().is_some());
        let etcd = binaries.path(Component::Etcd);
        assert_eq!(fs::read_to_string(etcd).unwrap(), "the etcd");
    }
    let specs = [
        "kubernetes-server=1.30",
        "kubernetes-client=1.30.2",
        "kubernetes-client=1.30",
        "kubernetes-client>=1.29,<1.32",
    ];
    assert_eq!(rig.conda_calls().lines().collect::<Vec<_>>(), specs);
    assert_eq!(rig.site.requests.lock().len(), 2);
}

#[tokio::test]
async fn an_etcd_that_cannot_be_downloaded_comes_from_conda_and_stays() {
    let rig = Rig::new().await.with_conda(CONDA);
    rig.site.files.lock().clear();
    for _ in 0..2 {
        let etcd = rig.get("1.30").await.unwrap().path(Component::Etcd);
        assert_eq!(fs::read_to_string(etcd).unwrap(), PROGRAM);
    }
    assert_eq!(rig.site.requests.lock().len(), 1);
}

#[tokio::test]
async fn what_conda_lacks_is_downloaded() {
    let rig = Rig::new().await.with_conda("exit 1");
    assert_eq!(rig.get("1.30").await.unwrap().version(), version("1.30.2"));
}

#[tokio::test]
async fn an_unknown_version_is_explained_for_each_source() {
    let rig = Rig::new().await.with_conda(CONDA);
    let error = rig.get("1.99").await.unwrap_err();
    for part in [
        "nothing provides kubernetes-server=1.99",
        "404",
        "--bin-dir",
    ] {
        assert!(error.contains(part), "{error}");
    }
}

#[tokio::test]
async fn a_bin_dir_must_be_whole_and_of_the_right_version() {
    let dir = TempDir::new().unwrap();
    let find = async |wanted: Option<&str>| {
        let found = Binaries::find(wanted.map(version), Some(dir.path())).await;
        found.map_err(|error| error.to_string())
    };
    write_program(&dir.path().join(API_SERVER), PROGRAM);
    let error = find(None).await.unwrap_err();
    assert!(error.contains("no executable etcd, kube-scheduler, kube-controller-manager"));

    for name in [ETCD, SCHEDULER, CONTROLLER_MANAGER] {
        symlink(API_SERVER, dir.path().join(name)).unwrap();
    }
    let binaries = find(None).await.unwrap();
    assert_eq!(
        (binaries.version(), binaries.kubectl()),
        (version("1.30.2"), None)
    );
    assert!(find(Some("1.30")).await.is_ok());
    let error = find(Some("1.30.1")).await.unwrap_err();
    assert!(
        error.contains("holds Kubernetes 1.30.2, but 1.30.1"),
        "{error}"
    );
    assert!(find(Some("1.17")).await.unwrap_err().contains("too old"));
}

#[tokio::test]
async fn a_mac_takes_etcd_from_a_zip_file_and_no_server() {
    use std::io::Write;

    let mut rig = Rig::new().await;
    let mut zip = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, text) in [("release/etcdctl", "other"), ("release/etcd", "the etcd")] {
        zip.start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    let (name, archive) = (
        format!("etcd-{ETCD_VERSION}-darwin-arm64.zip"),
        zip.finish().unwrap().into_inner(),
    );
    rig.site.put(
        &format!("/etcd/{ETCD_VERSION}/SHA256SUMS"),
        format!("{}  {name}\n", sum(&archive)),
    );
    rig.site
        .put(&format!("/etcd/{ETCD_VERSION}/{name}"), archive);
    let downloads = rig.installer.downloads.as_mut().unwrap();
    (downloads.arch, downloads.is_macos) = (Some("arm64"), true);
    downloads
        .install(Package::Etcd, rig.dir.path())
        .await
        .unwrap();
    assert_eq!(
        std::fs::read_to_string(rig.dir.path().join("etcd")).unwrap(),
        "the etcd"
    );
    let servers = downloads.install(Package::Kubernetes("1.30".parse().unwrap()), rig.dir.path());
    assert!(
        servers
            .await
            .unwrap_err()
            .to_string()
            .contains("micromamba")
    );
}
