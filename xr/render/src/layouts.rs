//! The descriptor sets that all pipelines share: a view, its shadows, a texture and a finish.

use std::collections::HashMap;
use std::rc::Rc;

use ash::vk::{self, DescriptorType};
use tulgey_scene::{FinishData, Map, Wrap};

use crate::device::Device;
use crate::error::Result;
use crate::owned::Owned;
use crate::uniform::View;

/// Keeps text legible at a slant. Every device with anisotropy allows 16.
const ANISOTROPY: f32 = 4.0;

pub(crate) const VIEW_SET: u32 = 0;
pub(crate) const SHADOW_SET: u32 = 1;
pub(crate) const TEXTURE_SET: u32 = 2;
pub(crate) const FINISH_SET: u32 = 3;

const IMAGE: DescriptorType = DescriptorType::SAMPLED_IMAGE;
const SAMPLER: DescriptorType = DescriptorType::SAMPLER;
const UNIFORM: DescriptorType = DescriptorType::UNIFORM_BUFFER;
const BINDINGS: [&[DescriptorType]; 4] = [
    &[DescriptorType::UNIFORM_BUFFER_DYNAMIC, DescriptorType::STORAGE_BUFFER],
    &[IMAGE, IMAGE, SAMPLER],
    &[IMAGE, SAMPLER],
    &[UNIFORM, IMAGE, SAMPLER, IMAGE, SAMPLER, IMAGE, SAMPLER, IMAGE, SAMPLER, IMAGE, SAMPLER],
];

const WRAPS: [(Wrap, vk::SamplerAddressMode); 3] = [
    (Wrap::Repeat, vk::SamplerAddressMode::REPEAT),
    (Wrap::Mirror, vk::SamplerAddressMode::MIRRORED_REPEAT),
    (Wrap::Clamp, vk::SamplerAddressMode::CLAMP_TO_EDGE),
];

enum Bound {
    /// With its length.
    Buffer(vk::Buffer, u64),
    Image(vk::ImageView),
    Sampler(vk::Sampler),
}

/// A descriptor set with a pool of its own, so that dropping it is all there is to freeing it.
pub(crate) struct Set {
    pub raw: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
}

pub(crate) struct Layouts {
    pub pipeline: Owned<vk::PipelineLayout>,
    sets: Vec<Owned<vk::DescriptorSetLayout>>,
    shadow_sampler: Owned<vk::Sampler>,
    /// By how they wrap, and whether they are blocky.
    samplers: HashMap<([Wrap; 2], bool), Owned<vk::Sampler>>,
    device: Rc<Device>,
}

impl Layouts {
    pub(crate) fn new(device: &Rc<Device>) -> Result<Self> {
        let set = |kinds: &[DescriptorType]| {
            let binding = |(index, &kind)| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(index)
                    .descriptor_type(kind)
                    .descriptor_count(1)
                    .stage_flags(vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT)
            };
            let bindings: Vec<_> = (0..).zip(kinds).map(binding).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: the bindings are distinct and far within every device's limits.
            unsafe { Owned::new(device, &info) }
        };
        let sets = BINDINGS.into_iter().map(set).collect::<Result<Vec<_>>>()?;
        let raw_sets: Vec<_> = sets.iter().map(|set| **set).collect();
        let pipeline = vk::PipelineLayoutCreateInfo::default().set_layouts(&raw_sets);

