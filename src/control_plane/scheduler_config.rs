//! Points a user's KubeSchedulerConfiguration at this cluster. Given such a file, the scheduler
//! ignores `--kubeconfig` and its other connection flags.

use std::path::Path;

use fauxlet_formats::read_text;
use serde_json::{Map, Value};

use super::Error;
use super::flags::CLIENT_QPS;

/// Returns the file at `path` as JSON, with the connection filled in. An old scheduler also ignores
/// `--port=0`, and cannot be made to close its HTTP port, so that is moved to `plain_port`.
pub fn complete(path: &Path, kubeconfig: &Path, plain_port: Option<u16>) -> Result<String, Error> {
    read_text(path)
        .map_err(|error| error.to_string())
        .and_then(|text| fill_in(&text, kubeconfig, plain_port))
        .map_err(|reason| Error::SchedulerConfig {
            path: path.to_owned(),
            reason,
        })
}

fn fill_in(text: &str, kubeconfig: &Path, plain_port: Option<u16>) -> Result<String, String> {
    let mut config: Map<String, Value> =
        serde_saphyr::from_str(text).map_err(|error| error.to_string())?;
    let connection = section(&mut config, "clientConnection")?;
    // A file written for a real cluster names a kubeconfig there, which must not be used.
    connection.insert("kubeconfig".into(), kubeconfig.to_string_lossy().into());
    connection.entry("qps").or_insert(CLIENT_QPS.into());
    connection.entry("burst").or_insert(CLIENT_QPS.into());
    let election = section(&mut config, "leaderElection")?;
    election.entry("leaderElect").or_insert(false.into());
    if let Some(port) = plain_port {
        for name in ["healthzBindAddress", "metricsBindAddress"] {
            config
                .entry(name)
                .or_insert(format!("127.0.0.1:{port}").into());
        }
    }
    Ok(Value::Object(config).to_string())
}

fn section<'a>(
    config: &'a mut Map<String, Value>,
    name: &str,
) -> Result<&'a mut Map<String, Value>, String> {
    let value = config.entry(name).or_insert(Value::Null);
    if value.is_null() {
        *value = Map::new().into();
    }
    let section = value.as_object_mut();
    section.ok_or_else(|| format!("{name} is not a mapping"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_kubeconfig_is_always_ours_and_the_rest_stays() {
        let text = "clientConnection: {kubeconfig: /real, qps: 5}\nleaderElection:\nparallelism: 2";
        let filled = fill_in(text, Path::new("/ours"), None).unwrap();
        let expected = json!({
            "clientConnection": {"kubeconfig": "/ours", "qps": 5, "burst": CLIENT_QPS},
            "leaderElection": {"leaderElect": false},
            "parallelism": 2,
        });
        assert_eq!(serde_json::from_str::<Value>(&filled).unwrap(), expected);
    }

    #[test]
    fn an_old_scheduler_opens_no_public_port() {
        let filled = fill_in("{}", Path::new("/ours"), Some(7)).unwrap();
        let filled: Value = serde_json::from_str(&filled).unwrap();
        assert_eq!(filled["healthzBindAddress"], "127.0.0.1:7");
        assert_eq!(filled["metricsBindAddress"], "127.0.0.1:7");
    }

    #[test]
    fn a_misshapen_file_is_refused() {
        let error = fill_in("clientConnection: 3", Path::new("/ours"), None).unwrap_err();
        assert_eq!(error, "clientConnection is not a mapping");
        assert!(fill_in("[1]", Path::new("/ours"), None).is_err());
    }
}
