//! Where one file's mention of another may lead. It never leads out of the folder or archive.

use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

/// No file system allows a longer path.
const MAX_BYTES: usize = 4096;

/// The paths to try, best first, for a reference made in the file at `from`. Each is relative,
/// has forward slashes, and holds no `..`.
pub(crate) fn candidates(from: &str, reference: &str) -> Vec<String> {
    if reference.len() > MAX_BYTES {
        return Vec::new();
    }
    let folder = from.rsplit_once('/').map_or("", |(folder, _)| folder);
    let spellings = [percent_decode_str(reference).decode_utf8_lossy(), reference.into()]
        .map(|it| it.trim().trim_matches('"').replace('\\', "/"));
    let mut paths: Vec<_> = spellings.iter().filter_map(|it| join(folder, it)).collect();
    // Exporters often write a path on the author's machine, while the file travels with the model.
    for name in spellings.iter().filter_map(|it| it.rsplit('/').next()) {
        paths.extend(join(folder, name));
        paths.extend(join(folder, &format!("textures/{name}")));
    }
    paths.dedup();
    paths
}

fn join(folder: &str, relative: &str) -> Option<String> {
    // A colon marks a URL, a drive or an NTFS stream.
    if relative.starts_with('/') || relative.contains([':', '\0']) {
        return None;
    }
    let mut steps = Vec::new();
    for step in folder.split('/').chain(relative.split('/')) {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            _ => steps.push(step),
        }
    }
    (!steps.is_empty()).then(|| steps.join("/"))
}

/// The same for names that differ only in case or in how their accents are encoded.
pub(crate) fn folded(name: &str) -> String {
    name.to_lowercase().nfc().collect()
}

/// The files that a model may refer to.
pub(crate) trait Neighbours {
    /// The path and bytes of what the file at `from` means by `reference`, if it is there.
    fn find(
        &mut self,
        from: &str,
        reference: &str,
    ) -> Result<Option<(String, bytes::Bytes)>, crate::Error>;
}
