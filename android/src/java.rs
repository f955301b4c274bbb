//! The few things that Android offers only to Java, through JNI.

use android_activity::AndroidApp;
use jni::errors::Result;
use jni::objects::{JObject, JObjectArray, JString};
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};

/// `PackageManager.PERMISSION_GRANTED`.
const GRANTED: i32 = 0;

/// `Intent.FLAG_ACTIVITY_LAUNCHED_FROM_HISTORY`.
const FROM_HISTORY: i32 = 0x0010_0000;

pub(crate) struct Java<'a> {
    app: &'a AndroidApp,
    vm: JavaVM,
}

impl<'a> Java<'a> {
    pub(crate) fn of(app: &'a AndroidApp) -> Self {
        // SAFETY: the pointer is the process's own virtual machine.
        Self { app, vm: unsafe { JavaVM::from_raw(app.vm_as_ptr().cast()) } }
    }

    /// A Java exception becomes an error, and is logged.
    fn with_activity<T>(
        &self,
        call: impl FnOnce(&mut Env<'_>, &JObject<'_>) -> Result<T>,
    ) -> Result<T> {
        let raw = self.app.activity_as_ptr() as jni::sys::jobject;
        let called = self.vm.attach_current_thread(|env| {
            // SAFETY: it is a global reference that lives as long as `app`, and is only borrowed.
            let activity = unsafe { env.as_cast_raw::<Global<JObject<'_>>>(&raw) }?;
            call(env, &activity)
        });
        called.inspect_err(|error| log::warn!("A call to Android failed: {error}"))
    }

    /// A text that came with the intent that started the activity.
    pub(crate) fn extra(&self, key: &str) -> Result<Option<String>> {
        self.with_activity(|env, activity| {
            let Some(intent) = fresh_intent(env, activity)? else { return Ok(None) };
            let key = env.new_string(key)?;
            let signature = jni_sig!("(Ljava/lang/String;)Ljava/lang/String;");
            let value =
                env.call_method(&intent, jni_str!("getStringExtra"), signature, &[(&key).into()])?;
            text(env, value.l()?)
        })
    }

    /// The link that started the activity.
    pub(crate) fn launch_link(&self) -> Result<Option<String>> {
        self.with_activity(|env, activity| match fresh_intent(env, activity)? {
            Some(intent) => link(env, &intent),
            None => Ok(None),
        })
    }

    /// The link that the activity was given last. `NativeActivity` drops an intent that comes while
    /// it runs, but with `relinquishTaskIdentity` in the manifest its task keeps a copy.
    pub(crate) fn task_link(&self) -> Result<Option<String>> {
        self.with_activity(|env, activity| {
            let manager = service(env, activity, "activity")?;
            let tasks = env
                .call_method(
                    &manager,
                    jni_str!("getAppTasks"),
                    jni_sig!("()Ljava/util/List;"),
                    &[],
                )?
                .l()?;
            let task = env
                .call_method(
                    &tasks,
                    jni_str!("get"),
                    jni_sig!("(I)Ljava/lang/Object;"),
                    &[0i32.into()],
                )?
                .l()?;
            let signature = jni_sig!("()Landroid/app/ActivityManager$RecentTaskInfo;");
            let info = env.call_method(&task, jni_str!("getTaskInfo"), signature, &[])?.l()?;
            let intent = env
                .get_field(&info, jni_str!("baseIntent"), jni_sig!("Landroid/content/Intent;"))?
                .l()?;
            link(env, &intent)
        })
    }

    pub(crate) fn has_feature(&self, feature: &str) -> Result<bool> {
        self.with_activity(|env, activity| {
            let signature = jni_sig!("()Landroid/content/pm/PackageManager;");
            let packages =
                env.call_method(activity, jni_str!("getPackageManager"), signature, &[])?.l()?;
            let feature = env.new_string(feature)?;
            let signature = jni_sig!("(Ljava/lang/String;)Z");
            env.call_method(
                &packages,
                jni_str!("hasSystemFeature"),
                signature,
                &[(&feature).into()],
            )?
            .z()
        })
    }

    pub(crate) fn is_permitted(&self, permission: &str) -> Result<bool> {
        self.with_activity(|env, activity| {
            let permission = env.new_string(permission)?;
            let (name, signature) =
                (jni_str!("checkSelfPermission"), jni_sig!("(Ljava/lang/String;)I"));
            Ok(env.call_method(activity, name, signature, &[(&permission).into()])?.i()? == GRANTED)
        })
    }

    /// Shows the system's question, and doesn't wait for the answer.
    pub(crate) fn ask_for(&self, permission: &str) -> Result<()> {
        self.with_activity(|env, activity| {
            let permission = env.new_string(permission)?;
            let list = JObjectArray::<JString<'_>>::new(env, 1, &permission)?;
            let (name, signature) =
                (jni_str!("requestPermissions"), jni_sig!("([Ljava/lang/String;I)V"));
            env.call_method(activity, name, signature, &[(&list).into(), 0i32.into()])?.v()
        })
    }

    pub(crate) fn multicast_lock(&self) -> Result<MulticastLock> {
        self.with_activity(|env, activity| {
            // The application's context, because the Wi-Fi manager outlives an activity.
            let signature = jni_sig!("()Landroid/content/Context;");
            let context = env
                .call_method(activity, jni_str!("getApplicationContext"), signature, &[])?
                .l()?;
            let (wifi, tag) = (service(env, &context, "wifi")?, env.new_string("Tulgey")?);
            let signature =
                jni_sig!("(Ljava/lang/String;)Landroid/net/wifi/WifiManager$MulticastLock;");
            let lock = env
                .call_method(&wifi, jni_str!("createMulticastLock"), signature, &[(&tag).into()])?
                .l()?;
            env.call_method(&lock, jni_str!("acquire"), jni_sig!("()V"), &[])?;
            Ok(MulticastLock { lock: env.new_global_ref(lock)?, vm: self.vm.clone() })
        })
    }
}

/// While this exists, Wi-Fi lets through the multicast that mDNS needs.
pub(crate) struct MulticastLock {
    lock: Global<JObject<'static>>,
    vm: JavaVM,
}

impl Drop for MulticastLock {
    fn drop(&mut self) {
        let released = self.vm.attach_current_thread(|env| {
            env.call_method(&self.lock, jni_str!("release"), jni_sig!("()V"), &[])?.v()
        });
        if let Err(error) = released {
            log::warn!("The multicast lock wasn't released: {error}");
        }
    }
}

/// The intent that started the activity, unless it is an old one from the list of recent apps.
fn fresh_intent<'local>(
    env: &mut Env<'local>,
    activity: &JObject<'_>,
) -> Result<Option<JObject<'local>>> {
    let signature = jni_sig!("()Landroid/content/Intent;");
    let intent = env.call_method(activity, jni_str!("getIntent"), signature, &[])?.l()?;
    let flags = env.call_method(&intent, jni_str!("getFlags"), jni_sig!("()I"), &[])?.i()?;
    Ok((flags & FROM_HISTORY == 0).then_some(intent))
}

fn link(env: &mut Env<'_>, intent: &JObject<'_>) -> Result<Option<String>> {
    let data =
        env.call_method(intent, jni_str!("getDataString"), jni_sig!("()Ljava/lang/String;"), &[])?;
    Ok(text(env, data.l()?)?.filter(|link| link.starts_with("tulgey://")))
}

fn service<'local>(
    env: &mut Env<'local>,
    context: &JObject<'_>,
    name: &str,
) -> Result<JObject<'local>> {
    let (name, signature) =
        (env.new_string(name)?, jni_sig!("(Ljava/lang/String;)Ljava/lang/Object;"));
    env.call_method(context, jni_str!("getSystemService"), signature, &[(&name).into()])?.l()
}

fn text(env: &Env<'_>, string: JObject<'_>) -> Result<Option<String>> {
    if string.is_null() {
        return Ok(None);
    }
    env.cast_local::<JString<'_>>(string)?.try_to_string(env).map(Some)
}
