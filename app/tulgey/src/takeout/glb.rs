//! A selection or a space as one GLB file.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Context, Result, anyhow, ensure};
use glam::{Affine3A, UVec2, Vec2, Vec3};
use serde_json::json;
use tulgey_client::{AssetHash, Island};
use tulgey_media::{Content, Glb, MeshIndex, Node, NodeIndex, Part};
use tulgey_scene::{Finish, Mesh, Opacity, Pose};
use tulgey_world::{
    File, Kind, Object, ObjectId, Pace, PersonId, Placement, Rehearsal, Setting, SpaceId, World,
};

use crate::stock::ALLOWANCE;
use crate::visit::Visit;

/// Along a page's longer side.
const PAGE_PX: f32 = 2048.0;
/// A picture lies this far in front of its window's slab.
const LIFT_M: f32 = 0.0002;

/// A copy of what is to be written, so that the replica runs on meanwhile.
struct Chosen {
    copy: Rehearsal,
    tops: Vec<ObjectId>,
    /// The model that the space is inside, and the point of its file that is the origin there.
    around: Option<(Object, Vec3)>,
}

fn choose(
    island: &Island<World>,
    me: PersonId,
    space: SpaceId,
    selection: Vec<ObjectId>,
) -> Result<Chosen> {
    let (world, selection) = (island.model(), BTreeSet::from_iter(selection));
    let mut tops = Vec::new();
    for id in &selection {
        let object = world
            .object(*id)
            .with_context(|| format!("There is no object {id}. It may have been deleted."))?;
        let mut above = std::iter::successors(object.parent, |id| world.object(*id)?.parent);
        tops.extend((!above.any(|id| selection.contains(&id))).then_some(*id));
    }
    let mut around = None;
    if selection.is_empty() {
        let roots = world.objects().filter(|(_, it)| it.space == space && it.parent.is_none());
        tops.extend(roots.map(|(id, _)| id));
        if let Some((_, Setting::Inside { model, origin })) =
            world.spaces().find(|it| it.0 == space)
        {
            around = world.object(model).map(|model| (model.clone(), origin));
        }
    }
    let mut copy = Rehearsal::new(space, Pace::default(), me, "", island.now());
    for root in tops.iter().map(|id| world.root(*id)).collect::<BTreeSet<_>>() {
        world.branch(root).into_iter().for_each(|(id, object, _)| copy.cast(id, object));
    }
    Ok(Chosen { copy, tops, around })
}

/// A file, or one page of it, that has been written.
#[derive(Clone, Copy)]
struct Written {
    mesh: Option<MeshIndex>,
    /// The width and height of a flat thing, whose mesh is a unit square.
    shape: Vec2,
}

struct Writer<'a> {
    visit: &'a Visit,
    world: &'a World,
    glb: Glb,
    files: HashMap<(AssetHash, u32), Written>,
}

