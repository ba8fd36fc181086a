//! Random scripts that end by themselves, with output that no race decides.

/// In a rule, `<name>` stands for one of that name's rules. The first two of each do not nest.
const GRAMMAR: &[(&str, &[&str])] = &[
    ("v", &["a", "b", "c"]),
    ("n", &["0", "1", "2", "3", "7", "12"]),
    ("f", &["f1", "f2", "f.txt", "d/f3"]),
    (
        "t",
        &[
            "one",
            "two",
            "x.tar.gz",
            "a:b::c",
            "/usr/lib/x",
            "ab",
            "12",
            "'two  words'",
            "' pad '",
            "''",
            "a\\ b",
            "'*'",
            "\"it's\"",
        ],
    ),
    (
        "p",
        &[
            "*",
            "o*",
            "*.*",
            "?",
            "[a-m]*",
            "*[!0-9]",
            "*/",
            ".*",
            "'*'",
            "$<v>",
            "\"$<v>\"",
            "t??",
            "[[:digit:]]*",
        ],
    ),
    (
        "e",
        &[
            "$<v>",
            "${<v>}",
            "$?",
            "$#",
            "$1",
            "$@",
            "$*",
            "${#<v>}",
            "${<v>:-<w>}",
            "${<v>-<t>}",
            "${<v>:+<w>}",
            "${<v>:=<t>}",
            "${<v>#<p>}",
            "${<v>##<p>}",
            "${<v>%<p>}",
            "${<v>%%<p>}",
            "$((<m>))",
            "$(<out>)",
            "$(<simple>; <simple>)",
            "`echo <t> $<v>`",
        ],
    ),
    (
        "w",
        &[
            "<t>",
            "<n>",
            "<e>",
            "<e>",
            "\"<e>\"",
            "\"<e>\"",
            "x<e>",
            "\"[<e>]\"<t>",
            "\"\\$<v> \\\" \\q\"",
            "f*",
            "~",
        ],
    ),
    (
        "m",
        &[
            "<n>",
            "i",
            "$i+0",
            "<m> + <m>",
            "<m> - <m>",
            "<m> * <m>",
            "(<m>) / <n>",
            "(<m>) % 5",
            "<m> < <m>",
            "<m> == <m>",
            "<m> && <m>",
            "<m> || <m>",
            "!(<m>)",
            "(<m>) ? <m> : <m>",
            "(i += <n>)",
            "(i = <m>)",
            "(<m>) << 2",
            "<m> & 6",
            "0x1f",
            "010",
        ],
    ),
    (
        "test",
        &[
            "true",
            "false",
            "[ -z \"<e>\" ]",
            "[ -n \"<e>\" ]",
            "[ \"<e>\" = <t> ]",
            "test \"<e>\" != \"<e>\"",
            "[ $((<m>)) -gt <n> ]",
            "[ \"$<v>\" -le <n> ]",
            "[ -f <f> ]",
            "[ ! -s <f> ]",
            "[ -d d -a -e <f> ]",
            "[ \"$<v>\" ]",
            "grep -q <r> <f>",
            "! (exit <n>)",
        ],
    ),
    (
        "r",
        &["o", "'^t'", "'[0-9]$'", "'a.*b'", "'o\\|b'", "'\\.t'"],
    ),
    (
        "out",
        &[
            "echo <w>",
            "echo <w> <w>",
            "echo \"<e>\"",
            "printf '[%s]' <w> <w>",
            "printf '%s\\n' <w> <w> <w>",
            "printf '%-5s|%03d|%5.2s\\n' <t> <n> <t>",
            "seq <n>",
            "cat <f>",
            "echo -n <t>",
            "basename <t>",
            "dirname <t>",
            "ls",
            "expr <n> + <n>",
            "printenv <v>",
            "<out> | <filter>",
        ],
    ),
    (
        "filter",
        &[
            "cat",
            "wc -l",
            "grep <r>",
            "grep -vc <r>",
            "grep -oE '[a-z]+'",
            "head -n <n>",
            "tail -n <n>",
            "tr a-z A-Z",
            "tr -d o",
            "tr -s ' '",
            "cut -d: -f2",
            "cut -c2-4",
            "sort",
            "sort -rn",
            "uniq",
            "sed 's/o/<&>/g'",
            "sed 's/\\(.\\)\\(.\\)/\\2\\1/'",
            "awk '{print $2}'",
            "base64",
            // Hidden, or a real `ls` before it would see the file only at times.
            "tee .<f>",
            "while read a b; do echo \"$b/$a\"; done",
            "{ IFS=: read -r a b; echo \"[$a][$b]\"; }",
        ],
    ),
    (
        "simple",
        &[
            "<v>=<t>",
            "echo $?",
            "<out>",
            "<out>",
            "<out>",
            "<v>=<w>",
            "<v>=<w>",
            "<test>",
            "export <v>=<t>",
            "unset <v>",
            "set -- <w> <w>",
            "[ $# = 0 ] || shift",
            "i=$((<m>))",
            "echo <w> > <f>",
            "echo <w> >> <f>",
            "echo <t> >&2",
            "touch <f>",
            "rm <f>",
            "rm -f <f>",
            "mkdir -p d",
            "mv <f> f4",
            "cp <f> <f>2",
            "read <v> < <f>",
            "<v>=<t> sh -c 'echo \"$a$b$1\"; exit <n>' x <w>",
            "eval \"echo \\$<v>\"",
            "IFS=:",
            "sleep 0",
        ],
    ),
    (
        "c",
        &[
            "<simple>",
            "<out>",
            "<simple>",
            "<simple>",
            "<c> && <c>",
            "<c> || <c>",
            "{ <list>; }",
            "( <list> )",
            "{ <list>; } > <f>",
            "if <test>; then <list>; fi",
            "if <list>; then <c>; elif <test>; then <c>; else <list>; fi",
            "for <v> in <w> <w>; do <body>; done",
            "for <v> do <body>; done",
            "(j=0; while [ $((j += 1)) -le 2 ]; do <body>; done)",
            "(j=; until [ \"$j\" = .. ]; do j=$j.; <body>; done)",
            "case <w> in <p>) <c>;; <p>|<t>) <list>;; esac",
            "<test> || exit <n>",
            "{ { <list>; } & wait $!; }",
            "{ ( <list> ) | sort; }",
        ],
    ),
    ("list", &["<c>", "<c>; <c>", "<c>\n<c>"]),
    (
        "body",
        &[
            "<list>",
            "<list>",
            "<test> && break; <c>",
            "<test> || continue; <c>",
        ],
    ),
    (
        "line",
        &[
            "<c>",
            "<list>",
            "<list>",
            "<list>",
            "set -e",
            "set -e",
            "set +e",
            "set -u",
            "trap 'echo left $?' EXIT",
            "trap 'exit <n>' EXIT",
            "g() { <list>; }; g <w>",
            "g() { local <v>=<t>; <c>; <test> && return <n>; <c>; }; g <w> <w> || echo no $?",
            "cat <<E\n<e> '$<v>' \"\\$\"\nE",
            "cat <<-'E' | <filter>\n\t$<v> one\n\ttwo\n\tE",
            "trap 'echo got' USR1; kill -USR1 $$",
            "exec 3>f1; echo <w> >&3; exec 3>&-",
            "echo '<v>=<n>; return <n>' > f9; . ./f9",
            "echo ${<v>:?}",
        ],
    ),
];

pub fn script(seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let lines = "<line>\n".repeat(rng.usize(1..6));
    expand(
        &mut rng,
        &format!("a=<t> i=<n>\n{lines}echo \"$?|${{a-}}|${{b-}}|$i\""),
        7,
    )
}

fn expand(rng: &mut fastrand::Rng, rule: &str, depth: u32) -> String {
    let mut parts = rule.split('<');
    let mut text = parts.next().unwrap().to_owned();
    for part in parts {
        let named = |&(name, rules): &(&str, &'static [&str])| {
            Some((rules, part.strip_prefix(name)?.strip_prefix('>')?))
        };
        let Some((rules, rest)) = GRAMMAR.iter().find_map(named) else {
            text.extend(["<", part]);
            continue;
        };
        let is_flat = rules.iter().all(|rule| !rule.contains('<'));
        let chosen = rules[rng.usize(
            ..if depth == 0 && !is_flat {
                2
            } else {
                rules.len()
            },
        )];
        text += &(expand(rng, chosen, depth.saturating_sub(1)) + rest);
    }
    text
}
