use std::fs;

use super::*;

const FLEET: &str =
    "fleet: {pools: [{name: gpu, kubelet: {timeScale: 5, featureGates: {A: true}}}]}\n";

fn load(text: &str) -> Result<Scenario, Problems> {
    let environment = |name: &str| (name == "SET").then(|| "7".to_owned());
    Scenario::decode(
        Tree::parse(text.as_bytes()).map_err(|all| all.in_file(Path::new("s.yaml")))?,
        Path::new("s.yaml"),
        &environment,
    )
}

#[test]
fn each_mistake_in_a_step_is_one_problem_on_its_line() {
    let cases = [
        ("wiat: {get: pod/a, exists: true}", "did you mean wait?"),
        ("{sleep: 1s, run: ls}", "cannot go with `sleep`"),
        ("name: idle", "needs one of apply"),
        ("sleep: 5", "unit"),
        ("wait: {get: pod/a}", "checks nothing"),
        ("wait: {get: pods, count: 1, timeout: 1s}", "or within"),
        (
            "wait: {get: pod/a, exists: true, withn: 3s}",
            "did you mean within?",
        ),
        ("wait: {get: pod/a, equals: Running}", "needs a `path`"),
        ("wait: {get: pods, notEquals: Failed}", "how many there are"),
        ("wait: {get: pods, count: {atLeast: 0}}", "any number"),
        (
            "wait: {get: pod/a, selector: a=b, exists: true}",
            "not with kind/name",
        ),
        (
            "wait: {get: pod/a/b, exists: true}",
            "not the name of an object",
        ),
        (
            "wait: {get: pod/a, path: '.a[', exists: true}",
            "bad JSONPath",
        ),
        (
            "wait: {get: pod/a, path: .a, matches: '('}",
            "unclosed group",
        ),
        (
            "wait: {get: 'pod/${pod}', exists: true}",
            "nor saved by an earlier step",
        ),
        (
            "wait: {calls: Alocate, equals: 1}",
            "did you mean Allocate?",
        ),
        (
            "wait: {calls: Allocate, node: cpu-0, equals: 1}",
            "the pools are gpu",
        ),
        ("wait: {fault: outage, state: active}", "no earlier `fault`"),
        ("wait: {output: app, matches: a}", "no earlier `start`"),
        (
            "hold: {get: pod/a, exists: true}",
            "needs one of for, until",
        ),
        (
            "hold: {get: pod/a, exists: true, until: end}",
            "no later step",
        ),
        ("fault: {kind: rebot, pool: gpu}", "did you mean reboot?"),
        ("heal: {fault: outage}", "no earlier `fault`"),
        (
            "delete: {target: pod/a, get: pod/a}",
            "cannot go with `target`",
        ),
        ("heal: outage", "no earlier `fault`"),
        ("scale: {pool: gpus, count: 2}", "did you mean gpu?"),
        ("apply: absent.yaml", "absent.yaml"),
        (
            "apply: {apiVersion: v1, metadata: {name: a}}",
            "kind: is required",
        ),
        ("delete: pods", "needs kind/name"),
        (
            "delete: {target: pod/a, force: true, grace: 5s}",
            "cannot go with `force`",
        ),
        ("evict: node/gpu-0", "only pods"),
        ("patch: {target: pod/a, json: {a: b}}", "expected a list"),
        (
            "fault: {kind: reboot, nodes: [gpu-1]}",
            "the pool gpu has 1,",
        ),
        ("fault: {kind: reboot, nodes: [gpu-00]}", "POOL-INDEX"),
        (
            "wait: {node: gpu-1, path: .power, equals: on}",
            "no node gpu-1",
        ),
        (
            "wait: {get: pod/a, path: .a[0].b, exists: true}",
            "quotes around text that has brackets",
        ),
        ("start: [app, --zones=a,b]", "as \"--zones=a,b\""),
        ("run: {command: [app, --zones=a,b]}", "at the comma"),
        (
            "apply: {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{args: [--on=a=1,b=2]}]}}",
            "at the comma",
        ),
        (
            "apply: {apiVersion: v1, kind: Pod, metadata: {name: n}}",
            "put quotes",
        ),
        ("delete: absent.yaml", "cannot read"),
        ("run: []", "names no program"),
        ("run: echo ${HOME}", "`$${` is a plain `${`"),
    ];
    for (step, want) in cases {
        let error = load(&format!("{FLEET}steps:\n- {step}")).unwrap_err();
        let text = error.to_string();
        assert!(
            text.starts_with("s.yaml:3:") && text.contains(want),
            "{step}: {text}"
        );
        assert_eq!(error.list.len(), 1, "{step}: {text}");
    }
}

