//! Reads the tables of who may do what from the docs.

use tulgey_client::Role;

/// Each name in the first table after `heading`, with the least role that may send it, if any may.
pub(crate) fn least_roles(heading: &str) -> Vec<(&'static str, Option<Role>)> {
    let (_, after) = include_str!("../../../../docs/security.md").split_once(heading).unwrap();
    let lines = after.lines().skip_while(|line| !line.starts_with('|'));
    let rows = lines.take_while(|line| line.starts_with('|')).skip(2).flat_map(|row| {
        let cells: Vec<_> = row.split('|').map(str::trim).collect();
        let least = Role::ALL.into_iter().find(|role| role.to_string() == cells[2].to_lowercase());
        assert!(least.is_some() || cells[2] == "Nobody", "{row}");
        cells[3].split('`').skip(1).step_by(2).map(move |name| (name, least)).collect::<Vec<_>>()
    });
    rows.collect()
}
