use std::collections::BTreeMap;

use super::rows;
use crate::Selector;

#[test]
fn matches_as_kubectl_does_and_reads_back_what_it_prints() {
    let labels = [("app", "web"), ("example.com/size", "8"), ("empty", "")];
    let labels: BTreeMap<_, _> = labels
        .map(|(key, value)| (key.to_owned(), value.to_owned()))
        .into();
    let table = "
        app=web => true
        app == web , empty= => true
        app=web,tier=db => false
        app!=web => false
        tier!=db => true
        app in (db, web),empty => true
        app in(db) => false
        app notin (db,web) => false
        tier notin (db) => true
        tier => false
        !tier => true
        ! app => false
        example.com/size>7 => true
        example.com/size<8 => false
        app>0 => false";
    for (text, matches) in rows(table) {
        let selector: Selector = text.parse().unwrap();
        assert_eq!(selector.matches(&labels).to_string(), matches, "{text}");
        assert_eq!(selector.to_string().parse(), Ok(selector));
    }
    assert!("".parse::<Selector>().unwrap().matches(&labels));
}

#[test]
fn has_at_most_a_thousand_terms() {
    assert!(["a"; 1000].join(",").parse::<Selector>().is_ok());
    assert!(["a"; 1001].join(",").parse::<Selector>().is_err());
}

#[test]
fn refuses_bad_syntax_and_names() {
    for text in [
        "a=b,", "=b", "a b", "a in b", "a in (b", "a=b c", "a>b", "!a=b", "A.com/b", "a:b", "a===b",
    ] {
        assert!(text.parse::<Selector>().is_err(), "{text}");
    }
}
