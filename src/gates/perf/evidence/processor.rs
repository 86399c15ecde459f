//! The name of this machine's processor.
//!
//! Hosted runners of one label have several kinds of processor, and most sample files do not say
//! which they ran on. When `ci` itself started the command that wrote the samples, it knows.
//! Otherwise it cannot: the files may have been downloaded from another job.

use crate::input::samples::Run;

/// Names this machine's processor in the runs that name neither a processor nor a device.
pub fn name_this_machine_in(runs: &mut [Run]) {
    let name = processor_name();
    for run in runs.iter_mut().filter(|run| run.environment.device.is_none()) {
        run.environment.processor = run.environment.processor.take().or_else(|| name.clone());
    }
}

/// Linux and Windows tell without a command being started.
fn processor_name() -> Option<String> {
    let on_linux = std::fs::read_to_string("/proc/cpuinfo").ok().and_then(|text| model_name(&text));
    on_linux.or_else(|| std::env::var("PROCESSOR_IDENTIFIER").ok())
}

fn model_name(cpuinfo: &str) -> Option<String> {
    let mut fields = cpuinfo.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| key.trim() == "model name").map(|(_, name)| name.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_model_name_is_found_among_the_other_fields() {
        let text = "processor\t: 0\nmodel\t\t: 1\nmodel name\t: AMD EPYC 7763 64-Core Processor\n";
        assert_eq!(model_name(text).as_deref(), Some("AMD EPYC 7763 64-Core Processor"));
        assert_eq!(model_name("processor\t: 0\nBogoMIPS\t: 50.00\n"), None);
    }
}
