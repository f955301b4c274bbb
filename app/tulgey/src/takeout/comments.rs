//! A world's comments, as a list and as a table for a spreadsheet.

use anyhow::Result;
use glam::Vec3;
use serde::Serialize;
use tulgey_world::{Kind, ObjectId, World};

use crate::visit::Visit;

const COLUMNS: &str = "on,page,author,date,text,resolved,x,y,z,seen_from_x,seen_from_y,seen_from_z";
/// Without it, Excel takes UTF-8 for the local code page.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Its points are in its space.
#[derive(Serialize)]
pub(crate) struct Comment {
    id: ObjectId,
    on: Option<ObjectId>,
    #[serde(skip)]
    title: String,
    /// Of a PDF, from 1.
    page: Option<u64>,
    author: String,
    date: String,
    text: String,
    resolved: bool,
    at: Vec3,
    seen_from: Vec3,
}

/// In UTC, to the second. It is empty if no calendar reaches that far.
pub(crate) fn iso_date(date_ms: u64) -> String {
    jiff::Timestamp::from_second((date_ms / 1000) as i64)
        .map(|it| it.to_string())
        .unwrap_or_default()
}

/// Oldest first.
pub(crate) fn comments(world: &World) -> Vec<Comment> {
    let mut all: Vec<_> =
        world.objects().filter_map(|(id, it)| Some((id, it, it.traits().pin?))).collect();
    all.sort_by_key(|(_, it, _)| it.credit().map(|credit| credit.date_ms));
    let all = all.into_iter().map(|(id, comment, pin)| {
        let (on, credit, content) = (comment.parent, comment.credit(), comment.content());
        let (host, space_from_pinned) =
            (on.and_then(|id| world.object(id)), world.space_from_pinned(on));
        Comment {
            id,
            on,
            title: host.map(|it| it.title()).unwrap_or_default(),
            page: host.filter(|it| it.kind == Kind::Pdf).map(|_| u64::from(content.page) + 1),
            author: credit.map(|it| it.author.clone()).unwrap_or_default(),
            date: credit.map(|it| iso_date(it.date_ms)).unwrap_or_default(),
            text: content.text.clone(),
            resolved: comment.traits().is_resolved,
            at: space_from_pinned.transform_point3(pin.at),
            seen_from: space_from_pinned.transform_point3(pin.seen_from),
        }
    });
    all.collect()
}

/// Someone else wrote these words, so a spreadsheet must not run them as a formula.
fn as_text(words: String) -> String {
    let is_formula = words.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{words}") } else { words }
}

impl Visit {
    pub(crate) fn comments_csv(&self) -> Result<Vec<u8>> {
        let mut table = csv::Writer::from_writer(Vec::from(BYTE_ORDER_MARK));
        table.write_record(COLUMNS.split(','))?;
        for it in self.client.read(|island| comments(island.model()))? {
            let page = it.page.map(|page| page.to_string()).unwrap_or_default();
            let resolved = if it.resolved { "yes" } else { "no" }.into();
            let words = [it.title, page, it.author, it.date, it.text, resolved].map(as_text);
            let metres =
                [it.at, it.seen_from].map(|point| point.to_array().map(|it| format!("{it:.3}")));
            table.write_record(words.iter().chain(metres.as_flattened()))?;
        }
        Ok(table.into_inner()?)
    }
}
