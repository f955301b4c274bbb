// Unlit surfaces: text, rays, markers and the panels behind text.

struct UnlitVertex {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) clip: array<f32, 1>,
    @location(0) color: vec4f,
    @location(1) uv: vec2f,
}

@vertex
fn unlit_vertex(in: Input, @builtin(view_index) eye: u32) -> UnlitVertex {
    let at = place(in);
    let position = view.clip_from_space[eye] * vec4f(at, 1.0);
    return UnlitVertex(position, clip_distance(at, eye), color_of(in), uv_of(in));
}

@fragment
fn unlit_fragment(@location(0) color: vec4f, @location(1) uv: vec2f) -> @location(0) vec4f {
    // Half a level sharper than the default keeps small text legible.
    return color * textureSampleBias(picture, picture_sampler, uv, -0.5);
}

struct PanelVertex {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) clip: array<f32, 1>,
    @location(0) color: vec4f,
    @location(1) from_centre: vec2f,
    // Half the width and height, then the corners' radius.
    @location(2) shape: vec3f,
}

@vertex
fn panel_vertex(in: Input, @builtin(view_index) eye: u32) -> PanelVertex {
    let at = place(in);
    let size = scale_of(in).xy;
    return PanelVertex(
        view.clip_from_space[eye] * vec4f(at, 1.0),
        clip_distance(at, eye),
        color_of(in),
        in.position.xy * size,
        vec3f(size / 2.0, in.glow_and_rounding.w),
    );
}

@fragment
fn panel_fragment(
    @location(0) color: vec4f,
    @location(1) from_centre: vec2f,
    @location(2) shape: vec3f,
) -> @location(0) vec4f {
    let corner = abs(from_centre) - shape.xy + shape.z;
    let outside = length(max(corner, vec2f(0.0))) + min(max(corner.x, corner.y), 0.0) - shape.z;
    let pixel = length(fwidth(from_centre)) * 0.7;
    let cover = saturate(0.5 - outside / pixel);
    if cover <= 0.0 {
        discard;
    }
    return vec4f(color.rgb, color.a * cover);
}
