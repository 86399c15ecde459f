//! What a sample file says about the machine and the build that made it.

use serde::{Deserialize, Serialize};

use crate::input::table::{is_one_of, normalized};
use crate::words::shortened;

/// No real name is longer, and each is stored with every run.
const MAX_FACT_CHARS: usize = 200;

/// A field is `None` where the file says nothing. Baselines store this as it is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Environment {
    pub device: Option<String>,
    pub platform: Option<String>,
    pub unity_version: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub processor: Option<String>,
    /// As Unity names it: `IL2CPP` or `Mono2x`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scripting_backend: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub graphics_api: Option<String>,
    /// Such as `1920x1080`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resolution: Option<String>,
}

impl Environment {
    /// Names the device by its parts, such as its processor and its graphics card.
    pub(super) fn of_device_parts<'a>(parts: impl IntoIterator<Item = Option<&'a str>>) -> Self {
        let parts: Vec<&str> = parts.into_iter().flatten().filter(|it| is_known(it)).collect();
        Self { device: (!parts.is_empty()).then(|| parts.join(", ")), ..Self::default() }
    }

    /// Keeps `value` if `key` is a usual name for one of the fields, and that field is still empty.
    ///
    /// The device and the platform are not taken this way. They decide which runs are compared at
    /// all, and a key called `device` often holds the host's name, which is new in every job.
    pub(super) fn learn(&mut self, key: &str, value: &str) {
        let (key, value) = (normalized(key), value.trim());
        // A column called `CPU` may hold a time or a load instead of a name.
        if !is_known(value) || !value.contains(|c: char| c.is_alphabetic() || c == '×') {
            return;
        }
        let value = shortened(value, MAX_FACT_CHARS);
        if is_one_of(&key, "processor processortype processorname cpu cpuname cpumodel") {
            self.processor.get_or_insert(value);
        } else if is_one_of(&key, "unityversion unity editorversion") {
            self.unity_version.get_or_insert(value);
        } else if key == "scriptingbackend" {
            self.scripting_backend.get_or_insert(value);
        } else if is_one_of(&key, "graphicsapi graphicsdevicetype apiinfo") {
            self.graphics_api.get_or_insert(value);
        } else if is_one_of(&key, "resolution resolutioninfo screenresolution") {
            self.resolution.get_or_insert(value.replace('×', "x").replace(" x ", "x"));
        }
    }
}

/// Tools write a placeholder for a fact that they could not find out.
fn is_known(value: &str) -> bool {
    !matches!(value, "" | "-" | "NA" | "n/a")
}
