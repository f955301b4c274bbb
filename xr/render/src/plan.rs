//! Turns a scene into a list of draws: culls, packs instances, and orders the passes. No Vulkan.

use std::ops::Range;

use glam::Affine3A;
use tulgey_scene::{
    Asset, AssetId, Batch, Batches, Color, Eye, Instance, Material, Mesh, Model, Pass, Scene,
    Shadow, Space, Stencil,
};

use crate::camera::{Area, Bounds, Camera, Frustum, clip_from_overlay};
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
    /// Nothing is drawn outside it.
    pub area: Area,
    /// Where its space's joints begin in [`Plan::joints`].
    joints_at: u32,
}

#[derive(Clone)]
pub(crate) struct Draw {
    pub program: Program,
    pub state: State,
    /// Without one, a single triangle covers the picture.
    pub mesh: Option<AssetId>,
    pub texture: Option<AssetId>,
    pub finish: Option<AssetId>,
    /// Without one, the instances are among [`Plan::instances`].
    pub cluster: Option<AssetId>,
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
    suns: Vec<Suns>,
    passes: Vec<Planned>,
}

/// A space that is shown, its fixed and moving sun views, and where its joints begin.
type Suns = (usize, [SunView; 2], u32);

/// A pass that is drawn.
struct Planned {
    /// Its place in the scene.
    index: usize,
    /// The place among these of the one that has its opening.
    within: Option<usize>,
    camera: Camera,
    state: State,
    /// Those that come before its openings, and those that come after them.
    draws: [Range<usize>; 2],
}

impl Plan {
    pub(crate) fn clear(&mut self) {
        self.views.clear();
        self.instances.clear();
        self.joints.clear();
        self.draws.clear();
        self.shadow_passes.clear();
        self.suns.clear();
        self.passes.clear();
        self.stats = Stats::default();
    }

    /// Plans all but the fixed shadows.
    pub(crate) fn add_scene(&mut self, request: &Request<'_>) {
        // It is drawn last, and counted first.
        if let Some(size) = request.overlay {
            let state = self.add_view(View::unlit(clip_from_overlay(size)), None);
            self.add_layers(&[Layer::Panel, Layer::Unlit], state, &[&request.scene.overlay], None);
        }
        let overlay = 0..self.draws.len();
        for (index, pass, space) in request.passes() {
            let (stats, suns, shadow_passes) =
                (self.stats, self.suns.len(), self.shadow_passes.len());
            let Some(planned) = self.add_pass(request, index, pass, space) else { continue };
            let is_over =
                self.stats.draws > Scene::MAX_DRAWS || self.stats.triangles > Scene::MAX_TRIANGLES;
            if is_over && pass.stencil.as_ref().is_some_and(|it| !it.is_at_hand) {
                self.stats = stats;
                self.suns.truncate(suns);
                self.shadow_passes.truncate(shadow_passes);
            } else {
                self.passes.push(planned);
            }
        }
        let first = self.draws.len();
        if !self.passes.is_empty() {
            self.put_in_order(0);
        }
        self.draws.extend_from_within(overlay);
        self.main = first..self.draws.len();
        self.background = [0.0, 0.0, 0.0, if request.see_through { 0.0 } else { 1.0 }];
    }

    /// What is seen through an opening goes between a pass's opaque and blended things, so that
    /// both can lie in front of it.
    fn put_in_order(&mut self, outer: usize) {
        let [before, after] = self.passes[outer].draws.clone();
        self.draws.extend_from_within(before);
        for inner in outer + 1..self.passes.len() {
            if self.passes[inner].within == Some(outer) {
                self.put_in_order(inner);
            }
        }
        self.draws.extend_from_within(after);
    }

    /// The spaces that are shown.
    pub(crate) fn spaces(&self) -> impl Iterator<Item = usize> {
        self.suns.iter().map(|(space, ..)| *space)
    }

    /// Call it after `add_scene`, for one of [`Plan::spaces`].
    pub(crate) fn add_fixed_shadows(&mut self, request: &Request<'_>, place: usize) {
        self.add_shadows(request, self.suns[place], Shadow::Fixed);
    }

    fn add_shadows(&mut self, request: &Request<'_>, (space, suns, joints_at): Suns, map: Shadow) {
        let clip_from_space = suns[usize::from(map == Shadow::Moving)].clip_from_space;
        let state = State { joints_at, ..self.add_view(View::unlit(clip_from_space), None) };
        let (frustum, first) = (Frustum::new(clip_from_space, Area::WHOLE), self.draws.len());
        for batch in request.scene.spaces[space].batches.iter().filter(|it| it.model.shadow == map)
        {
            let program = match batch.model.material {
                Material::Silhouette => Program::Silhouette,
                _ => Program::Shadow,
            };
            self.add_batch(program, state, batch, |bounds| frustum.sees(bounds));
        }
        self.shadow_passes.push(ShadowPass { space, map, draws: first..self.draws.len() });
    }

