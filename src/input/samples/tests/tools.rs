use super::*;

pub const PRESENTMON: &str = "\
Application,ProcessID,SwapChainAddress,Dropped,TimeInSeconds,MsBetweenPresents,MsUntilDisplayed
dwm.exe,1,0xA,0,0.1,16.6,1
Arena.exe,2,0x0,0,0.1,500,NA
Arena.exe,2,0xB,1,0.1,11.5,NA
dwm.exe,1,0xA,0,0.2,16.7,1
Arena.exe,2,0xB,0,0.2,12.5,3
dwm.exe,1,0xA,0,0.3,16.6,1
Arena.exe,2,0xB,0,0.3,11,3
dwm.exe,1,0xA,0,0.4,16.6,1
";

pub const MANGOHUD: &str = "\
os,cpu,gpu,ram,kernel,driver,cpuscheduler
Linux,Some CPU,Some GPU,32000000,6.9,,performance
fps,frametime,cpu_load,gpu_load,elapsed
100,10,20,90,10000000
100,10,20,90,20000000
";

pub const OVR: &str = "\
Time Stamp,app_pss_MB,battery_current_now_milliamps,average_frame_rate,stale_frame_count,app_gpu_time_microseconds
1000,1,9999,72,0,9500
2000,2,9999,0,30,65535
";

fn process(name: &str) -> ReadOptions {
    ReadOptions { process: Some(name.to_owned()), ..ReadOptions::default() }
}

#[test]
fn the_games_main_swap_chain_is_taken_and_named() {
    let game = capture(PRESENTMON);
    assert_eq!(shown(&game), "frame_ms=[11.5, 12.5, 11.0]");
    assert_says(&game, "took Arena.exe (process 2, swap chain 0xB), of 3 swap chains");
    assert_says(&game, "names them: ProcessID, Dropped, TimeInSeconds, MsUntilDisplayed");
    let compositor = capture_with(PRESENTMON, &process("DWM"));
    assert_eq!(shown(&compositor), "frame_ms=[16.6, 16.7, 16.6, 16.6]");
    assert!(refusal(PRESENTMON, &process("Other")).contains("only of Arena.exe, dwm.exe"));
    assert_refused(&[(&PRESENTMON.replace("Arena", "explorer"), "has no game")]);
}

#[test]
fn each_presentmon_version_says_what_it_measured() {
    for (header, measures) in [
        ("msBetweenPresents", "MsBetweenPresents"),
        ("FrameTime", "FrameTime"),
        ("MsBetweenAppStart", "FrameTime"),
    ] {
        let capture = capture(&PRESENTMON.replace("MsBetweenPresents", header));
        let frames = &capture.runs[0].metrics[FRAME_MS];
        assert_eq!(frames.values, [11.5, 12.5, 11.0]);
        assert_eq!(frames.column.as_deref(), Some(measures));
    }
}

#[test]
fn ocat_capframex_and_frameview_name_the_machine() {
    let columns = "Application,ProcessID,SwapChainAddress,MsBetweenPresents";
    let row = "Arena.exe,2,0xB,0.5";
    for text in [
        format!("{columns},Processor,GPU #,GPU\n{row},\"Some CPU\",1,Some GPU\n{row}\n"),
        format!(
            "//Processor=Some CPU,,,\n//GPU=Some GPU,,,\n//GPU #=1,,,\n{columns}\n{row}\n{row}\n"
        ),
        format!("{columns},GPU,CPU\n{row},Some GPU,Some CPU\n{row},Some GPU,Some CPU\n"),
    ] {
        let capture = capture(&text);
        assert_eq!(shown(&capture), "frame_ms=[0.5, 0.5]");
        let device = capture.runs[0].environment.device.as_deref();
        assert_eq!(device, Some("Some CPU, Some GPU"));
        assert_eq!(capture.runs[0].environment.processor.as_deref(), Some("Some CPU"));
    }
    let generated = capture(&format!("{columns},Frame Gen Multiplier\n{row},3\n"));
    assert!(generated.warnings[0].to_string().starts_with("frame generation is on"));
}

#[test]
fn mangohud_of_every_age() {
    let versioned = format!("v1\n0.8.1\n-----SYSTEM INFO-----\n{MANGOHUD}")
        .replace("fps,", "-----FRAME METRICS-----\nfps,");
    for text in [MANGOHUD, &MANGOHUD.replace(",10,", ",10000,"), &versioned] {
        let capture = capture(text);
        assert_eq!(shown(&capture), "fps=[100.0, 100.0] frame_ms=[10.0, 10.0]");
        let device = capture.runs[0].environment.device.as_deref();
        assert_eq!(device, Some("Some CPU, Some GPU"));
        assert_eq!(capture.runs[0].environment.processor.as_deref(), Some("Some CPU"));
        assert_eq!(worded(&capture.warnings), [""; 0]);
    }
    let sampled = capture(&MANGOHUD.replace(",20000000", ",110000000"));
    assert!(sampled.warnings[0].to_string().contains("a row every 100 ms"));
    assert_refused(&[(
        &MANGOHUD.replace("fps,frametime,cpu_load,gpu_load,elapsed\n", ""),
        "no `frametime`",
    )]);
}

#[test]
fn ovr_metrics_gives_its_four_useful_columns() {
    let capture = capture(OVR);
    let expected = "app_gpu_time_ms=[9.5, 65.535] app_pss_bytes=[1048576.0, 2097152.0] \
        average_frame_rate=[72.0, 0.0] stale_frame_count=[0.0, 30.0]";
    assert_eq!(shown(&capture), expected);
    let rate = &capture.runs[0].metrics["average_frame_rate"];
    assert_eq!(rate.better, Some(Direction::Higher));
    assert!(capture.warnings[0].to_string().contains("cap of 65.535 ms"));
}

#[test]
fn an_overlay_is_no_game_and_a_second_swap_chain_is_named() {
    let rows = [("NVIDIA Overlay.exe,2,0xC", 30), ("Game.exe,1,0xA", 7), ("Game.exe,1,0xB", 2)];
    let rows = rows.map(|(chain, frames)| format!("{chain},16\n").repeat(frames)).concat();
    let read =
        capture(&format!("Application,ProcessID,SwapChainAddress,MsBetweenPresents\n{rows}"));
    assert_eq!(read.runs[0].metrics[FRAME_MS].values.len(), 7);
    assert!(read.warnings[0].to_string().contains("0xB (2 frames)"));
}
