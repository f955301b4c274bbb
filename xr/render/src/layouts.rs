//! The three descriptor sets that all pipelines share: a view, its shadows and a texture.

use std::rc::Rc;

use ash::vk::{self, DescriptorType};

use crate::device::Device;
use crate::error::Result;
use crate::owned::Owned;
use crate::uniform::View;

/// Keeps text legible at a slant. Every device with anisotropy allows 16.
const ANISOTROPY: f32 = 4.0;

pub(crate) const VIEW_SET: u32 = 0;
pub(crate) const SHADOW_SET: u32 = 1;
pub(crate) const TEXTURE_SET: u32 = 2;

const BINDINGS: [&[DescriptorType]; 3] = [
    &[DescriptorType::UNIFORM_BUFFER_DYNAMIC],
    &[DescriptorType::SAMPLED_IMAGE, DescriptorType::SAMPLED_IMAGE, DescriptorType::SAMPLER],
    &[DescriptorType::SAMPLED_IMAGE, DescriptorType::SAMPLER],
];

/// A descriptor set with a pool of its own, so that dropping it is all there is to freeing it.
pub(crate) struct Set {
    pub raw: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
}

pub(crate) struct Layouts {
    pub pipeline: Owned<vk::PipelineLayout>,
    sets: Vec<Owned<vk::DescriptorSetLayout>>,
    shadow_sampler: Owned<vk::Sampler>,
    texture_sampler: Owned<vk::Sampler>,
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
            Ok(Self {
                pipeline: Owned::new(device, &pipeline)?,
                shadow_sampler: Owned::new(device, &shadow)?,
                texture_sampler: Owned::new(device, &texture)?,
                sets,
                device: Rc::clone(device),
            })
        }
    }

    pub(crate) fn view_set(&self, buffer: vk::Buffer) -> Result<Set> {
        let set = self.allocate(VIEW_SET)?;
        let range =
            [vk::DescriptorBufferInfo::default().buffer(buffer).range(size_of::<View>() as u64)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set.raw)
            .descriptor_type(DescriptorType::UNIFORM_BUFFER_DYNAMIC)
            .buffer_info(&range);
        // SAFETY: the set is new, and this is its only binding.
        unsafe { self.device.raw.update_descriptor_sets(&[write], &[]) };
        Ok(set)
    }

    pub(crate) fn shadow_set(&self, fixed: vk::ImageView, moving: vk::ImageView) -> Result<Set> {
        self.image_set(SHADOW_SET, &[fixed, moving], *self.shadow_sampler)
    }

    pub(crate) fn texture_set(&self, texture: vk::ImageView) -> Result<Set> {
        self.image_set(TEXTURE_SET, &[texture], *self.texture_sampler)
    }

    fn image_set(&self, which: u32, views: &[vk::ImageView], sampler: vk::Sampler) -> Result<Set> {
        let set = self.allocate(which)?;
        for (binding, &kind) in BINDINGS[which as usize].iter().enumerate() {
            let info = [match views.get(binding) {
                Some(&view) => vk::DescriptorImageInfo::default()
                    .image_view(view)
                    .image_layout(vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL),
                None => vk::DescriptorImageInfo::default().sampler(sampler),
            }];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set.raw)
                .dst_binding(binding as u32)
                .descriptor_type(kind)
                .image_info(&info);
            // SAFETY: the set is new, and its bindings are these images and then a sampler.
            unsafe { self.device.raw.update_descriptor_sets(&[write], &[]) };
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
