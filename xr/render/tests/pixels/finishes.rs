//! Imported surfaces.

use glam::{Affine2, Vec2};
use tulgey_scene::{Binding, Finish, FinishData, Map, Opacity, Wrap};

use super::*;

const MIDDLE: u32 = SIDE / 2;
const BLACK: [u8; 3] = [0; 3];

fn finished(data: FinishData) -> Model {
    square(Material::Finished(Finish::new(data)))
}

fn unlit(color: Color) -> FinishData {
    FinishData { color, is_unlit: true, ..FinishData::default() }
}

/// It fills the picture.
fn facing() -> Instance {
    Instance::new(place([0.0, 0.0, -1.0], 2.0), Color::WHITE)
}

fn scene_of(model: &Model, instance: Instance) -> Scene {
    let mut scene = empty_scene();
    scene.space_mut(0).batches.add(model, instance);
    scene
}

fn map(texels: Texels, row: &[[u8; 4]]) -> Map {
    let texture = Texture::new([row.len() as u32, 1], texels, row.concat());
    Map { is_blocky: true, ..Map::new(texture, Wrap::Repeat) }
}

#[test]
fn a_map_is_transformed_wrapped_and_cut_out() {
    let mut renderer = renderer();
    let mut row = |wrap, opacity| {
        let texture_from_uv = Affine2::from_scale(Vec2::new(2.0, 1.0));
        let stripes = map(Texels::Rgba, &[[255, 0, 0, 255], [0, 255, 0, 128]]);
        let color_map = Some(Map { wrap: [wrap; 2], texture_from_uv, ..stripes });
        let model = finished(FinishData { color_map, opacity, ..unlit(Color::WHITE) });
        let picture = shoot(&mut renderer, &scene_of(&model, facing()));
        [1, 3, 5, 7].map(|eighth| pixel(&picture, SIDE * eighth / 8, MIDDLE))
    };
    let (red, green) = ([255, 0, 0], [0, 255, 0]);
    assert_eq!(row(Wrap::Repeat, Opacity::Ignored), [red, green, red, green]);
    assert_eq!(row(Wrap::Mirror, Opacity::Ignored), [red, green, green, red]);
    assert_eq!(row(Wrap::Clamp, Opacity::Cutoff(0.6)), [red, BLACK, BLACK, BLACK]);
    assert!((186..=189).contains(&row(Wrap::Repeat, Opacity::Blended)[1][1]));
}

#[test]
fn a_normal_map_leans_toward_the_right_and_the_top_of_its_texture() {
    let mut renderer = renderer();
    let mut brightness = |texel: [u8; 4], toward_sun: Vec3| {
        let normal_map = Some(map(Texels::Linear, &[texel]));
        let mut scene =
            scene_of(&finished(FinishData { normal_map, ..Default::default() }), facing());
        let light = &mut scene.space_mut(0).light;
        (light.from_above, light.from_below) = (Color::BLACK, Color::BLACK);
        (light.sun, light.toward_sun) = (Color::WHITE, toward_sun);
        pixel(&shoot(&mut renderer, &scene), MIDDLE, MIDDLE)[0]
    };
    for (texel, way) in [([218, 128, 218, 255], Vec3::X), ([128, 218, 218, 255], Vec3::Y)] {
        let [toward, away] = [way, -way].map(|way| brightness(texel, way + Vec3::Z));
        assert!(toward > 240 && away < 90, "{way}: {toward} and {away}");
    }
}

#[test]
fn a_section_takes_one_side_away_and_shows_the_back_of_the_other() {
    let (mut renderer, model) = (renderer(), finished(unlit(GREEN)));
    let cut = |instance| Instance { kept: Vec4::X, ..instance };
    let mut halves = |instance| {
        let picture = shoot(&mut renderer, &scene_of(&model, instance));
        [1, 3].map(|quarter| pixel(&picture, SIDE * quarter / 4, MIDDLE))
    };
    assert_eq!(halves(cut(facing())), [BLACK, [0, 255, 0]]);
    let turned = facing().space_from_model * Affine3A::from_rotation_y(2.0 * FRAC_PI_2);
    let back = Instance { space_from_model: turned, ..facing() };
    assert_eq!(halves(back), [BLACK; 2]);
    let [gone, inside] = halves(cut(back));
    assert!(gone == BLACK && inside[0] > inside[1], "{inside:?}");
}

#[test]
fn joints_move_each_copy_of_a_mesh_by_their_weights() {
    let rigid = Mesh::square();
    let (vertices, indices) = (rigid.data().vertices.clone(), rigid.data().indices.clone());
    let bindings = vec![Binding { joints: [0, 1, 0, 0], weights: [51, 204, 0, 0] }; 4];
    let mesh = Mesh::jointed(vertices, bindings, indices, [Vec3::splat(-9.0), Vec3::splat(9.0)]);
    let model = Model { mesh, ..finished(unlit(Color::WHITE)) };
    let mut scene = empty_scene();
    let space = scene.space_mut(0);
    for (color, by) in [(RED, Vec3::X), (GREEN, Vec3::Y)] {
        let still = Instance::new(place([0.0, 0.0, -1.0], 0.25), color);
        space.batches.add(&model, Instance { first_joint: space.joints.len() as u32, ..still });
        space.joints.extend([Affine3A::IDENTITY, Affine3A::from_translation(by * 2.5)]);
    }
    let picture = shoot(&mut renderer(), &scene);
    assert_near(centroid(&picture, 0, 0), [48.0, 32.0]);
    assert_near(centroid(&picture, 0, 1), [32.0, 16.0]);
}

#[test]
fn what_is_coming_is_uploaded_over_several_frames_and_arrives_whole() {
    let halves = [[255, 0, 0, 255], [0, 0, 255, 255]].map(|texel| texel.repeat(512 * 1024));
    let texture = Texture::new([1024; 2], Texels::Rgba, halves.concat());
    let model = square(Material::Finished(Finish::picture(texture, Opacity::Ignored)));
    let (mut renderer, mut scene) = (renderer(), empty_scene());
    scene.coming.push(model.clone());
    let frames = (1..100).find(|_| {
        assert_eq!(shoot(&mut renderer, &scene).stats.draws, 1);
        model.is_uploaded()
    });
    assert!(frames.is_some_and(|frames| frames >= 4), "{frames:?}");
    let picture = shoot(&mut renderer, &scene_of(&model, facing()));
    assert_eq!([4, 60].map(|y| pixel(&picture, MIDDLE, y)), [[255, 0, 0], [0, 0, 255]]);
    drop(renderer);
    assert!(!model.is_uploaded());
}
