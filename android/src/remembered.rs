//! What `android/install` tells the app, kept for later launches: one small file for each setting.

use std::path::Path;
use std::{fs, io};

/// Longer than any name or invite.
const MAX_BYTES: usize = 4096;

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Remembered {
    pub(crate) name: Option<String>,
    pub(crate) invite: Option<String>,
    pub(crate) foveation: bool,
}

impl Remembered {
    /// `given` has this launch's settings, by key. One that is absent stays as it was, and one that
    /// is empty is forgotten.
    pub(crate) fn update(data: &Path, given: impl Fn(&str) -> Option<String>) -> io::Result<Self> {
        let folder = data.join("installer");
        fs::create_dir_all(&folder)?;
        let setting = |key: &str| -> io::Result<Option<String>> {
            let path = folder.join(key);
            match given(key) {
                Some(value) if value.len() > MAX_BYTES => {
                    log::warn!(
                        "The {key} is longer than {MAX_BYTES} bytes, so it is left as it was."
                    );
                }
                Some(value) => {
                    let draft = path.with_extension("new");
                    fs::write(&draft, value.trim())?;
                    fs::File::open(&draft)?.sync_all()?;
                    fs::rename(&draft, &path)?;
                }
                None => {}
            }
            Ok(fs::read_to_string(&path).ok().filter(|value| !value.is_empty()))
        };
        Ok(Self {
            name: setting("name")?,
            invite: setting("invite")?,
            foveation: setting("foveation")?.is_none_or(|value| value != "off"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_lasts_until_it_is_replaced_or_emptied() {
        let data = tempfile::tempdir().unwrap();
        let launch = |given: &[(&str, &str)]| {
            let find =
                |key: &str| given.iter().find(|each| each.0 == key).map(|each| each.1.into());
            Remembered::update(data.path(), find).unwrap()
        };
        let remembered = |name: Option<&str>, invite: Option<&str>, foveation| Remembered {
            name: name.map(String::from),
            invite: invite.map(String::from),
            foveation,
        };
        assert_eq!(launch(&[]), remembered(None, None, true));
        let installed = remembered(Some("Zoë 1"), Some("tulgey://a"), true);
        assert_eq!(launch(&[("name", "Zoë 1"), ("invite", "tulgey://a")]), installed);
        assert_eq!(launch(&[]), installed);
        assert_eq!(launch(&[("name", &"x".repeat(MAX_BYTES + 1))]), installed);
        let changed = launch(&[("invite", ""), ("foveation", "off")]);
        assert_eq!(changed, remembered(Some("Zoë 1"), None, false));
    }
}