#[test]
fn cases_are_checked_with_their_own_values() {
    let steps = "vars: {pause: 1s}\nsteps: [{name: nap, sleep: '${pause}'}]";
    for (cases, want) in [
        (
            "{name: a}, {name: b, vars: {pause: soon}}",
            "steps[0].sleep",
        ),
        ("{name: a}, {name: a}", "another case"),
        ("{name: a, failsAt: nop}", "did you mean nap?"),
        ("{name: a, failsAt: nap}", "checks nothing"),
        (
            "{name: a, kubelet: {verison: 1.30}}",
            "did you mean version?",
        ),
    ] {
        let error = load(&format!("{FLEET}{steps}\ncases: [{cases}]"))
            .unwrap_err()
            .to_string();
        assert!(error.contains(want), "{cases}: {error}");
    }
}

#[test]
fn a_fault_may_name_any_node_that_can_be_there() {
    let fault = "{fault: {kind: reboot, pool: gpu, nodes: [gpu-2]}}";
    let check = |adopt: &str, first: &str, case: &str| {
        let fleet = format!("fleet: {{pools: [{{name: gpu, count: 0}}], adopt: [{adopt}]}}");
        let steps = format!("[{{name: a, wait: {{get: pods, save: n}}}}, {first}, {fault}]");
        let loaded = load(&format!(
            "{fleet}\nsteps: {steps}\ncases: [{{name: c, {case}}}]"
        ));
        loaded.map(drop).map_err(|all| all.to_string())
    };
    assert_eq!(check("", "scale: {pool: gpu, count: 3}", ""), Ok(()));
    assert_eq!(check("", "scale: {pool: gpu, count: '${n}'}", ""), Ok(()));
    assert_eq!(
        check("{selector: kwok, pool: gpu}", "sleep: 1s", ""),
        Ok(())
    );
    assert_eq!(check("", "sleep: 1s", "failsAt: a"), Ok(()));
    let too_few = check("", "scale: {pool: gpu, count: 2}", "").unwrap_err();
    assert!(too_few.contains("the pool gpu has 2,"), "{too_few}");
    let none = check("", "sleep: 1s", "").unwrap_err();
    assert!(none.contains("has no nodes"), "{none}");
}

#[test]
fn slips_in_invariants_and_repeats_are_refused() {
    let repeat =
        |steps: &str| format!("steps: [{{name: r, repeat: {{times: 3, steps: [{steps}]}}}}]\n");
    for (rest, want) in [
        (repeat("sleep: 1s") + "invariants:", "is empty"),
        (
            repeat("sleep: 1s") + "invariants: [bindings-fti]",
            "did you mean bindings-fit?",
        ),
        (
            repeat("sleep: 1s") + "cases: [{name: a, failsAt: r}]",
            "checks nothing",
        ),
        (
            repeat("sleep: 1s") + "cases: [{name: a, failsAt: invariants}]",
            "must ask for it",
        ),
        (repeat("start: a"), "cannot stand within"),
        (repeat("run: {command: a, save: index}"), "sets ${index}"),
        (
            repeat("fault: {kind: reboot, nodes: ['w-${index}']}"),
            "w-2",
        ),
    ] {
        let error = load(&format!(
            "fleet: {{pools: [{{name: w, count: 2}}]}}\n{rest}"
        ))
        .unwrap_err()
        .to_string();
        assert!(error.contains(want), "{rest}: {error}");
    }
}

#[test]
fn dra_drivers_need_a_control_plane_that_has_dra() {
    let file = "fleet: {pools: [{name: gpu, draDrivers: [{}]}]}\nsteps: [sleep: 1s]";
    let with = |case| load(&format!("{file}\ncases: [{{name: a, {case}}}]"));
    let error = with("kubernetes: 1.31").unwrap_err().to_string();
    assert!(
        error.contains("cases[0].kubernetes: the pool gpu has a DRA driver"),
        "{error}"
    );
    let pinned = file.replace("{pools", "{controlPlane: {kubernetes: 1.31}, pools");
    assert!(load(&pinned).unwrap_err().to_string().contains("not 1.31"));
    assert!(with("kubernetes: 1.34, kubelet: {version: 1.33}").is_ok());
}

