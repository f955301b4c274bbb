//! Shows the real room behind the picture, in whichever way the runtime has.

use std::ptr::{from_mut, from_ref, null};

use openxr::sys::{self, Handle};
use openxr::{self as xr, EnvironmentBlendMode as Blend};

use crate::Error;
use crate::error::checked;
use crate::graphics::{STEREO, Session};
use crate::runtime::Runtime;

type Layer<'a> = xr::CompositionLayerBase<'a, xr::Vulkan>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Way {
    /// The runtime puts the room behind the picture when a frame ends with this mode.
    Blend(Blend),
    /// A layer of `XR_FB_passthrough`.
    Fb,
    /// A layer of `XR_HTC_passthrough`.
    Htc,
}

/// The blend mode for when the room isn't wanted, and the way to show it when it is.
fn choose(modes: &[Blend], has_fb: bool, has_htc: bool) -> Option<(Blend, Option<Way>)> {
    let usual = if modes.contains(&Blend::OPAQUE) { Blend::OPAQUE } else { *modes.first()? };
    let ways = [
        (modes.contains(&Blend::ALPHA_BLEND), Way::Blend(Blend::ALPHA_BLEND)),
        (has_fb, Way::Fb),
        (has_htc, Way::Htc),
        // Clear glasses, in which black is transparent.
        (modes.contains(&Blend::ADDITIVE), Way::Blend(Blend::ADDITIVE)),
    ];
    Some((usual, ways.into_iter().find_map(|(is_offered, way)| is_offered.then_some(way))))
}

/// The cameras run for as long as this exists.
enum Running {
    Blend(Blend),
    Fb { layer: sys::CompositionLayerPassthroughFB, _handles: FbHandles },
    Htc(HtcLayer),
}

/// The layer has to be destroyed first.
type FbHandles = (xr::PassthroughLayerFB, xr::Passthrough);

impl Running {
    fn start(way: Way, session: &Session) -> xr::Result<Self> {
        match way {
            Way::Blend(mode) => Ok(Self::Blend(mode)),
            Way::Htc => HtcLayer::new(session).map(Self::Htc),
            Way::Fb => {
                // Made afresh each time, because `Passthrough::start` of openxr 0.22 pauses.
                let running = xr::PassthroughFlagsFB::IS_RUNNING_AT_CREATION;
                let cameras = session.create_passthrough(running)?;
                let purpose = xr::PassthroughLayerPurposeFB::RECONSTRUCTION;
                let handle = session.create_passthrough_layer(&cameras, running, purpose)?;
                let layer = sys::CompositionLayerPassthroughFB {
                    ty: sys::CompositionLayerPassthroughFB::TYPE,
                    next: null(),
                    flags: xr::CompositionLayerFlags::BLEND_TEXTURE_SOURCE_ALPHA,
                    space: sys::Space::NULL,
                    layer_handle: handle.as_raw(),
                };
                Ok(Self::Fb { layer, _handles: (handle, cameras) })
            }
        }
    }
}

struct HtcLayer {
    layer: sys::CompositionLayerPassthroughHTC,
    api: xr::raw::PassthroughHTC,
    _session: Session,
}

impl HtcLayer {
    fn new(session: &Session) -> xr::Result<Self> {
        let api = session.instance().exts().htc_passthrough;
        let api = api.ok_or(sys::Result::ERROR_EXTENSION_NOT_PRESENT)?;
        let info = sys::PassthroughCreateInfoHTC {
            ty: sys::PassthroughCreateInfoHTC::TYPE,
            next: null(),
            form: xr::PassthroughFormHTC::PLANAR,
        };
        let mut passthrough = sys::PassthroughHTC::NULL;
        // SAFETY: the session is alive, and both pointers are to locals.
        checked(unsafe { (api.create_passthrough)(session.as_raw(), &info, &mut passthrough) })?;
        let layer = sys::CompositionLayerPassthroughHTC {
            ty: sys::CompositionLayerPassthroughHTC::TYPE,
            next: null(),
            layer_flags: xr::CompositionLayerFlags::EMPTY,
            space: sys::Space::NULL,
            passthrough,
            color: sys::PassthroughColorHTC {
                ty: sys::PassthroughColorHTC::TYPE,
                next: null(),
                alpha: 1.0,
            },
        };
        Ok(Self { layer, api, _session: session.clone() })
    }
}

