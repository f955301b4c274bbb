//! A private shared 3D place for headsets and desktops.