#[test]
fn a_value_that_is_text_stays_so_in_a_manifest() {
    let apply = "apply: {apiVersion: v1, kind: Pod, metadata: {name: '${name}'}}";
    let file = format!("fleet: {{}}\nvars: {{name: y}}\nsteps: [{apply}]");
    assert_eq!(load(&file).err(), None);
}

#[test]
fn delete_tells_a_path_from_an_object() {
    let dir = tempfile::tempdir().unwrap();
    let pod = "{apiVersion: v1, kind: Pod, metadata: {name: a, name: b, namespace: ''}}";
    fs::create_dir_all(dir.path().join("deploy/web")).unwrap();
    for name in ["a.yaml", "deploy/a.yaml", "deploy/web/kustomization.yaml"] {
        fs::write(dir.path().join(name), pod).unwrap();
    }
    for (written, want) in [
        ("a.yaml", "b"),
        ("deploy/a.yaml", "b"),
        ("deploy", "b"),
        ("[a.yaml, deploy]", "b b"),
        ("{target: a.yaml, force: true}", "b"),
        ("./deploy/web", "kustomization"),
        ("deploy/web/kustomization.yaml", "kustomization"),
        ("deploy/web", "target or folder"),
        ("configmap/a.yaml", "target"),
        ("{target: deploy, selector: a=b}", "target"),
    ] {
        let decode = |field: &Field| {
            Action::decode(action::Verb::Delete, field, dir.path(), &Values::default())
        };
        let Action::Delete { what, .. } = Tree::parse(written.as_bytes())
            .unwrap()
            .decode(decode)
            .unwrap()
        else {
            panic!("{written}");
        };
        let name = |manifest: &Manifest| match manifest {
            Manifest::Object(object) => object["metadata"]["name"].as_str().unwrap().to_owned(),
            Manifest::Kustomization(_) => "kustomization".to_owned(),
        };
        let got = match what {
            Deletion::Manifests(all) => Vec::from_iter(all.iter().map(name)).join(" "),
            Deletion::Target(_, Some(_)) => "target or folder".to_owned(),
            Deletion::Target(_, None) => "target".to_owned(),
        };
        assert_eq!(got, want, "{written}");
    }
}

#[test]
fn a_cases_kubelet_is_laid_over_the_pools() {
    let cases = "cases: [{name: a, kubelet: {version: 1.30, featureGates: {B: false}}}]";
    let scenario = load(&format!("{FLEET}steps: [sleep: 1s]\n{cases}")).unwrap();
    let kubelet = &scenario.cases[0].fleet.as_ref().unwrap().pools[0].kubelet;
    assert_eq!(kubelet.version.unwrap().to_string(), "1.30");
    assert_eq!((kubelet.time_scale, kubelet.feature_gates.len()), (5.0, 2));
}

#[test]
fn a_saved_value_may_stand_where_a_number_will() {
    let steps = "steps:\n- wait: {get: pods, save: n}\n- scale: {pool: '${n}', count: '${n}'}\n";
    assert_eq!(load(&format!("{FLEET}{steps}")).unwrap().steps.len(), 2);
}

#[test]
fn required_variables_are_used_or_reported_as_missing() {
    let file = |name| {
        let fleet = "fleet: {pools: [{name: a, count: '${n}'}]}";
        load(&format!(
            "env: [{name}]\nvars: {{n: '${{{name}}}'}}\n{fleet}\nsteps: [sleep: '${{n}}s']"
        ))
        .unwrap()
    };
    assert_eq!(
        file("SET").cases[0].fleet.as_ref().unwrap().pools[0].count,
        7
    );
    assert_eq!(file("UNSET").missing, ["UNSET"]);
}

#[test]
fn a_folder_yields_scenarios_even_broken_ones_and_nothing_else() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("sub")).unwrap();
    std::os::unix::fs::symlink("..", dir.path().join("sub/loop")).unwrap();
    for (name, text) in [
        ("broken.yaml", "name: [\nsteps:\n"),
        ("chart.yaml", "{{- if .Values.a }}\nkind: Pod\n"),
        ("fleet.yaml", "pools: []"),
        (
            "pods.yaml",
            "kind: Pod\n---\n{kind: Task, metadata: {}, steps: []}",
        ),
        ("sub/typo.yml", "fleet: {}\nstpes: []"),
    ] {
        fs::write(dir.path().join(name), text).unwrap();
    }
    assert_eq!(
        find(dir.path(), &[]).unwrap(),
        ["broken.yaml", "sub/typo.yml"].map(|name| dir.path().join(name))
    );
}