impl Drop for HtcLayer {
    fn drop(&mut self) {
        // SAFETY: the handle is this layer's own, and its session is still alive.
        unsafe { (self.api.destroy_passthrough)(self.layer.passthrough) };
    }
}

/// A runtime may have the extension, and a headset with no cameras.
fn has_fb(runtime: &Runtime) -> bool {
    let mut answer = sys::SystemPassthroughPropertiesFB {
        ty: sys::SystemPassthroughPropertiesFB::TYPE,
        next: null(),
        supports_passthrough: false.into(),
    };
    let mut properties = sys::SystemProperties::out(from_mut(&mut answer).cast());
    let (instance, system) = (&runtime.instance, runtime.system);
    runtime.extensions.fb_passthrough
        // SAFETY: the extension is enabled, and both structures outlive the call.
        && checked(unsafe {
            (instance.fp().get_system_properties)(instance.as_raw(), system, properties.as_mut_ptr())
        })
        .is_ok()
        && answer.supports_passthrough.into()
}

pub(crate) struct Passthrough {
    usual: Blend,
    way: Option<Way>,
    running: Option<Running>,
}

impl Passthrough {
    pub(crate) fn new(runtime: &Runtime) -> Result<Self, Error> {
        let modes = runtime.instance.enumerate_environment_blend_modes(runtime.system, STEREO);
        let (has_fb, has_htc) = (has_fb(runtime), runtime.extensions.htc_passthrough);
        let (usual, way) =
            choose(&modes.unwrap_or_default(), has_fb, has_htc).ok_or(Error::Unsuitable)?;
        Ok(Self { usual, way, running: None })
    }

    pub(crate) fn is_offered(&self) -> bool {
        self.way.is_some()
    }

    /// Starts or stops it, and says whether it is running. If it won't start, it is offered no more.
    pub(crate) fn want(&mut self, session: &Session, is_wanted: bool) -> bool {
        match self.way {
            Some(way) if is_wanted && self.running.is_none() => {
                match Running::start(way, session) {
                    Ok(running) => self.running = Some(running),
                    Err(error) => {
                        log::warn!("The headset won't show the room: {error}.");
                        self.way = None;
                    }
                }
            }
            _ if !is_wanted => self.running = None,
            _ => {}
        }
        self.running.is_some()
    }

    pub(crate) fn blend_mode(&self) -> Blend {
        match self.running {
            Some(Running::Blend(mode)) => mode,
            _ => self.usual,
        }
    }

    /// The layer that goes behind the picture, if that is the way.
    pub(crate) fn layer(&self) -> Option<&Layer<'_>> {
        let layer: *const Layer<'_> = match self.running.as_ref()? {
            Running::Blend(_) => return None,
            Running::Fb { layer, .. } => from_ref(layer).cast(),
            Running::Htc(htc) => from_ref(&htc.layer).cast(),
        };
        // SAFETY: every kind of layer begins with the header that `Layer` wraps.
        Some(unsafe { &*layer })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_blend_mode_comes_before_a_vendors_layer() {
        let (opaque, alpha) = (Blend::OPAQUE, Blend::ALPHA_BLEND);
        assert_eq!(choose(&[opaque, alpha], true, false), Some((opaque, Some(Way::Blend(alpha)))));
        assert_eq!(choose(&[opaque], true, false), Some((opaque, Some(Way::Fb))));
        assert_eq!(choose(&[opaque], false, true), Some((opaque, Some(Way::Htc))));
        assert_eq!(choose(&[opaque], false, false), Some((opaque, None)));
        assert_eq!(choose(&[], true, true), None);
    }

    #[test]
    fn the_room_is_hidden_when_it_is_not_wanted_if_it_can_be() {
        let usual = |modes| choose(modes, false, false).unwrap().0;
        assert_eq!(usual(&[Blend::ALPHA_BLEND, Blend::OPAQUE]), Blend::OPAQUE);
        assert_eq!(usual(&[Blend::ADDITIVE]), Blend::ADDITIVE);
    }
}
