//! Scenes that take a picture. They need a Vulkan driver; lavapipe will do.

mod finishes;

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec3, Vec4};
use tulgey_render::{Error, Picture, Renderer, Stats};
use tulgey_scene::{
    Cluster, Color, Eye, Fov, Instance, Lamp, Material, Mesh, Model, Pass, Pose, Scene, Shadow,
    Stencil, Texels, Texture,
};

const SIDE: u32 = 64;
const RED: Color = Color::linear(1.0, 0.0, 0.0);
const GREEN: Color = Color::linear(0.0, 1.0, 0.0);
const BLUE: Color = Color::linear(0.0, 0.0, 1.0);

fn renderer() -> Renderer {
    Renderer::new().unwrap_or_else(|error| panic!("{error}"))
}

/// A quarter turn wide and high, so that a point at (x, y, −1) is x and y half-pictures off centre.
fn eye_at(x: f32) -> Eye {
    Eye { stage_from_eye: Pose::at(Vec3::X * x), fov: Fov::symmetric(FRAC_PI_2, 1.0) }
}

fn empty_scene() -> Scene {
    let mut scene = Scene::default();
    scene.space_mut(0);
    scene.passes.push(Pass::new(0, Pose::IDENTITY));
    scene
}

fn square(material: Material) -> Model {
    Model::new(Mesh::square(), material, Shadow::None)
}

fn place(at: [f32; 3], side: f32) -> Affine3A {
    Pose::at(at.into()).scaled(Vec3::splat(side))
}

fn add_square(scene: &mut Scene, space: usize, at: [f32; 3], side: f32, color: Color) {
    scene
        .space_mut(space)
        .batches
        .add(&square(Material::Lit), Instance::new(place(at, side), color));
}

fn shoot(renderer: &mut Renderer, scene: &Scene) -> Picture {
    renderer.picture(scene, &eye_at(0.0), [SIDE; 2]).unwrap()
}

fn pixel(picture: &Picture, x: u32, y: u32) -> [u8; 3] {
    let at = (y * picture.width + x) as usize * 4;
    picture.rgba[at..at + 3].try_into().unwrap()
}

/// The middle of what is lit in one channel of one eye's picture.
fn centroid(picture: &Picture, eye: u32, channel: usize) -> [f32; 2] {
    let all = (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| [x, y]));
    let lit: Vec<_> =
        all.filter(|[x, y]| pixel(picture, eye * SIDE + x, *y)[channel] > 180).collect();
    assert!(!lit.is_empty(), "nothing is lit in channel {channel} of eye {eye}");
    [0, 1].map(|axis| lit.iter().map(|p| p[axis] as f32 + 0.5).sum::<f32>() / lit.len() as f32)
}

#[track_caller]
fn assert_near(found: [f32; 2], expected: [f32; 2]) {
    assert!((0..2).all(|i| (found[i] - expected[i]).abs() < 0.6), "{found:?} isn't {expected:?}");
}

#[test]
fn linear_half_is_encoded_once() {
    let mut scene = empty_scene();
    add_square(&mut scene, 0, [0.0, 0.0, -1.0], 1.0, Color::linear(0.5, 0.5, 0.5));
    let picture = shoot(&mut renderer(), &scene);
    assert!(pixel(&picture, 32, 32).iter().all(|value| (187..=188).contains(value)));
    assert_eq!(pixel(&picture, 2, 2), [0; 3]);
    assert!(picture.rgba.chunks(4).all(|pixel| pixel[3] == 255));
}

#[test]
fn an_edge_through_a_pixel_is_smoothed() {
    let mut scene = empty_scene();
    add_square(&mut scene, 0, [-0.5 + 1.0 / 64.0, 0.0, -1.0], 1.0, Color::WHITE);
    let picture = shoot(&mut renderer(), &scene);
    let [inside, edge, outside] = [31, 32, 33].map(|x| pixel(&picture, x, 32)[0]);
    assert_eq!((inside, outside), (255, 0));
    assert!((120..=190).contains(&edge), "two of four samples gave {edge}");
}

