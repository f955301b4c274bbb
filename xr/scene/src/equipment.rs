//! What is asked of the speaker and the microphone, and what they answer.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceWish {
    pub is_open: bool,
    /// A device's name. While there is none of that name, the system's default is used.
    pub choice: Option<String>,
    /// Somebody is looking at the report, so it is kept fresh.
    pub is_watched: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DeviceState {
    /// It isn't wanted, or is still being opened.
    #[default]
    Closed,
    /// With the name of the device that is in use.
    Open(String),
    /// With a sentence that says why, and what to do.
    Failed(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DeviceReport {
    pub state: DeviceState,
    /// The names that can be chosen.
    pub choices: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EquipmentWish {
    pub speaker: DeviceWish,
    pub microphone: DeviceWish,
    /// Whether what the microphone hears may leave this device.
    pub may_send: bool,
    /// Somebody who listens is losing packets.
    pub expects_loss: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct EquipmentReport {
    pub speaker: DeviceReport,
    pub microphone: DeviceReport,
    /// How loud the microphone's sound is, from 0 (−60 dB) to 1 (full scale).
    pub level: f32,
    /// Packets of the others' voices have lately gone missing.
    pub is_losing_packets: bool,
}
