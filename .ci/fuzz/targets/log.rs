#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| playcal_ci::fuzzing::log(bytes));
