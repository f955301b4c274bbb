//! Reads a primitive's triangles once, and puts them wherever its mesh is used.

use foldhash::HashMap;
use glam::{Affine3A, Mat3A, Vec3};
use tulgey_scene::{Binding, Color, Vertex};

use super::accessor::Accessor;
use super::animation::{Carrier, Placement};
use super::at;
use super::buffers::Buffers;
use super::draco::Unpacked;
use super::json::{Document, Primitive};
use crate::Error;
use crate::model::{STILL, Soup, Triangle, WHITE, blended, check_vertices, encoded};

const LIST: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// Triangles, and the most vertices that they use, from the JSON alone.
pub(super) fn count(document: &Document, primitive: &Primitive) -> Result<(u64, u64), Error> {
    let count = |index| at(&document.accessors, index, "accessor").map(|it| u64::from(it.count));
    let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok((0, 0)) };
    let corners = count(primitive.indices.unwrap_or(positions))?;
    let triangles = match primitive.mode.unwrap_or(LIST) {
        LIST => corners / 3,
        STRIP | FAN => corners.saturating_sub(2),
        _ => 0,
    };
    Ok((triangles, count(positions)?.min(3 * triangles)))
}

pub(super) struct Shape {
    vertices: Vec<Vertex>,
    /// Counted within a skin. There is one for each vertex, or none.
    bindings: Vec<Binding>,
    triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// The primitive has at least one triangle, and is within the limits.
    pub(super) fn read(
        document: &Document,
        primitive: &Primitive,
        uv_set: u32,
        buffers: &mut Buffers,
    ) -> Result<Self, Error> {
        let draco = primitive.extensions.draco.as_ref().map(|json| {
            let triangles = count(document, primitive)?.0;
            Ok::<_, Error>((json, Unpacked::new(&buffers.view(json.buffer_view)?, triangles)?))
        });
        let draco = draco.transpose()?;
        let mut attribute = |name: &str| {
            let index = *primitive.attributes.get(name)?;
            let packed = draco.as_ref().and_then(|it| Some((&it.1, *it.0.attributes.get(name)?)));
            Some(match packed {
                Some((mesh, id)) => {
                    at(&document.accessors, index, "accessor").and_then(|it| mesh.attribute(id, it))
                }
                None => Accessor::new(index, buffers),
            })
        };
        let positions = attribute("POSITION").ok_or(Error::NoTriangles)??;
        let normals = attribute("NORMAL").transpose()?;
        let uvs = attribute(&format!("TEXCOORD_{uv_set}")).transpose()?;
        let colors = attribute("COLOR_0").transpose()?;
        let skin = attribute("JOINTS_0").transpose()?.zip(attribute("WEIGHTS_0").transpose()?);

        let (mut indices, mode): (Vec<u32>, _) = match (&draco, primitive.indices) {
            (Some((_, mesh)), _) => (mesh.indices(), None),
            (None, None) => ((0..positions.count() as u32).collect(), primitive.mode),
            (None, Some(index)) => {
                (Accessor::new(index, buffers)?.whole_numbers().collect(), primitive.mode)
            }
        };
        if indices.iter().any(|&index| index as usize >= positions.count()) {
            return Err(Error::damaged("a triangle uses a vertex that isn't there"));
        }
        let used = used(&mut indices, positions.count());

        let vertex = |&index: &usize| {
            let color = colors.as_ref().map(|it| it.get(index, [1.0; 4]));
            Vertex {
                position: positions.get(index, [0.0; 3]),
                normal: normals.as_ref().map_or([0.0; 3], |it| it.get(index, [0.0; 3])),
                uv: uvs.as_ref().map_or([0.0; 2], |it| it.get(index, [0.0; 2])),
                color: color.map_or([255; 4], |[r, g, b, a]| encoded(Color { r, g, b, a })),
                ..WHITE
            }
        };
        let bindings = skin.iter().flat_map(|(joints, weights)| {
            used.iter().map(|&at| binding(joints.get(at, [0.0; 4]), weights.get(at, [0.0; 4])))
        });
        Ok(Self {
            vertices: used.iter().map(vertex).collect(),
            bindings: bindings.collect(),
            triangles: triangles(&indices, mode),
        })
    }

