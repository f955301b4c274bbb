// What every material shares. `View` and `Input` match the structs in src/uniform.rs.

enable clip_distances;

struct Lamp {
    at: vec3f,
    range_m: f32,
    color: vec3f,
}

struct View {
    clip_from_space: array<mat4x4f, 2>,
    // Turns (x, y, 1) on the picture into a direction in the space.
    ray_from_clip: array<mat4x4f, 2>,
    // The w is 1 for an eye that heeds the clip plane, and otherwise 0.
    eye: array<vec4f, 2>,
    fixed_from_space: mat4x4f,
    moving_from_space: mat4x4f,
    clip_plane: vec4f,
    toward_sun: vec3f,
    // Wraps at 200 pi, so every frequency has to be a multiple of 0.01.
    time: f32,
    sun: vec3f,
    soft_shadows: u32,
    from_above: vec3f,
    fixed_texel_m: f32,
    from_below: vec3f,
    moving_texel_m: f32,
    zenith: vec3f,
    max_sway_m: f32,
    horizon: vec3f,
    haze_per_m: f32,
    mirrored: u32,
    lamp_count: u32,
    lamps: array<Lamp, 4>,
}

@group(0) @binding(0) var<uniform> view: View;
@group(1) @binding(0) var fixed_shadows: texture_depth_2d;
@group(1) @binding(1) var moving_shadows: texture_depth_2d;
@group(1) @binding(2) var shadow_sampler: sampler_comparison;
@group(2) @binding(0) var picture: texture_2d<f32>;
@group(2) @binding(1) var picture_sampler: sampler;

struct Input {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) vertex_color: vec4f,
    @location(4) inset_and_sway: vec4f,
    @location(5) row_x: vec4f,
    @location(6) row_y: vec4f,
    @location(7) row_z: vec4f,
    @location(8) color: vec4f,
    @location(9) glow_and_rounding: vec4f,
    @location(10) region: vec4f,
}

fn scale_of(in: Input) -> vec3f {
    let squares = in.row_x * in.row_x + in.row_y * in.row_y + in.row_z * in.row_z;
    return sqrt(max(squares.xyz, vec3f(1e-12)));
}

fn to_space(in: Input, v: vec4f) -> vec3f {
    return vec3f(dot(in.row_x, v), dot(in.row_y, v), dot(in.row_z, v));
}

// The vertex in the space, with its bevel and before the wind moves it.
fn place(in: Input) -> vec3f {
    let inset = in.inset_and_sway.xyz * in.glow_and_rounding.w / scale_of(in);
    return to_space(in, vec4f(in.position + inset, 1.0));
}

fn color_of(in: Input) -> vec4f {
    // A cubic that is within 0.002 of the sRGB curve, and exact for black and white.
    let c = in.vertex_color.rgb;
    let decoded = c * (c * (c * 0.305306011 + 0.682171111) + 0.012522878);
    return vec4f(decoded, in.vertex_color.a) * in.color;
}

fn uv_of(in: Input) -> vec2f {
    return in.region.xy + in.uv * in.region.zw;
}

fn clip_distance(at: vec3f, eye: u32) -> array<f32, 1> {
    return array(mix(1.0, dot(view.clip_plane, vec4f(at, 1.0)), view.eye[eye].w));
}

// How much of a thing at this distance is hidden. Squaring keeps near things clear.
fn haze(distance_m: f32) -> f32 {
    let depth = distance_m * view.haze_per_m;
    return 1.0 - exp(-depth * depth);
}

// What a white surface gains from the lamps. A little reaches what faces away, as if it had bounced.
fn lamplight(at: vec3f, normal: vec3f) -> vec3f {
    var sum = vec3f();
    for (var index = 0u; index < view.lamp_count; index++) {
        let lamp = view.lamps[index];
        let distance_m = max(distance(lamp.at, at), 1e-3);
        let fade = saturate(1.0 - distance_m / lamp.range_m);
        let facing = saturate(dot(normal, lamp.at - at) / distance_m);
        sum += lamp.color * fade * fade * (0.1 + 0.9 * facing);
    }
    return sum;
}

fn tap(map: texture_depth_2d, at: vec3f) -> f32 {
    // Whatever lies beyond the map's far side is compared as if it were on it.
    return textureSampleCompareLevel(map, shadow_sampler, at.xy, min(at.z, 1.0));
}

fn unshadowed(map: texture_depth_2d, at: vec3f) -> f32 {
    if view.soft_shadows == 0u {
        return tap(map, at);
    }
    let texel = 1.0 / f32(textureDimensions(map).x);
    let a = vec3f(0.9, 0.35, 0.0) * texel;
    let b = vec3f(-0.35, 0.9, 0.0) * texel;
    return (tap(map, at + a) + tap(map, at - a) + tap(map, at + b) + tap(map, at - b)) / 4.0;
}

// Looking up a little way off the surface keeps it from shadowing itself.
fn in_fixed_map(at: vec3f, normal: vec3f) -> vec3f {
    return (view.fixed_from_space * vec4f(at + normal * view.fixed_texel_m * 1.5, 1.0)).xyz;
}

fn in_moving_map(at: vec3f, normal: vec3f) -> vec3f {
    return (view.moving_from_space * vec4f(at + normal * view.moving_texel_m * 1.2, 1.0)).xyz;
}

fn sunlit(in_fixed: vec3f, in_moving: vec3f) -> f32 {
    let off_centre = abs(in_moving.xy - 0.5);
    let fade = saturate((max(off_centre.x, off_centre.y) - 0.44) / 0.06);
    let moving = max(unshadowed(moving_shadows, in_moving), fade);
    return unshadowed(fixed_shadows, in_fixed) * moving;
}

