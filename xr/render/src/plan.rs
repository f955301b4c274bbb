//! Turns a scene into a list of draws: culls, packs instances, and orders the passes. No Vulkan.

use std::ops::Range;

use tulgey_scene::{
    Asset, AssetId, Batch, Batches, Color, Eye, Instance, Material, Mesh, Model, Pass, Scene,
    Shadow, Space,
};

use crate::camera::{Bounds, Camera, Frustum, clip_from_overlay};
use crate::layer::Layer;
use crate::pipelines::Program;
use crate::shadows::SunView;
use crate::uniform::{PackedInstance, Rows, View, rows};

/// What a frame asked of the GPU, shadows included. One draw serves both eyes and counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stats {
    pub draws: u32,
    pub triangles: u64,
}

/// What the draws of one pass have in common.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct State {
    /// An index into [`Plan::views`].
    pub view: usize,
    /// The space whose shadows fall on it.
    pub space: Option<usize>,
    /// How many openings it is seen through.
    pub stencil: u32,
    /// Where its space's joints begin in [`Plan::joints`].
    joints_at: u32,
}

pub(crate) struct Draw {
    pub program: Program,
    pub state: State,
    /// Without one, a single triangle covers the picture.
    pub mesh: Option<AssetId>,
    pub texture: Option<AssetId>,
    pub finish: Option<AssetId>,
    pub instances: Range<u32>,
}

pub(crate) struct ShadowPass {
    pub space: usize,
    pub map: Shadow,
    pub draws: Range<usize>,
}

/// What a frame is drawn from.
pub(crate) struct Request<'a> {
    pub scene: &'a Scene,
    pub eyes: [Eye; 2],
    /// The window's size, if the overlay is wanted.
    pub overlay: Option<[u32; 2]>,
    pub soft_shadows: bool,
    /// The first pass has no sky, and what it leaves uncovered is transparent.
    pub see_through: bool,
}

impl Request<'_> {
    /// The passes that may be drawn, with their indices and spaces.
    pub(crate) fn passes(&self) -> impl Iterator<Item = (usize, &Pass, &Space)> {
        let passes = self.scene.passes.iter().take(Scene::MAX_PASSES).enumerate();
        passes.filter_map(|(index, pass)| Some((index, pass, self.scene.spaces.get(pass.space)?)))
    }
}

/// Kept from frame to frame for its memory.
#[derive(Default)]
pub(crate) struct Plan {
    pub views: Vec<View>,
    pub instances: Vec<PackedInstance>,
    pub joints: Vec<Rows>,
    pub draws: Vec<Draw>,
    pub shadow_passes: Vec<ShadowPass>,
    /// The draws of the main pass.
    pub main: Range<usize>,
    /// What the main pass is cleared to.
    pub background: [f32; 4],
    pub stats: Stats,
    /// The fixed and moving sun views of each space that is shown, and where its joints begin.
    suns: Vec<(usize, [SunView; 2], u32)>,
}

impl Plan {
    pub(crate) fn clear(&mut self) {
        self.views.clear();
        self.instances.clear();
        self.joints.clear();
        self.draws.clear();
        self.shadow_passes.clear();
        self.suns.clear();
        self.stats = Stats::default();
    }

    /// Plans a space's shadows round the first pass that shows it. Call it before `add_main`.
    pub(crate) fn add_shadows(&mut self, request: &Request<'_>, pass: &Pass, redraw_fixed: bool) {
        if self.suns.iter().any(|(space, ..)| *space == pass.space) {
            return;
        }
        let space = &request.scene.spaces[pass.space];
        let eye = Camera::new(pass, &request.eyes).eyes[0];
        let suns = [SunView::fixed(space), SunView::moving(space, &eye)];
        let joints_at = self.joints.len() as u32;
        self.suns.push((pass.space, suns, joints_at));
        self.joints.extend(space.joints.iter().map(rows));

        for (map, sun) in [Shadow::Fixed, Shadow::Moving].into_iter().zip(suns) {
            if map == Shadow::Fixed && !redraw_fixed {
                continue;
            }
            let state =
                State { joints_at, ..self.add_view(View::unlit(sun.clip_from_space), None, 0) };
            let frustum = Frustum::new(sun.clip_from_space);
            let first = self.draws.len();
            for batch in space.batches.iter().filter(|batch| batch.model.shadow == map) {
                let program = match batch.model.material {
                    Material::Silhouette => Program::Silhouette,
                    _ => Program::Shadow,
                };
                self.add_batch(program, state, batch, |bounds| frustum.sees(bounds));
            }
            let draws = first..self.draws.len();
            self.shadow_passes.push(ShadowPass { space: pass.space, map, draws });
        }
    }

