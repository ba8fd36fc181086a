//! Volumes on a cluster of others, and over a restart of fauxlet. `e2e/scenarios/volumes.yaml` has their life.

use anyhow::ensure;
use fauxlet_e2e::{Fauxlet, Objects, Signal, eventually, items, pod};
use serde_json::{Value, json};

pub fn claim(name: &str, class: Option<&str>) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "storageClassName": class, "resources": {"requests": {"storage": "1Gi"}}});
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec})
}

/// A pod that mounts the claim of its own name.
pub fn user(name: &str) -> Value {
    let mut pod = pod(name, json!({}));
    pod["spec"]["tolerations"] = json!([{"operator": "Exists", "effect": "NoSchedule"}]);
    pod["spec"]["volumes"] =
        json!([{"name": "data", "persistentVolumeClaim": {"claimName": name}}]);
    pod["spec"]["containers"][0]["volumeMounts"] = json!([{"name": "data", "mountPath": "/data"}]);
    pod
}

fn class(name: &str, mode: &str) -> Value {
    json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": {"name": name},
        "provisioner": "ebs.csi.aws.com", "volumeBindingMode": mode,
    })
}

#[tokio::test]
async fn on_a_cluster_of_others_it_touches_only_its_own_volumes() {
    let cluster = Fauxlet::up("defaultStorageClass: false").await;
    let objects = Objects::new(cluster.client());
    let real_volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": "real"}, "spec": {
        "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "claimRef": {"namespace": "default", "name": "real"},
        "csi": {"driver": "ebs.csi.aws.com", "volumeHandle": "vol-1"},
    }});
    let classes = [
        class("late", "WaitForFirstConsumer"),
        class("early", "Immediate"),
    ];
    objects
        .apply_all(classes.into_iter().chain([real_volume]))
        .await;
    objects
        .apply_all([claim("real", None), claim("early", Some("early"))])
        .await;
    let fleet = "{name: guest, pools: [{name: guest, csiDrivers: [{name: ebs.csi.aws.com}]}]}";
    let guest = Fauxlet::with(fleet)
        .on(&cluster.kubeconfig())
        .without_dir()
        .start()
        .await;
    assert_eq!(objects.list("storageclass").await.len(), 2);

    objects.apply(user("real")).await;
    let attachment = eventually("the real volume's attachment", async || {
        objects
            .list("volumeattachment")
            .await
            .pop()
            .ok_or(anyhow::anyhow!("there is none"))
    })
    .await;
    objects
        .apply_all([claim("own", Some("late")), user("own")])
        .await;
    objects.phase("own", "Running").await;
    let name = attachment["metadata"]["name"].as_str().unwrap();
    assert_eq!(
        objects.get("volumeattachment", name).await["metadata"],
        attachment["metadata"]
    );
    assert_eq!(objects.list("persistentvolume").await.len(), 2);
    let table = guest.cli(&["nodes", "guest-0"]).await.success();
    assert!(
        table.contains("attaching") && table.contains("mounted"),
        "{table}"
    );

    assert!(guest.stop(Signal::SIGTERM).await.success());
    objects.delete("persistentvolumeclaim", "own").await;
    eventually("only what is real to be left", async || {
        let [volumes, attachments] = [
            objects.list("persistentvolume").await,
            objects.list("volumeattachment").await,
        ];
        ensure!(
            volumes.len() == 1 && volumes[0]["metadata"]["name"] == "real",
            "{volumes:?}"
        );
        ensure!(
            attachments.iter().all(|it| it["metadata"]["name"] == name),
            "{attachments:?}"
        );
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn a_resumed_node_keeps_its_volumes_and_gives_up_those_of_pods_that_went() {
    let cluster = Fauxlet::up("defaultStorageClass: false").await;
    let objects = Objects::new(cluster.client());
    let fleet = "{name: guest, defaultStorageClass: true, pools: [{name: guest}]}";
    let mut guest = Fauxlet::run(&cluster.kubeconfig(), fleet).await;
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "key"}, "stringData": {"key": "hunter2"}});
    let driver = json!({
        "apiVersion": "storage.k8s.io/v1", "kind": "CSIDriver", "metadata": {"name": "csi.fauxlet.dev"},
        "spec": {"volumeLifecycleModes": ["Persistent", "Ephemeral"]},
    });
    let mut inline = user("inline");
    inline["spec"]["volumes"] = json!([{"name": "data", "csi": {"driver": "csi.fauxlet.dev", "nodePublishSecretRef": {"name": "key"}}}]);
    objects
        .apply_all([
            secret,
            driver,
            inline,
            claim("stays", None),
            claim("goes", None),
            user("stays"),
            user("goes"),
        ])
        .await;
    for pod in ["inline", "goes"] {
        objects.phase(pod, "Running").await;
    }
    let before = objects.phase("stays", "Running").await;
    let report = guest.get("/v1/nodes/guest-0").await.text;
    assert!(
        report.contains("***stripped***") && !report.contains("hunter2"),
        "{report}"
    );

    guest.stop(Signal::SIGKILL).await;
    let force = kube::api::DeleteParams::default().grace_period(0);
    objects.delete_with("pod", "goes", &force).await;
    guest.restart(Signal::SIGKILL).await;
    eventually("one volume to be left attached", async || {
        let report: Value = serde_json::from_str(&guest.get("/v1/nodes/guest-0").await.text)?;
        let counts = &report["callCounts"];
        ensure!(
            counts["ControllerUnpublishVolume"] == 1 && counts["NodePublishVolume"] == 2,
            "{counts}"
        );
        assert_eq!(
            (&counts["NodeUnpublishVolume"], &counts["NodeUnstageVolume"]),
            (&json!(1), &json!(1))
        );
        assert!(
            items(&report["calls"]).all(|call| call["error"].is_null()),
            "{report}"
        );
        Ok(())
    })
    .await;
    assert_eq!(
        objects.get("pod", "stays").await["status"],
        before["status"]
    );
    let journal = guest.get("/v1/journal").await.text;
    assert!(!journal.contains("volume-"), "{journal}");
}
