//! The components that come with the program.

use std::sync::LazyLock;

use super::Component;

macro_rules! files {
    ($($name:literal)*) => {
        [$(include_str!(concat!("../../../../assets/shelf/", $name, ".yaml"))),*]
    };
}

pub fn shelf() -> &'static [Component] {
    static SHELF: LazyLock<Vec<Component>> = LazyLock::new(|| {
        let files = files!("flag" "rover" "dice" "clock" "door" "lift" "pendulum" "paint-gun" "flock" "croquet");
        files
            .iter()
            .map(|text| Component::read(".yaml", text).expect("the shelf is tested"))
            .collect()
    });
    &SHELF
}