    /// A space's shadows are planned round the first pass that shows it.
    fn suns_for(&mut self, request: &Request<'_>, index: usize, camera: &Camera) -> Suns {
        if let Some(suns) = self.suns.iter().find(|(space, ..)| *space == index) {
            return *suns;
        }
        let space = &request.scene.spaces[index];
        let views = [SunView::fixed(space), SunView::moving(space, &camera.eyes[0])];
        let suns = (index, views, self.joints.len() as u32);
        self.suns.push(suns);
        self.joints.extend(space.joints.iter().map(rows));
        self.add_shadows(request, suns, Shadow::Moving);
        suns
    }

    /// Nothing if it can't be seen. Looking only at the passes before it rules out cycles.
    fn add_pass(
        &mut self,
        request: &Request<'_>,
        index: usize,
        pass: &Pass,
        space: &Space,
    ) -> Option<Planned> {
        let opening = match &pass.stencil {
            Some(stencil) => {
                Some((stencil, self.passes.iter().position(|it| it.index == stencil.within)?))
            }
            None => self.passes.is_empty().then_some(None)?,
        };
        let areas = opening.map_or([Area::WHOLE; 2], |(stencil, outer)| {
            self.passes[outer].camera.through(stencil)
        });
        let camera =
            Some(Camera::new(pass, &request.eyes, areas)).filter(|it| !it.area().is_empty())?;
        let (_, suns, joints_at) = self.suns_for(request, pass.space, &camera);
        let view = View::lit(&camera, space, &suns, request.scene.time_s, request.soft_shadows);
        let stencil = opening.map_or(0, |(_, outer)| self.passes[outer].state.stencil + 1);
        let state = State {
            joints_at,
            stencil,
            area: camera.area(),
            ..self.add_view(view, Some(pass.space))
        };
        let (first, instance) = (self.draws.len(), self.instances.len() as u32);
        let from_outside = |of: State| State { stencil, area: state.area, ..of };
        if let Some((&Stencil { ref opening, space_from_opening, is_at_hand, .. }, outer)) = opening
        {
            let outer = from_outside(self.passes[outer].state);
            self.instances.push((&Instance::new(space_from_opening, Color::WHITE)).into());
            let before = State { stencil: stencil - 1, ..outer };
            self.add_draw(Program::Open { is_at_hand }, before, opening, instance..instance + 1);
            self.add_covering(Program::Deepen, outer);
        }
        let own = &request.scene.own;
        let all = [&space.batches, if opening.is_some() { &space.reflected } else { own }];
        // The viewer's own things are drawn as the first pass has them, which gives the same depths.
        let reaching =
            opening.filter(|(it, _)| it.shows_own).map(|_| from_outside(self.passes[0].state));
        self.add_layers(&Layer::OPAQUE, state, &all, Some(&camera));
        reaching.into_iter().for_each(|state| self.add_layers(&Layer::OPAQUE, state, &[own], None));
        if opening.is_some() || !request.see_through {
            self.add_covering(Program::Sky, state);
        }
        let middle = self.draws.len();
        self.add_layers(&Layer::BLENDED, state, &all, Some(&camera));
        reaching
            .into_iter()
            .for_each(|state| self.add_layers(&Layer::BLENDED, state, &[own], None));
        if let Some((&Stencil { ref opening, is_at_hand, .. }, outer)) = opening {
            let outer = from_outside(self.passes[outer].state);
            self.add_draw(Program::Close { is_at_hand }, outer, opening, instance..instance + 1);
        }
        let draws = [first..middle, middle..self.draws.len()];
        Some(Planned { index, within: opening.map(|(_, outer)| outer), camera, state, draws })
    }

    fn add_view(&mut self, view: View, space: Option<usize>) -> State {
        self.views.push(view);
        State { view: self.views.len() - 1, space, stencil: 0, area: Area::WHOLE, joints_at: 0 }
    }

    fn add_layers(
        &mut self,
        layers: &[Layer],
        state: State,
        batches: &[&Batches],
        camera: Option<&Camera>,
    ) {
        let mirrored = camera.is_some_and(|camera| camera.mirrored);
        for &layer in layers {
            for batch in batches
                .iter()
                .flat_map(|it| it.iter())
                .filter(|it| Layer::of(&it.model.material) == Some(layer))
            {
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
        let clusters = batch.clusters.iter();
        let clusters =
            clusters.filter(|it| sees(&Bounds::of_box(it.data().bounds, &Affine3A::IDENTITY)));
        let clusters = clusters.map(|it| (Some(it.id()), 0..it.data().instances.len() as u32));
        for (cluster, instances) in
            clusters.chain([(None, instances)]).filter(|(_, it)| !it.is_empty())
        {
            let draw = self.add_draw(program, state, mesh, instances);
            draw.cluster = cluster;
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
        self.draws.push(Draw {
            program,
            state,
            mesh,
            texture: None,
            finish: None,
            cluster: None,
            instances,
        });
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
            cluster: None,
            instances: 0..1,
        });
    }
}
