// Imported surfaces: glTF's metallic-roughness model, lit for each pixel by the sun and the sky.
// `Finish` matches the struct in src/uniform.rs.

struct Finish {
    color: vec4f,
    emission: vec3f,
    cutoff: f32,
    metal: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    // Two rows for each map, which carry a vertex's coordinates into it.
    rows: array<vec4f, 10>,
    // A bit for each map that there is, and then those below.
    flags: u32,
}

const UNLIT = 32u;
const TWO_SIDED = 64u;

@group(0) @binding(1) var<storage, read> joint_rows: array<vec4f>;
@group(3) @binding(0) var<uniform> finish: Finish;
@group(3) @binding(1) var color_map: texture_2d<f32>;
@group(3) @binding(2) var color_sampler: sampler;
@group(3) @binding(3) var metal_map: texture_2d<f32>;
@group(3) @binding(4) var metal_sampler: sampler;
@group(3) @binding(5) var normal_map: texture_2d<f32>;
@group(3) @binding(6) var normal_sampler: sampler;
@group(3) @binding(7) var occlusion_map: texture_2d<f32>;
@group(3) @binding(8) var occlusion_sampler: sampler;
@group(3) @binding(9) var emission_map: texture_2d<f32>;
@group(3) @binding(10) var emission_sampler: sampler;

struct Binding {
    @location(11) joints: vec4u,
    @location(12) weights: vec4f,
}

// The vertex as its joints have moved it. An instance's rounding is its first joint here, and is
// negative for a rigid mesh.
fn posed(in: Input, binding: Binding) -> Input {
    if in.glow_and_rounding.w < 0.0 {
        return in;
    }
    var x = vec4f();
    var y = vec4f();
    var z = vec4f();
    let last = arrayLength(&joint_rows) - 3u;
    for (var i = 0; i < 4; i++) {
        let row = min((u32(in.glow_and_rounding.w) + binding.joints[i]) * 3u, last);
        x += joint_rows[row] * binding.weights[i];
        y += joint_rows[row + 1u] * binding.weights[i];
        z += joint_rows[row + 2u] * binding.weights[i];
    }
    var out = in;
    let at = vec4f(in.position, 1.0);
    out.position = vec3f(dot(x, at), dot(y, at), dot(z, at));
    out.normal = vec3f(dot(x.xyz, in.normal), dot(y.xyz, in.normal), dot(z.xyz, in.normal));
    return out;
}

@vertex
fn silhouette_vertex(in: Input, binding: Binding) -> @builtin(position) vec4f {
    let at = to_space(in, vec4f(posed(in, binding).position, 1.0));
    return view.clip_from_space[0] * vec4f(at, 1.0);
}

struct FinishVertex {
    @builtin(position) position: vec4f,
    @builtin(clip_distances) clip: array<f32, 2>,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    // The instance's glow, and how far from its section this is, plus 1. Uncut, that is 0.
    @location(4) glow_and_cut: vec4f,
    @location(5) in_fixed: vec3f,
}

struct FinishPixel {
    @builtin(front_facing) is_anticlockwise: bool,
    @location(0) from_eye: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) glow_and_cut: vec4f,
    @location(5) in_fixed: vec3f,
}

// An instance's region is its section plane here.
@vertex
fn finish_vertex(rest: Input, binding: Binding, @builtin(view_index) eye: u32) -> FinishVertex {
    let in = posed(rest, binding);
    let at = to_space(in, vec4f(in.position, 1.0));
    let squares = (in.row_x * in.row_x + in.row_y * in.row_y + in.row_z * in.row_z).xyz;
    let normal = unit(to_space(in, vec4f(in.normal * (squares.x / squares), 0.0)));
    let kept = dot(in.region, vec4f(at, 1.0));
    return FinishVertex(
        view.clip_from_space[eye] * vec4f(at, 1.0),
        array(clip_distance(at, eye)[0], kept),
        at - view.eye[eye].xyz,
        normal,
        in.uv,
        color_of(in) * finish.color,
        vec4f(in.glow_and_rounding.rgb, select(0.0, 1.0 + kept, any(in.region.xyz != vec3f()))),
        in_fixed_map(at, view.toward_sun),
    );
}

// Zero stays zero.
fn unit(v: vec3f) -> vec3f {
    return v * inverseSqrt(max(dot(v, v), 1e-36));
}

fn has(flag: u32) -> bool {
    return (finish.flags & flag) != 0u;
}

fn in_map(map: u32, uv: vec2f) -> vec2f {
    let at = vec3f(uv, 1.0);
    return vec2f(dot(finish.rows[2u * map].xyz, at), dot(finish.rows[2u * map + 1u].xyz, at));
}

fn is_front(in: FinishPixel) -> bool {
    return in.is_anticlockwise != (view.mirrored != 0u);
}

// The normal on the side that is seen.
fn bumped_normal(in: FinishPixel) -> vec3f {
    let across = dpdx(in.from_eye);
    let down = dpdy(in.from_eye);
    let either_way = unit(cross(unit(across), unit(down)));
    let facet = faceForward(either_way, in.from_eye, either_way);
    let smoothed = unit(in.normal) * select(-1.0, 1.0, is_front(in));
    let normal = select(facet, smoothed, dot(in.normal, in.normal) > 1e-4);
    if !has(4u) {
        return normal;
    }
    // The ways in which the texture runs along the surface. Its second coordinate runs down it.
    let uv = in_map(2u, in.uv);
    let uv_across = dpdx(uv);
    let uv_down = dpdy(uv);
    let handed = sign(uv_across.x * uv_down.y - uv_across.y * uv_down.x);
    let right = (across * uv_down.y - down * uv_across.y) * handed;
    let up = (across * uv_down.x - down * uv_across.x) * handed;
    let bump = textureSample(normal_map, normal_sampler, uv).xyz * 2.0 - 1.0;
    let slope = unit(right - normal * dot(right, normal)) * bump.x
        + unit(up - normal * dot(up, normal)) * bump.y;
    return unit(slope * finish.normal_scale + normal * bump.z);
}

