//! The entry for standalone headsets: a `NativeActivity` that runs the same app as the desktop.
//!
//! `android/build` makes the APK. On other targets this library is empty.

#[cfg(target_os = "android")]
mod activity;
#[cfg(target_os = "android")]
mod entry;
#[cfg(target_os = "android")]
mod java;
#[cfg(any(target_os = "android", test))]
mod lifecycle;
#[cfg(target_os = "android")]
mod logcat;
#[cfg(target_os = "android")]
mod microphone;
#[cfg(any(target_os = "android", test))]
mod remembered;
#[cfg(target_os = "android")]
mod smoke;
