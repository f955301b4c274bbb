// Faceted water that clears over the shallows and breaks on the shore.

struct SeaVertex {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) clip: array<f32, 1>,
    @location(0) at: vec3f,
    // The depth now, the surf's phase and the haze.
    @location(1) water: vec3f,
    @location(2) color: vec3f,
}

fn swell(at: vec2f) -> f32 {
    return 0.5 * sin(dot(at, vec2f(0.61, 0.37)) + view.time * 1.1)
        + 0.3 * sin(dot(at, vec2f(-0.53, 1.13)) + view.time * 1.5)
        + 0.2 * sin(dot(at, vec2f(1.71, -0.83)) + view.time * 1.9);
}

@vertex
fn sea_vertex(in: Input, @builtin(view_index) eye: u32) -> SeaVertex {
    var at = place(in);
    let depth = in.uv.x;
    let along = sin(at.x * 0.19) + sin(at.z * 0.23 + 1.0);
    let wash = 0.05 * sin(view.time * 0.8 + along);
    let chop = swell(at.xz);
    let rise = wash + chop * mix(0.015, 0.17, saturate(depth / 2.0));
    at.y += rise;

    let surf = depth * 2.6 + along * 0.3 + chop * 0.11;
    let water = vec3f(depth + rise, surf, haze(distance(at, view.eye[eye].xyz)));
    let position = view.clip_from_space[eye] * vec4f(at, 1.0);
    return SeaVertex(position, clip_distance(at, eye), at, water, color_of(in).rgb);
}

@fragment
fn sea_fragment(
    @location(0) at: vec3f,
    @location(1) water: vec3f,
    @location(2) color: vec3f,
    @builtin(view_index) eye: u32,
) -> @location(0) vec4f {
    let depth = water.x;
    let facet = normalize(cross(dpdx(at), dpdy(at)));
    // The slopes are exaggerated, so that waves too low to swamp anything still show.
    let normal = normalize(facet * vec3f(2.2, 1.0, 2.2) * sign(facet.y));
    let toward_eye = normalize(view.eye[eye].xyz - at);

    let lit = tap(fixed_shadows, (view.fixed_from_space * vec4f(at, 1.0)).xyz);
    let light = view.from_above + view.sun * max(dot(normal, view.toward_sun), 0.0) * lit;
    let grazing = 1.0 - saturate(dot(normal, toward_eye));
    let mirror = grazing * grazing * grazing * grazing;
    let glint = saturate((dot(reflect(-toward_eye, normal), view.toward_sun) - 0.96) * 25.0);
    let body = mix(color * light, mix(view.zenith, view.horizon, vec3f(0.2, 0.45, 0.4)), mirror * 0.4)
        + view.sun * glint * glint * lit * 0.3;

    // Lines of foam widen as they run ashore, where they join the rim.
    let blur = fwidth(water.xy) + 0.004;
    let from_line = abs(fract(water.y + view.time * (0.8 / 6.28318531)) - 0.5);
    let width = 0.13 * (1.0 - depth / 0.85);
    let line = saturate((width - from_line) / blur.y) * 0.75;
    let foam = max(line, saturate((0.06 - depth) / blur.x));

    let opacity = max(saturate(0.38 + depth * (0.4 + grazing * 0.6)), foam * 0.92);
    return vec4f(mix(mix(body, light * 0.7 + 0.25, foam), view.horizon, water.z), opacity);
}

