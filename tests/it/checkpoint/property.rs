//! For random trees and edits, a restore brings the save back and its undo is the identity.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{Rng, SeedableRng};

use super::*;

/// Few, so that files, folders, symlinks and ignore rules keep meeting.
const NAMES: [&str; 7] = ["a", "b", "c d\r", "a.meta", "b.meta", "x.log", ".env"];
const RULES: [&str; 6] = ["", "*.log\n", "a\n", "b/\n", "*\n!*/\n!*.meta\n", "!x.log\n"];

struct Editor<'a> {
    sandbox: &'a Sandbox,
    random: Xoshiro256PlusPlus,
}

impl Editor<'_> {
    fn pick<T: Copy>(&mut self, from: &[T]) -> T {
        from[(self.random.next_u64() % from.len() as u64) as usize]
    }

    /// A place whose parents are real folders, with nothing at it.
    fn free_place(&mut self, name: Option<&str>) -> String {
        let mut path = String::new();
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            path += self.pick(&NAMES[..3]);
            let place = self.sandbox.path(&path);
            if !place.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                let _ = fs::remove_file(&place);
                fs::create_dir(&place).unwrap();
                chmod(self.sandbox, &path, self.pick(&[0o755, 0o755, 0o700]));
            }
            path += "/";
        }
        path += name.unwrap_or_else(|| self.pick(&NAMES));
        if self.sandbox.path(&path).symlink_metadata().is_ok() {
            self.sandbox.remove(&path);
        }
        path
    }

    fn edit(&mut self, times: usize) {
        for _ in 0..times {
            let action = self.pick(&[0, 0, 0, 0, 0, 1, 2, 3, 4]);
            let path = self.free_place((action == 1).then_some(".gitignore"));
            match action {
                0 => {
                    let content = self.pick::<&[u8]>(&[b"", b"x", b"y", b"a\r\nb\n", b"\0\xff"]);
                    let mode = self.pick(&[0o644, 0o644, 0o600, 0o755, 0o444]);
                    chmod(self.sandbox.write(&path, content), &path, mode);
                }
                1 => {
                    self.sandbox.write(&path, self.pick(&RULES));
                }
                2 => symlink(self.sandbox, &path, self.pick(&["a", "..", "../outside", "nowhere"])),
                3 => fs::create_dir(self.sandbox.path(&path)).unwrap(),
                _ => {}
            }
        }
    }
}

/// Whether the restore went ahead.
fn check(seed: u64) -> bool {
    let in_git = !seed.is_multiple_of(4);
    let sandbox = if in_git { Sandbox::repo() } else { Sandbox::new() };
    let state = || in_git.then(|| git_state(&sandbox));
    let random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut editor = Editor { sandbox: &sandbox, random };
    fs::create_dir(sandbox.path("../outside")).unwrap();
    if seed % 4 == 1 {
        sandbox.write("playcal.yml", "checkpoint: {store: hidden}");
    }
    editor.edit(12);
    if in_git {
        sandbox.commit("first");
        sandbox.git(&["config", "core.autocrlf", "true"]);
    }
    editor.edit(8);
    let (id, saved) = (save(&sandbox), picture(&sandbox));
    editor.edit(10);
    if in_git && editor.pick(&[true, false]) {
        sandbox.write(".git/info/exclude", editor.pick(&RULES)).git(&["add", "-A"]);
    }

    let before = (picture(&sandbox), state());
    let outcome = checkpoint(&sandbox, &["restore", &id, "--yes", "--json"]);
    let went_ahead = outcome.code == Some(0);
    if went_ahead {
        let (restored, now) = (outcome.json(), picture(&sandbox));
        for change in restored["files"].as_array().unwrap() {
            let path = PathBuf::from(text(&change["path"]));
            let file = |found: Option<&(u32, bstr::BString)>| {
                found.filter(|(mode, _)| mode & 0o040_000 == 0).cloned()
            };
            assert_eq!(file(now.get(&path)), file(saved.get(&path)), "seed {seed}: {path:?}");
        }
        let left = json(&sandbox, &["diff", &id])["changes"].clone();
        // The rules that came back may show a file that was ignored, and is newer than the save.
        for change in left.as_array().unwrap() {
            assert_eq!(change["status"], "added", "seed {seed}: {change}");
        }
        restore(&sandbox, &text(&restored["undo"]));
    } else {
        outcome.exits(2).says("PLAYCAL_E_RESTORE_REFUSED");
    }
    assert_eq!((picture(&sandbox), state()), before, "seed {seed}");
    assert_eq!(fs::read_dir(sandbox.path("../outside")).unwrap().count(), 0);
    went_ahead
}

/// `PLAYCAL_TRIALS` sets the number of seeds.
#[test]
fn restore_then_undo_is_the_identity() {
    let trials = std::env::var("PLAYCAL_TRIALS").map_or(24, |text| text.parse().unwrap());
    let restored = (0..trials).filter(|&seed| check(seed)).count() as u64;
    println!("{restored} of {trials} restores went ahead");
    assert!(restored > trials / 2);
}