#[test]
fn an_asymmetric_view_moves_the_axis_off_centre() {
    let mut scene = empty_scene();
    add_square(&mut scene, 0, [0.0, 0.0, -1.0], 0.25, RED);
    let [narrow, wide] = [0.5f32, 1.5].map(f32::atan);
    let eyes = [
        Eye { fov: Fov { left: -wide, right: narrow, up: narrow, down: -wide }, ..eye_at(0.0) },
        Eye { fov: Fov { left: -narrow, right: wide, up: wide, down: -narrow }, ..eye_at(0.0) },
    ];
    let picture = renderer().stereo_picture(&scene, &eyes, [SIDE; 2]).unwrap();
    assert_near(centroid(&picture, 0, 0), [48.0, 16.0]);
    assert_near(centroid(&picture, 1, 0), [16.0, 48.0]);
}

#[test]
fn near_things_have_more_parallax_than_far_ones() {
    let mut scene = empty_scene();
    add_square(&mut scene, 0, [0.0, 0.25, -0.5], 0.125, RED);
    add_square(&mut scene, 0, [0.0, -50.0, -100.0], 25.0, GREEN);
    let eyes = [eye_at(-0.0625), eye_at(0.0625)];
    let picture = renderer().stereo_picture(&scene, &eyes, [SIDE; 2]).unwrap();
    assert_near(centroid(&picture, 0, 0), [36.0, 16.0]);
    assert_near(centroid(&picture, 1, 0), [28.0, 16.0]);
    assert_near(centroid(&picture, 0, 1), [32.0, 48.0]);
    assert_near(centroid(&picture, 1, 1), [32.0, 48.0]);
}

#[test]
fn copies_share_a_draw_and_those_out_of_sight_are_culled() {
    let (mut scene, model) = (empty_scene(), square(Material::Lit));
    for index in 0..5000 {
        let x = index as f32 / 5000.0 - 0.5;
        for at in [[x, 0.0, -1.0], [x, 0.0, 3.0], [x + 9.0, 0.0, -1.0], [f32::NAN; 3]] {
            scene.spaces[0].batches.add(&model, Instance::new(place(at, 0.1), RED));
        }
    }
    let picture = shoot(&mut renderer(), &scene);
    // The sky is one more draw of one triangle.
    assert_eq!(picture.stats, Stats { draws: 2, triangles: 10_001 });
    assert_near(centroid(&picture, 0, 0), [32.0, 32.0]);
}

#[test]
fn what_only_one_eye_sees_is_kept() {
    let mut scene = empty_scene();
    add_square(&mut scene, 0, [5.0, 0.0, -1.0], 0.5, RED);
    let picture =
        renderer().stereo_picture(&scene, &[eye_at(0.0), eye_at(5.0)], [SIDE; 2]).unwrap();
    assert_near(centroid(&picture, 1, 0), [32.0, 32.0]);
}

#[test]
fn both_kinds_of_shadow_fall_away_from_the_sun_and_follow_their_caster() {
    let mut renderer = renderer();
    for shadow in [Shadow::Fixed, Shadow::Moving] {
        let caster = Model { shadow, ..square(Material::Lit) };
        for (y, shaded_row, sunny_row) in [(1.0, 24, 40), (-1.0, 40, 24)] {
            let mut scene = empty_scene();
            add_square(&mut scene, 0, [0.0, 0.0, -4.0], 10.0, Color::WHITE);
            let space = &mut scene.spaces[0];
            space.batches.add(&caster, Instance::new(place([2.0, y, -2.0], 1.0), RED));
            space.light.toward_sun = Vec3::new(1.0, 0.0, 1.0);
            space.light.sun = Color::WHITE;
            (space.light.from_above, space.light.from_below) = (Color::BLACK, Color::BLACK);
            let picture = shoot(&mut renderer, &scene);
            assert!(pixel(&picture, 32, shaded_row)[1] < 110, "{shadow:?} cast nothing");
            assert!(pixel(&picture, 32, sunny_row)[1] > 220, "{shadow:?} stayed behind");
        }
    }
}

#[test]
fn fixed_shadows_are_drawn_only_once() {
    let (mut scene, mut renderer) = (empty_scene(), renderer());
    let model = Model { shadow: Shadow::Fixed, ..square(Material::Lit) };
    scene.spaces[0].batches.add(&model, Instance::new(place([0.0, 0.0, -1.0], 1.0), RED));
    assert_eq!([(); 2].map(|()| shoot(&mut renderer, &scene).stats.draws), [3, 2]);
}

#[test]
fn a_clip_plane_cuts_through_a_triangle() {
    let mut scene = empty_scene();
    add_square(&mut scene, 0, [0.0, 0.0, -1.0], 1.0, RED);
    scene.passes[0].clip = Some(Vec4::X);
    assert_near(centroid(&shoot(&mut renderer(), &scene), 0, 0), [40.0, 32.0]);
}