#[test]
fn the_catalog_loads_prints_as_itself_and_is_in_the_manual() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let manual = fs::read_to_string(root.join("docs/catalog.md")).unwrap();
    for path in find(&root.join("scenarios"), &[]).unwrap() {
        let printed = Scenario::load(&path)
            .unwrap_or_else(|all| panic!("{all}"))
            .to_json();
        let again = Scenario::decode(Tree::from(&printed), &path, &|_| None).unwrap();
        assert_eq!(again.to_json(), printed);
        let link = path.strip_prefix(root).unwrap().to_str().unwrap();
        assert!(manual.contains(link), "docs/catalog.md lacks {link}");
    }
}

#[test]
fn a_scenario_past_a_limit_is_refused() {
    let repeat = |count, item: &dyn Fn(usize) -> String| String::from_iter((0..count).map(item));
    let cases = |count| repeat(count, &|index| format!("{{name: c{index}}},"));
    let long = format!("vars: {{long: {}}}\n", "x".repeat(1 << 20));
    let nap = "steps: [sleep: 1s]\n";
    for (text, want) in [
        (
            format!(
                "steps: [{}]\ncases: [{}]",
                "sleep: 1s,".repeat(101),
                cases(200)
            ),
            "the limit is 20000",
        ),
        (
            format!("steps: [{}]", "sleep: 1s,".repeat(2001)),
            "from 1 to 2000",
        ),
        (format!("{nap}cases: [{}]", cases(201)), "from 1 to 200"),
        (
            format!(
                "{nap}vars: {{{}}}",
                repeat(1001, &|index| format!("v{index}: 1,"))
            ),
            "the limit is 1000",
        ),
        (
            format!("{long}steps: [{}]", "run: [a, '${long}'],".repeat(100)),
            "limit of 16 MiB",
        ),
        (
            format!(
                "{long}steps: [run: [a, '${{long}}']]\ncases: [{}]",
                cases(100)
            ),
            "limit of 16 MiB",
        ),
        // The bad duration shows whether any step is checked first.
        (
            format!(
                "steps: [sleep: 5, run: [a, {}]]\ncases: [{}]",
                "x".repeat(1 << 20),
                cases(100)
            ),
            "limit of 16 MiB",
        ),
    ] {
        let problems = load(&format!("{FLEET}{text}")).unwrap_err();
        assert!(
            problems.list.len() == 1 && problems.to_string().contains(want),
            "{problems}"
        );
    }
}

#[test]
fn problems_are_counted_once_and_cut_short() {
    let cases = String::from_iter((0..40).map(|index| format!("{{name: c{index}}},")));
    let problems = |steps| {
        let steps = "- sleep: 5\n".repeat(steps);
        load(&format!("{FLEET}cases: [{cases}]\nsteps:\n{steps}")).unwrap_err()
    };
    assert_eq!(problems(3).list.len(), 3);
    assert_eq!(problems(500).list.len(), MAX_PROBLEMS + 1);
}

#[test]
fn every_field_of_a_scenario_is_in_the_manual() {
    fn fields(schema: &serde_json::Value) -> Vec<&str> {
        let own = schema["properties"].as_object().into_iter().flatten();
        // These have pages of their own.
        let own = own.filter(|(name, _)| !["fleet", "kubelet", "fault"].contains(&name.as_str()));
        let others = schema["anyOf"]
            .as_array()
            .into_iter()
            .flatten()
            .chain(schema.get("items"));
        let own = own.flat_map(|(name, field)| [vec![name.as_str()], fields(field)].concat());
        own.chain(others.flat_map(fields)).collect()
    }
    let (manual, schema) = (
        include_str!("../../../docs/scenarios.md"),
        Scenario::schema(),
    );
    let names = fields(schema);
    assert!(names.contains(&"neverSeen"));
    for name in names {
        let ways = [format!("`{name}`"), format!("{name}: ")];
        assert!(ways.iter().any(|way| manual.contains(way)), "{name}");
    }
}
