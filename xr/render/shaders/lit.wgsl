// Matt surfaces. Light is worked out at the vertices, so a pixel pays only for its shadow,
// and for lamps if there are any.

struct LitVertex {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) clip: array<f32, 1>,
    @location(0) shade: vec3f,
    @location(1) sun: vec3f,
    @location(2) in_fixed: vec3f,
    @location(3) in_moving: vec3f,
    @location(4) at: vec3f,
}

struct TexturedVertex {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) clip: array<f32, 1>,
    @location(0) shade: vec3f,
    @location(1) sun: vec3f,
    @location(2) in_fixed: vec3f,
    @location(3) in_moving: vec3f,
    @location(4) uv: vec2f,
    @location(5) added: vec3f,
    @location(6) at: vec3f,
}

struct Lighting {
    at: vec3f,
    in_fixed: vec3f,
    in_moving: vec3f,
    shade: vec3f,
    sun: vec3f,
    // Glow and haze, which no texture tints.
    added: vec3f,
}

fn wind(at: vec3f) -> vec3f {
    let phase = at.x * 0.21 + at.z * 0.13;
    let gust = sin(view.time * 0.9 + phase);
    let flutter = sin(view.time * 2.3 + phase * 5.0 + at.y);
    return vec3f(0.7 * gust + 0.2 * flutter, 0.2 * flutter, 0.35 * gust - 0.2 * flutter);
}

// The sky is brighter on the sun's side, which keeps facets apart in the shade.
fn ambient(normal: vec3f) -> vec3f {
    return mix(view.from_below, view.from_above, normal.y * 0.5 + 0.5)
        + view.sun * 0.07 * (dot(normal, view.toward_sun) + 1.0);
}

// A lamp's pool is smaller than a facet, so it is worked out for each pixel. The normal and the
// surface's colour are found again here, to spare every vertex six more numbers.
fn with_lamps(shade: vec3f, at: vec3f) -> vec3f {
    if view.lamp_count == 0u {
        return shade;
    }
    let across = normalize(cross(dpdx(at), dpdy(at)));
    let normal = across * sign(dot(across, view.eye[0].xyz - at));
    return shade + shade / max(ambient(normal), vec3f(0.01)) * lamplight(at, normal);
}

fn light(in: Input, eye: u32) -> Lighting {
    let still = place(in);
    let at = still + wind(still) * in.inset_and_sway.w * view.max_sway_m;
    // A bevel keeps its angle at any scale, so its normal only turns.
    let scale = scale_of(in);
    let unscale = select(scale * scale, scale, in.glow_and_rounding.w > 0.0);
    let normal = normalize(to_space(in, vec4f(in.normal / unscale, 0.0)));

    let hidden = haze(distance(at, view.eye[eye].xyz));
    let albedo = color_of(in).rgb * (1.0 - hidden);
    let facing = dot(normal, view.toward_sun);
    let added = mix(in.glow_and_rounding.rgb, view.horizon, hidden);
    let sun = albedo * view.sun * max(facing, 0.0);
    // The maps hold things unmoved by the wind, so a leaf that swayed would enter its own shadow.
    let in_fixed = in_fixed_map(still, normal);
    return Lighting(at, in_fixed, in_moving_map(still, normal), albedo * ambient(normal), sun, added);
}

@vertex
fn lit_vertex(in: Input, @builtin(view_index) eye: u32) -> LitVertex {
    let l = light(in, eye);
    return LitVertex(
        view.clip_from_space[eye] * vec4f(l.at, 1.0),
        clip_distance(l.at, eye),
        l.shade + l.added,
        l.sun,
        l.in_fixed,
        l.in_moving,
        l.at,
    );
}

@fragment
fn lit_fragment(
    @location(0) shade: vec3f,
    @location(1) sun: vec3f,
    @location(2) in_fixed: vec3f,
    @location(3) in_moving: vec3f,
    @location(4) at: vec3f,
) -> @location(0) vec4f {
    return vec4f(with_lamps(shade, at) + sun * sunlit(in_fixed, in_moving), 1.0);
}

@vertex
fn textured_vertex(in: Input, @builtin(view_index) eye: u32) -> TexturedVertex {
    let l = light(in, eye);
    return TexturedVertex(
        view.clip_from_space[eye] * vec4f(l.at, 1.0),
        clip_distance(l.at, eye),
        l.shade,
        l.sun,
        l.in_fixed,
        l.in_moving,
        uv_of(in),
        l.added,
        l.at,
    );
}

@fragment
fn textured_fragment(
    @location(0) shade: vec3f,
    @location(1) sun: vec3f,
    @location(2) in_fixed: vec3f,
    @location(3) in_moving: vec3f,
    @location(4) uv: vec2f,
    @location(5) added: vec3f,
    @location(6) at: vec3f,
) -> @location(0) vec4f {
    let tint = textureSample(picture, picture_sampler, uv).rgb;
    return vec4f(tint * (with_lamps(shade, at) + sun * sunlit(in_fixed, in_moving)) + added, 1.0);
}

struct GridVertex {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) clip: array<f32, 1>,
    @location(0) at: vec3f,
    @location(1) color: vec3f,
}

@vertex
fn grid_vertex(in: Input, @builtin(view_index) eye: u32) -> GridVertex {
    let at = place(in);
    let position = view.clip_from_space[eye] * vec4f(at, 1.0);
    return GridVertex(position, clip_distance(at, eye), at, color_of(in).rgb);
}

// Lines fade out before they are too close together to draw.
fn grid_lines(at: vec2f, width: f32) -> f32 {
    let pixel = fwidth(at);
    let from_line = abs(fract(at + 0.5) - 0.5);
    let lines = saturate((width - from_line) / pixel + 0.5) * saturate(1.0 - pixel * 5.0);
    return max(lines.x, lines.y);
}

@fragment
fn grid_fragment(
    @location(0) at: vec3f,
    @location(1) color: vec3f,
    @builtin(view_index) eye: u32,
) -> @location(0) vec4f {
    let up = vec3f(0.0, 1.0, 0.0);
    let ink = max(grid_lines(at.xz, 0.006) * 0.18, grid_lines(at.xz / 5.0, 0.002) * 0.3);
    let sun = view.sun * max(view.toward_sun.y, 0.0);
    let daylight = view.from_above + sun * sunlit(in_fixed_map(at, up), in_moving_map(at, up));
    let light = daylight + lamplight(at, up);
    let hidden = haze(distance(at, view.eye[eye].xyz));
    return vec4f(mix(color * (1.0 - ink) * light, view.horizon, hidden), 1.0);
}

