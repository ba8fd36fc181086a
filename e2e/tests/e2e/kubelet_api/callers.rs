//! Who is let in, and how each reaches the node that it means, under `up` and under `run`.

use fauxlet_e2e::{Fauxlet, Objects, eventually, kubeconfig_as, render_chart};
use http_body_util::BodyExt;
use kube::client::Body;
use kube::config::KubeConfigOptions;
use serde_json::{Value, json};

use super::{assert_refused, kubectl, pod_on, proxy};

const USING: &str = "{usage: {cpu: 500m, memory: 1Gi}}";

/// May read the metrics of one node.
const SCRAPER: &str = "
{apiVersion: v1, kind: ServiceAccount, metadata: {name: scraper}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: scraper}
rules: [{apiGroups: [''], resources: [nodes/metrics], resourceNames: [node-0], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: scraper}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: scraper}
subjects: [{kind: ServiceAccount, name: scraper, namespace: default}]
";

/// The status and the body of a GET by a kubeconfig's `user`.
async fn get(
    up: &Fauxlet,
    user: &Value,
    proxy: Option<&str>,
    url: &str,
) -> anyhow::Result<(u16, String)> {
    let kubeconfig = serde_json::from_value(kubeconfig_as(&up.kubeconfig(), user.clone()))?;
    let options = KubeConfigOptions::default();
    let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &options).await?;
    let url: http::Uri = url.parse()?;
    config.cluster_url = format!("https://{}", url.authority().unwrap()).parse()?;
    config.proxy_url = proxy.map(str::parse).transpose()?;
    (config.accept_invalid_certs, config.default_retry) = (true, false);
    let request = http::Request::get(url.path()).body(Body::empty())?;
    let response = kube::Client::try_from(config)?.send(request).await?;
    let status = response.status().as_u16();
    let body = response.into_body().collect().await?.to_bytes();
    Ok((status, String::from_utf8(body.into())?))
}

fn has_memory_of(metrics: &str, pod: &str) -> bool {
    metrics.contains(&format!(
        "container_memory_working_set_bytes\
         {{container=\"main\",namespace=\"default\",pod=\"{pod}\"}} 1073741824 "
    ))
}

#[tokio::test]
async fn nodes_answer_the_callers_that_a_kubelet_would() {
    let up = Fauxlet::up("pools: [{name: node, count: 2}]").await;
    let objects = Objects::new(up.client());
    under_up(&up, &objects).await;
    under_run(&up, &objects).await;
}

async fn under_up(up: &Fauxlet, objects: &Objects) {
    objects.apply_yaml(SCRAPER).await;
    objects.apply(pod_on("node-0", "a", USING, json!({}))).await;
    objects.phase("a", "Running").await;
    for (node, has_it) in [("node-0", true), ("node-1", false)] {
        let args = format!("get --raw /api/v1/nodes/{node}/proxy/metrics/resource");
        let metrics = kubectl(up, &args).await.success();
        assert_eq!(has_memory_of(&metrics, "a"), has_it, "{metrics}");
    }

    let proxy = proxy(up);
    let call = async |user: &Value, url: &str| get(up, user, Some(&proxy), url).await;
    let metrics = "https://node-0:10250/metrics/resource";
    for stranger in [json!({}), json!({"token": "made-up"})] {
        let answer = call(&stranger, metrics).await.unwrap();
        assert_eq!(answer, (401, "Unauthorized".to_owned()));
    }
    let scraper = json!({"token": objects.log_in("scraper", "login").await});
    eventually("the scraper's token and role to count", || async {
        let (status, text) = call(&scraper, metrics).await?;
        anyhow::ensure!(status == 200 && has_memory_of(&text, "a"), "{text}");
        Ok(())
    })
    .await;
    for (url, subresource) in [
        ("https://node-1:10250/metrics/resource", "[metrics]"),
        (
            "https://node-0:10250/nodes/node-1/metrics/resource",
            "[proxy]",
        ),
        (
            "https://node-0:10250/containerLogs/default/a/main",
            "[proxy]",
        ),
    ] {
        let (status, text) = call(&scraper, url).await.unwrap();
        assert!(status == 403 && text.contains(subresource), "{url}: {text}");
    }

    // The proxy leads to nodes, and to no other server.
    let other = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut request = fauxlet_e2e::json_request(http::Method::CONNECT, "/", None);
    *request.uri_mut() = other.local_addr().unwrap().to_string().parse().unwrap();
    let reply = fauxlet_e2e::send(proxy.trim_start_matches("http://"), request).await;
    assert_eq!(reply.unwrap().status, 403);
}

/// With no more rights than the chart gives.
async fn under_run(up: &Fauxlet, objects: &Objects) {
    let home = objects.namespace("guest").await;
    let install = async |is_on: bool| {
        let mut chart = render_chart("guest", &json!({"kubeletApi": is_on}));
        let shards = chart
            .extract_if(.., |it| it["kind"] == "StatefulSet")
            .next();
        let has_flag = shards.unwrap().to_string().contains("--kubelet-api=");
        assert_eq!(has_flag, is_on);
        home.apply_all(chart).await;
    };
    install(false).await;
    let account = json!({"token": home.log_in("guest", "login").await});
    let kubeconfig = up.dir().with_file_name("account.json");
    let config = kubeconfig_as(&up.kubeconfig(), account);
    std::fs::write(&kubeconfig, config.to_string()).unwrap();
    let guest = || {
        let fleet = Fauxlet::with("{name: guest, pools: [{name: guest, count: 2}]}");
        fleet
            .on(&kubeconfig)
            .args(&["--kubelet-api", "127.0.0.1:0"])
    };
    let refused = guest().spawn().await;
    assert_eq!(refused.exited().await.code(), Some(3));
    assert!(refused.log().contains("create tokenreviews"));

    install(true).await;
    let run = guest().start().await;
    objects
        .apply(pod_on("guest-1", "b", USING, json!({})))
        .await;
    objects.phase("b", "Running").await;
    let log = kubectl(up, "logs b").await.success();
    assert_eq!(
        log,
        "[fauxlet] started on guest-1, restart count 0\n\
         [fauxlet] the image's own command is not run: it runs until it is stopped\n"
    );

    // As metrics-server finds them.
    let node = objects.get("node", "guest-1").await;
    let path = &node["metadata"]["annotations"]["metrics.k8s.io/resource-metrics-path"];
    let url = format!(
        "https://{}:{}{}",
        node["status"]["addresses"][0]["address"].as_str().unwrap(),
        node["status"]["daemonEndpoints"]["kubeletEndpoint"]["Port"],
        path.as_str().unwrap(),
    );
    let admin = json!(kube::config::Kubeconfig::read_from(up.kubeconfig()).unwrap());
    let admin = &admin["users"][0]["user"];
    let (_, metrics) = get(up, admin, None, &url).await.unwrap();
    assert!(has_memory_of(&metrics, "b"), "{metrics}");
    assert_eq!(get(up, &json!({}), None, &url).await.unwrap().0, 401);

    let stop = json!({"kind": "kubelet-stop", "nodes": ["guest-1"]});
    run.fault_reaches(run.inject(stop).await, "active").await;
    assert_refused(kubectl(up, "logs b").await, "EOF");
    assert!(get(up, admin, None, &url).await.is_err());
    let other = get(up, admin, None, &url.replace("guest-1", "guest-0")).await;
    assert_eq!(other.unwrap().0, 200);
}
