//! Which control does what, on each kind of controller.

use openxr as xr;

/// Paths are below `/user/hand/*/input/`. Every profile also has grip and aim poses and a haptic
/// output. A runtime refuses a whole profile if one of its paths is wrong.
pub(crate) struct Profile {
    /// Below `/interaction_profiles/`.
    pub(crate) name: &'static str,
    pub(crate) extension: Option<fn(&mut xr::ExtensionSet) -> &mut bool>,
    pub(crate) select: &'static str,
    pub(crate) squeeze: Option<&'static str>,
    /// Left, then right.
    pub(crate) menu: [&'static [&'static str]; 2],
    pub(crate) talk: Option<[&'static str; 2]>,
    pub(crate) stick: Option<&'static str>,
    /// A trackpad counts as a stick only while it is pressed, because a thumb rests on it.
    pub(crate) stick_gate: Option<&'static str>,
}

const BOTH_MENUS: [&[&str]; 2] = [&["menu/click"]; 2];

/// The layout that most others follow. Its right menu button belongs to the system, so B and Y
/// open the menu too, and either hand will do alone.
const TOUCH: Profile = Profile {
    name: "oculus/touch_controller",
    extension: None,
    select: "trigger/value",
    squeeze: Some("squeeze/value"),
    menu: [&["menu/click", "y/click"], &["b/click"]],
    talk: Some(["x/click", "a/click"]),
    stick: Some("thumbstick"),
    stick_gate: None,
};

/// The fallback for unknown controllers. Some runtimes also present bare hands as this.
pub(crate) const SIMPLE: Profile = Profile {
    name: "khr/simple_controller",
    select: "select/click",
    squeeze: None,
    menu: BOTH_MENUS,
    talk: None,
    stick: None,
    ..TOUCH
};

pub(crate) const ALL: &[Profile] = &[
    TOUCH,
    Profile {
        name: "valve/index_controller",
        menu: [&["b/click"]; 2],
        talk: Some(["a/click"; 2]),
        ..TOUCH
    },
    Profile {
        name: "htc/vive_controller",
        squeeze: Some("squeeze/click"),
        menu: BOTH_MENUS,
        talk: None,
        stick: Some("trackpad"),
        stick_gate: Some("trackpad/click"),
        ..TOUCH
    },
    Profile {
        name: "microsoft/motion_controller",
        squeeze: Some("squeeze/click"),
        menu: BOTH_MENUS,
        talk: None,
        ..TOUCH
    },
    Profile {
        name: "bytedance/pico4_controller",
        extension: Some(|set| &mut set.bd_controller_interaction),
        ..TOUCH
    },
    Profile {
        name: "bytedance/pico_ultra_controller_bd",
        extension: Some(|set| &mut set.bd_ultra_controller_interaction),
        ..TOUCH
    },
    Profile {
        name: "htc/vive_cosmos_controller",
        extension: Some(|set| &mut set.htc_vive_cosmos_controller_interaction),
        squeeze: Some("squeeze/click"),
        ..TOUCH
    },
    Profile {
        name: "htc/vive_focus3_controller",
        extension: Some(|set| &mut set.htc_vive_focus3_controller_interaction),
        ..TOUCH
    },
    Profile {
        name: "hp/mixed_reality_controller",
        extension: Some(|set| &mut set.ext_hp_mixed_reality_controller),
        menu: [&["menu/click", "y/click"], &["menu/click", "b/click"]],
        ..TOUCH
    },
    Profile {
        name: "khr/generic_controller",
        extension: Some(|set| &mut set.khr_generic_controller),
        menu: [&["secondary/click"]; 2],
        talk: Some(["primary/click"; 2]),
        ..TOUCH
    },
    SIMPLE,
];

/// The profiles to suggest to the runtime of this name.
pub(crate) fn suited(runtime: &str, mut enabled: xr::ExtensionSet) -> Vec<&'static Profile> {
    // Binding the simple profile has zeroed the Quest's hand joints, and all its
    // controllers are Touch.
    let is_quest = runtime.starts_with("Oculus") || runtime.starts_with("Meta");
    ALL.iter()
        .filter(|profile| profile.extension.is_none_or(|extension| *extension(&mut enabled)))
        .filter(|profile| !(is_quest && profile.name == SIMPLE.name))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggests(runtime: &str, enabled: &xr::ExtensionSet, name: &str) -> bool {
        suited(runtime, enabled.clone()).iter().any(|profile| profile.name == name)
    }

    #[test]
    fn a_profile_is_suggested_only_with_its_extension() {
        let mut enabled = xr::ExtensionSet::default();
        assert_eq!(suited("Pico", enabled.clone()).len(), 5);
        enabled.bd_controller_interaction = true;
        assert!(suggests("Pico", &enabled, "bytedance/pico4_controller"));
        assert!(!suggests("Pico", &enabled, "bytedance/pico_ultra_controller_bd"));
    }

    #[test]
    fn either_hand_can_open_the_menu() {
        for profile in ALL {
            assert!(profile.menu.iter().all(|buttons| !buttons.is_empty()), "{}", profile.name);
        }
    }

    #[test]
    fn the_quest_is_not_offered_the_simple_profile() {
        let enabled = xr::ExtensionSet::default();
        assert!(suggests("SteamVR/OpenXR", &enabled, SIMPLE.name));
        assert!(!suggests("Oculus", &enabled, SIMPLE.name));
    }
}
