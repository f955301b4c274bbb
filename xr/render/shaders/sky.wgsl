// The sky, and the passes that write only depth or stencil.

struct SkyVertex {
    @builtin(position) position: vec4f,
    @location(0) ray: vec3f,
}

// One triangle covers the picture, infinitely far away.
fn covering(index: u32) -> vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

@vertex
fn sky_vertex(@builtin(vertex_index) index: u32, @builtin(view_index) eye: u32) -> SkyVertex {
    let position = covering(index);
    return SkyVertex(position, (view.ray_from_clip[eye] * vec4f(position.xy, 1.0, 0.0)).xyz);
}

@fragment
fn sky_fragment(@location(0) ray: vec3f) -> @location(0) vec4f {
    let direction = normalize(ray);
    let low = 1.0 - saturate(direction.y);
    let low2 = low * low;
    let low4 = low2 * low2;
    // Green reaches highest, so that the sky passes through cyan and not through grey.
    let sky = mix(view.zenith, view.horizon, vec3f(low4 * low4, low4, low4 * low4));
    let from_sun = 1.0 - dot(direction, view.toward_sun);
    let halo = 0.011 / (from_sun + 0.013) * saturate(direction.y * 5.0);
    let disc = saturate((0.0007 - from_sun) * 8000.0);
    // The halo adds least where the sky is already bright, or it would turn lilac.
    let glare = view.sun * (halo * (vec3f(1.25, 1.25, 0.9) - sky * vec3f(0.9, 0.6, 0.9)) + disc);
    return vec4f(sky + glare, 1.0);
}

@vertex
fn far_vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return covering(index);
}

struct OpeningVertex {
    // An opening is drawn twice, and has to cover the same samples both times.
    @builtin(position) @invariant position: vec4f,
    @builtin(clip_distances) clip: array<f32, 1>,
}

@vertex
fn opening_vertex(in: Input, @builtin(view_index) eye: u32) -> OpeningVertex {
    let at = place(in);
    return OpeningVertex(view.clip_from_space[eye] * vec4f(at, 1.0), clip_distance(at, eye));
}

// Every point is put just beyond the near plane, so that none is too near to be drawn.
@vertex
fn threshold_vertex(in: Input, @builtin(view_index) eye: u32) -> OpeningVertex {
    let position = view.clip_from_space[eye] * vec4f(place(in), 1.0);
    return OpeningVertex(vec4f(position.xy, position.w * 0.9999, position.w), array(1.0));
}

@vertex
fn shadow_vertex(in: Input) -> @builtin(position) vec4f {
    return view.clip_from_space[0] * vec4f(place(in), 1.0);
}

