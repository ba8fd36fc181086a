//! `fauxlet explore`. `make search` holds it to more bugs.

use std::fs;
use std::process::Stdio;

use fauxlet_e2e::{Output, Signal, command, short_temp_dir};
use nix::sys::signal::kill;
use nix::unistd::Pid;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::manual::blocks;

const PAGE: &str = "docs/explore.md";

/// A folder with the guide's files, and the text of its operator.
fn guide() -> (TempDir, String) {
    let home = short_temp_dir();
    let (operator, scenario) = (&blocks(PAGE, "sh")[0], &blocks(PAGE, "yaml")[0]);
    // Only kills, so that the first trials are sure to have the one that matters.
    let scenario = scenario.replace(
        "until: deployed",
        "until: deployed, faults: {kind: program-kill, objects: secrets}",
    );
    fs::write(home.path().join("operator.sh"), operator).unwrap();
    fs::write(home.path().join("my.yaml"), scenario).unwrap();
    (home, operator.clone())
}

#[tokio::test]
async fn the_guide_leads_to_a_finding_that_ctrl_c_keeps() {
    let (home, _) = guide();
    let mut search = tokio::process::Command::from(command(&[
        "explore", "my.yaml", "--for", "5m", "--seed", "1", "-j", "2",
    ]));
    search.current_dir(&home).env("KUBECACHEDIR", home.path());
    let mut search = search
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(search.stdout.take().unwrap()).lines();
    let mut next = async || lines.next_line().await.unwrap().expect("a finding");
    while !next().await.contains("ServiceAccount shop is missing") {}
    kill(
        Pid::from_raw(search.id().unwrap().cast_signed()),
        Signal::SIGINT,
    )
    .unwrap();
    assert_eq!(search.wait().await.unwrap().code(), Some(1));
    let kept = fs::read_to_string(
        home.path()
            .join("findings/end-state-serviceaccount-missing.yaml"),
    );
    assert!(kept.unwrap().contains("program-kill"));
}

mod long {
    use super::*;

    #[tokio::test]
    #[ignore = "takes minutes; run by `make long`"]
    async fn the_guides_finding_is_shrunk_and_fails_until_it_is_mended() {
        let (home, operator) = guide();
        let run = async |args: &[&str]| {
            let mut command = command(args);
            command.current_dir(&home).env("KUBECACHEDIR", home.path());
            let output = Output::of(command).await;
            (output.code, output.stdout + &output.stderr)
        };
        let search = [
            "explore",
            "my.yaml",
            "--for",
            "0s",
            "--seed",
            "1",
            "--junit",
            "report.xml",
        ];
        let (code, printed) = run(&search).await;
        assert_eq!(code, Some(1), "{printed}");
        let file = "findings/end-state-serviceaccount-missing.yaml";
        let guide = fs::read_to_string(crate::scenarios::repository(PAGE)).unwrap();
        let shown = guide
            .split("```\n")
            .find(|it| it.starts_with("end state"))
            .unwrap();
        // The fault's fields are drawn.
        for line in shown.lines().filter_map(|it| it.split(", program:").next()) {
            assert!(printed.contains(line), "{line}\n{printed}");
        }
        let read = |name: &str| fs::read_to_string(home.path().join(name)).unwrap();
        assert!(read(&file.replace("yaml", "html")).contains("program-kill"));
        assert!(read("report.xml").contains(r#"failures="1""#));

        let (code, printed) = run(&["test", file]).await;
        assert_eq!(code, Some(1), "{printed}");
        assert!(
            printed.contains("(it ends as clean runs do) failed"),
            "{printed}"
        );
        fs::write(
            home.path().join("operator.sh"),
            operator.replace(" &&", ";"),
        )
        .unwrap();
        let (code, printed) = run(&["test", file]).await;
        assert_eq!(code, Some(0), "{printed}");
    }
}
