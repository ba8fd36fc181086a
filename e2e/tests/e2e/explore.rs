//! `fauxlet explore`. `make search` holds it to more bugs.

use std::fs;

use fauxlet_e2e::{Output, command, short_temp_dir};

use crate::manual::blocks;

#[tokio::test]
async fn the_guide_leads_to_a_finding_that_fails_until_it_is_mended() {
    let (home, page) = (short_temp_dir(), "docs/explore.md");
    let (operator, scenario) = (&blocks(page, "sh")[0], &blocks(page, "yaml")[0]);
    // Only kills, so that the first trials are sure to have the one that matters.
    let scenario = scenario.replace(
        "until: deployed",
        "until: deployed, faults: {kind: program-kill, objects: secrets}",
    );
    fs::write(home.path().join("operator.sh"), operator).unwrap();
    fs::write(home.path().join("my.yaml"), scenario).unwrap();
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
    let guide = fs::read_to_string(crate::scenarios::repository(page)).unwrap();
    let shown = guide
        .split("```\n")
        .find(|it| it.starts_with("end state"))
        .unwrap();
    for line in shown.lines() {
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