    pub(crate) fn add_main(&mut self, request: &Request<'_>) {
        let first = self.draws.len();
        if let Some((index, pass, _)) = request.passes().find(|(_, p, _)| p.stencil.is_none()) {
            self.add_pass(request, index, pass, 0);
        }
        if let Some(size) = request.overlay {
            let state = self.add_view(View::unlit(clip_from_overlay(size)), None, 0);
            self.add_layers(&[Layer::Panel, Layer::Unlit], state, &request.scene.overlay, None);
        }
        self.main = first..self.draws.len();
        self.background = [0.0, 0.0, 0.0, if request.see_through { 0.0 } else { 1.0 }];
    }

    /// What is seen through an opening goes between this pass's opaque and blended things, so
    /// that both can lie in front of it.
    fn add_pass(&mut self, request: &Request<'_>, index: usize, pass: &Pass, depth: u32) {
        let Some(&(_, suns, joints_at)) = self.suns.iter().find(|(space, ..)| *space == pass.space)
        else {
            return;
        };
        let space = &request.scene.spaces[pass.space];
        let camera = Camera::new(pass, &request.eyes);
        let view = View::lit(&camera, space, &suns, request.scene.time_s, request.soft_shadows);
        let state = State { joints_at, ..self.add_view(view, Some(pass.space), depth) };

        self.add_layers(&Layer::OPAQUE, state, &space.batches, Some(&camera));
        if depth > 0 || !request.see_through {
            self.add_covering(Program::Sky, state);
        }
        // Looking only at later passes rules out cycles.
        for (inner_index, inner, _) in request.passes().filter(|(each, ..)| *each > index) {
            let Some(stencil) = inner.stencil.as_ref().filter(|s| s.within == index) else {
                continue;
            };
            let is_empty = stencil.opening.data().indices.is_empty();
            if is_empty || !camera.sees(&Bounds::of(&stencil.opening, &stencil.space_from_opening))
            {
                continue;
            }
            let first = self.instances.len() as u32;
            self.instances.push((&Instance::new(stencil.space_from_opening, Color::WHITE)).into());
            let inside = State { stencil: depth + 1, ..state };
            self.add_draw(Program::Open, state, &stencil.opening, first..first + 1);
            self.add_covering(Program::Deepen, inside);
            self.add_pass(request, inner_index, inner, depth + 1);
            self.add_draw(Program::Close, inside, &stencil.opening, first..first + 1);
        }
        self.add_layers(&Layer::BLENDED, state, &space.batches, Some(&camera));
    }

    fn add_view(&mut self, view: View, space: Option<usize>, stencil: u32) -> State {
        self.views.push(view);
        State { view: self.views.len() - 1, space, stencil, joints_at: 0 }
    }

    fn add_layers(
        &mut self,
        layers: &[Layer],
        state: State,
        batches: &Batches,
        camera: Option<&Camera>,
    ) {
        let mirrored = camera.is_some_and(|camera| camera.mirrored);
        for &layer in layers {
            for batch in batches.iter().filter(|it| Layer::of(&it.model.material) == Some(layer)) {
                let program = layer.program(batch, mirrored);
                self.add_batch(program, state, batch, |b| camera.is_none_or(|c| c.sees(b)));
            }
        }
    }

    fn add_batch(
        &mut self,
        program: Program,
        state: State,
        batch: &Batch,
        sees: impl Fn(&Bounds) -> bool,
    ) {
        let Model { mesh, material, texture, .. } = &batch.model;
        let first = self.instances.len() as u32;
        let seen = batch.instances.iter().filter(|i| sees(&Bounds::of(mesh, &i.space_from_model)));
        let joints_at = Some(state.joints_at).filter(|_| !mesh.data().bindings.is_empty());
        self.instances.extend(seen.map(|instance| match program.has_joints() {
            true => PackedInstance::finished(instance, joints_at),
            false => instance.into(),
        }));
        let instances = first..self.instances.len() as u32;
        if !instances.is_empty() {
            let draw = self.add_draw(program, state, mesh, instances);
            draw.texture = texture.as_ref().map(Asset::id);
            draw.finish = material.finish().map(Asset::id);
        }
    }

    fn add_draw(
        &mut self,
        program: Program,
        state: State,
        mesh: &Mesh,
        instances: Range<u32>,
    ) -> &mut Draw {
        self.stats.draws += 1;
        self.stats.triangles += (mesh.data().indices.len() / 3) as u64 * instances.len() as u64;
        let (index, mesh) = (self.draws.len(), Some(mesh.id()));
        self.draws.push(Draw { program, state, mesh, texture: None, finish: None, instances });
        &mut self.draws[index]
    }

    fn add_covering(&mut self, program: Program, state: State) {
        self.stats.draws += 1;
        self.stats.triangles += 1;
        self.draws.push(Draw {
            program,
            state,
            mesh: None,
            texture: None,
            finish: None,
            instances: 0..1,
        });
    }
}