    pub(super) fn add_to(
        &self,
        soup: &mut Soup,
        material: u32,
        placement: &Placement,
        is_moving: bool,
    ) -> Result<(), Error> {
        // Draco may hold more than the JSON stated.
        check_vertices((soup.vertices.len() + self.vertices.len()) as u64)?;
        let first = soup.vertices.len() as u32;
        let mut mover = Mover::new(placement.model_from_mesh);
        let is_mirrored = placement.model_from_mesh.matrix3.determinant() < 0.0;
        for (index, vertex) in self.vertices.iter().enumerate() {
            let own = |joints: usize| {
                let mut binding = self.bindings.get(index).copied().unwrap_or(STILL);
                binding.joints =
                    binding.joints.map(|it| if usize::from(it) < joints { it } else { 0 });
                binding
            };
            let binding = match &placement.carrier {
                Carrier::Joint(joint) => Binding { joints: [*joint, 0, 0, 0], ..STILL },
                &Carrier::Skin { first, count } => {
                    let binding = own(count);
                    Binding { joints: binding.joints.map(|joint| first + joint), ..binding }
                }
                Carrier::Posed(joints) => {
                    mover = Mover::new(blended(joints, own(joints.len())));
                    STILL
                }
            };
            soup.vertices.push(mover.moved(vertex));
            soup.bindings.extend(is_moving.then_some(binding));
        }
        soup.triangles.extend(self.triangles.iter().map(|&[a, b, c]| Triangle {
            corners: if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|it| first + it),
            material,
        }));
        Ok(())
    }
}

struct Mover {
    points: Affine3A,
    normals: Mat3A,
}

impl Mover {
    fn new(points: Affine3A) -> Self {
        // The inverse's transpose but for its scale, and it exists even for a flattened mesh.
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = points.matrix3;
        let sign = points.matrix3.determinant().signum();
        Self { points, normals: Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * sign }
    }

    fn moved(&self, vertex: &Vertex) -> Vertex {
        let position = self.points.transform_point3(vertex.position.into()).into();
        Vertex { position, normal: (self.normals * Vec3::from(vertex.normal)).into(), ..*vertex }
    }
}

/// The elements to read. Many primitives may share one large array, so where there are more than
/// the indices could use, this gives only those that they do, and renumbers them to match.
fn used(indices: &mut [u32], elements: usize) -> Vec<usize> {
    if elements <= indices.len() {
        return (0..elements).collect();
    }
    let (mut used, mut seen) = (Vec::new(), HashMap::default());
    for index in indices {
        *index = *seen.entry(*index).or_insert_with(|| {
            used.push(*index as usize);
            used.len() as u32 - 1
        });
    }
    used
}

fn triangles(indices: &[u32], mode: Option<u32>) -> Vec<[u32; 3]> {
    let windows = indices.windows(3);
    match mode {
        Some(STRIP) => {
            windows.enumerate().map(|(at, it)| [it[0], it[1 + at % 2], it[2 - at % 2]]).collect()
        }
        Some(FAN) => windows.map(|it| [it[1], it[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    }
}

fn binding(joints: [f32; 4], weights: [f32; 4]) -> Binding {
    let weights = weights.map(|it| if it > 0.0 { it.min(65_535.0) } else { 0.0 });
    let total: f32 = weights.iter().sum();
    let mut shares = weights.map(|it| (it / total * 255.0) as u8);
    let heaviest = glam::Vec4::from(weights).max_position();
    shares[heaviest] = 0;
    shares[heaviest] = shares.iter().fold(255, |left, &share| u8::saturating_sub(left, share));
    let joints = std::array::from_fn(|at| if shares[at] > 0 { joints[at] as u16 } else { 0 });
    Binding { joints, weights: shares }
}
