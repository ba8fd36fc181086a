//! A report in headless Chromium, opened as a file.

use fauxlet_e2e::{Browser, Output, command, short_temp_dir};

use crate::scenarios::repository;

#[tokio::test]
async fn a_report_shows_which_faults_overlapped_when_an_operator_went_wrong() {
    let dir = short_temp_dir();
    let fauxlet = async |args: &[&str]| {
        let mut command = command(args);
        command.current_dir(&dir).env("TMPDIR", dir.path());
        Output::of(command).await
    };
    let scenario = repository("e2e/scenarios/failover.yaml");
    let test = ["test", scenario.to_str().unwrap(), "--report", "pages"];
    let (ran, page) = tokio::join!(fauxlet(&test), Browser::start());
    assert!(
        ran.stdout.contains("(there is a leader) failed"),
        "{}",
        ran.stdout
    );
    let open = async |file: &str| {
        page.open(&format!("file://{}/{file}", dir.path().display()))
            .await
    };

    open("pages/001-the-database-keeps-a-leader.html").await;
    page.shows("h1", "Failed").await;
    let overlaps = page.texts("[data-label=Overlaps]").await;
    assert_eq!(
        Vec::from_iter(overlaps.iter().map(|it| it.split(',').next().unwrap())),
        ["–", "–", "#4", "#3"]
    );
    page.shows(".log", "<b>the leader is none</b></script>")
        .await;
    page.counts("figure:has(svg)", 6).await;
    page.fill("[type=search]", "default/leader").await;
    page.click("[data-key=objects] [data-lane]").await;
    page.shows(".log", r#".data.pod: "db-1" → "none""#).await;
    let whole = page.texts(".axis time").await;
    page.click(".controls button:nth-of-type(3)").await;
    let zoomed = page.texts(".axis time").await;
    assert!(
        whole[0] != zoomed[0] && whole[4] != zoomed[4],
        "{whole:?} {zoomed:?}"
    );

    let kept = ran
        .stdout
        .split("fauxlet report ")
        .nth(1)
        .unwrap()
        .split(' ')
        .next()
        .unwrap();
    fauxlet(&["report", kept, kept, "-o", "both.html"])
        .await
        .success();
    open("both.html").await;
    page.counts(".run", 2).await;
    assert_eq!(page.console().await, [""; 0]);
}