        let smooth = vk::SamplerCreateInfo::default()
            .mag_filter(vk::Filter::LINEAR)
            .min_filter(vk::Filter::LINEAR);
        let shadow = smooth
            .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_BORDER)
            .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_BORDER)
            .border_color(vk::BorderColor::FLOAT_OPAQUE_WHITE)
            .compare_enable(true)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL);
        let texture = smooth
            .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
            .max_lod(vk::LOD_CLAMP_NONE)
            .anisotropy_enable(device.abilities.has_anisotropy && !device.abilities.is_software())
            .max_anisotropy(ANISOTROPY);
        // SAFETY: the set layouts are alive, and anisotropy is used only where it was enabled.
        unsafe {
            let mut samplers = HashMap::new();
            for [(across, u), (down, v)] in WRAPS.iter().flat_map(|u| WRAPS.map(|v| [*u, v])) {
                let smooth = texture.address_mode_u(u).address_mode_v(v);
                let blocky = smooth.mag_filter(vk::Filter::NEAREST).anisotropy_enable(false);
                samplers.insert(([across, down], false), Owned::new(device, &smooth)?);
                samplers.insert(([across, down], true), Owned::new(device, &blocky)?);
            }
            Ok(Self {
                pipeline: Owned::new(device, &pipeline)?,
                shadow_sampler: Owned::new(device, &shadow)?,
                samplers,
                sets,
                device: Rc::clone(device),
            })
        }
    }

    pub(crate) fn view_set(&self, views: vk::Buffer, joints: vk::Buffer) -> Result<Set> {
        let views = Bound::Buffer(views, size_of::<View>() as u64);
        self.set(VIEW_SET, [views, Bound::Buffer(joints, vk::WHOLE_SIZE)])
    }

    pub(crate) fn shadow_set(&self, fixed: vk::ImageView, moving: vk::ImageView) -> Result<Set> {
        let sampler = Bound::Sampler(*self.shadow_sampler);
        self.set(SHADOW_SET, [Bound::Image(fixed), Bound::Image(moving), sampler])
    }

    pub(crate) fn texture_set(&self, texture: vk::ImageView) -> Result<Set> {
        self.set(TEXTURE_SET, [Bound::Image(texture), self.sampler(None)])
    }

    pub(crate) fn finish_set(
        &self,
        numbers: vk::Buffer,
        views: [vk::ImageView; FinishData::MAPS],
        maps: [Option<&Map>; FinishData::MAPS],
    ) -> Result<Set> {
        let maps = views.into_iter().zip(maps);
        let maps = maps.flat_map(|(view, map)| [Bound::Image(view), self.sampler(map)]);
        self.set(FINISH_SET, [Bound::Buffer(numbers, vk::WHOLE_SIZE)].into_iter().chain(maps))
    }

    fn sampler(&self, map: Option<&Map>) -> Bound {
        let key = map.map_or(([Wrap::Repeat; 2], false), |map| (map.wrap, map.is_blocky));
        Bound::Sampler(*self.samplers[&key])
    }

    /// `bindings` are as [`BINDINGS`] lists them.
    fn set(&self, which: u32, bindings: impl IntoIterator<Item = Bound>) -> Result<Set> {
        let set = self.allocate(which)?;
        for ((binding, &kind), bound) in (0..).zip(BINDINGS[which as usize]).zip(bindings) {
            let (buffers, images);
            let image = vk::DescriptorImageInfo::default();
            let write = vk::WriteDescriptorSet::default().dst_set(set.raw).dst_binding(binding);
            let write = match bound {
                Bound::Buffer(buffer, range) => {
                    buffers = [vk::DescriptorBufferInfo::default().buffer(buffer).range(range)];
                    write.buffer_info(&buffers)
                }
                Bound::Image(view) => {
                    let layout = vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL;
                    images = [image.image_view(view).image_layout(layout)];
                    write.image_info(&images)
                }
                Bound::Sampler(sampler) => {
                    images = [image.sampler(sampler)];
                    write.image_info(&images)
                }
            };
            // SAFETY: the set is new, and each caller gives its bindings in order.
            unsafe { self.device.raw.update_descriptor_sets(&[write.descriptor_type(kind)], &[]) };
        }
        Ok(set)
    }

    fn allocate(&self, which: u32) -> Result<Set> {
        let size = |&ty| vk::DescriptorPoolSize { ty, descriptor_count: 1 };
        let sizes: Vec<_> = BINDINGS[which as usize].iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let layouts = [*self.sets[which as usize]];
        // SAFETY: the pool has room for exactly this layout.
        unsafe {
            let pool = Owned::new(&self.device, &info)?;
            let request = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(&layouts);
            Ok(Set { raw: self.device.raw.allocate_descriptor_sets(&request)?[0], _pool: pool })
        }
    }
}
