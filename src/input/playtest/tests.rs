use super::*;

pub fn event(second: u32, player: &str, attempt: u32, kind: &str) -> String {
    format!(
        r#"{{"v":0,"ts":"2026-01-01T10:00:{second:02}Z","install_id":"{player}","session_id":"s","game":"g","game_version":"1.0","type":"{kind}","level":4,"attempt":{attempt},"props":{{"level":9}}}}"#
    )
}

fn read(files: &[&str]) -> Result<Playtest> {
    let mut reader = Reader::default();
    for (index, text) in files.iter().enumerate() {
        reader.add(&format!("f{index}"), text.as_bytes())?;
    }
    reader.finish(Players::Humans)
}

/// As `version/level=passed/attempts`.
fn counts(files: &[&str]) -> String {
    let playtest = read(files).unwrap_or_else(|error| panic!("{error}\n{files:?}"));
    let mut all = Vec::new();
    for build in &playtest.builds {
        for (level, count) in &build.levels {
            all.push(format!("{}/{level}={}/{}", build.version, count.passed, count.attempts));
        }
    }
    all.sort();
    all.join(" ")
}

#[test]
fn the_latest_ending_wins_wherever_it_stands() {
    let first = [
        event(9, "a", 1, "level_complete"),
        event(1, "a", 2, "level_complete"),
        event(1, "a", 3, "level_start"),
        event(1, "a", 4, "purchase"),
        event(1, "b", 1, "level_fail"),
    ];
    let second = [
        event(2, "a", 1, "level_fail"),
        event(2, "a", 2, "level_quit").replace(":4,", ":\"4\","),
        // An hour earlier, although it reads later.
        event(0, "a", 1, "level_fail").replace("10:00:00Z", "11:00:00+0200"),
    ];
    let (first, second) = (first.join("\n"), second.join("\r\n"));
    assert_eq!(counts(&[&first, &second]), "1.0/4=1/3");
    assert_eq!(counts(&[&second, &first, &first]), "1.0/4=1/3");
}

#[test]
fn bad_lines_are_counted_and_the_first_shown_without_their_player() {
    let good = event(1, "secret", 1, "level_complete");
    let lines = [
        good[20..].to_owned(),
        good.clone(),
        good[..80].to_owned(),
        good.replace("\"v\":0", "\"v\":1"),
        good.replace("\"attempt\":1", "\"attempt\":\"secret\""),
        good.replace("\"level\":4,", ""),
        good.replace("2026-01-01T", ""),
    ];
    let playtest = read(&[&lines.join("\n")]).unwrap();
    let expected = "skipped 6 bad lines in the human files: f0:1: the line is not a JSON object; \
        f0:3: the JSON ends early; f0:4: `v` is not 0, the only version that is read; \
        f0:5: `attempt` is not a whole number; f0:6: `level` is missing; and more";
    assert_eq!((playtest.bad_lines, &playtest.warnings[0].to_string()[..]), (6, expected));
    let error = read(&[&lines[6], ""]).unwrap_err().to_string();
    assert!(error.contains("no valid event") && error.contains("f0:1: `ts` is not"), "{error}");
}

#[test]
fn tables_as_spreadsheets_save_them() {
    for table in [
        "level,attempts,passed,game_version\n1,1200,5,1.2\nBoss,7,0,1.2\n",
        "\u{feff}Panel\r\n\r\nGame Version;PASSED;Attempts (count);Level\r\n1,2;5;1.200;1\r\n1,2;0;7;Boss\r\n;;;\r\n",
        "level,attempts,passed,version,Passed (%)\n1,\"1,200\",5.0,1.2,0\nBoss,7,0,1.2,0\nTotal,1207,5\nby QA\n",
        "level\tattempts\tpassed\tbuild\n1\t600\t2\t1.2\n1\t600\t3\t1.2\nBoss\t7\t0\t1.2\n9\t0\t0\t1.2\n",
        "level;attempts;passed;version\n1,00;1200,00;5,00;1.2\nBoss;7,00;0,00;1.2\n",
    ] {
        assert_eq!(counts(&[table]), "1.2/1=5/1200 1.2/Boss=0/7");
    }
}

#[test]
fn a_wrong_table_names_the_line_and_the_cause() {
    for (rows, cause) in [
        ("1,5,6", "f0:2: 6 of 5 attempts cannot pass"),
        ("1,5,0.5", "f0:2: `0.5` in `passed` is not a count"),
        ("1,50,40%", "`40%` in `passed` is not a count"),
        ("1,-5,0", "`-5` in `attempts` is not a count"),
        ("1,5,", "`` in `passed` is not a count"),
        ("1,1,200,5", "more cells than the header"),
        (",5,1", "no level"),
        ("1,60.000,5.000", "`60.000` is ambiguous"),
    ] {
        let error = read(&[&format!("level,attempts,passed\n{rows}\n")]).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    let list = read(&["[\n{}\n]"]).unwrap_err().to_string();
    assert_eq!(list, "f0: the file is one JSON list, not an event a line");
    let error = read(&["player,level\nsecret,1\n"]).unwrap_err().to_string();
    assert!(error.contains("neither event lines nor a table") && !error.contains("secret"));
}

#[test]
fn an_attempt_that_only_starts_is_counted_apart() {
    let lines = [
        event(5, "a", 1, "level_complete"),
        event(9, "a", 1, "level_start"),
        event(1, "a", 2, "level_start"),
        event(2, "a", 2, "level_start"),
    ];
    assert_eq!(counts(&[&lines.join("\n")]), "1.0/4=1/1");
    let build = read(&[&lines.join("\n")]).unwrap().builds.remove(0);
    assert_eq!(build.unfinished, [("4".to_owned(), 1)].into());
}

#[test]
fn a_whole_number_is_the_same_level_however_it_is_formatted() {
    let at = |attempt, level: &str| event(1, "a", attempt, "level_fail").replace(":4,", level);
    let events = [at(1, ":4.0,"), at(2, ":\"4E+00\","), at(3, ":4e0,")].join("\n");
    let table =
        "version;level;attempts;passed\n1.0;4,00;1;1\n1.0;4.10;1;0\n1.0;4,1;1;0\n1.0;4E1;1;0\n";
    assert_eq!(counts(&[&events, table]), "1.0/4.10=0/1 1.0/4.1=0/1 1.0/4=1/4 1.0/4E1=0/1");
}
