//! The order in which a pass draws its materials, and the program for each.

use ash::vk::CullModeFlags;
use glam::Vec4;
use tulgey_scene::{Batch, Material, Opacity};

use crate::pipelines::Program;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layer {
    Lit,
    Finish,
    /// After what is wholly opaque, as discarding costs a tile GPU its early depth test.
    Holed,
    Grid,
    Sea,
    Blended,
    Panel,
    Unlit,
}

impl Layer {
    /// Those that come before the sky, and those that come after it.
    pub(crate) const OPAQUE: [Self; 5] =
        [Self::Lit, Self::Finish, Self::Holed, Self::Grid, Self::Sea];
    pub(crate) const BLENDED: [Self; 3] = [Self::Blended, Self::Panel, Self::Unlit];

    pub(crate) fn of(material: &Material) -> Option<Self> {
        Some(match material {
            Material::Lit => Self::Lit,
            Material::Finished(finish) => match finish.data().opacity {
                Opacity::Ignored => Self::Finish,
                Opacity::Cutoff(_) => Self::Holed,
                Opacity::Blended => Self::Blended,
            },
            Material::Silhouette => return None,
            Material::Grid => Self::Grid,
            Material::Sea => Self::Sea,
            Material::Panel => Self::Panel,
            Material::Unlit => Self::Unlit,
        })
    }

    pub(crate) fn program(self, batch: &Batch, mirrored: bool) -> Program {
        match self {
            Self::Lit => Program::Lit { textured: batch.model.texture.is_some(), mirrored },
            Self::Finish => {
                let is_two_sided =
                    batch.model.material.finish().is_some_and(|it| it.data().is_two_sided);
                let is_cut_open = batch.instances.iter().any(|instance| instance.kept != Vec4::W);
                Program::Finish(match (is_two_sided || is_cut_open, mirrored) {
                    (true, _) => CullModeFlags::NONE,
                    (false, true) => CullModeFlags::FRONT,
                    (false, false) => CullModeFlags::BACK,
                })
            }
            Self::Holed => Program::Holed,
            Self::Grid => Program::Grid,
            Self::Sea => Program::Sea,
            Self::Blended => Program::Blended,
            Self::Panel => Program::Panel,
            Self::Unlit => Program::Unlit,
        }
    }
}
