//! `find`: what its answers show. The search crate tests the ranking.

use expect_test::expect;

use crate::project::{COURIER, Project};

/// One function of 300 lines, in which only line 151 speaks of a refund.
fn long_function() -> Project {
    let step = |line| match line {
        151 => "    refund(order)\n".to_owned(),
        _ => format!("    total = total + order.part_{line}\n"),
    };
    Project::new(&format!(
        "//- shop.py\ndef settle(order):\n{}",
        (2..=300).map(step).collect::<String>()
    ))
}

#[test]
fn the_best_hit_has_source_callers_and_callees() {
    Project::new(COURIER).check(
        &[&["find", "how long do we wait"], &["find", "Courier.send"], &["find", "Outbox"]],
        expect![[r#"
            $ find how long do we wait
            1 src/retry.ts:2-4 function nextDelay [long, wait]
              1 /** How long to wait. */
              2 export function nextDelay(attempt: number) {
              3   return 200 * 2 ** attempt;
              4 }
              called by Courier.send src/courier.ts:7  nextDelay(this.tries);
            $ find Courier.send
            1 src/courier.ts:6-8 method Courier.send [exact name]
              6 send(parcel: string) {
              7   nextDelay(this.tries);
              8 }
              called by Outbox.flush src/outbox.ts:7  this.courier.send("next");
              called by forward src/outbox.ts:14 via Transport.send  transport.send("parcel");
              and by Outbox.start src/outbox.ts:10, "retries on 503" test/courier.test.ts:4
              calls nextDelay src/retry.ts:2 at 7
            $ find Outbox
            1 src/outbox.ts:4-12 class Outbox [exact name]
              4 export class Outbox {
              5   courier = new Courier();
              6   flush() {
              7     this.courier.send("next");
              8   }
              9   start(parcels: string[]) {
              10     parcels.forEach(this.courier.send);
              11   }
              12 }
              called by main src/outbox.ts:17  new Outbox().flush();
              has flush, start
        "#]],
    );
}

#[test]
fn detail_and_limit_decide_how_much_is_shown() {
    Project::new(COURIER).check(
        &[
            &["find", "flush the outbox", "--detail", "minimal", "--limit", "2"],
            &["find", "send", "--detail", "source", "--limit", "1"],
        ],
        expect![[r#"
            $ find flush the outbox --detail minimal --limit 2
            1 src/outbox.ts:6-8 method Outbox.flush [named; outbox]
            2 src/outbox.ts:16-18 function main [outbox, flush]
            $ find send --detail source --limit 1
            1 src/courier.ts:6-8 method Courier.send [exact name]
              6 send(parcel: string) {
              7   nextDelay(this.tries);
              8 }
              called by Outbox.flush src/outbox.ts:7  this.courier.send("next");
              called by forward src/outbox.ts:14 via Transport.send  transport.send("parcel");
              and by Outbox.start src/outbox.ts:10, "retries on 503" test/courier.test.ts:4
              calls nextDelay src/retry.ts:2 at 7
            There are more exact matches: raise limit, or give path.
        "#]],
    );
}

#[test]
fn a_trace_gives_its_frames_and_the_calls_between_them() {
    let trace = "Error: late\n    at nextDelay (/app/src/retry.ts:3:9)\n    at main (/app/src/outbox.ts:17:3)";
    let answer = Project::new(COURIER).text(&["find", trace, "--limit", "2"]);
    assert!(
        answer.starts_with("1 src/retry.ts:2-4 function nextDelay [stack frame]\n"),
        "{answer}"
    );
    assert!(
        answer.ends_with("flow: main (2) -> Outbox.flush -> Courier.send -> nextDelay (1)\n"),
        "{answer}"
    );
}

#[test]
fn what_is_not_there_is_said() {
    Project::new(COURIER).check(
        &[
            &["find", "nextDelai", "--detail", "minimal", "--limit", "1"],
            &["find", "zebra crossing"],
            &["find", " "],
            &["find", "send", "--path", "../elsewhere"],
        ],
        expect![[r#"
            $ find nextDelai --detail minimal --limit 1
            No symbol is named nextDelai. These match its words:
            1 src/retry.ts:2-4 function nextDelay [next; used by Courier.send] How long to wait.
            near names: nextDelay src/retry.ts:2
            $ find zebra crossing
            Nothing matches. Try other words, or grep for text that is not code.
            $ find  
            `query` is empty. Give a question, an issue, a name or a trace.
            [exit 2]
            $ find send --path ../elsewhere
            ../elsewhere leads outside the root. Give a path inside it, or choose another root
            [exit 2]
        "#]],
    );
}

#[test]
fn a_long_function_is_cut_around_what_matches() {
    long_function().check(
        &[&["find", "when is a refund made", "--budget", "160"]],
        expect![[r#"
        $ find when is a refund made --budget 160
        1 shop.py:1-300 function settle [refund]
          1 def settle(order):
          2     total = total + order.part_2
          …
          148     total = total + order.part_148
          149     total = total + order.part_149
          150     total = total + order.part_150
          151     refund(order)
          152     total = total + order.part_152
          153     total = total + order.part_153
          154     total = total + order.part_154
          …
        for what … leaves out: read shop.py:1-300
    "#]],
    );
}

#[test]
fn every_budget_is_kept() {
    let project = long_function();
    for budget in [30, 100, 200, 500, 1500] {
        for detail in ["auto", "source"] {
            let arguments =
                ["find", "refund order", "--detail", detail, "--budget", &budget.to_string()];
            let answer = project.text(&arguments);
            assert!(answer.chars().count() <= budget * 4, "{answer}");
            assert_eq!(answer.contains("151     refund(order)"), budget >= 200, "{answer}");
        }
    }
}

#[test]
fn json_has_the_fixed_keys() {
    let answer = Project::new(COURIER).json(&["find", "nextDelay"]);
    let hit = &answer["results"][0];
    let keys = ["file", "name", "start_line", "end_line"].map(|key| hit[key].to_string());
    assert_eq!(keys, ["\"src/retry.ts\"", "\"nextDelay\"", "2", "4"]);
    assert_eq!(hit["callers"][0]["qualified_name"], "Courier.send");
}