fn opening(within: usize, at: [f32; 3], side: f32) -> Option<Stencil> {
    let (opening, space_from_opening) = (Mesh::square(), place(at, side));
    Some(Stencil { within, opening, space_from_opening, is_at_hand: false, shows_own: false })
}

#[test]
fn openings_nest_and_are_hidden_by_what_is_in_front() {
    let mut scene = empty_scene();
    add_square(&mut scene, 0, [0.0, 0.0, -3.0], 20.0, RED);
    add_square(&mut scene, 0, [0.5, 0.0, -1.0], 0.25, Color::WHITE);
    add_square(&mut scene, 1, [0.0, 0.0, -9.0], 50.0, GREEN);
    scene.space_mut(2).light.horizon = BLUE;
    scene.space_mut(2).light.zenith = BLUE;
    let hidden = Instance::new(place([0.0, 0.0, -2.5], 2.0), Color::BLACK);
    scene.spaces[0].batches.add(&square(Material::Unlit), hidden);
    for (space, stencil) in
        [(1, opening(0, [0.0, 0.0, -2.0], 2.0)), (2, opening(1, [0.0, 0.0, -4.0], 1.0))]
    {
        scene.passes.push(Pass { stencil, ..Pass::new(space, Pose::IDENTITY) });
    }
    let picture = shoot(&mut renderer(), &scene);
    let row = [8, 22, 32, 46].map(|x| pixel(&picture, x, 32));
    assert_eq!(row, [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255; 3]]);
}

#[test]
fn a_mirror_shows_the_front_of_what_is_behind_the_viewer() {
    let mut scene = empty_scene();
    let facing_mirror = Pose::new(Vec3::new(1.0, 0.0, 2.0), Quat::from_rotation_y(2.0 * FRAC_PI_2));
    let behind = Instance::new(facing_mirror.scaled(Vec3::ONE), GREEN);
    scene.spaces[0].batches.add(&square(Material::Lit), behind);
    scene.passes.push(Pass {
        space: 0,
        space_from_stage: Pose::at(Vec3::Z * -2.0).scaled(Vec3::new(1.0, 1.0, -1.0)),
        clip: Some(Vec4::new(0.0, 0.0, 1.0, 1.0)),
        stencil: opening(0, [0.0, 0.0, -1.0], 1.0),
    });
    assert_near(centroid(&shoot(&mut renderer(), &scene), 0, 1), [40.0, 32.0]);
}

#[test]
fn a_texture_is_upright_up_close_and_averaged_far_away() {
    let mut renderer = renderer();
    let mut shoot_rows = |material, is_white: fn(usize) -> bool, side| {
        let rows = (0..256).map(|row| if is_white(row) { [255; 4] } else { [0, 0, 0, 255] });
        let bytes = rows.flat_map(|texel| texel.repeat(256)).collect();
        let texture = Some(Texture::new([256; 2], Texels::Rgba, bytes));
        let mut scene = empty_scene();
        let instance = Instance::new(place([0.0, 0.0, -1.0], side), Color::WHITE);
        scene.spaces[0].batches.add(&Model { texture, ..square(material) }, instance);
        shoot(&mut renderer, &scene)
    };
    for material in [Material::Lit, Material::Unlit] {
        let halves = shoot_rows(material.clone(), |row| row < 128, 1.0);
        assert_near(centroid(&halves, 0, 0), [32.0, 24.0]);
        let grey = pixel(&shoot_rows(material, |row| row % 4 == 0, 0.25), 32, 32)[0];
        assert!((125..=145).contains(&grey), "a quarter of white came out as {grey}");
    }
}

#[test]
fn a_mesh_is_freed_once_nothing_holds_it() {
    let (mut scene, mut renderer) = (empty_scene(), renderer());
    add_square(&mut scene, 0, [0.0, 0.0, -1.0], 1.0, RED);
    shoot(&mut renderer, &scene);
    assert_eq!(renderer.resident_assets(), 1);
    // A scene keeps a model through one frame without it.
    scene.clear();
    scene.clear();
    shoot(&mut renderer, &scene);
    assert_eq!(renderer.resident_assets(), 0);
}

