//! Puts the files of `dashboard/report`, what they share with the dashboard, and the data in one file.

use std::io;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, json};

use super::lanes::Lanes;
use super::{Run, charts};

macro_rules! files {
    ($($folder:literal: [$($name:literal),+],)+) => {
        &[$($(($name, include_str!(concat!("../../dashboard/", $folder, "/", $name))),)+)+]
    };
}

const STYLES: &[(&str, &str)] = files! { "page": ["base.css"], "report": ["report.css"], };
const MODULES: &[(&str, &str)] = files! {
    "page": ["dom.js", "layout.js", "text.js"],
    "report": ["log.js", "report.js", "summary.js", "timeline.js"],
};

pub fn render(runs: &[Run], lanes: Vec<Lanes>) -> io::Result<String> {
    let (mut data, mut pictures) = (Vec::new(), String::new());
    for (run, lanes) in runs.iter().zip(lanes) {
        let ((lanes, logs), charts) = (lanes.finish()?, charts::draw(run, runs)?);
        let mut shown = json!(run);
        shown["figures"]["series"].take();
        (shown["lanes"], shown["logs"]) = (json!(lanes), json!(logs));
        shown["charts"] = charts.iter().map(|it| it.0).collect();
        data.push(shown);
        pictures.extend(charts.iter().map(|it| it.1.as_str()));
    }
    // Nothing in it can end its element.
    let data = json!(data).to_string().replace('<', r"\u003c");
    // A module in a `data:` URL has no folder, so it imports by a name.
    let imports = Map::from_iter(MODULES.iter().map(|(name, text)| {
        let text = text
            .replace(r#"from "../page/"#, r#"from ""#)
            .replace(r#"from "./"#, r#"from ""#);
        (
            name.to_string(),
            json!(format!(
                "data:text/javascript;base64,{}",
                BASE64_STANDARD.encode(text)
            )),
        )
    }));
    let (imports, styles) = (
        json!({"imports": imports}),
        String::from_iter(STYLES.iter().map(|it| it.1)),
    );
    let nonce = format!("{:032x}", fastrand::u128(..));
    Ok(format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'">
<title>fauxlet report</title>
<link rel="icon" href="data:,">
<style nonce="{nonce}">{styles}</style>
<main id="runs"><noscript>This report needs JavaScript.</noscript></main>
<div id="pictures" hidden>{pictures}</div>
<script type="application/json" id="data">{data}</script>
<script type="importmap" nonce="{nonce}">{imports}</script>
<script type="module" nonce="{nonce}">import "report.js";</script>
</html>
"#
    ))
}