impl Writer<'_> {
    fn branch(&mut self, top: ObjectId) -> Result<()> {
        let mut nodes = HashMap::<ObjectId, NodeIndex>::new();
        for (id, object, _) in self.world.branch(top) {
            let page =
                object.parent.and_then(|id| self.world.object(id)).map(|it| it.content().page);
            if object.kind == Kind::Ink && page.is_some_and(|it| it != object.content().page) {
                continue;
            }
            let Placement { at, rotation } =
                if id == top { self.world.placed(id) } else { object.placement };
            let likeness = tulgey_view::likeness(self.world, id)
                .map(|(mesh, finish)| Part { mesh, finish: Finish::new(finish) });
            let mut extras = json!({ "id": id, "kind": object.kind });
            if matches!(object.kind, Kind::Note | Kind::Comment | Kind::Label | Kind::Script) {
                extras["text"] = object.content().text.clone().into();
            }
            let mesh = self.glb.mesh(likeness)?;
            let node = self.glb.node(Node {
                name: &object.title(),
                parent: object.parent.and_then(|id| nodes.get(&id).copied()),
                parent_from_node: Pose::new(at, rotation).scaled(Vec3::ONE),
                mesh,
                extras,
            });
            nodes.insert(id, node);
            self.contents(object, Some(node), |shape| match object.kind {
                Kind::Model => object.own_from_pinned(),
                _ => {
                    let fitted = shape * (object.size.truncate() / shape).min_element();
                    Pose::at(Vec3::Z * (object.size.z / 2.0 + LIFT_M)).scaled(fitted.extend(1.0))
                }
            })?;
        }
        Ok(())
    }

    /// What an object shows of its file gets a node of its own, whose scale its parts don't share.
    fn contents(
        &mut self,
        object: &Object,
        parent: Option<NodeIndex>,
        place: impl FnOnce(Vec2) -> Affine3A,
    ) -> Result<()> {
        let is_shown =
            |file: &&File| file.facts.kind() == object.kind && object.kind != Kind::Sound;
        let Some(file) = object.content().file().filter(is_shown) else { return Ok(()) };
        let key = (file.hash, object.content().page);
        let written = match self.files.get(&key) {
            Some(written) => *written,
            None => self
                .file(file, key.1)
                .map_err(|why| anyhow!("{:.100?} can't be exported. {why}", file.name))?,
        };
        self.files.insert(key, written);
        let (name, parent_from_node) = (file.title(), place(written.shape));
        self.glb.node(Node {
            name,
            parent,
            parent_from_node,
            mesh: written.mesh,
            extras: json!({}),
        });
        Ok(())
    }

    fn file(&mut self, file: &File, page: u32) -> Result<Written> {
        let (texture, opacity, shape) =
            match tulgey_media::decode(&self.visit.fetch(file)?, ALLOWANCE)?.content {
                Content::Model(model) => {
                    return Ok(Written { mesh: self.glb.mesh(model.at_rest())?, shape: Vec2::ONE });
                }
                Content::Picture(picture) => {
                    let opacity =
                        if picture.has_alpha() { Opacity::Blended } else { Opacity::Ignored };
                    (
                        picture.frame_at(0.0).clone(),
                        opacity,
                        UVec2::from(picture.pixels()).as_vec2(),
                    )
                }
                Content::Pages(pages) => {
                    let page = page.min(pages.count() - 1);
                    let shape = Vec2::from(pages.size(page));
                    let pixels = (shape * PAGE_PX / shape.max_element()).round().as_uvec2();
                    (
                        pages.render(page, [0.0, 0.0, 1.0, 1.0], pixels.into())?,
                        Opacity::Ignored,
                        shape,
                    )
                }
                Content::Sound(_) | Content::Text(_) => {
                    return Ok(Written { mesh: None, shape: Vec2::ONE });
                }
            };
        let square = Part { mesh: Mesh::square(), finish: Finish::picture(texture, opacity) };
        Ok(Written { mesh: self.glb.mesh([square])?, shape })
    }
}

impl Visit {
    /// With no selection, it is all of the space but its scenery.
    pub(crate) fn glb(&self, space: SpaceId, selection: Vec<ObjectId>) -> Result<Vec<u8>> {
        let me = self.me();
        let chosen = self.client.read(move |island| choose(island, me, space, selection))??;
        let (world, files) = (chosen.copy.world(), HashMap::new());
        let mut writer = Writer { visit: self, world, glb: Glb::default(), files };
        if let Some((model, origin)) = &chosen.around
            && let Some(upright) = model.content().upright()
        {
            writer.contents(model, None, |_| upright.inside_from_file(*origin))?;
        }
        chosen.tops.iter().try_for_each(|top| writer.branch(*top))?;
        ensure!(
            !writer.glb.is_empty(),
            "There is nothing with a shape to export. Build or bring in something first."
        );
        Ok(writer.glb.finish())
    }
}
