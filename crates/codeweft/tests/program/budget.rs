//! A budget is a ceiling, and cursors lose nothing.

use expect_test::expect;
use serde_json::Value;

use crate::project::Project;

fn crowded() -> Project {
    let callers = |name: &str| -> String {
        let caller = |number| format!("def {name}_{number}():\n    return größe({number})\n");
        format!("from core import größe\n{}", (0..12).map(caller).collect::<String>())
    };
    let project = Project::new("//- core.py\ndef größe(n): ...\n");
    project.write("app.py", callers("use"));
    project.write("tests/test_app.py", callers("test"));
    project
}

/// Every page of an answer, following its cursors.
fn pages(project: &Project, arguments: &[&str], budget: usize) -> Vec<String> {
    let tokens = budget.to_string();
    let first = [arguments, &["--budget", &tokens]].concat();
    let mut pages = vec![project.text(&first)];
    while let Some((_, cursor)) = pages[pages.len() - 1].trim_end().rsplit_once("--cursor ") {
        pages.push(project.text(&[&first[..], &["--cursor", cursor]].concat()));
    }
    for page in &pages {
        assert!(page.chars().count() <= budget * 4, "over {budget} tokens:\n{page}");
    }
    pages
}

#[test]
fn pages_fit_and_together_hold_every_line() {
    let project = crowded();
    let questions: [&[&str]; 4] = [
        &["uses", "größe"],
        &["grep", "größe"],
        &["read", "app.py:1-25"],
        &["trace", "größe", "--direction", "up"],
    ];
    for question in questions {
        let whole = project.text(question);
        for budget in [30, 45, 100] {
            let pages = pages(&project, question, budget).concat();
            for line in whole.lines().skip(1) {
                assert!(
                    pages.lines().any(|it| it == line),
                    "{line:?} is lost at {budget}:\n{pages}"
                );
            }
        }
    }
}

#[test]
fn a_cut_gives_totals_and_the_next_call() {
    crowded().check(
        &[&["uses", "größe", "--kind", "call", "--budget", "80"]],
        expect![[r#"
        $ uses größe --kind call --budget 80
        größe core.py:1: 24 resolved (exact), 0 unresolved
        app.py
          3 use_0  return größe(0)
          5 use_1  return größe(1)
          7 use_2  return größe(2)
          9 use_3  return größe(3)
          11 use_4  return größe(4)
          13 use_5  return größe(5)
        18 more of 24 (12 in tests): codeweft uses größe --kind call --budget 80 --cursor 6of24-d2ed
    "#]],
    );
}

#[test]
fn json_is_whole_unless_it_has_a_budget() {
    let project = crowded();
    let whole = project.json(&["uses", "größe"]);
    assert_eq!(whole["cursor"], Value::Null);
    let (mut sites, mut cursor) = (Vec::new(), String::new());
    loop {
        let text =
            project.text(&["uses", "größe", "--json", "--budget", "300", "--cursor", &cursor]);
        assert!(text.chars().count() <= 1200);
        let page: Value = serde_json::from_str(&text).unwrap();
        sites.extend(page["uses"].as_array().unwrap().clone());
        let Some(next) = page["cursor"].as_str() else { break };
        cursor = next.to_owned();
    }
    assert_eq!(sites.len(), 26);
    assert_eq!(Value::from(sites), whole["uses"]);
}

#[test]
fn a_cursor_knows_its_question_and_notices_a_change() {
    let project = crowded();
    let page = project.text(&["grep", "größe", "--budget", "60"]);
    let cursor = page.trim_end().rsplit_once("--cursor ").unwrap().1;
    assert_eq!(project.run(&["grep", "return", "--cursor", cursor]).status.code(), Some(2));
    assert_eq!(project.run(&["grep", "größe", "--cursor", "nonsense"]).status.code(), Some(2));
    let next = ["grep", "größe", "--cursor", cursor];
    assert!(!project.text(&next).contains("has changed"));
    project.write("more.py", "größe(1)\n");
    assert!(project.text(&next).contains("has changed"));
}

#[test]
fn one_huge_line_stays_within_the_budget() {
    let project = Project::new("");
    project.write("data.txt", format!("{0}needle{0}\n", "é".repeat(50_000)));
    assert!(pages(&project, &["grep", "needle"], 100)[0].contains("needle"));
    assert!(pages(&project, &["read", "data.txt"], 30)[0].contains('…'));
}