fn skylight(direction: vec3f) -> vec3f {
    let facing = dot(direction, view.toward_sun);
    return mix(view.from_below, view.from_above, direction.y * 0.5 + 0.5)
        + view.sun * 0.07 * (facing + 1.0);
}

// What a surface mirrors: sky above and ground below, more blurred the rougher it is.
fn surroundings(direction: vec3f, roughness: f32) -> vec3f {
    let sky = mix(view.horizon, view.zenith, saturate(direction.y) * 0.7);
    let sharp = mix(view.from_below, sky, saturate(direction.y / (0.02 + roughness) + 0.5));
    return mix(sharp, skylight(direction), roughness);
}

fn shade(in: FinishPixel, albedo: vec3f) -> vec3f {
    var metal = finish.metal;
    var roughness = finish.roughness;
    if has(2u) {
        let texel = textureSample(metal_map, metal_sampler, in_map(1u, in.uv));
        metal *= texel.b;
        roughness *= texel.g;
    }
    var open = 1.0;
    if has(8u) {
        let texel = textureSample(occlusion_map, occlusion_sampler, in_map(3u, in.uv));
        open = mix(1.0, texel.r, finish.occlusion_strength);
    }
    var emission = finish.emission;
    if has(16u) {
        emission *= textureSample(emission_map, emission_sampler, in_map(4u, in.uv)).rgb;
    }
    let normal = bumped_normal(in);
    let to_eye = -unit(in.from_eye);
    let halfway = unit(to_eye + view.toward_sun);
    let to_sun = saturate(dot(normal, view.toward_sun));
    let squarely = saturate(dot(normal, to_eye));

    // GGX, with a height-correlated visibility term and Schlick's Fresnel term.
    let alpha = max(roughness * roughness, 0.01);
    let off_peak = dot(normal, halfway) * dot(normal, halfway) * (alpha * alpha - 1.0) + 1.0;
    let visible = 0.5 / max(mix(2.0 * to_sun * squarely, to_sun + squarely, alpha), 1e-3);
    let head_on = mix(vec3f(0.04), albedo, metal);
    let fresnel = mix(head_on, vec3f(1.0), pow(saturate(1.0 - dot(to_eye, halfway)), 5.0));
    let glint = fresnel * visible * alpha * alpha / (off_peak * off_peak);

    let diffuse = albedo * (1.0 - metal) * 0.96;
    // A rough metal scatters again what one bounce would lose.
    let scattered = albedo * metal * alpha * 0.6;
    let sun = view.sun * to_sun * unshadowed(fixed_shadows, in.in_fixed);
    let grazing = mix(head_on, max(head_on, vec3f(1.0 - roughness)), pow(1.0 - squarely, 5.0));
    let mirrored = grazing * surroundings(reflect(-to_eye, normal), roughness);
    // Nothing indoors casts a shadow, so a doorway shows only by the far wall's being dimmer.
    // Each side of a box gets a tone of its own too, wherever the sun is.
    let tone = 0.95 + 0.1 * normal.y - 0.2 * abs(normal.x);
    let nearness = tone * (0.7 + 0.42 * exp(-length(in.from_eye) / 5.0));
    let ambient = (diffuse * skylight(normal) + mirrored) * open;
    // Half the gap between the eyes is too little to see in a lamp's pool.
    let lamps = albedo * lamplight(in.from_eye + (view.eye[0].xyz + view.eye[1].xyz) / 2.0, normal);
    return ((diffuse + scattered + glint) * sun + ambient) * nearness + lamps + emission;
}

fn finished(in: FinishPixel) -> vec4f {
    var color = in.color;
    if has(1u) {
        // Half a level sharper keeps the text in a picture legible.
        let bias = select(0.0, -0.5, has(UNLIT));
        color *= textureSampleBias(color_map, color_sampler, in_map(0u, in.uv), bias);
    }
    var light = color.rgb;
    if !has(UNLIT) {
        light = mix(shade(in, color.rgb), view.horizon, haze(length(in.from_eye)));
    }
    // The inside of a solid that is cut open is flat and dark, so that it reads as the cut face.
    // A two-sided surface may be a sheet and no solid, so only a band along its cut is coloured.
    if in.glow_and_cut.w > 0.5 && !is_front(in) {
        let is_cut_face = !has(TWO_SIDED) || in.glow_and_cut.w < 1.05;
        light = select(light * 0.45, color.rgb * 0.08 + vec3f(0.3, 0.04, 0.02), is_cut_face);
    }
    return vec4f(light + in.glow_and_cut.rgb, color.a);
}

fn is_culled(in: FinishPixel) -> bool {
    return !is_front(in) && !has(TWO_SIDED) && in.glow_and_cut.w < 0.5;
}

@fragment
fn finish_fragment(in: FinishPixel) -> @location(0) vec4f {
    return vec4f(finished(in).rgb, 1.0);
}

@fragment
fn holed_fragment(in: FinishPixel) -> @location(0) vec4f {
    let color = finished(in);
    if color.a < finish.cutoff || is_culled(in) {
        discard;
    }
    return vec4f(color.rgb, 1.0);
}

@fragment
fn blended_fragment(in: FinishPixel) -> @location(0) vec4f {
    let color = finished(in);
    return vec4f(color.rgb, select(color.a, 0.0, is_culled(in)));
}
