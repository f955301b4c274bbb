//! Sound output through a binaural mixer.
