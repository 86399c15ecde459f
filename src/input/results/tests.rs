use super::*;

fn results(xml: &str) -> Results {
    read(xml).unwrap().unwrap()
}

fn outcomes(xml: &str) -> Vec<TestStatus> {
    results(xml).cases.iter().map(|case| case.outcome).collect()
}

#[test]
fn nunit_cases_take_assembly_mode_and_fixture_from_their_suites() {
    let read = results(
        r#"<test-run total="90" result="Failed(Child)"><test-suite type="Assembly" name="Game.Tests.dll" fullname="C:/w/Game.Tests.dll" result="Failed" site="Child">
        <properties><property name="platform" value="PlayMode"/></properties>
        <test-suite type="TestFixture" name="Axe" fullname="Game.Axe" result="Failed">
        <failure><message>One or more child tests had errors</message></failure>
        <test-case name="Hits(&quot;a&quot;,1)" fullname="Game.Axe.Hits(&quot;a&quot;,1)" classname="Game.WeaponBase" result="Failed" duration="0,25">
        <failure><message><![CDATA[1 < 2]]> &amp; more</message><stack-trace>at Hits</stack-trace></failure><output>log</output>
        </test-case></test-suite></test-suite></test-run>"#,
    );
    let expected = Case {
        class: "Game.Axe".into(),
        suite: String::new(),
        name: "Hits(\"a\",1)".into(),
        full_name: "Game.Axe.Hits(\"a\",1)".into(),
        assembly: Some("Game.Tests".into()),
        platform: Some("PlayMode".into()),
        host: Some("Windows".into()),
        outcome: TestStatus::Failed,
        seconds: 0.25,
        message: "1 < 2 & more".into(),
        stack_trace: "at Hits".into(),
        output: "log".into(),
        failed_tries: 0,
    };
    assert_eq!(read, Results { cases: vec![expected], declared_failures: 1, ..Results::default() });
}

#[test]
fn a_failed_teardown_is_found_once_although_every_case_passed() {
    let read = results(
        r#"<test-run result="Failed"><test-suite type="Assembly" name="A.dll" result="Failed">
        <test-suite type="TestFixture" fullname="F" result="Failed" site="TearDown"><failure><message>TearDown : boom</message></failure>
        <test-case name="T" result="Passed"/></test-suite></test-suite></test-run>"#,
    );
    let failed: Vec<_> =
        read.suite_failures.iter().map(|suite| (&*suite.full_name, &*suite.message)).collect();
    assert_eq!(failed, [("F", "TearDown : boom")]);
}

#[test]
fn a_junit_failure_outranks_a_skip_in_any_order() {
    let xml = r#"<testsuite name="s">
        <testcase name="a"><skipped/><failure message="m"/></testcase>
        <testcase name="b"><error>e</error><skipped/></testcase>
        <testcase name="c" status="disabled"/>
        <testcase name="d"><flakyFailure message="once"/></testcase></testsuite>"#;
    assert_eq!(
        outcomes(xml),
        [TestStatus::Failed, TestStatus::Failed, TestStatus::Skipped, TestStatus::Passed]
    );
    assert_eq!(results(xml).cases[3].failed_tries, 1);
}

#[test]
fn joined_files_are_read_to_the_end() {
    let xml = r#"<testsuite><testcase name="a"/></testsuite><?xml version="1.0"?><testsuite><testcase name="b"><failure/></testcase></testsuite>"#;
    assert_eq!(outcomes(xml), [TestStatus::Passed, TestStatus::Failed]);
}

#[test]
fn declared_failures_are_kept_apart_from_listed_ones() {
    let retried = r#"<properties><property name="retryIteration" value="1"/></properties>"#;
    for (xml, declared, listed) in [
        (r#"<test-run failed="3"><test-case result="Passed"/></test-run>"#.to_owned(), 3, 0),
        (r#"<test-run><test-suite result="Failed" site="Child"/></test-run>"#.to_owned(), 1, 0),
        (
            format!(
                r#"<test-run result="Failed(Child)"><test-case result="Passed">{retried}</test-case></test-run>"#
            ),
            1,
            1,
        ),
        (
            r#"<testsuites><testsuite failures="1"/><testsuite errors="2"/></testsuites>"#
                .to_owned(),
            3,
            0,
        ),
    ] {
        let read = results(&xml);
        assert_eq!((read.declared_failures, read.listed_failures()), (declared, listed), "{xml}");
    }
}

#[test]
fn a_nul_in_the_output_and_the_end_time_are_read() {
    let xml = "<test-run end-time='1970-01-02 00:00:01Z'><test-case result='Passed'><output>a\0b</output></test-case></test-run>";
    let read = read_bytes(xml.into()).unwrap().unwrap();
    assert_eq!((&*read.cases[0].output, read.ended_at), ("a b", Some(86_401)));
}

#[test]
fn other_xml_is_not_results() {
    assert_eq!(
        read("<?xml version=\"1.0\"?><CoverageSession><Summary/></CoverageSession>").unwrap(),
        None
    );
}

#[test]
fn damaged_files_are_refused() {
    let deep = format!("<testsuite>{}", "<testsuite>".repeat(300));
    for (xml, code, message) in [
        ("", Code::Results, "empty"),
        ("Unity crashed", Code::Results, "not XML"),
        ("<test-run><test-case name='a' result='Passed'/>", Code::Results, "ends early"),
        ("<test-run><test-suite></test-run>", Code::Results, "broken"),
        ("<test-run><test-case name=a result='Failed'/></test-run>", Code::Results, "broken"),
        (
            "<test-run><test-case name='a' result='Fine'/></test-run>",
            Code::Results,
            "unknown result `Fine`",
        ),
        ("<test-results/>", Code::Results, "NUnit 2"),
        (&deep, Code::Limit, "nests deeper"),
    ] {
        let error = read(xml).unwrap_err();
        assert!(error.code() == code && error.to_string().contains(message), "{xml}: {error}");
    }
}

#[test]
fn entities_of_the_document_do_not_expand() {
    let xml = r#"<!DOCTYPE t [<!ENTITY x SYSTEM "file:///etc/hostname">]><testsuite><testcase name="a"><failure>&x;</failure></testcase></testsuite>"#;
    assert_eq!(results(xml).cases[0].message, "&x;");
}