#[test]
fn a_picture_may_have_any_size_up_to_the_limit() {
    let (scene, mut renderer) = (empty_scene(), renderer());
    for size in [[0, 10], [10, Picture::MAX_SIDE + 1]] {
        assert!(matches!(
            renderer.picture(&scene, &eye_at(0.0), size),
            Err(Error::PictureSize(..))
        ));
    }
    let picture =
        renderer.stereo_picture(&scene, &[eye_at(0.0); 2], [Picture::MAX_SIDE, 3]).unwrap();
    assert_eq!((picture.width, picture.height), (2 * Picture::MAX_SIDE, 3));
    assert_eq!(picture.rgba.len(), 2 * Picture::MAX_SIDE as usize * 3 * 4);
}

#[test]
fn a_see_through_scene_has_no_sky_and_premultiplied_alpha() {
    let mut scene = empty_scene();
    scene.see_through = true;
    for space in [0, 1] {
        let light = &mut scene.space_mut(space).light;
        (light.zenith, light.horizon) = (BLUE, BLUE);
    }
    add_square(&mut scene, 0, [-0.5, 0.5, -1.0], 0.5, RED);
    let glass = Color { a: 0.5, ..GREEN };
    for at in [[0.5, 0.5, -1.0], [-0.25, 0.25, -0.5]] {
        let pane = Instance::new(place(at, 0.1), glass);
        scene.spaces[0].batches.add(&square(Material::Unlit), pane);
    }
    let space_from_opening = place([0.5, -0.5, -1.0], 0.5);
    let stencil = Some(Stencil {
        is_at_hand: false,
        shows_own: false,
        within: 0,
        opening: Mesh::square(),
        space_from_opening,
    });
    scene.passes.push(Pass { stencil, ..Pass::new(1, Pose::IDENTITY) });

    let picture = shoot(&mut renderer(), &scene);
    for (what, [x, y], expected) in [
        ("nothing", [16, 48], [0, 0, 0, 0]),
        ("a solid thing", [10, 10], [255, 0, 0, 255]),
        ("glass over nothing", [48, 16], [0, 188, 0, 128]),
        ("glass over a solid thing", [16, 16], [188, 188, 0, 255]),
        ("the sky through an opening", [48, 48], [0, 0, 255, 255]),
    ] {
        let found = &picture.rgba[(y * SIDE as usize + x) * 4..][..4];
        let is_near = found.iter().zip(expected).all(|(found, each)| found.abs_diff(each) <= 1);
        assert!(is_near, "{what} is {found:?}");
    }
}

#[test]
fn a_lamp_makes_a_pool_that_is_smaller_than_a_facet() {
    let mut scene = empty_scene();
    add_square(&mut scene, 0, [0.0, 0.0, -1.0], 2.0, Color::WHITE);
    let (space, shade) = (scene.space_mut(0), Color::WHITE.times(0.05));
    (space.light.from_above, space.light.from_below) = (shade, shade);
    space.lamps.push(Lamp { at: Vec3::new(0.5, 0.0, -0.9), color: RED, range_m: 0.8 });
    let picture = shoot(&mut renderer(), &scene);
    assert_near(centroid(&picture, 0, 0), [48.0, 32.0]);
    assert_eq!(pixel(&picture, 4, 32), [pixel(&picture, 48, 32)[1]; 3]);
}

#[test]
fn a_cluster_is_one_draw_that_is_culled_whole_and_gives_way_to_an_instance_in_its_place() {
    let (mut renderer, mut scene, model) = (renderer(), empty_scene(), square(Material::Lit));
    let batches = &mut scene.space_mut(0).batches;
    for z in [-1.0, 3.0] {
        let instances = [-0.5, 0.5].map(|x| Instance::new(place([x, 0.0, z], 0.5), RED));
        let bounds = [Vec3::new(-1.0, -1.0, z), Vec3::new(1.0, 1.0, z)];
        batches.add_cluster(&model, &Cluster::new(instances.into(), bounds));
    }
    batches.add(&model, Instance::new(place([0.5, 0.0, -1.0], 0.5), GREEN));
    let picture = shoot(&mut renderer, &scene);
    assert_eq!([16, 48].map(|x| pixel(&picture, x, 32)), [[255, 0, 0], [0, 255, 0]]);
    assert_eq!(picture.stats, Stats { draws: 3, triangles: 7 });
    assert!(renderer.take_gpu_time().is_some_and(|time| !time.is_zero()));
    assert_eq!(renderer.take_gpu_time(), None);
}
