//! The control plane of the real kubelets. It shares no code with fauxlet, which it is to judge.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::json;
use tokio::process::Command;

use super::{CONTROL_PLANE_GATES, programs};

const TOKEN: &str = "admin";

/// etcd, the API server, the controller manager and the scheduler, on their usual ports.
pub struct ControlPlane {
    pub client: kube::Client,
    pub kubeconfig: PathBuf,
    pub kubelet_kubeconfig: PathBuf,
}

impl ControlPlane {
    pub async fn start(dir: &Path, binaries: &Path) -> Result<Self> {
        fs::create_dir_all(dir)?;
        let kubeconfig = write_credentials(dir).await?;
        let spawn = |program: &str, args: &str| -> Result<()> {
            Command::new(binaries.join(program))
                .args(args.split_whitespace())
                .current_dir(dir)
                .stderr(programs::log(&dir.join(format!("{program}.log")))?)
                .spawn()?;
            Ok(())
        };
        let gates = CONTROL_PLANE_GATES
            .map(|gate| format!("{gate}=true"))
            .join(",");
        spawn("etcd", "--data-dir=etcd --unsafe-no-fsync")?;
        spawn(
            "kube-apiserver",
            &format!("{API_SERVER} --feature-gates={gates}"),
        )?;
        let client = connect(&kubeconfig).await?;
        let common = format!(
            "--kubeconfig=kubeconfig --leader-elect=false --secure-port=0 --kube-api-qps=200 --feature-gates={gates}"
        );
        spawn(
            "kube-controller-manager",
            &format!("{common} --root-ca-file=certs/apiserver.crt"),
        )?;
        spawn("kube-scheduler", &common)?;
        Ok(Self {
            client,
            kubelet_kubeconfig: kubeconfig.clone(),
            kubeconfig,
        })
    }
}

const API_SERVER: &str = "--etcd-servers=http://127.0.0.1:2379 --cert-dir=certs \
    --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --endpoint-reconciler-type=none \
    --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
    --service-account-issuer=https://kubernetes.default.svc --token-auth-file=tokens.csv \
    --authorization-mode=RBAC --service-cluster-ip-range=10.96.0.0/16";

async fn write_credentials(dir: &Path) -> Result<PathBuf> {
    fs::write(
        dir.join("accounts.key"),
        programs::run("openssl", &["genrsa", "2048"]).await?,
    )?;
    fs::write(
        dir.join("tokens.csv"),
        format!("{TOKEN},admin,1,system:masters\n"),
    )?;
    let config = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "real",
        "contexts": [{"name": "real", "context": {"cluster": "real", "user": "admin"}}],
        "clusters": [{"name": "real", "cluster": {"server": "https://127.0.0.1:6443", "insecure-skip-tls-verify": true}}],
        "users": [{"name": "admin", "user": {"token": TOKEN}}],
    });
    let path = dir.join("kubeconfig");
    fs::write(&path, config.to_string())?;
    Ok(path)
}

/// A client, once the API server is ready.
pub async fn connect(kubeconfig: &Path) -> Result<kube::Client> {
    let kubeconfig = Kubeconfig::read_from(kubeconfig)?;
    let config =
        kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
    let client = kube::Client::try_from(config)?;
    for _ in 0..600 {
        let ready = http::Request::get("/readyz").body(Vec::new())?;
        if client.request_text(ready).await.is_ok() {
            return Ok(client);
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
    bail!("the API server did not get ready")
}
